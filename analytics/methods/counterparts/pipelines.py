"""Writes a scikit-learn Pipeline that codes a model's inputs, fits an estimator, and predicts."""

import pandas as pd

from analytics.base.model import Model
from analytics.pycode import CallCode, RawCode, Script, call


def write_coding(
    code: Script, model: Model, *, scaler: str | None = "StandardScaler", dummy_size: float = 1
) -> None:
    """Defines `coding`, which treats the inputs as `Design` does: gaps filled in, then 0/1 dummies."""
    filling = [call("SimpleImputer", strategy="mean")] * has_gaps(model, categories=False)
    # Scaling comes first, so that the spread is that of the values which are present.
    for_numbers = [call(name) for name in filter(None, [scaler])] + filling
    dummies = call("OneHotEncoder", handle_unknown="ignore", sparse_output=False)
    sizes = {"categories": dummy_size} if dummy_size != 1 else {}
    write_columns(code, model, for_numbers, [dummies], sizes)


def has_gaps(model: Model, *, categories: bool) -> bool:
    """Whether any such input is missing, or of an unseen category, in a row that the script uses."""
    parts = filter(None, (model.training, model.training.validation, model.test))
    return any(
        is_missing and variable.is_category == categories
        for cases in parts
        for variable, is_missing in zip(model.inputs, cases.has_missing, strict=True)
    )


def write_columns(
    code: Script,
    model: Model,
    for_numbers: list[CallCode],
    for_categories: list[CallCode],
    sizes: dict[str, float] | None = None,
) -> None:
    """Defines `coding`, a ColumnTransformer, and the lists `numbers` and `categories` if there are any."""
    code.use("sklearn.compose", "ColumnTransformer")
    parts = []
    for name, transformers in (("numbers", for_numbers), ("categories", for_categories)):
        is_category = name == "categories"
        if not (fields := [own.name for own in model.inputs if own.is_category == is_category]):
            continue
        code.write(f"{name} = $fields", fields=fields)
        if is_category and has_gaps(model, categories=True):
            transformers = [call("SimpleImputer", strategy="most_frequent"), *transformers]
            _blank_unseen(code, model)
            _note_ties(code, model)
        for own in transformers:
            module = "impute" if own.function == "SimpleImputer" else "preprocessing"
            code.use(f"sklearn.{module}", own.function)
        chain: object = transformers[0] if transformers else "passthrough"
        if len(transformers) > 1:
            code.use("sklearn.pipeline", "make_pipeline")
            chain = call("make_pipeline", *transformers)
        code.write(f"for_{name} = $chain", chain=chain)
        parts.append((name, RawCode(f"for_{name}"), RawCode(name)))
    weights = {"transformer_weights": sizes} if sizes and parts[-1][0] == "categories" else {}
    if weights:
        code.comment("Dummies are shrunk so that two categories lie at a distance of 1.")
    code.write("coding = $coding", coding=call("ColumnTransformer", parts, **weights))


def _note_ties(code: Script, model: Model) -> None:
    """Of the commonest categories, Chalkfit fills in with the first, and scikit-learn with the least."""
    for variable, codes in zip(model.inputs, model.training.x.T, strict=True):
        modes = pd.Series(codes).mode() if variable.is_category else ()
        tied = [variable.categories[int(place)] for place in modes]
        if tied and tied[0] != min(tied):
            code.differs(
                f"{variable.name} has two commonest values, and scikit-learn takes the other."
            )


def _blank_unseen(code: Script, model: Model) -> None:
    if model.test or model.training.validation:
        code.write(
            """
            for name in categories:  # one that training never saw counts as missing
                test[name] = test[name].where(test[name].isin(train[name]))
            """
        )


def standardising_target(code: Script, regressor: CallCode) -> CallCode:
    code.use("sklearn.compose", "TransformedTargetRegressor")
    code.use("sklearn.preprocessing", "StandardScaler")
    return call("TransformedTargetRegressor", regressor, transformer=call("StandardScaler"))


def estimator_of(
    code: Script, model: Model, module: str, family: str, **settings: object
) -> CallCode:
    """`family` is such as "RandomForest", to which the target adds "Classifier" or "Regressor"."""
    name = family + ("Classifier" if model.target.is_category else "Regressor")
    code.use(f"sklearn.{module}", name)
    return call(name, **settings)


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
            probabilities = pd.DataFrame(probabilities, test.index, model.classes_)
            probabilities = probabilities.reindex(columns=classes)
            """
        )
