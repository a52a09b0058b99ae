"""Chart data as plotly figures, built as plain dicts for speed."""

from html import escape
from typing import Any

from analytics.base.report import Chart, Series
from components.report.markup import GREY, PALETTE, colour

Trace = dict[str, Any]


DASHES = ("solid", "dot", "dashdot", "longdash")
INK = "ink"  # `charts.js` replaces it with the colour of the text
HEIGHT = 300  # pixels
# These fade into the page, light or dark. Cells with dark text on them need the pale ones.
SEQUENTIAL = [[0, "rgba(43,127,208,0.07)"], [1, "rgba(43,127,208,1)"]]
DIVERGING = [
    [0, "rgba(224,138,0,1)"], [0.5, "rgba(224,138,0,0)"],
    [0.5, "rgba(43,127,208,0)"], [1, "rgba(43,127,208,1)"],
]  # fmt: skip
PALE_SEQUENTIAL = [[0, "#f3f7fb"], [1, "#2b7fd0"]]
PALE_DIVERGING = [[0, "#e08a00"], [0.5, "#f7f7f7"], [1, "#2b7fd0"]]


def figure(chart: Chart, height: int = HEIGHT) -> dict[str, Any]:
    traces = [
        trace
        for index, series in enumerate(chart.series)
        for trace in _traces(series, index, chart)
    ]
    layout: dict[str, Any] = {
        "xaxis": _axis(chart, "x"),
        "yaxis": _axis(chart, "y"),
        "barmode": "stack" if chart.stacked else "group",
        "showlegend": sum(trace["showlegend"] for trace in traces) > 1,
        "height": height,
    }
    names = [series.name for series in chart.series if series.name]
    names = names or [name for series in chart.series for name in series.palette]
    if max(map(len, names), default=0) > 16:
        layout["height"] += 20 * min(len(names), 8)  # long names each take a line of the legend
    if chart.horizontal or (chart.series[:1] and chart.series[0].kind == "heatmap"):
        rows = len({label for series in chart.series for label in series.y})
        if layout["yaxis"].get("type") == "category":
            layout["yaxis"]["autorange"] = "reversed"
            layout["height"] = min(max(220, 90 + 22 * rows), 900)
    if chart.equal_scales:
        layout["yaxis"]["scaleanchor"] = "x"
        layout["height"] = height + 80 * (height == HEIGHT)
    if chart.bare:
        layout["xaxis"]["visible"] = layout["yaxis"]["visible"] = False
        layout |= {"height": height // 3, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
        layout["yaxis"]["scaleanchor"] = "x"
    return {"data": traces, "layout": layout}


def _escaped(value: Any) -> Any:
    """Users' text, safe for plotly, which would render any tags in it."""
    if isinstance(value, list):
        return [item if type(item) is float else _escaped(item) for item in value]
    return escape(value, quote=False) if isinstance(value, str) else value


def _axis(chart: Chart, name: str) -> dict[str, Any]:
    axis: dict[str, Any] = {"title": {"text": _escaped(getattr(chart, f"{name}_title"))}}
    axis["ticklabelstandoff"] = 3
    named = any(
        isinstance(value, str) and (series.kind in ("bars", "heatmap") or chart.horizontal)
        for series in chart.series
        for value in getattr(series, name)[:1]
    )
    if named:
        axis |= {"type": "category", "showgrid": False}
    elif name in chart.log:
        axis |= {"type": "log", "tickformat": ",~g"}  # a format keeps all the labels one size
        drawn = (value for series in chart.series for value in getattr(series, name))
        values = [value for value in drawn if isinstance(value, float) and value > 0]
        if values and 4 < max(values) / min(values) < 1_000:
            axis["dtick"] = "D2"  # 1, 2 and 5: every digit would crowd
    if name in chart.percent:
        axis |= {"tickformat": ".2~%", "hoverformat": ".1%"}  # "~" drops zeros, as in 37.5% and 38%
    if limits := getattr(chart, f"{name}_range"):
        axis["range"] = limits
    return axis


def _traces(series: Series, index: int, chart: Chart) -> list[Trace]:
    index = index if series.colour is None else series.colour
    shade = GREY if series.guide or series.faint else colour(index)
    trace: Trace = {
        "name": _escaped(series.name),
        "x": _escaped(series.x),
        "y": _escaped(series.y),
        "text" if series.show_text else "hovertext": _escaped(series.text),
        "showlegend": bool(series.name),
        "legendgroup": f"{index}:{_escaped(series.name)}",
    }
    if series.palette:
        return _regions(trace, series, chart)
    if series.kind in ("heatmap", "contour"):
        return [trace | _grid(series, shade, chart)]
    if series.kind in ("line", "step"):
        return _line(trace, series, shade, index)
    return [trace | _marks(series, shade, chart)]


def _regions(trace: Trace, series: Series, chart: Chart) -> list[Trace]:
    """A heatmap of classes, and a legend for them unless the chart's points give one."""
    size, labels = len(series.palette), _escaped(series.palette)
    scale = [[(k + edge) / size, f"{colour(k)}59"] for k in range(size) for edge in (0, 1)]
    names = [[labels[k] for k in row] for row in series.z]
    shades = {"z": series.z, "colorscale": scale, "zmin": -0.5, "zmax": size - 0.5}
    hover = {"hovertext": names, "hoverinfo": "x+y+text"}
    key = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "showlegend": True}
    keys = [
        key | {"name": label, "marker": {"color": colour(k), "symbol": "square", "size": 10}}
        for k, label in enumerate(labels if len(chart.series) == 1 else [])
    ]
    return [trace | {"type": "heatmap", "showscale": False} | shades | hover, *keys]


