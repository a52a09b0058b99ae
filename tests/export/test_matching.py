"""`predict` and the page read a new file as the training file was read."""

import io
import pickle
import warnings

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from analytics import ScoringWarning, fit, read_table
from analytics.compose.example import example_frame
from analytics.dataset.dataset import as_dataset
from analytics.export.scoring import score, scored_file
from analytics.storage.tables import load_table, save_table

pytestmark = pytest.mark.filterwarnings("error::analytics.ScoringWarning")


@pytest.fixture
def file(tmp_path):
    def write(text):
        (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.csv").write_text(text, "utf-8")
        return path

    return write


def stored(data, folder):
    return load_table(folder / f"{save_table(as_dataset(data), folder)}.parquet")


def test_the_awkward_files(shared, tmp_path):
    training = read_table(shared / "awkward" / "score_train.csv")
    model = fit("logistic", training, "claim")
    for name in ("score_only_none.csv", "score_other_case.csv"):
        rows = read_table(path := shared / "awkward" / name)
        page = score(model, training, stored(rows, tmp_path))[0].frame
        assert page.cover[0].lower() == "none"
        for table in (model.predict(rows), model.predict(path), page):
            assert table.p_1[0] == pytest.approx(0.149, abs=5e-4)


@pytest.mark.parametrize(
    ("lines", "means"),
    [
        (["None"], [1]),
        (["None", "", "1.50", "7"], [1, None, 3, 2]),
        (["45%"], [4]),
        (["TWO  or more", "none"], [5, 1]),
    ],
)
def test_a_text_field_stays_text_whatever_a_later_file_holds(file, tmp_path, lines, means):
    values = ["None", "007", "1.50", "45%", "Two or more"]
    rows = "".join(
        f"{value},{y + noise}\n" for y, value in enumerate(values, 1) for noise in (-1, 1)
    )
    model = fit("linear", read_table(file("cover,y\n" + rows)), "y", ["cover"])
    later = read_table(file("cover,n\n" + "".join(f"{line},1\n" for line in lines)))
    fallback = model.predict(pd.DataFrame({"cover": [None]})).prediction[0]
    for rows in (later, stored(later, tmp_path)):
        found = model.predict(rows).prediction
        np.testing.assert_allclose(found, [mean or fallback for mean in means])
    last = model.predict(later.take(np.array([len(later) - 1]))).prediction
    assert last.to_dict() == pytest.approx({len(later) - 1: means[-1]})


def test_marks_order_and_missing_codes_are_those_of_the_training_file(file):
    text = (
        "x;day;y\n1.000,5;01/13/2024;1\n2.000;02/20/2024;5\n3.000;03/01/2024;4\n-99;01/05/2024;2\n"
    )
    training = read_table(file(text + "1.500;04/05/2024;3\n"), missing=["-99"])
    model = pickle.loads(pickle.dumps(fit("linear", training, "y", ["x", "day"])))
    meant = pd.DataFrame({"x": [1234, np.nan], "day": pd.to_datetime(["2024-02-03"] * 2)})
    for later in (
        file("X;Day\n1.234;02/03/2024\n-99;02/03/2024\n"),
        file("x,day\n1.234,02/03/2024\nn/a,02/03/2024\n"),
        file("x,day\n1234.0,2024-02-03\n-99.0,2024-02-03\n"),
        pd.DataFrame({"x": ["1.234", "-99"], "day": ["02/03/2024"] * 2}),
    ):
        pd.testing.assert_frame_equal(model.predict(later), model.predict(meant))
    plainly_day_first = file("x;day\n1.234;13/02/2024\n")
    assert model.schema.read(plainly_day_first)[0].frame.day[0] == pd.Timestamp("2024-02-13")


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("logistic", {"target": "left", "split": "member"}),
        ("ensemble", {"target": "left", "members": ["logistic", "discriminant"]}),
        ("cox", {"target": "left", "time": "visits", "positive": "yes"}),
        ("kmeans", {}),
        ("pca", {"inputs": ["age", "spend"]}),
    ],
)
def test_every_kind_of_model_matches_its_rows(method, settings):
    frame = example_frame().assign(visits=lambda rows: rows.visits + 1)
    model = fit(method, frame, **{"inputs": ["age", "region"]} | settings)
    rows = frame.head(20)
    shouted = rows.assign(region=rows.region.str.upper(), member=rows.member.str.title())
    pd.testing.assert_frame_equal(
        model.predict(shouted.rename(columns=str.upper)), model.predict(rows)
    )


