"""A download comes back as it went."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from analytics import Partition, fit, read_table
from analytics.compose.example import example_frame
from analytics.compose.preparation.field_settings import first_settings
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.dataset.profile import Profile
from analytics.export.prepared import prepared_file
from analytics.export.tables import FORMATS, write_table
from analytics.storage.tables import load_table, save_table

RECIPE = (
    StepSpec(step="derive", options={"name": "big spender", "formula": "spend > median(spend)"}),
    StepSpec(step="bin", options={"fields": ["income"], "bins": 12, "keep": False}),
    StepSpec(step="derive", options={"name": "risk", "formula": "age * visits"}),
)


def saved(content, suffix, folder):
    (path := folder / f"download{suffix}").write_bytes(content)
    return path


def as_uploaded(path):
    data = load_table(
        path.parent / f"{save_table(as_dataset(read_table(path)), path.parent)}.parquet"
    )
    return data, first_settings("", Profile.of(data))


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("partition", [Partition(validation=20), Partition(mode="all")])
def test_prepared_data_gives_the_same_model_when_it_comes_back(tmp_path, suffix, partition):
    frame = example_frame().assign(income=lambda rows: rows.income * 40 - 1500)
    data, source = as_dataset(frame), Source(recipe=RECIPE, partition=partition)
    before = prepare(source, data, "big spender")
    content = prepared_file(data, source, "big spender", suffix, training_only=False)
    back, settings = as_uploaded(saved(content, suffix, tmp_path))
    assert settings.target.replace("_", " ") == "big spender"
    after = prepare(settings, back, None)
    np.testing.assert_array_equal(after.parts, before.parts)

    recipe = [{"step": step.step, **step.options} for step in RECIPE]
    first = fit("logistic", data, "big spender", recipe=recipe, partition=partition)
    second = fit("logistic", back, partition=settings.partition)
    assert "spend" in back.fields and "spend" not in second.training.names
    assert [(field.name, field.labels, field.ordered) for field in second.inputs] == [
        (field.name, field.labels, field.ordered) for field in first.inputs
    ]
    np.testing.assert_allclose(second.training.x, first.training.x, rtol=1e-14)


@pytest.mark.parametrize(
    "words", [("Training", "Test"), ("1_Training", "2_Testing"), ("TRAIN", "holdout")]
)
def test_words_for_parts_are_the_partition_in_any_file(tmp_path, words):
    frame = example_frame()[["age", "spend"]]
    is_test = np.arange(len(frame)) % 3 > 0
    frame.assign(travel="train", sample=np.take(words, is_test * 1)).to_csv(
        path := tmp_path / "other.csv", index=False
    )
    data, settings = as_uploaded(path)
    assert (settings.target, data.with_role("input")) == ("spend", ["age", "spend"])
    np.testing.assert_array_equal(prepare(settings, data, None).parts > 0, is_test)


@pytest.mark.parametrize("suffix", FORMATS)
def test_far_dates_come_back(tmp_path, suffix):
    days = ["1582-10-15", "1899-12-31", "1900-01-01", "1900-03-01", "NaT", "9999-12-31"]
    frame = pd.DataFrame({"day": np.array(days, "M8[us]"), "n": range(6)})
    frame["moment"] = frame.day + pd.Timedelta(3_723, "s")
    back = read_table(saved(write_table(as_dataset(frame), suffix), suffix, tmp_path)).frame
    pd.testing.assert_frame_equal(back[["day", "moment"]], frame[["day", "moment"]])


def test_a_sav_download_keeps_each_missing_code(tmp_path):
    frame = pd.DataFrame({"pay": [10.0, 998, 20, -5, np.nan, 30], "town": [*"abZaZb"]})
    ranges = {"pay": [{"lo": -np.inf, "hi": -1}, 998], "town": ["Z"]}
    pyreadstat.write_sav(frame, path := tmp_path / "survey.sav", missing_ranges=ranges)
    data, _ = as_uploaded(path)
    source = Source(
        recipe=(StepSpec(step="select_rows", options={"condition": "missing(pay) or pay > 10"}),)
    )
    download = saved(prepared_file(data, source, "town", ".sav", False), ".sav", tmp_path)
    (back, about), (_, given) = (
        pyreadstat.read_sav(file, user_missing=True) for file in (download, path)
    )
    assert about.missing_ranges == given.missing_ranges
    pd.testing.assert_frame_equal(back[["pay", "town"]], frame[1:].reset_index(drop=True))


def test_another_programs_partition_stays_anothers_when_chalkfit_saves_it(tmp_path):
    frame = example_frame()[["age", "income", "left"]]
    frame.insert(1, "Partition", np.take(["1_Training", "2_Testing"], frame.index % 2))
    data = read_table(saved(write_table(as_dataset(frame), ".csv"), ".csv", tmp_path))
    assert data.with_role("input") == ["age", "income", "left"]