def _grid(series: Series, shade: str, chart: Chart) -> Trace:
    """A heatmap, or contours."""
    if series.levels:
        lines = dict(zip(("start", "end", "size"), series.levels, strict=True))
        shade = INK if series.guide else shade
        line_style = {"color": shade, "width": 2, "dash": "dash" if series.guide else "solid"}
        drawn = {"contours": lines | {"coloring": "none"}, "line": line_style, "hoverinfo": "skip"}
        return {"type": "contour", "z": series.z} | drawn
    trace: Trace = {"type": series.kind, "z": series.z, "showlegend": False, "name": ""}
    pale = series.show_text or series.kind == "contour"
    values = series.z_range or [value for row in series.z for value in row if value is not None]
    low, high = min(values, default=0), max(values, default=0)
    if low < 0:
        trace |= {"colorscale": PALE_DIVERGING if pale else DIVERGING, "zmid": 0}
        low, high = -max(-low, high), max(-low, high)
    elif series.colour is not None:
        trace["colorscale"] = [[0, _faded(shade)], [1, shade]]
    else:
        trace["colorscale"] = PALE_SEQUENTIAL if pale else SEQUENTIAL
    if low == high >= 0:  # or plotly would centre the scale on the one value
        trace |= {"zmin": 0, "zmax": max(high, 1)}
    elif series.z_range:
        trace |= {"zmin": low, "zmax": high}
    if series.show_text:
        trace |= {"texttemplate": "%{text}", "textfont": {"color": "#16202b"}}
    if series.colour is not None:
        trace["opacity"] = 0.75  # unsmoothed, so that a tree's steps show
    elif any(other.kind == "points" for other in chart.series):
        trace |= {"opacity": 0.35, "zsmooth": "best"}  # so that the points show
    return trace | {"showscale": chart.key, "colorbar": {"thickness": 10, "outlinewidth": 0}}


def _faded(shade: str) -> str:
    red, green, blue = bytes.fromhex(shade[1:])
    return f"rgba({red},{green},{blue},0.05)"


def _line(trace: Trace, series: Series, shade: str, index: int) -> list[Trace]:
    """The line, over its band if it has one."""
    dash = DASHES[index // len(PALETTE) % len(DASHES)]  # once the colours have run out
    line = {
        "color": shade,
        "dash": "dash" if series.guide or series.dashed else dash,
        "shape": "hv" if series.kind == "step" else "linear",
        "width": 1.3 if series.guide else 0.7 if series.faint else 2.2,
    }
    trace |= {"type": "scatter", "mode": "lines" if len(series.x) > 1 else "markers", "line": line}
    if series.low is None:
        return [trace]
    edge = trace | {"line": line | {"width": 0}, "showlegend": False, "hoverinfo": "skip"}
    band = {"y": series.high, "fill": "tonexty", "fillcolor": f"{shade}2e"}
    return [edge | {"y": series.low}, edge | band, trace]


def _marks(series: Series, shade: str, chart: Chart) -> Trace:
    """Bars or points, with any error bars."""
    trace: Trace
    if series.kind == "bars":
        orientation = "h" if chart.horizontal else "v"
        trace = {"type": "bar", "orientation": orientation, "marker": {"color": shade}}
    else:
        # Every cloud of a chart gets the same dots, or a rare class would look the most important.
        points = sum(len(other.x) for other in chart.series if other.kind == "points")
        crowded = points > 100 and len(series.x) > 20
        marker = {"color": shade, "symbol": series.symbol, "opacity": 0.7 if crowded else 0.9}
        trace = {
            "type": "scatter",
            "mode": "markers+text" if series.show_text else "markers",
            "textposition": "top center",
            "marker": marker | {"size": series.size or (5 if crowded else 8)},
        }
    if series.low is not None:
        along, values = ("x", series.x) if chart.horizontal else ("y", series.y)
        trace[f"error_{along}"] = {
            "array": [high - value for high, value in zip(series.high, values, strict=True)],
            "arrayminus": [value - low for low, value in zip(series.low, values, strict=True)],
            "color": GREY,
            "thickness": 1.3,
        }
    return trace
