"""The report on a Cox model."""

import numpy as np
import pandas as pd

from analytics.base.cases import Cases
from analytics.base.report import Block, Chart, Notice, Report, Score, Series, Table
from analytics.base.variable import Variable
from analytics.evaluate.cautions import giveaways
from analytics.methods.equations.model import interval_plot
from analytics.methods.survival.curves import (
    MOST_GROUPS,
    compare_groups,
    evenly,
    hazard_charts,
)
from analytics.methods.survival.model import SurvivalModel
from analytics.methods.survival.proportionality import schoenfeld_plots, schoenfeld_test, verdict
from analytics.methods.survival.risk_sets import concordance
from analytics.methods.survival.tables import (
    coding_tables,
    effect_tests,
    hazard_ratios,
    omnibus_tests,
    survival_table,
)
from analytics.words import count, listed, number, percent

EVENTS_A_COEFFICIENT = 10


def describe(model: SurvivalModel) -> Report:
    lives, strata = model.likelihood.lives, model.method.strata or ""
    parts = _parts(model)
    opening = (
        f"The event is {model.target.name} = {model.event}, seen in "
        f"{model.likelihood.observed.sum():,.0f} of {count(lives.weights.sum(), 'training row')}."
        f"{_timing(model)}"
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
        report += Report(sections={"Curves": [survival, *hazards, survival_table(model)]})
        return report + model.selection.report()

    ratios, test, omnibus = hazard_ratios(model), schoenfeld_test(model), omnibus_tests(model)
    worst = list(model.terms.effects.values())[int(test["p"].iloc[:-1].to_numpy().argmin())]
    forest = ratios[["Exp(B)", "Lower 95%", "Upper 95%", "Wald"]]
    change = (
        f"With no inputs -2LL is {model.likelihood.null.deviance:,.3f}. "
        "The likelihood ratio's chi-square is the fall from that."
    )
    sections: dict[str, list[Block]] = {
        "Hazard ratios": [
            *interval_plot("Hazard ratios", forest, "Exp(B)", 1, model.chart_note),
            Table.of("Variables in the equation", ratios, note=model.term_notes),
        ],
        "Curves": [survival, *hazards, *_events_found(model, parts), survival_table(model)],
        "Tests": [
            Table.of("Omnibus tests", omnibus, note=change),
            effect_tests(model),
            *coding_tables(model),
        ],
        "Proportionality": [
            *schoenfeld_plots(model, worst[:1]),
            Table.of(
                "Schoenfeld test",
                test,
                note="A small p says that the hazard ratio changes with time.",
            ),
        ],
    }
    readings = [_strongest(model, ratios, omnibus["p"].iloc[0])]
    if not np.isnan(agreeing := report.scores[0].values.get("test", np.nan)):
        readings.append(
            f"Of two test rows, it picks the one whose event came first {percent(agreeing)} of "
            f"the time; a guess gets half.{_shared_subjects(model, parts)}"
        )
    readings.append(verdict(model, test))
    return report + Report(readings=readings, sections=sections) + model.selection.report()


def _timing(model: SurvivalModel) -> str:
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


def _shared_subjects(model: SurvivalModel, parts: dict[str, Cases]) -> str:
    """A partition deals out rows, and with start and stop rows a subject has several."""
    remedy = "A partition field can keep each subject's rows together."
    if not (subject := model.method.subject):
        starts = model.likelihood.lives.entry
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
    test = model.test and model.test.but(positive=model.training.positive)
    held = {"validation": model.training.validation, "test": test}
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
            values={name: it.weights[it.event].sum() for name, it in lives.items()},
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
    used, times = model.terms.inputs, model.likelihood.lives.time
    telling, _ = giveaways(
        parts["train"].but(y=times / (times.max() or 1), target=Variable(model.time))
    )
    telling = [model.inputs[place].name for place in used if model.inputs[place].name in telling]
    if telling and not model.method.entry:  # start and stop rows may hold what changes with time
        text = (
            f"The values of {listed(telling)} all but give {model.time} away. "
            "Leave out any field that was not known at time zero."
        )
        notices.append(Notice(text=text, warning=True))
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


def _strongest(model: SurvivalModel, ratios: pd.DataFrame, overall_p: float) -> str:
    if overall_p >= 0.05:
        return "Taken together, the inputs show no clear link with the hazard."
    alone = np.array([model.stands_alone(column) for column in model.terms.columns[1:]])
    is_clear = (ratios["p"] < 0.05).to_numpy()
    wald = np.where(alone & is_clear, ratios["Wald"], 0)
    if is_clear.any() and not wald.any():
        return model.entangled(is_clear)
    if not wald.any():
        return "Taken together the inputs are linked with the hazard, but no lone term stands out."
    place, clear = int(wald.argmax()), int((alone & is_clear).sum())
    among = f"clearest of {clear} terms" if clear > 1 else "only term"
    among += " outside products and powers" * bool((is_clear & ~alone).any())
    return (
        f"Other inputs being equal, {model.comparison(place + 1)} goes with "
        f"{ratios['Exp(B)'].iloc[place]:.4g} times the hazard, the {among} with p under 0.05."
    )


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
