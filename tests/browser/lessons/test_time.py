"""The two lessons about time, as their exercises use them."""

import pandas as pd
from playwright.sync_api import expect


def downloaded(page, button):
    with page.expect_download() as download:
        page.locator(button).click()
    return pd.read_csv(download.value.path())


def test_survival_from_curves_to_a_ranked_list(student):
    page = student.open("/cox")
    student.set("Inputs", ["age", "welcome_offer"])
    expect(student.fit()).to_contain_text("not proportional for welcome_offer")
    answer = student.probe("Kaplan-Meier curves by group")
    student.set("Groups", "welcome_offer")
    expect(answer).to_contain_text("Log-rank test")

    student.probe("Predictions: who is most at risk?")
    student.set("Interval", 3)
    student.set("Periods", 2)
    expect(answer).to_contain_text("within 6 (tenure)")
    chances = downloaded(page, "#ranked-download")["Chance by 6"]
    assert len(chances) == 1892
    assert chances.dropna().is_monotonic_decreasing


def test_many_series_are_forecast_then_updated(student):
    page = student.open("/time-series?tab=explore")
    student.set("Picture", "ACF and PACF")
    expect(page.locator("#series-result")).to_contain_text("By the KPSS test")
    student.open("/time-series")
    expect(student.fit()).to_contain_text("Combination of smoothing, ARIMA and Theta")
    expect(student.tab("Model")).to_contain_text("Weight in the mean")
    student.set("Every series", True)
    expect(student.fit()).to_contain_text("8 series were forecast")
    assert downloaded(page, "#forecast-download")["Period"].iloc[-1] == "Dec 2025"
    page.locator("#forecast-update").click()
    expect(page.locator("#build-result")).to_contain_text("The forms come from an earlier model")
    expect(student.tab("Forecasts")).to_contain_text("Jun 2026")
    student.set("Periods ahead", 3)
    expect(student.fit()).to_contain_text("The forms come from an earlier model")
    student.set("Saved forms", False)
    expect(student.fit()).not_to_contain_text("The forms come from an earlier model")
