"""Exported SQL, run in three databases, and PMML, run in pypmml, give the model's own predictions."""

import json
import shutil
from functools import cache

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, fit
from analytics.compose.example import example_frame
from analytics.dataset.dataset import as_dataset
from analytics.export.code.generate import scoring_code
from analytics.methods.regression.linear import LinearModel
from tests.export.databases import Refusal, assert_same

AGE, REGION = 'a.ge"; DROP TABLE data; --', "<région> & 'co' 😀"
INPUTS = [AGE, REGION, "income", "visits", "member", "grade"]
REGIONS = {"east": "O'Hara", "north": 'say "hi"\\', "south": "a\nb --c", "west": "<w&t>"}
TARGETS = {"left": {"yes": "it's so", "no": "<no>"}, "plan": {"basic": 1, "plus": 2, "top": 3}}
COSTS = {"costs": {"it's so": {"<no>": 4}}}
PAYOFFS = {"payoffs": {"3": {"3": 9, "1": -4}, "1": {"1": 1, "3": -1}, "2": {"2": 2}}}
BALANCED = {"recipe": [{"step": "balance"}]}
FORMULA = "if member = 'yes' and not income > mean(income) then sqrt(visits - 1) else visits / 2"
RECIPE = [
    {"step": "make_missing", "fields": ["visits"], "values": ["0"], "above": 9},
    {"step": "derive", "name": "mix", "formula": FORMULA},
    {"step": "impute", "fields": ["income", "member"], "indicators": True},
    {"step": "outliers", "fields": [AGE]},
    {"step": "transform", "fields": ["income"], "function": "log"},
    {"step": "bin", "fields": ["visits"], "bins": 3},
    {"step": "recode", "field": REGION, "names": {"O'Hara": "side", "<w&t>": "side"}},
    {"step": "dummies", "fields": ["grade"]},
    {"step": "drop_fields", "fields": ["sales", "months", "plan", "spend"]},
    {"step": "balance"},
]
TEXT_FORMULAS = (
    'contains([{0}], "O\'h") + contains([{0}], ".") + 2 * contains([{0}], "\\")',
    'length(trim(replace(replace([{0}], "a", " $1\\ "), "<w", "")))',
    "lower(part([{0}], 7, 3))",
    'if lower(part([{0}], 1, 2)) in ("o\'", "un") then visits else 0',
)
TEXT_RECIPE = [
    {"step": "rename", "names": {REGION: "area", "spend": "paid", "income": "pay"}},
    *(
        {"step": "derive", "name": f"t{number}", "formula": formula.format("area")}
        for number, formula in enumerate(TEXT_FORMULAS)
    ),
    {"step": "derive", "name": "mix", "formula": "visits * (t0 + t1) + t3 + missing(t2)"},
    {"step": "recode_table", "field": "area", "table": {"O'Hara": "a", "<w&t>": "a", "": "b"}},
    {"step": "recode_table", "field": "grade", "table": {"00": 5, 3: None}},
    {"step": "recode_table", "field": "member", "table": {"yes": "y"}, "unlisted": "other"},
]
TEXT_INPUTS = ["mix", "t2", "pay", "grade", "member"]
CURVES = ("log", "log10", "root", "inverse", "square", "logit", "z", "range")
BINNINGS = ("count", "width", "sum", "sd", "supervised")
# Each step works on a copy of its own, so that one model depends on them all.
COPIES = {
    **{f"by_{f}": ("visits", {"step": "transform", "function": f}) for f in CURVES},
    **{f"in_{m}": (f"abs([{AGE}])", {"step": "bin", "method": m}) for m in BINNINGS},
    "median": ("income", {"step": "impute", "method": "median"}),
    "mode": ("grade", {"step": "impute", "method": "mode"}),
    "constant": ("member", {"step": "impute", "method": "constant", "value": "it's unknown"}),
    "marked": ("income", {"step": "mark_missing"}),
    "inliers": ("visits", {"step": "outliers", "action": "missing", "rule": "iqr"}),
}
OTHER_STEPS = [
    {"step": "drop_fields", "fields": ["sales", "months", "plan", "spend"]},
    {"step": "remove_duplicates"},
    {"step": "select_rows", "action": "discard", "condition": "visits > 11"},
    {"step": "outliers", "fields": ["income"], "action": "drop"},
    *({"step": "derive", "name": f"{name}_", "formula": x} for name, (x, _) in COPIES.items()),
    *(step | {"fields": [f"{name}_"]} for name, (_, step) in COPIES.items()),
    {"step": "recode", "field": REGION, "rare": 24},
    {"step": "select_features", "fields": [AGE, "grade"], "rule": "top", "top": 1},
]
FORMULAS = (
    "(visits > 2) / ((grade > 0) + 1)",  # not a division of integers
    "visits * 2000000000 * 2000000000 * 2000000000 / 8e27",  # nor a product of them
    "(if visits > 2 then 0.1 else 0.2) + 0.2 > 0.3",  # nor a sum of exact decimals
    "visits / (grade - 1)",
    "min(exp(200 * (visits - 5)), 9)",
    "missing(exp(100 * visits))",
    "log(visits) + log10(grade) - sqrt(visits - 2)",
    "floor(-visits / 2) * ceil(grade / 2) + abs(visits - 3) ^ 3",
    "max(visits, grade, 2) - (visits in (1, 2) or grade != 2)",
)
ARITHMETIC = {
    "recipe": [{"step": "derive", "name": f"f{k}", "formula": f} for k, f in enumerate(FORMULAS)],
    "inputs": [f"f{k}" for k in range(len(FORMULAS))],
}
RIDGE = {"penalty": "ridge", "strength": 0.1}  # which keeps every input
MODELS = {
    "CART with surrogates": ("cart", "plan", {"prune": False, "max_depth": 12}),
    "CART for a number": ("cart", "spend", {}),
    "CART with costs": ("cart", "left", COSTS),
    "CHAID": ("chaid", "plan", {}),
    "QUEST": ("quest", "left", {}),
    "C5.0": ("c50", "plan", {}),
    "C5.0 with costs": ("c50", "left", COSTS),
    "rule set": ("c50", "plan", {"output": "rules"}),
    "decision list": ("decision_list", "left", {}),
    "linear": ("linear", "spend", {}),
    "linear, prepared": ("linear", "spend", {"auto_prepare": True}),
    "GLM": ("glm", "spend", {"family": "gamma"}),
    "GLM, log link": ("glm", "spend", {"family": "gamma", "link": "log"}),
    "GLM, inverse link": ("glm", "spend", {"family": "gamma", "link": "inverse"}),
    "GLM, root link": ("glm", "spend", {"link": "square_root"}),
    "logistic": ("logistic", "left", {}),
    "multinomial": ("logistic", "plan", {}),
    "lasso": ("linear", "spend", {"penalty": "lasso", "interactions": [REGION, "visits"]}),
    "lasso of no terms": ("logistic", "left", {"penalty": "lasso", "strength": 9}),
    "ridge": ("logistic", "left", {"penalty": "ridge", "cutoff": 0.25}),
    "multinomial elastic net": ("logistic", "plan", {"penalty": "elastic_net", "impute": True}),
    "discriminant": ("discriminant", "plan", {}),
    "CART with a cut-off": ("cart", "left", {"cutoff": 0.25}),
    "balanced CHAID with payoffs": ("chaid", "plan", BALANCED | PAYOFFS),
    "balanced C5.0 with costs": ("c50", "left", BALANCED | COSTS),
    "balanced C5.0 with a cut-off": ("c50", "plan", BALANCED | {"cutoff": 0.2}),
    "rule set with a cut-off": ("c50", "left", {"output": "rules", "cutoff": 0.8}),
    "logistic with a cut-off": ("logistic", "left", {"cutoff": 0.25}),
    "balanced multinomial with a cut-off": ("logistic", "plan", BALANCED | {"cutoff": 0.7}),
    "discriminant with payoffs": ("discriminant", "plan", PAYOFFS),
    "logistic after a recipe": ("logistic", "left", {"recipe": RECIPE, "inputs": None}),
    "CHAID after a recipe": ("chaid", "left", {"recipe": RECIPE, "inputs": None}),
    "the other steps": ("logistic", "left", RIDGE | {"recipe": OTHER_STEPS, "inputs": None}),
    "arithmetic": ("linear", "spend", RIDGE | ARITHMETIC),
    "text functions": ("linear", "spend", {"recipe": TEXT_RECIPE, "inputs": TEXT_INPUTS}),
    "recoded from a table": ("linear", "paid", {"recipe": TEXT_RECIPE, "inputs": ["area"]}),
}


