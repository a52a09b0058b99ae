"""Each worked example gives the figures that the course prints, where its file is to hand."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from analytics import read_table
from analytics.compose.assessment import assess
from analytics.compose.fitting import fit_run
from analytics.compose.preparation.prepared import prepare
from analytics.dataset.dataset import as_dataset
from analytics.dataset.profile import Profile
from analytics.teaching.answers import Answer, ReportLookup
from analytics.teaching.catalogue import lessons
from analytics.teaching.presets import Preset, Printed
from data.births import births
from data.catalogue import samples
from data.claims import claims

PRESETS = {preset.title: preset for teaching in lessons().values() for preset in teaching.preset}
# churn_rawdata.txt holds the rows of churn.txt, of which churntrain.txt is three quarters.
COPIES = {
    "churn.txt": "churn_rawdata.txt",
    "churntrain.txt": "churn_rawdata.txt",
    "waste.dat": "waste.csv",
}
SHIPPED = {"the Golf sample": "golf", "the Twenty scores sample": "twenty_scores"}


def news():
    random = np.random.default_rng(0)
    age, gender = random.integers(18, 80, 441), random.integers(0, 2, 441)
    takes = (age - 45) / 20 - gender + random.logistic(size=441) > 0
    inc = random.integers(1, 8, 441)
    frame = pd.DataFrame({"age": age, "gender": gender, "inc": inc, "newschan": takes.astype(int)})
    return as_dataset(frame).edit("inc", level="ordinal")


def labelled_births():
    """A SAV file whose short names carry the course's names as labels."""
    data = as_dataset(births(120).rename(columns={"birth_id": "id"}))
    data = data.edit("low_weight", label="Low Birth Weight")
    return data.edit("birth_grams", label="Birth Weight in Grams")


def phones():
    golf = samples()["golf"].load().frame
    golf = golf.assign(temperature=golf.temperature > 72, humidity=golf.humidity > 75)
    return golf.set_axis(["Overage", "Income", "Children", "CreditRating", "Churn"], axis=1)


def bills():
    names = {"severity": "Payment_Method", "age": "AVG_of_OOB_Amount_to_Total"}
    return claims().rename(columns=names).assign(claim=lambda rows: rows.claim > 4_500)


# Simulated, with the course's field names, for the files that we do not have.
STAND_INS = {
    "InsClaim.dat": lambda: claims().set_axis(["ID", "AGE", "ASG", "LOS", "CLAIM"], axis=1),
    "Newschan.sav": news,
    "birthweight.sav": labelled_births,
    "the 14 rows on the slides": phones,
    "the slides' churn table": bills,
}


@cache
def read(path):
    data = as_dataset(read_table(path))
    return data, Profile.of(data)


def run_on(preset, profile):
    assert preset.names_in(profile)
    return preset.fitted_to(profile, profile.propose_target()).run(profile)


def found(preset, data, profile):
    """Each printed figure, with ours."""
    run = run_on(preset, profile)
    if preset.method:
        report = assess(fit_run(run, data)).report
    else:
        report = prepare(run.source, data, run.target).recipe.steps[-1].describe()
    assert report.readings
    return [(printed, printed.here.read(lambda _: report)) for printed in preset.prints]


@pytest.mark.parametrize(
    "title", [preset.title for preset in PRESETS.values() if preset.file not in STAND_INS]
)
def test_a_preset_gives_the_printed_figures(request, title):
    preset = PRESETS[title]
    if preset.file in SHIPPED:
        table = (sample := samples()[SHIPPED[preset.file]].load()), Profile.of(sample)
    else:
        table = read(request.getfixturevalue("course") / COPIES.get(preset.file, preset.file))
    apart = {
        printed.name: printed.alike(ours)
        for printed, ours in found(preset, *table)
        if not printed.differs and not printed.agrees(ours)
    }
    assert not apart


@pytest.mark.parametrize(
    "title", [preset.title for preset in PRESETS.values() if preset.file in STAND_INS]
)
def test_a_preset_runs_on_a_simulated_copy_of_its_file(title):
    preset = PRESETS[title]
    data = as_dataset(STAND_INS[preset.file]())
    assert all(printed.alike(ours) for printed, ours in found(preset, data, Profile.of(data)))


def test_each_of_the_courses_files_is_known_among_the_others(course):
    tables = [(f"upload {path.stem[::-1]}", read(path)[1]) for path in sorted(course.iterdir())]
    names = [path.name for path in sorted(course.iterdir())]
    for preset in PRESETS.values():
        own = COPIES.get(preset.file, preset.file)
        expected = [own] if own in names and preset.file != "churntrain.txt" else []
        assert [names[place] for place in preset.copies_among(tables)] == expected, preset.title


def test_a_teachers_own_example_finds_its_file_by_rows_or_name_or_fields():
    few, many = (Profile.of(as_dataset(claims().head(rows))) for rows in (50, 80))
    preset = Preset(title="Mine", file="Claims.csv", fields=["claim"])
    assert preset.copies_among([("a.csv", few), ("b.csv", many)]) == [0, 1]
    assert preset.copies_among([("a.csv", few), ("claims.xlsx", many)]) == [1]
    counted = preset.model_copy(update={"rows": 50})
    assert counted.copies_among([("a.csv", few), ("claims.csv", many)]) == [0]


def test_a_figure_that_differs_is_explained():
    assert all(
        preset.note for preset in PRESETS.values() if any(one.differs for one in preset.prints)
    )


def test_fields_are_found_whatever_their_capitals_or_by_their_labels():
    run = run_on(PRESETS["Birth weight"], Profile.of(labelled_births()))
    assert (run.target, run.source.fields["low_weight"].role) == ("birth_grams", "none")
    run = run_on(PRESETS["Who takes the news service"], Profile.of(news()))
    assert (run.target, run.source.fields["inc"].level) == ("newschan", "continuous")

    risk = PRESETS["Credit risk"]
    small = as_dataset(pd.DataFrame({name.lower(): [1, 2] for name in risk.fields}))
    assert run_on(risk, Profile.of(small)).source.recipe[0].options["formula"] == "[income] / 1000"
    assert risk.names_in(Profile.of(news())) is None


@pytest.mark.parametrize(
    ("course", "of", "ours", "agrees"),
    [
        ("0.730", None, 0.7304, True),
        ("0.730", None, 0.7306, False),
        ("3,027", None, 3027.4, True),
        ("62.4%", None, 0.6246, False),
        ("50%", 100, 0.59, True),
        ("50%", 100, 0.61, False),
    ],
)
def test_agreement_is_to_the_printed_digits_or_two_standard_errors(course, of, ours, agrees):
    assert (
        Printed(name="", course=course, here=ReportLookup(), of=of).agrees(Answer(ours)) == agrees
    )
