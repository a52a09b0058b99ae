"""Writes a scikit-learn Pipeline that codes a model's inputs, fits an estimator, and predicts."""

from analytics.base.model import Model
from analytics.pycode import CallCode, RawCode, Script, call


def write_coding(code: Script, model: Model, *, scale: bool = True) -> None:
    """Defines `coding`, which treats the inputs as `Design` does: gaps filled in, then 0/1 dummies."""
    numbers = [variable.name for variable in model.inputs if not variable.is_category]
    categories = [variable.name for variable in model.inputs if variable.is_category]
    for_numbers = [call("SimpleImputer", strategy="mean"), *[call("StandardScaler")] * scale]
    for_categories = [
        call("SimpleImputer", strategy="most_frequent"),
        call("OneHotEncoder", handle_unknown="ignore", sparse_output=False),
    ]
    write_columns(code, numbers=(numbers, for_numbers), categories=(categories, for_categories))


def write_columns(code: Script, **groups: tuple[list[str], list[CallCode]]) -> None:
    """Defines `coding`, a ColumnTransformer. Each group has some fields, and the transformers for them."""
    code.use("sklearn.compose", "ColumnTransformer")
    parts = []
    for name, (fields, transformers) in groups.items():
        if not fields:
            continue
        for own in transformers:
            module = "impute" if own.function == "SimpleImputer" else "preprocessing"
            code.use(f"sklearn.{module}", own.function)
        if len(transformers) > 1:
            code.use("sklearn.pipeline", "make_pipeline")
        chain = call("make_pipeline", *transformers) if len(transformers) > 1 else transformers[0]
        code.write(f"{name} = $fields\nfor_{name} = $chain", fields=fields, chain=chain)
        parts.append((name, RawCode(f"for_{name}"), RawCode(name)))
    code.write("coding = $coding", coding=call("ColumnTransformer", parts))


def fit_pipeline(
    code: Script,
    model: Model,
    estimator: CallCode,
    *,
    is_coded: bool = True,
    is_weighted: bool = True,
) -> None:
    """Defines `model`, `predicted` and, for classes, `probabilities`. `coding` comes first, if `is_coded`.

    `is_weighted` says whether the estimator takes the rows' weights, where there are any.
    """
    code.use("sklearn.pipeline", "Pipeline")
    code.write("estimator = $estimator", estimator=estimator)
    steps = [("coding", RawCode("coding"))] * is_coded + [("estimator", RawCode("estimator"))]
    code.write("model = $pipeline", pipeline=call("Pipeline", steps))
    weights = ", estimator__sample_weight=train[weight]" * (is_weighted and code.is_weighted)
    code.write(f"model.fit(train[inputs], train[target]{weights})")
    code.write("predicted = model.predict(test[inputs])")
    if model.target.is_category:
        code.write(
            """
            probabilities = model.predict_proba(test[inputs])
            probabilities = pd.DataFrame(probabilities, test.index, model.classes_)[classes]
            """
        )
