"""Under a partition by group or by date, every fold and inner holdout follows suit."""

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, fit, try_range
from analytics.base import cases as cases_module
from analytics.base.partition import TEST, TRAIN, VALIDATION
from analytics.compose.example import INPUTS as EXAMPLE_INPUTS
from analytics.compose.example import example_frame
from analytics.compose.folds import fold_parts, scores_by_fold
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Run, Source, StepSpec
from analytics.compose.trials import predictors
from analytics.dataset.dataset import as_dataset
from analytics.methods.neural.training import TrainingSet
from analytics.prepare.registry import steps

INPUTS = ["a", "b", "c"]
BY_GROUP, BY_DATE = Partition(group="customer"), Partition(date="day")
either_way = pytest.mark.parametrize("partition", [BY_GROUP, BY_DATE], ids=["group", "date"])


def noise_by_customer(customers=120, each=8, seed=0):
    """The inputs give the customer away, and the targets are each customer's own toss of a coin.

    Each customer has a day of their own, so the table is as much noise by date.
    """
    random = np.random.default_rng(seed)
    own = pd.DataFrame(random.normal(size=(customers, 4)), columns=[*INPUTS, "amount"])
    own["customer"] = np.arange(customers)
    own["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.permutation(customers), "D")
    own["y"] = random.choice(["no", "yes"], customers)
    rows = own.loc[own.index.repeat(each)].sample(frac=1, random_state=0, ignore_index=True)
    rows[INPUTS] += random.normal(0, 0.01, (len(rows), 3))
    return rows


NOISE = noise_by_customer()
DATA = as_dataset(NOISE)


def run_of(partition, method="knn", **options):
    source = Source(partition=partition)
    return Run(source=source, method=method, target="y", inputs=tuple(INPUTS), options=options)


def both(method, partition, target="y", **options):
    """The same fit under a random partition, which leaks, and under this one."""
    return (
        fit(method, NOISE, target, INPUTS, partition=own, **options)
        for own in (Partition(), partition)
    )


def assert_apart(partition, training, judged):
    first, second = NOISE.iloc[training], NOISE.iloc[judged]
    assert len(first) and len(second)
    assert set(first.customer).isdisjoint(second.customer)
    assert partition.group or first.day.max() < second.day.min()


@either_way
def test_noise_by_customer_scores_at_chance_in_cross_validation(partition):
    leaky, honest = (
        scores_by_fold(run_of(own, k=3), DATA).Accuracy.mean() for own in (Partition(), partition)
    )
    assert leaky > 0.97
    assert 0.35 < honest < 0.65


@either_way
def test_no_fold_learns_from_its_own_groups_or_from_later_rows(partition):
    partition = partition.but(validation=15)
    parts = partition.assign(DATA, "y")
    folds = list(fold_parts(run_of(partition), DATA, 4))
    assert len(folds) == 4
    for inner in folds:
        assert_apart(partition, np.isin(inner, (TRAIN, VALIDATION)), inner == TEST)
        assert (inner[parts == TEST] < 0).all()
    judged = np.sum([inner == TEST for inner in folds], axis=0)
    assert judged.max() == 1
    assert judged[parts == TRAIN].mean() == pytest.approx(1 if partition.group else 0.8, abs=0.02)


@either_way
def test_automatic_comparison_finds_no_gain_in_noise(partition):
    leaky, honest = both("auto", partition, methods=["knn", "cart"], folds=4)
    assert "That is no clear gain on the baseline." not in leaky.report.readings
    assert "That is no clear gain on the baseline." in honest.report.readings


@either_way
def test_pruning_cuts_a_tree_of_noise(partition):
    leaky, honest = (model.pruning for model in both("cart", partition, "amount"))
    assert leaky.validated_risk.min() < 0.7 * leaky.validated_risk[-1]
    assert honest.validated_risk.min() > 0.9 * honest.validated_risk[-1]


@either_way
def test_boosting_stops_early_on_noise(partition):
    leaky, honest = both("gradient_boosting", partition)
    assert len(leaky.rounds) > 100
    assert len(honest.rounds) < 20


@either_way
def test_neighbours_of_the_same_customer_do_not_choose_k(partition):
    leaky, honest = both("knn", partition)
    assert leaky.errors["Error rate"].min() < 0.02
    assert honest.errors["Error rate"].min() > 0.3


def test_only_earlier_neighbours_choose_k():
    rows = pd.DataFrame({"t": np.arange(60.0), "y": np.arange(60.0)}).assign(x=lambda f: f.t**0.5)
    model = fit("knn", rows, "y", ["x"], partition=Partition(date="t"), k=3)
    assert model.errors.RMSE[3] == pytest.approx(2)  # the mean of the three rows before


@either_way
def test_svm_calibration_and_grid_are_not_fooled(partition):
    leaky, honest = both("svm", partition, gamma=30, c=10)
    assert leaky.predict(NOISE).p_yes.std() > 0.4
    if partition.group:  # by date, too few rows have any decision value for a steady slope
        assert honest.predict(NOISE).p_yes.iloc[honest.test.ids].std() < 0.15
    settings = {"vary": {"gamma": [1, 30]}, "c": 10, "metric": "Accuracy", "cv": 3}
    scores = [
        try_range("svm", NOISE, "y", INPUTS, partition=own, **settings).measured.means.max()
        for own in (Partition(), partition)
    ]
    assert scores[0] > 0.85 > 0.7 > scores[1]


def test_out_of_bag_rows_are_of_unseen_groups():
    leaky, honest = (model.report.readings[0] for model in both("random_forest", BY_GROUP))
    errors = [float(text.split(" is ")[1].split("%")[0]) for text in (leaky, honest)]
    assert errors[0] < 10 and errors[1] > 35
    by_date = fit("random_forest", NOISE, "y", INPUTS, partition=BY_DATE, trees=5)
    assert "left it out" not in by_date.report.readings[0]


@either_way
def test_a_network_holds_back_whole_groups_or_the_latest(partition):
    cases = fit("naive_bayes", NOISE, "y", INPUTS, partition=partition).training
    held = TrainingSet.of(cases, 30).held_out
    assert held.mean() == pytest.approx(0.3, abs=0.02)
    assert_apart(partition, cases.ids[~held], cases.ids[held])


@either_way
@pytest.mark.parametrize(
    ("method", "options"),
    [
        *((key, {}) for key in predictors("flag")),
        ("c50", {"winnow": True}),
        ("cart", {"committee": "bagging", "members": 2}),
        ("logistic", {"selection": "forward", "criterion": "validation_error"}),
        ("ensemble", {"approach": "stacking", "members": ["knn", "cart"], "second": "cart"}),
        ("ensemble", {"approach": "errors"}),
        ("ensemble", {"propensities": "adjusted", "members": ["knn", "cart"]}),
        ("cart", {"recipe": [{"step": "balance", "method": "boost"}]}),
        ("cart", {"recipe": [{"step": "impute", "method": "tree", "fields": ["a"]}]}),
        ("cart", {"recipe": [{"step": "predictions", "run": {"method": "cart", "target": "y"}}]}),
    ],
)
def test_no_method_draws_folds_at_random(partition, method, options, monkeypatch):
    def refuse(*_):
        raise AssertionError("Rows were dealt one by one.")

    monkeypatch.setattr(cases_module, "stratified_order", refuse)
    rows = NOISE.drop(columns="amount").assign(a=NOISE.a.mask(NOISE.index % 40 == 0))
    model = fit(method, rows, "y", partition=partition, **options)
    assert model.report.sections
    assert partition.date or "customer" not in model.training.names
    assert_apart(partition, model.training.ids, model.test.ids)
    assert np.isfinite(model.predict(rows.iloc[model.training.ids]).p_yes).all()


@either_way
def test_a_stack_does_not_trust_a_member_that_memorises(partition):
    members = [{"method": "knn", "options": {"k": 1}}, "logistic"]
    leaky, honest = both("ensemble", partition, approach="stacking", members=members)
    assert leaky.predict(NOISE).p_yes.std() > 0.45
    assert honest.predict(NOISE).p_yes.std() < 0.2


def test_a_fold_whose_past_has_one_class_is_passed_over():
    rows = NOISE.assign(y=NOISE.y.where(NOISE.day > "2024-01-20", "no"))
    assert len(scores_by_fold(run_of(BY_DATE, "logistic"), as_dataset(rows))) == 4


def test_folds_of_a_target_that_the_recipe_makes_keep_groups_together():
    recipe = (StepSpec.of({"step": "derive", "name": "big", "formula": "amount > 1"}),)
    run = Run(source=Source(partition=BY_GROUP, recipe=recipe), method="cart", target="big")
    for inner in fold_parts(run, DATA, 3):
        assert_apart(BY_GROUP, inner == TRAIN, inner == TEST)
        big = NOISE.amount > 1
        assert big[inner == TEST].mean() == pytest.approx(big.mean(), abs=1 / 28)  # one customer


def test_training_rows_of_one_date_are_folded_at_random_and_the_model_says_so():
    rows = NOISE.assign(day=np.where(NOISE.customer < 80, 2023, 2024))
    model = fit("cart", rows, "y", INPUTS, partition=BY_DATE)
    assert any("one value of day" in notice.text for notice in model.notices)
    assert len(scores_by_fold(run_of(BY_DATE), as_dataset(rows))) == 5


def test_by_date_even_no_model_knows_only_the_past():
    rows = pd.DataFrame({"t": np.arange(100.0), "x": np.arange(100.0) % 7}).assign(y=lambda f: f.t)
    model = fit("auto", rows, "y", partition=Partition(date="t", test=40), methods=["linear"])
    spans = np.arange(60).reshape(6, 10)
    errors = [np.sqrt(np.mean((spans[k] - spans[:k].mean()) ** 2)) for k in range(1, 6)]
    assert model.tables["Ranking"].loc["No model", "RMSE"] == pytest.approx(np.mean(errors))


@pytest.mark.parametrize("key", steps())
def test_every_step_passes_the_groups_on(key):
    rows = example_frame(120)[[*EXAMPLE_INPUTS, "left"]].assign(customer=np.arange(120) % 30)
    recipe = (StepSpec.of({"step": key, **steps()[key].example}),)
    source = Source(partition=BY_GROUP, recipe=recipe)
    assert prepare(source, as_dataset(rows), "left").train.grouping


def test_the_target_cannot_give_the_groups():
    with pytest.raises(InputError, match="y is the target"):
        fit("cart", NOISE, "y", partition=Partition(group="y"))
