"""A model as SQL or PMML, handed over only once its arithmetic has been tried on real rows."""

from collections.abc import Collection

from analytics.base.model import Model
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.export.scoring import evenly_spaced_rows

TRIAL_ROWS = 1_000
# By their stored keys, so that a page can ask without loading the model.
TREES_AND_RULES = ("cart", "c50", "chaid", "quest", "decision_list")
EQUATIONS = ("linear", "glm", "logistic", "discriminant")


def is_expressible(run: Run) -> bool:
    return (
        run.method in TREES_AND_RULES + EQUATIONS and not run.split and run.build().gives_own_model
    )


def scoring_code(model: Model, data: Dataset, suffix: str, missing: Collection[str] = ()) -> str:
    """`data` is the table before the recipe, and `suffix` is ".sql" or ".pmml"."""
    # These import every model that they can write out, which the web server has no need of.
    from analytics.export.code.pmml import pmml_of
    from analytics.export.code.scorer import scorer_of
    from analytics.export.code.sql import check_names, sql_of
    from analytics.export.code.sql_trial import check_sql

    rows = evenly_spaced_rows(data, TRIAL_ROWS)
    scorer = scorer_of(model, rows, missing)
    if suffix == ".sql":
        check_names(scorer, rows)
    query = sql_of(scorer, rows, missing)
    check_sql(scorer, query, rows)
    return query if suffix == ".sql" else pmml_of(scorer)
