"""The report on a Cox model."""

import numpy as np
import pandas as pd

from analytics.base.cases import Cases
from analytics.base.report import Block, Chart, Notice, Report, Score, Series, Table
from analytics.base.variable import Variable
from analytics.evaluate.cautions import giveaways
from analytics.methods.equations.coefficients import interval_plot
from analytics.methods.survival import proportionality, tables
from analytics.methods.survival.concordance import concordance
from analytics.methods.survival.curves import (
    MAX_GROUPS,
    compare_groups,
    evenly_spaced,
    hazard_charts,
)
from analytics.methods.survival.model import SurvivalModel
from analytics.words import count, listed, number, percent

MIN_EVENTS_PER_COEFFICIENT = 10


def describe(model: SurvivalModel) -> Report:
    lifetimes, strata = model.likelihood.lifetimes, model.method.strata or ""
    parts = _parts(model)
    meanings = (
        f"The event is {model.target.name} = {model.event}, seen in "
        f"{model.likelihood.observed.sum():,.0f} of {count(lifetimes.weights.sum(), 'training row')}."
        f"{_time_reading(model)}"
    )
    shown = range(min(len(model.max_times), MAX_GROUPS))
    curves = {model.stratum_name(k): model.baseline(k) for k in shown}
    which = "each value" if len(shown) == len(model.max_times) else f"the first {len(shown)} values"
    note = "At the means of the inputs" + f", for {which} of {strata}" * bool(strata) + "."
    survival, *hazards = hazard_charts(curves, model.time, note)
    survival.compare = True
    scores, table = _scores(model, parts), tables.survival_table(model)
    report = Report(scores=scores, notices=_cautions(model, parts))

    if not model.terms.effects:
        names = [model.stratum_name(k) or "all rows" for k in range(len(model.max_times))]
        if len(names) <= MAX_GROUPS:
            readings, blocks = compare_groups(lifetimes, names, strata, model.time)
            report += Report(readings=readings, sections={"Kaplan-Meier": blocks})
        else:
            report += Report(
                readings=[f"The model is one survival curve for each value of {strata}."]
            )
        return report + Report(
            readings=[meanings], sections={"Curves": [survival, *hazards, table]}
        )

    ratios, omnibus = tables.hazard_ratios(model), tables.omnibus_tests(model)
    test = proportionality.schoenfeld_test(model)
    worst = list(model.terms.effects.values())[int(test["p"].iloc[:-1].to_numpy().argmin())]
    forest = ratios[["Exp(B)", "Lower 95%", "Upper 95%", "Wald"]]
    change = (
        f"With no inputs -2LL is {model.likelihood.null.deviance:,.3f}. "
        "The likelihood ratio's chi-square is the fall from that."
    )
    test_note = "A small p says that the hazard ratio changes with time."
    sections: dict[str, list[Block]] = {
        "Hazard ratios": [
            *interval_plot("Hazard ratios", forest, "Exp(B)", 1, model.chart_note),
            Table.of("Variables in the equation", ratios, note=model.term_notes),
        ],
        "Curves": [survival, *hazards, *_gains_chart(model, parts), table],
        "Tests": [
            Table.of("Omnibus tests", omnibus, note=change),
            tables.effect_tests(model),
            *tables.coding_tables(model),
        ],
        "Proportionality": [
            *proportionality.schoenfeld_plots(model, worst[:1]),
            Table.of("Schoenfeld test", test, note=test_note),
        ],
    }
    readings = [*_strongest_reading(model, ratios, omnibus["p"].iloc[0]), meanings]
    if not np.isnan(c_index := scores[0].values.get("test", np.nan)):
        readings.append(
            f"Of two test rows, it picks the one whose event came first {percent(c_index)} of "
            f"the time; a guess gets half.{_shared_subjects_note(model, parts)}"
        )
    readings.append(proportionality.schoenfeld_reading(model, test))
    return report + Report(readings=readings, sections=sections)


def _time_reading(model: SurvivalModel) -> str:
    """How the time was read, since some of that may have been automatic."""
    method = model.method
    text = f" The time is {method.time}."
    if method.origin:
        unit = " in days" * bool(model.time_field.calendar)
        text = f" Time is counted{unit} from {method.origin} to {method.time}."
    if method.entry:
        text += f" Each row is at risk only after its {method.entry}."
    if method.subject:
        text += f" Rows with the same {method.subject} belong to one subject."
    if method.censor_at:
        text += f" Rows with no {method.time} and no event are censored at {method.censor_at}."
    return text


def _shared_subjects_note(model: SurvivalModel, parts: dict[str, Cases]) -> str:
    """Warns if a subject's start and stop rows fall in both the training and the test rows."""
    remedy = "A partition by group keeps each subject's rows together."
    if not (subject := model.method.subject):
        starts = model.likelihood.lifetimes.entry
        if starts is None or not (starts == 0).any():
            return ""
        return f" If a subject has several rows, some may have trained the model. {remedy}"
    seen = np.isin(parts["test"].extra[subject], parts["train"].extra[subject])
    if not seen.any():
        return ""
    return (
        f" In {seen.sum():,} of {count(len(seen), 'test row')} the subject also has a training "
        f"row, so that figure may be too good. {remedy}"
    )


