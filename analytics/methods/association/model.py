"""The rules that were found, their figures, and what they recommend."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Notice
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.association.baskets import NO_ITEM, UNWEIGHTED, Baskets
from analytics.methods.association.layouts import BasketLayout
from analytics.methods.association.measures import ALPHA, RuleCounts
from analytics.methods.association.rules import AssociationRules
from analytics.withheld import withheld
from analytics.words import count, listed, quoted

NO_RULE = "no rule: a common item"


class ItemCounts(NamedTuple):
    """All that recommending needs of the training baskets."""

    names: list[str]
    counts: Floats
    total: float


class BasketModel(Model):
    def __init__(
        self,
        training: Cases,
        layout: BasketLayout,
        baskets: Baskets,
        held_out: Baskets | None,
        rules: AssociationRules,
        n_recommended: int,
    ) -> None:
        super().__init__(training)
        self.layout, self.baskets, self.held_out = layout, baskets, held_out
        self.rules, self.n_recommended = rules, n_recommended

    @property
    def size(self) -> str:
        return count(len(self.rules.antecedents), "rule")

    @property
    def fields_used(self) -> tuple[str, ...]:
        return tuple(field.name for field in self.layout.fields)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every rule and item, of which the report has only the first."""
        return {"Rules": self.rule_table(self.rules), "Items": self.item_table()}

    def scoring_state(self) -> dict[str, Any]:
        items = ItemCounts(self.baskets.names, self.baskets.counts, self.baskets.total)
        return super().scoring_state() | {"baskets": items} | withheld("held_out")

    def rule_table(self, rules: AssociationRules) -> pd.DataFrame:
        counts = rules.counts(self.baskets)
        columns = {
            "If": self._in_words(rules.antecedents),
            "Then": self._in_words(rules.consequents[:, None]),
            "Support": counts.support,
            "Confidence": counts.confidence,
            "Lift": counts.lift,
            "Antecedent support": counts.antecedent / counts.total,
            "Leverage": counts.leverage,
            "Conviction": counts.conviction,
            "Baskets": counts.both,
            "Redundant": rules.redundant,
            "p": counts.p,
            "Adjusted p": rules.adjusted_p,
        }
        if self.held_out:
            again = counted(self.held_out, rules.antecedents, rules.consequents)
            columns["Held-out baskets"] = again.both
            columns["Held-out confidence"] = again.confidence
            columns["Held-out lift"] = again.lift
            columns["Holds"] = again.p < ALPHA
        return pd.DataFrame(columns, copy=False)

    def item_table(self) -> pd.DataFrame:
        order = np.argsort(-self.baskets.counts, kind="stable")
        counts, names = self.baskets.counts[order], self._in_words(order[:, None])
        columns = {"Baskets": counts, "Support": counts / self.baskets.total}
        return pd.DataFrame(columns, pd.Index(names, name="Item"))

    def _in_words(self, items: Ints) -> pd.api.extensions.ExtensionArray:
        """Each row of items as "bread, butter"."""
        is_item = items != NO_ITEM
        names = pa.array(self.baskets.names, pa.large_string()).take(items[is_item])
        lists = pa.LargeListArray.from_arrays(np.append(0, is_item.sum(axis=1).cumsum()), names)
        return pd.array(pc.binary_join(lists, pa.scalar(", ", pa.large_string())), dtype="str")

    def items_named(self, typed: str | list[str]) -> list[int]:
        """The items in a list, or in text with commas between them. Capitals do not matter."""
        places = {name.lower(): item for item, name in enumerate(self.baskets.names)}
        places |= {name: item for item, name in enumerate(self.baskets.names)}
        parts = typed.split(";" if ";" in typed else ",") if isinstance(typed, str) else typed
        words, items = [str(part) for part in parts if str(part).strip()], []
        while words:
            # The longest name is taken first, since a name may hold commas.
            names = [",".join(words[:end]).strip() for end in range(1, min(len(words), 6) + 1)]
            found = [places.get(name, places.get(name.lower())) for name in names]
            end = max((end for end, item in enumerate(found, 1) if item is not None), default=0)
            if not end:
                near = [name for name in self.baskets.names if names[0].lower() in name.lower()]
                hint = f" Did you mean {listed(map(quoted, near), 4, 'or')}?" if near else ""
                raise InputError(f"No training basket holds {quoted(names[0])}.{hint}")
            items.append(found[end - 1] or 0)
            words = words[end:]
        return sorted(set(items))

    def recommend(self, items: str | list[str], most: int = 5) -> pd.DataFrame:
        """What to offer with one basket: Item, Confidence, Lift and Because, best first."""
        own = np.array(self.items_named(items), np.int32)
        basket = Baskets.of(np.zeros_like(own), own, 1, self.baskets.names, UNWEIGHTED)
        offers, chosen = self._offers(basket, most)
        return offers.iloc[chosen[chosen >= 0]].reset_index(drop=True)

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        """For each row, the recommendations for its basket, and how many of its items are new."""
        read, places = self._read(data)
        baskets = read.with_items(self.baskets.names)
        offers, chosen = self._offers(baskets, self.n_recommended)
        offers.columns = pd.Index(["recommendation", "confidence", "lift", "because"])
        ranks = [
            offers.reindex(rules[places]).add_suffix(f"_{rank}").reset_index(drop=True)
            for rank, rules in enumerate(chosen.T, 1)
        ]
        unknown = read.sizes - baskets.sizes
        return pd.concat(ranks, axis=1).assign(unknown_items=unknown[places])

    def notices_on(self, data: Dataset) -> list[Notice]:
        if not (new := sorted(set(self._read(data)[0].names) - set(self.baskets.names))):
            return []
        text = (
            f"The recommendations ignore {count(len(new), 'item')} that no training basket held: "
            f"{listed(map(quoted, new), 4)}."
        )
        return [Notice(text=text, warning=True)]

    def _read(self, data: Dataset) -> tuple[Baskets, Ints]:
        rows = self.recipe.transform(data, [*self.layout.keys, *self.fields_used])
        return self.layout.read(rows, weighted=False, known=self.baskets.names)

    def _offers(self, baskets: Baskets, most: int) -> tuple[pd.DataFrame, Ints]:
        """The rules that some basket uses, and for each basket its rows of that table, or -1.

        Rules beyond chance come first and then others with a lift above 1, each by confidence.
        The commonest items fill any gaps.
        """
        counts = self.rules.counts(self.baskets)
        useful = np.flatnonzero(~self.rules.redundant & (counts.lift > 1))
        by = (-counts.both, -counts.lift, -counts.confidence, self.rules.adjusted_p >= ALPHA)
        useful = useful[np.lexsort([key[useful] for key in by])]
        common = np.argsort(-self.baskets.counts, kind="stable")
        nothing = np.full((len(common), self.rules.antecedents.shape[1]), NO_ITEM, np.int32)
        antecedents = np.vstack([self.rules.antecedents[useful], nothing])
        consequents = np.append(self.rules.consequents[useful], common).astype(np.int32)
        shares = self.baskets.counts / self.baskets.total
        confidence = np.append(counts.confidence[useful], shares[common])

        exclusive = self.layout.exclusive(self.baskets.names)
        chosen = baskets.first_rules(antecedents, consequents, most, exclusive)
        used = np.unique(chosen[chosen >= 0])
        offers = pd.DataFrame(
            {
                "Item": self._in_words(consequents[used, None]),
                "Confidence": confidence[used],
                "Lift": confidence[used] / shares[consequents[used]],
                "Because": self._in_words(antecedents[used]),
            }
        )
        offers.loc[used >= len(useful), "Because"] = NO_RULE
        return offers, np.where(chosen >= 0, np.searchsorted(used, chosen), -1)

    def estimate(self, x: Floats) -> Floats:
        raise InputError(
            "Association rules recommend items, and estimate no target. Use predict()."
        )


def counted(baskets: Baskets, antecedents: Ints, consequents: Ints) -> RuleCounts:
    """Any rules' counts in any baskets."""
    antecedent, both = baskets.count(antecedents, consequents)
    return RuleCounts(both, antecedent, baskets.counts[consequents], baskets.total)
