"""A small tree trained on a model's own predictions."""

import numpy as np

from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Notice, Text, View
from analytics.compose.inspection.rows import AnyModelProbe, InspectedRows
from analytics.dataset.dataset import Dataset
from analytics.methods.trees.algorithms.cart import Cart
from analytics.words import percent

MAX_ROWS = 20_000


class SurrogateTree(AnyModelProbe):
    """Grows a small tree to copy the model's predictions, which puts the model into rules."""

    title = "Which simple tree is most like it?"
    tab = "Simple tree"

    depth: int = option(
        3, "Depth", "A deeper tree copies better and reads worse.", ge=1, le=6, widget="slider"
    )

    def answer(self, model: Model, data: Dataset) -> list[Block]:
        cases = model.training.take(
            np.arange(0, len(model.training), -(-len(model.training) // MAX_ROWS))
        )
        predicted = model.outputs_for(data.take(cases.ids)).predicted
        if not np.ptp(predicted):
            return [
                Notice(
                    text="The model predicts the same for every row, so there is nothing to copy."
                )
            ]
        tree = Cart.parse({"max_depth": self.depth, "prune": False}).fit(
            cases.but(y=predicted, validation=None)
        )

        rows = InspectedRows.of(model, data, MAX_ROWS)
        original = model.outputs_for(rows.raw).predicted
        copied = tree.outputs(tree.estimate(rows.cases.x)).predicted
        if cases.classes:
            fidelity = f"agrees with the model on {percent(np.mean(copied == original))} of {rows.part} rows"
        else:
            size = np.ptp(predicted)  # dividing first keeps the squares from overflowing
            share = 1 - np.var((original - copied) / size) / (np.var(original / size) or 1)
            fidelity = (
                f"captures {percent(share)} of the variation in the model's {rows.part} predictions"
            )
        return [
            Text(text=f"This tree {fidelity}. It shows what the model predicts, not what is true."),
            *(
                block
                for block in tree.describe().blocks
                if isinstance(block, View) and block.kind == "tree"
            ),
        ]
