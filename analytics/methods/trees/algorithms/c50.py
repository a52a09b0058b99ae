"""A tree in the style of C5.0, written from Quinlan's account of its forerunner, C4.5 (1993)."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.method import CLASSES
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Notice
from analytics.errors import Choice
from analytics.methods.partitioning.growth import Limits
from analytics.methods.partitioning.nodes import NONE, Split
from analytics.methods.partitioning.sample import NodeRows
from analytics.methods.trees import worked_split
from analytics.methods.trees.algorithms.c50_pruning import prune_globally, prune_locally
from analytics.methods.trees.algorithms.c50_search import CHARGE, C50Settings, grow, score_fields
from analytics.methods.trees.algorithms.rule_sets import rule_set
from analytics.methods.trees.grower import FieldSplit, Grower, Grown
from analytics.methods.trees.method import TreeMethod
from analytics.methods.trees.model import TreeModel
from analytics.methods.trees.remedies import even_costs, one_leaf_notice
from analytics.stats.impurity import shares_of
from analytics.words import listed

PRESETS = {"accuracy": (75, 2), "generality": (85, 5)}  # pruning severity, and smallest child
UNPRUNED = {"output": "tree", "severity": 0, "minimum_as": "percent", "min_child": 5}


class C50(TreeMethod):
    """Splits on the field that tells most about the class, then prunes by the errors it expects."""

    key = "c50"
    title = "C5.0-style"
    targets = CLASSES

    max_depth: int | None = option(
        None,
        "Maximum depth",
        "The most splits from root to leaf.",
        ge=1,
        blank="no limit",
        simpler="lower",
        tries=(1, 2, 3, 4, 5, 6, 8, 10),
    )
    minimum_as: Literal["percent", "rows"] = option(
        "rows", "Minimum sizes in", "The unit of the next two settings.", expert=True, tunable=False
    )
    min_child: float | None = option(
        None,
        "Smallest child",
        "At least two branches must be this large. Automatic follows “Favour”.",
        ge=0,
        expert=True,
        percent_when={"minimum_as": "percent"},
        simpler="higher",
        tries=(1, 2, 5, 10, 20, 40),
    )
    output: Literal["tree", "rules"] = option(
        "tree",
        "Output",
        "A rule set starts from the tree's leaves, and drops the conditions and rules that do not help.",
        labels={"rules": "Rule set"},
    )
    favour: Literal["accuracy", "generality"] = option(
        "accuracy",
        "Favour",
        "Accuracy prunes with severity 75 and allows branches of 2 rows; generality, 85 and 5.",
        simpler=("generality", "accuracy"),
    )
    group_categories: bool = option(
        False, "Group categories", "Let categories share a branch, instead of having one each."
    )
    winnow: bool = option(
        False,
        "Winnow inputs",
        "First drop the inputs that do not help a trial tree grown on half the training rows.",
        simpler="higher",
    )
    criterion: Literal["gain_ratio", "information_gain"] = option(
        "gain_ratio",
        "Criterion",
        "Plain information gain, as in ID3, favours fields with many values. The ratio corrects that.",
        expert=True,
    )
    severity: float | None = option(
        None,
        "Pruning severity",
        "Higher prunes more, and 0 not at all. Automatic follows “Favour”.",
        ge=0,
        le=99.99,
        percent="points",
        expert=True,
        simpler="higher",
        tries=(0, 25, 50, 75, 85, 95, 99),
    )
    global_pruning: bool = option(
        True,
        "Global pruning",
        "Then cut the weakest branches until the training error has risen by one standard error.",
        expert=True,
        simpler="higher",
    )
    noise: float = option(
        0,
        "Expected noise (%)",
        "Raises the automatic smallest child to half this figure.",
        ge=0,
        le=100,
        expert=True,
        simpler="higher",
        tries=(0, 10, 20, 40, 80),
    )

    def limits(self, cases: Cases) -> Limits:
        limits = super().limits(cases)._replace(fractional=True)
        if self.min_child is not None:
            return limits
        return limits._replace(min_child=max(PRESETS[self.favour][1], self.noise / 2) * (1 - 1e-12))

    def grower(self, cases: Cases) -> "C50Grower":
        return C50Grower(cases, self)

    @property
    def confidence(self) -> float:
        return 1 - (PRESETS[self.favour][0] if self.severity is None else self.severity) / 100

    def fit(self, cases: Cases) -> Model:
        model = self.with_notice(self.fit_tree(cases))
        return rule_set(model, min(self.confidence, 0.5)) if self.output == "rules" else model

    def why_one_leaf(self, model: TreeModel) -> Notice:
        remedies = even_costs(model)
        advice = "Make a miss cost more, or try" if remedies else "Try"
        remedies.append(Choice(label="Grow an unpruned tree with large leaves", options=UNPRUNED))
        return one_leaf_notice(model, f"{advice} a pruning severity of 0.", remedies)

    def fit_tree(self, cases: Cases) -> TreeModel:
        if not self.winnow or self.hand is not None:
            return super().fit_tree(cases)
        dropped = self._winnowed(cases)
        model = super().fit_tree(cases.but(x=_without(cases.x, dropped)))
        model.training = cases
        names = listed((cases.names[field] for field in dropped), most=20)
        model.note(f"Winnowing dropped {names}." if dropped else "Winnowing kept every input.")
        return model

    def _winnowed(self, cases: Cases) -> list[int]:
        """The inputs that one half's tree does not use, or does better without on the other half."""
        first = ~cases.held_back(0.5) if cases.groups else cases.folds(2) == 0
        if first.all():
            return []
        learn, check = cases.take(first), cases.take(~first)

        def trial(dropped: list[int]) -> TreeModel:
            return self.but(winnow=False).fit_tree(learn.but(x=_without(learn.x, dropped)))

        def cost(model: TreeModel, hidden: list[int]) -> float:
            guesses = model.decide(model.estimate(_without(check.x, hidden)))
            return float(check.weights @ model.costs[check.y, guesses])

        whole = trial([])
        used, usual = set(whole.split_fields.tolist()), cost(whole, [])
        unused = [field for field in range(len(cases.inputs)) if field not in used]
        dropped = sorted(unused + [field for field in used if cost(whole, [field]) < usual])
        if len(dropped) == len(cases.inputs) or cost(trial(dropped), []) > usual:
            return unused if used else []
        return dropped


