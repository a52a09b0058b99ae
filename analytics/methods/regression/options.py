"""The option that only the three regressions have: a precision weight."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.options import option
from analytics.base.report import Notice
from analytics.errors import InputError
from analytics.methods.terms.options import Regression
from analytics.words import count


class WeightedRegression(Regression):
    precision: str | None = option(
        None,
        "Precision weight",
        "A field that is larger for more reliable rows. Unlike a frequency weight, which is a "
        "field's role on the Data page, it leaves the number of rows unchanged.",
        widget="field",
        levels=("continuous",),
        blank="none",
        expert=True,
    )

    def usable(self, cases: Cases) -> tuple[Cases, list[Notice]]:
        if not self.precision:
            return super().usable(cases)
        precisions = self.precisions(cases)
        kept = precisions > 0
        if (precisions < 0).any() or (precisions > 1e100).any() or kept.sum() < 2:
            raise InputError(
                f"The precision weight {self.precision} must hold positive numbers of a "
                "workable size. Correct it, or choose another."
            )
        used, notices = super().usable(cases.take(kept))
        if not kept.all():
            text = f"{count((~kept).sum(), 'row')} with zero or missing {self.precision} left out."
            notices.append(Notice(text=text))
        return used, notices

    def precisions(self, cases: Cases) -> Floats:
        if not self.precision:
            return np.ones(len(cases))
        values = cases.extra[self.precision]
        codes = cases.extra_variables[self.precision].categories
        if any(isinstance(code, str) for code in codes):
            raise InputError(f"The precision weight {self.precision} holds text. Choose a number.")
        if codes:  # a weight with only two values arrives as a category
            return np.array([*codes, np.nan], float)[np.nan_to_num(values, nan=-1).astype(np.intp)]
        return values
