"""The waterfall, the beeswarm, and the reasons in a scored file."""

import io
from itertools import count

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, Partition, fit, read_table
from analytics.base.progress import listening
from analytics.base.report import Notice, Text, View
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.explanation import reasons
from analytics.compose.inspection.beeswarm import ExplainMany
from analytics.compose.inspection.waterfall import ExplainOne
from analytics.dataset.dataset import as_dataset
from analytics.export.scoring import score, scored_file
from analytics.words import number, percent
from components.report.report import blocks_html

FRAME = example_frame()
DATA = as_dataset(FRAME)


def only(kind, blocks):
    (block,) = (block for block in blocks if isinstance(block, kind))
    return block


@pytest.mark.parametrize("balance", [[], [{"step": "balance"}]])
@pytest.mark.parametrize(
    ("method", "target"),
    [("logistic", "left"), ("logistic", "plan"), ("random_forest", "left"), ("mlp", "plan")],
)
def test_the_waterfall_ends_at_the_scored_probability(method, target, balance):
    model = fit(method, FRAME, target, INPUTS, recipe=balance)
    blocks = ExplainOne(row=4).answer(model, DATA)
    predicted = model.predict(FRAME).iloc[3]
    label = "yes" if target == "left" else predicted.prediction
    shown, reading = only(View, blocks).data, only(Text, blocks).text
    assert shown["reached"][-1] == percent(predicted[f"p_{label}"])
    assert f"gives “{label}” a probability of {shown['reached'][-1]}" in reading
    assert f"predicts “{predicted.prediction}”" in reading
    assert "shows no cause" in reading
    assert f"region = {FRAME.region[3]}" in shown["labels"]
    assert shown["running"][-1] == pytest.approx(
        model.explain(FRAME[3:4], label).sum(axis=1).item()
    )


def test_edits_are_to_the_original_fields():
    frame = FRAME.assign(joined=pd.Timestamp("2020-01-01") + pd.to_timedelta(FRAME.months, "D"))
    recipe = [{"step": "transform", "fields": ["age"], "function": "log"}]
    model = fit("linear", frame, "spend", ["age_log", "region", "income", "joined"], recipe=recipe)
    data = as_dataset(frame)
    values = {value.name: value for value in ExplainOne(row=2).open(model, data).values}
    assert list(values) == ["age", "income", "region", "joined"]
    assert float(values["age"].text) == pytest.approx(frame.age[1])
    assert list(values["region"].choices) == ["east", "north", "south", "west"]
    assert values["joined"].text == str(frame.joined[1].date())

    case = {"age": "200", "region": "north", "income": "", "joined": "2020-02-01"}
    blocks = ExplainOne(row=2, case=case).answer(model, data)
    typed = {"age": 200, "region": "north", "income": np.nan, "joined": pd.Timestamp("2020-02-01")}
    with pytest.warns(match="far outside"):
        expected = model.predict(pd.DataFrame([typed])).prediction.item()
    assert only(View, blocks).data["reached"][-1] == number(expected, 5)
    notices = " ".join(block.text for block in blocks if isinstance(block, Notice))
    assert "age is far outside" in notices
    assert "no value of income" in notices
    for wrong in ({"age": "old"}, {"joined": "soon"}, {"region": "mars"}, {"plan": "top"}):
        with pytest.raises(InputError, match=next(iter(wrong))):
            ExplainOne(case=wrong).answer(model, data)


def test_the_smallest_of_many_fields_share_a_step():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 14))).add_prefix("x")
    model = fit("linear", frame.assign(y=frame.sum(axis=1)), "y")
    shown = only(View, ExplainOne().answer(model, as_dataset(frame))).data
    assert shown["labels"][-2:] == ["5 other fields", "This prediction"]
    assert shown["running"][-1] == pytest.approx(frame.iloc[0].sum())


def test_a_model_that_no_field_moves_says_so():
    model = fit("cart", FRAME, "left", INPUTS, min_parent=1000)
    assert "No field moves it" in str(blocks_html(ExplainOne().answer(model, DATA)))
    assert "No field moves" in only(Notice, ExplainMany().answer(model, DATA)).text
    assert score(model, DATA, DATA, reasons=True)[0].frame.reason_1.isna().all()


def test_the_beeswarm_has_a_dot_for_each_test_row_coloured_by_its_value():
    frame = FRAME.assign(region=FRAME.region.replace("north", "<b>north</b>"))
    model = fit("logistic", frame, "left", INPUTS, partition=Partition(test=50))
    blocks = ExplainMany().answer(model, as_dataset(frame))
    swarms = {swarm["name"]: swarm for swarm in only(View, blocks).data["swarms"]}
    tested = frame.iloc[model.test.ids]
    assert swarms["age"]["values"] == pytest.approx(model.explain(tested).age.tolist())
    assert (
        np.argsort(swarms["age"]["shades"]).tolist() == np.argsort(tested.age.to_numpy()).tolist()
    )
    assert [shade is None for shade in swarms["income"]["shades"]] == tested.income.isna().tolist()
    keys = swarms["region"]["keys"]
    assert [keys[colour] for colour in swarms["region"]["colours"]] == tested.region.tolist()
    assert keys[-1] == "<b>north</b>"
    html = str(blocks_html(blocks))
    assert html.count("<circle") == 5 * len(tested)
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("method", "target"), [("random_forest", "left"), ("logistic", "plan"), ("knn", "spend")]
)
def test_reasons_are_the_three_largest_values(method, target):
    model, rows = fit(method, FRAME, target, INPUTS), FRAME.head(6)
    scored = score(model, DATA, as_dataset(rows), reasons=True)[0].frame
    for index, row in scored.iterrows():
        label = {"left": "yes", "plan": row.prediction, "spend": None}[target]
        values = model.explain(rows.loc[[index]], label).drop(columns="base").iloc[0]
        for rank, name in enumerate(values.abs().nlargest(3).index, 1):
            text = row[f"reason_{rank}"]
            assert text.startswith(f"{name} = {row[name] if name == 'region' else ''}")
            assert ("raises" if values[name] > 0 else "lowers") in text
            assert text.endswith(f"“{label}”" if label else "predicted spend")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav"])
def test_reasons_stay_text_and_replace_no_field(tmp_path, suffix):
    data = as_dataset(FRAME[["age", "left"]].rename(columns={"age": "=age"}).assign(reason_1=1))
    model = fit("logistic", data, "left", ["=age"])
    content = scored_file(model, data, data, (), suffix, reasons=True).content
    (path := tmp_path / f"scored{suffix}").write_bytes(content)
    frame = read_table(path).frame
    assert frame.new_reason_1.str.startswith("=age = ").all()
    assert frame.new_reason_2.isna().all()
    if suffix == ".csv":
        assert pd.read_csv(io.BytesIO(content)).new_reason_1.str.startswith("'=").all()


def test_reasons_report_progress_and_refuse_what_would_take_too_long(monkeypatch):
    model, heard = fit("naive_bayes", FRAME, "left", INPUTS), []
    with listening(heard.append):
        reasons.top_reasons(model, DATA.take(np.arange(20)))
    assert 0 == heard[0].done < heard[-1].done < 1
    with pytest.raises(InputError, match="the limit is 10,000 rows, and the file has 10,001"):
        reasons.top_reasons(model, DATA.take(np.zeros(10_001, int)))
    monkeypatch.setattr(reasons, "running_time", count(step=5).__next__)
    with pytest.raises(InputError, match=r"would take about \d+ minutes"):
        reasons.top_reasons(model, DATA)
