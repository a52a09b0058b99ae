"""Lags, differences and rolling means come from a row's past, and from all of it."""

import pickle

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, fit
from analytics.base.step import FROM_TARGET, OTHER_ANSWERS
from analytics.compose.fitting import fit_run
from analytics.compose.folds import fold_parts, fold_predictions
from analytics.compose.inspection.importance import importance
from analytics.compose.predicting import predictions_on
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.export.scoring import score
from analytics.tables.preparing import apply_recipe

pytestmark = pytest.mark.filterwarnings("ignore::analytics.ScoringWarning")
BY_DATE = Partition(date="day")
LAG = {"step": "lag", "fields": ["sales"], "order": "day", "by": ["shop"]}


def shops(seed=0, days=40):
    """Each shop's sales are a random walk, so yesterday's are the best guess of today's."""
    random = np.random.default_rng(seed)
    keys = [list("abcdef"), pd.date_range("2024-01-01", periods=days)]
    rows = pd.MultiIndex.from_product(keys, names=["shop", "day"]).to_frame(index=False)
    rows["sales"] = 3 * random.normal(size=(6, days)).cumsum(axis=1).ravel()
    rows["price"] = random.normal(size=len(rows))
    rows["busy"] = np.where(random.random(len(rows)) < 0.25, "yes", "no")
    return rows.sample(frac=1, random_state=seed, ignore_index=True)


SHOPS = shops()
YESTERDAY = SHOPS.sort_values("day").groupby("shop").sales.shift().sort_index()


def made(rows, **options):
    return apply_recipe(rows, [LAG | options]).frame.iloc[:, -1]


@pytest.mark.parametrize("seed", range(25))
def test_equals_pandas(seed):
    random = np.random.default_rng(seed)
    rows = shops(seed, 12).sample(frac=random.uniform(0.1, 1), random_state=seed, ignore_index=True)
    rows["sales"] = rows.sales.mask(random.random(len(rows)) < 0.2)
    rows["shop"] = rows.shop.mask(random.random(len(rows)) < 0.1)
    by, span = [["shop"], ["shop", "busy"], []][seed % 3], int(random.integers(1, 5))
    if not by:
        rows["day"] = random.permutation(len(rows))
    groups = rows.assign(all=0).sort_values("day").groupby(by or "all")
    expected = {
        "lag": groups.sales.shift(span),
        "difference": groups.sales.diff(span),
        "rolling_mean": groups.sales.transform(lambda own: own.shift().rolling(span, 1).mean()),
    }
    for measure, theirs in expected.items():
        ours = made(rows, by=by, measure=measure, periods=span, window=span)
        np.testing.assert_allclose(ours, theirs.sort_index(), atol=1e-12)
    ours = made(rows, by=by, fields=["busy"], periods=span).astype(object).fillna("")
    assert ours.tolist() == groups.busy.shift(span).sort_index().fillna("").tolist()


def test_tied_rows_never_see_each_other_and_later_rows_see_their_mean():
    rows = pd.DataFrame(
        {"day": [1, 2, 2, 3, 3, np.nan, 4], "sales": [1, 2, 6, 10, 20, 99, 0], "kind": [*"aabccaa"]}
    )
    expected = {"lag": [1, 1, 4, 4, 15], "rolling_mean": [1, 1, 2.5, 2.5, 20 / 3]}
    for order in (rows, rows[::-1]):
        for measure, values in expected.items():
            found = made(order, by=[], measure=measure).set_axis(order.index).sort_index()
            assert found.dropna().to_dict() == pytest.approx(
                dict(zip([1, 2, 3, 4, 6], values, strict=True))
            )
    assert made(rows, by=[], fields="kind").dropna().to_dict() == {1: "a", 2: "a", 6: "c"}


def test_the_days_since_the_last_row_are_the_difference_of_the_date():
    assert set(made(SHOPS, fields=["day"], measure="difference").dropna()) == {1}


@pytest.mark.parametrize("partition", [Partition(), BY_DATE, Partition(group="shop")], ids=str)
def test_the_past_is_in_the_whole_table_whatever_trains(partition):
    recipe = (StepSpec.of({"step": "balance", "method": "boost"}), StepSpec.of(LAG))
    source, data = Source(recipe=recipe, partition=partition), as_dataset(SHOPS)
    run = Run(source=source, method="cart", target="busy", inputs=("sales_lag1",))
    for parts in (None, *fold_parts(run, data, 3)):
        model = fit_run(run, data, parts=parts).model
        for cases in (model.training, model.test):
            np.testing.assert_array_equal(cases.x[:, 0], YESTERDAY[cases.ids])
        rows = model.test.ids[::3]
        for own in (model, pickle.loads(pickle.dumps(model))):
            np.testing.assert_array_equal(own.encode(data.take(rows))[:, 0], YESTERDAY[rows])


def test_rows_that_an_earlier_step_discards_are_in_no_past():
    select = {"step": "select_rows", "condition": "price > 0"}
    ours = apply_recipe(SHOPS, [select, LAG]).frame.sales_lag1
    kept = SHOPS.query("price > 0")
    np.testing.assert_array_equal(
        ours, kept.sort_values("day").groupby("shop").sales.shift().sort_index()
    )
    later = apply_recipe(SHOPS, [LAG, select]).frame.sales_lag1
    np.testing.assert_array_equal(later, YESTERDAY[kept.index])


