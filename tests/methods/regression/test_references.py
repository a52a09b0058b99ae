"""The default reference category, and which of several aliased dummies is dropped."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analytics import InputError, fit, read_table
from analytics.dataset.dataset import as_dataset
from analytics.export.code.generate import scoring_code

ROWS = 900
EXTRAS = ["backup", "security", "support"]


def telecom(seed=0):
    """Simulated customers. Each extra repeats internet = No as a category of its own."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"internet": random.choice(["DSL", "Fibre", "No"], ROWS)})
    for name in EXTRAS:
        taken = random.choice(["No", "Yes"], ROWS)
        frame[name] = np.where(frame.internet == "No", "No internet service", taken)
    signal = frame.internet.map({"DSL": 0, "Fibre": 0.9, "No": -1.6})
    signal -= 0.9 * (frame[EXTRAS] == "Yes").sum(axis=1) - 0.8
    return frame.assign(
        churn=(signal + random.logistic(size=ROWS) > 0) * 1, bill=signal + random.normal(size=ROWS)
    )


def workers(rare=3):
    """Simulated. Nobody in the last category is rich, claims or leaves."""
    random = np.random.default_rng(1)
    work = np.array([*random.choice(["Gov", "Private", "Self"], 300), *["Unpaid"] * rare])
    paid = work != "Unpaid"
    outcomes = {
        "rich": random.integers(0, 2, len(work)) * paid,
        "band": np.where(paid, random.choice(["a", "b", "c"], len(work)), "b"),
        "claims": random.poisson(6, len(work)) * paid,
        "months": random.exponential(size=len(work)),
    }
    return pd.DataFrame({"work": work, **outcomes})


def coefficients(model):
    table = model.tables.get("Coefficients", model.tables.get("Variables in the equation"))
    return table["B"].set_axis(table.index.get_level_values("Term"))


@pytest.mark.parametrize("selection", ["enter", "stepwise", "backward"])
@pytest.mark.parametrize("parent", ["a", "z"])
def test_the_duplicates_go_whatever_the_names_and_order(selection, parent):
    frame = telecom()
    dummies = {f"{parent} = {kind} (vs No)": frame.internet == kind for kind in ("DSL", "Fibre")}
    dummies |= {f"{name} = Yes (vs No)": frame[name] == "Yes" for name in EXTRAS}
    design = pd.DataFrame({"Constant": 1, **dummies}, dtype=float)
    theirs = sm.Logit(frame.churn, design).fit(disp=0).params
    frame = frame.rename(columns={"internet": parent})
    for inputs in ([parent, *EXTRAS], [*EXTRAS, parent]):
        model = fit("logistic", frame, "churn", inputs, selection=selection)
        assert coefficients(model).to_dict() == pytest.approx(theirs.to_dict(), abs=1e-6)
        assert any("from “No internet service” to “No”" in notice.text for notice in model.notices)


def test_going_by_name_still_gives_true_labels():
    model = fit("logistic", telecom(), "churn", ["internet", "backup"], aliased="last_by_name")
    usual = coefficients(fit("logistic", telecom(), "churn", ["internet", "backup"]))
    expected = usual["internet = DSL (vs No)"] - usual["internet = Fibre (vs No)"]
    assert coefficients(model)["internet = DSL (vs Fibre)"] == pytest.approx(expected)


def test_estimated_means_keep_to_combinations_that_occur():
    frame = telecom()
    means = fit("linear", frame, "bill", ["internet", *EXTRAS]).tables["Estimated means"]["Mean"]
    expected = frame.groupby("internet").bill.mean()
    assert means["internet"].to_dict() == pytest.approx(expected.to_dict())
    assert means["backup", "No internet service"] == pytest.approx(expected["No"])


def test_figures_about_one_dummy_name_no_reference():
    frame = telecom()
    tables = fit("discriminant", frame, "churn", ["internet"]).tables
    share = tables["Group statistics"].loc[("All classes", "internet = DSL"), "Mean"]
    assert share == pytest.approx((frame.internet == "DSL").mean())
    assert "internet = DSL (vs No)" in tables["Unstandardised coefficients"].index


