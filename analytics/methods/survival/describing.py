"""The report on a Cox model."""

import numpy as np
import pandas as pd
from scipy import special

from analytics.base.cases import Cases
from analytics.base.report import Block, Chart, Notice, Report, Score, Series, Table
from analytics.methods.regression.equations import interval_plot
from analytics.methods.regression.gram import quadratic_forms
from analytics.methods.regression.likelihood_search import Z_95, wald_columns
from analytics.methods.survival.curves import (
    MOST_GROUPS,
    MOST_LISTED,
    compare_groups,
    evenly,
    hazard_charts,
)
from analytics.methods.survival.model import SurvivalModel
from analytics.methods.survival.proportionality import schoenfeld_plots, schoenfeld_test, verdict
from analytics.methods.survival.risk_sets import concordance
from analytics.words import count, listed, number

EVENTS_A_COEFFICIENT = 10


def describe(model: SurvivalModel) -> Report:
    lives, strata = model.likelihood.lives, model.method.strata or ""
    parts = _parts(model)
    opening = (
        f"The event is {model.target.name} = {model.event}, seen in "
        f"{model.likelihood.observed.sum():,.0f} of {count(lives.weights.sum(), 'training row')}."
    )
    shown = range(min(len(model.ends), MOST_GROUPS))
    curves = {
        model.stratum_name(k): (model.sets.times[model.slots(k)], model.hazard[model.slots(k)])
        for k in shown
    }
    which = "each value" if len(shown) == len(model.ends) else f"the first {len(shown)} values"
    note = "At the means of the inputs" + f", for {which} of {strata}" * bool(strata) + "."
    survival, *hazards = hazard_charts(curves, model.time, note)
    survival.compare = True
    report = Report(
        scores=_scores(model, parts), readings=[opening], notices=_cautions(model, parts)
    )

    if not model.terms.effects:
        names = [model.stratum_name(k) or "all rows" for k in range(len(model.ends))]
        if len(names) <= MOST_GROUPS:
            reading, blocks = compare_groups(lives, names, strata, model.time)
            report += Report(readings=[reading], sections={"Kaplan-Meier": blocks})
        report += Report(sections={"Curves": [survival, *hazards, _survival_table(model)]})
        return report + model.selection.report()

    ratios, test, omnibus = _ratios(model), schoenfeld_test(model), _omnibus(model)
    worst = list(model.terms.effects.values())[int(test["p"].iloc[:-1].to_numpy().argmin())]
    forest = ratios[["Exp(B)", "Lower 95%", "Upper 95%", "Wald"]]
    sections: dict[str, list[Block]] = {
        "Hazard ratios": [
            *interval_plot("Hazard ratios", forest, "Exp(B)", 1),
            Table.of("Variables in the equation", ratios),
        ],
        "Curves": [survival, *hazards, *_events_found(model, parts), _survival_table(model)],
        "Tests": [Table.of("Omnibus tests", omnibus), _effect_tests(model), *_coding(model)],
        "Proportionality": [
            *schoenfeld_plots(model, worst[:1]),
            Table.of(
                "Schoenfeld test",
                test,
                note="A small p says that the hazard ratio changes with time.",
            ),
        ],
    }
    readings = [_strongest(model, ratios, omnibus["p"].iloc[0]), verdict(model, test)]
    return report + Report(readings=readings, sections=sections) + model.selection.report()


def _parts(model: SurvivalModel) -> dict[str, Cases]:
    held = {"validation": model.training.validation, "test": model.test}
    timed = {name: it.take(model.method.timed(it)) for name, it in held.items() if it}
    return {"train": model.terms.cases} | {name: it for name, it in timed.items() if it}


def _scores(model: SurvivalModel, parts: dict[str, Cases]) -> list[Score]:
    lives = {name: model.method.lifetimes(cases) for name, cases in parts.items()}
    agreement = {
        name: concordance(lives[name], model.log_risks(it.x)) for name, it in parts.items()
    }
    deviance, null = (
        model.likelihood.at(model.fitted_scores[None]).deviance,
        model.likelihood.null.deviance,
    )
    return [
        Score(name="Concordance", values=agreement, baseline=0.5, better="higher"),
        Score(
            name="Events",
            values={name: it.weights @ it.event for name, it in lives.items()},
            format="count",
        ),
        Score(
            name="Censored",
            values={name: np.average(~it.event, weights=it.weights) for name, it in lives.items()},
            format="percent",
        ),
        Score(name="-2LL", values={"train": deviance}, baseline=null),
    ]