def test_a_scored_file_has_its_own_past_and_before_that_the_training_table_s():
    early = SHOPS.day < "2024-02-01"
    model = fit("linear", SHOPS[early], "sales", ["sales_lag1"], partition=BY_DATE, recipe=[LAG])

    def lags(rows):
        return model.encode(model.schema.match(rows)[0])[:, 0]

    np.testing.assert_array_equal(lags(SHOPS[~early]), YESTERDAY[~early])
    np.testing.assert_array_equal(lags(SHOPS.assign(sales=-SHOPS.sales)), -YESTERDAY)
    tomorrow = SHOPS[SHOPS.day == "2024-02-01"].drop(columns="sales")
    np.testing.assert_array_equal(lags(tomorrow), YESTERDAY[tomorrow.index])
    scored, notices = score(model, as_dataset(SHOPS[early]), as_dataset(tomorrow))
    assert np.corrcoef(scored.frame.prediction, YESTERDAY[tomorrow.index])[0, 1] > 0.999
    assert not notices
    with pytest.raises(InputError, match="and shop, from which sales_lag1"):
        model.predict(tomorrow.drop(columns="shop"))


@pytest.mark.parametrize(
    ("partition", "options", "caveat"),
    [
        (BY_DATE, {}, ""),
        (BY_DATE, {"measure": "rolling_mean"}, ""),
        (BY_DATE, {"by": []}, ""),
        (BY_DATE, {"measure": "difference"}, FROM_TARGET),
        (BY_DATE, {"order": "price"}, OTHER_ANSWERS),
        (Partition(group="shop"), {}, ""),
        (Partition(group="shop"), {"by": []}, OTHER_ANSWERS),
        (Partition(), {}, OTHER_ANSWERS),
        (Partition(), {"measure": "rolling_mean"}, OTHER_ANSWERS),
        (Partition(), {"fields": ["price"], "measure": "difference"}, ""),
        (Partition(mode="all"), {}, OTHER_ANSWERS),  # whose folds are random
    ],
)
def test_the_target_s_past_is_an_input_only_where_it_cannot_leak(partition, options, caveat, cook):
    *_, field = cook(SHOPS, [LAG | options], "sales", partition).train.fields.values()
    assert (field.role, field.caveat) == ("none" if caveat else "input", caveat)


def test_the_guard_follows_other_steps(cook):
    def last_role(*steps, target="sales"):
        return [*cook(SHOPS, steps, target, BY_DATE).train.fields.values()][-1].role

    change = LAG | {"measure": "difference"}
    assert last_role(change, LAG | {"fields": ["sales_diff1"]}) == "input"
    assert last_role(LAG, {"step": "derive", "formula": "sales - sales_lag1"}) == "none"
    assert last_role(change, LAG, target="sales_diff1") == "input"
    assert last_role({"step": "derive", "name": "day", "formula": "-price"}, LAG) == "none"
    rename = {"step": "rename", "names": {"day": "when"}}
    assert last_role(rename, LAG | {"order": "when"}) == "input"


def test_a_chosen_lag_of_the_target_is_refused_under_a_random_partition():
    with pytest.raises(InputError, match="would hand the test rows' answers"):
        fit("linear", SHOPS, "sales", ["sales_lag1"], partition=Partition(), recipe=[LAG])


def test_figures_folds_and_importance_all_use_the_true_lag():
    data = as_dataset(SHOPS)
    run = Run(
        source=Source(recipe=(StepSpec.of(LAG),), partition=BY_DATE),
        method="linear",
        target="sales",
    )
    fitted = fit_run(run, data)
    model, tested = fitted.model, fitted.predictions(2)
    np.testing.assert_allclose(tested.predicted, model.estimate(model.test.x))
    np.testing.assert_allclose(predictions_on(model, data).predicted[tested.rows], tested.predicted)
    assert len(list(fold_predictions(run, data, 3))) == 3
    assert importance(model, data).index[0] == "sales_lag1"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": None}, "puts the rows in order"),
        ({"order": "busy"}, "neither a number nor a date"),
        ({"fields": []}, "at least one field"),
        ({"by": ["day"]}, "no row is earlier"),
        ({"fields": ["busy"], "measure": "rolling_mean"}, "holds categories"),
    ],
)
def test_bad_settings_are_explained(options, message):
    with pytest.raises(InputError, match=message):
        made(SHOPS, **options)


def test_a_lag_of_the_target_is_still_guarded_after_further_steps():
    renamed = [LAG, {"step": "rename", "names": {"sales_lag1": "before"}}]
    with pytest.raises(InputError, match="answers"):
        fit("linear", SHOPS, "sales", ["before"], recipe=renamed, partition=Partition())
    for measure in ("lag", "difference"):
        across_shops = LAG | {"fields": ["sales_lag1"], "by": [], "measure": measure}
        by_shop = Partition(group="shop")
        model = fit("linear", SHOPS, "sales", recipe=[LAG, across_shops], partition=by_shop)
        assert [own.name for own in model.inputs if "sales" in own.name] == ["sales_lag1"]


def test_later_dates_are_no_cause_for_warning():
    model = fit("linear", SHOPS, "sales", recipe=[LAG], partition=BY_DATE)
    assert model.schema.match(SHOPS.assign(day=SHOPS.day + pd.Timedelta(days=40)))[1] == []
