"""The step that looks each value up in a table of old and new values."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pydantic

from analytics.base.options import option
from analytics.base.report import Notice, Report
from analytics.base.step import Learned, Lineage, Step, StepRows
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, code_text
from analytics.dataset.inference import infer_field
from analytics.errors import InputError
from analytics.prepare.columns import is_usable_once_prepared, unused_name
from analytics.prepare.counterparts.values import (
    as_text,
    column_code,
)
from analytics.prepare.learned import ColumnChange, ColumnChanges, step_report, table, warning
from analytics.prepare.lookup.pairs import read_pairs
from analytics.prepare.recoding import OTHER
from analytics.pycode import RawCode, Script
from analytics.words import count, listed, quoted

NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?(e-[0-9]+)?")  # not 007, which is a code
NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
ROWS_SHOWN = 200
Unlisted = Literal["keep", "missing", "other"]


class RecodeTable(Step):
    """Replaces each value by the one beside it in a table, such as a state by its region."""

    key = "recode_table"
    title = "Recode from a table"
    group = "Clean"
    example = {"field": "region", "table": {"east": "side", "west": "side"}}

    field: str | None = option(
        None, "Field", "The field to look up.", widget="field", blank="choose a field"
    )
    name: str = option(
        "", "New field", "It takes over from the old one as an input.", blank="replace the field"
    )
    unlisted: Unlisted = option(
        "keep",
        "Values not listed",
        "What becomes of a value that the table lacks.",
        labels={
            "keep": "Stay as they are",
            "missing": "Become missing",
            "other": f"Become {OTHER}",
        },
    )
    table: dict[str, str] = option(
        {},
        "Old and new values",
        "A pair on each line, with a comma or a tab between. An empty new value means missing.",
        widget="pairs",
        blank="Paste two columns from a spreadsheet, or type lines such as\nNY, East\nCA, West",
    )

    @pydantic.field_validator("table", mode="before")
    @classmethod
    def _read_table(cls, given: Any) -> dict[str, str]:
        return read_pairs(given)

    @property
    def new_name(self) -> str:
        return self.name.strip() or self.field or ""

    def unset_option(self) -> str:
        return "" if self.table else "Give at least one old value with its new one."

    def learns(self) -> bool:
        return False

    def made_from(self) -> Lineage:
        return {self.new_name: (self.field,)} if self.field else {}

    def learn(self, train: Dataset, seed: int) -> Learned:
        if not self.field:
            raise InputError("Choose the field to look up.")
        if lacking := self.unset_option():
            raise InputError(lacking)
        source, column = train.field(self.field), train.column(self.field)
        if column.dtype.kind in "mM":
            raise InputError(
                f"{self.field} holds dates. Derive its year or month, and recode that."
            )
        is_new = self.new_name != self.field
        name = unused_name(train, self.new_name) if is_new else self.field
        pairs = self._pairs(source, column)
        labels = {code_text(code): label for code, label in source.value_labels.items()}
        lookup = Lookup(self.field, source, pairs, self.unlisted, labels)
        results = [*pairs.values(), *([OTHER] if self.unlisted == "other" else [])]
        if column.dtype.kind not in "iuf":  # a value that stays may be a word
            results += map(lookup.new_text, _codes(column))
        lookup = replace(lookup, numeric=all(map(NUMBER.fullmatch, filter(None, results))))
        field = infer_field(name, pd.Series(lookup.apply(column)), finds_text=False)
        if not is_usable_once_prepared(source) or (source.role != "input" and not source.caveat):
            field = field.but(role=source.role, caveat=source.caveat)
        if is_new and field.role not in ("input", "none"):
            field = field.but(role="none")
        elif not is_new:
            field = field.but(label=source.label, after=source.after)
        lookup = replace(lookup, field=field)
        return ColumnChanges(_report(lookup, column), [lookup], [self.field] * is_new)

    def _pairs(self, source: Field, column: pd.Series) -> dict[str, str]:
        """The table by codes, less any heading that was pasted with it."""
        pairs, (first, *_) = dict(self.table), self.table
        words = [old for old, new in pairs.items() if new and not NUMBER.fullmatch(new)]
        is_heading = first.lower() == source.name.lower() or (words == [first] and len(pairs) > 2)
        known = {*map(_key, _codes(column)), *source.value_labels.values(), ""}
        if is_heading and _key(first) not in known:
            del pairs[first]
        for code, label in source.value_labels.items():
            if label in pairs:
                pairs.setdefault(code_text(code), pairs[label])
        return pairs

    def counterpart(
        self, code: Script, learned: ColumnChanges, before: StepRows, after: StepRows
    ) -> None:
        [lookup] = learned.changes
        assert isinstance(lookup, Lookup)
        column, keeps = before.data.column(lookup.source), self.unlisted == "keep"
        # The rows may spell a listed value in another way, or have a label to keep.
        pairs = {old: new for old, new in lookup.pairs.items() if old} | {
            old: lookup.new_text(old)
            for old in _codes(column)
            if lookup.listed_text(old) is not None or (keeps and lookup.new_text(old) != old)
        }
        code.write(
            'table = $table\nold = $old\nnew = old.map(table).astype("str")',
            table={old: new or None for old, new in pairs.items()},
            old=as_text(code, column, column_code(lookup.source)),
        )
        if keeps:
            code.write("new = new.where(old.isin(table), old)")
        elif self.unlisted == "other":
            code.write("new = new.where(old.isin(table) | old.isna(), $other)", other=OTHER)
        if for_gaps := lookup.new_text(""):
            code.write("new = new.mask(old.isna(), $text)", text=for_gaps)
        made = 'pd.to_numeric(new, errors="coerce")' if lookup.numeric else "new"
        code.write("data[$name] = $made", name=lookup.field.name, made=RawCode(made))


@dataclass(frozen=True)
class Lookup(ColumnChange):
    pairs: dict[str, str]  # by the old code. The empty text, on either side, is a missing value
    unlisted: Unlisted
    labels: dict[str, str]  # of the old codes, for those that stay
    numeric: bool = False

    @cached_property
    def _by_key(self) -> dict[str, str]:
        """007 matches 7, unless the table lists both."""
        uses = Counter(map(_key, self.pairs))
        return {_key(old): new for old, new in self.pairs.items() if uses[_key(old)] == 1}

    def listed_text(self, old: str) -> str | None:
        return self.pairs.get(old.strip(), self._by_key.get(_key(old)))

    def new_text(self, old: str) -> str:
        if (new := self.listed_text(old)) is not None:
            return new
        if not old or self.unlisted == "missing":
            return ""
        return (
            OTHER
            if self.unlisted == "other"
            else old
            if self.numeric
            else self.labels.get(old, old)
        )

    def apply(self, column: pd.Series) -> Any:
        codes, found = column.array.factorize()
        texts = [self.new_text(old) or None for old in (*map(code_text, found.tolist()), "")]
        if self.numeric:
            return pd.to_numeric(pd.Series(texts), errors="coerce").to_numpy(np.float64)[codes]
        return pd.Categorical(pd.Index(texts, object)).take(codes)


def _key(text: str) -> str:
    text = text.strip()
    return f"{Decimal(text).normalize():f}" if len(text) < 25 and NUMERAL.fullmatch(text) else text


def _codes(column: pd.Series) -> list[str]:
    return [code_text(code) for code in column.dropna().unique().tolist()]


def _report(lookup: Lookup, column: pd.Series) -> Report:
    sizes = {code_text(code): size for code, size in column.value_counts().items() if size}
    shown = {old: lookup.labels.get(old, old) for old in sizes}
    unlisted = [old for old in sizes if lookup.listed_text(old) is None]
    missed = sum(sizes[old] for old in unlisted)
    notices = []
    if unlisted:
        fate = {"keep": "stay as they are", "missing": "become missing", "other": f"become {OTHER}"}
        text = (
            f"Values that the table lacks {fate[lookup.unlisted]}, in {count(missed, 'training row')}: "
            f"{listed(quoted(shown[old]) for old in unlisted)}."
        )
        notices.append(warning(text) if len(unlisted) == len(sizes) else Notice(text=text))
    rows = [(shown[old], lookup.new_text(old) or None, size) for old, size in sizes.items()]
    note = f"The commonest {ROWS_SHOWN}." if len(rows) > ROWS_SHOWN else ""
    columns = ("Was", "Now", "Training rows")
    return step_report(
        f"The table lists {lookup.source} for {sum(sizes.values()) - missed:,} of "
        f"{count(len(column), 'training row')}. {lookup.field.name} is a {lookup.field.level} field.",
        table(f"Values of {lookup.source}", columns, rows[:ROWS_SHOWN], note=note),
        notices=notices,
    )


STEPS = (RecodeTable,)
