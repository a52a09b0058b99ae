"""The penalised regressions that join a comparison of all the methods that suit."""

from collections.abc import Mapping
from typing import Any

from analytics.base.cases import Cases
from analytics.base.report import Notice
from analytics.compose.registry import method_class
from analytics.errors import Choice

PATH_LENGTH = 15  # over twice as quick as the usual 100, and the error is flat near its least
VARIANTS: dict[str, Any] = {
    "penalty": ["ridge", "lasso", "elastic_net"],
    "path_length": [PATH_LENGTH],
}
MAX_SIZE = 1_000  # coefficients that could be in use at once; past this their folds take minutes


def regression_for(cases: Cases) -> str:
    return "logistic" if cases.classes else "linear"


def is_too_large(cases: Cases) -> bool:
    columns = sum(max(1, len(variable.categories)) for variable in cases.inputs)
    return min(columns, len(cases)) * (cases.classes if cases.classes > 2 else 1) > MAX_SIZE


def left_out_notice(cases: Cases, variants: Mapping[str, dict[str, Any]]) -> Notice:
    key = regression_for(cases)
    with_lasso = {**variants, key: variants.get(key, {}) | {"penalty": ["none", "lasso"]}}
    return Notice(
        text=f"Ridge, the lasso and the elastic net were not tried, since with over {MAX_SIZE:,} "
        f"coefficients they are slow. They can be added as variants of {method_class(key).title}.",
        choices=[Choice(label="Add the lasso", options={"variants": with_lasso})],
    )
