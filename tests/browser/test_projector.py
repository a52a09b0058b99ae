"""Models side by side, presentation mode, and taking a card away."""

import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from analytics.base.report import Chart, Series
from analytics.compose.example import INPUTS, example_frame
from components.report.charts import figure
from tests.browser.data.test_files import download
from tests.browser.measuring import (
    layout_faults,
    resize,
    smallest_figure_when_presenting,
    wait_for_charts,
)
from tests.browser.touring import assert_accessible, go

NAME = "<b>years_as_a_customer</b> & more"
FRAME = example_frame()[[*INPUTS, "left"]].rename(columns={"age": NAME})
FRAME["left"] = FRAME.left.replace({"no": "=1+1"})
COPIED = """() => addEventListener("copy", ({ clipboardData }) => {
    window.copied = [clipboardData.getData("text/html"), clipboardData.getData("text/plain")];
})"""


@pytest.fixture
def page(student, tmp_path):
    FRAME.to_csv(table := tmp_path / "club.csv", index=False)
    student.upload(table)
    student.open("/trees")
    student.fit()
    return student.page


def test_five_models_on_the_board_at_every_width(student, page):
    for path in ("/svm", "/bayes-nets", "/logistic", "/neural-nets"):
        go(student, path)
        student.fit()
    go(student, "/board")
    page.get_by_role("button", name="Tick all comparable").click()
    expect(page.locator("#board-answer")).to_contain_text("latest 4 of 5")
    for show, part in (
        ("The models", ".neural-net"),
        ("One row", ".verdict"),
        ("Decision surfaces", ".hm"),
    ):
        page.locator(".button-row").get_by_text(show).click()
        expect(page.locator(".column").last.locator(part)).to_be_visible()
        assert layout_faults(page) == {}, show
        assert smallest_figure_when_presenting(page)[0] >= 24
        assert_accessible(page, "#page")
    for title in page.get_by_role("tab").all_inner_texts()[1:]:
        student.tab(title)
        student.settle()
        assert layout_faults(page, (390, 1280)) == {}, title
    student.tab("Overview")
    resize(page, 1280)
    scoreboard = page.locator(".table-scroll:has(.scoreboard)")
    expect(scoreboard.locator(".model")).to_have_count(5)
    assert scoreboard.evaluate("(pane) => pane.scrollWidth <= pane.clientWidth")


def test_a_kept_model_stands_beside_the_next_and_outlasts_a_reload(student, page):
    page.get_by_role("button", name="Keep and compare").dblclick()
    expect(page.locator(".result-heading")).to_contain_text("Kept.")
    student.settle()
    student.set("Maximum depth", 1)
    student.fit()
    page.reload()
    expect(page.locator(".kept .changed mark")).to_have_text(["5", "1"])
    expect(page.locator(".kept chalk-tree")).to_have_count(2)
    assert layout_faults(page) == {}
    assert_accessible(page, "#page")
    page.get_by_role("button", name="Stop comparing").click()
    expect(page.locator(".kept")).to_have_count(0)


def test_presenting_folds_the_settings_and_the_arrow_keys_move_through_the_cards(student, page):
    page.locator(".present-toggle").click()
    expect(page.locator(".settings")).to_be_hidden()
    caption = page.locator(".full > figcaption > span").first
    for key, title in (("ArrowRight", "Tree for left"), ("ArrowRight", "ROC curve")):
        page.keyboard.press(key)
        expect(caption).to_have_text(title)
    wait_for_charts(page)
    assert page.locator(".full chalk-chart").bounding_box()["height"] > 0.75 * 768
    page.keyboard.press("ArrowLeft")
    expect(caption).to_have_text("Tree for left")
    page.keyboard.press("Escape")
    expect(page.locator(".full")).to_have_count(0)

    page.locator(".settings-toggle").click()
    student.set("Maximum depth", 2)
    page.keyboard.press("ArrowRight")  # in a box, it only moves the caret
    expect(page.locator(".full")).to_have_count(0)
    student.fit()
    expect(page.locator(".settings")).to_be_hidden()
    page.locator(".menu-toggle").click()
    go(student, "/logistic")
    expect(page.locator(".sidebar")).to_be_hidden()
    expect(page.locator("#build-fit")).to_be_visible()  # there is no result to make room for


@pytest.mark.parametrize(
    ("tab", "title", "words"),
    [("Tree", "Tree for left", "All rows"), ("Splits", "Importance", "income")],
)
def test_a_diagram_and_a_chart_save_with_their_titles(student, page, tmp_path, tab, title, words):
    card = student.tab(tab).locator(".block").first
    wait_for_charts(page)
    svg = download(student, tmp_path, card.get_by_title("Save as SVG").click)
    root = ElementTree.parse(svg).getroot()
    texts = ["".join(text.itertext()) for text in root.findall(".//{*}text")]
    assert (svg.name, texts[0]) == (f"{title}.svg", title)
    assert words in texts
    assert "<b>years_" in "".join(texts)
    assert not root.findall(".//{*}foreignObject") + root.findall(".//{*}b")
    png = download(student, tmp_path, card.get_by_title("Save as PNG").click).read_bytes()
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == tuple(
        2 * int(root.get(side)) for side in ("width", "height")
    )


def test_copy_gives_the_table_as_shown_and_no_formula(student, page):
    card = student.tab("Performance").locator(".block", has_text="Confusion matrix, test")
    page.evaluate(COPIED)
    card.get_by_title("Copy table").click()
    html, text = page.evaluate("window.copied")
    correct = card.locator("tbody tr").first.locator("td").last.inner_text()
    first_row = text.splitlines()[1].split("\t")
    assert (first_row[0], first_row[-1]) == ('"\'=1+1"', correct)
    assert "<table" in html
    assert f">{correct}</td>" in html
    assert ">=1+1" not in html


def test_on_a_phone_a_result_comes_into_view_and_its_questions_open(student, page):
    resize(page, 390)
    student.set("Maximum depth", 2)
    student.fit()
    expect(page.locator(".headlines")).to_be_in_viewport()
    student.probe("Explain one prediction")
    expect(page.locator("#probe-body h3")).to_be_in_viewport()
    assert layout_faults(page) == {}


def test_a_narrow_axis_of_percentages_repeats_no_label(page):
    errors = Series(x=[1, 2], y=[0.366, 0.382])
    page.wait_for_function("() => window.Plotly")
    labels = page.evaluate(
        """async (figure) => {
            const chart = document.body.appendChild(document.createElement("div"));
            await Plotly.newPlot(chart, figure);
            return [...chart.querySelectorAll(".ytick")].map((tick) => tick.textContent);
        }""",
        figure(Chart(title="Error", series=[errors], percent="y")),
    )
    assert {"37%", "37.5%", "38%"} <= set(labels)
    assert len(set(labels)) == len(labels)
