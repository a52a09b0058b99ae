"""From two raw files to a churn model, which then scores next month's files."""

import subprocess
import sys

import pandas as pd
from playwright.sync_api import expect

from analytics import fit, join, summarise
from data.shop import LATER, NOW, customers, orders
from tests.browser.driving import ROOT


def write(folder, until, suffix=""):
    paths = folder / f"customers{suffix}.csv", folder / f"orders{suffix}.csv"
    customers(until).drop(columns="would_recommend").to_csv(paths[0], index=False)
    padded = orders(until).assign(customer_id=lambda rows: rows.customer_id.map("{:06}".format))
    padded.to_csv(paths[1], index=False)
    return paths


def churn_table(until, **options):
    summary = summarise(
        orders(until), "customer_id", {"returned": "mean"}, rfm=True, amount="paid", **options
    )
    return join(customers(until).drop(columns="would_recommend"), summary, "customer_id")


def download(page, press):
    with page.expect_download() as started:
        press()
    return started.value.path()


def test_two_raw_tables_become_a_churn_model_that_scores_next_month(student, tmp_path):
    people, purchases = write(tmp_path, NOW)
    student.upload(people)
    student.upload(purchases)
    page = student.open("/data?tab=combine&do=summarise")
    preview = page.locator("#combine-preview")
    expect(page.locator("#combine-make")).to_be_disabled()
    student.set("A row for each", ["customer_id"])
    student.set("Measures", ["mean of returned"])
    student.set("Recency, frequency, monetary", True)
    student.set("Amount field", "paid")
    student.set("Target from the next (days)", 90)
    expect(preview).to_contain_text("As of 2024-10-02")
    student.open("/data?tab=combine")  # the form outlasts a reload
    expect(preview).to_contain_text("churn is yes for")
    page.locator("#combine-make").dblclick()
    expect(page.locator("#data-name")).to_have_value("orders by customer_id")
    student.settle()

    page.locator("#bar-data").select_option(label="customers.csv")
    student.settle()
    assert page.locator("#bar-data option", has_text="orders by").count() == 1
    student.open("/data?tab=combine&do=join")
    student.set("Second table", "orders.csv")
    expect(preview).to_contain_text("summarise the second table first")
    expect(page.locator("#combine-make")).to_be_disabled()
    student.set("Second table", "orders by customer_id")
    expect(preview).to_contain_text("Joined on customer_id")
    student.set("Name", "churn table")
    page.locator("#combine-make").click()
    expect(page.locator("#data-name")).to_have_value("churn table")

    student.open("/logistic")
    expect(student.fit()).to_contain_text("churn")
    script = download(page, page.get_by_role("button", name="Python script").click)
    (tmp_path / "model.py").write_text(script.read_text("utf-8"), "utf-8")
    run = [sys.executable, "-c", f"import sys; sys.path.append({str(ROOT)!r}); import model"]
    printed = subprocess.run(run, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    accuracy = float(printed.rpartition("\nAccuracy ")[2].split()[1])  # after the training figure
    expect(page.locator("#build-result")).to_contain_text(f"{accuracy:.1%}")

    student.open("/data?tab=make-again")
    for path in write(tmp_path, LATER, " January"):
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Upload a newer file").click()
        chooser.value.set_files(path)
        expect(page.locator("#page select option:checked", has_text=path.name)).to_have_count(1)
        student.settle()
    expect(page.locator("#remake-preview")).to_contain_text("As of 2025-01-31")
    page.locator("#remake-make").click()
    page.locator("#remake-status a").click()
    expect(page.locator("#score-data option:checked")).to_have_text("churn table, as of 2025-01-31")
    scored = pd.read_csv(download(page, page.locator("#score-go").click))

    training = churn_table(NOW, next_days=90)
    model = fit("logistic", training, "churn", partition={"mode": "random"})
    assert {"recency", "returned_mean"} <= {variable.name for variable in model.inputs}
    expected = model.tabulate(churn_table(LATER))
    assert len(scored) == len(customers(LATER))
    assert scored.p_yes.tolist() == expected.p_yes.round(4).tolist()  # as the file has them
