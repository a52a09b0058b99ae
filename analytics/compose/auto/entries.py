"""Which models take part in a comparison, and what they are called."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from pydantic import field_validator

from analytics.base.cases import Cases
from analytics.base.options import Options, option
from analytics.base.report import Notice
from analytics.compose.auto import penalties
from analytics.compose.auto.ranking import RankedModel
from analytics.compose.auto.variants import read_variants
from analytics.compose.composite import Composite
from analytics.compose.naming import in_words
from analytics.compose.preparation.coding import target_kind
from analytics.compose.registry import method_class
from analytics.compose.run import Run
from analytics.compose.trials import predictors, with_method
from analytics.errors import Choice, InputError
from analytics.words import count

MAX_MODELS = 100
PASSED_ON = ("costs", "positive", "cutoff", "payoffs")  # to each method that has the option
SHARED_OPTIONS = ("impute", *PASSED_ON)

BOOSTING = "gradient_boosting"
SLOW = {"trees": 3_000, "row_share": 0.7, "min_leaf": 1, "shrinkage": 40}
DEEP_BOOSTING, WIDE_NETWORK = "Gradient boosting, slow and deep", "Multilayer perceptron, wide"
# Settings that are often better than the defaults, or that err in other ways, which suits a blend.
MORE_SETTINGS: dict[str, tuple[str, dict[str, Any]]] = {
    DEEP_BOOSTING: (BOOSTING, SLOW | {"rate": 0.03, "trial_rate": 0.08, "max_depth": 6}),
    "Gradient boosting, random cuts": (
        BOOSTING,
        SLOW | {"rate": 0.05, "max_depth": 6, "input_share": 0.8, "random_cuts": True},
    ),
    "Gradient boosting, shallow": (
        BOOSTING,
        SLOW | {"trees": 500, "rate": 0.08, "max_depth": 2, "random_cuts": True},
    ),
    WIDE_NETWORK: ("mlp", {"units": 32, "decay": 0.3, "patience": 50}),
}


class Entries(Options):
    methods: tuple[str, ...] = option(
        (), "Methods", "Tick the methods to compare.", widget="methods", blank="all that suit"
    )
    variants: dict[str, dict[str, Any]] = option(
        {},
        "Variants",
        "Give an option several values, and every combination is tried. Part numbers with commas.",
        widget="variants",
        blank="none",
    )
    penalised: bool = option(
        True,
        "Penalised regressions",
        "When no methods are ticked, try ridge, the lasso and the elastic net too. Otherwise, ask "
        "for them among the regression's variants.",
        expert=True,
    )
    more_settings: bool = option(
        True,
        "More settings",
        "When no methods are ticked, try three more settings of gradient boosting, and a wider network.",
        expert=True,
    )

    _read_variants = field_validator("variants")(read_variants)

    def entries(self, run: Run, cases: Cases) -> list[Run]:
        """`run` by each method and variant that takes part."""
        usual = [
            key
            for key, method in predictors(target_kind(cases.target)).items()
            if method.auto_by_default or key in self.variants
        ]
        keys = list(dict.fromkeys(self.methods or usual))
        for key in (*keys, *self.variants):
            if method_class(key).purpose != "predict" or issubclass(method_class(key), Composite):
                raise InputError(f"{method_class(key).title} cannot take part. Leave it out.")
        grids = [(key, self.variants.get(key, {})) for key in keys]
        if (size := sum(math.prod(map(len, grid.values())) for _, grid in grids)) > MAX_MODELS:
            raise InputError(
                f"The variants make {count(size, 'model')}, past the limit of {MAX_MODELS}. Try fewer."
            )
        if self.wants_penalties(cases) and not penalties.is_too_large(cases):
            grids.append((penalties.regression_for(cases), penalties.VARIANTS))
        settings = [
            (key, dict(zip(grid, values, strict=True)))
            for key, grid in grids
            for values in itertools.product(*grid.values())
        ]
        if self.more_settings and not self.methods:
            settings += MORE_SETTINGS.values()
        runs = (self._entry(run, key, options) for key, options in settings)
        return list({entry.key: entry for entry in runs}.values())

    def _entry(self, run: Run, key: str, options: dict[str, Any]) -> Run:
        method = method_class(key)
        shared = {name: getattr(self, name) for name in PASSED_ON if name in method.model_fields}
        try:
            return with_method(run, key, **shared | options)
        except InputError as error:
            raise InputError(f"In the variants of {method.title}: {error}") from None

    def name_of(self, entry: Run) -> str:
        own = {name: value for name, value in entry.options.items() if name not in SHARED_OPTIONS}
        for name, setting in MORE_SETTINGS.items():
            if setting == (entry.method, own):
                return name
        if own.get("path_length") == penalties.PATH_LENGTH:
            del own["path_length"]
        if self.variants.get(entry.method, {}).get("integer_sums") == [False]:
            del own["integer_sums"]  # saved homework asks for this row by its plain name
        method = entry.build()
        details = (f"{title.lower()} {text}" for title, text in in_words(method, own).items())
        return ", ".join([method.title, *details])

    def wants_penalties(self, cases: Cases) -> bool:
        """Unless the methods are chosen, or the variants say which penalties to try."""
        variants = self.variants.get(penalties.regression_for(cases), {})
        return self.penalised and not self.methods and "penalty" not in variants

    def without_near_copies(self, ranked: Sequence[RankedModel], cases: Cases) -> list[RankedModel]:
        """Of a method that takes part in several settings unasked, only the best.

        They predict much alike, so together they would crowd other methods out of an ensemble.
        """
        has_penalties = self.wants_penalties(cases)

        def is_unasked(run: Run) -> bool:
            return self.name_of(run) in MORE_SETTINGS or (
                has_penalties and "penalty" in run.options
            )

        kept: list[RankedModel] = []
        for candidate in ranked:
            run = candidate.run
            alike = [own.run for own in kept if run and own.run and own.run.method == run.method]
            if not (run and alike and any(map(is_unasked, (run, *alike)))):
                kept.append(candidate)
        return kept

    def untried(self, tried: list[str], cases: Cases) -> list[Notice]:
        """What was asked for, or is usual, but took no part. `tried` has the methods that did."""
        suitable, notices = predictors(target_kind(cases.target)), []
        for key in (key for key, grid in self.variants.items() if grid and key not in tried):
            title = method_class(key).title
            text = f"The variants of {title} were not tried, since it "
            if key in suitable:
                text += "is not among the methods."
                choices = [Choice(label=f"Add {title}", options={"methods": [*tried, key]})]
            else:
                text, choices = text + f"cannot predict {cases.target.name}.", []
            notices.append(Notice(text=text, warning=True, choices=choices))
        if self.wants_penalties(cases) and penalties.is_too_large(cases):
            notices.append(penalties.left_out_notice(cases, self.variants))
        return notices
