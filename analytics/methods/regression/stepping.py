"""Forward, backward and stepwise selection, for any kind of model."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.progress import report_progress
from analytics.methods.regression.effects import Effect, parents
from analytics.methods.regression.gram import Columns, independent, sweep
from analytics.methods.regression.options import BY_P, Regression
from analytics.methods.regression.search import Fit, Search
from analytics.methods.regression.terms import Terms

Effects = dict[Effect, Columns]
PRODUCT_TOLERANCE = 1e-10  # a power is always nearly collinear with its parents
SHORTLIST = 4  # the most moves that are refitted at one step under AIC, AICc and BIC
TIE = 1e-5


class Step(NamedTuple):
    action: str
    name: str  # of what entered or left
    effects: Effects  # those in the model afterwards
    fit: Fit
    statistic: float = np.nan
    df: float = np.nan
    p: float = np.nan


class Move(NamedTuple):
    """An effect that could enter or leave, with the quick test of doing so."""

    effect: Effect
    columns: Columns
    change: float
    statistic: float
    df: float
    p: float


class Stepper:
    def __init__(self, method: Regression, terms: Terms, search: Search) -> None:
        self.method, self.terms, self.search = method, terms, search
        self.limit = method.max_effects or len(terms.effects)
        self.parents = {
            effect: parents(effect) & terms.effects.keys() if method.hierarchical else set()
            for effect in terms.effects
        }
        names = terms.cases.names
        by_name = sorted(terms.effects, key=lambda it: (len(it), sorted(names[i] for i in it)))
        self.ranks = {effect: rank for rank, effect in enumerate(by_name)}
        is_main = [len(column.parts) < 2 for column in terms.columns]
        tolerances = np.where(is_main, method.tolerance, PRODUCT_TOLERANCE)
        self.floors = np.maximum(tolerances * search.variation.diagonal(), 1e-12 * search.squares)

    def everything(self) -> Effects:
        """Every effect, less redundant columns. Of two copies, the one first by name is kept."""
        offered = [column for effect in self.ranks for column in self.terms.effects[effect]]
        kept = set(independent(self.search.variation, [offered], self.floors)[0])
        groups = ((it, [c for c in own if c in kept]) for it, own in self.terms.effects.items())
        return {effect: columns for effect, columns in groups if columns}

    def walk(self) -> Iterator[Step]:
        """Each model on the way, from the first to the one that no move improves."""
        selection = self.method.selection
        effects = self.everything() if selection == "backward" else {}
        step = Step(
            "Start", "Every effect" if effects else "No effects", effects, self.fit(effects)
        )
        seen: set[frozenset[Effect]] = set()
        while True:
            yield step
            if frozenset(step.effects) in seen:  # it would only go round again
                return
            seen.add(frozenset(step.effects))
            report_progress(None, f"Selection step {len(seen)}")
            following = self._remove(step) if selection != "forward" else None
            if following is None and selection != "backward":
                following = self._enter(step)
            if following is None:
                return
            step = following

    def fit(self, effects: Effects, near: Fit | None = None) -> Fit:
        return self.search.refit(columns_of(effects), near)

    def leftover(self, step: Step) -> Floats:
        """The variation in each column that the step's model does not account for."""
        inside = step.fit.columns[1:]
        return sweep(self.search.variation, inside) if inside else self.search.variation

    def entries(self, step: Step) -> list[Move]:
        """The effects outside the model that have something to add, and room to add it."""
        outside = {it: own for it, own in self.terms.effects.items() if it not in step.effects}
        fresh = independent(self.leftover(step), list(outside.values()), self.floors)
        room = self.search.room - len(step.fit.columns)
        usable = {it: own for it, own in zip(outside, fresh, strict=True) if 0 < len(own) <= room}
        return self._moves(step, usable, entering=True)

    def _enter(self, step: Step) -> Step | None:
        if len(step.effects) >= self.limit:
            return None
        moves = [it for it in self.entries(step) if self.parents[it.effect] <= step.effects.keys()]
        if self.method.criterion not in BY_P:
            return self._improve(step, moves)
        if moves and moves[0].p <= self.method.p_enter:
            return self._take(step, moves[0])
        return None

    def _remove(self, step: Step) -> Step | None:
        needed = {parent for effect in step.effects for parent in self.parents[effect]}
        free = {effect: own for effect, own in step.effects.items() if effect not in needed}
        moves = self._moves(step, free, entering=False)[::-1]
        if len(step.effects) > self.limit:
            return max((self._take(step, it) for it in moves[:SHORTLIST]), key=lambda it: it.p)
        if self.method.criterion not in BY_P:
            return self._improve(step, moves)
        # Wald's test can miss a very strong effect, so a refit has the last word.
        trials = (self._take(step, move) for move in moves if move.p > self.method.p_stay)
        return next((trial for trial in trials if trial.p > self.method.p_stay), None)

    def _improve(self, step: Step, moves: list[Move]) -> Step | None:
        """The move that most improves the information criterion, if any does."""

        def value(deviance: float, columns: int) -> float:
            return self.search.information_criterion(self.method.criterion, deviance, columns)

        def hope(move: Move) -> float:
            """The best that a refit is likely to show, allowing for the quick test's error."""
            sign = -1 if move.effect in step.effects else 1
            change = sign * move.change + self.search.slack * (move.change + 1)
            return value(
                step.fit.deviance - change, len(step.fit.columns) + sign * len(move.columns)
            )

        best, least = None, value(step.fit.deviance, len(step.fit.columns)) - TIE
        for hoped, move in sorted(
            zip(map(hope, moves), moves, strict=True), key=lambda it: round(it[0], 5)
        )[:SHORTLIST]:
            if hoped < least:
                trial = self._take(step, move)
                if (found := value(trial.fit.deviance, len(trial.fit.columns))) < least:
                    best, least = trial, found - TIE
        return best

    def _take(self, step: Step, move: Move) -> Step:
        name = self.terms.effect_name(move.effect)
        if move.effect not in step.effects:
            effects = step.effects | {move.effect: move.columns}
            fit = self.fit(effects, step.fit)
            return Step("Entered", name, effects, fit, move.statistic, move.df, move.p)
        effects = {effect: own for effect, own in step.effects.items() if effect != move.effect}
        fit = self.fit(effects, step.fit)
        change = max(0.0, fit.deviance - step.fit.deviance)
        tests = self.search.test(
            *map(np.atleast_1d, (change, len(move.columns), len(step.fit.columns)))
        )
        return Step("Removed", name, effects, fit, *(float(it[0]) for it in tests))

    def _moves(self, step: Step, effects: Effects, *, entering: bool) -> list[Move]:
        """From the strongest evidence to the weakest. Ties go by name, never by column order."""
        if not effects:
            return []
        groups = list(effects.values())
        widths = np.array([len(group) for group in groups])
        changes = (self.search.gains if entering else self.search.losses)(step.fit, groups)
        tests = self.search.test(changes, widths, len(step.fit.columns) + widths * entering)
        moves = list(map(Move, effects, groups, *(it.tolist() for it in (changes, *tests))))
        by_name = np.array([self.ranks[effect] for effect in effects])
        strength = (tests.df - changes).round(5)  # for when p is too small to tell them apart
        order = np.lexsort((by_name, strength, np.log(tests.p + 1e-300).round(6)))
        return [moves[place] for place in order.tolist()]


def columns_of(effects: Effects) -> Columns:
    return sorted([0, *(column for columns in effects.values() for column in columns)])
