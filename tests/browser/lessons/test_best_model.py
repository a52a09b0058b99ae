"""The exercises of the lessons on automatic comparison and ensembles, and the board's tabs."""

import pytest
from playwright.sync_api import expect

from analytics.compose.example import example_frame
from benchmarks.harness import mixed


@pytest.fixture
def files(tmp_path):
    for seed, name in enumerate(["members.csv", "later.csv"]):
        example_frame(400, seed).drop(columns=["plan", "months", "sales"]).to_csv(
            tmp_path / name, index=False
        )
    return tmp_path


def board_tab(student, title):
    panel = student.tab(title)
    panel.locator(".report").wait_for()
    student.settle()
    return panel


def keep(student, name):
    student.page.get_by_label(f"Put {name} on the board").click()
    expect(student.page.locator("#auto-row")).to_contain_text(f"“{name}” is on the board")


def test_find_the_best_classifier_stack_it_and_validate_on_a_later_file(student, files):
    student.upload(files / "later.csv")
    student.upload(files / "members.csv")
    page = student.open("/auto-models")
    student.set("Target", "left")
    student.set("Methods", ["CART", "Logistic regression"])
    page.get_by_text("Try several settings").click()
    cart = page.locator(".variants details", has=page.locator("summary:text-is('CART')"))
    cart.locator("summary").click()
    cart.get_by_label("Maximum depth").fill("1, 3")
    expect(student.fit().locator("h2").first).to_have_text("Best of 3: Logistic regression")
    expect(page.locator(".leaderboard tbody tr")).to_have_count(5)
    keep(student, "CART, maximum depth 3")
    keep(student, "Logistic regression")
    page.locator(".leaderboard .open", has_text="Ensemble").click()
    expect(page.locator("#build-result")).to_contain_text("Accuracy where all agree")

    student.set("Approach", "Stacking")
    student.set("Members", ["CART, maximum depth 3", "Logistic regression"])
    student.set("Second model", "Multilayer perceptron")
    expect(student.fit().locator("h2").first).to_contain_text("Stack: 2 models")
    student.set("Approach", "Error modelling")
    expect(student.fit().locator("h2").first).to_contain_text("Error model")

    student.open("/board").get_by_text("Tick all comparable").click()
    expect(page.locator("#board-answer")).to_contain_text("latest 4 of 6")
    expect(board_tab(student, "Overview").locator(".scoreboard .model")).to_have_count(6)
    panel = board_tab(student, "Cut-off")
    panel.get_by_role("slider").press("Home")
    expect(panel.locator(".cutoff dd:first-of-type")).to_have_text(["100.0%"] * 6)
    expect(board_tab(student, "Importance")).to_contain_text("most on spend")
    panel = board_tab(student, "Is it real?")
    student.set("Rows", "File: later.csv")
    expect(panel.locator(".readings")).to_contain_text("AUC on the rows of later.csv")
    expect(board_tab(student, "Disagreements").locator(".readings")).to_contain_text(
        "of the 400 rows of later.csv"
    )


def test_find_the_best_model_of_a_number(student, files):
    student.upload(files / "members.csv")
    page = student.open("/auto-models")
    student.set("Target", "spend")
    student.set("Methods", ["CART", "Linear regression"])
    student.set("Rank by", "Correlation")
    expect(student.fit().locator(".leaderboard thead")).to_contain_text("Correlation, CV")
    page.locator(".leaderboard .open", has_text="CART").click()
    expect(page.locator(".tree").first).to_be_visible()
    student.open("/board")
    expect(board_tab(student, "Overview")).to_contain_text("paired bootstrap")
    expect(board_tab(student, "Errors")).to_contain_text("SD of errors")


def test_the_blend_wins_is_cross_validated_and_opens_with_its_weights(student, tmp_path):
    frame = mixed(500, numbers=6, categories=2)
    frame.assign(y=frame.y / 4 + frame.x0 + (frame.x1 > 0.5) * 2).to_csv(
        tmp_path / "curved.csv", index=False
    )
    student.upload(tmp_path / "curved.csv")
    page = student.open("/auto-models")
    student.set("Target", "y")
    result = student.fit()
    expect(result.locator("h2").first).to_contain_text("Weighted blend")
    expect(result).to_contain_text("easier to explain than the blend")
    page.get_by_role("button", name="Cross-validate").click()
    expect(result).to_contain_text("judge the whole comparison")
    page.locator(".leaderboard .open", has_text="Weighted blend").click()
    expect(result).to_contain_text("The ensemble and its members")
    expect(result).to_contain_text("Weights in the blend")
    student.settle()
    expect(student.fit().locator("h2").first).to_have_text("Weighted blend")  # no new model
