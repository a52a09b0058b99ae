"""Forward, backward and stepwise selection, for any kind of model."""

from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.progress import report_progress
from analytics.methods.numerics.gram import SMALL, Columns, independent_columns, sweep
from analytics.methods.selection.aliasing import by_precedence
from analytics.methods.selection.search import Fit, Search
from analytics.methods.terms.effects import Effect, parents
from analytics.methods.terms.options import BY_P, Regression
from analytics.methods.terms.terms import Terms

Effects = dict[Effect, Columns]
PRODUCT_TOLERANCE = 1e-10  # a power is always nearly collinear with its parents
SHORTLIST = 4  # the most moves that are refitted at one step under AIC, AICc and BIC
TIE = 1e-5  # a smaller change in a criterion is no improvement


class SelectionStep(NamedTuple):
    action: str
    name: str  # of what entered or left
    effects: Effects  # those in the model afterwards
    fit: Fit
    statistic: float = np.nan
    df: float = np.nan
    p: float = np.nan


class Moves(NamedTuple):
    """The effects that could enter, or those that could leave."""

    effects: list[Effect]
    columns: list[Columns]
    changes: Floats  # in the deviance, as estimated
    widths: Ints  # how many columns each moves
    larger: Ints  # how many the model has with it


class Stepper:
    """Moves effects into and out of a model, one at a time."""

    def __init__(self, method: Regression, terms: Terms, search: Search) -> None:
        self.method, self.terms, self.search = method, terms, search
        self.max_effects = method.max_effects or len(terms.effects)
        self.parents = {
            effect: parents(effect) & terms.effects.keys()
            for effect in terms.effects
            if method.hierarchical and len(effect) > 1
        }
        # In this order ties go by name, never by column order.
        names = terms.cases.names
        by_name = sorted(terms.effects, key=lambda key: (len(key), sorted([names[i] for i in key])))
        self.offered = {effect: terms.effects[effect] for effect in by_name}
        is_main = [len(column.parts) < 2 for column in terms.columns]
        tolerances = np.where(is_main, method.tolerance, PRODUCT_TOLERANCE)
        # A column with no more variation left than its floor is aliased.
        self.floors = np.maximum(tolerances * search.variation.diagonal(), 1e-12 * search.squares)

    def all_effects(self) -> Effects:
        """Every effect, less aliased columns."""
        return self._without_aliased(self.terms.effects)

    def _without_aliased(self, effects: Effects) -> Effects:
        present = set(columns_of(effects))
        order = [column for column in self._precedence if column in present]
        kept = set(independent_columns(self.search.variation, [order], self.floors)[0])
        groups = ((effect, [k for k in group if k in kept]) for effect, group in effects.items())
        return {effect: columns for effect, columns in groups if columns}

    @cached_property
    def _precedence(self) -> Columns:
        if self.method.aliased == "duplicates":
            return by_precedence(self.terms)
        return [column for group in self.offered.values() for column in group]

    def steps(self) -> Iterator[SelectionStep]:
        """Each model on the way, from the first to the one that no move improves."""
        selection = self.method.selection
        effects = self.all_effects() if selection == "backward" else {}
        name = "Every effect" if effects else "No effects"
        step: SelectionStep | None = SelectionStep("Start", name, effects, self.fit(effects))
        seen: set[frozenset[Effect]] = set()
        while step:
            yield step
            if frozenset(step.effects) in seen:  # it would only go round again
                return
            seen.add(frozenset(step.effects))
            report_progress(None, f"Selection step {len(seen)}")
            removal = None if selection == "forward" else self._remove(step)
            step = removal or (None if selection == "backward" else self._enter(step))

    def fit(self, effects: Effects, near: Fit | None = None) -> Fit:
        return self.search.refit(columns_of(effects), near)

    def entries(self, step: SelectionStep, barred: Container[Effect] = ()) -> Moves:
        """The effects that have something to add to the model, and room to add it."""
        room = self.search.room - len(step.fit.columns)
        outside = [key for key in self.offered if key not in step.effects and key not in barred]
        groups = [self.offered[effect] for effect in outside]
        if self._may_overlap:
            residual = self.search.residual_variation(step.fit)
            groups = independent_columns(residual, groups, self.floors)
        pairs = zip(outside, groups, strict=True)
        usable = {effect: group for effect, group in pairs if 0 < len(group) <= room}
        return self._moves(step, usable, entering=True)

    @cached_property
    def _may_overlap(self) -> bool:
        """Whether any column is aliased by all the others. If not, no step need check for it."""
        variation = self.search.variation
        if len(variation) >= SMALL:  # then this costs more than it saves
            return True
        inflations = -sweep(variation, np.arange(1, len(variation))).diagonal()[1:]
        with np.errstate(all="ignore"):
            return not (1 / inflations > self.floors[1:]).all()

    def _enter(self, step: SelectionStep) -> SelectionStep | None:
        if len(step.effects) >= self.max_effects:
            return None
        inside = step.effects.keys()
        waiting = {effect for effect, needed in self.parents.items() if not needed <= inside}
        moves = self.entries(step, waiting)
        if self.method.criterion not in BY_P:
            return self._best_move(step, moves, 1)
        order, p = self._rank_by_p(moves)
        if order and p[order[0]] <= self.method.p_enter:
            return self._apply(step, moves, order[0])
        return None

    def _remove(self, step: SelectionStep) -> SelectionStep | None:
        needed = {parent for effect in step.effects for parent in self.parents.get(effect, ())}
        free = [key for key in reversed(self.offered) if key in step.effects and key not in needed]
        moves = self._moves(step, {key: step.effects[key] for key in free}, entering=False)
        too_many = len(step.effects) > self.max_effects
        if self.method.criterion not in BY_P and not too_many:
            return self._best_move(step, moves, -1)
        order, p = self._rank_by_p(moves, -1)
        if too_many:
            trials = (self._apply(step, moves, k) for k in order[:SHORTLIST])
            return max(trials, key=lambda trial: trial.p)
        # Wald's test can miss a very strong effect, so a refit has the last word.
        trials = (self._apply(step, moves, k) for k in order if p[k] > self.method.p_stay)
        return next((trial for trial in trials if trial.p > self.method.p_stay), None)

    def _best_move(self, step: SelectionStep, moves: Moves, sign: int) -> SelectionStep | None:
        """The entry (`sign` 1) or removal (-1) that most improves the criterion, if any does."""
        penalties, size = self.search.penalties[self.method.criterion], len(step.fit.columns)
        # The lowest value that each refit is likely to show, allowing for the estimate's error.
        deviance, margin = step.fit.deviance, self.search.margin
        bounds = [
            deviance - sign * change - margin * (change + 1) + penalties[size + sign * width]
            for change, width in zip(moves.changes.tolist(), moves.widths.tolist(), strict=True)
        ]
        best, to_beat = None, deviance + penalties[size] - TIE
        promising = [(round(bound, 5), k) for k, bound in enumerate(bounds) if bound < to_beat]
        for _, k in sorted(promising)[:SHORTLIST]:
            if bounds[k] < to_beat:
                trial = self._apply(step, moves, k)
                if (value := trial.fit.deviance + penalties[len(trial.fit.columns)]) < to_beat:
                    best, to_beat = trial, value - TIE
        return best

    def _apply(self, step: SelectionStep, moves: Moves, k: int) -> SelectionStep:
        """Make move `k`, and refit."""
        effect, change = moves.effects[k], moves.changes[k]
        if entering := effect not in step.effects:
            effects = step.effects | {effect: moves.columns[k]}
            if self.method.aliased == "duplicates" and effects[effect] != self.offered[effect]:
                # The same model, but the duplicate may belong to an effect that entered earlier.
                effects = self._without_aliased(effects | {effect: self.offered[effect]})
        else:
            effects = {other: group for other, group in step.effects.items() if other != effect}
        fit = self.fit(effects, step.fit)
        if not entering:
            change = max(0.0, fit.deviance - step.fit.deviance)
        test = map(float, self.search.test(change, moves.widths[k], moves.larger[k]))
        action = "Entered" if entering else "Removed"
        return SelectionStep(action, self.terms.effect_name(effect), effects, fit, *test)

    def _moves(self, step: SelectionStep, effects: Effects, *, entering: bool) -> Moves:
        groups = list(effects.values())
        widths = np.array(list(map(len, groups)), np.int64)
        estimate = self.search.gains if entering else self.search.losses
        changes = estimate(step.fit, groups) if groups else np.zeros(0)
        larger = len(step.fit.columns) + widths * entering
        return Moves(list(effects), groups, changes, widths, larger)

    def _rank_by_p(self, moves: Moves, sign: int = 1) -> tuple[list[int], Floats]:
        """The moves' indices from the strongest down (`sign` -1: weakest up), and their p values."""
        tests = self.search.test(moves.changes, moves.widths, moves.larger)
        weakness = (tests.df - moves.changes).round(5)  # for when p is too small to tell them apart
        order = np.lexsort((sign * weakness, sign * np.log(tests.p + 1e-300).round(6)))
        return order.tolist(), tests.p


def columns_of(effects: Effects) -> Columns:
    return sorted([0, *(column for columns in effects.values() for column in columns)])
