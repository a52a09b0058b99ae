import pandas as pd
from playwright.sync_api import expect

from analytics.compose.example import example_frame
from tests.browser.data.test_files import choose, download


def test_a_file_is_scored_as_the_training_file_was_read(student, tmp_path):
    frame = example_frame()[["age", "income", "left"]]
    frame.to_csv(table := tmp_path / "club.csv", sep=";", decimal=",", index=False)
    student.upload(table)
    page = student.open("/logistic")
    student.fit()
    own = download(student, tmp_path, page.locator("#score-go").click)
    assert set(pd.read_csv(own).partition) == {"Training", "Test"}
    expect(page.locator("#score-status")).to_contain_text("test rows: accuracy")

    (later := tmp_path / "new.csv").write_text("AGE;income;left\n40;1.234;NO\n50;30;yes\n")
    scored = download(student, tmp_path, lambda: choose(student, "[data-upload=score]", later))
    assert pd.read_csv(scored).income.tolist() == [1234, 30]
    expect(page.locator("#score-status")).to_contain_text("income is far outside")
    expect(page.locator("#score-status")).to_contain_text("2 rows with a value of left: accuracy")
    expect(page.locator("#bar-data option:checked")).to_have_text("club.csv")