def table(rows, seed, gaps):
    frame, random = example_frame(rows, seed), np.random.default_rng(seed)
    frame = frame.assign(
        region=frame.region.map(REGIONS),
        grade=np.digitize(frame.age + random.normal(0, 9, rows), [35, 45, 55]),
        **{name: frame[name].map(codes) for name, codes in TARGETS.items()},
    ).rename(columns={"age": AGE, "region": REGION})
    return frame.assign(**{name: frame[name].mask(random.random(rows) < gaps) for name in INPUTS})


TRAINING = (
    as_dataset(table(900, 0, 0.04)).edit("grade", level="ordinal").edit("plan", level="nominal")
)
LATER = table(150, 1, 0.2)[INPUTS]
LATER.loc[:9, REGION], LATER.loc[5:14, "grade"], LATER.loc[20, "income"] = "unseen", 9, -5


@cache
def fitted(name):
    method, target, options = MODELS[name]
    return fit(method, TRAINING, target, **{"inputs": INPUTS} | options)


@cache
def query_and_scores(name):
    return scoring_code(fitted(name), TRAINING, ".sql"), fitted(name).predict(LATER)


@pytest.mark.parametrize("name", MODELS)
def test_sql(name, database):
    query, expected = query_and_scores(name)
    assert_same(database(query, LATER), expected)


