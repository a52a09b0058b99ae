"""Numbers as people write them: 1,234.5 or 1.234,5, with currency, per cent and minus signs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.dataset.options import Unclear

Text: TypeAlias = pa.ChunkedArray
OTHER = {".": ",", ",": "."}
MARK_NAMES = {".": "point", ",": "comma"}
UNIT = r"(?:US|R|A|C|NZ|HK)?\p{Sc}|%|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|kr)\b|zł|Kč"
# Each rewrites one habit into the plain form, in this order.
HABITS = (
    (r"[\x{a0}\x{2009}\x{202f}]", " "),
    (r"[−–]", "-"),
    (rf"^([-+(]*) *(?:{UNIT}) *", r"\1"),
    (rf" *(?:{UNIT}) *(\)?)$", r"\1"),
    (r"^\( *([\d.,][\d., ]*?) *\)$", r"-\1"),
    (r"^([\d.,][\d., ]*)-$", r"-\1"),
    (r"^\+", ""),
    (r"^- +", "-"),
)
CODE = r"^0\d+$|^\+?\d{16,}$"  # 001 and card numbers would lose digits as numbers
MOSTLY = 0.8


def _pattern(mark: str) -> str:
    point, group = rf"\{mark}", rf"[{OTHER[mark]} '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return rf"^-?(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?$|^-?(?i:inf|infinity)$"


@dataclass
class Numbers:
    """A column that reads as numbers with one decimal mark, or with either."""

    text: Text  # as written
    bare: Text  # without signs of units
    marks: set[str]  # those that fit. Neither does where no value has a mark
    values: pa.ChunkedArray | None = None  # already read with a decimal point
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, present: Text, text: Text) -> Self | None:
        if not _marks(_bare(present.drop_null()[:50])) or _is_code(present):
            return None
        coded = present.combine_chunks().dictionary_encode()
        distinct = coded.dictionary
        bare = _bare(distinct)
        units = pc.unique(pc.extract_regex(distinct, f"(?P<unit>{UNIT})").drop_null().field("unit"))
        if len(units) > 1 or not (marks := _marks(bare)):
            return None
        if units.to_pylist() == ["%"] and not _all(distinct, r"%|^[0.,]+$"):
            return None  # 0.5 beside 50% may or may not be the same
        if len(marks) == 2 and not _any(bare, "[.,]"):
            marks = set()
        elif len(marks) == 2 and units.to_pylist() in (["$"], ["£"]) and not _any(bare, r"\."):
            marks = {"."}
        remarks = [f"read as numbers, without the {unit} sign." for unit in units.to_pylist()]
        return cls(text, pa.chunked_array([bare.take(coded.indices)]), marks, remarks=remarks)

    @property
    def example(self) -> str:
        return str(self.bare.filter(pc.match_substring_regex(self.bare, "[.,]"))[0])

    def read(self, mark: str, *, insist: bool) -> pd.Series | None:
        """With `mark` where it fits. Where it does not, `insist` leaves the column as text."""
        if self.marks and mark not in self.marks:
            if insist:
                self.remarks = [f"read as text, since the decimal mark is a {MARK_NAMES[mark]}."]
                return None
            mark = OTHER[mark]
            self.remarks.append(f"read with a decimal {MARK_NAMES[mark]}, unlike other fields.")
        elif len(self.marks) == 2 and not insist and "," in mark + self.example:
            self.remarks.append(f"read with a decimal {MARK_NAMES[mark]}, as other fields are.")
        values = self.values if mark == "." or not self.marks else None
        if values is None:
            plain = pc.replace_substring_regex(self.bare, f"[{OTHER[mark]} '’]", "")
            values = pc.replace_substring(plain, ",", ".").cast(pa.float64())
        numbers = values.to_numpy()
        whole = (np.abs(numbers) < 2**53).all() and (numbers == np.floor(numbers)).all()
        return pd.Series(numbers.astype(np.int64 if whole else np.float64), copy=False)


def plain_numbers(text: Text) -> Numbers | None:
    """The quick way, for a column written as a program writes it."""
    try:
        text.drop_null()[:50].cast(pa.float64())  # a failing cast is slow, so try a few first
        values = text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    if not pc.any(pc.match_substring(text, ".")).as_py():
        return None if _is_code(text) else Numbers(text, text, set(), values)
    either = all(_all(part, _pattern(",")) for part in (text[:50], text))
    return Numbers(text, text, {".", ","} if either else {"."}, values)


def decimal_mark(columns: Mapping[str, Numbers], point_is_usual: bool) -> str:
    """The file's decimal mark, going by the columns that only one mark fits."""
    certain = [next(iter(it.marks)) for it in columns.values() if len(it.marks) == 1]
    if len(set(certain)) == 1:
        return certain[0]
    for name, column in columns.items():
        if len(column.marks) == 2 and (certain or not point_is_usual or "," in column.example):
            whole = column.example.replace(",", "").replace(".", "")
            raise Unclear(
                f"“{column.example}” in {name} may be {whole} or a thousandth of that. "
                "Choose the decimal mark."
            )
    return max(".,", key=certain.count)


def stray_among_numbers(text: Text) -> str | None:
    """The first value that keeps a column, otherwise mostly numbers, from being read as such."""
    present = text.drop_null()
    if not _any(present[:50], r"^\W*\d[\W\d]*$"):
        return None
    bare = _bare(present)
    fits = max(
        (pc.match_substring_regex(bare, _pattern(mark)).to_numpy() for mark in OTHER), key=np.sum
    )
    if fits.all():  # so it was the units that differed
        units = pc.replace_substring_regex(present, r"[-+\d.,() ]", "").to_numpy()
        fits = units == units[0]
    elif fits.mean() < MOSTLY:
        return None
    return None if fits.all() else str(present[int(fits.argmin())])


def _bare(text: Text) -> Text:
    for habit, plain in HABITS:
        text = pc.replace_substring_regex(text, habit, plain)
    return text


def _marks(bare: Text) -> set[str]:
    return {mark for mark in OTHER if _all(bare, _pattern(mark))}


def _is_code(text: Text) -> bool:
    return _any(text, CODE) and not _any(text, r"^-|[.,]")


def _all(text: Text, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(text, pattern), min_count=0).as_py())


def _any(text: Text, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())
