"""Writes a Dataset as an SPSS file."""

import json
import re
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analytics.dataset.dataset import Dataset, is_missing_code
from analytics.dataset.fields import Code, code_text
from analytics.export.columns import has_whole_days, with_plain_type
from analytics.reading.formats.case_weight import switch_on_weight
from analytics.reading.roles import CODEBOOK, Setting

Ranges = Sequence[tuple[Code, Code]]
SPSS_WORDS = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
SPSS_MEASURES = {"continuous": "scale", "date": "scale", "ordinal": "ordinal"}
SPSS_EPOCH = np.datetime64("1582-10-14", "us")
MAX_MISSING_CODES, NOTE_WIDTH = 3, 80


def write_sav(data: Dataset, settings: Sequence[Setting] = ()) -> bytes:
    import pyreadstat

    fields = dict(zip(_spss_names(list(data.fields)), data.fields.values(), strict=True))
    columns = {name: _spss_column(data.frame[field.name]) for name, field in fields.items()}
    numeric = [name for name, column in columns.items() if column.dtype.kind == "f"]
    missing_ranges, date_formats = {}, {}
    for name, field in fields.items():
        if ranges := _usable_ranges(columns[name], field.missing_codes):
            missing_ranges[name] = list(map(_spss_range, ranges))
            if field.name in data.missing_text:
                columns[name] = _restore_codes(columns[name], data.missing_text[field.name], ranges)
        if (column := data.frame[field.name]).dtype.kind == "M":
            date_formats[name] = "DATE11" if has_whole_days(column) else "DATETIME20"
    renamed = [line._replace(name=name) for name, line in zip(fields, settings, strict=False)]
    value_labels: dict[str, dict[Any, str]] = {
        name: {
            float(code) if name in numeric else code_text(code): _truncate(label, 120)
            for code, label in field.value_labels.items()
            if name not in numeric or not isinstance(code, str)
        }
        for name, field in fields.items()
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        pyreadstat.write_sav(
            pd.DataFrame(columns),
            path := Path(folder, "data.sav"),
            column_labels=[
                _truncate(field.label or (field.name if field.name != name else ""), 255)
                for name, field in fields.items()
            ],
            variable_value_labels={name: labels for name, labels in value_labels.items() if labels},
            variable_measure={
                name: SPSS_MEASURES.get(field.level, "nominal") for name, field in fields.items()
            },
            variable_format=date_formats,
            missing_ranges=missing_ranges,
            note=_codebook(renamed) if settings else None,
            row_compress=True,
        )
        content = path.read_bytes()
    weight = next((name for name in numeric if fields[name].role == "weight"), None)
    return switch_on_weight(content, numeric.index(weight)) if weight else content


def _usable_ranges(column: pd.Series, ranges: Ranges) -> Ranges:
    """The missing codes that suit the column. The recipe may have made one of them a real value."""
    is_text = column.dtype.kind != "f"
    return [
        ends
        for ends in ranges
        if isinstance(ends[0], str) == is_text and not is_missing_code(column, [ends]).any()
    ][:MAX_MISSING_CODES]


def _spss_range(ends: tuple[Code, Code]) -> Any:
    unbounded: dict[Code, float] = {-sys.float_info.max: -np.inf, sys.float_info.max: np.inf}
    low, high = (unbounded.get(end, end) for end in ends)
    return low if low == high else {"lo": low, "hi": high}


def _restore_codes(column: pd.Series, original: pd.Categorical, ranges: Ranges) -> pd.Series:
    """Each value that is still missing, as the code that it had in its file."""
    codes, blank = pd.Series(original).astype(object), column == ""
    if column.dtype.kind == "f":
        codes, blank = pd.to_numeric(codes, errors="coerce"), column.isna()
    return column.mask(blank & is_missing_code(codes, ranges), codes)


def _codebook(settings: Sequence[Setting]) -> list[str]:
    """JSON as the lines of a document. SPSS pads each line with spaces, so it must hold none."""
    text = json.dumps(settings, separators=(",", ":")).replace(" ", r"\u0020")
    return [CODEBOOK, *(text[i : i + NOTE_WIDTH] for i in range(0, len(text), NOTE_WIDTH))]


def _spss_column(column: pd.Series) -> pd.Series:
    column = with_plain_type(column).reset_index(drop=True)
    if column.dtype.kind in "biuf":
        return column.astype(float)
    if column.dtype.kind == "M":  # pyreadstat's own conversion overflows on far dates
        return (column.dt.as_unit("us") - SPSS_EPOCH) / np.timedelta64(1, "s")
    return column.astype(object).map(code_text, na_action="ignore").astype(object).fillna("")


def _spss_names(names: list[str]) -> list[str]:
    """SPSS wants a letter first, no spaces or signs, at most 64 bytes, and ignores case."""
    taken: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^\w.@#$]+", "_", name).strip("_.")
        if not stem[:1].isalpha() or stem.lower() in SPSS_WORDS:
            stem = f"v{stem}"
        chosen, copy = _truncate(stem, 64).rstrip("_."), 1
        while chosen.lower() in taken:
            chosen = f"{_truncate(stem, 58)}_{(copy := copy + 1)}"
        taken[chosen.lower()] = chosen
    return list(taken.values())


def _truncate(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
