"""Which values are tried, which are called best and simplest, and what is refused."""

import numpy as np
import pytest

from analytics import InputError, learning_curve, try_range
from analytics.base.report import Chart
from analytics.compose.example import INPUTS, example_arguments, example_frame
from analytics.compose.fitting import as_run
from analytics.compose.registry import method_class, method_keys
from analytics.compose.run import Run
from analytics.compose.tuning.ranges import TunedOption, tunable_options
from analytics.compose.tuning.scores import FoldScores
from analytics.compose.tuning.search import RangeSearch
from analytics.compose.tuning.study import FoldSurvey

FRAME = example_frame()
TUNABLE = [key for key in method_keys() if tunable_options(method_class(key))]


def option(key, name):
    return TunedOption(method_class(key), name)


def scored(key, ranges, means, stop=None):
    """A search whose settings have these AUCs, each with a standard error of 0.01."""
    search, found = RangeSearch(Run(method=key), folds=3, ranges=ranges), FoldSurvey(3, "flag")
    fits, by_run = search.fits(found), {}
    for variant, mean in zip(search.variants, means, strict=True):
        by_run[variant.run.key] = mean + 0.01 * np.sqrt(3) * np.array([-1, 0, 1])
    scores = [FoldScores({}, {"AUC": by_run[fit.run.key][fit.fold.index]}, {}, 9) for fit in fits]
    return search.gather(found, fits, enumerate(scores[:stop]))


@pytest.mark.parametrize("key", TUNABLE)
def test_every_proposal_is_valid_and_every_method_is_scored(key):
    method = method_class(key)
    for name in tunable_options(method):
        own = option(key, name)
        values = own.proposal(own.default, inputs=12)
        assert 2 <= len(values) <= 12 and own.default in values
        assert own.read(", ".join(map(own.label, values)) if own.is_number else values) == values
        needed = {other: np.ravel(wanted).tolist()[0] for other, wanted in own.hint.when.items()}
        for value in values:
            method.parse(needed | {name: value})
        if isinstance(simpler := own.hint.simpler, tuple):
            assert set(simpler) <= set(own.choices())
        else:
            assert not simpler or own.is_number or own.choices() == [False, True]

    for arguments in example_arguments(method):
        names = [name for name in tunable_options(method) if not method.hint(name).when]
        own = option(key, next((name for name in names if name != "cutoff"), "cutoff"))
        if own.name == "cutoff" and arguments["target"] == "spend":
            continue
        tried = try_range(key, FRAME, vary={own.name: [own.default]}, cv=2, **arguments)
        assert np.isfinite(tried.table).all(axis=None)
        assert any(isinstance(block, Chart) for block in tried.blocks())


def test_options_that_cannot_be_scored_get_no_button():
    assert {"auto", "pca", "anomaly", "association"}.isdisjoint(TUNABLE)
    assert {"costs", "positive", "minimum_as"}.isdisjoint(tunable_options(method_class("cart")))
    assert {"criterion", "cutoff"}.isdisjoint(tunable_options(method_class("cart"), "number"))
    assert {"horizon", "holdout", "order"}.isdisjoint(tunable_options(method_class("arima")))
    assert "scaling" not in tunable_options(method_class("kmeans"))


def test_typed_values():
    depth, c = option("cart", "max_depth"), option("svm", "c")
    assert depth.read("3, No limit, 1, 3") == [1, 3, None]
    assert depth.read("2 to 5") == depth.read(np.arange(2, 6)) == [2, 3, 4, 5]
    assert c.read("0.01 to 100") == [0.01, 0.032, 0.1, 0.32, 1, 3.2, 10, 32, 100]
    assert c.read("0,5; 2") == [0.5, 2]
    assert option("cart", "prune").read("off, on") == [False, True]
    assert option("random_forest", "split_inputs").proposal(None, 100) == [
        1, 2, 4, 7, 14, 27, 52, 100, None,
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("key", "ranges", "means", "best", "simplest"),
    [
        ("cart", {"max_depth": [1, 2, 3, 4]}, [0.785, 0.795, 0.8, 0.799], [3], [2]),
        ("cart", {"max_depth": [1, 2, None]}, [0.7, 0.8, 0.8], [2], [2]),
        ("cart", {"max_depth": [1, 2, None]}, [0.7, 0.7, 0.8], [None], None),
        ("knn", {"k": [1, 5, 25]}, [0.795, 0.8, 0.795], [5], [25]),
        ("cart", {"prune": [False, True]}, [0.8, 0.795], [False], [True]),
        ("random_forest", {"trees": [10, 100]}, [0.795, 0.8], [100], None),
        ("svm", {"kernel": ["rbf", "linear"]}, [0.8, 0.795], ["rbf"], ["linear"]),
        ("svm", {"kernel": ["rbf", "sigmoid", "linear"]}, [0.8, 0.795, 0.7], ["rbf"], None),
        # A lower C with a higher gamma is not simpler.
        ("svm", {"c": [1, 9], "gamma": [1, 9]}, [0.7, 0.795, 0.8, 0.7], [9, 1], [9, 1]),
        ("svm", {"c": [1, 9], "gamma": [1, 9]}, [0.7, 0.795, 0.799, 0.8], [9, 9], [1, 9]),
    ],
)
def test_the_one_standard_error_rule(key, ranges, means, best, simplest):
    result = scored(key, ranges, means)
    assert list(result.best.values()) == best
    assert (result.simplest and list(result.simplest.values())) == simplest
    assert ("simplest" in result.reading) == bool(simplest)
    offered = [list(choice.options.values()) for choice in result.blocks()[0].choices]
    assert offered == [best, *[simplest] * (simplest not in (None, best))]


