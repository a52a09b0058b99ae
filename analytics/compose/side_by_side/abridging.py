"""A picture cut down to its strongest terms, to be read in a narrow column."""

import re

import numpy as np

from analytics.base.report import Block, Chart, View

MAX_TERMS = 10


def abridged(block: Block) -> Block:
    if isinstance(block, View) and block.kind == "neural_net":
        return _network(block)
    if isinstance(block, Chart) and block.horizontal and not block.stacked:
        return _chart(block)
    return block


def _network(view: View) -> View:
    """Its inputs come with the most strongly linked first."""
    (inputs, *layers), (first, *links) = view.data["layers"], view.data["links"]
    if len(inputs) <= MAX_TERMS:
        return view
    data = view.data | {
        "layers": [inputs[:MAX_TERMS], *layers],
        "links": [[unit[:MAX_TERMS] for unit in first], *links],
    }
    note = f"The {MAX_TERMS} most strongly linked inputs. Its lesson has more."
    return view.model_copy(update={"data": data, "note": note})


def _chart(chart: Chart) -> Chart:
    """Bars go by their length, and estimates by their distance from no effect, in intervals."""
    chart = chart.model_copy(deep=True)
    terms, *guides = chart.series
    if len(terms.y) <= MAX_TERMS or not all(guide.guide for guide in guides):
        return chart
    scale = np.log if "x" in chart.log else np.asarray
    with np.errstate(divide="ignore", invalid="ignore"):
        sizes = np.abs(scale(np.array(terms.x, np.float64)))
        if terms.low is not None:
            sizes /= scale(np.array(terms.high, np.float64)) - scale(
                np.array(terms.low, np.float64)
            )
    kept = np.sort(np.argsort(-np.nan_to_num(sizes), kind="stable")[:MAX_TERMS])
    for name in ("x", "y", "low", "high", "text"):
        if (values := getattr(terms, name)) is not None:
            setattr(terms, name, [values[index] for index in kept])
    short = [re.sub(r" \(vs .*\)$", "", name) for name in terms.y]
    chart.note = (
        f"The {MAX_TERMS} {'largest' if terms.low is None else 'clearest, with 95% intervals'}."
    )
    if short != terms.y and len(set(short)) == len(short):
        terms.y = short
        chart.note += " A category is set against its field's reference."
    chart.note += " Its lesson has more."
    for guide in guides:
        guide.y = [terms.y[0], terms.y[-1]]
    return chart
