"""Rows that must stay together when a table is divided: those of one group, or of one date."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats, Ints, Mask

ALWAYS_TRAINS = 2**30  # the fold of rows that are never held out; above every real fold
MAX_MOVABLE = 500  # groups; moving any but the largest would change little
MAX_MOVES = 50


@dataclass(frozen=True, eq=False)
class Grouping:
    """Methods take `rows`, which are places in the table, and a class for each of those rows."""

    codes: Ints  # the group of every row of the table, numbered from 0 in sorted order
    by_date: bool = False  # whether the groups are dates, which also stay in order

    def divides(self, rows: Ints) -> bool:
        """Whether these rows hold more than one group."""
        return bool(len(rows) and np.ptp(self.codes[rows]))

    def deal(self, rows: Ints, classes: Ints, shares: Sequence[float], seed: int) -> Ints:
        """A part for each row, in about these shares. With too few groups, the last parts are empty."""
        is_present = np.bincount(self.codes[rows]) > 0
        groups = (is_present.cumsum() - 1)[self.codes[rows]]
        wanted = np.array(shares[: is_present.sum()], np.float64)
        wanted /= wanted.sum()
        if self.by_date:
            return cut_in_order(np.bincount(groups), wanted)[groups]
        return _dealt_at_random(groups, classes, wanted, seed)[groups]

    def folds(self, rows: Ints, classes: Ints, count: int, seed: int) -> Ints:
        """A fold for each row. By date, fold 0 is the latest, and the earliest rows always train."""
        parts = self.deal(rows, classes, [1] * (count + self.by_date), seed)
        return np.where(parts, parts.max() - parts, ALWAYS_TRAINS) if self.by_date else parts

    def learns_from(self, folds: Ints, fold: int) -> Mask:
        """The rows that train the model which `fold` judges: the others, or the earlier ones."""
        return np.asarray(folds > fold if self.by_date else folds != fold)


def cut_in_order(sizes: Ints, shares: Floats) -> Ints:
    """A part for each of some consecutive blocks of rows, and at least one block for each part."""
    middles = (sizes.cumsum() - sizes / 2) / max(sizes.sum(), 1)
    cuts, earlier = np.searchsorted(middles, shares.cumsum()[:-1]), np.arange(1, len(shares))
    spare = np.maximum.accumulate((cuts - earlier).clip(0, len(sizes) - len(shares)))
    return np.searchsorted(earlier + spare, np.arange(len(sizes)), side="right")


def _dealt_at_random(groups: Ints, classes: Ints, shares: Floats, seed: int) -> Ints:
    """A part for each group, with every class near the same share in each part.

    scikit-learn's StratifiedGroupKFold makes only equal parts, and loops over the groups in Python.
    """
    sizes, totals = np.bincount(groups), np.bincount(classes)
    rarity = np.argsort(np.argsort(totals, kind="stable"))
    strata = np.full(len(sizes), len(totals))  # the rarest class that each group holds
    np.minimum.at(strata, groups, rarity[classes])

    # Within a stratum the groups are shuffled, but any that would swamp a part go first, to train.
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    is_small = sizes <= shares.min() * len(groups) / 2
    order = shuffled[np.argsort((2 * strata + is_small)[shuffled], kind="stable")]
    stratum_sizes, own = np.bincount(strata, sizes), strata[order]
    middles = (
        sizes[order].cumsum() - sizes[order] / 2 - (stratum_sizes.cumsum() - stratum_sizes)[own]
    )
    parts = np.empty(len(sizes), np.int64)
    parts[order] = np.digitize(middles / stratum_sizes[own], shares.cumsum()[:-1])

    movable = shuffled[np.argsort(-sizes[shuffled], kind="stable")[:MAX_MOVABLE]]
    place = np.full(len(sizes), len(movable))
    place[movable] = np.arange(len(movable))
    counts = _crosstab(place[groups], classes, len(movable) + 1)[:-1]
    excess = _crosstab(parts[groups], classes, len(shares)) - np.outer(shares, totals)
    scale = np.sqrt(totals.clip(1))  # as in a chi-square
    parts[movable] = _evened(parts[movable], counts / scale, excess / scale)
    return parts


def _evened(parts: Ints, counts: Floats, excess: Floats) -> Ints:
    """Move one group at a time, first to fill empty parts, then while the squared excess falls.

    `counts` is groups by classes. `excess` is parts by classes: the rows had, less those wanted.
    """
    every, squares = np.arange(len(parts)), (counts**2).sum(axis=1)
    for _ in range(MAX_MOVES + len(excess)):
        members, overlap = np.bincount(parts, minlength=len(excess)), counts @ excess.T
        change = overlap + (squares - overlap[every, parts])[:, None]  # groups by new parts
        change[members[parts] == 1] = np.inf
        if not members.all():
            change[:, members > 0] = np.inf
        group, part = divmod(int(change.argmin()), len(excess))
        if members.all() and change[group, part] > -1e-9:
            break
        excess[parts[group]] -= counts[group]
        excess[part] += counts[group]
        parts[group] = part
    return parts


def _crosstab(codes: Ints, classes: Ints, size: int) -> Ints:
    width = int(classes.max()) + 1
    return np.bincount(codes * width + classes, minlength=size * width).reshape(size, width)