def _cautions(model: SurvivalModel, parts: dict[str, Cases]) -> list[Notice]:
    notices, events, size = [], model.likelihood.observed.sum(), len(model.terms.columns) - 1
    if events < EVENTS_A_COEFFICIENT * size:
        text = (
            f"{count(events, 'event')} for {count(size, 'coefficient')} is under ten each, so the "
            "model may learn noise. Use fewer inputs or more rows."
        )
        notices.append(Notice(text=text, warning=True))
    used = model.terms.inputs
    if "test" in parts and (gaps := np.isnan(parts["test"].x[:, used])).any():
        names = listed(
            (model.inputs[used[it]].name for it in np.flatnonzero(gaps.any(axis=0))), joiner="or"
        )
        rows = count(gaps.any(axis=1).sum(), "test row")
        text = f"{rows} with no known {names}: scored using {model.fallback}."
        notices.append(Notice(text=text))
    when = "within a further" if model.method.so_far else f"by {model.time}"
    text = (
        f"Scored rows get their chance of the event {when} {number(model.horizon)}. Nothing "
        f"is predicted beyond {number(model.ends.max())}, since no training row was watched for longer."
    )
    return [*notices, Notice(text=text)]


def _ratios(model: SurvivalModel) -> pd.DataFrame:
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


def _strongest(model: SurvivalModel, ratios: pd.DataFrame, overall_p: float) -> str:
    if overall_p >= 0.05:
        return "Taken together, the inputs show no clear link with the hazard."
    alone = np.array([model.stands_alone(column) for column in model.terms.columns[1:]])
    wald = np.where(alone & (ratios["p"] < 0.05), ratios["Wald"], 0)
    if not wald.any():
        return "Taken together the inputs are linked with the hazard, but no lone term stands out."
    place = int(wald.argmax())
    return (
        f"Other inputs being equal, {model.comparison(place + 1)} goes with "
        f"{ratios['Exp(B)'].iloc[place]:.4g} times the hazard, the clearest of "
        f"{count((ratios['p'] < 0.05).sum(), 'term')} with p under 0.05."
    )


def _omnibus(model: SurvivalModel) -> pd.DataFrame:
    likelihood, matrix = model.likelihood, model.matrix()
    null, every = likelihood.null, [list(range(1, matrix.shape[1]))]
    score = (likelihood.slopes(null) @ matrix)[0]
    statistics = {
        "Likelihood ratio": max(
            0, null.deviance - likelihood.at(model.fitted_scores[None]).deviance
        ),
        "Score": quadratic_forms(score, likelihood.information(matrix, null), every)[0],
        "Wald": quadratic_forms(model.estimates[0], model.covariance, every)[0],
    }
    table = pd.DataFrame({"Chi-square": statistics, "df": len(every[0])}).rename_axis("Test")
    return table.assign(p=special.chdtrc(table["df"], table["Chi-square"]))


def _effect_tests(model: SurvivalModel) -> Table:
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


def _coding(model: SurvivalModel) -> list[Table]:
    cases, rows = model.terms.cases, []
    for effect, columns in model.terms.effects.items():
        variable = cases.inputs[effect[0]]
        if len(effect) == 1 and variable.is_category:
            codes = model.terms.filled(cases.x)[:, effect[0]].astype(np.intp)
            dummies = np.array([model.terms.columns[it].parts[0].codes for it in columns])
            sizes = np.bincount(codes, cases.weights)
            rows += [
                (
                    variable.name,
                    variable.labels[k],
                    sizes[k],
                    " ".join(f"{it:g}" for it in dummies[:, k]),
                )
                for k in np.flatnonzero(sizes)
            ]
    frame = pd.DataFrame(rows, columns=["Field", "Category", "Rows", "Dummies"]).set_index(
        ["Field", "Category"]
    )
    return (
        [Table.of("Categorical coding", frame, note="The reference is all zeros.")] if rows else []
    )


def _survival_table(model: SurvivalModel) -> Table:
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


def _events_found(model: SurvivalModel, parts: dict[str, Cases]) -> list[Chart]:
    part, cases = list(parts.items())[-1]
    events = cases.weights * (cases.y == cases.positive)
    if not events.any():
        return []
    rank = np.unique(-model.log_risks(cases.x), return_inverse=True)[1]
    x, y = (
        np.append(0, np.bincount(rank, it).cumsum() / it.sum()) for it in (cases.weights, events)
    )
    places = evenly(len(x), 100)
    lines = [Series(x=x[places], y=y[places]), Series(x=[0, 1], y=[0, 1], guide=True)]
    title = f"Events found, {part.replace('train', 'training')} rows"
    return [
        Chart(
            title=title,
            x_title="Rows, riskiest first",
            y_title="Events",
            series=lines,
            percent="xy",
            compare=True,
        )
    ]
