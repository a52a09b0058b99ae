"""What the rules say: headline figures, the rules to explore, and the commonest items."""

import numpy as np
import pandas as pd

from analytics.base.report import Block, Chart, Format, Report, Score, Series, Table, View
from analytics.methods.association.baskets import NO_ITEM
from analytics.methods.association.measures import ALPHA
from analytics.methods.association.model import BasketModel
from analytics.methods.association.rules import AssociationRules
from analytics.words import count, number, percent

MAX_EXPLORED, MAX_LISTED, MAX_BARS = 10_000, 500, 20
FORMATS: dict[str, Format] = {
    "Support": "percent",
    "Antecedent support": "percent",
    "Confidence": "percent",
    "Held-out confidence": "percent",
    "Leverage": "fine",
    "Adjusted p": "p",
}


def describe(model: BasketModel) -> Report:
    baskets, rules = model.baskets, model.rules
    is_firm = ~rules.redundant & (rules.adjusted_p < ALPHA)
    # Those beyond chance lead and the redundant come last. If some must go, the rarest do.
    kept = np.sort(np.lexsort((-rules.both, ~is_firm, rules.redundant))[:MAX_EXPLORED])
    shown = rules.take(kept[np.lexsort((~is_firm[kept], rules.redundant[kept]))])
    table = model.rule_table(shown)
    held_out = {"test": model.held_out.total} if model.held_out else {}
    scores = [
        Score(name="Rules", values={"train": len(is_firm)}, format="count"),
        Score(name="Not redundant", values={"train": (~rules.redundant).sum()}, format="count"),
        Score(name="Beyond chance", values={"train": is_firm.sum()}, format="count"),
        Score(name="Baskets", values=held_out | {"train": baskets.total}, format="count"),
    ]
    sections: dict[str, list[Block]] = {}
    if len(table):
        listed = table[~table["Redundant"]].drop(columns=["Redundant", "p"]).head(MAX_LISTED)
        note = f"The first {MAX_LISTED} at most, with those beyond chance first and none redundant."
        listed = listed.set_index(["If", "Then"])
        sections["Rules"] = [_explorer(model, shown, table)]
        sections["Table"] = [Table.of("Leading rules", listed, formats=FORMATS, note=note)]
    return Report(
        scores=scores,
        readings=_readings(model, table, int(is_firm.sum())),
        sections=sections | {"Items": _items(model)},
    )


def _readings(model: BasketModel, table: pd.DataFrame, n_firm: int) -> list[str]:
    baskets = model.baskets
    sizes = (
        f"The {count(baskets.total, 'training basket')} hold "
        f"{number(baskets.counts.sum() / baskets.total, 2)} items on average, "
        f"of {len(baskets.names):,} in all."
    )
    if baskets.sizes.max() < 2:
        return ["No basket holds two items: check the layout, the basket and the inputs.", sizes]
    if table.empty:
        return ["No rule passes: lower the minimum support or the minimum confidence.", sizes]
    if not n_firm:
        return ["Chance could give any of these rules, considering how many were tried.", sizes]
    first = table.iloc[0]
    readings = [
        f"Of the baskets with {first['If']}, {percent(first['Confidence'])} also hold "
        f"{first['Then']}, against {percent(first['Confidence'] / first['Lift'])} of all baskets.",
        f"That is a lift of {number(first['Lift'], 3)}.",
    ]
    if model.held_out:
        holds = table["Holds"].head(n_firm)
        which = f"first {len(holds):,} rules" if len(holds) < n_firm else count(n_firm, "rule")
        readings.append(
            f"Of the {which} beyond chance, {holds.sum():,} "
            f"{'holds' if holds.sum() == 1 else 'hold'} on the held-out baskets."
        )
    return [*readings, sizes]


def _explorer(model: BasketModel, rules: AssociationRules, table: pd.DataFrame) -> View:
    """Items are numbered, so that each name is sent once."""
    used = np.setdiff1d(np.append(rules.antecedents, rules.consequents), NO_ITEM)
    lengths = (rules.antecedents != NO_ITEM).sum(axis=1)
    antecedents = np.searchsorted(used, rules.antecedents).tolist()
    figures = table.drop(columns=["If", "Then"]).astype(float)
    data = {
        "items": [model.baskets.names[item] for item in used],
        "counts": model.baskets.counts[used],
        "total": model.baskets.total,
        "alpha": ALPHA,
        "antecedents": [items[:n] for items, n in zip(antecedents, lengths, strict=True)],
        "consequents": np.searchsorted(used, rules.consequents),
        "figures": {
            name: [float(f"{value:.8g}") for value in values] for name, values in figures.items()
        },
    }
    note = ""
    if len(table) < len(model.rules.both):
        note = (
            f"These are {len(table):,} of the {len(model.rules.both):,} rules: those beyond "
            "chance, then the commonest, and the redundant last. The download has all the rules."
        )
    return View(kind="basket_rules", title="", data=data, note=note)


def _items(model: BasketModel) -> list[Block]:
    items = model.item_table()
    top, baskets = items.head(MAX_BARS), model.baskets
    weights = baskets.weights if len(baskets.weights) else None
    sizes = np.bincount(baskets.sizes, weights)
    found = np.flatnonzero(sizes)
    note = f"The commonest {MAX_EXPLORED:,}." if len(items) > MAX_EXPLORED else ""
    return [
        Chart(
            title="Commonest items",
            x_title="Share of baskets",
            series=[Series(kind="bars", x=top["Support"], y=list(top.index))],
            horizontal=True,
            percent="x",
        ),
        Chart(
            title="Basket sizes",
            x_title="Items",
            y_title="Baskets",
            series=[Series(kind="bars", x=found, y=sizes[found])],
        ),
        Table.of("Items", items.head(MAX_EXPLORED), formats=FORMATS, note=note),
    ]