def _without(x: Floats, fields: list[int]) -> Floats:
    x = x.copy(order="F")
    x[:, fields] = np.nan
    return x


class C50Grower(Grower):
    fallback = "all of a split's branches, in proportion to their sizes"

    def __init__(self, cases: Cases, method: C50) -> None:
        super().__init__(cases, method.limits(cases), method.cost_matrix(cases))
        self.method, ratio = method, method.criterion == "gain_ratio"
        self.prunes = method.confidence < 1
        self.settings = C50Settings(self.limits.min_child, ratio, method.group_categories)

    def grow(self, sample: NodeRows, depth: int) -> Grown:
        tree = grow(self.inputs, sample, self.limits._replace(max_depth=depth), self.settings)
        name = "Gain ratio" if self.settings.ratio else "Information gain"
        return Grown(tree, {name: tree.strength})

    def prune(self, grown: Grown, sample: NodeRows, depth: int) -> Grown:
        if not self.prunes:
            return grown
        tree = prune_locally(grown.tree, self.costs, self.method.confidence)
        if self.method.global_pruning:
            tree = prune_globally(tree, self.costs)
        return grown._replace(tree=tree)

    def probabilities(self, totals: Floats) -> Floats:
        """One extra row, spread as the classes are at the root, keeps small leaves modest."""
        return shares_of(totals + shares_of(totals[0]) * min(1, self.cases.weights.mean()))

    def candidates(self, sample: NodeRows) -> Iterator[FieldSplit]:
        splits, figures = score_fields(self.inputs, sample, self.settings, False)
        gains, _, _, scores, eligible = figures.T
        names = "Information gain", "Search charge", "Split information", "Gain ratio"
        for field in np.lexsort((-gains, -scores.round(10), -eligible)):
            if splits[field].field != NONE:
                shown = zip(names, figures[field, : 4 if self.settings.ratio else 1], strict=False)
                yield FieldSplit(splits[field], dict(shown), bool(eligible[field]))

    def working(self, sample: NodeRows, split: Split) -> list[Block]:
        names, table = self.branch_table(sample, split)
        charge = score_fields(self.inputs, sample, self.settings, False)[1][split.field, CHARGE]
        labels, weight = self.cases.target.labels, sample.weights.sum()
        return worked_split.gain(names, table, labels, weight, charge, self.settings.ratio)
