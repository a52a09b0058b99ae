"""Numbers read from text, as the app prints them and as people type them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isfinite
from typing import Literal

from analytics.errors import InputError
from analytics.words import quoted

CURRENCY = r"(?:[A-Z]{0,2}\$|[¢-¥֏৳฿₠-₿])"
NUMBER = re.compile(
    rf"(?P<sign>[-+]?) ?(?:{CURRENCY} ?(?P<later_sign>[-+]?))?"
    r"(?P<digits>[.,]?\d(?:[\d.,' _]*\d)?\.?)(?:[eE](?P<exponent>[-+]?\d{1,3}))?"
    rf" ?(?:(?P<percent>%)|{CURRENCY})?"
)
# Digits in thousands, or in lakhs as in 1,00,000, with one mark between all the groups.
GROUPED = re.compile(r"(?!0)\d{1,3}([.,' _])\d{3}(?:\1\d{3})*|(?!0)\d{1,2}(?:,\d\d)+,\d{3}")
LOOKALIKES = str.maketrans("−–‑’％，．", "---'%,.")
MAX_LENGTH = 400  # characters in one number
Percent = Literal["share", "points", "refused"]  # 25% is 0.25, 25, or a slip


@dataclass(frozen=True)
class Quantity:
    """What a box holds, which settles what a percentage means and whether 1,500 is 1500 or 1.5.

    The range only chooses between readings. Refusing a number outside it is the caller's job.
    """

    low: float = -inf
    high: float = inf
    whole: bool = False
    percent: Percent = "share"

    def fits(self, value: float) -> bool:
        return self.low <= value <= self.high and (value.is_integer() or not self.whole)


ANY = Quantity()
WHOLE = Quantity(whole=True, percent="refused")
AMOUNT = Quantity(percent="refused")


def readings(text: str, quantity: Quantity = ANY) -> list[float]:
    """The numbers that the text can mean, the likelier first; none if it is not a number."""
    found = NUMBER.fullmatch(_normalise(text)) if len(text) <= MAX_LENGTH else None
    if not found or (found["sign"] and found["later_sign"]):
        return []
    if found["percent"] and quantity.percent == "refused":
        return []
    sign, exponent = found["sign"] or found["later_sign"] or "", int(found["exponent"] or 0)
    if found["percent"] and quantity.percent == "share":
        exponent -= 2  # exact, as dividing by 100 is not
    spellings = [digits for mark in ".," if (digits := _plain(found["digits"], mark))]
    in_thousands = quantity.whole or "€" in text or found["digits"].endswith(",000")
    if in_thousands and len(set(spellings)) == 2:  # 3,000 trees may be too many, but never 3
        spellings = [digits for digits in spellings if "." not in digits]
    values = (float(f"{sign}{digits}e{exponent}") for digits in dict.fromkeys(spellings))
    return [value for value in values if isfinite(value)]


def number_in(text: str, quantity: Quantity = ANY) -> float | None:
    """The number that the text means, or None. As the app prints it, unless that does not fit."""
    possible = readings(text, quantity)
    return next(filter(quantity.fits, possible), possible[0]) if possible else None


def read_number(text: str, title: str, quantity: Quantity = ANY) -> float:
    """`read_number("40,000", "Income")` is 40000.0. `title` names the box in an error."""
    value = number_in(text, quantity)
    if value is None or (quantity.whole and not value.is_integer()):
        wanted = "a whole number such as 12" if quantity.whole else "a number such as 12.5"
        raise InputError(f"{title} must be {wanted}, not {quoted(text)}.")
    return value


def read_whole(text: str, title: str, least: int = 0, most: int | None = None) -> int:
    """A count or a seed, within its bounds."""
    value = whole_in(text)
    if value is None or value < least or (most is not None and value > most):
        wanted = f"from {least:,} up" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{title} must be a whole number {wanted}, not {quoted(text)}.")
    return value


def whole_in(text: str) -> int | None:
    """The whole number that the text means, or None. Exact even where a float is not."""
    value = number_in(text, WHOLE)
    if value is None or not value.is_integer():
        return None
    digits = re.sub(r"\D", "", text)
    return int(digits) if float(digits) == value else int(value)


def read_numbers(text: str, title: str, quantity: Quantity = ANY) -> list[float]:
    """The numbers of a list such as `1, 3`, `1,2,3`, `40,000 50,000` or `0,05; 0,1`."""
    return [read_number(item, title, quantity) for item in list_items(text, quantity)]


def list_items(text: str, quantity: Quantity = ANY, *, ask: bool = True) -> list[str]:
    """The text of each number in a list. Semicolons always part two numbers.

    A lone `2,5` may be one number or two. Where `quantity` does not settle it, that is an error,
    or two numbers if not `ask`.
    """
    parts = [_normalise(part).strip(", ") for part in re.split(r"[;\n]", text)]
    if len(parts) > 1:
        return [
            item
            for part in parts
            for item in ([part] if _is_one(part, quantity) else list_items(part, quantity))
        ]
    words = [word for piece in re.split(r" ?, | ,(?!\d)", parts[0]) for word in _words(piece)]
    if len(words) == 1 and _is_ambiguous(word := words[0], quantity):
        if not ask:
            return word.split(",")
        raise InputError(
            f"{quoted(word)} could be one number or two. "
            f"Write {word.replace(',', '.')} for one, or {word.replace(',', '; ')} for two."
        )
    return [item for word in words for item in _split_at_commas(word, quantity)]


def codes_in(text: str, occurs: Callable[[str], bool]) -> list[str]:
    """`998,999` as one code or as two, by which of them `occurs` in the data."""
    items = text.split(",")
    if len(items) < 2 or _has_leading_zero(items) or occurs(text):
        return [text]
    return items if not readings(text) or all(map(occurs, items)) else [text]


def _normalise(text: str) -> str:
    return " ".join(text.translate(LOOKALIKES).split())


def _plain(digits: str, decimal_mark: str) -> str | None:
    """The digits as Python writes them, if they can be read with this decimal mark."""
    whole, mark, fraction = digits.partition(decimal_mark)
    if fraction and not fraction.isdecimal():
        return None
    if whole and not whole.isdecimal() and not GROUPED.fullmatch(whole):
        return None
    return re.sub(r"\D", "", whole) + ("." + fraction if mark else "")


def _is_one(text: str, quantity: Quantity) -> bool:
    return any(map(quantity.fits, readings(text, quantity)))


def _has_leading_zero(items: list[str]) -> bool:
    """No number in a list starts like 05 or 000, so such an item is the end of the one before."""
    return any(re.match(r"0\d", item) for item in items[1:])


def _words(piece: str) -> list[str]:
    """Split at spaces, but not those in `40 000`, `25 %`, `$ 5` or `5 € 10 €`."""
    sign_first = re.match(rf"[-+]?{CURRENCY}", piece)
    beside_sign = rf"({CURRENCY}) " if sign_first else rf" (%|{CURRENCY})"
    words = re.sub(beside_sign, r"\1", piece).split()
    return [piece] if _has_leading_zero(words) else words


def _are_several(items: list[str], quantity: Quantity) -> bool:
    return not _has_leading_zero(items) and all(_is_one(item, quantity) for item in items)


def _is_ambiguous(word: str, quantity: Quantity) -> bool:
    """Such as 2,5. Not 0,5, which is how a half is written, nor 2,500, which the app prints."""
    return (
        not quantity.whole
        and bool(re.fullmatch(r"[-+]?[1-9]\d*,(?!\d{3}$)\d+", word))
        and _is_one(word, quantity)
        and _are_several(word.split(","), quantity)
    )


def _split_at_commas(word: str, quantity: Quantity) -> list[str]:
    """A word such as `40,000` or `1,2,3`, as one number or as several."""
    items, possible = list(filter(None, word.split(","))), readings(word, quantity)
    if not possible:
        return [word] if _has_leading_zero(items) else items
    is_one = quantity.fits(possible[0]) and not (quantity.whole and "," in word[-3:])
    return items if not is_one and _are_several(items, quantity) else [word]
