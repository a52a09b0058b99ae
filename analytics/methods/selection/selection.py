"""Chooses a regression's terms, and tells how it chose them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.base.cases import Cases
from analytics.base.design import TooManyColumns
from analytics.base.report import EXCLUDED_FIELDS, Block, Chart, Notice, Report, Series, Table
from analytics.errors import InputError
from analytics.methods.numerics.gram import Columns
from analytics.methods.selection.labels import label_terms
from analytics.methods.selection.search import Search
from analytics.methods.selection.stepwise import SelectionStep, Stepper, columns_of
from analytics.methods.selection.subsets import best_subsets
from analytics.methods.terms.options import CRITERIA, Regression
from analytics.methods.terms.terms import Terms
from analytics.words import count, listed, number

MAX_BACKWARD_COLUMNS = 600
ON_VALIDATION = ("validation_error", "misclassification")
PLOTS = {  # by title: the y axis, and how the names of its columns in the history end
    "Iteration plot": ("Average squared error", "error"),
    "Misclassification by step": ("Misclassified", "misclassification"),
    "Criteria by step": ("Lower is better", "AIC|AICc|BIC"),
}
Row = dict[str, Any]  # of a table, by column
S = TypeVar("S", bound=Search)


class Selection(NamedTuple):
    """The chosen terms, with the history of the search for them."""

    terms: Terms  # only those chosen
    columns: Columns  # their indices among the terms on offer
    notices: list[Notice]
    steps: Sequence[Row] = ()  # empty when every term entered
    chosen: int = 0  # the step whose model was kept
    excluded: Sequence[Row] = ()
    criterion: str = "p"

    def of(self, matrix: Floats) -> Floats:
        """The chosen columns of the matrix of all terms."""
        return matrix if len(self.columns) == matrix.shape[1] else matrix[:, self.columns]

    def is_clear(self, p: Any) -> Mask:
        """Whether each p value is under 0.05 over the number of terms tried (Bonferroni)."""
        return np.asarray(p) < 0.05 / self.n_tried

    @property
    def n_tried(self) -> int:
        return max(1, len(self.columns) - 1 + len(self.excluded))

    def report(self) -> Report:
        """A reading and the "Selection" section; nothing when every term entered."""
        if not self.steps:
            return Report()
        title, index, kind = "Selection steps", "Step", "step"
        if "Inputs" in self.steps[0]:
            title, index, kind = "Best subsets", "Effects", "size"
        history = pd.DataFrame(self.steps).rename_axis(index)
        note = f"The model of {kind} {self.chosen} was kept, by {CRITERIA[self.criterion]}."
        formats: Any = {name: "percent" for name in history if name.endswith("misclassification")}
        formats |= {name: "fine" for name in history if name.endswith(" error")}
        blocks = [*self._plots(history), Table.of(title, history, note=note, formats=formats)]
        if self.excluded:
            note = (
                "The test of adding each to the chosen model. One with nothing to add has no test."
            )
            outside = pd.DataFrame(self.excluded).set_index("Effect")
            blocks.append(Table.of(EXCLUDED_FIELDS, outside, note=note))
        return Report(readings=[self._reading()], sections={"Selection": blocks})

    def _reading(self) -> str:
        kept = [self.terms.effect_name(effect) for effect in self.terms.effects]
        left = [row["Effect"] for row in self.excluded]
        text = f"Selection kept {len(kept) or 'none'} of {count(len(kept) + len(left), 'effect')}"
        if 0 < len(left) < min(len(kept), 6):
            text += f": all but {listed(left)}"
        elif kept:
            text += f": {listed(kept)}"
        if self.criterion == "validation_error":
            text += f", for a validation error of {number(self.steps[self.chosen]['Validation error'], 5)}"
        return f"{text}."

    def _plots(self, history: pd.DataFrame) -> Iterator[Block]:
        x_title = str(history.index.name)
        for title, (y_title, ending) in PLOTS.items():
            shown = history.filter(regex=f"({ending})$").replace(np.inf, np.nan)
            if shown.empty:
                continue
            lines = [
                Series(name=name, x=shown.index, y=shown[name], dashed=name == "AICc")
                for name in shown.columns
            ]
            ends = [shown.min().min(), shown.max().max()]
            lines.append(Series(name="Chosen", x=[self.chosen] * 2, y=ends, guide=True))
            axes: Any = "y" if y_title == "Misclassified" else ""
            yield Chart(title=title, x_title=x_title, y_title=y_title, series=lines, percent=axes)


def select(
    method: Regression, terms: Terms, matrix: Floats, new_search: Callable[[Cases, Floats], S]
) -> tuple[Selection, S]:
    """Choose among `terms`. Also gives a search over all the training rows, to fit them with."""
    search = new_search(terms.cases, matrix)
    stepper, notices = Stepper(method, terms, search), list(terms.notices)
    start, aliased = [0], []
    if method.selection not in ("forward", "stepwise"):
        start = columns_of(stepper.all_effects())
        aliased = sorted(set(range(len(terms.columns))) - set(start))
    _check_size(method, search, len(start))
    if method.selection == "enter":
        kept, remarks = label_terms(terms, start, aliased, search)
        return Selection(kept, start, notices + remarks), search

    validation = terms.cases.validation
    if validation is None and method.criterion in ON_VALIDATION:
        cases = terms.cases
        aside = cases.held_back(0.3) if cases.groups else cases.folds(10) % 3 == 1  # three tenths
        validation = cases.take(aside)
        stepper = Stepper(method, terms, new_search(cases.take(~aside), matrix[~aside]))
        _check_size(method, stepper.search, len(start))
        text = (
            f"With no validation part, selection was judged on {count(len(validation), 'training row')} "
            "set aside. The chosen terms were then fitted to all the training rows."
        )
        notices.append(Notice(text=text))

    parts = {"Training": (stepper.search.cases, stepper.search.matrix)}
    if validation is not None:
        parts["Validation"] = validation, terms.matrix(validation.x)
    by_subsets, steps, history = method.selection == "best_subsets", [], []
    for step in best_subsets(stepper) if by_subsets else stepper.steps():
        steps.append(step)
        history.append(_history_row(stepper.search, step, parts))
    criterion = "aicc" if by_subsets and method.criterion == "p" else method.criterion
    chosen = _best_step(criterion, stepper, steps, history)
    columns, excluded = steps[chosen].fit.columns, _excluded_rows(stepper, steps[chosen])
    kept, remarks = label_terms(terms, columns, aliased, search)
    return Selection(kept, columns, notices + remarks, history, chosen, excluded, criterion), search


def _check_size(method: Regression, search: Search, columns: int) -> None:
    if columns > search.room:
        raise TooManyColumns(
            f"{count(search.cases.weights.sum(), 'usable row')} cannot support "
            f"{count(columns, 'coefficient')} for {search.cases.target.name}. "
            "Use more rows, fewer inputs, or forward selection."
        )
    if method.selection == "backward" and columns > MAX_BACKWARD_COLUMNS:
        raise InputError(
            f"Backward selection can start from {MAX_BACKWARD_COLUMNS} columns, and the inputs make "
            f"{columns:,}. Use fewer inputs, or stepwise selection."
        )


def _history_row(
    search: Search, step: SelectionStep, parts: dict[str, tuple[Cases, Floats]]
) -> Row:
    row: Row = {"Inputs": step.name}
    if step.action != "Best":
        row = {"Action": step.action, "Effect": step.name}
        row |= {search.statistic: step.statistic, "df": step.df, "p": step.p}
    row |= search.figures(step.fit)
    for name, penalties in search.penalties.items():
        row[CRITERIA[name]] = step.fit.deviance + penalties[len(step.fit.columns)]
    for part, rows in parts.items():
        row |= {f"{part} {name}": error for name, error in search.errors(step.fit, *rows).items()}
    return row


def _best_step(
    criterion: str, stepper: Stepper, steps: list[SelectionStep], history: list[Row]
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
    allowed = (k for k, step in enumerate(steps) if len(step.effects) <= stepper.max_effects)
    return min(allowed, key=lambda k: (history[k][column], len(steps[k].fit.columns)))


def _excluded_rows(stepper: Stepper, step: SelectionStep) -> list[Row]:
    search, terms, moves = stepper.search, stepper.terms, stepper.entries(step)
    total = search.variation.diagonal()
    left = search.residual_variation(step.fit).diagonal()[: len(total)]
    tolerances = np.divide(left, total, np.zeros(len(left)), where=left > 1e-12 * search.squares)
    tests = search.test(moves.changes, moves.widths, moves.larger)
    columns = dict(zip((search.statistic, "df", "p"), tests, strict=True))
    columns |= search.entry_details(step.fit, moves.columns)
    rows = dict(zip(moves.effects, np.array([*columns.values()]).T.tolist(), strict=True))
    return [
        {
            "Effect": terms.effect_name(effect),
            **dict(zip(columns, rows.get(effect, ()), strict=False)),
            "Tolerance": min(tolerances[group].tolist()),
        }
        for effect, group in terms.effects.items()
        if effect not in step.effects
    ]
