"""Best subsets: the best model of each size, by branch and bound (Furnival and Wilson, 1974)."""

import numpy as np

from analytics.errors import InputError
from analytics.methods.selection.stepwise import Effects, SelectionStep, Stepper
from analytics.methods.terms.effects import Effect
from analytics.methods.terms.options import BY_P

MOST_EFFECTS = 25


def best_subsets(stepper: Stepper) -> list[SelectionStep]:
    """Needs a search whose `losses` are exact, as they are for least squares."""
    search, offered = stepper.search, stepper.everything()
    if len(offered) > MOST_EFFECTS:
        raise InputError(
            f"Best subsets can search {MOST_EFFECTS} effects, and there are {len(offered)}. "
            "Use fewer inputs, or stepwise selection."
        )
    criterion = "aicc" if stepper.method.criterion in BY_P else stepper.method.criterion
    penalties = search.penalties[criterion]
    best: dict[int, tuple[float, Effects]] = {}

    def value(deviance: float, columns: int) -> float:
        return min(deviance + penalties[columns], 1e300)

    def visit(fixed: list[Effect], free: list[Effect], deviance: float) -> None:
        """Try this model, then every model made by removing some of its `free` effects."""
        effects = {effect: offered[effect] for effect in fixed + free}
        score = value(deviance, 1 + sum(map(len, effects.values())))
        whole = all(
            own & offered.keys() <= effects.keys()
            for it, own in stepper.parents.items()
            if it in effects
        )
        if whole and score < best.get(len(effects), (np.inf,))[0]:
            best[len(effects)] = score, effects
        # Removing effects never improves the fit, so a branch that already loses is abandoned.
        columns = 1 + sum(len(offered[effect]) for effect in fixed)
        if not any(
            value(deviance, columns + size - len(fixed)) < best.get(size, (np.inf,))[0]
            for size in range(len(fixed), min(len(effects), stepper.limit + 1))
        ):
            return
        losses = search.losses(stepper.fit(effects), [offered[effect] for effect in free])
        order = np.argsort(-losses)
        ranked = [free[place] for place in order]
        for k in reversed(range(len(ranked))):
            visit(fixed + ranked[:k], ranked[k + 1 :], deviance + losses[order[k]])

    visit([], list(offered), stepper.fit(offered).deviance)
    name = stepper.terms.effect_name
    return [
        SelectionStep(
            "Best",
            ", ".join(map(name, sorted(effects))) or "No effects",
            effects,
            stepper.fit(effects),
        )
        for size, (_, effects) in sorted(best.items())
        if size <= stepper.limit
    ]
