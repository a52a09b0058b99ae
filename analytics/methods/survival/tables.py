"""The tables of a Cox model."""

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats
from analytics.base.report import Table
from analytics.methods.numerics.gram import quadratic_forms
from analytics.methods.selection.likelihood_search import Z_95, wald_columns
from analytics.methods.survival.curves import MOST_LISTED, evenly
from analytics.methods.survival.model import SurvivalModel

MOST_SPELT = 20  # dummies


def hazard_ratios(model: SurvivalModel) -> pd.DataFrame:
    errors = np.sqrt(np.abs(model.covariance.diagonal())) / model.terms.scales
    b, errors = (
        np.where(model.runaway[0], np.nan, it)[1:] for it in (model.coefficients[0], errors)
    )
    with np.errstate(over="ignore"):
        ratios = {
            "Exp(B)": np.exp(b),
            "Lower 95%": np.exp(b - Z_95 * errors),
            "Upper 95%": np.exp(b + Z_95 * errors),
        }
    means = (model.means * model.terms.scales + model.terms.centres)[1:]
    columns = wald_columns(b, errors) | ratios | {"Mean": means}
    return pd.DataFrame(columns, pd.Index(model.terms.names[1:], name="Term"))


def omnibus_tests(model: SurvivalModel) -> pd.DataFrame:
    likelihood, matrix = model.likelihood, model.matrix()
    null, every = likelihood.null, [list(range(1, matrix.shape[1]))]
    score = (likelihood.slopes(null) @ matrix)[0]
    deviance = likelihood.at(model.fitted_scores[None]).deviance
    statistics = {
        "Likelihood ratio": max(0, null.deviance - deviance),
        "Score": quadratic_forms(score, likelihood.information(matrix, null), every)[0],
        "Wald": quadratic_forms(model.estimates[0], model.covariance, every)[0],
    }
    table = pd.DataFrame({"Chi-square": statistics, "df": len(every[0])}).rename_axis("Test")
    table.insert(0, "-2LL", pd.Series({"Likelihood ratio": deviance}))
    return table.assign(p=special.chdtrc(table["df"], table["Chi-square"]))


def effect_tests(model: SurvivalModel) -> Table:
    groups = list(model.terms.effects.values())
    wald, df = (
        quadratic_forms(model.estimates[0], model.covariance, groups),
        [len(it) for it in groups],
    )
    wald[[model.runaway[0, it].any() for it in groups]] = np.nan
    names = pd.Index(map(model.terms.effect_name, model.terms.effects), name="Effect")
    return Table.of(
        "Tests of effects",
        pd.DataFrame({"Wald": wald, "df": df, "p": special.chdtrc(df, wald)}, names),
    )


def coding_tables(model: SurvivalModel) -> list[Table]:
    cases, rows = model.terms.cases, []
    for effect, columns in model.terms.effects.items():
        variable = cases.inputs[effect[0]]
        if len(effect) == 1 and variable.is_category:
            codes = model.terms.filled(cases.x)[:, effect[0]].astype(np.intp)
            dummies = np.array([model.terms.columns[it].parts[0].codes for it in columns])
            sizes = np.bincount(codes, cases.weights)
            rows += [
                (variable.name, variable.labels[k], sizes[k], _spelt(dummies[:, k]))
                for k in np.flatnonzero(sizes)
            ]
    frame = pd.DataFrame(rows, columns=["Field", "Category", "Rows", "Dummies"]).set_index(
        ["Field", "Category"]
    )
    return (
        [Table.of("Categorical coding", frame, note="The reference is all zeros.")] if rows else []
    )


def _spelt(dummies: Floats) -> str:
    if len(dummies) <= MOST_SPELT:
        return " ".join(f"{it:g}" for it in dummies)
    return f"1 in place {dummies.argmax() + 1:,}" if dummies.any() else "all 0"


def survival_table(model: SurvivalModel) -> Table:
    """The standard error is Tsiatis's (1981), which allows for doubt about the coefficients."""
    sets, likelihood, slots = model.sets, model.likelihood, model.likelihood.eventful
    shown = slots[evenly(len(slots), MOST_LISTED)]
    offsets = np.zeros((len(model.means), len(sets.times)))
    offsets[:, slots] = (
        likelihood.risk_set_means(model.matrix(), model.fitted_scores) - model.means
    ).T
    with np.errstate(all="ignore"):
        total = sets.at_risk(likelihood.weights * np.exp(model.fitted_scores))
        pull = np.array(
            [sets.so_far(it * sets.events / total)[shown] for it in offsets[1:]]
        ).reshape(-1, len(shown))
        variance = sets.so_far(sets.events / total**2)[shown] + (
            pull * (model.covariance[1:, 1:] @ pull)
        ).sum(axis=0)
        hazard, at_zero = (
            model.hazard[shown],
            model.coefficients[0, 0] - model.estimates[0] @ model.means,
        )
        columns = {
            "At risk": sets.at_risk(likelihood.weights)[shown],
            "Events": sets.events[shown],
            "Baseline cumulative hazard": hazard * np.exp(at_zero),
            "Survival": np.exp(-hazard),
            "Std. error": np.exp(-hazard) * np.sqrt(variance),
            "Cumulative hazard": hazard,
        }
    index = pd.Index(sets.times[shown], name="Time")
    if model.method.strata:
        names = [model.stratum_name(it) for it in sets.strata[shown]]
        index = pd.MultiIndex.from_arrays([names, index], names=["Stratum", "Time"])
    note = "The baseline has every input at zero; the other columns have them at their means."
    note += f" {len(shown):,} of the {len(slots):,} event times." * (len(shown) < len(slots))
    return Table.of("Survival table", pd.DataFrame(columns, index), note=note)
