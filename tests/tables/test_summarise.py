import numpy as np
import pandas as pd
import pytest

from analytics import InputError, append, apply_recipe, fit, join, pivot, summarise
from analytics.dataset.dataset import as_dataset
from data.shop import customers, orders

ORDERS = pd.DataFrame(
    [
        ("ann", "2024-01-10 09:00", 10),
        ("ann", "2024-03-31 23:30", 20),
        ("ann", "2024-04-30 18:00", 40),
        ("bob", "2024-03-01 12:00", 5),
        ("bob", "2024-05-01 00:00", 7),
        ("cy", "2024-04-01 00:00", 9),
        (None, "2024-02-01 00:00", 1),
        ("bob", None, 100),
    ],
    columns=["who", "when", "paid"],
).astype({"when": "datetime64[s]"})
PRESETS = {"rfm": True, "amount": "paid", "next_days": 30}


def test_a_churn_table_by_hand():
    data = summarise(ORDERS, "who", as_of="2024-03-31", **PRESETS)
    assert data.frame[["who", "recency", "frequency", "monetary", "churn"]].to_numpy().tolist() == [
        ["ann", 0, 2, 30, "no"],
        ["bob", 30, 1, 5, "yes"],
    ]
    assert data.with_role("target") == ["churn"]
    assert data.notes[:3] == (
        "1 row with no who left out.",
        "1 row with no when left out.",
        "As of 2024-03-31: 3 later rows left out.",
    )
    active = summarise(ORDERS, "who", as_of="2024-03-31", next_days=30, outcome="active")
    assert active.frame.active.tolist() == ["yes", "no"]


def test_the_as_of_date_leaves_the_target_its_days():
    assert summarise(ORDERS, "who", next_days=30).field("churn").after == "2024-04-01"
    with pytest.raises(InputError, match="as-of date of 2024-04-01 or earlier"):
        summarise(ORDERS, "who", as_of="2024-04-15", next_days=30)
    assert "churn" not in summarise(ORDERS, "who", as_of="2024-05-01", next_days=30).fields


def test_dates_written_as_text_or_with_a_zone_are_dates():
    expected = summarise(ORDERS, "who", date="when", as_of="2024-03-31", **PRESETS).frame
    for when in (
        ORDERS.when.dt.strftime("%d/%m/%Y %H:%M"),
        ORDERS.when.dt.tz_localize("Asia/Tokyo"),
    ):
        found = summarise(
            ORDERS.assign(when=when), "who", date="when", as_of="2024-03-31", **PRESETS
        )
        pd.testing.assert_frame_equal(found.frame, expected)


def test_no_later_row_reaches_an_input():
    def inputs(rows):
        measures = {"paid": ["mean", "last", "sd"], "department": ["commonest"], "date": ["max"]}
        summary = summarise(
            rows, "customer_id", measures, "date", "2024-09-30", count=True, **PRESETS
        )
        return join(customers(), summary, "customer_id").frame.drop(
            columns="churn", errors="ignore"
        )

    rows = orders()
    pd.testing.assert_frame_equal(inputs(rows), inputs(rows[rows.date <= "2024-09-30"]))


