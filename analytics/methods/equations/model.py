"""A model made of linear equations, which can be written out and worked through for one case."""

from abc import abstractmethod
from itertools import compress

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.cases import Cases
from analytics.base.method import Probe
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Notice, Table
from analytics.dataset.dataset import Dataset
from analytics.errors import Choice
from analytics.methods.numerics.newton import Solution
from analytics.methods.selection.labels import note_sentences
from analytics.methods.selection.selection import Selection
from analytics.methods.terms.terms import TermColumn
from analytics.methods.typed_values import read_case
from analytics.words import count, listed, number

AUTOMATIC = {"reference": "automatic", "references": {}}


class EquationModel(Model):
    """Scores each row by one or more equations, b0 + b1 x1 + ... + bp xp, in the chosen terms."""

    def __init__(
        self, training: Cases, selection: Selection, estimates: Floats, outcomes: list[str]
    ) -> None:
        super().__init__(training)
        self.selection, self.terms = selection, selection.terms
        self.notices = list(selection.notices)
        self.estimates = estimates  # a row for each equation, for centred and scaled columns
        self.outcomes = outcomes  # what each equation gives, in words
        self.runaway = np.zeros(estimates.shape, np.bool_)  # estimates with no finite value

    @property
    def size(self) -> str:
        """Without the constants."""
        return count(int(np.count_nonzero(self.estimates[:, 1:])), "coefficient")

    @property
    def unused_inputs(self) -> list[str]:
        used = set(self.terms.inputs)
        return [own.name for index, own in enumerate(self.inputs) if index not in used]

    @property
    def coefficients(self) -> Floats:
        """The estimates in the fields' own units."""
        return self.terms.coefficients(self.estimates)

    def _recode(self, x: Floats) -> Floats:
        """Coded rows as the terms expect them."""
        return x

    def scores(self, x: Floats) -> Floats:
        """Each equation's value for each row: equations by rows."""
        return self.estimates @ self.terms.matrix(self._recode(x)).T

    @abstractmethod
    def conclude(self, x: Floats) -> list[Block]:
        """The arithmetic that leads from one row's scores to its prediction."""

    def check_limit(self, solution: Solution, matrix: Floats, cause: str) -> None:
        """Warn if the fit did not converge, or if separation left the likelihood no maximum.

        Under separation the last step still moves some rows' scores. `cause` words the warning.
        """
        if not solution.converged:
            self._warn_not_converged(solution)
        elif np.abs(solution.last_step @ matrix.T).max() > 0.1:
            steps = np.abs(solution.last_step)
            self.runaway = steps > 1e-4 * steps.max()
            # The constant is that of the fields' own units, which moves with the slopes.
            self.runaway[:, 0] = np.abs(self.terms.coefficients(solution.last_step)[:, 0]) > 1e-3
            sizes = steps[:, 1:].max(axis=0)
            self._warn_of_separation(1 + np.flatnonzero(sizes > 0.4 * sizes.max()), cause)

    def _warn_of_separation(self, columns: Ints, cause: str) -> None:
        terms, remedy, choices = self.terms, "Merge rare categories or leave the field out.", []
        names = dict(zip(columns, np.take(terms.plain_names, columns), strict=True))
        # A separated reference makes its input's dummies diverge, but it is the one to name.
        for index, order in terms.rankings.items():
            if order.is_separated and (dummies := names.keys() & terms.effects.get((index,), [])):
                variable = terms.cases.inputs[index]
                reference = f"{variable.name} = {variable.labels[order.categories[-1]]}"
                names |= dict.fromkeys(dummies, reference)
                remedy = "Choose another reference category."
                choices = [Choice(label="Choose references automatically", options=AUTOMATIC)]
        text = (
            f"Separation: {listed(dict.fromkeys(names.values()))} {cause}, which leaves "
            f"{count(self.runaway.sum(), 'coefficient')} with no finite estimate, shown blank. {remedy}"
        )
        self.notices.append(Notice(text=text, warning=True, choices=choices))

    def _warn_not_converged(self, solution: Solution, remedy: str = "fewer inputs") -> None:
        worst = self.terms.names[np.abs(solution.last_step).max(axis=0).argmax()]
        self.note(
            f"The fit did not converge: after {count(len(solution.history) - 1, 'iteration')} "
            f"the estimate for {worst} was still moving. Try {remedy}.",
            warning=True,
        )

    def comparison(self, index: int, amount: float = 1) -> str:
        """What a column's coefficient compares, as the subject of a sentence."""
        column = self.terms.columns[index]
        change = "one more unit" if amount == 1 else f"{number(amount)} more"
        subject = f"{change} of {column.name}" if column.is_number else column.name
        return f"{subject}, measured {column.note}," if column.note else subject

    @property
    def term_notes(self) -> str:
        """For a table of coefficients: whatever their labels leave unsaid."""
        return " ".join(note_sentences(self.terms.columns))

    @property
    def chart_note(self) -> str:
        return "See also the note on the table of coefficients." * bool(self.term_notes)

    def entangled(self, clear: Mask) -> list[str]:
        """The readings when the `clear` terms, after the constant, all have a part in a product."""
        columns = list(compress(self.terms.columns[1:], clear))
        indices = sorted({index for column in columns for index in column.effect})
        inputs = listed((self.inputs[index].name for index in indices), 4)
        several = len(columns) > 1
        return [
            f"The clear {'terms are' if several else 'term is'} "
            f"{listed((column.name for column in columns), 4)}.",
            f"With a product or power in the model, no one coefficient gives the effect of {inputs}.",
        ]

    def stands_alone(self, column: TermColumn) -> bool:
        """Whether the column can change while all the others stay fixed."""
        return self.terms.multiplied.isdisjoint(column.effect)


class OneCase(Probe):
    """Type a case to see each step from its inputs to its prediction."""

    title = "What if? The arithmetic for one case"
    tab = "What if?"

    case: dict[str, str] = option(
        {},
        "Inputs",
        "An input left blank takes its training mean or commonest category.",
        widget="case",
        blank="typical",
    )

    def answer(self, model: EquationModel, data: Dataset) -> list[Block]:
        x = read_case(model.inputs, self.case, model.training.x)
        row = model.terms.filled(model._recode(x))
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.concatenate([column.values(row) for column in model.terms.columns])
            shown = np.where(model.runaway, np.nan, model.coefficients)
            products, sums = np.where(values == 0, 0, shown * values), model.coefficients @ values
        columns = {"Value": np.append(values, np.nan)}
        for outcome, b, parts, total in zip(model.outcomes, shown, products, sums, strict=True):
            of = f", {outcome}" if len(shown) > 1 else ""
            columns |= {f"B{of}": np.append(b, np.nan), f"B × value{of}": np.append(parts, total)}
        frame = pd.DataFrame(columns, pd.Index([*model.terms.names, "Sum"], name="Term"))
        blocks = [*model.conclude(x), Table.of("Term by term", frame)]
        if unknown := np.flatnonzero(np.isnan(products).any(axis=0)).tolist():
            names = listed(model.terms.names[index] for index in unknown)
            text = (
                f"This case uses {names}, with no finite estimate, so its result is not reliable."
            )
            blocks.insert(0, Notice(text=text, warning=True))
        return blocks
