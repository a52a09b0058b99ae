"""SQL that reads an input as Chalkfit would, whatever type its column was given, or else stops."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from analytics.dataset.fields import Code, Field, code_text
from analytics.export.code import spellings
from analytics.export.code.spellings import BOOLEAN_SPELLINGS, DATE_OR_TIME, NUMBER, Meanings
from analytics.export.code.sql_writer import as_double, ascii_lower, case_of, is_in, literal
from analytics.reading.parsing.cells import ALWAYS_MISSING

# The usual ones of Chalkfit's words for a missing number. Any other stops the query.
MISSING_NUMBERS = ("", "na", "n/a", "nan", "-nan", "null", "none", "?", ".", "$null$", "#n/a")
MISSING_TEXTS = ("", *map(str.lower, ALWAYS_MISSING))
MAX_RESPELT = 200  # a field with more categories holds names or notes, whose case is left alone
IS_SQLITE = "CAST(0.1 AS REAL) = CAST(0.1 AS DOUBLE PRECISION)"  # elsewhere, a REAL is shorter


def cell_text(column: str) -> str:
    """Every type can be cast to text, so that is the way to a value whose type is unknown."""
    return f"LOWER(TRIM(CAST({column} AS TEXT)))"


@dataclass
class InputReader:
    field: Field
    training: pd.Series
    missing: Collection[str]  # what the user called missing
    cell: str  # SQL for the value as the table has it
    text: str  # and for its `cell_text`

    def as_number(self) -> str:
        text, values = self.text, set(self.training.dropna().unique().tolist())
        is_flag, words = values <= {0, 1}, _words_for_numbers(self.field, values)
        own_blanks = (ascii_lower(word) for word in self.missing if not NUMBER.fullmatch(word))
        blanks = [*(word for word in MISSING_NUMBERS if word not in words), *own_blanks]
        lines = [f"WHEN {_is_in(text, blanks)} THEN NULL"]
        lines += [
            f"WHEN {_is_in(text, group)} THEN {literal(float(code))}"
            for code, group in _by_code(words).items()
            if not isinstance(code, str)
        ]
        # SQLite's CAST never fails: it takes abc for 0, and 1,500 for 1. So the text must be digits,
        # with at most one point, and at most one e, which has digits on both sides.
        lines.append(
            f"WHEN TRIM(LTRIM({text}, '+-'), '.0123456789') NOT IN ('', 'e', 'e+', 'e-')\n"
            f"  OR {text} LIKE '%.%.%' OR 'e' || TRIM({text}, '+-.') || 'e' LIKE '%ee%'\n"
            f"  THEN {self._stop('Not a number')}"
        )
        if is_flag:  # PostgreSQL refuses to cast a Boolean column to a number
            return case_of([*lines, f"ELSE {as_double(text)}"])
        if self.training.dtype in ("float32", "Float32"):  # the model knows them as they are stored
            return case_of([*lines, f"ELSE {as_double(self.cell)}"])
        # By way of text a REAL 0.1 is 0.1, and not 0.100000001. But SQLite's text has only 15 digits.
        lines += [f"WHEN t.is_sqlite THEN {as_double(self.cell)}", f"ELSE {as_double(text)}"]
        return case_of(lines)

    def as_text(self) -> str:
        text, whole = self.text, f"CAST({self.cell} AS TEXT)"
        codes = [code_text(code) for code in self.training.dtype.categories.tolist()]
        written = spellings.as_written(dict.fromkeys([*codes, *self.missing]))
        blanks = [word for word in MISSING_TEXTS if word not in written]
        # Codes that differ only in capitals or padding must be matched exactly.
        alike = [code_text(code) for group in written.values() if group[1:] for code in group]
        if len(codes) > MAX_RESPELT:
            codes = list(filter(spellings.may_be_retyped, codes))
        retyped, labelled = spellings.as_retyped(codes), spellings.as_labelled(self.field)
        unclear = [word for word, group in retyped.items() if group[1:] and word not in written]

        lines = [f"WHEN {_is_in(whole, alike)} THEN {whole}"] if alike else []
        lines.append(f"WHEN {_is_in(text, blanks)} THEN NULL")
        listed = {*codes, *self.field.value_labels}
        lines += [
            f"WHEN {_is_in(text, group)} THEN {literal(code_text(code))}"
            for code, group in _by_code(retyped | labelled | written).items()
            if code in listed
        ]
        doubts = [_is_in(text, unclear)] if unclear else []
        if any(map(DATE_OR_TIME.match, codes)):  # a loader rewrites these in too many ways to list
            doubts += [f"{text} LIKE '____-__-__%'", f"{text} LIKE '__:__:__%'"]
        if doubts:
            stop = self._stop("Load the column as text. Unknown spelling")
            lines.append(f"WHEN {' OR '.join(doubts)}\n  THEN CAST({stop} AS TEXT)")
        return case_of([*lines, f"ELSE TRIM({whole})"])

    def _stop(self, fault: str) -> str:
        """An error, which SQL has no function for.

        DuckDB and PostgreSQL fail to cast the message, and quote it. SQLite takes it for 0, and then
        overflows.
        """
        message = literal(f"{fault} in {self.field.name}: ")
        return f"ABS(CAST({message} || {self.text} AS BIGINT) - {2**63 - 1} - 1)"


def _words_for_numbers(field: Field, values: set[Code]) -> Meanings:
    """The labels, and for a field of 0 and 1 the Booleans, that may stand in place of its values."""
    labelled = field.value_labels.keys()
    words = {
        word: codes
        for word, codes in spellings.as_labelled(field).items()
        # A label such as 5 is a label only where it cannot be a value.
        if not NUMBER.fullmatch(word) or (values <= labelled and float(word) not in labelled)
    }
    if values <= {0, 1}:
        for answer, own in BOOLEAN_SPELLINGS.items():
            for word in filter(str.isalpha, own):
                words.setdefault(word, [answer])
            # If 0 is labelled Yes, a Boolean column could have been made from codes or from labels.
            if words[word := str(answer).lower()] != [answer]:
                del words[word]
    return words


def _is_in(sql: str, texts: Iterable[str]) -> str:
    return is_in(sql, list(map(literal, dict.fromkeys(texts))))


def _by_code(meanings: Meanings) -> dict[Code, list[str]]:
    """The spellings that can mean only one code."""
    groups: dict[Code, list[str]] = {}
    for word, (code, *others) in meanings.items():
        if not others:
            groups.setdefault(code, []).append(word)
    return groups
