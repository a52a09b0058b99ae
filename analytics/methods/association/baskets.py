"""Baskets as a sparse matrix, and the questions that are put to many of them at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats, Ints
from analytics.kernels import jit, jit_inner
from analytics.methods.numerics.bitsets import ONE, Bits, add, intersect, lowest_bit, size

NO_ITEM = -1  # fills out a row of items
UNWEIGHTED = np.empty(0)
BLOCK = 4096  # baskets turned into bits at a time, which bounds the memory


@dataclass(frozen=True, eq=False)
class Baskets:
    matrix: "scipy.sparse.csc_array"  # baskets by items: True where the basket holds the item
    names: list[str]  # of the items, in alphabetical order
    weights: Floats  # how many times each basket counts; UNWEIGHTED where each counts once

    @classmethod
    def of(cls, baskets: Ints, items: Ints, n: int, names: list[str], weights: Floats) -> Self:
        """From a basket and an item for each purchase. A repeated purchase counts once."""
        places = baskets.astype(np.int32, copy=False), items.astype(np.int32, copy=False)
        matrix = scipy.sparse.csc_array(
            (np.ones(len(items), np.bool_), places), shape=(n, len(names))
        )
        return cls(matrix, names, weights)

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def total(self) -> float:
        return float(self.weights.sum()) if len(self.weights) else float(len(self))

    @cached_property
    def counts(self) -> Floats:
        """How many baskets hold each item."""
        if len(self.weights):
            return self.matrix.T @ self.weights
        return np.diff(self.matrix.indptr).astype(float)

    @property
    def sizes(self) -> Ints:
        """How many items each basket holds."""
        return np.bincount(self.matrix.indices, minlength=len(self))

    def with_items(self, names: list[str]) -> Self:
        """The same baskets, with the items numbered as in `names` and any others left out."""
        found = self.matrix.tocoo()
        items = pd.Index(names, dtype=object).get_indexer(self.names)[found.col]
        known = items >= 0
        return self.of(found.row[known], items[known], len(self), names, self.weights)

    def count(self, antecedents: Ints, consequents: Ints) -> tuple[Floats, Floats]:
        """For each rule, the baskets that hold its antecedent, and those that hold all of it."""
        counts = np.zeros((2, len(consequents)))
        for block, bits in self._blocks():
            _count(bits, self.weights[block], antecedents, consequents, counts)
        return counts[0], counts[1]

    def first_rules(
        self, antecedents: Ints, consequents: Ints, most: int, fields: Sequence[int]
    ) -> Ints:
        """For each basket, the first `most` rules that apply and that each offer another item.

        `fields` numbers the items so that those of one categorical field share a number. A basket
        is offered no item of a field that it has already. -1 stands for no rule.
        """
        chosen, shared = np.full((len(self), most), -1), np.asarray(fields, np.int32)
        for block, bits in self._blocks():
            _first_rules(bits, shared, antecedents, consequents, chosen[block])
        return chosen

    def _blocks(self) -> Iterator[tuple[slice, Bits]]:
        """Each block of baskets as a bit set for each item, and a last one of all its baskets."""
        rows = self.matrix.tocsr()
        for start in range(0, len(self), BLOCK):
            starts = rows.indptr[start : start + BLOCK + 1]
            yield (
                slice(start, start + BLOCK),
                _as_bits(starts, rows.indices, len(self.names)),
            )


@jit
def _as_bits(starts: Ints, items: Ints, n_items: int) -> Bits:
    n = len(starts) - 1
    bits = np.zeros((n_items + 1, (n + 63) // 64), np.uint64)
    for basket in range(n):
        add(bits, n_items, basket)  # so that bits[NO_ITEM] rules no basket out
        for place in range(starts[basket], starts[basket + 1]):
            add(bits, items[place], basket)
    return bits


@jit_inner
def _holding(bits: Bits, items: Ints, found: Bits) -> None:
    """Put in `found` the baskets that hold all these items."""
    intersect(bits[NO_ITEM], bits[items[0]], found)
    for item in items[1:]:
        if item != NO_ITEM:
            intersect(found, bits[item], found)


@jit
def _count(
    bits: Bits, weights: Floats, antecedents: Ints, consequents: Ints, counts: Floats
) -> None:
    found = np.empty(bits.shape[1], np.uint64)
    for rule in range(len(consequents)):
        _holding(bits, antecedents[rule], found)
        counts[0, rule] += size(found, weights)
        intersect(found, bits[consequents[rule]], found)
        counts[1, rule] += size(found, weights)


@jit
def _first_rules(
    bits: Bits, fields: Ints, antecedents: Ints, consequents: Ints, chosen: Ints
) -> None:
    words, most = bits.shape[1], chosen.shape[1]
    taken = np.zeros(bits.shape, np.uint64)  # by field: the baskets that have it or were offered it
    for item in range(len(fields)):
        for place in range(words):
            taken[fields[item], place] |= bits[item, place]
    found, full = np.empty(words, np.uint64), np.zeros(words, np.uint64)
    filled = np.zeros(len(chosen), np.int64)
    for rule in range(len(consequents)):
        _holding(bits, antecedents[rule], found)
        field = fields[consequents[rule]]
        for place in range(words):
            word = found[place] & ~taken[field, place] & ~full[place]
            taken[field, place] |= word
            while word:
                bit = lowest_bit(word)
                basket = 64 * place + bit
                chosen[basket, filled[basket]] = rule
                filled[basket] += 1
                if filled[basket] == most:
                    full[place] |= ONE << np.uint64(bit)
                word &= word - ONE
