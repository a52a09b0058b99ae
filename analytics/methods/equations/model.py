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
from analytics.base.report import Block, Chart, Notice, Series, Table, Text
from analytics.dataset.dataset import Dataset
from analytics.errors import Choice
from analytics.methods.numerics.newton import Solution
from analytics.methods.selection.labels import explanations
from analytics.methods.selection.selection import Selection
from analytics.methods.terms.terms import TermColumn
from analytics.methods.typed import read_case
from analytics.words import count, listed, number

MOST_PLOTTED = 20
AUTOMATIC = {"reference": "automatic", "references": {}}


class EquationModel(Model):
    def __init__(
        self, training: Cases, selection: Selection, estimates: Floats, outcomes: list[str]
    ) -> None:
        super().__init__(training)
        self.selection, self.terms, self.notices = (
            selection,
            selection.terms,
            list(selection.notices),
        )
        self.estimates = estimates  # a row for each equation, for centred and scaled columns
        self.outcomes = outcomes  # what each equation gives, in words
        self.runaway = np.zeros(estimates.shape, np.bool_)  # estimates with no finite value

    @property
    def coefficients(self) -> Floats:
        """In the fields' own units."""
        return self.terms.coefficients(self.estimates)

    def recode(self, x: Floats) -> Floats:
        """Coded rows as the terms expect them."""
        return x

    def scores(self, x: Floats) -> Floats:
        """Each equation's value, by row."""
        return np.asarray(self.estimates @ self.terms.matrix(self.recode(x)).T)

    @abstractmethod
    def conclude(self, x: Floats) -> list[Block]:
        """The arithmetic that leads from one row's scores to its prediction."""

    def check_limit(self, solution: Solution, matrix: Floats, cause: str) -> None:
        """Say so if the likelihood has no maximum: each step then still moves some rows' scores."""
        if solution.converged and np.abs(solution.last_step @ matrix.T).max() > 0.1:
            steps = np.abs(solution.last_step)
            self.runaway = steps > 1e-4 * steps.max()
            # The constant is that of the fields' own units, which moves with the slopes.
            self.runaway[:, 0] = np.abs(self.terms.coefficients(solution.last_step)[:, 0]) > 1e-3
            pulls = steps[:, 1:].max(axis=0)
            self._note_separation(1 + np.flatnonzero(pulls > 0.4 * pulls.max()), cause)
        elif not solution.converged:
            self.note_unsettled(solution)

    def _note_separation(self, places: Ints, cause: str) -> None:
        """A separated reference sends its input's other dummies off, but it is the one to name."""
        terms, remedy, choices = self.terms, "Merge rare categories or leave the field out.", []
        names = dict(zip(places, np.take(terms.plain_names, places), strict=True))
        for place, ranking in terms.rankings.items():
            if ranking.is_separated and (own := names.keys() & terms.effects.get((place,), [])):
                variable = terms.cases.inputs[place]
                reference = f"{variable.name} = {variable.labels[ranking.places[-1]]}"
                names |= dict.fromkeys(own, reference)
                remedy = "Choose another reference category."
                choices = [Choice(label="Choose references automatically", options=AUTOMATIC)]
        text = (
            f"Separation: {listed(dict.fromkeys(names.values()))} {cause}, which leaves "
            f"{count(self.runaway.sum(), 'coefficient')} with no finite estimate, shown blank. {remedy}"
        )
        self.notices.append(Notice(text=text, warning=True, choices=choices))

    def note_unsettled(self, solution: Solution, remedy: str = "fewer inputs") -> None:
        worst = self.terms.names[np.abs(solution.last_step).max(axis=0).argmax()]
        self.note(
            f"The fit did not converge: after {count(len(solution.history) - 1, 'iteration')} "
            f"the estimate for {worst} was still moving. Try {remedy}.",
            warning=True,
        )

    def equation(self) -> Text:
        lines = []
        for outcome, row, runaway in zip(
            self.outcomes, self.coefficients, self.runaway, strict=True
        ):
            lines.append(f"{outcome} =")
            for column, b, lost in zip(self.terms.columns, row, runaway, strict=True):
                size = "(no finite estimate)" if lost else number(abs(b), 6)
                name = column.name if column.is_number else f"[{column.name}]"
                times = f" × {name}" if column.parts else ""
                sign = "−" if b < 0 and not lost else "+" if column.parts else " "
                lines.append(f"    {sign} {size}{times}")
        return Text(title="Equation", text="\n".join(lines), code=True)

    def clearest(self, p: Floats, strengths: Floats) -> tuple[int, int] | None:
        """The equation and column of the strongest clear coefficient that can be read by itself."""
        plain = [bool(it.parts) and self.stands_alone(it) for it in self.terms.columns]
        usable = self.selection.is_clear(p).reshape(self.estimates.shape) & plain
        if not usable.any():
            return None
        return divmod(int(np.where(usable.ravel(), strengths, -1).argmax()), len(plain))

    def comparison(self, place: int, amount: float = 1) -> str:
        """What a column's coefficient compares, as the subject of a sentence."""
        column = self.terms.columns[place]
        change = "one more unit" if amount == 1 else f"{number(amount)} more"
        subject = f"{change} of {column.name}" if column.is_number else column.name
        return f"{subject}, measured {column.note}," if column.note else subject

    @property
    def term_notes(self) -> str:
        """For a table of coefficients: whatever their labels leave unsaid."""
        return " ".join(explanations(self.terms.columns))

    @property
    def chart_note(self) -> str:
        return "See also the note on the table of coefficients." * bool(self.term_notes)

    def goes_with(self, subject: str, change: str) -> str:
        lead = (
            "With the other inputs held fixed" if len(self.terms.effects) > 1 else "In this model"
        )
        return f"{lead}, {subject} goes with {change}."

    def unreadable(self, p: Floats) -> list[str]:
        """Why `clearest` found nothing, unless a warning of separation has said so."""
        least = np.fmin.reduce(p.reshape(self.estimates.shape))[1:]  # over the equations
        if not (clear := self.selection.is_clear(least)).any():
            return [] if self.runaway.any() or np.isnan(p).all() else [self.selection.nothing_clear]
        readings = [self.entangled(clear)]
        columns = compress(self.terms.columns[1:], np.isfinite(least))
        if alone := [column.name for column in columns if self.stands_alone(column)]:
            verb = "do" if len(alone) > 1 else "does"
            readings.append(
                f"{listed(alone, 4)} can be read alone, but {verb} not stand out from chance, "
                f"allowing for the {self.selection.tried:,} terms that were tried."
            )
        return readings

    def entangled(self, clear: Mask) -> str:
        """The reading when the `clear` terms, after the constant, all have a part in a product."""
        columns = list(compress(self.terms.columns[1:], clear))
        places = sorted({place for column in columns for place in column.effect})
        inputs = listed((self.terms.cases.inputs[place].name for place in places), 4)
        several = len(columns) > 1
        return (
            f"The clear {'terms are' if several else 'term is'} "
            f"{listed((column.name for column in columns), 4)}. With a product or power in the "
            f"model, no one coefficient gives the effect of {inputs}."
        )

    def stands_alone(self, column: TermColumn) -> bool:
        """Whether the column can change while all the others stay fixed."""
        return self.terms.multiplied.isdisjoint(column.effect)


