"""A tree on two fields, drawn twice: as regions of the plane, and as a diagram."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints, Mask
from analytics.teaching.stage.clouds import EDGE, Cloud, Fields, trained
from analytics.teaching.stage.marks import Boxes, Label, Mark, Segments
from analytics.teaching.stage.pictures import Axis, Panel
from analytics.teaching.textbook.predict.pruning import Children, leaves_under

MOST_LABELLED = 8  # leaves; a larger diagram has no words


class Cut(NamedTuple):
    field: int
    value: float  # values up to this go left


@dataclass(frozen=True)
class PlaneTree:
    """Nodes are numbered level by level. A method that takes `children` draws just that much."""

    cloud: Cloud
    children: Children
    cuts: dict[int, Cut]

    @classmethod
    def grown(cls, cloud: Cloud, depth: int, smallest_leaf: int = 1) -> Self:
        """By the CART of the Build tab, unpruned."""
        limits = {"minimum_as": "rows", "min_parent": 0, "min_child": smallest_leaf, "min_gain": 0}
        model: Any = trained(
            "cart", cloud.xy, cloud.labels, max_depth=depth, prune=False, surrogates=0, **limits
        )
        tree, children, cuts, queue = model.tree, {}, {}, [0]
        for node, own in enumerate(queue):
            if not tree.is_leaf[own]:
                split = tree.splits(own)[0]
                children[node] = len(queue), len(queue) + 1
                cuts[node] = Cut(int(split.field), float(split.cuts[0]))
                queue += tree.children(own)
        return cls(cloud, children, cuts)

    @cached_property
    def corners(self) -> Floats:
        """Each node's region: nodes by low and high corner by field."""
        corners = np.tile([[-np.inf] * 2, [np.inf] * 2], (2 * len(self.children) + 1, 1, 1))
        for node, (left, right) in self.children.items():
            field, value = self.cuts[node]
            corners[[left, right]] = corners[node]
            corners[left, 1, field] = corners[right, 0, field] = value
        return corners

    @cached_property
    def depths(self) -> Ints:
        depths = np.zeros(len(self.corners), np.int64)
        for node, pair in self.children.items():
            depths[list(pair)] = depths[node] + 1
        return depths

    def counts_in(self, cloud: Cloud) -> Floats:
        """Nodes by classes."""
        low, high = self.corners[:, :1], self.corners[:, 1:]
        within: Mask = np.asarray(((cloud.xy > low) & (cloud.xy <= high)).all(axis=2))
        return within @ np.eye(2)[cloud.labels]

    @cached_property
    def counts(self) -> Floats:
        return self.counts_in(self.cloud)

    def errors_in(self, cloud: Cloud) -> Floats:
        """The rows that each node would get wrong as a leaf."""
        counts = self.counts_in(cloud)
        return counts[np.arange(len(counts)), 1 - self.counts.argmax(axis=1)]

    def first(self, splits: int) -> Children:
        return dict(list(self.children.items())[:splits])

    def question(self, node: int, fields: Fields, between: str = " ") -> str:
        field, value = self.cuts[node]
        scale = (fields.across, fields.up)[field]
        return f"{scale.name}{between}≤ {scale.text(value)}"

    def regions(self, children: Children, marked: int | None = None) -> list[Mark]:
        """A leaf is the deeper in colour, the purer it is."""
        corners, leaves = self.corners.clip(-EDGE, EDGE), leaves_under(0, children)
        counts = self.counts[leaves]
        lead = np.ptp(counts, axis=1) / counts.sum(axis=1).clip(1)
        colours = {"colour": counts.argmax(axis=1), "opacity": 0.04 + 0.28 * lead}
        ends = corners[list(children)]
        for end, node in zip(ends, children, strict=True):
            end[:, self.cuts[node].field] = self.cuts[node].value
        widths = [4 if node == marked else 1.2 for node in children]
        return [
            Boxes(*corners[leaves].reshape(-1, 4).T, **colours),
            Segments(*ends.reshape(-1, 4).T, width=widths),
        ]

    def diagram(self, children: Children, fields: Fields, marked: int | None = None) -> Panel:
        """Each node is a bar of its classes' shares. It stays in place as the tree grows."""
        order = leaves_under(0, self.children)
        x = np.zeros(len(self.corners))
        x[order] = np.arange(len(order)) + 0.5
        for node, pair in reversed(self.children.items()):
            x[node] = x[list(pair)].mean()
        y, levels = -self.depths.astype(float), max(int(self.depths.max()), 1)
        parents, nodes = np.repeat(list(children), 2).astype(int), [0]
        nodes += [child for pair in children.values() for child in pair]
        counts, half = self.counts[nodes], 0.025 * (levels + 0.6)
        left, top, bottom = x[nodes] - 0.42, y[nodes] + half, y[nodes] - half
        middle = left + 0.84 * counts[:, 0] / counts.sum(axis=1).clip(1)
        widths = np.where(parents == marked, 4.5, 1.2)
        colours = np.where(parents == marked, "ink", "muted")
        marks: list[Mark] = [
            Segments(
                x[parents], y[parents], x[nodes[1:]], y[nodes[1:]], colour=colours, width=widths
            ),
            Boxes(left, bottom, left + 0.84, top, colour="faint"),
            Boxes(left, bottom, np.where(counts.any(axis=1), middle, left), top, colour=0),
            Boxes(middle, bottom, np.where(counts.any(axis=1), left + 0.84, middle), top, colour=1),
        ]
        is_small = len(order) <= MOST_LABELLED and levels <= 4
        for node in nodes:
            if node in children and is_small:
                text, room = self.question(node, fields, "\n"), max(1.9, len(order) / 3)
                style: Any = {"backed": True, "bold": node == marked, "room": room}
                marks.append(Label(x[node], y[node] - half, text, side="below", **style))
            elif is_small:
                rows = f"{self.counts[node].sum():.0f}"
                marks.append(Label(x[node], y[node] - half, rows, side="below", colour="muted"))
        across, down = Axis(0, len(order)), Axis(-levels * 1.14 - 0.05, 2 * half)
        return Panel("The tree", across, down, marks, note="yes goes left" * is_small, bare=True)
