"""Survival curves: Kaplan and Meier's (1958) from the rows, and a Cox model's for any profile."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats, Ints
from analytics.base.report import Block, Chart, Series, Table
from analytics.errors import InputError
from analytics.methods.equations.coefficients import Z_95
from analytics.methods.survival.risk_sets import Lifetimes, RiskSets
from analytics.words import listed, number

MAX_GROUPS = 10
MAX_DRAWN = 400
MAX_LISTED = 1_000
SHARES = dict.fromkeys(["Survival", "Lower 95%", "Upper 95%"], "percent")


def evenly_spaced(size: int, limit: int) -> Ints:
    """Up to `limit` indices, from the first to the last."""
    return np.unique(np.linspace(0, size - 1, min(size, limit)).round().astype(np.intp))


def kaplan_meier(
    time: Floats, event: np.ndarray, weights: Floats | None = None, entry: Floats | None = None
) -> pd.DataFrame:
    """By time: at risk, events, censored, and survival with its 95% log-minus-log interval.

    S(t) = product of (1 - events / at risk). It is several times as fast as lifelines', and
    statsmodels' leaves out the times at which rows are only censored.
    """
    weights = np.ones(len(time)) if weights is None else weights
    event, stratum = np.asarray(event, np.bool_), np.zeros(len(time), np.int64)
    sets = RiskSets.of(Lifetimes(np.asarray(time, np.float64), event, weights, stratum, entry))
    at_risk = sets.at_risk(weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        survival = np.cumprod(np.where(sets.all_fail(), 0, 1 - sets.events / at_risk))
        greenwood = np.cumsum(sets.events / (at_risk * (at_risk - sets.events)))
        power = np.nan_to_num(np.exp(Z_95 * np.sqrt(greenwood) / -np.log(survival)), nan=1)
    columns = {
        "At risk": at_risk,
        "Events": sets.events,
        "Censored": np.bincount(sets.slot, weights * ~event),
        "Survival": survival,
        "Lower 95%": survival**power,
        "Upper 95%": survival ** (1 / power),
    }
    table = pd.DataFrame(columns, pd.Index(sets.times, name="Time"))
    if sets.times[0] > 0:
        initial = weights.sum() if entry is None else weights[entry == 0].sum()
        table.loc[0.0] = [initial, 0, 0, 1, 1, 1]
    return table.sort_index()


def log_rank(lifetimes: Lifetimes) -> dict[str, float]:
    """Whether the strata, taken as groups, share one survival curve (Mantel 1966).

    With U the groups' observed minus expected events and V its covariance, chi-square = U' V⁻¹ U.
    statsmodels' test takes no weights, and lifelines' no late entry.
    """
    sets, groups = RiskSets.of(lifetimes.pooled()), np.unique(lifetimes.stratum)
    at_risk = np.array([sets.at_risk(lifetimes.weights * (lifetimes.stratum == k)) for k in groups])
    total = at_risk.sum(axis=0)
    shares = at_risk / total
    excess = (
        np.bincount(lifetimes.stratum, lifetimes.weights * lifetimes.event)[groups]
        - shares @ sets.events
    )
    ties = np.ones(len(total))
    np.divide(total - sets.events, total - 1, out=ties, where=total > 1 + 1e-9)
    variances = shares * sets.events * ties
    covariance = (np.diag(variances.sum(axis=1)) - variances @ shares.T)[1:, 1:]
    statistic, df = excess[1:] @ np.linalg.pinv(covariance) @ excess[1:], len(groups) - 1
    return {"Chi-square": statistic, "df": df, "p": scipy.special.chdtrc(df, statistic)}


def compare_groups(
    lifetimes: Lifetimes, names: Sequence[str], by: str, time: str
) -> tuple[list[str], list[Block]]:
    """A reading, and the Kaplan-Meier curves and tables, for groups given as strata."""
    if len(names) > MAX_GROUPS:
        raise InputError(
            f"{by} has {len(names):,} values; curves can show {MAX_GROUPS}. Merge some."
        )
    members = {
        names[k]: lifetimes.take(lifetimes.stratum == k) for k in np.unique(lifetimes.stratum)
    }
    tables = {
        name: kaplan_meier(g.time, g.event, g.weights, g.entry) for name, g in members.items()
    }
    groups = pd.Index(list(members), name=by or "Group")
    ticks = _tick_times(lifetimes.time.max())
    at_risk = [{number(t): _at_risk(group, t) for t in ticks} for group in members.values()]
    medians = pd.DataFrame(map(_summary, tables.values()), groups)
    blocks: list[Block] = [
        _kaplan_meier_chart(tables, time),
        Table.of("Numbers at risk", pd.DataFrame(at_risk, groups), note=f"By {time}."),
        Table.of("Medians", medians, note="Blank where the curve never falls to 50%."),
    ]
    reached = medians["Median"].dropna()
    each = listed(f"{number(median)} for {name}" for name, median in reached.items())
    readings = [f"The median {time} is {each}." if each else f"No median {time} is reached."]
    if unreached := [name for name in members if name not in reached]:
        readings.append(f"The curve stays above 50% for {listed(unreached)}.")
    if early := [name for name, table in tables.items() if (table["Survival"] == 0).sum() > 1]:
        readings.append(
            f"For {listed(early)}, all the rows at risk had the event before others entered, so "
            "the curve falls to zero too early and its median means little."
        )
    if len(members) > 1:
        test = log_rank(lifetimes)
        blocks.append(Table.of("Log-rank test", pd.DataFrame([test])))
        found = "a" if test["p"] < 0.05 else "no clear"
        readings.insert(
            0, f"The log-rank test finds {found} difference by {by} in the time to the event."
        )
    shown = {name: t.iloc[evenly_spaced(len(t), MAX_LISTED)] for name, t in tables.items()}
    note = f"Up to {MAX_LISTED:,} times a group." * (max(map(len, tables.values())) > MAX_LISTED)
    listing = pd.concat(shown, names=["Group"])
    return readings, [*blocks, Table.of("Kaplan-Meier table", listing, formats=SHARES, note=note)]


def _kaplan_meier_chart(tables: Mapping[str, pd.DataFrame], time: str) -> Chart:
    series = []
    for colour, (name, table) in enumerate(tables.items()):
        steps = table.iloc[evenly_spaced(len(table), MAX_DRAWN)]
        x, y, low, high = steps.index, steps["Survival"], steps["Lower 95%"], steps["Upper 95%"]
        series.append(Series(kind="step", name=name, x=x, y=y, low=low, high=high, colour=colour))
        censored = table["Survival"][table["Censored"] > 0]
        y = censored.iloc[evenly_spaced(len(censored), MAX_DRAWN // 4)]
        series.append(Series(kind="points", x=y.index, y=y, colour=colour, symbol="line-ns-open"))
    return Chart(
        title="Kaplan-Meier curves",
        x_title=time,
        y_title="Survival",
        series=series,
        percent="y",
        y_range=(0, 1.02),
        note="Bands are 95% intervals, and ticks mark censored rows.",
        wide=True,
    )


def _at_risk(lifetimes: Lifetimes, time: float) -> float:
    entered = True if lifetimes.entry is None else (lifetimes.entry < time) | (lifetimes.entry == 0)
    return float(lifetimes.weights[entered & (lifetimes.time >= time)].sum())


def _tick_times(longest: float) -> list[float]:
    """Up to nine times from zero, in steps of 1, 2 or 5 times a power of ten."""
    if not longest:
        return [0.0]
    unit = 10 ** np.floor(np.log10(longest / 8))
    step = next(unit * k for k in (1, 2, 5, 10) if longest <= 8 * unit * k)
    return [float(f"{step * k:.3g}") for k in range(int(longest / step * (1 + 1e-12)) + 1)]


def _summary(table: pd.DataFrame) -> dict[str, float]:
    """The median and its interval are where the curve and its band first reach 50%."""
    median, low, high = (float(table.index[table[c] <= 0.5 + 1e-12].min()) for c in SHARES)
    events = table["Events"].sum()
    counts = {"Rows": events + table["Censored"].sum(), "Events": events}
    return counts | {"Median": median, "Lower 95%": low, "Upper 95%": high}


def hazard_charts(curves: Mapping[str, tuple[Floats, Floats]], time: str, note: str) -> list[Chart]:
    """Survival, hazard and log-minus-log plots, from each line's times and cumulative hazards."""
    chart_of = partial(Chart, x_title=time, series=[], note=note)
    charts = [
        chart_of(title="Survival function", y_title="Survival", percent="y", y_range=(0, 1.02)),
        chart_of(title="Hazard function", y_title="Cumulative hazard"),
        chart_of(title="Log minus log", y_title="ln(−ln survival)"),
    ]
    for name, (times, hazards) in curves.items():
        shown = evenly_spaced(len(times), MAX_DRAWN)
        x, hazard = np.append(0, times[shown]), np.append(0, hazards[shown])
        with np.errstate(divide="ignore"):
            for chart, y in zip(charts, (np.exp(-hazard), hazard, np.log(hazard)), strict=True):
                finite = np.isfinite(y)
                chart.series.append(Series(kind="step", name=name, x=x[finite], y=y[finite]))
    return charts