def test_far_values_are_counted_and_named_behind_a_recipe():
    frame = pd.DataFrame({"age": np.arange(20.0, 61), "y": np.arange(41.0) % 7})
    recipe = [{"step": "derive", "name": "logged", "formula": "log(age)"}]
    model = fit("linear", frame, "y", ["logged"], recipe=recipe)
    model.predict(pd.DataFrame({"age": [10, 75]}))
    rows = pd.DataFrame({"age": [30, 999, 81]})
    text = "age is far outside its training range of 20 to 60 in 2 rows, reaching 999"
    with pytest.warns(ScoringWarning, match=text):
        model.predict(rows)
    assert score(model, as_dataset(frame), as_dataset(rows))[1][0].text.startswith(text)


def test_percentages_meet_a_model_of_fractions(tmp_path):
    shares = np.linspace(0.1, 0.9, 9)
    model = fit("linear", pd.DataFrame({"share": shares, "y": 10 * shares}), "y")
    with xlsxwriter.Workbook(path := tmp_path / "later.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "share")
        sheet.write_column("A2", [0.45, 0.07], book.add_format({"num_format": "0%"}))
    with pytest.warns(ScoringWarning, match="45% is taken as 0.45"):
        np.testing.assert_allclose(model.predict(read_table(path)).prediction, [4.5, 0.7])


def test_fractions_for_a_model_of_percentages_are_pointed_out(file):
    model = fit("linear", read_table(file("share,y\n20%,1\n50%,2\n80%,4\n")), "y")
    model.predict(pd.DataFrame({"share": [45.5]}))
    with pytest.warns(ScoringWarning, match="seems to hold fractions"):
        model.predict(pd.DataFrame({"share": [0.45]}))


def test_a_file_with_the_target_gets_its_accuracy():
    training, later = as_dataset(example_frame()), example_frame(200, seed=3)
    model = fit("logistic", training, "left", ["age", "region"])
    right = (model.predict(later).prediction == later.left).mean()
    shouted = as_dataset(later.assign(left=later.left.str.upper()))
    scored = scored_file(model, training, shouted, (), ".csv", judge=True)
    assert f"200 rows with a value of left: accuracy {right:.1%}" in scored.blocks[-2].text
    chances = pd.read_csv(io.BytesIO(scored.content)).p_yes
    np.testing.assert_allclose(chances, model.predict(later).p_yes.round(4), atol=1e-12)


def test_a_pickled_model_leaves_out_the_names_in_its_table():
    frame = example_frame(3000)
    named = frame.assign(name=[f"person number {row}" for row in range(len(frame))])
    with warnings.catch_warnings(action="error"):
        plain, full = (
            pickle.dumps(fit("logistic", rows, "left", ["age"])) for rows in (frame, named)
        )
    assert len(full) < len(plain) + 1_000


@pytest.mark.parametrize("words", [("N", "Y"), ("FALSE", "TRUE"), (False, True)])
def test_other_words_for_yes_and_no_score_alike(words):
    frame = example_frame()[["age", "member", "left"]]
    model = fit("logistic", frame, "left")
    later = frame.assign(member=np.take(words, frame.member.eq("yes").astype(int)))
    pd.testing.assert_frame_equal(model.predict(later), model.predict(frame))


@pytest.mark.parametrize("training_is_coded", [False, True])
def test_a_later_files_codes_mean_what_their_labels_say(tmp_path, training_is_coded):
    frame = example_frame()[["age", "region", "left"]]
    regions = sorted(frame.region.dropna().unique())

    def coded(order):
        rows = frame.assign(region=frame.region.map({name: n for n, name in enumerate(order)}))
        labels = {"region": dict(enumerate(order))}
        pyreadstat.write_sav(rows, path := tmp_path / "coded.sav", variable_value_labels=labels)
        return read_table(path).edit("region", level="nominal")

    training = coded(regions) if training_is_coded else frame
    model = fit("logistic", training, "left")
    pd.testing.assert_frame_equal(model.predict(coded(regions[::-1])), model.predict(training))
