"""Finds the frequent item sets by Eclat, a depth-first search that intersects sets of baskets.

It gives the same sets as Apriori, which is in `analytics/teaching/textbook/discover/apriori.py`. It is
written here because no library that Chalkfit uses has it.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.progress import report_progress
from analytics.kernels import jit, jit_inline
from analytics.methods.association.baskets import Baskets
from analytics.methods.numerics.bitsets import add, intersect, size

ROUNDING = 1e-12  # 7 baskets in 100 reach a support of 0.07, although 0.07 * 100 > 7 in floats


class ItemSets(NamedTuple):
    """Item sets of one length."""

    items: Ints  # a row for each set. Any two items stand in the same order in every set
    counts: Floats  # how many baskets hold each set


class Threshold(NamedTuple):
    """A set passes in more than `least` baskets, or in just that many with at most `longest` items."""

    least: float
    longest: int


def frequent_itemsets(
    baskets: Baskets, min_support: float, max_items: int, max_sets: int
) -> tuple[list[ItemSets], float | None]:
    """The frequent sets of one item, of two, and so on.

    Whenever `max_sets` have been found, the threshold rises to leave the commoner half. The second
    result is then the count of baskets above which no set is missing.
    """
    least = max(min_support * baskets.total * (1 - ROUNDING), np.finfo(float).tiny)
    frequent = np.flatnonzero(baskets.counts >= least).astype(np.int32)
    frequent = frequent[np.argsort(-np.diff(baskets.matrix.indptr)[frequent], kind="stable")]
    by_item = baskets.matrix[:, frequent]
    by_basket = by_item.tocsr()
    # Unsigned numbers are quicker as indices, since they cannot count from the end.
    places = by_item.indptr, by_item.indices, by_basket.indptr, by_basket.indices
    lists = tuple(values.astype(np.uint32) for values in places)

    # A longer set than this has more than `max_sets` subsets.
    width = min(max_items, max_sets.bit_length() + 1)
    items = np.empty((max_sets, width), np.int32)
    counts, lengths = np.empty(max_sets), np.empty(max_sets, np.int8)
    threshold, root, n = Threshold(least, width), 0, 0
    while True:
        root, n = _search(lists, baskets.weights, *threshold, root, n, items, counts, lengths)
        if root == len(frequent):
            break
        report_progress(root / len(frequent), "Too many item sets: raising the support")
        threshold = _median_threshold(counts, lengths)
        # The root that was under way starts again.
        kept = np.flatnonzero(_passes(counts, lengths, *threshold) & (items[:, 0] < root))
        n = len(kept)
        items[:n], counts[:n], lengths[:n] = items[kept], counts[kept], lengths[kept]

    levels = [ItemSets(frequent[:, None], baskets.counts[frequent])]
    for length in range(2, lengths[:n].max(initial=1) + 1):
        own = np.flatnonzero(lengths[:n] == length)
        levels.append(ItemSets(frequent[items[own, :length]], counts[own]))
    return levels, threshold.least if threshold != (least, width) else None


def _median_threshold(counts: Floats, lengths: Ints) -> Threshold:
    """The lowest threshold that at most half of these sets pass."""
    half = len(counts) // 2
    median = -np.partition(-counts, half)[half]
    passing = (counts > median).sum() + np.bincount(lengths[counts == median]).cumsum()
    return Threshold(float(median), int(np.searchsorted(passing, half, "right")) - 1)


@jit_inline
def _is_frequent(count: float, length: int, least: float, longest: int) -> bool:
    return (count > least) | ((count == least) & (length <= longest))


_passes = _is_frequent.py_func  # type: ignore[attr-defined]  # the same test, for whole arrays


@jit
def _search(
    lists: tuple[Ints, ...], weights: Floats, least: float, longest: int, first_root: int, n: int,
    items: Ints, counts: Floats, lengths: Ints,
) -> tuple[int, int]:  # fmt: skip
    """Add frequent sets to the `n` in `items`. Gives the root at which it ran out of room, and `n`.

    Items are numbered from the commonest, and a set's root is its rarest item. The bit sets under
    a root cover only the baskets that hold it, so they are short.
    """
    item_starts, item_baskets, basket_starts, basket_items = lists
    n_items, width = len(item_starts) - 1, items.shape[1]
    path = np.zeros(width, np.int32)
    n_branches, visited = np.zeros(width, np.int64), np.zeros(width, np.int64)
    for root in range(first_root, n_items):
        holders = item_baskets[item_starts[root] : item_starts[root + 1]]
        words = (len(holders) + 63) // 64
        own_weights = np.empty(len(holders) if len(weights) else 0)
        pairs, together = np.zeros((root, words), np.uint64), np.zeros(root, np.int32)
        for place, basket in enumerate(holders):
            if len(weights):
                own_weights[place] = weights[basket]
            for entry in range(basket_starts[basket], basket_starts[basket + 1]):
                partner = basket_items[np.uint32(entry)]
                if partner == root:
                    break
                add(pairs, partner, place)
                together[partner] += 1

        # At each depth: the items that can extend the path, with their baskets and their counts.
        branch_items = np.empty((width, root), np.int32)
        branch_counts = np.empty((width, root))
        branch_bits = np.empty((width, root, words), np.uint64)
        path[0], depth, n_branches[1], visited[1] = root, 1, 0, 0
        for item in range(root):
            count = float(together[item])
            if count and len(weights):
                count = size(pairs[item], own_weights)
            if _is_frequent(count, 2, least, longest):
                new = n_branches[1]
                branch_items[1, new], branch_counts[1, new] = item, count
                intersect(pairs[item], pairs[item], branch_bits[1, new])
                n_branches[1] += 1

        while depth:
            branch = visited[depth]
            if branch == n_branches[depth]:
                depth -= 1
                continue
            if n == len(counts):
                return root, n
            visited[depth] += 1
            path[depth] = branch_items[depth, branch]
            for place in range(depth + 1):
                items[n, place] = path[place]
            counts[n], lengths[n] = branch_counts[depth, branch], depth + 1
            n += 1
            if depth + 1 == width:
                continue
            new = 0
            for other in range(branch):
                both = branch_bits[depth + 1, new]
                intersect(branch_bits[depth, branch], branch_bits[depth, other], both)
                count = size(both, own_weights)
                if _is_frequent(count, depth + 2, least, longest):
                    branch_items[depth + 1, new] = branch_items[depth, other]
                    branch_counts[depth + 1, new] = count
                    new += 1
            depth += 1
            n_branches[depth], visited[depth] = new, 0
    return n_items, n
