"""Association rules to explore. `assets/scripts/rules.js` filters them and draws those that pass."""

from typing import Any

import htpy as h

from components.report.cards import SAVE, card
from components.report.markup import colour
from components.report.tables import as_json, table_tools

# The glossary explains some of these words for other models, so their meanings here are given here.
COLUMNS = {
    "If": "The antecedent: the items that a basket must hold for the rule to apply.",
    "Then": "The consequent: the item that the rule predicts.",
    "Support": "The share of baskets with the whole rule. Modeler calls it rule support.",
    "Antecedent support": "The share of baskets with the If items. Modeler calls it support.",
    "Confidence": "Of the baskets with the If items, the share that hold the Then item.",
    "Lift": "Confidence over the Then item's own support. 1 means no association.",
    "Leverage": "Support, less what it would be if the two sides were independent.",
    "Conviction": "How many times as often the rule would fail if the sides were independent.",
    "Adjusted p": "Under 0.05, every If item adds more than chance would, for all the rules tried.",
    "Held-out confidence": "The confidence in baskets that the search did not see.",
}
NETWORK_NOTE = (
    "At most 30 rules. A larger circle is a commoner item, and a thicker arrow a higher lift. "
    "Several If items meet at a dot."
)
SCATTER_NOTE = "At most 1,500 rules. A larger dot is a higher lift."
SLIDERS = ("Support", "Confidence", "Lift")
IS_FORM = HAS_TABLE = True
TITLE = "Association rules"


def draw(data: dict[str, Any]) -> h.Node:
    columns = [name for name in COLUMNS if name in ("If", "Then", *data["figures"])]
    heads = (
        h.th(scope="col", class_={"text": name in ("If", "Then")})[
            h.button(type="button", data_sort=name, data_tip=COLUMNS[name])[name]
        ]
        for name in columns
    )
    scatter = h.chalk_chart(style="--height:260")
    network = h.svg(".network", viewBox="0 0 480 320", role="img", aria_label="Item network")
    plots = [
        card("Item network", NETWORK_NOTE, network, wide=False, tools=SAVE),
        card("Support and confidence", SCATTER_NOTE, scatter, wide=False, tools=SAVE),
    ]
    return h.chalk_rules(data_rules=as_json(data | {"colours": [colour(0), colour(1)]}))[
        h.div(".blocks.rule-plots")[plots],
        _filters(),
        h.div(".rule-count")[h.span(role="status"), table_tools("Rules", [])],
        h.div(".table-scroll", tabindex="0")[h.table(".figures")[h.thead[h.tr[heads]], h.tbody]],
        h.div(".one-rule", aria_live="polite"),
    ]


def _filters() -> h.Node:
    sliders = (
        h.label[
            h.span[f"{name} from ", h.output],
            h.input(type="range", name=name, min=0, max=100, value="0", aria_label=name),
        ]
        for name in SLIDERS
    )
    sides = {"either": "on either side", "if": "in If", "then": "in Then"}
    search = h.div(".search")[
        h.input(
            ".form-control.form-control-sm",
            type="search",
            name="search",
            placeholder="Search by item",
            aria_label="Search by item",
        ),
        h.select(".form-select.form-select-sm", name="side", aria_label="Side to search")[
            (h.option(value=side)[label] for side, label in sides.items())
        ],
    ]
    switches = [
        h.label[h.input(type="checkbox", name="redundant", checked=True), " Hide redundant rules"],
        h.label[h.input(type="checkbox", name="chance"), " Hide what chance could give"],
    ]
    return h.div(".rule-filters")[h.div(".sliders")[sliders], search, switches]
