"""Best subsets: the best model of each size, by branch and bound (Furnival and Wilson, 1974)."""

import numpy as np

from analytics.errors import InputError
from analytics.methods.selection.stepwise import Effects, SelectionStep, Stepper
from analytics.methods.terms.effects import Effect
from analytics.methods.terms.options import BY_P

MAX_EFFECTS = 25


def best_subsets(stepper: Stepper) -> list[SelectionStep]:
    """The best model of each size. The search's `losses` must be exact, as in least squares."""
    search, offered = stepper.search, stepper.all_effects()
    if len(offered) > MAX_EFFECTS:
        raise InputError(
            f"Best subsets can search {MAX_EFFECTS} effects, and there are {len(offered)}. "
            "Use fewer inputs, or stepwise selection."
        )
    criterion = "aicc" if stepper.method.criterion in BY_P else stepper.method.criterion
    penalties = search.penalties[criterion]
    best: dict[int, tuple[float, Effects]] = {}

    def penalised(deviance: float, columns: int) -> float:
        return min(deviance + penalties[columns], 1e300)

    def visit(fixed: list[Effect], free: list[Effect], deviance: float) -> None:
        """Try this model, then every model made by removing some of its `free` effects."""
        effects = {effect: offered[effect] for effect in fixed + free}
        score = penalised(deviance, 1 + sum(map(len, effects.values())))
        needed = {parent for effect in effects for parent in stepper.parents.get(effect, ())}
        has_parents = needed & offered.keys() <= effects.keys()
        if has_parents and score < best.get(len(effects), (np.inf,))[0]:
            best[len(effects)] = score, effects
        # Removing effects never improves the fit, so a branch that already loses is abandoned.
        columns = 1 + sum(len(offered[effect]) for effect in fixed)
        if not any(
            penalised(deviance, columns + size - len(fixed)) < best.get(size, (np.inf,))[0]
            for size in range(len(fixed), min(len(effects), stepper.max_effects + 1))
        ):
            return
        losses = search.losses(stepper.fit(effects), [offered[effect] for effect in free])
        order = np.argsort(-losses)
        ranked = [free[k] for k in order]
        for k in reversed(range(len(ranked))):
            visit(fixed + ranked[:k], ranked[k + 1 :], deviance + losses[order[k]])

    visit([], list(offered), stepper.fit(offered).deviance)
    steps = []
    for size, (_, effects) in sorted(best.items()):
        if size <= stepper.max_effects:
            name = ", ".join(map(stepper.terms.effect_name, sorted(effects))) or "No effects"
            steps.append(SelectionStep("Best", name, effects, stepper.fit(effects)))
    return steps
