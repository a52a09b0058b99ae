"""Association rules, by Agrawal and Srikant's Apriori.

The support of a set of items is the share of baskets that hold them all. No set has more support
than any of its subsets, so the search grows sets by one item at a time, and counts only those whose
subsets were all frequent. For a rule A -> c, confidence = support(A and c) / support(A), and
lift = confidence / support(c). `baskets` is a list of sets of items.
"""

from collections.abc import Iterator
from itertools import combinations

Items = frozenset[str]


def support(items: Items, baskets: list[set[str]]) -> float:
    return sum(items <= basket for basket in baskets) / len(baskets)


def candidates(frequent: set[Items]) -> set[Items]:
    """The sets with one item more, all of whose subsets are frequent."""
    joined = {a | b for a, b in combinations(frequent, 2) if len(a | b) == len(a) + 1}
    return {items for items in joined if all(items - {item} in frequent for item in items)}


def apriori(baskets: list[set[str]], min_support: float, max_items: int) -> dict[Items, float]:
    """The support of every frequent set."""
    supports: dict[Items, float] = {}
    level = {frozenset([item]) for basket in baskets for item in basket}
    for _ in range(max_items):
        counted = {items: support(items, baskets) for items in level}
        frequent = {items: share for items, share in counted.items() if share >= min_support}
        supports |= frequent
        level = candidates(set(frequent))
    return supports


def rules(
    supports: dict[Items, float], min_confidence: float
) -> Iterator[tuple[Items, str, float, float, float]]:
    """Yield each rule's antecedent, consequent, support, confidence and lift."""
    for items, share in supports.items():
        for consequent in items:
            if antecedent := items - {consequent}:
                confidence = share / supports[antecedent]
                if confidence >= min_confidence:
                    lift = confidence / supports[frozenset([consequent])]
                    yield antecedent, consequent, share, confidence, lift
