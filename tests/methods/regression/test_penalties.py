"""Ridge, lasso and elastic net on awkward data, and beside the other features."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analytics import InputError, fit
from analytics.compose.auto.criteria import FIELDS
from analytics.errors import Ambiguous
from analytics.methods.regression.linear import Linear
from analytics.methods.regression.penalised import fitting, solver
from analytics.storage.changed_defaults import DefaultNamer

INPUTS = [*"abcdef", "region", "sex"]
PENALTIES = ("ridge", "lasso", "elastic_net")
TARGETS = [("linear", "y"), ("logistic", "flag"), ("logistic", "class")]


def noise(rows, inputs, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, inputs))).add_prefix("x")
    return frame.assign(y=random.normal(size=rows))


def with_signal(frame):
    return frame.assign(y=frame.y + 2 * frame.x0 - 2 * frame.x1 + 2 * frame.x2)


def worst_breach(model):
    """How far a model of one equation is from the optimality conditions of the documented formula."""
    cases, share = model.terms.cases, model.method.lasso_share
    weights, x = cases.weights / cases.weights.sum(), model.shrinkage.offered.matrix(cases.x)[:, 1:]
    centred, estimates = x - weights @ x, model.estimate(cases.x)
    spreads, unit = np.sqrt(weights @ centred**2), 1
    if cases.classes:
        errors = (cases.y == model.order[1]) - estimates[:, model.order[1]]
    else:
        errors, unit = cases.y - estimates, np.sqrt(np.cov(cases.y, aweights=weights, ddof=0))
    varies = spreads > 1e-9
    b = (model.shrinkage.estimates[0, 1:] * spreads)[varies]
    pull = (weights * errors) @ centred[:, varies] / spreads[varies]
    pull -= model.strength * (1 - share) * b / unit
    threshold = model.strength * share
    breaches = np.where(b, np.abs(pull - threshold * np.sign(b)), np.abs(pull) - threshold)
    return max(breaches.max(), abs(weights @ errors)) / unit


@pytest.mark.parametrize("seed", range(24))
def test_awkward_designs_reach_the_least_of_the_formula(seed):
    random = np.random.default_rng(seed)
    frame = with_signal(noise(n := int(random.choice([12, 60, 300])), 8, seed))
    frame = frame.assign(
        near=frame.x0 + 1e-4 * random.normal(size=n),
        total=frame.x1 + frame.x2,
        year=2_000 + 5 * frame.x3,
        town=random.choice(list("abcdefgh"), n),
        w=random.choice([0.1, 1, 30], n),
    )
    if seed % 2:  # every other one is separated
        frame["y"] = np.where((frame.x0 if seed % 4 == 1 else frame.y).rank() > n / 2, "yes", "no")
    model = fit(
        "logistic" if seed % 2 else "linear",
        frame,
        "y",
        frame.columns.drop(["y", "w"]),
        weight="w",
        penalty=PENALTIES[seed % 3],
        strength=10 ** random.uniform(-6, -1),
        polynomials=["year"],
        degree=3,
        interactions=["town", "x0"],
        path_length=10,
    )
    assert worst_breach(model) < 1e-8
    assert not any("converge" in notice.text for notice in model.notices)
    assert np.isfinite(model.tables["Coefficients"]["B"]).all()


@pytest.mark.parametrize(("method", "target"), TARGETS)
@pytest.mark.parametrize("penalty", PENALTIES)
def test_order_units_names_and_base_do_not_matter(rows, method, target, penalty):
    usual = fit(method, rows, target, INPUTS, penalty=penalty, path_length=15)
    changed = rows.assign(
        a=rows.a * 1e6 + 1e9,
        region=rows.region.replace({"west": "a west"}),
        sex=rows.sex.replace({"m": "a man"}),
        y=rows.y * 1_000,
    )
    base = {"base": "top"} if target == "class" else {}
    other = fit(method, changed, target, INPUTS[::-1], penalty=penalty, path_length=15, **base)
    found = other.predict(changed).iloc[:, -1] / (1_000 if target == "y" else 1)
    assert_allclose(found, usual.predict(rows).iloc[:, -1], rtol=1e-6)


@pytest.mark.parametrize(("method", "target"), TARGETS)
def test_a_very_weak_penalty_gives_the_ordinary_fit(rows, method, target):
    weak = fit(method, rows, target, INPUTS, penalty="elastic_net", strength=1e-10)
    pd.testing.assert_frame_equal(
        weak.predict(rows), fit(method, rows, target, INPUTS).predict(rows)
    )


def test_weights_repeat_rows_and_precisions_weigh_alike(rows):
    options = {"penalty": "elastic_net", "strength": 0.1}
    repeated = fit("linear", rows.loc[rows.index.repeat(rows.w)], "y", INPUTS, **options)
    for weighting in ("weight", "precision"):
        model = fit("linear", rows, "y", INPUTS, **options | {weighting: "w"})
        assert_allclose(model.tables["Coefficients"], repeated.tables["Coefficients"])


def test_each_fold_fills_gaps_and_standardises_from_its_own_rows():
    frame = with_signal(noise(60, 4))
    frame.loc[::4, "x0"], frame.loc[1, "x0"] = np.nan, 12
    model = fit("linear", frame, "y", [*frame.columns[:4]], penalty="lasso", impute=True)
    folds = PredefinedSplit(model.training.folds(5))
    for strength, error in model.tables["Path"][["Strength", "CV error"]].to_numpy()[::20]:
        theirs = make_pipeline(SimpleImputer(), StandardScaler(), Lasso(strength, tol=1e-12))
        x, scoring = frame.drop(columns="y"), "neg_mean_squared_error"
        scores = cross_val_score(theirs, x, frame.y, cv=folds, scoring=scoring)
        assert error == pytest.approx(-scores.mean(), rel=1e-5)


def test_groups_and_balanced_copies_stay_in_one_fold():
    frame = noise(100, 60).assign(y=np.where(np.arange(100) < 15, "yes", "no"), person=range(100))
    copies, inputs = frame.loc[frame.index.repeat(4)], [*frame.columns[:60]]
    options = {"penalty": "lasso", "path_length": 15, "strength_rule": "one_se"}
    assert len(fit("logistic", copies, "y", inputs, **options).kept_inputs) > 20  # it is fooled
    grouped = fit("logistic", copies, "y", inputs, partition={"group": "person"}, **options)
    assert grouped.kept_inputs == []
    boost = [{"step": "balance", "method": "boost"}]
    assert fit("logistic", frame, "y", inputs, recipe=boost, **options).kept_inputs == []


def test_test_rows_take_no_part(rows):
    first = fit("linear", rows, "y", INPUTS, penalty="lasso", partition={})
    changed = rows.copy()
    changed.loc[first.test.ids, ["y", "a"]] *= -3
    second = fit("linear", changed, "y", INPUTS, penalty="lasso", partition={})
    pd.testing.assert_frame_equal(first.tables["Path"], second.tables["Path"])
    assert np.array_equal(first.coefficients, second.coefficients)


def test_constant_and_repeated_columns(rows):
    frame = rows.assign(flat=0.1, twin=3 - 2 * rows.a)
    for inputs in (["twin", "flat", "a", "e"], ["e", "a", "flat", "twin"]):
        model = fit("linear", frame, "y", inputs, penalty="lasso", strength=0.01)
        reasons = model.tables["Excluded fields"]["Reason"].to_dict()
        assert reasons == {"flat": "constant", "twin": "repeats another"}
        assert model.report.excluded_inputs == {"flat", "twin"}
        assert "twin (repeats a)" in " ".join(notice.text for notice in model.notices)
    beta = fit("linear", frame, "y", inputs, penalty="ridge").tables["Coefficients"]["Beta"]
    assert beta["twin"] == pytest.approx(-beta["a"])
    for penalty in PENALTIES:
        only = fit("linear", frame, "y", ["flat"], penalty=penalty)
        assert_allclose(only.predict(frame).prediction, rows.y.mean())
        assert "kept no input" in only.report.readings[0]


def test_an_input_in_a_kept_product_is_not_excluded():
    frame = noise(200, 3)
    frame["y"] += 5 * frame.x0 * frame.x1
    model = fit("linear", frame, "y", penalty="lasso", strength=1.5, expand="pairs")
    assert model.terms.names == ["Constant", "x0 × x1"]
    assert model.report.excluded_inputs == {"x2"}


@pytest.mark.parametrize("method", ["linear", "logistic"])
def test_more_inputs_than_rows_need_a_penalty_and_are_offered_one(method):
    frame = with_signal(noise(100, 3_200))
    if method == "logistic":
        frame["y"] = np.where(frame.y > 0, "yes", "no")
    for inputs in (frame.columns[:150], frame.columns[:-1]):
        with pytest.raises(Ambiguous, match="With a penalty") as refusal:
            fit(method, frame, "y", inputs)
    model = fit(method, frame, "y", **refusal.value.choices[0].options, path_length=15)
    sizes = model.tables["Coefficients"].iloc[1:, -1].abs()
    assert set(sizes.nlargest(3).index.get_level_values("Term")) == {"x0", "x1", "x2"}
    assert worst_breach(model) < 1e-8
    assert len(model.report.excluded_inputs) == 3_200 - len(sizes)
    assert "100 training rows for 3,200 parameters" in model.notices[-1].text


def test_stopping_early_changes_no_choice(monkeypatch):
    frame = with_signal(noise(400, 250))
    early = fit("linear", frame, "y", penalty="lasso", path_length=30).tables
    monkeypatch.setattr(fitting, "MANY_COEFFICIENTS", 1_000)
    whole = fit("linear", frame, "y", penalty="lasso", path_length=30).tables
    assert len(early["Path"]) < len(whole["Path"])
    assert_allclose(early["Path"], whole["Path"].head(len(early["Path"])), atol=1e-9)
    assert_allclose(early["Model summary"], whole["Model summary"])


def test_the_path_ends_where_too_many_terms_come_in(monkeypatch):
    monkeypatch.setattr(solver, "MAX_COLUMNS", 50)
    frame, options = with_signal(noise(40, 600)), {"penalty": "elastic_net", "mixing": 0.05}
    assert fit("linear", frame, "y", **options).tables["Path"]["Terms kept"].max() < 200
    with pytest.raises(InputError, match="keeps more than 50 coefficients"):
        fit("linear", frame, "y", strength=1e-3, **options)


def test_a_class_of_one_row_and_too_few_rows(rows):
    lonely = rows.assign(**{"class": rows["class"].mask(rows.index == 0, "alone")})
    model = fit("logistic", lonely, "class", INPUTS, penalty="lasso", path_length=15)
    assert model.shrinkage.curve.folds == 5
    assert {"a", "e"} <= set(model.kept_inputs)
    with pytest.raises(InputError, match="Give a strength"):
        fit("logistic", rows.groupby("flag").head(1), "flag", ["a"], penalty="ridge")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "lasso", "selection": "stepwise"}, "“Selection”.* does not apply"),
        ({"penalty": "ridge", "scale": "pearson"}, "“Scale adjustment”.* does not apply"),
        ({"penalty": "ridge", "references": {"region": "east"}}, "does not apply"),
        ({"strength": 0.1}, "needs a penalty"),
        ({"penalty": "lasso", "mixing": 0.2}, "only to the elastic net"),
        ({"penalty": "lasso", "strength": 0}, "Strength"),
    ],
)
def test_options_that_make_no_sense_are_refused(rows, options, message):
    with pytest.raises(InputError, match=message):
        fit("logistic", rows, "flag", INPUTS, **options)


def test_a_form_drops_what_it_hides():
    form = {"selection": "stepwise", "criterion": "aic", "reference": "last", "strength": 2}
    assert Linear.in_use(form | {"penalty": "lasso"}) == {"penalty": "lasso", "strength": 2}
    assert "strength" not in Linear.in_use(form)
    assert Linear.parse({"penalty": None}).changed() == {}


@pytest.mark.parametrize(("method", "target"), TARGETS)
def test_the_report_has_pictures_and_no_tests(rows, method, target):
    model = fit(method, rows, target, INPUTS, penalty="lasso")
    titles = " ".join(block.title for block in model.report.blocks)
    assert "Coefficient path" in titles
    assert "Cross-validated error" in titles
    probed = model.method.probes[-1]().answer(model, None)
    tables = [*model.tables.values(), *(b.frame() for b in probed if b.type == "table")]
    columns = {column for table in tables for column in table}
    assert not columns & {"p", "t", "F", "Wald", "Std. error", "Lower 95%", "Upper 95%"}
    explained = model.explain(rows.head(20))
    assert (explained[sorted(model.report.excluded_inputs)] == 0).all(axis=None)


def test_readings_are_true_of_the_predictions(rows):
    frame = rows.assign(y=rows.y + 20 * (rows.region == "north"))
    model = fit("linear", frame, "y", INPUTS, penalty="ridge", strength=1)
    by_region = frame.iloc[[0] * 4].assign(region=["north", "east", "south", "west"])
    north, *others = model.predict(by_region).prediction
    lowest = by_region.region.iloc[1 + np.argmin(others)]
    reading = f"region = north, beside “{lowest}”, goes with {north - min(others):.4g} more y"
    assert reading in model.report.readings[1]


@pytest.mark.parametrize(
    ("changes", "cause", "is_read"),
    [
        ({"flag": lambda d: d.flag.mask(d.region == "east", "no")}, "categories of region", True),
        ({"a": lambda d: d.a + 100 * (d.flag == "yes")}, "apart perfectly", False),
    ],
)
def test_a_separated_coefficient_is_finite_but_not_put_into_words(rows, changes, cause, is_read):
    model = fit("logistic", rows.assign(**changes), "flag", INPUTS, penalty="ridge")
    assert np.isfinite(model.tables["Coefficients"]["B"]).all()
    assert cause in model.report.notices[-1].text
    readings = " ".join(model.report.readings)
    assert ("goes with" in readings, "region" in readings) == (is_read, False)


def test_on_noise_no_coefficient_is_put_into_words():
    for seed, penalty in enumerate(PENALTIES * 2):
        readings = " ".join(
            fit("linear", noise(200, 10, seed), "y", penalty=penalty).report.readings
        )
        assert "kept no input" in readings or "no clear gain" in readings
        assert "goes with" not in readings


def test_shapley_values_are_each_term_less_its_mean(rows):
    model = fit("linear", rows, "y", [*"abcdef"], penalty="lasso", strength=0.3)
    b, explained = model.tables["Coefficients"]["B"].drop("Constant"), model.explain(rows)
    assert_allclose(explained[b.index], (rows[b.index] - rows[b.index].mean()) * b, atol=1e-10)
    assert_allclose(explained.sum(axis=1), model.predict(rows).prediction)


def test_as_members_of_ensembles_and_committees(rows):
    members = [{"method": "linear", "options": {"penalty": name}} for name in ("ridge", "lasso")]
    together = fit("ensemble", rows, "y", INPUTS, members=members)
    each = [fit("linear", rows, "y", INPUTS, **own["options"]).predict(rows) for own in members]
    assert_allclose(together.predict(rows), np.mean(each, axis=0))
    bagged = fit("logistic", rows, "flag", INPUTS, penalty="lasso", committee="bagging", members=3)
    assert (bagged.predict(rows).prediction == rows.flag).mean() > 0.7


def test_the_lasso_wins_a_comparison_where_it_should():
    model = fit("auto", with_signal(noise(60, 40)), "y", folds=2)
    assert model.run.options["penalty"] in ("lasso", "elastic_net")
    board = model.report.sections["Leaderboard"][0].data["rows"]
    assert board[0]["figures"][FIELDS] == len(model.winner.kept_inputs) < 40
    members = [member["method"] for member in board[-2]["run"]["options"]["members"]]
    assert len(set(members)) == 3


def test_a_comparison_of_chosen_methods_or_a_saved_one_gains_no_entries(rows):
    chosen = fit("auto", rows, "y", INPUTS, methods=["linear", "cart"], folds=2)
    assert len(chosen.tables["Ranking"]) == 4
    saved = DefaultNamer(4).lesson({"method": "auto"})["options"]["auto"]
    ranking = fit("auto", rows.head(80), "y", INPUTS, folds=2, **saved).tables["Ranking"]
    assert not ranking.index.str.contains("penalty").any()
