"""The model's part of a script: its rows, its method's counterpart, and a predictor's figures."""

import numpy as np

from analytics.base.method import Method, TableMethod
from analytics.base.model import Model
from analytics.base.partition import PARTS, TEST, VALIDATION
from analytics.base.weights import weights_of
from analytics.compose.preparation.prepared import Prepared
from analytics.compose.run import Run
from analytics.dataset.fields import code_text
from analytics.export.python import own_methods
from analytics.prepare.counterparts.values import make_numbers
from analytics.pycode import CallCode, NoCounterpart, RawCode, Script, call
from analytics.words import listed

MAX_LABELLED = 40


def with_model(code: Script, run: Run, method: Method, model: Model, rows: Prepared) -> Script:
    _choose_rows(code, method, model, rows)
    code.begin(f"Fit the model: {method.full_title}")
    try:
        if run.split and not method.splits_itself:
            raise NoCounterpart(
                "A model is fitted for each group, and another for rows of no group."
            )
        if not method.gives_own_model:
            raise NoCounterpart
        method.counterpart(attempt := code.copy(), model)
        code = attempt
    except NoCounterpart as reason:
        own_methods.write(code, run, method, model, rows, str(reason))
    if method.purpose == "predict":
        _decide(code, model)
        _judge(code, model)
    return code


def _choose_rows(code: Script, method: Method, model: Model, rows: Prepared) -> None:
    """Defines `target`, `inputs`, `weight`, `classes`, `positive`, `train` and `test`, as they apply."""
    data, target, weights = rows.data, model.target, rows.data.with_role("weight")
    code.begin("Choose the fields and the rows")
    code.is_weighted = bool(weights)
    if target.name:
        code.write("target = $name", name=target.name)
    if method.takes_inputs or model.inputs:
        code.write("inputs = $names", names=list(model.fields_used))
    if weights:
        code.write("weight = $name", name=weights[0])
    if method.purpose == "predict" and target.is_category:
        classes, positive = list(target.categories), target.categories[model.training.positive]
        code.write("classes = $classes\npositive = $positive", classes=classes, positive=positive)
    _list_labels(code, model)
    if not method.uses_partition or isinstance(method, TableMethod):
        return
    for variable in (*model.inputs, *[target] * bool(target.name)):
        column = data.column(name := variable.name)
        if variable.is_category:
            continue
        if column.dtype.kind == "m":
            code.write("data[$name] = data[$name] / pd.Timedelta(days=1)", name=name)
        elif column.dtype.kind not in "biuf":
            make_numbers(code, data, name)
        elif np.isinf(variable.encode(column)).any():
            code.write("data[$name] = data[$name].replace([np.inf, -np.inf], np.nan)", name=name)
    if target.name and np.isnan(target.encode(data.column(target.name))).any():
        known = RawCode("classes") if method.purpose == "predict" else list(target.categories)
        is_known = call("isin", known) if target.is_category else call("notna")
        code.write("data = data[data[target].$is_known]", is_known=is_known)
    if (
        target.is_category
        and (column := data.column(target.name)).dtype.kind == "b"
        and column.hasnans
    ):
        code.write("data[target] = data[target].astype(bool)  # its gaps had made it a number")
    if not (weights_of(data) > 0).all():
        code.write("data = data[data[weight] > 0]")
    code.training_rows()
    judged = next((part for part in (TEST, VALIDATION) if (rows.parts == part).any()), None)
    if judged is not None:
        code.write("test = data[data[$field] == $part]", field=code.part_field, part=PARTS[judged])
    elif method.purpose in ("predict", "survival"):
        code.comment("No rows are held out, so the figures below flatter the model.")
        code.write("test = train")


def _list_labels(code: Script, model: Model) -> None:
    """The file holds codes, where the page shows their labels."""
    for variable in (model.target, *model.inputs[:MAX_LABELLED]):
        pairs = zip(map(code_text, variable.categories), variable.labels, strict=True)
        if meanings := [f"{value} is {label}" for value, label in pairs if value != label]:
            code.comment(f"In {variable.name}, {listed(meanings, 10)}.")


def _decide(code: Script, model: Model) -> None:
    rule = model.rule
    if rule.factors is not None:
        code.begin("Correct for balancing")
        code.comment("Each factor is a class's true share over its share of the rows that trained.")
        code.write(
            """
            probabilities = probabilities * $factors
            probabilities = probabilities.div(probabilities.sum(axis=1), axis=0)
            """,
            factors=rule.factors,
        )
    if rule.payoffs is not None:
        code.begin("Predict the class with the best expected payoff")
        code.comment("A row for each actual class, and a column for each predicted one.")
        code.write("payoffs = pd.DataFrame($payoffs, classes, classes)", payoffs=rule.payoffs)
        code.write("predicted = (probabilities @ payoffs).idxmax(axis=1)")
    elif rule.cutoff is not None:
        code.begin("Apply the cut-off")
        code.write(
            """
            likeliest_other = probabilities.drop(columns=positive).idxmax(axis=1)
            predicted = likeliest_other.mask(probabilities[positive] >= $cutoff, positive)
            """,
            cutoff=rule.cutoff,
        )


def _judge(code: Script, model: Model) -> None:
    """Defines `figures`, under the names that the page gives them."""
    code.begin("Judge it")
    weights = {"sample_weight": RawCode("test[weight]")} if code.is_weighted else {}
    pair = (RawCode("test[target]"), RawCode("predicted"))

    def measure(function: str, *given: RawCode) -> CallCode:
        code.use("sklearn.metrics", function)
        return call(function, *given, **weights)

    figures: dict[str, object]
    if model.target.is_category:
        code.write("is_positive = test[target] == positive")
        area: object = measure(
            "roc_auc_score", RawCode("is_positive"), RawCode("probabilities[positive]")
        )
        if len(model.target.categories) > 2:
            each = measure(
                "roc_auc_score", RawCode("test[target] == one"), RawCode("probabilities[one]")
            )
            code.write(
                """
                areas = []  # each class against the rest
                for one in test[target].unique():
                    areas.append($each)
                """,
                each=each,
            )
            area = RawCode("np.mean(areas)")
        found = measure("recall_score", RawCode("is_positive"), RawCode("predicted == positive"))
        figures = {"Accuracy": measure("accuracy_score", *pair), "AUC": area, "Sensitivity": found}
    else:
        figures = {
            "R-squared": measure("r2_score", *pair),
            "RMSE": measure("root_mean_squared_error", *pair),
            "MAE": measure("mean_absolute_error", *pair),
        }
    code.write("figures = $figures\nprint(pd.Series(figures).to_string())", figures=figures)
    if model.target.is_category:
        code.comment("Actual classes run down, and predicted classes across.")
        counts = call("confusion_matrix", *pair, labels=RawCode("classes"), **weights)
        code.use("sklearn.metrics", "confusion_matrix")
        code.write("counts = $counts\nprint(pd.DataFrame(counts, classes, classes))", counts=counts)
