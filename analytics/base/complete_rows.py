"""The classical rule for missing inputs: train on complete rows, unless asked to fill them in."""

import numpy as np

from analytics.base.cases import Cases
from analytics.base.method import Method
from analytics.base.options import option
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.words import count, listed


class CompleteRows(Method):
    impute: bool = option(
        False,
        "Fill in missing inputs",
        "Train on every row, using the mean or commonest category, instead of on complete rows.",
        expert=True,
    )

    def usable(self, cases: Cases) -> tuple[Cases, list[Notice]]:
        """The rows that train, and a notice of those that do not."""
        used = cases if self.impute else cases.complete()
        if len(used) == len(cases):
            return used, []
        incomplete = listed(np.array(cases.names)[np.isnan(cases.x).any(axis=0)], joiner="or")
        if len(used) < 2:
            raise InputError(
                f"Too few rows are complete. Leave out {incomplete}, or fill in the gaps."
            )
        text = (
            f"{count(len(cases) - len(used), 'training row')} of {len(cases):,} left out for a "
            f"missing {incomplete}. “Fill in missing inputs” keeps them."
        )
        return used, [Notice(text=text, warning=len(used) < 0.9 * len(cases))]
