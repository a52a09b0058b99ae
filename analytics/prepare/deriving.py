"""The steps that take a formula: a new field, and a choice of rows."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pydantic

from analytics.arrays import Mask
from analytics.base.options import option
from analytics.base.step import Learned, Lineage, Step, StepRows
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.dataset.inference import infer_field
from analytics.errors import InputError
from analytics.prepare.columns import is_usable_once_prepared, open_ended_dates
from analytics.prepare.counterparts.values import check_matchable, has_long_fractions
from analytics.prepare.formula.evaluator import FUNCTIONS, FormulaEvaluator, has_summary
from analytics.prepare.formula.parser import FormulaNode, parse, quoted
from analytics.prepare.formula.python import PandasFormula
from analytics.prepare.formula.text import text_fields
from analytics.prepare.learned import LearnedStep, step_report, warning
from analytics.pycode import Script
from analytics.words import count, listed

OPEN_SPAN = 7_000  # from any real date, the year 9999 is more years (or days) away than this
SYNTAX = (
    "Operators: + - * / ^ mod, = != < <= > >=, in (…), and, or, not, if … then … else …\n"
    f"Functions: {', '.join(FUNCTIONS)}\n"
    'Text: contains(comment, "late"), part(code, 1, 3), part(email, "@", 2), replace(phone, "-", "")\n'
    'Put text in "quotes", and a field name with spaces in [brackets].'
)


class Derive(Step):
    """Works out a new field from others. If it becomes the target, they stop being inputs."""

    key = "derive"
    title = "Derive a field"
    group = "Transform"
    example = {"name": "score", "formula": "if member = 'yes' then age - mean(age) else visits"}

    name: str = option("derived", "Name", "The name of an existing field replaces that field.")
    formula: str = option(
        "",
        "Formula",
        SYNTAX,
        blank='such as log(income + 1), or if age < 30 then "young" else "old"',
    )

    @pydantic.field_validator("name")
    @classmethod
    def _is_named(cls, name: str) -> str:
        if not name.strip():
            raise ValueError("give the new field a name")
        return name.strip()

    def made_from(self) -> Lineage:
        return {self.name: parse(self.formula).fields()}

    def learns(self) -> bool:
        return has_summary(parse(self.formula))

    def learn(self, train: Dataset, seed: int) -> Learned:
        tree, evaluator = parse(self.formula), FormulaEvaluator(train)
        values = pd.Series(evaluator.value(tree))
        # A formula that only chooses among texts gives categories, however wordy they are.
        edits_text = bool(text_fields(tree))
        field = infer_field(self.name, values, finds_text=edits_text).but(label=self.formula)
        former = train.fields.get(self.name)
        is_mended = former and edits_text and former.caveat and is_usable_once_prepared(former)
        if former and former.role != "input" and not is_mended:
            field = field.but(role=former.role, caveat=former.caveat)
        notices = evaluator.notices
        complete = train.frame[list(tree.fields())].notna().all(axis=1).to_numpy()
        if undefined := int((values.isna().to_numpy() & complete).sum()):
            text = (
                f"{self.name} is missing in {count(undefined, 'training row')} where the formula has no "
                "answer, as with dividing by 0 or the log of 0."
            )
            notices.append(warning(text))
        for name in tree.fields() if field.level == "continuous" else ():
            if len(ends := open_ended_dates(train.column(name))) and values.abs().max() > OPEN_SPAN:
                text = (
                    f"{name} is in the year 9999 in {count(len(ends), 'training row')}, which usually "
                    f"means no end yet, so {self.name} counts thousands of years there. Make that "
                    f'date missing first, or cap it: min({quoted(name)}, date("2025-12-31")).'
                )
                notices.append(warning(text))
        sources = f" from {listed(tree.fields())}" if tree.fields() else ""
        reading = f"{self.name} is a {field.level} field made{sources}."
        return DerivedField(step_report(reading, notices=notices), tree, evaluator.summaries, field)

    def counterpart(
        self, code: Script, learned: "DerivedField", before: StepRows, after: StepRows
    ) -> None:
        sources = map(before.data.column, learned.tree.fields())
        if learned.field.level != "continuous" and (
            learned.summaries or any(map(has_long_fractions, sources))
        ):
            check_matchable(code, after.data.column(self.name))
        code.comment(f"{self.name} = {self.formula}")
        writer = PandasFormula.of(code, before, learned.summaries)
        code.write("data[$name] = $values", name=self.name, values=writer.column(learned.tree))


@dataclass(frozen=True)
class DerivedField(LearnedStep):
    tree: FormulaNode
    summaries: dict[FormulaNode, float]
    field: Field

    def transform(self, data: Dataset) -> Dataset:
        if any(name not in data.fields for name in self.tree.fields()):
            return data.select(name for name in data.fields if name != self.field.name)
        values = FormulaEvaluator(data, self.summaries).value(self.tree)
        return data.assign(self.field.name, values, self.field)

    def reads_indirectly(self) -> Collection[str]:
        return text_fields(self.tree)


class SelectRows(Step):
    """Keeps or discards the rows that meet a condition, in training and in testing alike."""

    key = "select_rows"
    title = "Select rows"
    group = "Clean"
    example = {"condition": "visits > 0 and region != 'west'"}

    action: Literal["keep", "discard"] = option(
        "keep", "Matching rows", "A row for which the condition is unknown does not match."
    )
    condition: str = option(
        "", "Condition", SYNTAX, blank="such as age >= 18 and not missing(income)"
    )

    def selects_by(self) -> tuple[str, ...]:
        return parse(self.condition).fields()

    def learns(self) -> bool:
        return has_summary(parse(self.condition))

    def learn(self, train: Dataset, seed: int) -> Learned:
        tree, evaluator = parse(self.condition), FormulaEvaluator(train)
        truth = evaluator.numbers(tree)
        unknown = np.isnan(truth)
        if not np.isin(truth[~unknown], (0, 1)).all():
            raise InputError("A condition must be true or false for each row, such as age > 30.")
        met = count((truth == 1).sum(), "training row")
        reading = f"{met} of {len(train):,} met the condition."
        if unknown.any():
            reading += f" For {unknown.sum():,} a missing value left it unknown, so not met."
        report = step_report(reading, notices=evaluator.notices)
        return SelectedRows(report, tree, evaluator.summaries, self.action == "keep")

    def counterpart(
        self, code: Script, learned: "SelectedRows", before: StepRows, after: StepRows
    ) -> None:
        code.comment(f"{self.action.capitalize()} the rows where {self.condition}")
        writer = PandasFormula.of(code, before, learned.summaries)
        code.write("data = data[$rows]", rows=writer.matches(learned.tree, learned.keep))


@dataclass(frozen=True)
class SelectedRows(LearnedStep):
    tree: FormulaNode
    summaries: dict[FormulaNode, float]
    keep: bool

    def keeps(self, data: Dataset) -> Mask:
        truth = FormulaEvaluator(data, self.summaries).numbers(self.tree)
        return truth == 1 if self.keep else truth != 1


STEPS = (SelectRows, Derive)
