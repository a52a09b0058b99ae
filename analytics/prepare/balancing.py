"""Evens out the classes among the training rows. Held-out rows keep the true mix."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pydantic

from analytics.arrays import Floats, Ints
from analytics.base.options import option
from analytics.base.step import Learned, Step, StepRows
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.profile import MAX_CLASSES
from analytics.errors import InputError
from analytics.prepare.columns import CATEGORIES, target_of, variable_of
from analytics.prepare.counterparts.values import (
    check_matchable,
    short,
)
from analytics.prepare.learned import LearnedStep, step_report, table
from analytics.pycode import RawCode, Script

MAX_ROWS = 5_000_000


class Balance(Step):
    """Drops common training rows or repeats rare ones, so that a model attends to every class."""

    key = "balance"
    title = "Balance classes"

    field: str | None = option(
        None,
        "Field",
        "The field whose classes to even out.",
        widget="field",
        levels=CATEGORIES,
        blank="the target",
    )
    method: Literal["reduce", "boost", "custom"] = option(
        "reduce",
        "Method",
        "Reduce (undersampling) cuts every class to the size of the rarest. Boost (oversampling) "
        "repeats rows up to the size of the commonest, which magnifies any errors in them.",
    )
    factors: dict[str, Annotated[float, pydantic.Field(gt=0, le=1000)]] = option(
        {},
        "Factors",
        "0.5 keeps half of a class's rows, and 2 uses each twice. Empty means 1.",
        percent="share",
        widget="per_class",
        of="field",
        when={"method": "custom"},
    )
    correct: bool = option(
        True,
        "Correct the probabilities",
        "A model of balanced rows overrates the rare classes. This scales its probabilities back to "
        "the true shares, and leaves its decisions as they are.",
        expert=True,
    )

    def unset_option(self) -> str:
        does_nothing = self.method == "custom" and set(self.factors.values()) <= {1}
        return "Give a class a factor other than 1." if does_nothing else ""

    def learn(self, train: Dataset, seed: int) -> Learned:
        variable = variable_of(train, self.field or target_of(train))
        if not 0 < len(variable.categories) <= MAX_CLASSES:
            raise InputError(
                f"{variable.name} does not hold classes. Choose another field, or switch this off."
            )
        codes, weights = variable.encode(train.column(variable.name)), weights_of(train)
        totals = np.array([weights[codes == code].sum() for code in range(len(variable.labels))])
        factors, present = np.ones(len(totals)), totals > 0
        if self.method == "custom":
            for category, factor in self.factors.items():
                factors[variable.index_of(category)] = factor
        elif present.any():
            goal = totals[present].min() if self.method == "reduce" else totals.max()
            factors[present] = goal / totals[present]
        rows = sum(factor * np.count_nonzero(codes == code) for code, factor in enumerate(factors))
        if rows > MAX_ROWS:
            raise InputError(f"That makes {rows:,.0f} rows, past the limit of {MAX_ROWS:,}.")
        after = totals * factors
        figures = zip(variable.labels, totals, factors, after.round(), strict=True)
        effect = "A model's probabilities will now lean towards the classes that gained share."
        if self.correct:
            effect = (
                f"A model of {variable.name} will predict the classes that gained share more often, "
                "but its probabilities are corrected to the true shares."
            )
        report = step_report(
            f"The training rows with a value of {variable.name} go from {totals.sum():,.0f} "
            f"to {after.sum():,.0f}, and the held-out rows keep the true mix. {effect}",
            table("Balancing factors", ("Class", "Before", "Factor", "After"), figures),
        )
        return BalancedRows(report, variable, factors, seed, self.correct)

    def counterpart(
        self, code: Script, learned: "BalancedRows", before: StepRows, after: StepRows
    ) -> None:
        name, classes = learned.variable.name, list(map(short, learned.variable.categories))
        check_matchable(code, before.train.column(name))
        code.comment("Only training rows are dropped or repeated. The others keep the true mix.")
        code.write('is_training = data[$part] == "train"', part=code.part_field)
        if self.method == "custom" or before.train.with_role("weight"):
            code.write(
                "factors = $factors", factors=dict(zip(classes, learned.factors, strict=True))
            )
        else:
            code.write(
                """
                sizes = data.loc[is_training, $name].value_counts()
                factors = {label: sizes.$goal() / sizes.loc[label] for label in $classes}
                """,
                name=name,
                goal=RawCode("min" if self.method == "reduce" else "max"),
                classes=classes,
            )
        code.write(
            """
            random = np.random.default_rng($seed)
            copies = np.ones(len(data), int)
            for label, factor in factors.items():
                rows = np.flatnonzero(is_training & (data[$name] == label))
                whole, rest = divmod(max(1, round(factor * len(rows))), len(rows))
                copies[rows] = whole
                copies[random.choice(rows, rest, replace=False)] += 1
            data = data.loc[data.index.repeat(copies)].reset_index(drop=True)
            """,
            name=name,
            seed=learned.seed,
        )


@dataclass(frozen=True)
class BalancedRows(LearnedStep):
    variable: Variable
    factors: Floats
    seed: int
    correct: bool

    def needs_correction(self) -> str | None:
        return self.variable.name if self.correct else None

    def resample(self, train: Dataset) -> Ints:
        """Whole copies of each class, and a draw without replacement for the fraction left."""
        codes = self.variable.encode(train.column(self.variable.name))
        random, copies = np.random.default_rng(self.seed), np.ones(len(train), np.int64)
        for code, factor in enumerate(self.factors):
            rows = np.flatnonzero(codes == code)
            whole, rest = divmod(max(1, round(factor * len(rows))), len(rows))
            copies[rows] = whole
            copies[random.choice(rows, rest, replace=False)] += 1
        return np.repeat(np.arange(len(train)), copies)


STEPS = (Balance,)
