import re

import pytest

from analytics.teaching.catalogue import lessons
from analytics.teaching.playing import play_class
from components.report.report import blocks_html

PLAYS = [guess.play for teaching in lessons().values() for guess in teaching.play]


def said(name, **settings):
    return play_class(name).parse(settings).show()[0].text


def figures(text):
    return [float(figure) for figure in re.findall(r"(\d+\.\d)%", text)]


@pytest.mark.parametrize("name", PLAYS)
def test_every_control_works_at_both_ends(name):
    kind = play_class(name)
    options = kind.model_json_schema()["properties"]
    for end in (0, -1):
        settings = {
            option: schema.get("enum", [schema.get("minimum", False), schema.get("maximum", True)])[
                end
            ]
            for option, schema in options.items()
        }
        assert not re.search(r"\bnan\b", said(name, **settings))
    assert "chalk-chart" in str(blocks_html(kind().show()))


def test_the_guesses_answers_are_what_the_plays_show():
    assert 68 < figures(said("prepare:Leak"))[0] < 85
    assert figures(said("prepare:Leak", early=False))[0] < 60
    assert said("trees:AddAnId") == "Information gain picks id. Gain ratio picks contract."
    assert figures(said("classifiers:AddEvidence", complained="yes")) == [40.0]
    assert figures(said("combining:AddVoters"))[0] == pytest.approx(83.7, abs=1.5)
    assert len({said("combining:Reshuffle", shuffle=n).split(" wins")[0] for n in range(1, 5)}) > 1
    two, three = (
        figures(said("learners:WatchItTrain", units=units, cycles=60))[1] for units in (2, 3)
    )
    assert three > two + 5
    one, some, many = (figures(said("learners:ChangeK", k=k))[1] for k in (1, 11, 97))
    assert some > max(one, many)
