"""Numbers and lists as they are written in sentences, and the words in a field's name."""

import itertools
import re
from collections.abc import Container, Iterable
from math import floor, isfinite, log10
from typing import SupportsFloat


def count(amount: float, noun: str, plural: str | None = None) -> str:
    """`count(3, "row")` is "3 rows"."""
    return f"{amount:,.0f} {noun if round(amount) == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 6, joiner: str = "and") -> str:
    """`listed("abc")` is "a, b and c"; a long list is cut short."""
    items = list(names)
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f" {joiner} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def listed_names(names: Iterable[str], most: int = 6) -> str:
    """In quotation marks, since the name of a model or of a setting may hold commas itself."""
    return listed((f"“{name}”" for name in names), most)


def number(value: float, digits: int = 4) -> str:
    """About `digits` significant digits, and never fewer than the whole part."""
    if value == 0 or not isfinite(value) or not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    text = f"{value:,.{max(0, digits - 1 - floor(log10(abs(value))))}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def span(low: float, high: float) -> str:
    """A field's range. Up to four digits go without a comma, since they are often years."""
    text = f"{number(low)} to {number(high)}"
    return text.replace(",", "") if max(abs(low), abs(high)) < 10_000 else text


def percent(share: SupportsFloat) -> str:
    return f"{100 * float(share):.1f}%"


def with_minus(text: str) -> str:
    """A number's text, with a true minus sign in place of the hyphen."""
    return text.replace("-", "−")


def quoted(text: str, most: int = 60) -> str:
    """What someone typed, in quotation marks; a long text is cut short."""
    return f"“{text if len(text) <= most else text[: most - 1] + '…'}”"


def safe_name(name: str) -> str:
    """A file name, without the characters that a header or a file system would act on."""
    return re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]+', "_", name)[-150:].strip(". ") or "download"


def unique_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of "name (2)", "name (3)", ... that is not taken."""
    candidates = itertools.chain([name], (f"{name} ({copy})" for copy in itertools.count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)


def words_of(name: str, *, digits: bool = False) -> list[str]:
    """`words_of("isAlive_2")` is ["is", "alive"]. With `digits`, "2" follows."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return re.findall(r"[^\W\d_]+|\d+" if digits else r"[^\W\d_]+", spaced)
