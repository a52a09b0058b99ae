import datetime
import json
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from analytics import InputError, fit, read_table
from analytics.dataset.dataset import as_dataset
from analytics.dataset.fields import code_text
from analytics.export.tables import write_table
from analytics.reading import limits
from analytics.reading.reader import check_file
from analytics.storage.tables import load_table, save_table


def test_every_real_file_agrees_with_its_recorded_truth(shared, tmp_path):
    truths = json.loads((shared / "formats" / "truth.json").read_text("utf-8"))["files"]
    assert len(truths) == 19
    for file, truth in truths.items():
        data = read_table(shared / "formats" / file)
        assert data.frame.shape == (truth["rows"], truth["columns"]), file
        for name, named, missing in zip(
            data.fields, truth["names"], truth["missing"].values(), strict=True
        ):
            field, column = data.fields[name], data.frame[name]
            assert name == named or file.endswith(".xlsx"), file
            missing += truth.get("blank_strings", {}).get(name, 0) + (name == "date.posix")
            assert column.isna().sum() == missing, (file, name)
            assert field.label == truth.get("variable_labels", {}).get(name, "")
            labels = {str(code): label for code, label in field.value_labels.items()}
            assert labels == truth.get("value_labels", {}).get(name, {})
            assert list(map(list, field.missing_codes)) == truth.get("user_missing", {}).get(
                name, []
            )
            if name in truth.get("means", ()):
                assert column.mean() == pytest.approx(truth["means"][name], rel=1e-12)
            if "records" in truth:
                texts = ["" if pd.isna(cell) else code_text(cell) for cell in column]
                assert texts == [record[name] for record in truth["records"]]
        if "cells" in truth:
            assert data.frame.to_numpy().tolist() == truth["cells"][1:]
        weights = {name: data.frame[name].sum() for name in data.with_role("weight")}
        assert list(weights.items()) == (
            [tuple(truth["weight"].values())] * 1 if "weight" in truth else []
        )
        stored = load_table(tmp_path / f"{save_table(as_dataset(data), tmp_path)}.parquet")
        assert stored.fields == data.fields


def test_real_dates(shared):
    frame = read_table(shared / "formats" / "haven_datetime.sav").frame
    assert (str(frame["date.posix"][1]), int(frame.time[0])) == ("2014-09-23 15:59:20", 43870)
    for suffix in ("sav", "por", "sas7bdat"):
        row = read_table(shared / "formats" / f"pyreadstat_sample.{suffix}").frame.iloc[0]
        assert list(map(str, row.iloc[2:4])) == ["2018-05-06 00:00:00", "2018-05-06 10:10:10"]


@pytest.mark.parametrize(
    ("file", "shape", "name", "level"),
    [
        ("RiskTrain.txt", (2455, 12), "RISK", "nominal"),
        ("RiskValidate.txt", (1662, 12), "MORTGAGE", "flag"),
        ("broadband_1.sav", (60, 89), "Market_1", "continuous"),
        ("broadband_2.sav", (63, 89), "Market_1", "continuous"),
        ("churn_deploydata.txt", (762, 15), "Est_Income", "continuous"),
        ("churn_rawdata.txt", (1508, 16), "Est_Income", "continuous"),
        ("customer_dbase.sav", (5000, 132), "cardtenure", "ordinal"),
        ("german.data", (1000, 21), "CLASSIFICATION", "flag"),
        ("pva97nk.csv", (9686, 28), "ID", "text"),
        ("waste.csv", (40, 6), "WASTE", "continuous"),
    ],
)
def test_course_files_open_with_no_setting(course, file, shape, name, level):
    data = read_table(course / file)
    assert (data.frame.shape, data.fields[name].level, data.notes) == (shape, level, ())
    if file == "churn_rawdata.txt":
        assert data.frame.CHURNED.value_counts().tolist() == [832, 513, 132]
        assert data.frame.Est_Income.isna().sum() == 38


