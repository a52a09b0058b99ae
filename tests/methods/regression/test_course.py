"""The figures that the course prints, from its own files."""

import pytest

from analytics import Partition, fit, read_table
from analytics.methods.equations.model import OneCase

LAND = ["INDUST", "METALS", "TRUCKS", "RETAIL", "RESTRNTS"]


def test_components_of_land_use(course):
    waste = read_table(course / "waste.csv")
    tables = fit("pca", waste, inputs=LAND).tables
    variance = tables["Total variance explained"]
    assert list(variance["Eigenvalue"][:3].round(3)) == [2.774, 1.344, 0.732]
    assert round(variance.loc[2, "Cumulative"], 3) == 0.824
    assert round(tables["Communalities"].loc["INDUST", "Extraction"], 2) == 0.44

    def adjusted(**arguments):
        summary = fit("linear", waste, "WASTE", **arguments).tables["Model summary"]
        return round(summary["Adjusted R-squared"][0], 3)

    assert adjusted() == 0.827
    for rotation in ("none", "varimax"):
        assert adjusted(recipe=[{"step": "factor_scores", "rotation": rotation}]) == 0.730


@pytest.mark.parametrize("extraction", ["principal_axis", "maximum_likelihood"])
def test_two_factors_of_land_use_are_a_heywood_case(course, extraction):
    model = fit("pca", read_table(course / "waste.csv"), inputs=LAND, extraction=extraction)
    (text,) = (notice.text for notice in model.notices if notice.text.startswith("Heywood"))
    assert model.tables["Communalities"]["Extraction"].idxmax() in text
    assert model.tables["Communalities"]["Extraction"].max() <= 1 + 1e-4


def test_multinomial_risk(course):
    frame = read_table(course / "RiskTrain.txt").frame
    frame["INCOME"] /= 1000
    inputs = ["INCOME", "NUMKIDS", "MARITAL", "MORTGAGE"]
    model = fit("logistic", frame, "RISK", inputs, base="good risk", reference="last")
    printed = model.tables["Coefficients"]["B"].round(3)
    assert list(printed["bad loss"]) == [0.438, -0.056, 0.818, -1.260, 1.062, 0.603]
    assert list(printed["bad profit"]) == [4.285, -0.130, 0.153, -1.220, 1.021, 0.927]
    assert round(model.tables["Likelihood-ratio tests"].loc["INCOME", "Chi-square"], 3) == 302.422
    predicted = model.predict(frame)
    right = predicted.prediction == frame.RISK
    assert round(right.mean(), 3) == 0.624
    assert list(right.groupby(frame.RISK).mean().round(3)) == [0.159, 0.873, 0.368]
    assert round(predicted["p_good risk"][0], 3) == 0.692

    case = {"INCOME": "35", "NUMKIDS": "0", "MARITAL": "single", "MORTGAGE": "y"}
    worked = OneCase(case=case).answer(model, None)[1].frame()
    # The course works from coefficients rounded to three places.
    assert list(worked["Probability"]) == pytest.approx([0.504, 0.110, 0.386], abs=0.005)


def test_default_logistic_keeps_the_customer_rows(course):
    data = read_table(course / "customer_dbase.sav")
    model = fit("logistic", data, "churn", partition=Partition())
    assert model.tables["Model fit"]["Rows"][0] > 0.95 * 3500


def test_donor_model_is_the_step_with_the_least_validation_error(course):
    model = fit(
        "logistic",
        read_table(course / "pva97nk.csv"),
        "TargetB",
        partition=Partition(test=10, validation=45),
        impute=True,
        selection="stepwise",
        criterion="validation_error",
        p_enter=1,
        p_stay=0.5,
        terms=["DemMedHomeValue * GiftTimeLast", "DemAge * DemAge"],
        hierarchical=False,
    )
    steps = model.tables["Selection steps"]
    best = steps["Validation error"].idxmin()
    assert 0 < best < len(steps) - 1
    assert model.tables["Model fit"]["-2LL"][0] == pytest.approx(steps.loc[best, "-2LL"])
    assert "TargetD" not in set(steps["Effect"])
