"""A Run with its rows prepared, which is all that a method needs to begin."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from analytics.arrays import Ints
from analytics.base.cases import Cases
from analytics.base.decision_rule import DecisionRule
from analytics.base.method import Method, Predictor, TableMethod
from analytics.base.partition import ALL_ROWS, TEST, TRAIN
from analytics.base.report import Notice
from analytics.compose.preparation.coding import held_out, training_cases
from analytics.compose.preparation.decision_rules import decision_rule
from analytics.compose.preparation.prepared import Prepared, assign_parts, prepare
from analytics.compose.run import Run
from analytics.compose.targets import named_positive, rarest_class
from analytics.dataset.dataset import Dataset


@dataclass(frozen=True)
class PreparedRun:
    run: Run
    method: Method
    raw: Dataset  # the table, before the field settings and the recipe
    rows: Prepared
    is_fold: bool  # whether it trains on a fold or a group, rather than on the Run's partition
    parts: Ints | None = None  # of the whole table, in that case

    @classmethod
    def of(cls, run: Run, raw: Dataset, parts: Ints | None = None) -> Self:
        """Learn the recipe. `parts` replaces the Run's partition, as each fold does."""
        method = run.build()
        source = run.source if method.uses_partition else run.source.but(partition=ALL_ROWS)
        # The partition is kept, so that its field is still no input.
        own = ALL_ROWS.assign(raw, None) if parts is None and method.uses_every_row else parts
        rows = prepare(source, raw, run.target, run.seed, own, for_fit=True)
        method = method.resolve_options(rows.data, run.target)
        prepared = cls(run, method, raw, rows, parts is not None, parts)
        # A fold is judged on training rows, and a TableMethod may yet deal the rows again.
        is_final = not (prepared.is_fold or isinstance(method, TableMethod))
        return prepared.sealed() if is_final else prepared

    def sealed(self) -> Self:
        """Without the test rows, if the Run seals them.

        They go only once the recipe is learned, so the model is that of the unsealed Run.
        """
        return replace(self, rows=self.rows.without_test()) if self.run.sealed else self

    def with_run(self, run: Run) -> Self:
        """The same rows, for a Run that differs only in its method, options or inputs."""
        return replace(
            self, run=run, method=run.build().resolve_options(self.rows.data, run.target)
        )

    def with_same_cases(self, run: Run) -> Self:
        """For a Run that differs only in numbers, choices and switches, which no coding reads."""
        other = self.with_run(run)
        vars(other).update(_coded=self._coded, test=self.test)  # as `cached_property` would
        return other

    @cached_property
    def _coded(self) -> tuple[Cases, list[Notice]]:
        cases, notices = training_cases(self.run, self.method, self.rows)
        if self.is_fold and self._cuts_at_the_rarest(cases):
            # Where classes nearly tie, a fold's own rarest may be another than the model's.
            parts = assign_parts(self.run.source, self.raw, self.run.target)
            training = self.rows.data.take(parts[self.rows.data.frame.index] == TRAIN)
            cases = cases.but(positive=rarest_class(cases.target, training))
        return cases, notices

    def _cuts_at_the_rarest(self, cases: Cases) -> bool:
        method = self.method
        if not (cases.classes and isinstance(method, Predictor) and method.cutoff is not None):
            return False
        return method.positive is None and named_positive(cases.target) is None

    @property
    def cases(self) -> Cases:
        return self._coded[0]

    @cached_property
    def test(self) -> Cases | None:
        return held_out(self.cases, self.rows, TEST)

    @cached_property
    def rule(self) -> DecisionRule:
        if not isinstance(self.method, Predictor):
            return DecisionRule()
        return decision_rule(self.method, self.cases, self.rows)

    @property
    def notices(self) -> list[Notice]:
        """What was left out of `cases`."""
        return self._coded[1]
