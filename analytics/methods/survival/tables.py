"""The tables of a Cox model."""

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats
from analytics.base.report import Table
from analytics.methods.equations.coefficients import Z_95, wald_columns
from analytics.methods.numerics.gram import quadratic_forms
from analytics.methods.survival.curves import MAX_LISTED, evenly_spaced
from analytics.methods.survival.model import SurvivalModel

MAX_DUMMIES_SHOWN = 20  # dummies


def hazard_ratios(model: SurvivalModel) -> pd.DataFrame:
    errors = np.sqrt(np.abs(model.covariance.diagonal())) / model.terms.scales
    b, errors = np.where(model.runaway[0], np.nan, [model.coefficients[0], errors])[:, 1:]
    with np.errstate(over="ignore"):
        ratio, low, high = np.exp([b, b - Z_95 * errors, b + Z_95 * errors])
    means = (model.means * model.terms.scales + model.terms.centres)[1:]
    columns = wald_columns(b, errors) | {"Exp(B)": ratio, "Lower 95%": low, "Upper 95%": high}
    return pd.DataFrame(columns, pd.Index(model.terms.names[1:], name="Term")).assign(Mean=means)


def omnibus_tests(model: SurvivalModel) -> pd.DataFrame:
    likelihood, matrix = model.likelihood, model.matrix()
    null, all_columns = likelihood.null, [list(range(1, matrix.shape[1]))]
    score = (likelihood.slopes(null) @ matrix)[0]
    deviance = model.fitted_point().deviance
    statistics = {
        "Likelihood ratio": max(0, null.deviance - deviance),
        "Score": quadratic_forms(score, likelihood.information(matrix, null), all_columns)[0],
        "Wald": quadratic_forms(model.estimates[0], model.covariance, all_columns)[0],
    }
    table = pd.DataFrame({"Chi-square": statistics, "df": len(all_columns[0])}).rename_axis("Test")
    table.insert(0, "-2LL", pd.Series({"Likelihood ratio": deviance}))
    return table.assign(p=scipy.special.chdtrc(table["df"], table["Chi-square"]))


def effect_tests(model: SurvivalModel) -> Table:
    groups = list(model.terms.effects.values())
    wald = quadratic_forms(model.estimates[0], model.covariance, groups)
    wald[[model.runaway[0, group].any() for group in groups]] = np.nan
    df = [len(group) for group in groups]
    names = pd.Index(map(model.terms.effect_name, model.terms.effects), name="Effect")
    frame = pd.DataFrame({"Wald": wald, "df": df, "p": scipy.special.chdtrc(df, wald)}, names)
    return Table.of("Tests of effects", frame)


def coding_tables(model: SurvivalModel) -> list[Table]:
    cases, rows = model.terms.cases, []
    for effect, columns in model.terms.effects.items():
        variable = cases.inputs[effect[0]]
        if len(effect) == 1 and variable.is_category:
            codes = model.terms.filled(cases.x)[:, effect[0]].astype(np.intp)
            dummies = np.array([model.terms.columns[k].parts[0].codes for k in columns])
            sizes = np.bincount(codes, cases.weights)
            rows += [
                (variable.name, variable.labels[k], sizes[k], _dummies_text(dummies[:, k]))
                for k in np.flatnonzero(sizes)
            ]
    frame = pd.DataFrame(rows, columns=["Field", "Category", "Rows", "Dummies"])
    frame, note = frame.set_index(["Field", "Category"]), "The reference is all zeros."
    return [Table.of("Categorical coding", frame, note=note)] if rows else []


def _dummies_text(dummies: Floats) -> str:
    if len(dummies) <= MAX_DUMMIES_SHOWN:
        return " ".join(f"{k:g}" for k in dummies)
    return f"1 in place {dummies.argmax() + 1:,}" if dummies.any() else "all 0"


def survival_table(model: SurvivalModel) -> Table:
    """The curve at each event time, with Tsiatis's (1981) error, which allows for that of b."""
    sets, likelihood, slots = model.sets, model.likelihood, model.likelihood.event_slots
    shown = slots[evenly_spaced(len(slots), MAX_LISTED)]
    offsets = np.zeros((len(sets.times), len(model.means)))
    offsets[slots] = likelihood.risk_set_means(model.matrix(), model.fitted_scores) - model.means
    with np.errstate(all="ignore"):
        total = sets.at_risk(likelihood.weights * np.exp(model.fitted_scores))
        slopes = [sets.cumulative(offset * sets.events / total)[shown] for offset in offsets.T[1:]]
        gradient = np.reshape(slopes, (-1, len(shown)))  # of the cumulative hazard, by b
        variance = sets.cumulative(sets.events / total**2)[shown]
        variance += (gradient * (model.covariance[1:, 1:] @ gradient)).sum(axis=0)
        hazard = model.hazard[shown]
        at_zero = model.coefficients[0, 0] - model.estimates[0] @ model.means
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
        names = [model.stratum_name(k) for k in sets.strata[shown]]
        index = pd.MultiIndex.from_arrays([names, index], names=["Stratum", "Time"])
    note = "The baseline has every input at zero; the other columns have them at their means."
    note += f" {len(shown):,} of the {len(slots):,} event times." * (len(shown) < len(slots))
    return Table.of("Survival table", pd.DataFrame(columns, index), note=note)
