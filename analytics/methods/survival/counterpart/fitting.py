"""Writes the fit. lifelines has only Efron's way with ties, so Breslow's needs statsmodels."""

from typing import Any

import numpy as np

from analytics.methods.equations.counterpart import (
    NO_MAXIMUM,
    TermWriter,
    can_repeat,
    has_maximum,
    newton_finds,
    repeat_rows,
)
from analytics.methods.survival.counterpart.lifetimes import write_concordance, write_lifetimes
from analytics.methods.survival.model import SurvivalModel
from analytics.pycode import NoCounterpart, RawCode, Script, call

LONG_STEP = 5  # after one, lifelines shortens its steps until it may stall
PRECISE = {"precision": 1e-13, "r_precision": 0}


def write_cox(code: Script, model: SurvivalModel, impute: bool) -> None:
    terms = TermWriter(code, model)
    if len(np.unique(model.training.ids)) < len(model.training):  # balancing has copied some rows
        code.write("train, test = train.reset_index(drop=True), test.reset_index(drop=True)")
    write_lifetimes(code, model)
    terms.choose_rows(impute)
    if not model.terms.effects:
        return _kaplan_meier(code, model)
    is_breslow = not model.likelihood.efron and model.sets.tied.max() > 1
    if is_breslow and code.is_weighted:
        if is_breslow := can_repeat(terms.cases, len(model.terms.columns)):
            repeat_rows(code)
            code.write("train[weight] = 1")
        else:
            code.differs(
                "The page takes tied events in Breslow's way, which statsmodels has only without "
                "weights. lifelines takes weights, and uses Efron's way."
            )
    is_in_reach = _is_in_reach(terms, model, is_breslow)
    if not has_maximum(model):
        if not (is_breslow and _only_lacks_events(model) and is_in_reach):
            raise NoCounterpart(
                "The likelihood has no maximum, so the library's search would fail."
            )
        code.differs(NO_MAXIMUM)
    terms.write_matrices(has_constant=False, in_order=not is_in_reach)
    start = None if is_in_reach else terms.write_start(model.coefficients[0, 1:])
    code.write("lifetimes = lifetimes_of(train)")
    (_by_statsmodels if is_breslow else _by_lifelines)(code, model, start)
    return write_concordance(code, model)


def _only_lacks_events(model: SurvivalModel) -> bool:
    """Whether the infinite estimates are just those of categories in which no event happens."""
    runaway = np.flatnonzero(model.runaway[0, 1:]) + 1
    with_events = model.matrix()[model.likelihood.lifetimes.event]
    return len(runaway) > 0 and not with_events[:, runaway].any()


def _is_in_reach(terms: TermWriter, model: SurvivalModel, is_breslow: bool) -> bool:
    """Whether the library's search finds the estimates from zero."""
    if not is_breslow:
        standardised = (model.coefficients[0] * terms.matrix.std(axis=0))[1:]
        if np.linalg.norm(standardised) > LONG_STEP:
            return False
    estimates = np.where(model.runaway, np.nan, model.estimates)
    return newton_finds(model.likelihood, model.matrix()[:, 1:], estimates[:, 1:])


def _by_statsmodels(code: Script, model: SurvivalModel, start: RawCode | None) -> None:
    code.use("statsmodels.api as sm")
    settings: dict[str, Any] = {"status": RawCode('lifetimes["event"]')}
    if model.method.entry:
        code.comment(
            "A row is at risk only after its entry, where statsmodels would count it then."
        )
        settings["entry"] = call("np.nextafter", RawCode('lifetimes["entry"]'), RawCode("np.inf"))
    if model.method.strata:
        settings["strata"] = RawCode('pd.factorize(lifetimes["stratum"])[0]')
    code.comment("Tied events are taken in Breslow's way, as in SPSS. lifelines has only Efron's.")
    fit = call("sm.PHReg", RawCode('lifetimes["time"]'), RawCode("X"), **settings, ties="breslow")
    code.write(
        """
        model = $fit
        result = $search
        print(result.summary())
        coefficients = result.params
        """,
        search=call("model.fit", **{"start_params": start} if start else {}),
        fit=fit,
    )


def _by_lifelines(code: Script, model: SurvivalModel, start: RawCode | None) -> None:
    code.use("lifelines", "CoxPHFitter")
    roles = {"entry_col": "entry" * bool(model.method.entry)}
    roles |= {"strata": "stratum" * bool(model.method.strata)}
    roles |= {"weights_col": "weight" * code.is_weighted}
    given = {role: f"_{name}" for role, name in roles.items() if name}
    if any(own.name.startswith("_") for own in model.inputs):
        code.write('X, X_test = X.add_prefix(" "), X_test.add_prefix(" ")  # no name may be taken')
    search: dict[str, Any] = {"fit_options": PRECISE}
    if start:
        search["initial_point"] = RawCode("start * X.std().to_numpy()")
    fit = call("model.fit", RawCode("table"), "_time", "_event", **given, **search)
    code.write(
        """
        table = X.join(lifetimes.add_prefix("_"))
        model = CoxPHFitter()
        $fit
        shown = $shown
        print(model.summary[shown].to_string())
        coefficients = model.params_
        """,
        fit=fit,
        shown=["coef", "se(coef)", "p", "exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"],
    )


def _kaplan_meier(code: Script, model: SurvivalModel) -> None:
    method = model.method
    code.comment("With no inputs, the model is a Kaplan-Meier curve for each group of rows.")
    code.use("lifelines", "KaplanMeierFitter")
    roles = {"entry": "entry" * bool(method.entry), "weights": "weight" * code.is_weighted}
    given = {role: RawCode(f'rows["{name}"]') for role, name in roles.items() if name}
    fit = call(
        "KaplanMeierFitter().fit", RawCode('rows["time"]'), RawCode('rows["event"]'), **given
    )
    groups = 'lifetimes.groupby("stratum")' if method.strata else '[("all rows", lifetimes)]'
    code.write(
        f"""
        lifetimes = lifetimes_of(train)
        curves = {{}}
        for group, rows in {groups}:
            curves[group] = curve = $fit
            print(group, "has a median of", curve.median_survival_time_)
            print(curve.survival_function_)
        """,
        fit=fit,
    )
    if len(model.max_times) > 1 and not given:
        code.use("lifelines.statistics", "multivariate_logrank_test")
        code.write(
            """
            time, stratum, event = lifetimes["time"], lifetimes["stratum"], lifetimes["event"]
            log_rank = multivariate_logrank_test(time, stratum, event)
            print(log_rank.summary)
            """
        )
