"""Plays on how the algorithm builds a decision list, and on segments too small to trust."""

from itertools import islice
from typing import Any

import numpy as np

from analytics.stats.quantiles import Distribution
from analytics.teaching.plays.predict.decision_lists.by_hand import ListPlay
from analytics.teaching.plays.predict.decision_lists.plane_list import COLOURS, PlaneList, PlaneRule
from analytics.teaching.stage.clouds import Cloud
from analytics.teaching.stage.code import CodeLines, lines_of
from analytics.teaching.stage.layers import share_axis
from analytics.teaching.stage.marks import Boxes, Label, Mark
from analytics.teaching.stage.pictures import Axis, Film, Panel, Picture
from analytics.teaching.stage.play import slider
from analytics.teaching.textbook.predict.decision_list import Narrowing, find_segments, narrow
from analytics.words import count

MOST_SEGMENTS = len(COLOURS)


def search(cloud: Cloud, bins: int, smallest: int, confidence: float) -> list[list[Narrowing]]:
    cuts = [Distribution.of(values).equal_width_cuts(bins) for values in cloud.xy.T]
    found = find_segments(cloud.xy, cloud.labels, cuts, smallest, confidence)
    return list(islice(found, MOST_SEGMENTS))


class GrowAList(ListPlay):
    smallest: int = slider(10, "Smallest segment", "The fewest rows that a rule may cover.", 1, 50)
    bins: int = slider(5, "Bins", "A condition can cut a field only between two bins.", 2, 12)
    confidence: int = slider(
        80, "Confidence (%)", "The higher, the more a condition must help to be added.", 50, 95, 5
    )

    def show(self) -> Film:
        rules: list[PlaneRule] = []
        start = "At first every row is in the remainder."
        scenes = [(PlaneList([]), 0, start, lines_of(find_segments, "np.arange"))]
        for conditions in search(self.cloud, self.bins, self.smallest, self.confidence):
            for used, condition in enumerate(conditions, 1):
                rule, rows = PlaneRule.of(conditions[:used]), count(len(condition.rows), "row")
                among = "the remainder" if used == 1 else "that segment"
                name = (self.fields.across, self.fields.up)[condition.field].name
                caption = f"The best way to narrow {among} is by {name}, to {rows}."
                code = lines_of(find_segments, "while condition", "rows = condition")
                scenes.append((PlaneList([*rules, rule]), len(rules), caption, code))
            rules.append(rule)
            caption = f"No further condition clearly helps, so these {rows} are set aside."
            code = lines_of(find_segments, "yield conditions", "remainder =")
            scenes.append((PlaneList(list(rules)), len(rules), caption, code))
        end = (
            f"No segment of at least {count(self.smallest, 'row')} clearly beats the rest of the "
            "remainder, so the list is finished."
        )
        if len(rules) == MOST_SEGMENTS:
            end = f"The list has its {MOST_SEGMENTS} segments, which is the most allowed here."
        scenes.append(
            (PlaneList(rules), len(rules), end, lines_of(find_segments, "if not", "return"))
        )
        return Film(len(scenes), lambda at: self.picture(*scenes[at]), 0.6)

    def picture(self, rules: PlaneList, finished: int, caption: str, code: CodeLines) -> Picture:
        """The rows of the first `finished` rules have been set aside."""
        opacity = np.where(rules.first_met(self.drawn) < finished, 0.2, 1)
        panels = [
            self.plane("The rows", *rules.boxes(), self.dots(opacity=opacity)),
            rules.listing(self.cloud, self.fields, MOST_SEGMENTS),
            rules.gains(self.cloud, self.fields),
        ]
        cover, hits = (sums[:-1].sum() / sums.sum() for sums in rules.measures(self.cloud))
        figures = {"Rows taken": f"{cover:.0%}", f"“{self.fields.classes[1]}” found": f"{hits:.0%}"}
        layout = ";".join(["AAAABBB"] * 5 + ["AAAACCC"] * 4)
        return Picture(panels, caption, figures, layout=layout, code=code)

    def in_build(self) -> tuple[str, dict[str, Any]]:
        return "decision_list", {
            "positive": self.fields.classes[1],
            "max_segments": MOST_SEGMENTS,
            "min_rows": self.smallest,
            "min_percent": 0,
            "confidence": self.confidence,
            "binning": "equal_width",
            "bins": self.bins,
            "rule_width": 1,
        }


class ShrinkTheSegments(ListPlay):
    smallest: int = slider(25, "Smallest segment", "The fewest rows that a rule may cover.", 1, 30)

    def show(self) -> Picture:
        # With no confidence asked for, the search simply takes the highest rate.
        rules = PlaneList(list(map(PlaneRule.of, search(self.cloud, 15, self.smallest, 0))))
        marks: list[Mark] = []
        figures, places = {}, np.arange(len(rules.rules))
        for name, cloud, y in (
            ("training", self.cloud, places - 0.2),
            ("new", self.new, places + 0.2),
        ):
            cover, hits = (sums[:-1] for sums in rules.measures(cloud))
            rates = hits / cover.clip(1)
            colours: Any = "ink" if name == "new" else list(COLOURS[: len(places)])
            marks.append(Boxes(0, y - 0.18, rates, y + 0.18, colour=colours, opacity=0.7))
            marks += [
                Label(rate, height, f"{own:.0f} of {rows}" + " new" * (name == "new"), side="right")
                for rate, height, own, rows in zip(rates, y, hits, cover, strict=True)
            ]
            if cover.sum():
                figures[f"Rate on {name} rows"] = f"{hits.sum() / cover.sum():.0%}"
        across = share_axis(1.5)
        down = Axis(MOST_SEGMENTS - 0.5, -0.5, ticks=[(n, str(n + 1)) for n in places.tolist()])
        panels = [
            self.plane("The training rows", *rules.boxes(), self.dots()),
            Panel("Each segment's rate", across, down, marks),
        ]
        caption = (
            "A coloured bar is for the dots, its training rows. The grey bar below is for new rows."
        )
        return Picture(panels, caption, figures, code=lines_of(narrow, "lower ="))
