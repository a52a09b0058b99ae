import io
import zipfile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from python_calamine import CalamineWorkbook

from analytics import InputError
from analytics.dataset.dataset import as_dataset
from analytics.export.tables import write_table
from analytics.reading.formats.case_weight import find_weight


@pytest.fixture
def data():
    frame = pd.DataFrame(
        {
            "=note": ["=1+1", "{=A1}", "-5", "é" * 300, None],
            "sex": [1.0, 2.0, 2.0, np.nan, 1.0],
            "net pay": [0.1, -2.5, 1 / 3, 4e300, np.nan],
            "day": pd.to_datetime(["2024-02-01", None, "2024-12-31", "1999-01-02", "2024-02-01"]),
            "BY": [3, 1, 2, 2, 1],
        }
    )
    labelled = as_dataset(frame).edit("sex", label="Sex", value_labels={1: "man", 2: "@woman"})
    return labelled.edit("BY", role="weight")


def test_csv_has_labels_every_digit_and_no_formula(data):
    lines = write_table(data, ".csv").decode("utf-8-sig").splitlines()
    assert lines[:2] == [
        '"\'=note","sex","net pay","day","BY"',
        '"\'=1+1","man",0.1,2024-02-01,3',
    ]
    assert lines[3] == '"-5","\'@woman",0.3333333333333333,2024-12-31,2'


def test_xlsx_keeps_formulas_as_text(data):
    content = write_table(data, ".xlsx")
    assert b"<f" not in zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[0] for row in rows[:3]] == ["=note", "=1+1", "{=A1}"]
    assert rows[1][1:] == ["man", 0.1, pd.Timestamp("2024-02-01").date(), 3]


def test_sav_keeps_codes_labels_and_the_weight(data, tmp_path):
    (path := tmp_path / "out.sav").write_bytes(write_table(data, ".sav"))
    frame, about = pyreadstat.read_sav(path)
    assert list(frame) == ["note", "sex", "net_pay", "day", "vBY"]
    assert about.column_labels[:3] == ["=note", "Sex", "net pay"]
    assert about.variable_value_labels == {"sex": {1: "man", 2: "@woman"}}
    assert frame.note[3] == "é" * 300
    np.testing.assert_array_equal(frame.net_pay, data.frame["net pay"])
    with path.open("rb") as file:
        assert find_weight(file) == 3


def test_an_unknown_format_is_refused(data):
    with pytest.raises(InputError, match=r"\.csv"):
        write_table(data, ".exe")
