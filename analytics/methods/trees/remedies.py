"""Why a tree predicts one class for every row, and what to do about it."""

import numpy as np

from analytics.base.report import Notice
from analytics.dataset.fields import code_text
from analytics.errors import Choice
from analytics.methods.partitioning.costs import are_equal
from analytics.methods.trees.model import TreeModel
from analytics.words import percent

UNEVEN = 2  # the ratio of two classes' sizes from which costs are worth suggesting


def one_leaf_notice(model: TreeModel, advice: str, remedies: list[Choice]) -> Notice:
    """For a rule of pruning that counts only wrong classes. `advice` puts `remedies` in words."""
    text = (
        f"Pruning cut every branch, so every row is predicted as “{_answer(model)}” and none "
        "ranks above another. This pruning keeps a branch only if it clearly "
    )
    if not are_equal(model.costs):
        text += "lowers the cost of the mistakes."
    elif _is_uneven(model):
        text += (
            f"saves mistakes. With “{_rarest(model)}” so rare, even a telling branch may save none."
        )
    else:
        text += "saves mistakes. The inputs may simply say little about the target."
    return Notice(text=f"{text} {advice}", warning=True, choices=remedies)


def one_class_notice(model: TreeModel) -> Notice | None:
    """For a tree with several leaves, if they differ but all predict the same class."""
    leaves = model.values[model.tree.is_leaf]
    if (
        not model.target.is_category
        or np.ptp(model.classify(leaves))
        or not np.ptp(leaves, axis=0).any()
    ):
        return None
    rarest = _rarest(model)
    probabilities = leaves[:, model.target.labels.index(rarest)]
    if model.rule.decides:
        remedy = "Move the cut-off" if model.rule.payoffs is None else "Check the payoffs"
        return Notice(text=f"Every leaf predicts “{_answer(model)}”. {remedy}.", warning=True)
    if rarest == _answer(model):  # costs or priors favour it
        text = f"Every leaf predicts “{rarest}”. Try less extreme costs or priors."
        return Notice(text=text, warning=True)
    why = "it is the likeliest class" if are_equal(model.costs) else "that costs least"
    return Notice(
        text=f"Every leaf predicts “{_answer(model)}”, since {why} in each, so accuracy is no "
        f"better than the baseline. The tree still ranks rows: the probability of “{rarest}” runs "
        f"from {percent(probabilities.min())} to {percent(probabilities.max())}. Judge it by AUC and lift. "
        f"To have it predict “{rarest}”, make a miss cost more, or explore “Cut-off”.",
        warning=True,
        choices=even_costs(model),
    )


def even_costs(model: TreeModel) -> list[Choice]:
    """Costs under which each class matters as much in all, if the classes are uneven."""
    if model.rule.decides or not are_equal(model.costs) or not _is_uneven(model):
        return []
    shares, names = model.values[0], list(map(code_text, model.target.categories))
    ratios = {
        name: min(round(shares.max() / share), 10**9)
        for name, share in zip(names, shares, strict=True)
        if share
    }
    costs = {
        actual: {predicted: ratio for predicted in names if predicted != actual}
        for actual, ratio in ratios.items()
        if ratio > 1
    }
    label = f"Make a missed “{_rarest(model)}” cost {max(ratios.values()):,} times as much"
    return [Choice(label=label, options={"costs": costs})]


def _answer(model: TreeModel) -> str:
    first_leaf = np.flatnonzero(model.tree.is_leaf)[:1]
    return model.target.labels[model.classify(model.values[first_leaf])[0]]


def _rarest(model: TreeModel) -> str:
    shares = model.values[0]
    return model.target.labels[np.where(shares > 0, shares, np.inf).argmin()]


def _is_uneven(model: TreeModel) -> bool:
    shares = model.values[0]
    return bool(shares.max() >= UNEVEN * shares[shares > 0].min())
