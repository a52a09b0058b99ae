"""Growing a tree by hand: pick a node, weigh its candidates, and split, grow or prune it."""

import re
from typing import Any, Self

import numpy as np

from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Block, View
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.trees.bench import Draft, Event
from analytics.methods.trees.conditions import conditions_of, rule_of
from analytics.methods.trees.drawing import MOST_DRAWN, diagram
from analytics.methods.trees.grower import Grower, Path
from analytics.methods.trees.hand import HandSplit, field_place, grow_by_hand, hand_splits
from analytics.methods.trees.method import TreeMethod
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.sample import Sample
from analytics.methods.trees.store import Split
from analytics.methods.typed import as_typed, read_value
from analytics.words import count, number, percent

MOST_SPLITS = 1000


class TreeDraft(Draft):
    """Choose each split yourself, with the algorithm's arithmetic beside you."""

    title = "Grow by hand"
    starts = {"start": "Start from the root", "copy": "Start from the fitted tree"}

    parts: tuple[HandSplit, ...] = ()
    past: tuple[tuple[HandSplit, ...], ...] = ()
    path: Path = ()  # the node in hand
    field: str | None = None  # the candidate on show

    def options(self) -> dict[str, Any]:
        return {"hand": [it.changed() for it in self.parts], "committee": "single"}

    def after(self, event: Event, model: Model, method: TreeMethod) -> Self:
        match event.action:
            case "start":
                return self.holding(()).but(path=(), field=None)
            case "copy":
                tree = method.fit_tree(model.training).tree
                return self.but(path=())._grafted(list(hand_splits(tree, model.inputs)))
            case "node":
                return self.parse(dict(self) | {"path": event.on, "field": None})._settled()
            case "field":
                return self.but(field=model.inputs[event.place_in(model.inputs)].name)
            case "undo":
                return self.undone().but(field=None)._settled()
            case "prune":
                return self._grafted([])
            case "split":
                grower = method.grower(model.training)
                return self._grafted([self._typed(event, grower)])
            case "level" | "branch" | "pruned":
                return self._grown(event.action, method.grower(model.training))
        return self

    def show(self, model: Model, method: TreeMethod) -> list[Block]:
        grower = method.grower(model.training)
        tree = TreeModel(grower, grow_by_hand(grower, self.parts))
        places = list(tree.walk())
        paths = [place.path for place in places]
        shown, sample = paths.index(self.path), self._rows_at(self.path, grower)
        tested = None if model.test is None else tree.totals_for(model.test)
        parts = {"training": model.training, "test": model.test}
        scores = ", ".join(_score(tree, rows, part) for part, rows in parts.items() if rows)
        size = count((tree.tree.children == 0).sum(), "leaf", "leaves")
        note = f"{size}: {scores}. Click a node to work on it."

        candidates = {it.split.field: it for it in grower.candidates(sample)}
        made = next((it.coded(tree.inputs) for it in self.parts if it.path == self.path), None)
        field = made.field if made else next(iter(candidates), 0)
        field = field if self.field is None else field_place(self.field, tree.inputs)
        split = candidates[field].split if field in candidates else None
        split = made if made and made.field == field else split
        tools = {
            "undo": bool(self.past),
            "prune": made is not None,
            "pruning": grower.prunes,
            "candidates": [
                {
                    "field": at,
                    "name": tree.inputs[at].name,
                    "figures": it.figures,
                    "worthwhile": it.worthwhile,
                }
                for at, it in candidates.items()
            ],
            "others": [(at, it.name) for at, it in enumerate(tree.inputs) if at not in candidates],
            "editor": _editor(grower, sample, field, split),
        }
        title = f"Node {shown}: {rule_of(places[shown].rule)}"
        return [
            diagram(tree, places, tested, note, selected=shown, paths=paths[:MOST_DRAWN]),
            View(kind="node", title=title, data=tools),
            *(grower.working(sample, split) if split else ()),
        ]

    def _settled(self) -> Self:
        """If the node in hand is gone, its nearest ancestor takes its place."""
        path, widths = self.path, {it.path: it.width for it in self.parts}
        while path and not 0 <= path[-1] < widths.get(path[:-1], 0):
            path = path[:-1]
        return self.but(path=path)

    def _grafted(self, splits: list[HandSplit]) -> Self:
        """With these splits in place of the branch in hand."""
        splits = [it for it in self.parts if not self._is_below(it.path)] + splits
        if len(splits) > MOST_SPLITS:
            raise InputError(
                f"That makes {len(splits):,} splits, past the limit of {MOST_SPLITS:,} for a tree "
                "grown by hand. Fit one with a maximum depth, and start from that."
            )
        return self.holding(sorted(splits, key=lambda it: it.path)).but(field=None)

    def _is_below(self, path: Path) -> bool:
        return path[: len(self.path)] == self.path

    def _rows_at(self, path: Path, grower: Grower) -> Sample:
        splits, sample = {it.path: it for it in self.parts}, grower.root
        for depth, way in enumerate(path):
            sample = grower.divide(sample, splits[path[:depth]].coded(grower.cases.inputs))[1][way]
        return sample

    def _grown(self, action: str, grower: Grower) -> Self:
        """One more level under the node's leaves, or its whole branch afresh."""
        kept = [it for it in self.parts if self._is_below(it.path)] if action == "level" else []
        ends = {self.path, *((*it.path, way) for it in kept for way in range(it.width))}
        added: list[HandSplit] = []
        for path in ends - {it.path for it in kept}:
            sample = self._rows_at(path, grower)
            depth = 1 if action == "level" else max(1, grower.limits.depth - len(path))
            grown = grower.grow(sample, depth)
            grown = grower.prune(grown, sample, depth) if action == "pruned" else grown
            added += hand_splits(grown.tree, grower.cases.inputs, path)
        if not added:
            raise InputError(
                "The algorithm would keep no split here: the rows agree, are too few, or gain too "
                "little. You can still make one yourself."
            )
        return self._grafted(kept + added)

    def _typed(self, event: Event, grower: Grower) -> HandSplit:
        inputs = grower.cases.inputs
        variable = inputs[event.place_in(inputs)]
        texts = filter(
            None, re.split(r"[,;]?\s+(?!\d+:)", event.value("cuts"))
        )  # not before a time
        cuts = sorted({read_value(variable, text, "Each cut point") for text in texts})
        groups: dict[float, list[str]] = {}
        for code, label in enumerate(variable.labels):
            if (way := event.number(f"group{code}", f"The branch for {label}")) is not None:
                groups.setdefault(way, []).append(code_text(variable.categories[code]))
        missing = event.number("missing", "The branch for missing values")
        ways = sorted(groups) or list(range(1, len(cuts) + 2))
        split = HandSplit.parse(
            {
                "path": self.path,
                "field": variable.name,
                "cuts": cuts,
                "groups": [groups[way] for way in sorted(groups)],
                "missing": None if missing is None else [*ways, missing].index(missing),
            }
        )
        names, table = grower.branch_table(self._rows_at(self.path, grower), split.coded(inputs))
        if not (filled := table.any(axis=1)).all():
            raise InputError(
                f"No training row here has {names[filled.argmin()]}. Change the split."
            )
        return split