def _parts(model: SurvivalModel) -> dict[str, Cases]:
    """The rows with a lifetime in each part of the data that has any."""
    test = model.test and model.test.but(positive=model.training.positive)
    parts = {"train": model.terms.cases}
    for name, cases in (("validation", model.training.validation), ("test", test)):
        if cases and (usable := model.method.has_lifetime(cases)).any():
            parts[name] = cases.take(usable)
    return parts


def _scores(model: SurvivalModel, parts: dict[str, Cases]) -> list[Score]:
    c_index, events, censored, rates = {}, {}, {}, {}
    for name, cases in parts.items():
        lifetimes = model.method.lifetimes(cases)
        c_index[name] = concordance(lifetimes, model.log_risks(cases.x))
        events[name] = lifetimes.weights[lifetimes.event].sum()
        censored[name] = float(np.average(~lifetimes.event, weights=lifetimes.weights))
        at_risk = lifetimes.time - (0 if lifetimes.entry is None else lifetimes.entry)
        rates[name] = events[name] / (lifetimes.weights @ at_risk or np.nan)
    deviance = model.fitted_point().deviance
    return [
        Score(name="Concordance", values=c_index, baseline=0.5, better="higher"),
        Score(name="Events", values=events, format="count"),
        Score(name="Censored", values=censored, format="percent"),
        Score(name="Event rate", values=rates),
        Score(name="-2LL", values={"train": deviance}, baseline=model.likelihood.null.deviance),
    ]


def _cautions(model: SurvivalModel, parts: dict[str, Cases]) -> list[Notice]:
    notices, events, size = [], model.likelihood.observed.sum(), len(model.terms.columns) - 1
    if events < MIN_EVENTS_PER_COEFFICIENT * size:
        text = (
            f"{count(events, 'event')} for {count(size, 'coefficient')} is under ten each, so the "
            "model may learn noise. Use fewer inputs or more rows."
        )
        notices.append(Notice(text=text, warning=True))
    used, times = model.terms.inputs, model.likelihood.lifetimes.time
    by_time = parts["train"].but(y=times / (times.max() or 1), target=Variable(model.time))
    names, (suspects, _) = [model.inputs[index].name for index in used], giveaways(by_time)
    leaks = [name for name in names if name in suspects]
    if leaks and not model.method.entry:  # start and stop rows may hold what changes with time
        text = (
            f"The values of {listed(leaks)} all but give {model.time} away. "
            "Leave out any field that was not known at time zero."
        )
        notices.append(Notice(text=text, warning=True))
    if "test" in parts and (missing := np.isnan(parts["test"].x[:, used])).any():
        lacking = listed(np.array(names)[missing.any(axis=0)], joiner="or")
        rows = count(missing.any(axis=1).sum(), "test row")
        text = f"{rows} with no known {lacking}: scored using {model.fallback}."
        notices.append(Notice(text=text))
    when = "within a further" if model.method.so_far else f"by {model.time}"
    text = (
        f"Scored rows get their chance of the event {when} {number(model.horizon)}. Nothing "
        f"is predicted beyond {number(model.max_times.max())}, since no training row was watched for longer."
    )
    return [*notices, Notice(text=text)]


def _strongest_reading(model: SurvivalModel, ratios: pd.DataFrame, overall_p: float) -> list[str]:
    if overall_p >= 0.05:
        return ["Taken together, the inputs show no clear link with the hazard."]
    alone = np.array([model.stands_alone(column) for column in model.terms.columns[1:]])
    is_clear = (ratios["p"] < 0.05).to_numpy()
    wald = np.where(alone & is_clear, ratios["Wald"], 0)
    if is_clear.any() and not wald.any():
        return model.entangled(is_clear)
    if not wald.any():
        return [
            "Taken together the inputs are linked with the hazard, but no lone term stands out."
        ]
    index, clear = int(wald.argmax()), int((alone & is_clear).sum())
    among = f"clearest of {clear} terms" if clear > 1 else "only term"
    among += " outside products and powers" * bool((is_clear & ~alone).any())
    return [
        f"Other inputs being equal, {model.comparison(index + 1)} goes with "
        f"{ratios['Exp(B)'].iloc[index]:.4g} times the hazard.",
        f"It is the {among} with p under 0.05.",
    ]


def _gains_chart(model: SurvivalModel, parts: dict[str, Cases]) -> list[Chart]:
    part, cases = list(parts.items())[-1]
    events = cases.weights * (cases.y == cases.positive)
    if not events.any():
        return []
    rank = np.unique(-model.log_risks(cases.x), return_inverse=True)[1]
    x, y = (np.append(0, np.bincount(rank, w).cumsum() / w.sum()) for w in (cases.weights, events))
    shown = evenly_spaced(len(x), 100)
    chart = Chart(
        title=f"Events found, {part.replace('train', 'training')} rows",
        x_title="Rows, riskiest first",
        y_title="Events",
        series=[Series(x=x[shown], y=y[shown]), Series(x=[0, 1], y=[0, 1], guide=True)],
        percent="xy",
        compare=True,
    )
    return [chart]
