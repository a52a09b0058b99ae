"""Letting Arrow type a clean column, and trying rules on distinct values, changes no result."""

import re

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, read_table
from analytics.reading.formats import delimited
from analytics.reading.parsing import columns, declared, layout, numbers
from analytics.reading.parsing.columns import TextColumn
from analytics.storage.tables import save_table
from tests.reading.random_files import ODD_CELLS, random_file


def switch_off_shortcuts(patch):
    """Put every cell through every rule."""
    patch.setattr(numbers, "_plain_integers", lambda text: None)
    patch.setattr(numbers, "WORD", re.compile("(?!)"))
    patch.setattr(columns, "plain_dates", lambda text: None)
    patch.setattr(TextColumn, "rewritten", lambda self, rewrite: TextColumn(rewrite(self.text)))
    patch.setattr(TextColumn, "trimmed", lambda self: self.rewritten(columns.trim))
    patch.setattr(layout, "with_distinct", lambda data, distinct: data)
    infer = declared.infer_field
    patch.setattr(declared, "infer_field", lambda *arguments, values: infer(*arguments))


@pytest.fixture
def read_both_ways(tmp_path, monkeypatch):
    def outcome(path, options):
        try:
            data = read_table(path, **options)
        except InputError as error:
            return str(error)
        # The hash is of the values, their types and the text of those read as missing.
        return data.fields, data.notes, save_table(data, tmp_path)

    def read(path, **options):
        with monkeypatch.context() as patch:
            switch_off_shortcuts(patch)
            slow = outcome(path, options)
        return outcome(path, options), slow

    return read


def test_random_files(read_both_ways, tmp_path, monkeypatch):
    # Small blocks give a small file as many seams as a large one has.
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 2_000)
    path, tables = tmp_path / "table.csv", 0
    for seed in range(60):
        content, options = random_file(seed)
        path.write_bytes(content)
        quick, slow = read_both_ways(path, **options)
        assert quick == slow, f"seed {seed}"
        tables += not isinstance(quick, str)
    assert tables > 50


@pytest.mark.parametrize("usual", ["1{}", "{}.5", "2024-02-1{}", "2024-02-01T09:3{}Z", "Oslo {}"])
@pytest.mark.parametrize("gap", [False, True])
def test_one_odd_cell_on_the_last_line(read_both_ways, tmp_path, usual, gap):
    cells = ["" if gap and row == 5 else usual.format(row % 10) for row in range(60)]
    frame = pd.DataFrame({f"x{i}": [*cells, odd] for i, odd in enumerate(ODD_CELLS)})
    frame.assign(name="Ann").to_csv(path := tmp_path / "table.csv", index=False)
    quick, slow = read_both_ways(path, decimal=".", keep=["totals"])
    assert quick == slow
    assert len(quick[0]) == len(ODD_CELLS) + 1


def test_real_files(read_both_ways, shared):
    paths = [path for path in shared.glob("*/*") if path.suffix not in (".sav", ".md", ".json")]
    assert len(paths) > 40
    for path in paths:
        quick, slow = read_both_ways(path)
        assert quick == slow, path.name


def test_a_clean_file_is_as_pandas_reads_it_and_no_rule_meets_every_cell(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "count": random.integers(-500, 500, 400),
            "gaps": pd.array(random.integers(0, 50, 400), "Int64"),
            "size": random.lognormal(size=400),
            "when": pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 10**8, 400), "s"),
            "city": random.choice(["Oslo", "São Paulo", "Bath, Avon"], 400),
        }
    )
    frame.loc[::7, ["gaps", "when", "city"]] = None
    frame.to_csv(path := tmp_path / "table.csv", index=False, lineterminator="\r\n")
    trimmed, trim = [], columns.trim
    monkeypatch.setattr(columns, "trim", lambda text: trimmed.append(len(text)) or trim(text))

    read = read_table(path).frame

    expected = pd.read_csv(path, parse_dates=["when"])
    pd.testing.assert_frame_equal(read, expected, check_exact=True)
    assert trimmed == [3]
    read.iloc[1] = read.iloc[2]  # Arrow's own arrays could not be written to


@pytest.mark.parametrize("text", ["\n", "\r\n", ', "'])
def test_occurrences_across_blocks(monkeypatch, text):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 7)
    content = np.random.default_rng(1).choice(list(b'\r\n, "'), 3_000).astype(np.uint8).tobytes()
    assert delimited._occurrences(content, text) == content.count(text.encode()) > 0
