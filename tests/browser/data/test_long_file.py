"""A file of several shops' sales, from a plain upload to one shop's residuals."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_a_long_file_is_forecast_shop_by_shop_with_one_click(student, tmp_path):
    months = pd.date_range("2021-01-01", periods=36, freq="MS").strftime("%YM%m")
    sales = np.random.default_rng(0).normal(100, 5, 36 * 14).round(1)
    rows = pd.DataFrame({"month": np.tile(months, 14), "sales": sales})
    rows.insert(0, "shop", np.arange(1, 15).repeat(36))
    rows[::-1].to_csv(tmp_path / "shops.csv", index=False)
    student.upload(tmp_path / "shops.csv")
    page = student.open("/time-series")
    student.set("Method", "Exponential smoothing")
    student.fit().get_by_role("button", name="One series for each shop").click()
    expect(page.locator("#build-result")).to_contain_text("14 series were forecast")
    page.locator("#forecast-series").select_option(label="sales, 14")
    expect(page.locator("#forecast-detail")).to_contain_text("in Dec 2024")