def test_scores_are_quintiles_and_no_inputs():
    data = summarise(orders(), "customer_id", rfm=True, amount="paid")
    frame = data.frame
    assert (frame.monetary_score - 1 - pd.qcut(frame.monetary, 5, labels=False)).abs().sum() <= 2
    assert frame.groupby("recency_score").recency.mean().is_monotonic_decreasing
    assert (frame.groupby("frequency").frequency_score.nunique() == 1).all()
    assert (frame.rfm_score // 100 == frame.recency_score).all()
    assert data.with_role("input") == ["recency", "frequency", "monetary"]


def test_a_summary_of_later_rows_is_no_input_beside_the_target():
    rows = orders()
    target = summarise(rows, "customer_id", next_days=90)
    as_of, total = target.field("churn").after, {"paid": "sum"}
    late = summarise(rows, "customer_id", total)
    doubled = apply_recipe(late, [{"step": "derive", "name": "twice", "formula": "2 * paid_sum"}])
    wide = pivot(rows, "customer_id", "department", "paid", "sum")
    for other in (late, doubled, wide):
        assert join(target, other, "customer_id").with_role("input") == ["count"]
        assert join(other, target, "customer_id").with_role("input") == ["count"]
    raw = join(target, rows, "customer_id", multiply=True)
    assert raw.with_role("input") == ["count"]
    timely = summarise(rows, "customer_id", total, as_of=as_of)
    assert join(target, timely, "customer_id").with_role("input") == ["count", "paid_sum"]


def test_a_later_date_in_an_earlier_row_is_no_input():
    rows = ORDERS.assign(returned=ORDERS.when + pd.Timedelta(days=9), picked=ORDERS.when)
    measures = {"returned": "count", "picked": "count"}
    data = summarise(rows, "who", measures, "when", "2024-03-31", next_days=30)
    assert (data.field("returned_count").role, data.field("picked_count").role) == ("none", "input")


def test_a_row_with_no_date_is_neither_first_nor_last():
    data = summarise(ORDERS.iloc[::-1], "who", {"paid": ["first", "last"]}, "when")
    assert data.frame.to_numpy().tolist() == [["ann", 10, 40], ["bob", 5, 7], ["cy", 9, 9]]


def test_a_field_made_from_the_target_before_combining_is_no_input():
    def inputs(data, target):
        return {variable.name for variable in fit("linear", data, target).inputs}

    rows = apply_recipe(orders(), [{"step": "derive", "name": "tax", "formula": "paid / 5"}])
    means = summarise(rows, "customer_id", {"tax": "mean", "returned": "mean"})
    joined, others = join(rows, means, "customer_id"), {"department", "channel", "returned"}
    assert inputs(joined, "paid") == inputs(joined, "tax") == {*others, "returned_mean"}
    assert inputs(means, "tax_mean") == {"returned_mean"}


def test_whatever_is_derived_from_a_late_field_is_late():
    rows = orders()
    target = summarise(rows, "customer_id", next_days=90)
    people = rows.groupby("customer_id").date.agg(first="min", last="max").reset_index()
    recipe = [
        {"step": "derive", "name": f"{n}_month", "formula": f"month([{n}])"}
        for n in ("first", "last")
    ]
    joined = join(apply_recipe(people, recipe), target, "customer_id")
    assert joined.with_role("input") == ["first_month", "count"]
    dropped = apply_recipe(people, [*recipe, {"step": "drop_fields", "fields": ["last"]}])
    assert join(dropped, target, "customer_id").with_role("input") == ["first_month", "count"]

    joined = join(target, summarise(rows, "customer_id", {"paid": "count"}), "customer_id")
    recipe = [{"step": "derive", "formula": "paid_count - count"}]
    assert apply_recipe(joined, recipe).with_role("input") == ["count"]
    assert [v.name for v in fit("logistic", joined, recipe=recipe).inputs] == ["count"]


def test_stacked_summaries_are_guarded_from_their_earliest_date():
    rows, days = orders(), ("2024-06-30", "2024-09-30")
    stacked = append([summarise(rows, "customer_id", as_of=day, next_days=90) for day in days])
    for day, inputs in zip(days, (["count", "paid_sum"], ["count"]), strict=True):
        sums = summarise(rows, "customer_id", {"paid": "sum"}, as_of=day)
        assert join(stacked, sums, "customer_id").with_role("input") == inputs


def test_keys_that_a_join_would_match_are_one_group():
    rows = pd.DataFrame({"id": ["007", "7", "008", "C1", "C1 "]})
    assert summarise(rows, "id").frame.to_numpy().tolist() == [["007", 2], ["008", 1], ["C1", 2]]
    assert len(summarise(rows, "id", exact_keys=True)) == 5


def test_labels_and_levels_are_kept():
    frame = pd.DataFrame({"shop": [1, 1, 2, 2, 3, 3], "size": [1, 3, 2, 2, 1, 1]})
    labels = {1: "small", 2: "medium", 3: "large"}
    data = as_dataset(frame).edit("size", level="ordinal", value_labels=labels, label="Size")
    data = data.edit("shop", level="nominal", value_labels={1: "Leeds"})
    fields = summarise(data, "shop", {"size": ["max", "mean"]}).fields
    assert (fields["size_max"].level, fields["size_max"].value_labels) == ("ordinal", labels)
    assert (fields["size_mean"].level, fields["size_mean"].value_labels) == ("continuous", {})
    assert (fields["shop"].level, fields["shop"].value_labels) == ("nominal", {1: "Leeds"})


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"by": []}, "Choose the field"),
        ({"by": "woh"}, "Did you mean “who”"),
        ({"measures": {"who": "mean"}}, "who holds text, so it has no mean"),
        ({"measures": {"paid": "average"}}, "commonest"),
        ({"as_of": "31/03/2024"}, "such as 2024-12-31"),
        ({"as_of": "2020-01-01"}, "leaves no rows"),
        ({"date": "paid", "as_of": "2024-03-31"}, "paid does not hold dates"),
    ],
)
def test_bad_settings_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        summarise(ORDERS, **{"by": "who"} | options)


def test_of_two_date_fields_it_asks_which():
    with pytest.raises(InputError, match=r"when and sent .* \(date\)"):
        summarise(ORDERS.assign(sent=ORDERS.when), "who", as_of="2024-03-31")


def test_a_step_that_learns_is_not_applied_before_the_partition():
    for step in ({"step": "impute"}, {"step": "derive", "formula": "paid - mean(paid)"}):
        with pytest.raises(InputError, match="learns from the rows"):
            apply_recipe(ORDERS, [step])
    kept = apply_recipe(ORDERS, [{"step": "select_rows", "condition": "paid > 9"}])
    assert np.array_equal(kept.frame.paid, [10, 20, 40, 100])
