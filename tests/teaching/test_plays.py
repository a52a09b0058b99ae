import re

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from analytics.teaching.catalogue import lessons
from analytics.teaching.playing import play_class
from analytics.teaching.twenty_scores import twenty_scores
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
        figures(said("learners:WatchItTrain", units=units, epochs=60))[1] for units in (2, 3)
    )
    assert three > two + 5
    one, some, many = (figures(said("learners:ChangeK", k=k))[1] for k in (1, 11, 97))
    assert some > max(one, many)


def test_the_plays_on_judging_show_what_their_guesses_say():
    assert "finds 0 of the 40" in said("judging:BeatTheBaseline")
    line, wave, wiggle = (
        float(re.search(r"([\d.]+) on new rows", said("judging:FitTheNoise", degree=degree))[1])
        for degree in (1, 3, 14)
    )
    assert wave < min(line, wiggle)
    assert "a no, so the curve steps right" in said("judging:BuildTheCurve", taken=4)
    people = twenty_scores()
    area = roc_auc_score(people.outcome == "yes", people.score)
    assert said("judging:BuildTheCurve", taken=20).endswith(f"{area:.3f}.")
    # For two normal curves a distance d apart, KS is 2 Phi(d / 2) - 1 and AUC is Phi(d / sqrt 2).
    assert said("judging:PartTheScores").endswith("1.00, KS is 0.38 and the AUC is 0.76.")
    assert figures(said("judging:CallTheTop"))[0] == pytest.approx(60, abs=3)
    tested, new = figures(said("judging:PeekAtTheTest"))
    assert 60 < tested < 65
    assert new == pytest.approx(50, abs=2)


def test_the_plays_on_explaining_show_what_their_guesses_say():
    assert "230 (large) + 130 (central) + 50 (garden) = 1,010" in said("explaining:ShareTheCredit")
    hidden, shown, mixed = (
        np.ptp(figures(said("explaining:HideTheGroup", **settings)))
        for settings in ({}, {"sees_group": True}, {"apart": 50})
    )
    assert hidden > 0.7 * shown > 10 * mixed
    same, raised = (
        list(map(int, re.findall(r"\d+", said("explaining:TwoCutoffs", cutoff_b=cutoff))))
        for cutoff in (0.5, 0.67)
    )
    assert max(raised[1:3]) <= 2
    assert raised[3] // same[3] == 3
    ranges = [np.ptp(figures(said("explaining:GapsByChance", draw=draw))) for draw in range(1, 21)]
    assert 25 < np.mean(ranges) < 31
