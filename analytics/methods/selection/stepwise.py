"""Forward, backward and stepwise selection, for any kind of model."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.progress import report_progress
from analytics.methods.numerics.gram import SMALL, Columns, independent, sweep
from analytics.methods.selection.aliasing import by_precedence
from analytics.methods.selection.search import Fit, Search
from analytics.methods.terms.effects import Effect, parents
from analytics.methods.terms.options import BY_P, Regression
from analytics.methods.terms.terms import Terms

Effects = dict[Effect, Columns]
PRODUCT_TOLERANCE = 1e-10  # a power is always nearly collinear with its parents
SHORTLIST = 4  # the most moves that are refitted at one step under AIC, AICc and BIC
TIE = 1e-5


class SelectionStep(NamedTuple):
    action: str
    name: str  # of what entered or left
    effects: Effects  # those in the model afterwards
    fit: Fit
    statistic: float = np.nan
    df: float = np.nan
    p: float = np.nan


class Moves(NamedTuple):
    """The effects that could enter, or those that could leave, with a quick guess at each."""

    effects: list[Effect]
    columns: list[Columns]
    changes: Floats  # in the deviance
    widths: Ints  # how many columns each moves
    larger: Ints  # how many the model has with it


class Stepper:
    def __init__(self, method: Regression, terms: Terms, search: Search) -> None:
        self.method, self.terms, self.search = method, terms, search
        self.limit = method.max_effects or len(terms.effects)
        self.parents = {
            effect: parents(effect) & terms.effects.keys()
            for effect in terms.effects
            if method.hierarchical and len(effect) > 1
        }
        # In this order ties go by name, never by column order.
        names = terms.cases.names
        by_name = sorted(terms.effects, key=lambda it: (len(it), sorted([names[i] for i in it])))
        self.offered = {effect: terms.effects[effect] for effect in by_name}
        is_main = [len(column.parts) < 2 for column in terms.columns]
        tolerances = np.where(is_main, method.tolerance, PRODUCT_TOLERANCE)
        self.floors = np.maximum(tolerances * search.variation.diagonal(), 1e-12 * search.squares)

    def everything(self) -> Effects:
        """Every effect, less aliased columns."""
        return self._without_aliased(self.terms.effects)

    def _without_aliased(self, effects: Effects) -> Effects:
        present = set(columns_of(effects))
        order = [column for column in self._precedence if column in present]
        kept = set(independent(self.search.variation, [order], self.floors)[0])
        groups = ((effect, [k for k in own if k in kept]) for effect, own in effects.items())
        return {effect: columns for effect, columns in groups if columns}

    @cached_property
    def _precedence(self) -> Columns:
        if self.method.aliased == "duplicates":
            return by_precedence(self.terms)
        return [column for own in self.offered.values() for column in own]

    def walk(self) -> Iterator[SelectionStep]:
        """Each model on the way, from the first to the one that no move improves."""
        selection = self.method.selection
        effects = self.everything() if selection == "backward" else {}
        step = SelectionStep(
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

    def entries(self, step: SelectionStep, effects: Iterable[Effect]) -> Moves:
        """Those of `effects` that have something to add to the model, and room to add it."""
        room = self.search.room - len(step.fit.columns)
        outside = {it: self.offered[it] for it in effects if it not in step.effects}
        fresh = list(outside.values())
        if self._may_overlap:
            fresh = independent(self.search.leftover(step.fit), fresh, self.floors)
        usable = {it: own for it, own in zip(outside, fresh, strict=True) if 0 < len(own) <= room}
        return self._moves(step, usable, entering=True)

    @cached_property
    def _may_overlap(self) -> bool:
        """If no column is redundant beside all the others, none can be beside some of them."""
        variation = self.search.variation
        if len(variation) >= SMALL:  # then this costs more than it saves
            return True
        inflations = -sweep(variation, np.arange(1, len(variation))).diagonal()[1:]
        with np.errstate(all="ignore"):
            return not (1 / inflations > self.floors[1:]).all()

    def _enter(self, step: SelectionStep) -> SelectionStep | None:
        if len(step.effects) >= self.limit:
            return None
        waiting = {it for it, own in self.parents.items() if not own <= step.effects.keys()}
        moves = self.entries(step, [it for it in self.offered if it not in waiting])
        if self.method.criterion not in BY_P:
            return self._improve(step, moves, 1)
        order, p = self._by_evidence(moves)
        if order and p[order[0]] <= self.method.p_enter:
            return self._take(step, moves, order[0])
        return None

    def _remove(self, step: SelectionStep) -> SelectionStep | None:
        needed = {parent for effect in step.effects for parent in self.parents.get(effect, ())}
        free = (it for it in reversed(self.offered) if it in step.effects and it not in needed)
        moves = self._moves(step, {it: step.effects[it] for it in free}, entering=False)
        crowded = len(step.effects) > self.limit
        if self.method.criterion not in BY_P and not crowded:
            return self._improve(step, moves, -1)
        order, p = self._by_evidence(moves, -1)
        if crowded:
            return max((self._take(step, moves, k) for k in order[:SHORTLIST]), key=lambda it: it.p)
        # Wald's test can miss a very strong effect, so a refit has the last word.
        trials = (self._take(step, moves, k) for k in order if p[k] > self.method.p_stay)
        return next((trial for trial in trials if trial.p > self.method.p_stay), None)

    def _improve(self, step: SelectionStep, moves: Moves, sign: int) -> SelectionStep | None:
        """The entry (`sign` 1) or removal (-1) that most improves the criterion, if any does."""
        penalties, size = self.search.penalties[self.method.criterion], len(step.fit.columns)
        # The best that each refit is likely to show, allowing for the quick test's error.
        slack, widths = self.search.slack, moves.widths.tolist()
        hopes = [
            step.fit.deviance
            - sign * change
            - slack * (change + 1)
            + penalties[size + sign * width]
            for change, width in zip(moves.changes.tolist(), widths, strict=True)
        ]
        best, least = None, step.fit.deviance + penalties[size] - TIE
        hopeful = [(round(it, 5), k) for k, it in enumerate(hopes) if it < least]
        for _, k in sorted(hopeful)[:SHORTLIST]:
            if hopes[k] < least:
                trial = self._take(step, moves, k)
                if (found := trial.fit.deviance + penalties[len(trial.fit.columns)]) < least:
                    best, least = trial, found - TIE
        return best

    def _take(self, step: SelectionStep, moves: Moves, k: int) -> SelectionStep:
        effect, change = moves.effects[k], moves.changes[k]
        if entering := effect not in step.effects:
            effects = step.effects | {effect: moves.columns[k]}
            if self.method.aliased == "duplicates" and effects[effect] != self.offered[effect]:
                # The same model, but the duplicate may belong to an effect that entered earlier.
                effects = self._without_aliased(effects | {effect: self.offered[effect]})
        else:
            effects = {it: own for it, own in step.effects.items() if it != effect}
        fit = self.fit(effects, step.fit)
        if not entering:
            change = max(0.0, fit.deviance - step.fit.deviance)
        test = map(float, self.search.test(change, moves.widths[k], moves.larger[k]))
        action = "Entered" if entering else "Removed"
        return SelectionStep(action, self.terms.effect_name(effect), effects, fit, *test)

    def _moves(self, step: SelectionStep, effects: Effects, *, entering: bool) -> Moves:
        groups = list(effects.values())
        widths = np.array(list(map(len, groups)), np.int64)
        guess = self.search.gains if entering else self.search.losses
        changes = guess(step.fit, groups) if groups else np.zeros(0)
        larger = len(step.fit.columns) + widths * entering
        return Moves(list(effects), groups, changes, widths, larger)

    def _by_evidence(self, moves: Moves, sign: int = 1) -> tuple[list[int], Floats]:
        """The moves' places from the strongest down (`sign` -1: weakest up), and their p values."""
        tests = self.search.test(moves.changes, moves.widths, moves.larger)
        weakness = (tests.df - moves.changes).round(5)  # for when p is too small to tell them apart
        order = np.lexsort((sign * weakness, sign * np.log(tests.p + 1e-300).round(6)))
        return order.tolist(), tests.p


def columns_of(effects: Effects) -> Columns:
    return sorted([0, *(column for columns in effects.values() for column in columns)])
