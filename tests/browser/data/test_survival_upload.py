"""Survival data from a plain upload: the event is proposed by name, and open questions are asked."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect


def test_dates_with_blank_ends_and_unclear_codes(student, tmp_path):
    random = np.random.default_rng(0)
    start = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(120), "D")
    end = start + pd.to_timedelta(random.integers(1, 600, 120), "D")
    over = end < "2021-01-01"
    columns = {"start": start, "end": end.where(over), "status": np.where(over, "G", "S")}
    pd.DataFrame(columns).assign(treated=random.integers(0, 2, 120)).to_csv(
        tmp_path / "staff.csv", index=False
    )
    student.upload(tmp_path / "staff.csv")
    page = student.open("/cox")
    expect(page.locator("#build-target")).to_have_value("status")
    result = student.fit()
    result.get_by_role("button", name="G is the event").click()
    result.get_by_role("button", name="Censor them at").click()
    expect(result).to_contain_text("The event is status = G")
    expect(result).to_contain_text("in days from start to end")
    expect(student.tab("Hazard ratios")).to_contain_text("treated")

    student.open("/cox")  # the answers are kept
    expect(student.fit()).to_contain_text("The event is status = G")
    student.open("/time-series")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= 390")
