"""The pieces of a summary as pandas, for "Show the code". They work on `data` and its `groups`."""

from collections.abc import Iterable, Sequence

import pandas as pd

from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.prepare.counterparts.functions import function
from analytics.prepare.counterparts.statistics import weights_code
from analytics.prepare.counterparts.values import expression, stored_as, values_in
from analytics.pycode import NoCounterpart, RawCode, Script, call
from analytics.tables.keys import alike_as_one
from analytics.tables.measures import Measure

PLAIN = {
    "sum": "sum(min_count=1)",
    "sd": "std()",
    "distinct": "nunique()",
    "commonest": "agg(lambda values: values.mode().min())",
}
AS_TEXT = 'data = data.astype(dict.fromkeys(data.select_dtypes("category"), "str"))'
WEIGHTED = {"mean": "weighted_mean", "median": "weighted_quantile", "sd": "weighted_sd"}


def measure_code(code: Script, measure: Measure, name: str, data: Dataset, groups: str) -> RawCode:
    own, weights = expression(f"{groups}[$name]", name=name), weights_code(data, "data")
    if weights is None or measure not in (*WEIGHTED, "count", "sum", "commonest"):
        return RawCode(f"{own}.{PLAIN.get(measure, f'{measure}()')}")
    if measure in ("median", "commonest") and (weights_of(data) * 1024 % 1).any():
        raise NoCounterpart(f"With such weights, rounding error can settle the {measure} value")
    if measure == "median" and stored_as(data.column(name)) == "flag":
        raise NoCounterpart(f"{name} is not stored as numbers")
    if measure in WEIGHTED:
        return RawCode(f"{own}.apply({function(code, WEIGHTED[measure])}, {weights})")
    if measure == "commonest":
        return RawCode(f"{own}.apply({function(code, 'weighted_mode')}, {weights})")
    values = expression("data[$name]" + ".notna()" * (measure == "count"), name=name)
    return RawCode(f"({values} * {weights}).groupby(keys).sum(min_count=1)")


def write_one_spelling(code: Script, data: Dataset, name: str) -> None:
    column = data.column(name)
    if (merged := alike_as_one(column)) is column:
        return
    if stored_as(column) != "text":
        raise NoCounterpart(f"{name} spells one number in several ways")
    code.comment(f"In {name}, values such as 007 and 7 are the same.")
    pairs = pd.DataFrame({"old": column, "new": merged}).dropna().drop_duplicates().astype("str")
    if pairs["old"].groupby(pairs["new"]).transform("min").equals(pairs["new"]):
        template = 'data[$name] = data[$name].groupby($plain(data[$name])).transform("min")'
        code.write(template, name=name, plain=RawCode(function(code, "plain_key")))
    else:
        changes = {old: new for old, new in pairs.itertuples(index=False) if old != new}
        code.write("data[$name] = data[$name].replace($changes)", name=name, changes=changes)


def write_orders(code: Script, data: Dataset, names: Iterable[str]) -> bool:
    """Declare each field whose categories have an order of their own, and say if there was any."""
    found = False
    for name in dict.fromkeys(names):
        if not isinstance((column := data.column(name)).dtype, pd.CategoricalDtype):
            continue
        present = set(values_in(column))
        order = [own for own in column.dtype.categories.tolist() if own in present]
        if order != sorted(order):
            if stored_as(column) != "text":
                raise NoCounterpart(f"The values of {name} have an order of their own")
            ordered = call(
                "pd.Categorical", expression("data[$name]", name=name), order, ordered=True
            )
            code.write("data[$name] = $ordered", name=name, ordered=ordered)
            found = True
    return found


def write_rfm(
    code: Script, as_of: str, date: str, totals: Sequence[RawCode], names: Sequence[str]
) -> None:
    """`totals` gives the frequency and any monetary value. `names` has the values', then the scores'."""
    values, scores = names[: len(totals) + 1], names[len(totals) + 1 :]
    code.write(
        "last = groups[$date].max().dt.normalize()\nsummary[$name] = ($day - last).dt.days",
        date=date,
        name=values[0],
        day=pd.Timestamp(as_of).normalize(),
    )
    for name, total in zip(values[1:], totals, strict=True):
        code.write("summary[$name] = $total", name=name, total=total)
    code.comment("Quintiles, in which 5 is the most recent, frequent or valuable.")
    quintile = RawCode(function(code, "quintile"))
    for place, (name, score) in enumerate(zip(values, scores, strict=False)):
        ranked = expression("summary[$name]" if place else "-summary[$name]", name=name)
        code.write("summary[$score] = $found", score=score, found=call(quintile, ranked))
    code.write(
        "scores = summary[$scores]\nsummary[$name] = scores @ $digits",
        scores=list(scores[:-1]),
        name=scores[-1],
        digits=[100, 10, 1][: len(values)],
    )
