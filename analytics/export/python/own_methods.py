"""Code for a method that no library has. It uses Chalkfit's own, as an ordinary estimator if it can."""

from analytics.base.method import Method
from analytics.base.model import Model
from analytics.base.partition import TRAIN
from analytics.compose.preparation.prepared import Prepared
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset
from analytics.methods.counterparts.pipelines import fit_pipeline
from analytics.pycode import RawCode, Script, call
from analytics.words import listed

DECISIONS = ("cutoff", "payoffs")  # the script applies these itself


def write(code: Script, run: Run, method: Method, model: Model, rows: Prepared, why: str) -> None:
    why = why or "The usual libraries do not have this method."
    options = {name: own for name, own in method.changed().items() if name not in DECISIONS}
    options |= {"seed": run.seed} if run.seed else {}
    if method.purpose == "predict":
        _say_what_is_lost(code, run, model)
    if method.purpose == "predict" and method.takes_inputs and not run.split:
        code.comment(
            f"{why} So this uses Chalkfit's, which works as any scikit-learn estimator does."
        )
        _declare_categories(code, model, rows.data)
        kind = "Classifier" if model.target.is_category else "Regressor"
        code.use("analytics.sklearn", kind)
        fit_pipeline(code, model, call(kind, run.method, **options), is_coded=False)
        code.write("print(estimator.model_.summary())  # its own tables, of the training rows")
        return
    code.comment(f"{why} So this uses Chalkfit's.")
    code.use("analytics", "fit")
    names = [*model.fields_used, *method.named_fields(), model.target.name, run.split]
    levels = {name: rows.data.field(name).level for name in names if name in rows.data.fields}
    settings: dict[str, object] = {
        "target": RawCode("target") if model.target.name else None,
        "inputs": RawCode("inputs") if method.takes_inputs else None,
        "weight": RawCode("weight") if code.is_weighted else None,
        "split": run.split,
        "field_settings": {name: {"level": own, "role": "input"} for name, own in levels.items()},
    }
    given = {name: value for name, value in settings.items() if value}
    table = RawCode("train" if method.purpose == "predict" else "data")
    if method.purpose != "predict" and (rows.parts > TRAIN).any():
        given["partition"] = {"mode": "field", "field": code.part_field}
    code.write("model = $fit", fit=call("fit", run.method, table, **given, **options))
    if method.purpose != "predict":
        code.write("print(model.summary())")
        return
    code.write("print(model.summary())  # its own tables, of the training rows")
    code.write('scored = model.predict(test)\npredicted = scored.pop("prediction")')
    if model.target.is_category:
        code.write("probabilities = scored.set_axis(classes, axis=1)")


def _say_what_is_lost(code: Script, run: Run, model: Model) -> None:
    """An estimator is given training rows and nothing more."""
    cases = model.training
    lost = [
        "validation rows" * bool(cases.validation),
        f"folds that follow {run.partition.by}" * bool(cases.groups),
        "folds that keep the copies of a row together" * (len(set(cases.ids)) < len(cases)),
    ]
    if any(lost):
        code.differs(
            f"On the page, the method had {listed(filter(None, lost))}. If it prunes, stops early or "
            "tunes itself, it may choose otherwise here."
        )


def _declare_categories(code: Script, model: Model, data: Dataset) -> None:
    """Text needs no declaring, unless its order matters."""
    types = {}
    for variable in (own for own in model.inputs if own.is_category):
        column, categories = data.column(variable.name), list(variable.categories)
        if column.dtype.kind == "b" and column.hasnans:  # which the file holds as numbers
            categories = list(map(float, categories))
        if variable.ordered:
            types[variable.name] = call("pd.CategoricalDtype", categories, ordered=True)
        elif categories != sorted(map(str, categories)):
            types[variable.name] = call("pd.CategoricalDtype", categories)
    if types:
        code.write(
            """
            types = $types
            for name, kind in types.items():  # a category that training never saw is missing
                test[name] = test[name].where(test[name].isin(kind.categories))
            train, test = train.astype(types), test.astype(types)
            """,
            types=types,
        )
