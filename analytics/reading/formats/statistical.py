"""Reads SPSS, SAS and Stata files, with their labels, levels, missing codes and case weight."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analytics.dataset.dataset import Dataset, is_missing_code
from analytics.dataset.fields import Code, Field, Level, code_text
from analytics.dataset.inference import infer_field
from analytics.errors import InputError
from analytics.reading.formats.case_weight import find_weight
from analytics.reading.limits import MAX_CELLS, MAX_ROWS, check_shape, check_unpacked
from analytics.reading.options import Reading, Unclear
from analytics.reading.parsing.cells import mask_missing
from analytics.reading.roles import CODEBOOK, apply_codebook
from analytics.words import count, listed, number

DAY = 86_400
MAX_UNLABELLED = 100  # categories; SPSS calls many a plain number nominal


class StatisticalFormat(NamedTuple):
    name: str
    reader: str
    epoch: str
    date_formats: dict[str, float]  # a pattern of display formats -> seconds in one unit


SPSS_CALENDAR = re.compile("(YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND|CYCLE|OBS)_")
SPSS_DATES = {r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*$": 1.0}
SAS_DATES = {
    r"DATETIME|DATEAMPM|[BE]8601D[TZ]|IS8601DT|NLDATM|MDYAMPM": 1.0,
    r"DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYQ|WEEKDAT|WORDDAT|[BE]8601DA|IS8601DA|NLDATE": DAY,
}
STATA_DATES = {r"%-?t[cC]": 0.001, r"%-?t?d": DAY}
ENCODING_NAMES = {"latin-1": "latin1", "mac-roman": "macintosh"}  # as ReadStat knows them
STATA_PERIOD = re.compile(r"%-?t([wmqhy])")
PERIODS_A_YEAR = {"w": 52, "m": 12, "q": 4, "h": 2, "y": 1}
PROGRAMS = {
    ".sav": StatisticalFormat("SPSS", "read_sav", "1582-10-14", SPSS_DATES),
    ".zsav": StatisticalFormat("SPSS", "read_sav", "1582-10-14", SPSS_DATES),
    ".por": StatisticalFormat("SPSS portable", "read_por", "1582-10-14", SPSS_DATES),
    ".sas7bdat": StatisticalFormat("SAS", "read_sas7bdat", "1960-01-01", SAS_DATES),
    ".dta": StatisticalFormat("Stata", "read_dta", "1960-01-01", STATA_DATES),
}


def read_statistical(path: Path, reading: Reading) -> Dataset:
    program = PROGRAMS[path.suffix.lower()]
    frame, meta = _read(path, program, reading.encoding)
    columns, fields, missing_text = {}, {}, {}
    notes, made_continuous = list[str](), []
    for name, column in frame.items():
        is_text = meta.readstat_variable_types[name] == "string"
        if is_text:
            column = column.astype("str").str.strip().replace("", None)
        if (coded := is_missing_code(column, _missing_codes(name, meta))).any():
            missing_text[name] = pd.Categorical(column.where(coded)).rename_categories(code_text)
            column = column.mask(coded)
        if not is_text:
            display = meta.original_variable_types.get(name) or ""
            column = _numbers_or_dates(column.astype(float), display, program, notes)
        columns[name] = column = mask_missing(column, reading.missing)
        fields[name] = _field(name, column, meta)
        if SPSS_CALENDAR.fullmatch(name):
            fields[name] = fields[name].but(role="none", caveat="is part of the date")
        elif meta.variable_measure.get(name) == "nominal" and fields[name].level == "continuous":
            made_continuous.append(name)
    if made_continuous:
        notes.append(
            f"{listed(made_continuous)}: nominal in the file, but read as continuous, "
            f"having over {MAX_UNLABELLED} numbers and no labels."
        )
    if declaring := [name for name, field in fields.items() if field.missing_codes]:
        notes.append(f"{listed(declaring)}: the file's own missing codes are read as missing.")
    if program.reader == "read_sav" and (weight := _weight(path, meta)):
        fields[weight] = fields[weight].but(role="weight", level="continuous", caveat="")
        notes.append(
            f"The file weights its cases by {weight}, and so will every model: "
            f"{count(len(frame), 'row')} stand for {number(columns[weight].sum())} cases."
        )
    data = Dataset(pd.DataFrame(columns, copy=False), fields, tuple(notes), missing_text)
    if meta.notes[:1] == [CODEBOOK]:
        with suppress(ValueError):  # a note of someone else's
            return apply_codebook(data, json.JSONDecoder().raw_decode("".join(meta.notes[1:]))[0])
    return data


def _read(path: Path, program: StatisticalFormat, encoding: str | None) -> tuple[pd.DataFrame, Any]:
    import pyreadstat

    read = getattr(pyreadstat, program.reader)
    settings: dict[str, Any] = {"disable_datetime_conversion": True}
    if encoding and program.reader != "read_por":
        settings["encoding"] = ENCODING_NAMES.get(encoding, encoding)
    if program.reader == "read_sav":
        settings["user_missing"] = True  # which keeps the codes, and lists them
    try:
        _, meta = read(path, metadataonly=True, **settings)
        rows, fields = meta.number_rows or 0, len(meta.column_names)
        check_shape(rows, fields)
        check_unpacked(rows * sum(meta.variable_storage_width.values()))
        limit = min(MAX_ROWS, MAX_CELLS // max(1, fields))  # for a file that states no count
        frame, meta = read(path, row_limit=0 if rows else limit + 1, **settings)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error):
            raise Unclear("The file's text is not in the encoding expected. Choose one.") from error
        raise InputError(
            f"The file could not be read as {program.name} data ({error}). Save it again."
        ) from error
    check_shape(*frame.shape)
    return frame, meta


def _numbers_or_dates(
    column: pd.Series, display: str, program: StatisticalFormat, notes: list[str]
) -> pd.Series:
    """Dates, if the display format says so. pyreadstat refuses a file with one impossible date."""
    units = [unit for pattern, unit in program.date_formats.items() if re.match(pattern, display)]
    if units:
        seconds = column * units[0] + np.datetime64(program.epoch, "s").astype(float)
    elif period := STATA_PERIOD.match(display):
        seconds = _period_starts(column, period[1])
    else:
        return column
    first, last = np.array(["0001-01-01", "9999-12-31T23:59:59"], "datetime64[s]").astype(float)
    possible = seconds.between(first, last)
    if wrong := int((seconds.notna() & ~possible).sum()):
        notes.append(f"{column.name}: {count(wrong, 'impossible date')} read as missing.")
    milliseconds = (seconds.where(possible, 0) * 1000).round().astype(np.int64)
    return milliseconds.astype("datetime64[ms]").dt.as_unit("us").where(possible)


def _period_starts(periods: pd.Series, unit: str) -> pd.Series:
    """Seconds from 1970 to the first day of each period. Stata counts periods from 1960."""
    counts = np.floor(periods.fillna(0).clip(-1e7, 1e7)).to_numpy(np.int64)
    years, within = np.divmod(counts, PERIODS_A_YEAR[unit])
    starts = (years - (1970 if unit == "y" else 10)).astype("datetime64[Y]")
    if unit == "w":  # its weeks start on 1 January, and the last of each year is longer
        starts = starts + within.astype("timedelta64[W]").astype("timedelta64[D]")
    else:
        starts = starts + (within * 12 // PERIODS_A_YEAR[unit]).astype("timedelta64[M]")
    return pd.Series(starts.astype("datetime64[s]").astype(float)).where(periods.notna())


def _field(name: str, column: pd.Series, meta: Any) -> Field:
    labels = {_code(code): text for code, text in meta.variable_value_labels.get(name, {}).items()}
    level = _level(column, meta.variable_measure.get(name), labels)
    return infer_field(name, column, level).but(
        label=meta.column_names_to_labels.get(name) or "",
        value_labels=labels,
        missing_codes=_missing_codes(name, meta),
    )


def _missing_codes(name: str, meta: Any) -> tuple[tuple[Code, Code], ...]:
    ranges = meta.missing_ranges.get(name, ())
    return tuple((_code(ends["lo"]), _code(ends["hi"])) for ends in ranges)


def _code(code: Code) -> Code:
    """The code trimmed, or made finite: JSON cannot hold SPSS's LOWEST and HIGHEST."""
    limit = sys.float_info.max
    return code.strip() if isinstance(code, str) else max(-limit, min(limit, float(code)))


def _level(column: pd.Series, measure: str | None, labels: dict[Code, str]) -> Level | None:
    """The level that the file declares, where it is to be believed."""
    if column.dtype.kind == "M":
        return None
    if measure == "ordinal":
        return "ordinal"
    if column.dtype.kind != "f":
        return None
    if measure == "nominal":
        return "nominal" if labels or column.nunique() <= MAX_UNLABELLED else None
    if not labels:
        return None
    labelled = column.dropna().isin(list(labels))
    if labelled.all():
        return None if measure == "scale" else "nominal"
    return "continuous" if measure == "scale" and labelled.any() else None


def _weight(path: Path, meta: Any) -> str | None:
    numeric = [name for name, kind in meta.readstat_variable_types.items() if kind != "string"]
    with path.open("rb") as file:
        index = find_weight(file)
    return None if index is None else str(numeric[index])
