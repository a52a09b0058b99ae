import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from analytics import InputError, read_table


@pytest.fixture
def sheet(tmp_path):
    """A worksheet to fill in, whose `read` closes the workbook and reads it."""
    book = xlsxwriter.Workbook(path := tmp_path / "book.xlsx")
    sheet = book.add_worksheet()

    def read(**options):
        if not book.fileclosed:
            book.close()
        return read_table(path, **options)

    sheet.read, sheet.style = read, lambda code: book.add_format({"num_format": code})
    return sheet


def test_an_xls_file_has_its_merges_dates_and_percentages():
    data = read_table(Path(__file__).with_name("simulated_shops.xls"))
    assert data.frame.drop(columns="Double").to_dict("list") == {
        "Region": ["North", "North", "Süd"],
        "Opened": list(pd.date_range("2020-02-01", periods=3, freq="MS")),
        "Sales units": [10, 20, 30],
        "Sales growth": [45, 7, -12.5],
    }
    assert any(note.startswith("Double: 3 formulas with no stored") for note in data.notes)


def test_a_damaged_xls_file_is_explained(tmp_path):
    content = Path(__file__).with_name("simulated_shops.xls").read_bytes()
    for damaged in (b"<html><table></table></html>", content[:2000]):
        (path := tmp_path / "bad.xls").write_bytes(damaged)
        with pytest.raises(InputError, match="not an Excel workbook"):
            read_table(path)


@pytest.mark.parametrize("corner", ["merged", "A3", "A4"])
@pytest.mark.parametrize("under", [["low", "high"], [2023, 2024]])
def test_merged_headings_join_their_names_and_values_fill_down(sheet, corner, under):
    sheet.merge_range("A1:E1", "Yearly report")
    if corner == "merged":
        sheet.merge_range("A3:A4", "Region")
    else:
        sheet.write(corner, "Region")
    sheet.merge_range("B3:C3", "Sales")
    sheet.merge_range("D3:E3", "Cost")
    sheet.write_row("B4", under * 2)
    sheet.merge_range("A5:A7", "North")
    sheet.merge_range("A8:A9", "South")
    for row in range(4, 9):
        sheet.write_row(row, 1, [row, 2.5, 3, 4])
    names = ["Region", *(f"{group} {name}" for group in ("Sales", "Cost") for name in under)]
    for frame in (sheet.read().frame, sheet.read(header=4).frame):
        assert list(frame) == names
        assert frame.Region.tolist() == ["North"] * 3 + ["South"] * 2


def test_a_merged_title_or_name_is_no_heading(sheet):
    sheet.merge_range("A1:B1", "Report")
    sheet.write("A2", "id")
    sheet.merge_range("B2:C2", "name")
    for row, cells in enumerate([[1, "Ann", "Lee"], [2, "Bo", "Wu"], [3, "Cy", "Fox"]], 2):
        sheet.write_row(row, 0, cells)
    frame = sheet.read(header=2).frame
    assert (list(frame)[:2], len(frame)) == (["id", "name"], 3)


def test_a_percentage_is_the_same_number_as_in_a_csv_file(sheet, tmp_path):
    sheet.write_row("A1", ["built in", "own", "only a sign", "one unformatted"])
    for row, share in enumerate([0.45, 0.07, 1], 1):
        sheet.write(row, 0, share, sheet.style(9))
        sheet.write(row, 1, share, sheet.style("0.0%;[Red]-0.0%"))
        sheet.write(row, 2, round(100 * share), sheet.style('0"%"'))
        sheet.write(row, 3, share, sheet.style(10) if row < 3 else None)
    (path := tmp_path / "same.csv").write_text("share\n45%\n7%\n100%\n")
    for _, column in sheet.read().frame.items():
        assert column.tolist() == read_table(path).frame.share.tolist() == [45, 7, 100]


@pytest.mark.parametrize("stored", ["<v>0</v>", "<v></v>", "<v/>", ""])
def test_a_formula_with_no_stored_value_is_missing_and_named(sheet, tmp_path, stored):
    sheet.write_row("A1", ["x", "twice", "less one"])
    for row in (1, 2, 3):
        sheet.write(row, 0, row)
        sheet.write_formula(row, 1, f"=2*A{row + 1}")
        sheet.write_formula(row, 2, f"=A{row + 1}-1", None, row - 1)
    sheet.read()
    with (
        zipfile.ZipFile(tmp_path / "book.xlsx") as source,
        zipfile.ZipFile(path := tmp_path / "other.xlsx", "w") as copy,
    ):
        for name in source.namelist():
            content = source.read(name).decode()
            for row in (2, 3, 4):
                content = content.replace(f"2*A{row}</f><v>0</v>", f"2*A{row}</f>{stored}")
            copy.writestr(name, content)
    data = read_table(path)
    assert data.frame.twice.isna().all()
    assert data.frame["less one"].tolist() == [0, 1, 2]
    assert data.notes[0].startswith("twice: 3 formulas with no stored value")


@pytest.mark.parametrize("unit", ["tw", "tm", "tq", "th", "ty"])
def test_stata_periods_are_the_dates_that_pandas_reads(tmp_path, unit):
    days = pd.to_datetime(["1959-11-20", "1960-01-01", None, "2024-08-15", "2023-12-31"])
    frame = pd.DataFrame({"period": days, "x": np.arange(5.0)})
    frame.to_stata(
        path := tmp_path / "periods.dta", write_index=False, convert_dates={"period": unit}
    )
    expected = pd.read_stata(path).period.dt.as_unit("us")
    pd.testing.assert_series_equal(read_table(path).frame.period, expected)
