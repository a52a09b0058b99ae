"""A Run with its rows prepared, which is all that a method needs to begin."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from analytics.arrays import Ints
from analytics.base.cases import Cases
from analytics.base.decision_rule import DecisionRule
from analytics.base.method import Method, Predictor
from analytics.base.partition import ALL_ROWS
from analytics.base.report import Notice
from analytics.compose.preparation.coding import training_cases
from analytics.compose.preparation.decision_rules import decision_rule
from analytics.compose.preparation.prepared import Prepared, prepare
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset


@dataclass(frozen=True)
class PreparedRun:
    run: Run
    method: Method
    raw: Dataset  # the table, before the field settings and the recipe
    rows: Prepared
    is_fold: bool  # whether it trains on a fold or a group, rather than on the Run's partition

    @classmethod
    def of(cls, run: Run, raw: Dataset, parts: Ints | None = None) -> Self:
        """Learn the recipe. `parts` replaces the Run's partition, as each fold does."""
        method = run.build()
        source = run.source if method.uses_partition else run.source.but(partition=ALL_ROWS)
        # The partition is kept, so that its field is still no input.
        own = ALL_ROWS.assign(raw, None) if parts is None and method.uses_every_row else parts
        rows = prepare(source, raw, run.target, run.seed, own, for_fit=True)
        return cls(run, method.resolve_options(rows.data, run.target), raw, rows, parts is not None)

    def with_run(self, run: Run) -> Self:
        """The same rows, for a Run that differs only in its method, options or inputs."""
        return replace(
            self, run=run, method=run.build().resolve_options(self.rows.data, run.target)
        )

    @cached_property
    def _coded(self) -> tuple[Cases, list[Notice]]:
        return training_cases(self.run, self.method, self.rows)

    @property
    def cases(self) -> Cases:
        return self._coded[0]

    @cached_property
    def rule(self) -> DecisionRule:
        if not isinstance(self.method, Predictor):
            return DecisionRule()
        return decision_rule(self.method, self.cases, self.rows)

    @property
    def notices(self) -> list[Notice]:
        """What was left out of `cases`."""
        return self._coded[1]
