"""Chooses a regression's terms, and tells how it chose them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.report import Block, Chart, Notice, Report, Series, Table
from analytics.errors import InputError
from analytics.methods.numerics.gram import Columns
from analytics.methods.selection.labels import final_terms
from analytics.methods.selection.search import Search
from analytics.methods.selection.stepwise import SelectionStep, Stepper, columns_of
from analytics.methods.selection.subsets import best_subsets
from analytics.methods.terms.options import CRITERIA, Regression
from analytics.methods.terms.terms import Terms
from analytics.words import count, listed, number

MOST_BACKWARD_COLUMNS = 600
ON_VALIDATION = ("validation_error", "misclassification")
S = TypeVar("S", bound=Search)


@dataclass(frozen=True)
class Selection:
    terms: Terms  # only those chosen
    columns: Columns  # their places among the terms on offer
    notices: list[Notice]
    steps: list[dict[str, Any]] = field(default_factory=list)  # empty when every term entered
    chosen: int = 0  # the step whose model was kept
    excluded: list[dict[str, Any]] = field(default_factory=list)
    criterion: str = "p"

    def of(self, matrix: Floats) -> Floats:
        """The chosen columns of the matrix of all terms."""
        return matrix if len(self.columns) == matrix.shape[1] else matrix[:, self.columns]

    def is_clear(self, p: Any) -> Mask:
        """Among many terms some p values are small by luck, so the bar allows for their number."""
        return np.asarray(p) < 0.05 / self.tried

    @property
    def tried(self) -> int:
        return max(1, len(self.columns) - 1 + len(self.excluded))

    @property
    def nothing_clear(self) -> str:
        """The reading of a model in which no term passes `is_clear`."""
        allowing = f", allowing for the {self.tried:,} that were tried" * (self.tried > 1)
        return f"No single term stands out from chance{allowing}."

    def report(self) -> Report:
        """A reading and the "Selection" section; nothing when every term entered."""
        if not self.steps:
            return Report()
        subsets = "Inputs" in self.steps[0]
        history = pd.DataFrame(self.steps).rename_axis("Effects" if subsets else "Step")
        kind = "size" if subsets else "step"
        note = f"The model of {kind} {self.chosen} was kept, by {CRITERIA[self.criterion]}."
        formats: Any = {name: "percent" for name in history if name.endswith("misclassification")}
        formats |= {name: "fine" for name in history if name.endswith(" error")}
        blocks: list[Block] = [
            *self._plots(history),
            Table.of(
                "Best subsets" if subsets else "Selection steps",
                history,
                note=note,
                formats=formats,
            ),
        ]
        if self.excluded:
            note = (
                "The test of adding each to the chosen model. One with nothing to add has no test."
            )
            outside = pd.DataFrame(self.excluded).set_index("Effect")
            blocks.append(Table.of("Excluded fields", outside, note=note))
        return Report(readings=[self._reading()], sections={"Selection": blocks})

    def _reading(self) -> str:
        kept = [self.terms.effect_name(effect) for effect in self.terms.effects]
        left = [row["Effect"] for row in self.excluded]
        text = f"Selection kept {len(kept) or 'none'} of {count(len(kept) + len(left), 'effect')}"
        if kept:
            text += (
                f": all but {listed(left)}"
                if 0 < len(left) < min(len(kept), 6)
                else f": {listed(kept)}"
            )
        if self.criterion == "validation_error":
            text += f", for a validation error of {number(self.steps[self.chosen]['Validation error'], 5)}"
        return f"{text}."

    def _plots(self, history: pd.DataFrame) -> list[Chart]:
        plots = {
            "Iteration plot": ("Average squared error", ["Training error", "Validation error"]),
            "Misclassification by step": (
                "Misclassified",
                ["Training misclassification", "Validation misclassification"],
            ),
            "Criteria by step": ("Lower is better", ["AIC", "AICc", "BIC"]),
        }
        charts = []
        for title, (measure, names) in plots.items():
            shown = history.filter(names).replace(np.inf, np.nan)
            if not shown.empty:
                lines = [
                    Series(name=str(name), x=shown.index, y=it, dashed=name == "AICc")
                    for name, it in shown.items()
                ]
                ends = [shown.min().min(), shown.max().max()]
                lines.append(Series(name="Chosen", x=[self.chosen] * 2, y=ends, guide=True))
                across = str(history.index.name)
                charts.append(
                    Chart(
                        title=title,
                        x_title=across,
                        y_title=measure,
                        series=lines,
                        percent="y" if measure == "Misclassified" else "",
                    )
                )
        return charts


def select(
    method: Regression, terms: Terms, matrix: Floats, make: Callable[[Cases, Floats], S]
) -> tuple[Selection, S]:
    """The chosen terms, and a search over all the training rows with which to fit them."""
    search = make(terms.cases, matrix)
    stepper, notices = Stepper(method, terms, search), list(terms.notices)
    dropped: Columns = []
    if method.selection not in ("forward", "stepwise"):
        columns = columns_of(stepper.everything())
        _check_room(method, search, len(columns))
        dropped = sorted(set(range(len(terms.columns))) - set(columns))
        if method.selection == "enter":
            chosen_terms, said = final_terms(terms, columns, dropped, search)
            return Selection(chosen_terms, columns, notices + said), search

    _check_room(method, search, 1)
    validation = terms.cases.validation
    if validation is None and method.criterion in ON_VALIDATION:
        aside = terms.cases.folds(10) % 3 == 1
        validation = terms.cases.take(aside)
        stepper = Stepper(method, terms, make(terms.cases.take(~aside), matrix[~aside]))
        _check_room(
            method,
            stepper.search,
            len(columns) if method.selection in ("backward", "best_subsets") else 1,
        )
        text = (
            f"With no validation part, selection was judged on {count(len(validation), 'training row')} "
            "set aside. The chosen terms were then fitted to all the training rows."
        )
        notices.append(Notice(text=text))

    parts = {"Training": (stepper.search.cases, stepper.search.matrix)}
    if validation is not None:
        parts["Validation"] = validation, terms.matrix(validation.x)
    steps, history = [], []
    for step in best_subsets(stepper) if method.selection == "best_subsets" else stepper.walk():
        steps.append(step)
        history.append(_figures(stepper.search, step, parts))
    criterion = (
        "aicc"
        if (method.selection, method.criterion) == ("best_subsets", "p")
        else method.criterion
    )
    chosen = _chosen(criterion, stepper, steps, history)
    columns, excluded = steps[chosen].fit.columns, _excluded(stepper, steps[chosen])
    chosen_terms, said = final_terms(terms, columns, dropped, search)
    selection = Selection(
        chosen_terms, columns, notices + said, history, chosen, excluded, criterion
    )
    return selection, search


def _check_room(method: Regression, search: Search, columns: int) -> None:
    if columns > search.room:
        raise InputError(
            f"{count(search.cases.weights.sum(), 'usable row')} cannot support "
            f"{count(columns, 'coefficient')} for {search.cases.target.name}. "
            "Use more rows, fewer inputs, or forward selection."
        )
    if method.selection == "backward" and columns > MOST_BACKWARD_COLUMNS:
        raise InputError(
            f"Backward selection can start from {MOST_BACKWARD_COLUMNS} columns, and the inputs make "
            f"{columns:,}. Use fewer inputs, or stepwise selection."
        )


def _figures(
    search: Search, step: SelectionStep, parts: dict[str, tuple[Cases, Floats]]
) -> dict[str, Any]:
    """A row of the step history."""
    row: dict[str, Any] = {"Inputs": step.name}
    if step.action != "Best":
        row = {"Action": step.action, "Effect": step.name}
        row |= {search.statistic: step.statistic, "df": step.df, "p": step.p}
    row |= search.figures(step.fit)
    for name, penalties in search.penalties.items():
        row[CRITERIA[name]] = step.fit.deviance + penalties[len(step.fit.columns)]
    for part, rows in parts.items():
        row |= {f"{part} {name}": it for name, it in search.errors(step.fit, *rows).items()}
    return row


def _chosen(
    criterion: str, stepper: Stepper, steps: list[SelectionStep], history: list[dict[str, Any]]
) -> int:
    """The last step under p values; otherwise the best, and of equals the simplest."""
    if criterion == "p":
        return len(steps) - 1
    column = CRITERIA[criterion]
    if column not in history[0]:
        raise InputError(
            f"{column} does not apply to this model of {stepper.terms.cases.target.name}. "
            "Choose another criterion."
        )
    allowed = (place for place, step in enumerate(steps) if len(step.effects) <= stepper.limit)
    return min(allowed, key=lambda place: (history[place][column], len(steps[place].fit.columns)))


def _excluded(stepper: Stepper, step: SelectionStep) -> list[dict[str, Any]]:
    search, terms, moves = stepper.search, stepper.terms, stepper.entries(step, stepper.offered)
    whole = search.variation.diagonal()
    left = search.leftover(step.fit).diagonal()[: len(whole)]
    tolerances = np.divide(
        left, whole, out=np.zeros(len(left)), where=left > 1e-12 * search.squares
    )
    tests = search.test(moves.changes, moves.widths, moves.larger)
    columns = dict(zip((search.statistic, "df", "p"), tests, strict=True))
    columns |= search.details(step.fit, moves.columns)
    rows = dict(zip(moves.effects, np.array([*columns.values()]).T.tolist(), strict=True))
    return [
        {
            "Effect": terms.effect_name(effect),
            **dict(zip(columns, rows.get(effect, ()), strict=False)),
            "Tolerance": min(tolerances[own].tolist()),
        }
        for effect, own in terms.effects.items()
        if effect not in step.effects
    ]