def test_sav_codes_and_labels(tmp_path):
    frame = pd.DataFrame(
        {"pay": [10.0, 20, 0, 999, -5], "half": [-0.5, 0.5, 1, 2, 1], "rank": [1.0, 2, 3, 3, 1]}
    )
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "codes.sav",
        missing_ranges={"pay": [{"lo": -np.inf, "hi": -1}, 999]},
        variable_value_labels={
            "pay": {0: "nothing"},
            "half": {1: "same", 2: "same"},
            "rank": {1: "low", 2: "middle", 3: "high"},
        },
        variable_measure={"pay": "scale", "half": "nominal", "rank": "ordinal"},
    )
    data = load_table(tmp_path / f"{save_table(read_table(path), tmp_path)}.parquet")
    assert (data.frame.pay.mean(), data.fields["pay"].level) == (10, "continuous")
    assert data.fields["half"].labels([-0.5, 0.5, 1, 2]) == ("-0.5", "0.5", "same (1)", "same (2)")
    model = fit("linear", data.edit("rank", level="continuous"), "pay", ["rank"])
    assert model.predict(frame).prediction.tolist()[:3] == pytest.approx([15, 10, 5])


def test_a_sav_weight_is_used_and_reported(tmp_path):
    frame = pd.DataFrame({"t": list("ab") * 2, "y": [1.0, 2, 3, 8], "w": [3.0, 1, 1, 2]})
    (path := tmp_path / "w.sav").write_bytes(
        write_table(as_dataset(frame).edit("w", role="weight"), ".sav")
    )
    data = read_table(path)
    assert "4 rows stand for 7 cases" in data.notes[0]
    assert fit("linear", data, "y").predict(frame).prediction[:2].tolist() == pytest.approx(
        [1.5, 6]
    )


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav", ".dta", ".parquet"])
def test_a_table_comes_back_from_each_format(tmp_path, suffix):
    days = pd.to_datetime(["2024-02-01", None, "1950-12-31"]).as_unit("us")
    frame = pd.DataFrame({"code": ["001", "=2", None], "x": [1.234, np.nan, 5.678], "day": days})
    path = tmp_path / f"table{suffix}"
    if suffix == ".dta":
        frame.fillna({"code": ""}).to_stata(path, write_index=False, convert_dates={"day": "td"})
    elif suffix == ".parquet":
        frame.assign(lists=[[1], [], [2]]).to_parquet(path)
    else:
        path.write_bytes(write_table(as_dataset(frame), suffix))
    pd.testing.assert_frame_equal(read_table(path).frame.astype({"code": "str"}), frame)


def test_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Read me")
        for name in ("2023", "2024"):
            sheet = book.add_worksheet(name)
            sheet.write("B2", "Sales")
            sheet.write_row("B4", ["day", "sold"])
            sheet.write("B5", datetime.date(int(name), 1, 2), book.add_format({"num_format": 14}))
            sheet.write("C5", 1.125)
    assert "“2023”" in read_table(path).notes[0]
    frame = read_table(path, sheet="2024", header=4, decimal=",").frame
    assert frame.to_dict("list") == {"day": [pd.Timestamp("2024-01-02")], "sold": [1.125]}
    with pytest.raises(InputError, match="Cover, 2023 and 2024"):
        read_table(path, sheet="2025")


@pytest.mark.parametrize("suffix", [".xlsx", ".sav", ".por", ".dta", ".sas7bdat", ".parquet"])
def test_a_damaged_file_is_explained(tmp_path, suffix):
    (path := tmp_path / f"bad{suffix}").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="The file"):
        read_table(path)


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="500 MB"):
        check_file("big.csv", limits.MAX_BYTES + 1)
    (wide := tmp_path / "wide.csv").write_text("a," * 5001 + "\n" + "1," * 5001)
    (long := tmp_path / "long.csv").write_text("a\n" + "1\n" * 5_000_001)
    with xlsxwriter.Workbook(far := tmp_path / "far.xlsx") as book:
        book.add_worksheet().write(1_000_000, 1000, "stray")
    for path, limit in ((wide, "fields"), (long, "rows"), (far, "cells")):
        with pytest.raises(InputError, match=f"{limit}, past the limit"):
            read_table(path)

    monkeypatch.setattr(limits, "MAX_UNPACKED", 10_000)
    frame = pd.DataFrame({"x": np.arange(5000.0)})
    frame.to_parquet(tmp_path / "packed.parquet")
    pyreadstat.write_sav(frame, tmp_path / "packed.zsav", compress=True)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("sheet", " " * 20_000)
    for path in tmp_path.glob("packed.*"):
        with pytest.raises(InputError, match="unpacks to"):
            read_table(path)