def test_the_reading_notes_a_flat_curve_and_a_range_that_stops_too_soon():
    flat = scored("random_forest", {"trees": [10, 20]}, [0.8, 0.8])
    assert "no difference" in flat.reading and not flat.blocks()[0].choices
    assert "try higher" in scored("cart", {"max_depth": [1, 2, 3]}, [0.6, 0.7, 0.8]).reading
    assert "try lower" not in scored("cart", {"max_depth": [1, 2, 3]}, [0.8, 0.7, 0.6]).reading


def test_a_search_that_is_stopped_uses_only_whole_folds():
    result = scored("knn", {"k": [1, 5]}, [0.7, 0.8], stop=5)
    assert result.measured.folds == 2 and "Stopped after 2 of 3" in repr(result)
    with pytest.raises(InputError, match="before two folds"):
        scored("knn", {"k": [1, 5]}, [0.7, 0.8], stop=3)


def test_values_that_fail_are_reported_and_the_rest_are_scored():
    tried = try_range("cart", FRAME, "left", INPUTS, vary={"max_depth": [0, 2.5, 3]}, cv=2)
    assert list(tried.failures) == ["Maximum depth = 0", "Maximum depth = 2.5"]
    assert tried.best == {"max_depth": 3} and tried.table.notna().sum().tolist() == [1, 1, 1]
    signed = FRAME.assign(spend=FRAME.spend - 100)
    tried = try_range("glm", signed, "spend", INPUTS, vary="family", cv=2)
    assert tried.best == {"family": "normal"} and len(tried.failures) == 2


def test_a_rare_class_leaves_out_the_folds_that_lack_it():
    frame = FRAME.assign(left=np.where(FRAME.index < 3, "yes", "no"))
    tried = try_range("knn", frame, "left", INPUTS, vary={"k": [1, 5]})
    assert tried.measured.folds == 3 and "2 folds had no AUC" in repr(tried)


def test_settings_that_differ_only_in_an_idle_option_share_their_fits():
    run, _ = as_run("svm", FRAME, "left", INPUTS)
    search = RangeSearch(run, ranges={"kernel": ["linear", "rbf"], "gamma": [1, 2, 3]})
    assert len(search.fits(FoldSurvey(5, "flag"))) == 5 * 4


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vary": "costs"}, "Choose from .*gamma"),
        ({"vary": []}, "one option, or two"),
        ({"vary": 3}, "names an option"),
        ({"vary": {"c": []}}, "Give some values"),
        ({"vary": {"c": "1, lots"}}, "“C” takes a number"),
        ({"vary": {"c": [float("nan")]}}, "“C” takes a number"),
        ({"vary": {"kernel": ["round"]}}, "not “round”"),
        ({"vary": {"c": range(1, 10**12)}}, "at most 30 values"),
        ({"vary": {"c": range(1, 12), "gamma": range(1, 12)}}, "121 settings"),
        ({"vary": {"c": [-1]}}, "above 0"),
        ({"vary": "degree"}, "no effect with this setting of “Kernel”"),
        ({"vary": {"c": [1]}, "colour": 1}, "colour"),
        ({"vary": "c", "cv": 1}, "2 to 10 folds"),
        ({"vary": "c", "sample": 3}, "at least 20"),
        ({"vary": "c", "metric": "RMSE"}, "Choose AUC"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(InputError, match=message):
        try_range("svm", FRAME, "left", INPUTS, **settings)


def test_only_a_model_with_a_target_has_a_learning_curve():
    with pytest.raises(InputError, match="no learning curve"):
        learning_curve("kmeans", FRAME)
