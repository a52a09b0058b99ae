"""Makes rules of frequent item sets: each item of a set in turn is the consequent of the others."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.methods.association.baskets import NO_ITEM, Baskets
from analytics.methods.association.itemsets import ROUNDING, ItemSets
from analytics.methods.association.measures import RuleCounts, rules_tried

Ranking = Literal["lift", "confidence", "support", "leverage"]


class AssociationRules(NamedTuple):
    """Each array has a row for each rule."""

    antecedents: Ints  # items in rising order, then NO_ITEM
    consequents: Ints
    both: Floats  # how many baskets hold the whole rule
    antecedent_counts: Floats
    redundant: Mask  # whether a part of the antecedent has as high a confidence
    adjusted_p: Floats

    def take(self, rows: Ints) -> "AssociationRules":
        return AssociationRules._make(values[rows] for values in self)

    def counts(self, baskets: Baskets) -> RuleCounts:
        """`baskets` are those that the rules were found in."""
        consequent = baskets.counts[self.consequents]
        return RuleCounts(self.both, self.antecedent_counts, consequent, baskets.total)


class _Level(NamedTuple):
    """Every rule of one length. The arrays are sets by the place of the consequent in the set."""

    sets: ItemSets
    subsets: Ints  # the set without that item, as a row of the level before
    antecedent_counts: Floats
    best: Floats  # the highest confidence of the rule and of those that drop items from it
    redundant: Mask


def best_rules(
    baskets: Baskets,
    itemsets: list[ItemSets],
    min_confidence: float,
    max_items: int,
    ranking: Ranking,
    max_rules: int,
) -> tuple[AssociationRules, int]:
    """The best `max_rules` rules, best first, and how many pass in all."""
    width, n_items, n_passing = max(len(itemsets) - 1, 1), len(itemsets[0].counts), 0
    no_items, no_counts = np.empty((0, width), np.int32), np.empty(0)
    rules = AssociationRules(
        no_items, no_items[:, 0], no_counts, no_counts, no_counts > 0, no_counts
    )
    for shorter, level in _levels(itemsets, baskets.total):
        items, both = level.sets
        least = min_confidence * (1 - ROUNDING) * level.antecedent_counts
        rows, places = np.nonzero(both[:, None] >= least)
        n_passing += len(rows)
        consequent = baskets.counts[items[rows, places]]
        counts = RuleCounts(
            both[rows], level.antecedent_counts[rows, places], consequent, baskets.total
        )
        if len(rows) > max_rules:
            kept = _ranked(counts, ranking, max_rules)
            rows, places, counts = rows[kept], places[kept], counts.take(kept)

        length = items.shape[1]
        others = _other_places(length)[places]
        antecedents = np.full((len(rows), width), NO_ITEM, np.int32)
        antecedents[:, : length - 1] = np.sort(items[rows[:, None], others], axis=1)
        parents, tried = (
            level.subsets[rows[:, None], others],
            rules_tried(n_items, length, max_items),
        )
        new = (
            antecedents,
            items[rows, places],
            counts.both,
            counts.antecedent,
            level.redundant[rows, places],
            _adjusted_p(counts, tried, shorter, parents, places),
        )
        rules = AssociationRules._make(map(np.concatenate, zip(rules, new, strict=True)))
        if len(rules.both) > max_rules:
            rules = rules.take(np.sort(_ranked(rules.counts(baskets), ranking, max_rules)))
    return rules.take(_ranked(rules.counts(baskets), ranking, max_rules)), n_passing


def _ranked(counts: RuleCounts, ranking: Ranking, most: int) -> Ints:
    """The best rules. Ties go to the higher confidence, then support, then the earlier rule."""
    measure = getattr(counts, ranking)
    rows = np.arange(len(measure))
    if len(rows) > most:  # most need no sorting
        rows = np.flatnonzero(measure >= np.partition(measure, -most)[-most])
    return rows[np.lexsort((-counts.both[rows], -counts.confidence[rows], -measure[rows]))[:most]]


def _other_places(length: int) -> Ints:
    """Row j lists the places in a set other than j."""
    places = np.arange(length - 1)
    return places + (places >= np.arange(length)[:, None])


def _levels(itemsets: list[ItemSets], total: float) -> Iterator[tuple[_Level, _Level]]:
    """Each level from two items up, after the level before it."""
    singles = itemsets[0]
    nothing = np.zeros(singles.items.shape, np.int32)
    shorter = _Level(singles, nothing, nothing + total, nothing - 1.0, nothing > 0)
    for sets in itemsets[1:]:
        length, subsets = sets.items.shape[1], _subsets(sets.items, shorter.sets.items)
        antecedent_counts = shorter.sets.counts[subsets]
        confidence = sets.counts[:, None] / antecedent_counts
        general = np.full(confidence.shape, -1.0)
        for dropped, others in enumerate(_other_places(length)):
            general[:, others] = np.maximum(general[:, others], shorter.best[subsets[:, dropped]])
        redundant = general >= confidence * (1 - ROUNDING)
        level = _Level(sets, subsets, antecedent_counts, np.maximum(general, confidence), redundant)
        yield shorter, level
        shorter = level


def _subsets(sets: Ints, shorter: Ints) -> Ints:
    """For each set and each of its items, the row of `shorter` that is the set without that item.

    A set's key is the sum of a random number for each item, so dropping an item is a subtraction.
    """
    random = np.random.default_rng(0)
    while True:
        item_keys = random.integers(0, 2**64, shorter.max() + 1, np.uint64)
        index = pd.Index(item_keys[shorter].sum(axis=1))
        if index.is_unique:  # all but certain, and it makes every look-up exact
            keys = item_keys[sets]
            without = keys.sum(axis=1, keepdims=True) - keys
            return np.asarray(index.get_indexer(without.ravel()), np.int32).reshape(sets.shape)


def _adjusted_p(
    counts: RuleCounts, tried: float, shorter: _Level, parents: Ints, places: Ints
) -> Floats:
    """Tests the rule, and each If item among the baskets with the others, and takes the largest p.

    Without the second kind of test, any item added to a true rule would make another that passes.
    `parents` has each rule's set without each If item, and `places` the place of its consequent.
    """
    p = counts.p * tried
    for dropped in range(parents.shape[1] if parents.shape[1] > 1 else 0):
        rows = np.flatnonzero(p < 1)
        parent, place = parents[rows, dropped], places[rows] - (dropped < places[rows])
        within = counts.take(rows)._replace(
            consequent=shorter.sets.counts[parent], total=shorter.antecedent_counts[parent, place]
        )
        p[rows] = np.maximum(p[rows], within.p * tried)
    return np.minimum(p, 1)
