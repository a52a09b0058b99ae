"""What is known about a column besides its values."""

import hashlib
import operator
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainSerializer

Level = Literal["continuous", "flag", "nominal", "ordinal", "date", "text"]
Role = Literal["input", "target", "none", "weight", "partition"]
TargetKind = Literal["flag", "classes", "number"]
Code = bool | int | float | str
DateOrder = Literal["dmy", "mdy", "ymd"]
LONGEST_LABEL = 500  # the most characters of a value that a profile or a report keeps

# Stored as pairs, since JSON would turn the code 1 into the text "1".
ValueLabels = Annotated[
    dict[Code, str], BeforeValidator(dict), PlainSerializer(lambda labels: list(labels.items()))
]


class Notation(BaseModel):
    """How a field's values were written in its file, as far as they showed it."""

    model_config = ConfigDict(frozen=True)

    decimal: Literal[".", ","] | None = None
    date_order: DateOrder | None = None
    last_year: int | None = None  # that two digits can mean, if the user chose it
    percent: bool = False
    missing: tuple[str, ...] = ()  # what the user called missing


PLAIN = Notation()


class Field(BaseModel):
    """A column's name, measurement level, role in a model, and labels."""

    model_config = ConfigDict(frozen=True)

    name: str
    level: Level
    role: Role = "input"
    label: str = ""
    value_labels: ValueLabels = pydantic.Field(default_factory=dict)  # copying {} is slower
    missing_codes: tuple[tuple[Code, Code], ...] = ()  # ranges that the file declares missing
    caveat: str = ""  # why it is not an input until chosen
    notation: Notation = pydantic.Field(default=PLAIN, exclude_if=lambda given: given == PLAIN)
    # Of a summary's fields: the last day whose rows went in, and a target's as-of date.
    until: str = pydantic.Field(default="", exclude_if=operator.not_)
    after: str = pydantic.Field(default="", exclude_if=operator.not_)
    # Of a field that a table operation made: the fields that went into it, to guard against leaks.
    made_from: tuple[str, ...] = pydantic.Field(default=(), exclude_if=operator.not_)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def labels(self, codes: Sequence[Code]) -> tuple[str, ...]:
        """A name for each code. Codes that share a label keep their code beside it."""
        names = [self.value_labels.get(code) or code_text(code) for code in codes]
        if len(set(names)) == len(names):
            return tuple(names)
        uses = Counter(names)
        return tuple(
            name if uses[name] == 1 else f"{name} ({code_text(code)})"
            for name, code in zip(names, codes, strict=True)
        )

    def short_labels(self, codes: Sequence[Code]) -> tuple[str, ...]:
        """`labels` for a report, which must not keep long values whole."""
        return tuple(map(abridged, self.labels(codes)))


def code_text(code: Code) -> str:
    """The code as text, with 1.0 written as 1."""
    whole = isinstance(code, float) and code.is_integer() and abs(code) < 1e16
    return str(int(code)) if whole else str(code)


def abridged(text: str, longest: int = LONGEST_LABEL) -> str:
    """A long value's beginning and a hash of the whole, so that no two values come to look alike."""
    if len(text) <= longest:
        return text
    ending = f"… [{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:12]}]"
    return text[: longest - len(ending)] + ending


def enters_as_number(level: Level, numeric: bool, distinct: int) -> bool:
    """Whether models treat a field as a number, as they do an ordinal one of over ten numbers."""
    return level in ("continuous", "date") or (level == "ordinal" and numeric and distinct > 10)
