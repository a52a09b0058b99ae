"""Every result opens on one plain sentence and a picture, and a class keeps its colour."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from markupsafe import escape

from analytics import Partition, fit
from analytics.base.report import Chart, View
from analytics.compose.assessment import assess
from analytics.compose.example import INPUTS, example_arguments, example_frame
from analytics.compose.fitting import fit_run
from analytics.compose.registry import method_class, method_keys, probes_for
from analytics.compose.run import Run, Source
from analytics.compose.side_by_side.columns import pictures_of
from analytics.compose.side_by_side.following import follow
from analytics.dataset.dataset import as_dataset
from analytics.prepare.explore.distributions import distribution
from components.report.charts import figure
from components.report.headlines import HEADLINES
from components.report.markup import colour
from components.report.report import report_html

FRAME = example_frame()
DATA = as_dataset(FRAME)
LONGEST = 130
PICTORIAL_TABLES = ("The rule set", "Sorted loadings")
PRESENTED = {
    f"{key}-{arguments['target']}": (key, arguments)
    for key in method_keys()
    for arguments in example_arguments(method_class(key))
}
VARIANTS = {
    "rule set": ("c50-plan", {"output": "rules"}),
    "committee": ("cart-left", {"committee": "bagging"}),
    "lasso": ("linear-spend", {"penalty": "lasso"}),
    "ridge": ("logistic-plan", {"penalty": "ridge"}),
    "stepwise": ("logistic-left", {"selection": "stepwise"}),
    "cut-off": ("logistic-left", {"cutoff": 0.01}),
    "counts": ("glm-spend", {"target": "visits", "inputs": ["age", "region"], "family": "poisson"}),
    "fixed k": ("knn-left", {"k": 3}),
    "no inputs": ("cox-left", {"inputs": ["region"], "strata": "region"}),
    "products": ("cox-left", {"inputs": ["age", "income"], "interactions": ["age", "income"]}),
    "split classifier": ("cart-plan", {"split": "member"}),
    "split equations": ("logistic-left", {"split": "member"}),
    "split functions": ("discriminant-plan", {"split": "member"}),
    "split Cox": ("cox-left", {"split": "member"}),
    "split clusters": ("kmeans-None", {"split": "member"}),
    "split components": ("pca-None", {"split": "member"}),
    "many series": ("smoothing-sales", {"split": "member", "inputs": []}),
}  # fmt: skip
PRESENTED |= {
    name: (PRESENTED[base][0], PRESENTED[base][1] | changes)
    for name, (base, changes) in VARIANTS.items()
}
every_result = pytest.mark.parametrize("name", PRESENTED)


@cache
def result(name):
    key, options = PRESENTED[name]
    options = dict(options)
    fields = {name: options.pop(name, None) for name in ("target", "inputs", "split")}
    run = Run(source=Source(partition=Partition()), method=key, options=options, **fields)
    fitted = fit_run(run, DATA)
    return run, fitted.model, assess(fitted)


def has_classes(name):
    key, arguments = PRESENTED[name]
    if method_class(key).purpose == "predict":
        return arguments["target"] in ("left", "plan")
    return key in ("kmeans", "hierarchical", "divisive") and "split" not in arguments


def coloured(blocks, names):
    """Each of these names, with the colour that a chart or diagram gives it."""
    for block in blocks:
        if isinstance(block, Chart):
            for trace in figure(block)["data"]:
                shade = trace.get("marker", trace.get("line", {})).get("color")
                if trace.get("name") in names:
                    yield trace["name"], shade
                elif trace["type"] == "bar":  # or the bars themselves may be named
                    labels = [label for label in trace["x"] + trace["y"] if label in names]
                    yield from ((label, shade) for label in labels)
        elif isinstance(block, View) and block.kind in ("tree", "territories"):
            labels = block.data.get("classes") or block.data.get("labels", [])
            yield from ((label, colour(k)) for k, label in enumerate(labels) if label in names)


def assert_colours(blocks, names):
    found = set(coloured(blocks, names))
    assert found <= {(name, colour(k)) for k, name in enumerate(names)}
    return found


@every_result
def test_the_first_reading_is_one_short_plain_sentence(name):
    _, model, outcome = result(name)
    first = outcome.report.readings[0]
    assert len(first) <= LONGEST
    assert first.endswith(".")
    assert ". " not in first
    assert not re.search("file order|The event is", first)
    assert "-2LL" not in first + model.report.readings[0].partition(". ")[0]
    assert "-2LL" not in [score.name for score in outcome.report.scores[:HEADLINES]]


@every_result
def test_the_page_uses_the_usual_words(name):
    for block in (report := result(name)[2].report).blocks:
        shown = block.model_dump_json(exclude={"data"}) + " ".join(report.readings)
        assert not re.search(r"(?i)no model|\bcycles?\b", shown)


@every_result
def test_a_result_opens_on_a_picture(name):
    run, _, outcome = result(name)
    first = next(iter(outcome.report.sections.values()))[0]
    on_the_board = pictures_of(outcome.report, run)[0]
    for picture in (first, on_the_board):
        assert isinstance(picture, Chart | View) or picture.title in PICTORIAL_TABLES
    assert len(first.note) <= 220
    assert str(escape(first.title)) in str(report_html(outcome.report))


@pytest.mark.parametrize("name", filter(has_classes, PRESENTED))
def test_a_class_or_cluster_keeps_its_colour(name):
    run, model, outcome = result(name)
    names = getattr(model, "legend", model.target.labels)
    blocks = [*outcome.report.blocks, *follow(model, DATA, 0, None).blocks]
    for probe in probes_for(run.build(), outcome.kind, bool(run.split)).values():
        blocks += probe().answer(model, DATA)
    assert assert_colours(blocks, names)


@pytest.mark.parametrize("key", ["cart", "discriminant", "svm"])
def test_a_group_that_lacks_a_class_keeps_the_others_colours(key):
    frame = FRAME[(FRAME.member == "no") | (FRAME.plan != "basic")]
    model = fit(key, frame, "plan", ["age", "income"], split="member")
    found = assert_colours(model.report.sections["member = yes"], model.target.labels)
    assert {("plus", colour(1)), ("top", colour(2))} <= found


def test_each_groups_cells_keep_their_captions_in_a_merged_table():
    blocks = result("split equations")[2].report.sections["Side by side"]
    (table,) = [block for block in blocks if getattr(block, "captions", None)]
    assert table.captions["→ no"] == ["true negative"] * 3 + ["false negative"] * 3


def test_exploring_keeps_the_colours_when_rare_classes_are_pooled():
    classes = np.repeat(list("abcdefghij"), [1, 1, 1, 5, 5, 5, 5, 5, 5, 5])
    data = as_dataset(pd.DataFrame({"x": np.arange(len(classes)) / 2, "y": classes}))
    chart = distribution(data, "x", "y")
    assert len(assert_colours([chart], list("abcdefghij"))) == 7
    assert len({series.colour for series in chart.series}) == 8


def test_a_generalised_linear_model_plots_multipliers_for_one_standard_deviation():
    model = fit("glm", FRAME, "visits", ["age", "member"], family="poisson")
    points, b = model.report.blocks[0].series[0], model.tables["Coefficients"]["B"]
    assert points.y == list(b.index[1:])
    assert points.x == pytest.approx(np.exp(b.iloc[1:] * [FRAME.age.std(ddof=0), 1]).tolist())


@pytest.mark.parametrize(
    ("key", "target", "options"),
    [
        ("linear", "spend", {"selection": "stepwise"}),
        ("logistic", "left", {"selection": "stepwise"}),
        ("cox", "left", {"selection": "stepwise", "time": "months"}),
        ("bayes_net", "left", {"structure": "markov_blanket"}),
    ],
)
def test_the_unused_inputs_are_those_that_change_nothing(key, target, options):
    model = fit(key, FRAME, target, INPUTS, **options)
    before = model.predict(FRAME)
    inert = [
        name
        for name in INPUTS
        if before.equals(model.predict(FRAME.assign(**{name: FRAME[name].to_numpy()[::-1]})))
    ]
    assert sorted(model.report.unused) == sorted(inert) != []
