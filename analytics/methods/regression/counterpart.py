"""The regressions for "Show the code": with statsmodels, or under a penalty with scikit-learn."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.base.design import mean_and_spread
from analytics.methods.equations.counterpart import (
    NO_MAXIMUM,
    TermWriter,
    can_repeat,
    has_maximum,
    held_out,
    newton_finds,
    recoded,
    repeat_rows,
)
from analytics.methods.numerics.newton import Likelihood
from analytics.methods.regression.likelihoods import ExponentialFamily
from analytics.methods.regression.models import GlmFit, LinearFit, LogisticFit
from analytics.methods.regression.options import WeightedRegression
from analytics.methods.regression.penalised.model import PenalisedLinear, PenalisedLogistic
from analytics.methods.regression.preparation import Preparation
from analytics.pycode import CallCode, NoCounterpart, RawCode, Script, call, literal

FAMILIES = {"normal": "Gaussian", "poisson": "Poisson", "gamma": "Gamma"}
LINKS = {"identity": "Identity", "log": "Log", "inverse": "InversePower", "square_root": "Sqrt"}
WEAKEST = 1e-6  # a strength, for a standardised target
RULES = {
    "least_error": "it had the least error",
    "one_se": "it is the strongest within one standard error of the least error",
}
X, Y, TARGET, WEIGHTS = map(RawCode, ("X", "y", "train[target]", "weights"))


def write_linear(code: Script, model: LinearFit) -> None:
    method, terms = model.method, TermWriter(code, model)
    if model.preparation:
        _prepare(code, model, model.preparation)
    _choose_rows(terms, method, fills_in=bool(model.preparation))
    terms.write_matrices()
    code.use("statsmodels.api as sm")
    if code.is_weighted:
        code.comment("A normal GLM is least squares, and unlike WLS it counts weights as rows.")
        fit = call("sm.GLM", TARGET, X, **_glm_weights(code, method))
        code.write("model = $fit\nresult = model.fit(use_t=True)", fit=fit)
    elif method.precision:
        code.write("result = sm.WLS(train[target], X, weights=train[precision]).fit()")
    else:
        code.write("result = sm.OLS(train[target], X).fit()")
    code.write("print(result.summary())\npredicted = result.predict(X_test)")


def write_glm(
    code: Script, model: GlmFit, likelihood: ExponentialFamily, scale_by: str | None
) -> None:
    terms, settings = TermWriter(code, model), dict[str, Any](tol=1e-12)
    needs_start = not _reaches_estimates(model, likelihood, None)
    _choose_rows(terms, model.method)
    terms.write_matrices(in_order=needs_start)
    code.use("statsmodels.api as sm")
    is_usual = type(likelihood.family.link) in likelihood.family.links
    family = call(
        f"sm.families.{FAMILIES[likelihood.name]}",
        call(f"sm.families.links.{LINKS[likelihood.link]}"),
        **{} if is_usual else {"check_link": False},
    )
    code.write("family = $family", family=family)
    weights = _glm_weights(code, model.method)
    code.write("model = $fit", fit=call("sm.GLM", TARGET, X, RawCode("family"), **weights))
    if model.runaway.any():
        code.differs(NO_MAXIMUM)
        del settings["tol"]
    elif needs_start:
        if not _reaches_estimates(model, likelihood, model.estimates[0]):
            raise NoCounterpart("With this link, statsmodels' search cannot find the estimates.")
        settings["start_params"] = terms.write_start(model.coefficients)
    if scale_by == "deviance" or (scale_by and likelihood.name == "poisson"):
        settings["scale"] = "dev" if scale_by == "deviance" else "X2"
    code.write("result = $fit\nprint(result.summary())", fit=call("model.fit", **settings))
    if model.scores((held_out(model) or model.training).x).min() < model.response.low:
        code.comment("A score is first cut to the range in which it stands for a mean.")
        code.write(
            "predicted = family.fitted((X_test @ result.params).clip(lower=$low))",
            low=model.response.low,
        )
    else:
        code.write("predicted = result.predict(X_test)")


def write_logistic(code: Script, model: LogisticFit, likelihood: Likelihood, scale: float) -> None:
    """`scale` multiplies the variances of the estimates."""
    method, terms, is_binary = model.method, TermWriter(code, model), len(model.order) == 2
    is_repeated = code.is_weighted and not is_binary and not method.precision
    is_repeated = is_repeated and can_repeat(terms.cases, len(model.terms.columns))
    _choose_rows(terms, method)
    if is_repeated:
        repeat_rows(code)
    is_finite, matrix = has_maximum(model), model.terms.matrix(terms.cases.x)
    needs_start = is_finite and not newton_finds(likelihood, matrix, model.estimates)
    terms.write_matrices(in_order=needs_start)
    _number_classes(code, model)
    is_weighted = not is_repeated and _write_weights(code, method)
    if method.precision:
        code.comment("Precision leaves the number of rows as it was.")
        rows = "train[weight].sum()" if code.is_weighted else "len(train)"
        code.write(f"weights = weights * {rows} / weights.sum()")
    if not is_finite:
        code.differs(NO_MAXIMUM)
    if not is_binary and (is_weighted or not is_finite):
        _multinomial_by_sklearn(code, is_weighted)
    else:
        code.use("statsmodels.api as sm")
        if scale != 1:
            code.comment(
                "Variances are multiplied by the page's goodness-of-fit chi-square over its df."
            )
            code.write("scale = $scale", scale=scale)
        start = [terms.write_start(model.coefficients)] if needs_start else []
        if is_binary:
            _binary(code, start, is_weighted, scale != 1, is_finite)
        else:
            _multinomial(code, start, scale != 1)
    code.write("predicted = probabilities.idxmax(axis=1)")


def write_penalised_linear(code: Script, model: PenalisedLinear) -> None:
    shrinkage = model.shrinkage
    is_weighted, mixing = _penalised_terms(code, model), shrinkage.method.lasso_share
    precise = {"tol": 1e-10, "max_iter": 100_000}
    if mixing == 1:
        estimator = call("Lasso", alpha=RawCode("strength"), **precise)
    else:
        code.comment("The page's ridge penalty is for a standardised target, as in R's glmnet.")
        if is_weighted:
            code.write("spread = np.sqrt(np.cov(train[target], aweights=weights, ddof=0))")
        else:
            code.write("spread = train[target].std(ddof=0)")
        rows = "weights.sum()" if is_weighted else "len(train)"
        estimator = call("Ridge", alpha=RawCode(f"strength * {rows} / spread"))
    if 0 < mixing < 1:
        code.write("l1, l2 = strength * $share, strength * (1 - $share) / spread", share=mixing)
        shares = {"alpha": RawCode("l1 + l2"), "l1_ratio": RawCode("l1 / (l1 + l2)")}
        estimator = call("ElasticNet", **shares, **precise)
    _fit_penalised(code, estimator, TARGET, is_weighted)
    code.write(
        """
        coefficients = pd.Series(estimator.coef_ / scaler.scale_, scaler.feature_names_in_)
        constant = estimator.intercept_ - coefficients @ scaler.mean_
        print("Constant", constant)
        print(coefficients[coefficients != 0].to_string())
        predicted = model.predict(test)
        """
    )


def write_penalised_logistic(code: Script, model: PenalisedLogistic) -> None:
    if not model.terms.effects:
        raise NoCounterpart(
            "The penalty keeps no term, and scikit-learn then stops before it finds the constant."
        )
    is_weighted, mixing = _penalised_terms(code, model), model.shrinkage.method.lasso_share
    _number_classes(code, model)
    if is_weighted and mixing:
        code.write(
            "weights = weights / weights.max()  # the solver's steps allow for no more than 1"
        )
    code.comment("scikit-learn adds up the rows' losses, where the page takes their mean.")
    settings: dict[str, Any] = {"solver": "newton-cg", "tol": 1e-10}
    if mixing:
        settings = {"l1_ratio": mixing, "solver": "saga", "tol": 1e-10}
        settings |= {"max_iter": 100_000, "random_state": 0}
    inverse = RawCode(f"1 / (strength * {'weights.sum()' if is_weighted else 'len(train)'})")
    _fit_penalised(code, call("LogisticRegression", C=inverse, **settings), Y, is_weighted)
    if len(model.order) == 2:
        code.write("slopes, constants = estimator.coef_ / scaler.scale_, estimator.intercept_")
    else:
        code.comment("Every class has an equation. Taking away the base's gives odds against it.")
        code.write(
            """
            slopes = (estimator.coef_[1:] - estimator.coef_[0]) / scaler.scale_
            constants = estimator.intercept_[1:] - estimator.intercept_[0]
            """
        )
    code.write(
        """
        coefficients = pd.DataFrame(slopes.T, scaler.feature_names_in_, order[1:])
        constant = constants - slopes @ scaler.mean_
        print("Constant", *constant)
        print(coefficients[coefficients.any(axis=1)].to_string())
        probabilities = pd.DataFrame(model.predict_proba(test), test.index, order)
        probabilities = probabilities.reindex(columns=classes)
        predicted = probabilities.idxmax(axis=1)
        """
    )


def _choose_rows(terms: TermWriter, method: WeightedRegression, fills_in: bool = False) -> None:
    code, training = terms.code, terms.model.training
    if method.precision:
        code.write("precision = $name", name=method.precision)
        if not (method.precisions(training) > 0).all():
            code.write("train = train[train[precision] > 0]")
    terms.choose_rows(method.impute or fills_in)


def _glm_weights(code: Script, method: WeightedRegression) -> dict[str, RawCode]:
    weights = {"freq_weights": RawCode("train[weight]")} if code.is_weighted else {}
    return weights | ({"var_weights": RawCode("train[precision]")} if method.precision else {})


def _write_weights(code: Script, method: WeightedRegression) -> bool:
    """Defines `weights`, the product of both kinds, and says whether there are any."""
    if factors := _glm_weights(code, method).values():
        code.write(f"weights = {' * '.join(factors)}")
    return bool(factors)


def _number_classes(code: Script, model: LogisticFit) -> None:
    code.comment("The classes are numbered from 0, the base, against which the odds are taken.")
    code.write(
        "order = $order\ny = train[target].map(order.index)",
        order=[model.target.categories[k] for k in model.order],
    )


def _binary(
    code: Script, start: list[RawCode], is_weighted: bool, is_scaled: bool, is_finite: bool
) -> None:
    if is_weighted or is_scaled or not is_finite:
        weights = {"freq_weights": WEIGHTS} if is_weighted else {}
        code.comment("A binomial GLM is the same model as sm.Logit, and has more options.")
        code.write(
            "model = $fit", fit=call("sm.GLM", Y, X, call("sm.families.Binomial"), **weights)
        )
        scale = {"scale": RawCode("scale")} if is_scaled else {}
        code.write("result = $search", search=call("model.fit", *start, **scale))
    else:
        code.write("result = $fit", fit=call("sm.Logit(y, X).fit", *start))
    code.write(
        """
        print(result.summary())
        odds_ratios = np.exp(result.conf_int().set_axis(["Lower 95%", "Upper 95%"], axis=1))
        odds_ratios.insert(0, "Exp(B)", np.exp(result.params))
        print(odds_ratios.to_string())
        p = result.predict(X_test)
        probabilities = pd.DataFrame({order[0]: 1 - p, order[1]: p}, columns=classes)
        """
    )


def _multinomial(code: Script, start: list[RawCode], is_scaled: bool) -> None:
    code.write("result = $fit", fit=call("sm.MNLogit(y, X).fit", *start))
    if is_scaled:
        code.use("scipy.stats", "norm")
        code.write(
            """
            b, errors = result.params.unstack(), result.bse.unstack() * np.sqrt(scale)
            table = pd.DataFrame({"B": b, "Std. error": errors, "p": 2 * norm.sf(abs(b / errors))})
            print(table.rename(lambda k: order[k + 1], level=0).to_string())
            """
        )
    else:
        code.write("print(result.summary())")
    code.write(
        """
        odds_ratios = np.exp(result.params).set_axis(order[1:], axis=1)
        print(odds_ratios.to_string())
        probabilities = result.predict(X_test).set_axis(order, axis=1)[classes]
        """
    )


def _multinomial_by_sklearn(code: Script, is_weighted: bool) -> None:
    why = "takes no weights" if is_weighted else "breaks down here"
    code.comment(
        f"statsmodels' MNLogit {why}. scikit-learn fits the same model when C is infinite, "
        "but gives no standard errors."
    )
    code.use("sklearn.linear_model", "LogisticRegression")
    settings = {"fit_intercept": False, "solver": "newton-cg", "tol": 1e-10, "max_iter": 1000}
    code.write("model = $fit", fit=call("LogisticRegression", C=np.inf, **settings))
    code.write(
        f"""
        size = X.abs().max()  # the search needs columns of like size
        model.fit(X / size, y{", sample_weight=weights" * is_weighted})
        slopes = (model.coef_[1:] - model.coef_[0]) / size.to_numpy()
        coefficients = pd.DataFrame(slopes.T, X.columns, order[1:])
        print(coefficients.to_string())
        probabilities = model.predict_proba(X_test / size)
        probabilities = pd.DataFrame(probabilities, test.index, order)[classes]
        """
    )


def _reaches_estimates(model: GlmFit, likelihood: ExponentialFamily, start: Floats | None) -> bool:
    """Whether statsmodels finds the same fit. It never shortens a step, so it can overshoot."""
    from statsmodels.genmod.generalized_linear_model import GLM

    matrix = model.terms.matrix(model.terms.cases.x)
    with warnings.catch_warnings(action="ignore"):
        try:
            trial = GLM(likelihood.y, matrix, likelihood.family, var_weights=likelihood.weights)
            found = trial.fit(start, tol=1e-12).params
        except ValueError:
            return False
    expected = model.estimates[0]
    return bool(np.abs(found - expected).max() < 1e-6 * np.abs(expected).max())


def _prepare(code: Script, model: LinearFit, preparation: Preparation) -> None:
    code.comment(
        "Automatic preparation chose these on the page. Numbers are kept within three standard "
        "deviations, and categories are merged where a t test could not tell them apart."
    )
    code.write("def prepared(rows):\n    rows = rows.copy()")
    for index in model.terms.inputs:
        old, new = model.inputs[index], preparation.recodings[index]
        column = RawCode(f"rows[{literal(old.name)}]")
        groups = [new.variable.categories[k] for k in (() if new.groups is None else new.groups)]
        if not groups:
            value: Any = call(f"{column}.clip", *new.limits)
        elif new.edges is None:
            value = recoded(old, groups)
        else:
            edges = [-np.inf, *new.edges.tolist(), np.inf]
            cut = call("pd.cut", column, edges, right=False, labels=groups, ordered=False)
            value = call("np.asarray", cut)
        code.write_inside("$column = $value", column=column, value=value)
    code.write_inside("return rows")
    code.blank()
    code.write("train, test = prepared(train), prepared(test)")


def _penalised_terms(code: Script, model: PenalisedLinear | PenalisedLogistic) -> bool:
    """Defines `coding`, `strength` and any `weights`, and says whether there are."""
    shrinkage, method = model.shrinkage, model.shrinkage.method
    offered = shrinkage.offered
    used = [k for k, spread in enumerate(shrinkage.spreads) if np.isfinite(spread)]
    columns = tuple(offered.columns[k] for k in used if k not in shrinkage.repeats)
    if len(columns) < 2:
        raise NoCounterpart("No input varies, and scikit-learn needs one that does.")
    terms = TermWriter(code, model, replace(offered, columns=columns))
    _choose_rows(terms, method)
    if len(columns) < len(offered.columns):
        code.comment("Terms that are constant, or that repeat another, are left out.")
    terms.write_transformer()
    if shrinkage.curve:
        code.comment(
            "Five-fold cross-validation chose the strength on the page: "
            f"{RULES[method.strength_rule]}."
        )
    code.write("strength = $strength", strength=shrinkage.strength)
    cases = offered.cases
    unit = 1 if cases.classes else mean_and_spread(cases.y, cases.weights)[1]
    if shrinkage.strength < WEAKEST * unit or not has_maximum(model):
        code.differs(
            "So weak a penalty leaves some coefficients barely determined, and scikit-learn's "
            "search may stop short of the page's."
        )
    return _write_weights(code, method)


def _fit_penalised(code: Script, estimator: CallCode, y: RawCode, is_weighted: bool) -> None:
    code.use("sklearn.linear_model", estimator.function)
    code.use("sklearn.pipeline", "Pipeline")
    code.use("sklearn.preprocessing", "StandardScaler")
    code.write("estimator = $estimator\nscaler = StandardScaler()", estimator=estimator)
    steps = [(name, RawCode(name)) for name in ("coding", "scaler", "estimator")]
    weights = {f"{name}__sample_weight": WEIGHTS for name in ("scaler", "estimator") if is_weighted}
    code.write("model = $pipeline", pipeline=call("Pipeline", steps))
    code.write("$fit", fit=call("model.fit", RawCode("train"), y, **weights))
    code.comment("The coefficients that were kept, in the fields' own units.")
