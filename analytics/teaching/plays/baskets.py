"""Plays on association rules."""

import numpy as np
import pandas as pd

from analytics import fit
from analytics.base.report import Block, Chart, Series, Text
from analytics.methods.association.measures import ALPHA, RuleCounts
from analytics.methods.association.probes import worked_rule
from analytics.teaching.playing import Play, slider
from analytics.words import count, number

BASKETS, WITH_TEA = 1_000, 100


class ConfidenceAndLift(Play):
    with_tea: int = slider(80, "Milk with tea (%)", "Of the 100 baskets with tea.", 5, 100, 5)
    without_tea: int = slider(20, "Milk without tea (%)", "Of the other 900.", 0, 100, 5)

    def show(self) -> list[Block]:
        both = WITH_TEA * self.with_tea / 100
        milk = both + (BASKETS - WITH_TEA) * self.without_tea / 100
        counts = RuleCounts(np.array([both]), np.array([WITH_TEA]), np.array([milk]), BASKETS)
        verdict = ("says nothing about milk", "makes milk likelier", "makes milk less likely")
        text = (
            f"“If tea, then milk” has a confidence of {self.with_tea}% and a lift of "
            f"{number(counts.lift[0], 3)}: tea {verdict[np.sign(self.with_tea - self.without_tea)]}."
        )
        shares = [self.with_tea / 100, milk / BASKETS]
        chart = Chart(
            title="Lift is the first bar over the second",
            y_title="Share with milk",
            series=[Series(kind="bars", x=["Baskets with tea", "All baskets"], y=shares)],
            percent="y",
            y_range=(0, 1),
        )
        return [Text(text=text), chart, *worked_rule("tea", "milk", {"All": counts})]


class RulesFromNoise(Play):
    baskets: int = slider(
        200, "Baskets", "Each holds any item with a chance of 15%.", 100, 2000, 100
    )
    items: int = slider(20, "Items", "No item has anything to do with another.", 5, 30)

    def show(self) -> list[Block]:
        held = np.random.default_rng(3).random((2_000, 30))[: self.baskets, : self.items] < 0.15
        frame = pd.DataFrame(held, columns=[f"item {k + 1}" for k in range(self.items)])
        rules = fit("association", frame, min_confidence=0, max_items=3).tables["Rules"]
        text = (
            f"These random baskets give {count(len(rules), 'rule')} with a support of 1%, and a "
            f"best lift of {number(rules['Lift'].max(), 3)}. Rules with p under 0.05: "
            f"{(rules['p'] < ALPHA).sum():,}; after allowing for all the rules tried: "
            f"{(rules['Adjusted p'] < ALPHA).sum():,}."
        )
        drawn = rules.drop_duplicates(["Support", "Lift"])
        layers = [
            Series(kind="points", x=drawn["Support"], y=drawn["Lift"]),
            Series(x=[0, rules["Support"].max()], y=[1, 1], guide=True),
        ]
        title = "Every true lift is 1"
        chart = Chart(title=title, x_title="Support", y_title="Lift", series=layers, percent="x")
        return [Text(text=text), chart]