def _score(tree: TreeModel, rows: Cases, part: str) -> str:
    estimates = tree.estimate(rows.x)
    if rows.classes:
        right = np.average(tree.decide(estimates) == rows.y, weights=rows.weights)
        return f"{part} accuracy {percent(right)}"
    error = np.average(np.abs(estimates - rows.y), weights=rows.weights)
    return f"{part} mean absolute error {number(error)}"


def _editor(grower: Grower, sample: Sample, field: int, split: Split | None) -> dict[str, Any]:
    """A split's values for a form. Branches count from 1."""
    variable, values = grower.cases.inputs[field], grower.values(sample, field)
    known = values[~np.isnan(values)]
    editor: dict[str, Any] = {"field": field, "name": variable.name}
    editor["missing"] = int(split.missing) + 1 or None if split else None
    if not variable.is_category:
        ends = (known.min(), known.max()) if len(known) else ()
        span = "from " + " to ".join(map(variable.text, ends)) if ends else "none"
        cuts = filter(np.isfinite, split.cuts if split else ())
        return editor | {"cuts": " ".join(as_typed(variable, it) for it in cuts), "span": span}
    conditions = conditions_of(split, variable) if split else []
    ways = {code: way for way, it in enumerate(conditions, 1) for code in it.codes}
    codes = sorted({*np.unique(known).astype(int).tolist(), *ways})
    return editor | {"groups": [(code, variable.labels[code], ways.get(code)) for code in codes]}
