"""What Orange, SurveyMonkey and Qualtrics write about each field in the rows under its name."""

import re
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from analytics.dataset.fields import Field, Level, Role
from analytics.dataset.inference import infer_field

ORANGE_LEVELS: dict[str, Level] = {
    **dict.fromkeys(("continuous", "numeric", "c", "n"), "continuous"),
    **dict.fromkeys(("discrete", "categorical", "d"), "nominal"),
    **dict.fromkeys(("string", "text", "s"), "text"),
    **dict.fromkeys(("time", "t"), "date"),
}
ORANGE_ROLES: dict[str, Role] = {
    **dict.fromkeys(("class", "c"), "target"),
    **dict.fromkeys(("meta", "m", "ignore", "i"), "none"),
    **dict.fromkeys(("weight", "w"), "weight"),
}
ORANGE_PREFIX = re.compile(r"(?=[^#])([cmi]?)([CDST]?)#(.+)")  # as in cD#species
ORANGE_MISSING = ("?", "~")
SURVEY_FILLERS = ("Response", "Open-Ended Response")


class DeclaredField(NamedTuple):
    """What a file says about a field."""

    name: str
    level: Level | None = None
    role: Role | None = None
    label: str = ""

    def field(self, name: str, column: pd.Series, values: pa.Array | None = None) -> Field:
        """The Field, with the declared level if the values allow. One of 0 and 1 is always a flag."""
        level = self.level
        if level == "continuous":
            holds = column.dtype.kind in "iuf" and not column.dropna().isin((0, 1)).all()
        else:
            holds = level != "date" and column.dtype.kind != "M"
        found = infer_field(name, column, level if holds else None, values=values)
        found = found.but(label=self.label) if self.label else found
        if self.role == "none":
            return found.but(role="none", caveat="is set aside by the file")
        if self.role == "weight" and column.dtype.kind in "iuf":
            return found.but(role="weight", level="continuous", caveat="")
        return found.but(role="target") if self.role == "target" else found


class Header(NamedTuple):
    fields: list[DeclaredField]
    extra_rows: int = 0  # under the names
    about: str = ""  # what those rows hold
    missing: tuple[str, ...] = ()  # how the program writes a missing value


def header_of(names: list[str], second: list[str], third: list[str]) -> Header:
    """The fields, as the row of names and the two rows under it declare them."""
    if _is_orange(second, third):
        fields = _one_target(list(map(_from_orange, names, second, third)))
        return Header(fields, 2, "Orange's types and roles, which the fields take", ORANGE_MISSING)
    if _has_orange_prefixes(names):
        return Header(_one_target(list(map(_from_prefix, names))), missing=ORANGE_MISSING)
    if is_survey_monkey(names, second):
        fields = list(map(DeclaredField, _questions(names, second)))
        return Header(fields, 1, "SurveyMonkey's row of each question's parts")
    if third[0].startswith('{"ImportId"'):
        fields = [DeclaredField(name, label=text) for name, text in zip(names, second, strict=True)]
        return Header(fields, 2, "Qualtrics' questions, which become labels, and their codes")
    return Header(list(map(DeclaredField, names)))


def _is_orange(types: list[str], flags: list[str]) -> bool:
    """A type is a keyword or a list of categories; a flag is a keyword or a key=value pair."""
    words = [word for cell in flags for word in cell.split() if "=" not in word]
    if not all(cell in ORANGE_LEVELS or " " in cell or not cell for cell in types):
        return False
    if not all(word in ORANGE_ROLES for word in words):
        return False
    keywords = [cell for cell in types if cell in ORANGE_LEVELS]
    if any(len(word) > 1 for word in words):
        return any(types)
    # Single letters may be data, but then no cell of the next row would be empty.
    return len(keywords) > 1 and (not all(flags) or min(map(len, keywords)) > 1)


def is_survey_monkey(names: list[str], second: list[str]) -> bool:
    """Whether the second row holds each question's parts, as SurveyMonkey writes it."""
    if not any(names[:1]) or any(second[:1]) or not any(second):
        return False
    is_respondent = re.fullmatch(r"respondent[ _]?id", names[0], re.I)
    return bool(is_respondent) or any(cell in SURVEY_FILLERS for cell in second)


def _questions(names: list[str], parts: list[str]) -> list[str]:
    """A question with several parts is named only above the first."""
    joined, question = [], ""
    for name, part in zip(names, parts, strict=True):
        question = name or question
        joined.append(name if not part or part in SURVEY_FILLERS else f"{question}: {part}")
    return joined


def _from_orange(name: str, kind: str, flags: str) -> DeclaredField:
    role = next((ORANGE_ROLES[word] for word in flags.split() if word in ORANGE_ROLES), None)
    return DeclaredField(name, "nominal" if " " in kind else ORANGE_LEVELS.get(kind), role)


def _has_orange_prefixes(names: list[str]) -> bool:
    """Whether the names have Orange's prefixes. One such as C#sharp is no proof."""
    prefixes = [name.partition("#")[0] for name in names if ORANGE_PREFIX.fullmatch(name)]
    return 2 * len(prefixes) > len(names) > 1 or any(len(prefix) == 2 for prefix in prefixes)


def _from_prefix(name: str) -> DeclaredField:
    if not (found := ORANGE_PREFIX.fullmatch(name)):
        return DeclaredField(name)
    return _from_orange(found[3], found[2].lower(), found[1])


def _one_target(fields: list[DeclaredField]) -> list[DeclaredField]:
    """Keep the first target, and set any others aside so that they do not become its inputs."""
    for index in [index for index, field in enumerate(fields) if field.role == "target"][1:]:
        fields[index] = fields[index]._replace(role="none")
    return fields
