import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from analytics import InputError, Partition, fit
from analytics.compose.ensemble.members import Member, MemberOutputs
from analytics.compose.ensemble.rules import Vote
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.folds import folds_of
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.dataset import as_dataset
from components.report.report import report_html

FRAME = example_frame(500)
MEMORISER = {
    "method": "cart",
    "options": {"prune": False, "max_depth": None, "min_parent": 0, "min_child": 0},
}


def winners(rule, yes, **settings):
    estimates = np.stack([1 - np.array(yes), np.array(yes)], axis=2).transpose(1, 0, 2)
    combined = Vote(rule, **settings)(MemberOutputs(estimates, estimates.argmax(axis=2)))
    assert np.allclose(combined.sum(axis=1), 1)
    return combined.argmax(axis=1).tolist()


def test_each_rule_by_hand():
    rows = [[0.55, 0.55, 0.55, 0.01, 0.01], [0.6, 0.6, 0.6, 0.45, 0.05], [0.99, 0.2, 0.2, 0.2, 0.2]]
    assert winners("voting", rows) == [1, 1, 0]
    assert winners("confidence", rows) == winners("propensity", rows) == [0, 1, 0]
    assert winners("highest", rows) == [0, 0, 1]
    assert winners("average", rows) == [0, 0, 0]


def test_rows_where_the_vote_overrules_the_mean_tie_exactly():
    yes = np.random.default_rng(0).uniform([0.51, 0.51, 0], [0.6, 0.6, 0.1], (500, 3)).T
    estimates = np.stack([1 - yes, yes], axis=2)
    combined = Vote("voting")(MemberOutputs(estimates, estimates.argmax(axis=2)))
    assert len(np.unique(combined, axis=0)) == 1


def test_tie_rules():
    tied = [[0.95, 0.51, 0.1, 0.1]]
    assert winners("voting", tied, ties="confidence") == [1]
    assert winners("voting", tied, ties="propensity") == [0]
    rows = np.random.default_rng(0).uniform([0.7, 0.4], [0.9, 0.5], (400, 2))
    assert 0.4 < np.mean(drawn := winners("voting", rows, ties="random")) < 0.6
    assert winners("voting", rows[::-1], ties="random") == drawn[::-1]


@pytest.mark.parametrize("rule", ["mean", "median"])
def test_numbers_are_averaged(rule):
    keys = ["cart", "knn", "random_forest"]
    alone = [fit(key, FRAME, "spend", INPUTS).predict(FRAME).prediction for key in keys]
    model = fit("ensemble", FRAME, "spend", INPUTS, members=keys, rule=rule)
    assert np.allclose(model.predict(FRAME).prediction, getattr(np, rule)(alone, axis=0))


def test_stacking_agrees_with_scikit_learn():
    members = [{"method": "linear", "inputs": [name]} for name in ("age", "visits")]
    model = fit("ensemble", FRAME, "spend", INPUTS, approach="stacking", members=members)
    folds = folds_of(Run(method="linear", target="spend"), as_dataset(FRAME), 5)
    firsts = [
        (
            name,
            make_pipeline(
                FunctionTransformer(lambda rows, name=name: rows[[name]]), LinearRegression()
            ),
        )
        for name in ("age", "visits")
    ]
    theirs = StackingRegressor(firsts, LinearRegression(), cv=PredefinedSplit(folds))
    assert np.allclose(
        model.predict(FRAME).prediction, theirs.fit(FRAME, FRAME.spend).predict(FRAME)
    )


def test_adjusting_tames_an_overfitted_member():
    later = example_frame(2_000, seed=1)
    raw, adjusted = (
        fit(
            "ensemble",
            FRAME,
            "left",
            INPUTS,
            members=[MEMORISER],
            rule="average",
            propensities=kind,
        )
        .predict(later)
        .p_yes
        for kind in ("raw", "adjusted")
    )
    assert log_loss(later.left, adjusted) < 0.7 < 3 < log_loss(later.left, raw)
    assert adjusted[raw == 1].mean() == pytest.approx(
        (later.left[raw == 1] == "yes").mean(), abs=0.07
    )


def test_error_modelling_mends_a_region_and_leaves_noise_alone():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (3_000, 2)), columns=["a", "b"])
    frame["y"] = np.where((frame.a > 0) != (frame.b > 0.7), "yes", "no")
    model = fit("ensemble", frame, "y", approach="errors", partition=Partition())
    table = model.tables["Accuracy before and after"]
    assert table["First model"]["Hard rows"] < 0.3 < 0.9 < table["Combined model"]["Hard rows"]
    assert table["First model"]["Other rows"] == table["Combined model"]["Other rows"]
    frame["y"] = np.where(4 * frame.a + random.logistic(size=len(frame)) > 0, "yes", "no")
    assert fit("ensemble", frame, "y", approach="errors").combiner.second is None


@pytest.mark.parametrize("target", ["left", "plan", "spend"])
@pytest.mark.parametrize(
    "options",
    [
        {"approach": "stacking", "with_inputs": True, "second": "mlp"},
        {"approach": "errors", "second": "knn"},
        {"approach": "boosting", "size": 3},
        {"approach": "bagging", "size": 3, "base": "chaid"},
        {"propensities": "adjusted"},
    ],
)
def test_every_approach_ignores_test_rows_and_is_drawn(target, options):
    frame = FRAME.assign(part=np.resize(["train", "train", "test"], len(FRAME)))
    spoiled = frame.assign(**{target: frame[target].mask(frame.part == "test", frame[target][0])})
    settings = {
        "partition": Partition(mode="field", field="part"),
        "members": ["cart", "knn"],
    } | options
    model, other = (fit("ensemble", rows, target, INPUTS, **settings) for rows in (frame, spoiled))
    pd.testing.assert_frame_equal(model.predict(FRAME), other.predict(FRAME))
    assert "chalk-chart" in str(report_html(model.report))


def test_a_member_keeps_its_recipe_but_never_its_table_or_partition():
    source = Source(
        data="elsewhere", recipe=(StepSpec(step="impute"),), partition=Partition(seed=7)
    )
    member = Member.of(Run(source=source, method="cart", target="left", inputs=("income",)), "Mine")
    assert "elsewhere" not in member.model_dump_json()
    ensemble = Run(
        source=Source(data="own", partition=Partition()), method="ensemble", target="left"
    )
    forged = member.but(source=source)
    assert forged.run_in(ensemble).source == source.but(data="own", partition=Partition())
    model = fit("ensemble", FRAME, "left", INPUTS, members=[member, "knn"])
    assert model.members["Mine"].recipe.steps
    assert model.predict(FRAME).notna().all().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "median"}, "does not suit left"),
        ({"members": ["linear"]}, "member “Linear regression” could not be fitted"),
        ({"members": ["auto"]}, "cannot be a member"),
        ({"approach": "stacking", "second": "linear"}, "cannot be the second model"),
        ({"approach": "bagging", "base": "knn"}, "offers no bagging"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        fit("ensemble", FRAME, "left", INPUTS, **options)
