"""Parses a column of numbers: 1,234.5 or 1.234,5, with currency, per cent and minus signs.

It works on whole columns, in Arrow. A single typed number is read by `analytics.numerals`.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Floats
from analytics.numerals import Quantity, number_in
from analytics.reading.parsing.strings import Text, all_match, cast, first_values, has_match

OTHER = {".": ",", ",": "."}
MARK_NAMES = {".": "point", ",": "comma"}
UNIT = r"(?:US|R|A|C|NZ|HK)?\p{Sc}|%|\b(?:USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|kr)\b|zł|Kč"
# Applied in this order, these leave a plain number: ($12) and 12- both become -12.
REWRITES = (
    (r"[\x{a0}\x{2009}\x{202f}]", " "),
    (r"[−–]", "-"),
    (rf"^([-+(]*) *(?:{UNIT}) *", r"\1"),
    (rf" *(?:{UNIT}) *(\)?)$", r"\1"),
    (r"^\( *([\d.,][\d., ]*?) *\)$", r"-\1"),
    (r"^([\d.,][\d., ]*)-$", r"-\1"),
    (r"^\+", ""),
    (r"^- +", "-"),
)
CODE_DIGITS = 16
CODE = rf"^0\d+$|^\+?\d{{{CODE_DIGITS},}}$"  # 001 and card numbers would lose digits as numbers
# Longer than any unit. Finding one saves Arrow compiling the patterns above for a column of words.
WORD = re.compile(r"(?!.*inf)[a-z]{4}", re.I)
ONE = pa.scalar(1, pa.int32())
MAX_SLIPS = 10
MOSTLY = 0.8


def _number_pattern(mark: str) -> str:
    point, group = rf"\{mark}", rf"[{OTHER[mark]} '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return rf"^-?(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?$|^-?(?i:inf|infinity)$"


NUMBER = {mark: _number_pattern(mark) for mark in ".,"}
ANY_NUMBER = "|".join(NUMBER.values())


@dataclass
class NumberColumn:
    """A column in which every value is a number, with one decimal mark or the other."""

    text: Text  # as written
    bare: Text  # without signs of units
    certain: set[str]  # the marks that some value, such as 4,5, has for certain
    uncertain: set[str]  # the marks that may also group thousands, as in 3.125
    values: np.ndarray | None = None  # already read with a decimal point
    remarks: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, present: Text, text: Text) -> Self | None:
        first = first_values(present, 50)
        if WORD.match("".join(first[:1].to_pylist())):
            return None
        if not all_match(_strip_units(first), ANY_NUMBER) or _is_code(present):
            return None
        coded = present.combine_chunks().dictionary_encode()
        distinct = coded.dictionary
        bare = _strip_units(distinct)
        units = pc.unique(pc.extract_regex(distinct, f"(?P<unit>{UNIT})").drop_null().field("unit"))
        point, comma = (_fits(bare, mark) for mark in ".,")
        if len(units) > 1 or not pc.all(pc.or_(point, comma), min_count=0).as_py():
            return None
        if units.to_pylist() == ["%"] and not all_match(distinct, r"%|^[0.,]+$"):
            return None  # 0.5 beside 50% may or may not be the same
        certain = {mark for mark, other in ((".", comma), (",", point)) if other.false_count}
        either = bare.filter(pc.and_(point, comma))
        uncertain = {mark for mark in ".," if has_match(either, rf"\{mark}")}
        if not certain and uncertain == {","} and units.to_pylist() in (["$"], ["£"]):
            certain, uncertain = {"."}, set()
        remarks = [f"read as numbers, without the {unit} sign." for unit in units.to_pylist()]
        bare = pa.chunked_array([bare.take(coded.indices)])
        return cls(text, bare, certain, uncertain, remarks=remarks)

    @property
    def present(self) -> int:
        return int(len(self.bare) - self.bare.null_count)

    @cached_property
    def ambiguous(self) -> Text:
        """The values that each mark reads differently."""
        marked = self.bare.filter(pc.match_substring_regex(self.bare, "[.,]"))
        return marked.filter(pc.and_(_fits(marked, "."), _fits(marked, ",")))

    def needing(self, mark: str) -> Text:
        """The values that only this mark fits."""
        return self.bare.filter(pc.invert(_fits(self.bare, OTHER[mark])))

    def groups_thousands(self, mark: str) -> bool:
        """Whether it has a value such as 1.234,5, which nobody types by a slip."""
        return mark in self.certain and has_match(self.needing(mark), rf"\{OTHER[mark]}")

    def floats(self, mark: str) -> Floats:
        """The values read with `mark`, except those that only the other mark fits."""
        if self.values is not None and (mark == "." or not self.uncertain):
            return self.values.astype(np.float64, copy=False)
        plain = _ungrouped(self.bare, mark)
        if OTHER[mark] in self.certain:
            plain = pc.if_else(_fits(self.bare, mark), plain, _ungrouped(self.bare, OTHER[mark]))
        return np.asarray(plain.cast(pa.float64()).to_numpy())

    def read(self, mark: str) -> pd.Series:
        if (other := OTHER[mark]) in self.certain:
            self.remarks.append(
                f"“{self.needing(other)[0]}” read with a decimal {MARK_NAMES[other]}, "
                "unlike other values."
            )
        if self.values is not None and self.values.dtype == np.int64:
            return pd.Series(self.values, copy=False)
        numbers = self.floats(mark)
        whole = all(
            (np.abs(part) < 2**53).all() and (part == np.floor(part)).all()
            for part in (numbers[:50], numbers)
        )
        return pd.Series(np.require(numbers, np.int64 if whole else np.float64, "W"), copy=False)


def plain_numbers(text: Text) -> NumberColumn | None:
    """The column if Arrow can cast it to numbers as it stands, which is the quick way."""
    first = list(filter(None, text[:8].to_pylist()))  # a few cells settle most questions
    has_point = any("." in cell for cell in first)
    if not has_point and (integers := _plain_integers(text)) is not None:
        return NumberColumn(text, text, set(), set(), integers)
    if (values := cast(text, pa.float64())) is None:
        return None
    if not (has_point or pc.any(pc.match_substring(text, ".")).as_py()):
        return None if _is_code(text) else NumberColumn(text, text, set(), set(), values)
    may_group = all(re.match(NUMBER[","], cell) for cell in first)
    if may_group and all(all_match(part, NUMBER[","]) for part in (text[:1000], text)):
        return NumberColumn(text, text, set(), {"."}, values)
    return NumberColumn(text, text, {"."}, set(), values)


def _plain_integers(text: Text) -> np.ndarray | None:
    """The values, if each is a short whole number with nothing before its first figure but a minus.

    None is then a code. Arrow would also take 007 and 0x1F, and drop the sign of -0.
    """
    if (integers := cast(text, pa.int64())) is None:
        return None
    lengths = pc.binary_length(text)
    if (longest := pc.max(lengths).as_py() or 0) >= CODE_DIGITS:
        return None
    if longest > 1 and pc.any(pc.and_(pc.starts_with(text, "0"), pc.greater(lengths, ONE))).as_py():
        return None
    if text.null_count and pc.any(pc.starts_with(text, "-0")).as_py():  # gaps make them floats
        return None
    return integers


def typed_number(token: str) -> float:
    """A number that the user typed, such as -99,0, 9,999 or inf. NaN if it is none."""
    value = number_in(token, Quantity(percent="points"))  # as a file's 25% is read
    return float(pd.to_numeric(token, errors="coerce")) if value is None else value


def first_stray(text: Text) -> str | None:
    """The first value that keeps a column, otherwise mostly numbers, from being read as such."""
    if not has_match(first_values(text, 50), r"^\W*\d[\W\d]*$"):
        return None
    present = text.drop_null()
    bare = _strip_units(present)
    fits = pc.match_substring_regex(bare, ANY_NUMBER).to_numpy()
    if fits.all():  # so it was the units that differed
        units = pc.replace_substring_regex(present, r"[-+\d.,() ]", "").to_numpy()
        fits = units == units[0]
    elif fits.mean() < MOSTLY or _are_codes(present.filter(~fits)):
        return None
    return None if fits.all() else str(present[int(fits.argmin())])


def _are_codes(strays: Text) -> bool:
    """Whether these are many different codes, such as the invoice C540012, rather than slips."""
    codes = strays.filter(pc.match_substring_regex(strays, r"^[A-Z]+\d{4,}$|^\d{4,}[A-Z]+$"))
    return len(codes.unique()) > MAX_SLIPS


def _strip_units(text: Text) -> Text:
    for pattern, plain in REWRITES:
        text = pc.replace_substring_regex(text, pattern, plain)
    return text


def _fits(bare: Text, mark: str) -> Text:
    return pc.match_substring_regex(bare, NUMBER[mark])


def _ungrouped(bare: Text, mark: str) -> Text:
    ungrouped = pc.replace_substring_regex(bare, f"[{OTHER[mark]} '’]", "")
    return pc.replace_substring(ungrouped, ",", ".")


def _is_code(text: Text) -> bool:
    return has_match(text, CODE) and not has_match(text, r"^-|[.,]")
