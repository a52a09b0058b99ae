"""The options that turn a method into a committee of its own models."""

from typing import ClassVar, Literal

from analytics.base.cases import Cases
from analytics.base.method import CLASSES, Predictor
from analytics.base.model import Model
from analytics.base.options import option
from analytics.errors import InputError
from analytics.methods.committee.model import CommitteeModel, VotingRule
from analytics.methods.committee.training import bag, boost


class Boostable(Predictor):
    """A Predictor that can be bagged or boosted. The method's own `fit` trains each member."""

    kinds: ClassVar[dict[str, tuple[str, ...]]] = {
        "combining=voting": CLASSES,
        "combining=highest": CLASSES,
        "combining=median": ("number",),
    }

    committee: Literal["single", "bagging", "boosting"] = option(
        "single",
        "Committee",
        "Bagging averages models of resampled rows, for stability. "
        "Boosting makes each model attend to the last one's errors, for accuracy.",
        labels={"single": "One model"},
        expert=True,
        simpler=("single",),
    )
    members: int = option(
        10,
        "Members",
        "How many models to build.",
        ge=2,
        le=500,
        expert=True,
        when={"committee": ["bagging", "boosting"]},
    )
    combining: VotingRule | None = option(
        None,
        "Combining rule",
        "For classes: voting (automatic), the highest probability or the highest mean probability. "
        "For numbers: the mean (automatic) or the median.",
        expert=True,
        when={"committee": "bagging"},
    )

    @property
    def gives_own_model(self) -> bool:
        return self.committee == "single"

    def train(self, cases: Cases) -> Model:
        if self.committee == "single":
            return self.fit(cases)
        if self.committee == "boosting":
            members, vote_weights = boost(self.fit, cases, self.members)
            rule: VotingRule = "voting" if cases.classes else "median"
        else:
            rule = self.combining or ("voting" if cases.classes else "mean")
            if rule not in (("voting", "highest", "mean") if cases.classes else ("mean", "median")):
                raise InputError(
                    f"The combining rule “{rule}” does not suit {cases.target.name}. Choose another."
                )
            members, vote_weights = bag(self.fit, cases, self.members)
        model = CommitteeModel(cases, members, vote_weights, rule, self.fit)
        if len(members) < self.members:
            model.note(
                f"Boosting stopped at {len(members)} of {self.members} members, on meeting one that "
                "was perfect, or too weak to add. Try simpler or stronger members."
            )
        return model