@pytest.mark.parametrize(
    ("values", "labels", "term"),
    [
        ([0, 1], {}, "x = 1 (vs 0)"),
        ([False, True], {}, "x = True (vs False)"),
        (["n", "Y"], {}, "x = Y (vs n)"),
        (["No", "Yes"], {}, "x = Yes (vs No)"),
        ([1, 2], {1: "Yes", 2: "No"}, "x = Yes (vs No)"),
        ([0, 1], {0: "Male", 1: "Female"}, "x = Female (vs Male)"),
        (["f", "m"], {}, "x = f (vs m)"),
    ],
)
def test_a_flag_is_compared_with_its_no_however_few(values, labels, term):
    random = np.random.default_rng(2)
    is_first = np.arange(200) < (8 if "f" not in values else 100)
    frame = pd.DataFrame({"x": np.where(is_first, *values), "y": random.normal(size=200)})
    data = as_dataset(frame).edit("x", value_labels=labels)
    assert fit("linear", data, "y").terms.names[1:] == [term]


def test_a_rare_category_is_not_the_reference():
    model = fit("linear", workers(), "months", ["work"])
    assert model.terms.names[1] == "work = Gov (vs Self)"
    assert any("“Unpaid” has only 3 rows" in notice.text for notice in model.notices)
    assert fit("linear", workers(60), "months", ["work"]).terms.names[1] == "work = Gov (vs Unpaid)"


@pytest.mark.parametrize("rare", [3, 120])
@pytest.mark.parametrize(
    ("method", "target", "options"),
    [
        ("logistic", "rich", {}),
        ("logistic", "band", {}),
        ("glm", "claims", {"family": "poisson"}),
        ("cox", "rich", {"time": "months"}),
    ],
)
def test_a_separated_category_blanks_only_itself(method, target, options, rare):
    frame = workers(rare)
    data = as_dataset(frame).edit("claims", level="continuous")
    ours = coefficients(fit(method, data, target, ["work"], **options))
    without = fit(
        method, data.take((frame.work != "Unpaid").to_numpy()), target, ["work"], **options
    )
    assert set(ours.index[ours.isna()]) == {"work = Unpaid (vs Self)"}
    np.testing.assert_allclose(
        ours.drop("work = Unpaid (vs Self)"), coefficients(without), atol=1e-5
    )


def test_a_separated_reference_is_named_with_its_remedy():
    model = fit("logistic", workers(), "rich", ["work"], reference="last")
    (notice,) = (
        notice
        for notice in model.notices
        if notice.text.startswith("Separation: work = Unpaid can")
    )
    mended = fit("logistic", workers(), "rich", ["work"], **notice.choices[0].options)
    assert (coefficients(model).count(), coefficients(mended).count()) == (0, 3)


def test_the_higher_of_two_codes_is_modelled_even_when_it_is_the_commoner():
    frame = telecom().assign(status=lambda rows: 2 - rows.churn)
    assert frame.status.mean() > 1.5
    data = as_dataset(frame).edit("status", value_labels={1: "Stayed", 2: "Left"})
    model = fit("logistic", data, "status", ["bill"])
    theirs = sm.Logit(frame.status == 2, sm.add_constant(frame.bill)).fit(disp=0).params
    np.testing.assert_allclose(model.tables["Coefficients"].loc["Left", "B"], theirs)
    assert "the odds of “Left” against “Stayed”" in model.describe().readings[0]


def test_a_target_that_is_constant_in_the_complete_rows_is_named():
    frame = pd.DataFrame({"x": [1.5, 2.5, 4.5, 7.5, np.nan], "y": [3.5, 3.5, 3.5, 3.5, 9.5]})
    with pytest.raises(InputError, match=r"y is always “3\.5”"):
        fit("linear", as_dataset(frame).edit("y", level="continuous"), "y", ["x"])


@pytest.mark.parametrize("suffix", [".sql", ".pmml"])
def test_exports_name_the_comparison_that_was_fitted(suffix):
    model = fit("logistic", telecom(), "churn", ["internet", "backup"], aliased="last_by_name")
    assert re.search(
        r"internet\W+DSL\W+vs\W+Fibre",
        scoring_code(model, as_dataset(telecom()), suffix).replace("_", " "),
    )


def test_the_awkward_files(shared):
    aliased = fit("logistic", read_table(shared / "awkward/aliased_reference.csv"), "churn")
    assert coefficients(aliased)["internet = DSL (vs No)"] == pytest.approx(1.884, abs=5e-4)
    rare = coefficients(fit("logistic", read_table(shared / "awkward/rare_reference.csv"), "rich"))
    assert rare["work = Gov (vs Self)"] == pytest.approx(np.log((29 / 37) / (30 / 36)))
