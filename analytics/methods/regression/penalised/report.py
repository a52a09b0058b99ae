"""The pictures, tables and readings of a penalised regression. It has no tests or intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.design import mean_and_spread
from analytics.base.report import (
    EXCLUDED_FIELDS,
    Block,
    Chart,
    Format,
    Notice,
    Report,
    Series,
    Table,
)
from analytics.methods.equations.coefficients import MAX_PLOTTED
from analytics.methods.equations.model import EquationModel
from analytics.methods.regression.penalised.fitting import Shrinkage
from analytics.methods.regression.penalised.validation import ErrorCurve
from analytics.methods.regression.reports.common import (
    RegressionReport,
    amount_phrase,
    odds_phrase,
    readable_amounts,
)
from analytics.words import count, listed, number

NAMES = {"ridge": "Ridge", "lasso": "The lasso", "elastic_net": "The elastic net"}
NAMED_LINES, MAX_LINES, MAX_PLOTS = 6, 40, 4
MAX_WRITTEN = 500  # coefficients, in an equation that is written out
NO_TESTS = (
    "The penalty pulls coefficients towards zero on purpose, so the usual tests and intervals "
    "would be false, and none are given."
)
NO_REFERENCE = (
    "An input of three or more categories has no reference: compare its categories with one "
    "another, counting any that is not listed as 0."
)


class PenaltyReport(RegressionReport):
    """`classes` lists the base and then the class of each equation; none for a number."""

    def __init__(
        self, model: EquationModel, shrinkage: Shrinkage, classes: Sequence[str] = ()
    ) -> None:
        super().__init__(model)
        self.shrinkage, self.path, self.classes = shrinkage, shrinkage.path, classes
        self.method, self.offered = shrinkage.method, shrinkage.offered
        units = np.where(np.isinf(shrinkage.spreads), 0, shrinkage.spreads)
        if classes:
            self.amounts = readable_amounts(self.terms.scales)
        else:
            weights = self.cases.weights * self.method.precisions(self.cases)
            units /= mean_and_spread(self.cases.y, weights)[1]
        self.standardised, self.lines = shrinkage.estimates * units, self.path.estimates * units
        self.size_name = "B per std. deviation" if classes else "Beta"
        self.error_name = "log loss" if classes else "mean squared error"
        self.in_use = np.asarray(self.path.estimates.any(axis=1))  # strengths by columns
        self.in_use[:, 0] = False
        self.format: Format = "fine" if 1e-4 < shrinkage.strength < 0.1 else "number"

    def build(self) -> Report:
        curve, equations = self.shrinkage.curve, range(min(MAX_PLOTS, len(self.standardised)))
        dropped = sorted({*range(len(self.cases.inputs))} - {*self.terms.inputs})
        sections: dict[str, list[Block]] = {
            "Regularisation": [
                *(self._path_chart(equation) for equation in equations),
                *([self._error_chart(curve)] if curve else []),
                self._summary(),
                *([self._dropped_table(dropped)] if dropped else []),
            ],
            "Coefficients": [
                *(chart for equation in equations for chart in self._size_chart(equation)),
                self._coefficients(),
                *([self._equation()] if self.model.estimates.size <= MAX_WRITTEN else []),
            ],
            "Every strength": [self._path_table()],
        }
        readings = [self._kept_reading(dropped), *(self._curve_reading(curve) if curve else [])]
        separating = self._note_separation()
        if not curve or curve.within_one_se:
            readings += self._largest_reading(separating)
        if dropped and self.terms.inputs and self.method.lasso_share:
            readings.append(
                "Dropped need not mean unrelated: of inputs that overlap, the penalty may keep one, "
                "and other rows might make it keep another."
            )
        return self._assemble(readings, sections)

    def _titled(self, title: str, equation: int) -> str:
        if len(self.classes) <= 2:
            return title
        return f"{title}: “{self.classes[equation + 1]}” against “{self.classes[0]}”"

    def _marker(self, name: str, strength: float, values: Floats, **style: Any) -> Series:
        ends = [values.min(initial=np.inf), values.max(initial=-np.inf)]
        return Series(name=name, x=[strength] * 2, y=ends, **style)

    def _path_chart(self, equation: int) -> Chart:
        lines, strengths = self.lines[:, equation, 1:], self.path.strengths
        sizes, names = np.abs(lines), self.offered.names[1:]
        ranked = np.lexsort((-sizes.sum(axis=0), -np.abs(self.standardised[equation, 1:])))
        moving = ranked[sizes.sum(axis=0)[ranked] > 0]
        named, others = moving[:NAMED_LINES], moving[NAMED_LINES:MAX_LINES]
        series = [
            Series(x=strengths, y=lines[:, k], text=names[k], colour=0, faint=True) for k in others
        ]
        series += [
            Series(name=names[k], x=strengths, y=lines[:, k], colour=place)
            for place, k in enumerate(named)
        ]
        shown = np.append(0, lines[:, moving[:MAX_LINES]])
        series.append(self._marker("This model", self.shrinkage.strength, shown, guide=True))
        note = (
            "Each line is a term. Towards the right the penalty is stronger, and shrinks it more."
        )
        if len(moving) > MAX_LINES:
            note += f" The {MAX_LINES} largest of {len(moving):,} are drawn."
        if equation == MAX_PLOTS - 1 and len(self.standardised) > MAX_PLOTS:
            note += " The other classes are in the table of coefficients."
        return Chart(
            title=self._titled("Coefficient path", equation),
            x_title="Strength",
            y_title=self.size_name,
            series=series,
            note=note,
            log="x",
        )

    def _error_chart(self, curve: ErrorCurve) -> Chart:
        errors, strengths = curve.errors, self.path.strengths[: len(curve.errors)]
        low, high = errors - curve.standard_errors, errors + curve.standard_errors
        marks = {"Least error": curve.least, "Within one standard error": curve.within_one_se}
        points = [
            Series(kind="points", name=name, x=strengths[[k]], y=errors[[k]], size=size)
            for (name, k), size in zip(marks.items(), (13, 9), strict=True)
        ]
        chosen = self._marker(
            "This model", self.shrinkage.strength, np.append(low, high), guide=True
        )
        return Chart(
            title="Cross-validated error",
            x_title="Strength",
            y_title=self.error_name.capitalize(),
            series=[Series(x=strengths, y=errors, low=low, high=high), *points, chosen],
            note=f"The mean of {curve.folds} folds of the training rows, ±1 standard error. Its "
            "lowest point is partly luck, so judge the model on test rows.",
            log="x",
        )

    def _size_chart(self, equation: int) -> list[Block]:
        sizes, names = self.standardised[equation, 1:], self.offered.names[1:]
        used = np.count_nonzero(sizes)
        largest = np.argsort(-np.abs(sizes), kind="stable")[: min(used, MAX_PLOTTED)]
        chart = Chart(
            title=self._titled("Standardised coefficients", equation),
            x_title=self.size_name,
            series=[Series(kind="bars", x=sizes[largest], y=[names[k] for k in largest])],
            note=f"The {MAX_PLOTTED} largest of {used:,} terms." if used > MAX_PLOTTED else "",
            horizontal=True,
            wide=True,
        )
        return [chart] if used else []

    def _coefficients(self) -> Table:
        sizes = self.standardised[:, self.shrinkage.kept]
        sizes[:, 0] = np.nan
        frames = [
            pd.DataFrame({"B": b, self.size_name: size}, self.term_index)
            for b, size in zip(self.model.coefficients, sizes, strict=True)
        ]
        frame, notes = frames[0], ["B is in the inputs' own units.", NO_TESTS]
        if self.classes:
            frame = pd.concat(frames, keys=self.classes[1:], names=["Class"])
            with np.errstate(over="ignore"):
                frame.insert(1, "Exp(B)", np.exp(frame["B"]))
            notes.insert(0, f"Odds are against “{self.classes[0]}”.")
        if any(map(self._has_no_reference, self.terms.inputs)):
            notes.append(NO_REFERENCE)
        if self.terms.multiplied:
            notes.append("An input that is in a product or power has no one coefficient.")
        return self._coefficient_table(frame, " ".join(notes))

    def _has_no_reference(self, index: int) -> bool:
        return index in self.terms.rankings and len(self.terms.rankings[index].categories) > 2

    def _summary(self) -> Table:
        figures = {
            "Rows": self.n,
            "Lasso share": self.method.lasso_share,
            "Strength": self.shrinkage.strength,
            "Terms offered": len(self.offered.columns) - 1,
            "Terms kept": len(self.terms.columns) - 1,
        }
        if curve := self.shrinkage.curve:
            figures["Strength of least error"] = self.path.strengths[curve.least]
            figures["Strongest within one SE"] = self.path.strengths[curve.within_one_se]
        formats = {name: self.format for name in figures if name.startswith("Str")}
        return Table.of("Model summary", pd.DataFrame([figures]), formats=formats)

    def _path_table(self) -> Table:
        columns = {
            "Strength": self.path.strengths,
            "Terms kept": self.in_use.sum(axis=1),
            "Training McFadden" if self.classes else "Training R-squared": self.path.explained,
        }
        frame, note = pd.DataFrame(columns), ""
        if curve := self.shrinkage.curve:
            frame["CV error"] = pd.Series(curve.errors)
            frame["SE of CV error"] = pd.Series(curve.standard_errors)
            note = f"The error is the {self.error_name} of the rows held out in each fold."
        return Table.of("Path", frame, note=note, formats={"Strength": self.format})

    def _dropped_table(self, dropped: list[int]) -> Table:
        """For each input that no kept term uses, where on the path it would be used."""
        entries = (self.in_use * self.path.strengths[:, None]).max(axis=0)
        columns: dict[int, list[int]] = {index: [] for index in dropped}
        for effect, group in self.offered.effects.items():
            for index in columns.keys() & effect:
                columns[index] += group

        def reason(group: list[int]) -> str:
            if np.isinf(self.shrinkage.spreads[group]).all():
                return "constant"
            is_copy = all(k in self.shrinkage.repeats for k in group)
            return "repeats another" if is_copy else "shrunk to zero"

        frame = pd.DataFrame(
            [(reason(group), entries[group].max() or np.nan) for group in columns.values()],
            pd.Index([self.cases.inputs[index].name for index in dropped], name="Field"),
            ["Reason", "First enters at strength"],
        )
        frame = frame.sort_values(frame.columns[1], ascending=False, kind="stable")
        note = (
            "An input can enter the path and leave again. A blank one enters at no strength tried."
        )
        return Table.of(EXCLUDED_FIELDS, frame, note=note)

    def _kept_reading(self, dropped: list[int]) -> str:
        names, kept = self.cases.names, self.terms.inputs
        lead = f"{NAMES[self.method.penalty]}, at strength {number(self.shrinkage.strength, 3)},"
        if not kept:
            return f"{lead} kept no input, so every row gets the same prediction."
        if not dropped:
            return f"{lead} shrank the coefficients but kept every input."
        text = f"{lead} kept {len(kept):,} of {count(len(names), 'input')}"
        if len(dropped) < min(len(kept), 6):
            return f"{text}: all but {listed(names[index] for index in dropped)}."
        sizes = np.abs(self.standardised).max(axis=0)
        largest_first = (self.offered.columns[k].effect for k in np.argsort(-sizes, kind="stable"))
        ranked = list(dict.fromkeys(index for effect in largest_first for index in effect))
        return f"{text}: {listed(names[index] for index in ranked[: len(kept)])}."

    def _curve_reading(self, curve: ErrorCurve) -> list[str]:
        how = f"in {curve.folds}-fold cross-validation"
        if self.method.strength_rule == "one_se":
            text = (
                f"That is the strongest penalty within one standard error of the least error {how}."
            )
        elif curve.least == len(curve.errors) - 1:
            text = f"That strength, the weakest tried, had the least error {how}."
        else:
            text = f"That strength had the least error {how}."
        if not curve.within_one_se and self.terms.inputs:
            text += " It is no clear gain on using no inputs, so its coefficients may be chance."
        return [text]

    def _note_separation(self) -> set[int]:
        """Gives the inputs whose coefficients would be infinite but for the penalty."""
        if not self.classes:
            return set()
        inputs, rankings = self.terms.inputs, self.terms.rankings
        if (self.model.estimate(self.cases.x).argmax(axis=1) == self.cases.y).all():
            cause = "The inputs tell the classes of the training rows apart perfectly"
        elif inputs := [k for k in inputs if k in rankings and self._lacks_a_class(k)]:
            names = listed(self.cases.names[index] for index in inputs)
            cause = f"Some categories of {names} have no training row in one of the classes"
        else:
            return set()
        text = (
            f"{cause} (separation). Without the penalty some coefficients would be infinite, so "
            "their sizes reflect its strength more than the data."
        )
        self.notices.append(Notice(text=text))
        return set(inputs)

    def _lacks_a_class(self, index: int) -> bool:
        order = self.terms.rankings[index]
        return bool(order.absences) and any(order.absences[k] for k in order.categories)

    def _largest_reading(self, passed_over: set[int]) -> list[str]:
        """Put into words the largest standardised coefficient that is outside any product."""
        model, columns = self.model, self.terms.columns
        barred = passed_over | self.terms.multiplied
        alone = [bool(column.parts) and barred.isdisjoint(column.effect) for column in columns]
        sizes = np.abs(self.standardised[:, self.shrinkage.kept]) * alone
        if not sizes.any():
            return []
        equation, k = divmod(int(sizes.argmax()), len(columns))
        b, (index,) = model.coefficients[equation], columns[k].effect
        subject, change = model.comparison(k, self.amounts[k]), b[k] * self.amounts[k]
        if self._has_no_reference(index):
            effects = dict.fromkeys(self.terms.rankings[index].categories, 0.0)
            effects |= {int(columns[j].category or 0): b[j] for j in self.terms.effects[index,]}
            other = max(effects, key=lambda category: abs(b[k] - effects[category]))
            subject += f", beside “{self.cases.inputs[index].labels[other]}”,"
            change = b[k] - effects[other]
        return [
            f"In this model, with any other inputs held fixed, {subject} goes with "
            f"{self._change_phrase(change, equation)}. The penalty shrinks such figures."
        ]

    def _change_phrase(self, b: float, equation: int) -> str:
        if self.classes:
            return odds_phrase(b, self.classes[equation + 1], self.classes[0])
        return amount_phrase(b, self.target)