def interval_plot(
    title: str, frame: pd.DataFrame, x_title: str, neutral: float, note: str = ""
) -> list[Block]:
    """A forest plot. `frame` holds each term's estimate, lower end, upper end and strength."""
    frame = frame[np.isfinite(frame.iloc[:, :3]).all(axis=1)]
    if frame.empty:
        return []
    strongest = np.sort(np.argsort(-frame.iloc[:, 3].to_numpy(), kind="stable")[:MOST_PLOTTED])
    value, low, high, _ = frame.iloc[strongest].to_numpy().T
    names = frame.index[strongest]
    cut = (
        f" The {MOST_PLOTTED} clearest of {len(frame)} terms." if len(frame) > MOST_PLOTTED else ""
    )
    reading = f"With 95% intervals; one that crosses {neutral:g} is not clearly an effect."
    chart = Chart(
        title=title,
        x_title=x_title,
        series=[
            Series(kind="points", x=value, y=names, low=low, high=high),
            Series(x=[neutral] * 2, y=[names[0], names[-1]], guide=True),
        ],
        note=f"{reading}{cut} {note}".strip(),
        horizontal=True,
        log="x" if neutral else "",
        wide=True,
    )
    return [chart]


class OneCase(Probe):
    """Type a case to see each step from its inputs to its prediction."""

    title = "What if? The arithmetic for one case"

    case: dict[str, str] = option(
        {},
        "Inputs",
        "An input left blank takes its training mean or commonest category.",
        widget="case",
        blank="typical",
    )

    def answer(self, model: EquationModel, data: Dataset) -> list[Block]:
        x = read_case(model.inputs, self.case, model.training.x)
        with np.errstate(over="ignore", invalid="ignore"):
            values = model.terms.own_values(model.recode(x))[0]
            shown = np.where(model.runaway, np.nan, model.coefficients)
            products, sums = np.where(values == 0, 0, shown * values), model.coefficients @ values
        columns = {"Value": np.append(values, np.nan)}
        for outcome, b, parts, total in zip(model.outcomes, shown, products, sums, strict=True):
            of = f", {outcome}" if len(shown) > 1 else ""
            columns |= {f"B{of}": np.append(b, np.nan), f"B × value{of}": np.append(parts, total)}
        frame = pd.DataFrame(columns, pd.Index([*model.terms.names, "Sum"], name="Term"))
        blocks = [*model.conclude(x), Table.of("Term by term", frame)]
        if lost := np.flatnonzero(np.isnan(products).any(axis=0)).tolist():
            names = listed(model.terms.names[place] for place in lost)
            text = (
                f"This case uses {names}, with no finite estimate, so its result is not reliable."
            )
            blocks.insert(0, Notice(text=text, warning=True))
        return blocks
