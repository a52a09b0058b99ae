"""Plays on wrong values and missing ones."""

from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.teaching.stage.clouds import trained
from analytics.teaching.stage.code import lines_of
from analytics.teaching.stage.marks import Boxes, Dots, Handle, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Panel, Picture
from analytics.teaching.stage.play import Play, dragged
from analytics.teaching.textbook.prepare import recipe

NAMES = "ABCDEFGHI"
BILLS = (25, 40, 45, 55, 60, 65, 75, 80, 95)
MOVED = NAMES.index("B")


class DragAWrongValue(Play):
    bill: float = dragged(BILLS[MOVED], 0, 400, 5)

    def show(self) -> Picture:
        rows = -np.arange(len(BILLS))
        bills = np.where(rows == -MOVED, self.bill, BILLS)
        mean, median, top, bottom = bills.mean(), float(np.median(bills)), 0.6, rows[-1] - 0.6
        marks: list[Mark] = [
            Boxes(0, rows - 0.33, bills, rows + 0.33, colour=1 * (rows == -MOVED), opacity=0.8),
            Segments(mean, top, mean, bottom, colour="bad", width=3),
            Segments(median, top, median, bottom, width=2, dashed=True),
            Label(mean, top, f"Mean {mean:.0f}", side="above", colour="bad", bold=True),
            Label(median, bottom, f"Median {median:.0f}", side="below", bold=True),
            Handle(self.bill, -MOVED, "B's bill", colour="accent", sets_x="bill"),
        ]
        if self.bill == BILLS[MOVED]:
            marks += [
                Segments(75, -MOVED, 130, -MOVED, colour="accent", width=2, arrow=True),
                Label(130, -MOVED, "Drag B's bill", side="right", colour="accent", bold=True),
            ]
        down = Axis(
            bottom - 1, top + 1, "Customer", ticks=list(zip(rows.tolist(), NAMES, strict=True))
        )
        panel = Panel("Nine customers", Axis(0, 410, "Monthly bill"), down, marks)
        figures = {"B's bill": self.bill, "Mean": mean, "Median": median}
        caption = f"Of the nine bills, {(bills < mean).sum()} are below the mean."
        return Picture([panel], caption, {name: f"{one:.0f}" for name, one in figures.items()})


Filling = Literal["leave", "drop", "mean", "tree"]
FILLINGS = {"leave": "Leave", "drop": "Drop", "mean": "Mean", "tree": "Predict"}
EFFECTS = {
    "leave": "These {gaps} customers have minutes but no bill, so they wait below the line.",
    "drop": "The {gaps} rows have gone. Most were heavy users, so the mean bill is too low.",
    "mean": "All {gaps} now have the same bill, whatever their minutes.",
    "tree": "A model has predicted each of the {gaps} bills from the customer's minutes.",
}


class FillTheGaps(Play):
    filling: Filling = option(
        "leave", "Missing bills", "What to do with the rows that have a gap.", labels=FILLINGS
    )
    marked: bool = True  # whether the rows that had gaps stand out

    def bills(self, minutes: Floats, read: Floats) -> Floats:
        gaps = np.isnan(read)
        if self.filling == "mean":
            return recipe.fill_with_mean(read, read)
        if self.filling == "tree":
            tree = trained("cart", minutes[~gaps, None], read[~gaps], max_depth=3, prune=False)
            return np.where(gaps, tree.estimate(minutes[:, None]), read)
        return read

    def show(self) -> Picture:
        random = np.random.default_rng(1)
        minutes = random.uniform(10, 390, 120)
        true = random.normal(25 + 0.18 * minutes, 6)
        gaps = random.random(len(true)) < minutes / 600  # heavy users' bills are lost more often
        bills = self.bills(minutes, np.where(gaps, np.nan, true))
        known = ~np.isnan(bills)
        heights = np.where(known, bills, -40 if self.filling == "drop" else 0)
        marks: list[Mark] = [
            Dots(minutes, heights, colour=1 * gaps * self.marked, hollow=~known, glide=True),
            Segments(0, 8, 400, 8, colour="muted", dashed=True),
        ]
        ticks = [(0, "Missing"), *((bill, str(bill)) for bill in range(20, 101, 20))]
        legend = {"Recorded": 0, "Not recorded": 1} if self.marked else {}
        across, up = Axis(0, 400, "Minutes of calls"), Axis(-8, 115, "Monthly bill", ticks=ticks)
        figures = {
            "Rows with a bill": f"{known.sum()} of {len(true)}",
            "Mean bill": f"{bills[known].mean():.0f} (truly {true.mean():.0f})",
            "Correlation": f"{np.corrcoef(minutes[known], bills[known])[0, 1]:.2f}",
        }
        return Picture(
            [Panel("Each dot is a customer", across, up, marks, legend=legend)],
            EFFECTS[self.filling].format(gaps=gaps.sum()),
            figures,
            code=lines_of(recipe.fill_with_mean) if self.filling == "mean" else None,
        )
