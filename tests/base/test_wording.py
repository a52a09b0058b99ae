"""The pages use the field's usual words, while scripts and lesson files keep the names they had."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analytics
from analytics import Partition, fit, read_table, try_range
from analytics.base.report import Report, Table
from analytics.compose.example import INPUTS, example_frame
from analytics.dataset.dataset import as_dataset
from analytics.dataset.profile import Profile
from analytics.evaluate.aligned import AlignedModels, ComparedModel
from analytics.evaluate.comparison import MetricsQuestion
from analytics.evaluate.differences import Difference, Disagreements
from analytics.stats.cuts import bin_labels
from analytics.storage.changed_defaults import DefaultNamer
from analytics.teaching.answers import ReportLookup
from analytics.teaching.catalogue import exercises
from components.report.glossary import glossary
from tests.evaluate.test_board import A, B, scored

FRAME = example_frame()


@pytest.mark.parametrize(
    "term",
    [
        "Baseline",
        "Epoch",
        "Grid search",
        "Hyperparameter",
        "Regularisation",
        "False negative",
        "Measurement level",
    ],
)
def test_the_glossary_gives_modelers_name_too(term):
    assert "Modeler" in glossary()[term]


@pytest.mark.parametrize("name", ["Epochs", "Cycles"])
def test_a_renamed_row_is_found_by_either_name_in_new_and_old_reports(name):
    model = fit("mlp", FRAME, "left", INPUTS, max_cycles=3)
    assert model.tables["Network summary"].loc["Cycles", "Count"] == 3
    old = Report(sections={"": [Table.of("Network summary", model.tables["Network summary"])]})
    lookup = ReportLookup(table="Network summary", row=name, column="Count")
    assert lookup.read(lambda _: model.report).value == lookup.read(lambda _: old).value == 3


def test_a_field_called_baseline_keeps_its_name():
    model = fit("linear", FRAME.rename(columns={"age": "Baseline"}), "spend", ["Baseline"])
    lookup = ReportLookup(table="Coefficients", row="Baseline", column="B")
    slope = model.tables["Coefficients"].loc["Baseline", "B"]
    assert lookup.read(lambda _: model.report).value == slope


def test_the_board_quotes_models_names():
    names = ["CART, depth 2", "SVM, c 3", "CHAID, by hand"]
    models = [
        ComparedModel(name, 0, {}, Report(), rows.but(parts=rows.parts * 0).join(rows), judged)
        for name, rows, judged in zip(names, map(scored, (A, B, A)), "aab", strict=True)
    ]
    aligned = AlignedModels(models)
    texts = [notice.text for notice in aligned.notices]
    for question in (MetricsQuestion(), Difference(), Disagreements()):
        texts += question.answer(aligned).readings
    for name in names:
        assert " ".join(texts).count(name) == " ".join(texts).count(f"“{name}”") > 0


def test_a_forecast_far_behind_the_baseline_is_called_worse():
    model = fit("smoothing", FRAME.assign(y=FRAME.index % 12), "y", period=12, form="simple")
    assert "worse than the baseline" in " ".join(model.report.readings)


def test_a_comparison_or_grid_search_far_behind_the_baseline_is_called_worse():
    frame = FRAME.assign(noise=np.random.default_rng(1).normal(size=len(FRAME)))
    settings = {"methods": ["knn"], "variants": {"knn": {"k": [1]}}, "partition": Partition()}
    model = fit("auto", frame, "noise", ["age", "visits"], **settings)
    assert model.report.readings[1] == "That is worse than the baseline."
    tried = try_range("knn", frame, "noise", ["age", "visits"], vary={"k": [1, 2]})
    assert "Even the best is worse than the baseline" in tried.reading


@pytest.mark.parametrize(
    ("cuts", "whole", "labels"),
    [
        ([1, 2, 5], True, ["< 1", "1", "2 to 4", "≥ 5"]),
        ([-0.5, 0.5, 2.5], True, ["< 0", "0", "1 to 2", "≥ 3"]),
        ([1.2, 1.6, 2.4], True, ["< 2", "1.2 to 1.6", "2", "≥ 3"]),
        ([100_000, 100_002], True, ["< 100,000", "100,000 to 100,001", "≥ 100,002"]),
        ([1, 2, 5], False, ["< 1", "1 to 2", "2 to 5", "≥ 5"]),
    ],
)
def test_a_bin_of_whole_numbers_is_labelled_by_those_it_holds(cuts, whole, labels):
    assert bin_labels(np.array(cuts, float), whole) == labels


def test_a_networks_states_name_only_what_they_hold():
    small = FRAME.index % 4
    frame = FRAME.assign(n=small, day=pd.Timestamp("2024-01-01") + pd.to_timedelta(small, "D"))
    day, n, _ = fit("naive_bayes", frame, "left", ["day", "n"]).nodes
    assert n.labels == ["< 1", "1", "2", "≥ 3"]
    assert day.labels == ["< 2024-01-02", "2024-01-02", "2024-01-03", "≥ 2024-01-04"]


def test_a_saved_recipe_keeps_the_labels_that_its_later_settings_may_name():
    step = {"step": "bin", "options": {"fields": ["visits"], "method": "width", "width": 4}}
    for saved, label in ((step, "4 to 7"), (DefaultNamer(4).step(step), "4 to 8")):
        recipe = [{"step": "bin", **saved["options"]}]
        model = fit("linear", FRAME, "spend", ["visits_bin"], recipe=recipe)
        assert model.inputs[0].labels[1] == label


def test_bins_of_one_number_come_back_from_a_file_in_order(tmp_path):
    order = ["< 1", "1", "2", "3 to 9", "10", "≥ 11"]
    frame = pd.DataFrame(
        {"bin": np.tile(order[::-1], 9), "dose": np.tile(["< 5", "7 to 9", "12"], 18)}
    )
    frame.to_csv(path := tmp_path / "bins.csv", index=False)
    data = read_table(path)
    assert list(data.column("bin").cat.categories) == order
    assert (data.field("bin").level, data.field("dose").level) == ("ordinal", "nominal")


@pytest.mark.parametrize("method", ["kmeans", "hierarchical", "anomaly"])
def test_a_clustering_counts_the_rows_that_lack_an_input(method):
    frame = FRAME[["age", "spend"]].dropna().head(80).reset_index(drop=True)
    frame["age"] = frame.age.where(frame.index >= 7)
    notices = [notice.text for notice in fit(method, frame).report.notices]
    assert any(text.startswith("7 rows had a missing or unseen value of age,") for text in notices)


def test_a_fields_values_are_given_in_brief():
    frame = pd.DataFrame({"year": range(1990, 2010), "pay": range(1_000, 21_000, 1_000)})
    profile = Profile.of(as_dataset(frame.assign(state=list("abcdefghijklmnopqrst"))))
    assert [summary.values for summary in profile.summaries.values()] == [
        "1990 to 2009",
        "1,000 to 20,000",
        "a, b, c, d, e, f, g, h, i, j, k, l and 8 more",
    ]


def test_an_exercise_calls_a_tab_by_the_label_that_it_shows():
    root = Path(analytics.__file__).parent
    source = "".join(path.read_text("utf-8") for path in root.rglob("*.py"))
    titles = re.findall(r'title(?:: \S+)? = "(.+)"\n +tab(?:: \S+)? = ', source)
    tasks = " ".join(exercise.task for exercise in exercises().values())
    assert "Move the cut-off" in titles
    assert [title for title in titles if title in tasks] == []
