"""Growing a tree by hand: pick a node, weigh its candidates, and split, grow or prune it."""

from typing import Any, Self

import numpy as np

from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Block, Notice, View
from analytics.errors import InputError
from analytics.methods.interactive import Action, Draft, Typed
from analytics.methods.partitioning.conditions import rule_of
from analytics.methods.partitioning.growth import divide
from analytics.methods.partitioning.nodes import Split, count_branches
from analytics.methods.partitioning.sample import NodeRows
from analytics.methods.trees.drawing import MAX_DRAWN, diagram
from analytics.methods.trees.grower import Grower, Path
from analytics.methods.trees.manual_splits import (
    HandSplit,
    form_of,
    grow_by_hand,
    hand_splits,
    typed_split,
)
from analytics.methods.trees.method import DecisionTree, TreeMethod
from analytics.methods.trees.model import TreeModel
from analytics.words import count, listed, number, percent

MAX_SPLITS = 1000


class TreeDraft(Draft):
    """Choose each split yourself, with the algorithm's arithmetic beside you."""

    title = "Grow by hand"
    starts = {"start": "Start from the root", "copy": "Start from the fitted tree"}

    parts: tuple[HandSplit, ...] = ()
    past: tuple[tuple[HandSplit, ...], ...] = ()
    path: Path = ()  # the node in hand
    field: str | None = None  # the candidate on show

    def options(self) -> dict[str, Any]:
        return {"hand": [split.changed() for split in self.parts], "committee": "single"}

    @property
    def in_hand(self) -> tuple[Any, ...]:
        return self.parts, self.path, self.field

    def usable(self, model: Model, method: TreeMethod) -> Self:
        return self._drawn(method.grower(model.training))[0]

    def after(self, event: Action, model: Model, method: TreeMethod) -> Self:
        match event.action:
            case "start":
                return self.holding(()).but(path=(), field=None)
            case "copy":
                tree = method.fit_tree(model.training).tree
                return self.but(path=())._grafted(hand_splits(tree, model.inputs))
            case "node":
                return self.parse(dict(self) | {"path": event.on, "field": None})
            case "field":
                return self.but(field=model.inputs[event.place_in(model.inputs)].name)
            case "undo":
                undone = self.undone().but(field=None)
                return undone.but(path=undone.usable(model, method).path)
            case "prune" | "split" | "level" | "branch" | "pruned":
                grower = method.grower(model.training)
                drawn = self._drawn(grower)[0]
                return self.but(path=drawn.path)._changed(event, grower, drawn._coded(grower))
        return self

    def show(self, model: Model, method: TreeMethod, typed: Typed) -> list[Block]:
        grower = method.grower(model.training)
        drawn, tree = self._drawn(grower)
        tree.rule = model.rule
        notices = [] if drawn.parts == self.parts else [self._set_aside(drawn, tree)]
        return [*notices, *drawn._picture(model, grower, tree, typed)]

    def _drawn(self, grower: Grower) -> tuple[Self, TreeModel]:
        """The part of the draft that can be grown on these rows, and its tree."""
        possible = [split for split in self.parts if not split.obstacle(grower.cases.inputs)]
        tree = DecisionTree(grower, grow_by_hand(grower, possible))
        children = {visit.path: tree.tree.n_children[visit.node] for visit in tree.walk()}
        path = self.path
        while path not in children:  # its nearest ancestor takes the place of a node that is gone
            path = path[:-1]
        parts = tuple(split for split in possible if children.get(split.path))
        return self.but(parts=parts, path=path), tree

    def _set_aside(self, drawn: Self, tree: TreeModel) -> Notice:
        """Says which splits are not drawn, and why."""
        numbers = {visit.path: visit.number for visit in tree.walk()}
        made = {split.path for split in drawn.parts}
        aside = [split for split in self.parts if split.path not in made]
        reasons = []
        for split in aside:
            if split.path in numbers:
                reason = split.obstacle(tree.inputs) or f"no row has a value of {split.field}"
                reasons.append(f"at node {numbers[split.path]}, {reason}")
            elif split.path[:-1] in made:
                reasons.append(f"below node {numbers[split.path[:-1]]}, a branch has no rows")
        text = (
            f"With these settings, {count(len(aside), 'split')} of your draft cannot be made: "
            f"{listed(reasons, 4)}. What is not drawn is kept, and returns with settings that allow "
            "it, unless you replace that branch."
        )
        return Notice(text=text)

    def _picture(self, model: Model, grower: Grower, tree: TreeModel, typed: Typed) -> list[Block]:
        visits = list(tree.walk())
        paths = [visit.path for visit in visits]
        splits = self._coded(grower)
        shown, sample = paths.index(self.path), _rows_at(self.path, splits, grower)
        tested = None if model.test is None else tree.totals_for(model.test)
        parts = {"training": model.training, "test": model.test}
        scores = ", ".join(_score(tree, rows, part) for part, rows in parts.items() if rows)
        size = count(tree.tree.is_leaf.sum(), "leaf", "leaves")
        note = f"{size}: {scores}. Click a node to work on it."

        candidates = {found.split.field: found for found in grower.candidates(sample)}
        made = splits.get(self.path)
        field = made.field if made else next(iter(candidates), 0)
        names = model.training.names
        field = names.index(self.field) if self.field in names else field
        split = candidates[field].split if field in candidates else None
        split = made if made and made.field == field else split
        tools = {
            "undo": bool(self.past),
            "prune": made is not None,
            "pruning": grower.prunes,
            "candidates": [
                {"field": i, "name": names[i], "figures": figures, "worthwhile": worthwhile}
                for i, (_, figures, worthwhile) in candidates.items()
            ],
            "others": [(i, name) for i, name in enumerate(names) if i not in candidates],
            "editor": form_of(grower, sample, field, split),
            "typed": typed,
        }
        title = f"Node {shown}: {rule_of(visits[shown].rule)}"
        return [
            diagram(tree, visits, tested, note, selected=shown, paths=paths[:MAX_DRAWN]),
            View(kind="node", title=title, data=tools),
            *(grower.working(sample, split) if split else ()),
        ]

    def _coded(self, grower: Grower) -> dict[Path, Split]:
        return {split.path: split.coded(grower.cases.inputs) for split in self.parts}

    def _changed(self, event: Action, grower: Grower, drawn: dict[Path, Split]) -> Self:
        """With another branch at the node in hand."""
        if event.action == "prune":
            return self._grafted([])
        if event.action == "split":
            sample = _rows_at(self.path, drawn, grower)
            return self._grafted([typed_split(event, grower, sample, self.path)])
        return self._grown(event.action, grower, drawn)

    def _grafted(self, splits: list[HandSplit]) -> Self:
        """With these splits in place of the branch in hand."""
        splits = [split for split in self.parts if not self._is_below(split.path)] + splits
        if len(splits) > MAX_SPLITS:
            raise InputError(
                f"That makes {len(splits):,} splits, past the limit of {MAX_SPLITS:,} for a tree "
                "grown by hand. Fit one with a maximum depth, and start from that."
            )
        return self.holding(sorted(splits, key=lambda split: split.path)).but(field=None)

    def _is_below(self, path: Path) -> bool:
        return path[: len(self.path)] == self.path

    def _grown(self, action: str, grower: Grower, drawn: dict[Path, Split]) -> Self:
        """One more level under the node's leaves, or its whole branch afresh."""
        below = list(filter(self._is_below, drawn)) if action == "level" else []
        # Splits that are set aside further down stay, and their nodes are not grown.
        kept = [split for split in self.parts if below and self._is_below(split.path)]
        ends = {
            self.path,
            *((*path, i) for path in below for i in range(count_branches(drawn[path]))),
        }
        added: list[HandSplit] = []
        for path in ends - {split.path for split in kept}:
            sample = _rows_at(path, drawn, grower)
            depth = 1 if action == "level" else max(1, grower.limits.max_depth - len(path))
            grown = grower.grow(sample, depth)
            grown = grower.prune(grown, sample, depth) if action == "pruned" else grown
            added += hand_splits(grown.tree, grower.cases.inputs, path)
        if not added:
            raise InputError(
                "The algorithm would keep no split here: the rows agree, are too few, or gain too "
                "little. You can still make one yourself."
            )
        return self._grafted(kept + added)


def _rows_at(path: Path, splits: dict[Path, Split], grower: Grower) -> NodeRows:
    sample, fractional = grower.root, grower.limits.fractional
    for depth, branch in enumerate(path):
        split = splits[path[:depth]]
        surrogates = grower.surrogates[split.field]
        sample = divide(grower.inputs, sample, split, surrogates, fractional, True)[1][branch]
    return sample


def _score(tree: TreeModel, rows: Cases, part: str) -> str:
    estimates = tree.estimate(rows.x)
    if rows.classes:
        right = np.average(tree.classify(estimates) == rows.y, weights=rows.weights)
        return f"{part} accuracy {percent(right)}"
    error = np.average(np.abs(estimates - rows.y), weights=rows.weights)
    return f"{part} mean absolute error {number(error)}"