@pytest.mark.skipif(not shutil.which("java"), reason="pypmml needs Java")
@pytest.mark.parametrize("name", MODELS)
def test_pmml(name):
    from pypmml import Model

    model = fitted(name)
    scorer = Model.fromString(scoring_code(model, TRAINING, ".pmml"))
    found = scorer.predict(LATER.to_json(orient="records", double_precision=15))
    assert_same(pd.DataFrame(json.loads(found)), model.predict(LATER))


def test_a_files_missing_codes_stay_missing_in_sql(database):
    data = TRAINING.edit("income", missing_codes=((-9, -1),))
    query = scoring_code(fitted("linear"), data, ".sql", ["99", "Refused"])
    coded = LATER.head(3).assign(income=["-3", "99", "Refused"])
    assert_same(database(query, coded), fitted("linear").predict(coded.assign(income=np.nan)))


def test_an_absent_column_is_an_error_in_sql(database):
    with pytest.raises(Refusal, match="member"):
        database(query_and_scores("linear")[0], LATER.drop(columns="member"))


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("naive_bayes", {}, "This kind of model"),
        ("logistic", {"split": "member"}, "This kind of model"),
        (
            "logistic",
            {"recipe": [{"step": "impute", "fields": ["income"], "method": "tree"}]},
            "income is imputed",
        ),
        *(
            (
                "logistic",
                {"recipe": [{"step": "derive", "name": "member", "formula": formula}]},
                cause,
            )
            for formula, cause in {
                'part(member, "e", 1)': "with a separator",
                'lower(replace(member, "e", "É"))': "other than A to Z",
                "length(visits)": "on numbers",
                "weekday(visits)": "weekday",
            }.items()
        ),
    ],
)
def test_what_cannot_be_expressed_is_refused(method, options, cause):
    with pytest.raises(InputError, match=cause):
        scoring_code(fit(method, TRAINING, "left", INPUTS, **options), TRAINING, ".pmml")


def test_a_scorer_that_disagrees_with_its_model_is_never_handed_over(monkeypatch):
    model = fitted("linear")
    monkeypatch.setattr(LinearModel, "estimate", lambda self, x: self.scores(x)[0] + 0.01)
    with pytest.raises(InputError, match="differed"):
        scoring_code(model, TRAINING, ".sql")
