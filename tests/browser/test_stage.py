"""The stage of the Learn tabs, by mouse, keyboard and touch, and the playground."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import Server, Student
from tests.browser.measuring import layout_faults
from tests.browser.staging import Stage
from tests.browser.touring import assert_accessible, go, open_tab

OLD_LESSON = """
text = "## Mine"
[[play]]
play = "trees:SlideTheDepth"
title = "My <i>depth</i>"
question = "Deeper?"
choices = ["No", "Yes"]
right = 2
because = "It is <b>so</b>."
"""


def trees(student, step=0):
    return Stage(student.open("/trees?tab=learn")).go(step)


def test_predict_then_try_then_read_why(student):
    stage, page = trees(student), student.page
    stage.press("In the middle, with half on each side")
    expect(page.locator(".why:visible")).to_have_count(0)
    before = stage.figures["After your cut"]
    own = stage.drag(stage.knob(), stage.place(-1.35, 0)).figures["After your cut"]
    assert float(own) < float(before)

    stage.press("Show the code").press("Play")
    expect(page.locator(".caption")).to_contain_text("the tree's first split")
    assert float(stage.figures["After the algorithm's"]) <= float(own)
    expect(page.locator(".step-code mark")).to_have_text("yield best")
    stage.press("One frame back")
    expect(page.locator(".step-code mark")).to_contain_text("for field, values in")
    stage.press("Show the code").press("Show why")
    expect(page.locator(".why .wrong:visible")).to_contain_text("Equal groups can both be mixed")

    page.keyboard.press("ArrowRight")
    expect(page.locator("[aria-current=step]")).to_contain_text("Grow the tree")
    page.reload()
    expect(page.locator("[aria-current=step]")).to_contain_text("Grow the tree")
    assert stage.wait().go(0).figures["After your cut"] == own
    assert stage.press("Reset").figures["After your cut"] == before
    with page.expect_download() as saved:
        stage.press("SVG")
    assert "Place a split" in saved.value.path().read_text("utf-8")


def test_points_are_added_moved_and_erased_by_mouse_and_by_keyboard(student):
    stage, page = trees(student, 6), student.page
    assert stage.press("Blank").caption.startswith("Add more points of both classes")
    stage.drag(stage.place(-2, -2), stage.place(-1, 2))
    stage.drag(stage.place(-1, -2), stage.place(-2, 2))
    stage.press("Add Quits").drag(stage.place(2, -2), stage.place(1, 2))
    assert stage.figures == {
        "Leaves": "2",
        "Wrong on training rows": "0.0%",
        "Wrong on new rows": "0.0%",
    }
    drawn = stage.points
    stage.press("Move").drag(stage.place(*drawn[0][:2]), stage.place(2.5, 2.5))
    assert np.allclose(stage.points[0], [2.5, 2.5, 0], atol=0.03)
    stage.press("Erase").drag(*[stage.place(2.5, 2.5)] * 2)
    assert stage.points == drawn[1:]

    plane = page.get_by_role("application")
    stage.press("Add Stays")
    for key in ("Shift+ArrowUp", "Enter"):
        plane.press(key)
    stage.wait().press("Move")
    for key in ("Enter", "Shift+ArrowRight", "Enter"):
        plane.press(key)
    assert np.allclose(stage.wait().points[-1], [0.6, 0.6, 0], atol=0.02)

    caption = stage.go(0).caption
    page.locator(".knob").press("Shift+ArrowLeft")
    assert stage.wait().caption != caption
    expect(page.locator("[aria-current=step]")).to_contain_text("Place a split")


def test_the_plane_stays_still_under_a_stroke(student):
    stage, mouse = trees(student, 6).press("Blank"), student.page.mouse
    stage.drag(stage.place(-2, -2), stage.place(-1, 2)).drag(
        stage.place(-1, -2), stage.place(-2, 2)
    )
    stage.press("Add Quits")
    places = [stage.place(2, y) for y in np.linspace(-2, 2, 10)]
    mouse.move(*places[0])
    mouse.down()
    for place in places:
        mouse.move(*place)
        stage.wait()
    mouse.up()
    assert stage.wait().figures["Leaves"] == "2"
    assert [round(x, 1) for x, _, label in stage.points if label] == [2] * 10


def test_a_finger_drags_a_knob_and_a_point(browser, server):
    context = browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True)
    page = context.new_page()
    page.goto(f"{server.url}/trees?tab=learn")
    stage, touch = Stage(page), context.new_cdp_session(page)
    page.locator(".knob").evaluate(
        "(knob) => knob.scrollIntoView({ block: 'center', behavior: 'instant' })"
    )

    def swipe(start, end):
        for kind, places in (
            ("Start", [start]),
            *(("Move", [at]) for at in np.linspace(start, end, 6)),
            ("End", []),
        ):
            points = [{"x": float(x), "y": float(y)} for x, y in places]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        stage.wait()

    swipe(stage.knob(), stage.place(-1, 1))
    assert "Age ≤ 36" in stage.caption
    swipe(stage.place(*stage.points[0][:2]), stage.place(0, 2))
    assert np.allclose(stage.points[0][:2], [0, 2], atol=0.05)
    context.close()


def test_own_fields_go_on_the_stage_and_on_to_build(student, tmp_path):
    random = np.random.default_rng(0)
    pay, debt, years = random.normal([[40_000], [5], [9]], [[9_000], [2], [3]], (3, 600)).round(1)
    risk = np.where(debt > 6, "<i>bad</i>", "good")
    frame = pd.DataFrame({"<b>pay</b>": pay, "debt": debt, "years": years, "risk": risk})
    frame.to_csv(tmp_path / "loans.csv", index=False)
    student.upload(tmp_path / "loans.csv")
    stage, page = trees(student, 6), student.page
    expect(page.locator("[data-field=class]:visible :checked")).to_have_text("risk = <i>bad</i>")
    stage.press("Use my data")
    expect(page.locator(".caption")).to_contain_text("150 of your 419 complete training rows")
    assert stage.figures["Leaves"] == "2"
    expect(page.locator("chalk-panel").first).to_contain_text("<b>pay</b>")
    expect(page.locator("chalk-stage :is(b > b, i:not(.bi, .pointer))")).to_have_count(0)
    page.locator("[data-field=across]:visible").select_option("debt")
    expect(page.locator(".caption")).to_contain_text("Choose two different fields.")
    page.locator("[data-field=up]:visible").select_option("years")
    expect(page.locator("chalk-panel").first).to_contain_text("years")

    page.get_by_role("button", name="Open in Build").click()
    expect(page.locator("#build-target")).to_have_value("risk")
    expect(student.fit()).to_contain_text("debt")
    expect(page.locator(".input-picker .dash-dropdown-value-item")).to_have_text(["debt", "years"])

    page.go_back()
    stage.wait().press("Ring")
    page.get_by_role("button", name="Open in Build").dblclick()
    expect(page.locator("#build-target")).to_have_value("Customer")
    expect(page.locator("#bar-data option", has_text="Points from Learn")).to_have_count(1)
    expect(student.fit().locator(".report")).to_be_visible()

    Stage(student.open("/cox?tab=learn")).go(6)
    page.get_by_role("button", name="Open in Build").click()
    expect(student.fit().locator(".report")).to_be_visible()


def test_the_playground_redraws_every_method(student):
    page = student.open("/")
    go(student, "/playground")
    stage, headers = Stage(page), page.locator("chalk-panel header")
    before = headers.all_inner_texts()
    assert len(before) == 6
    stage.press("Add Quits").drag(stage.place(-2.5, -2.5, panel=4), stage.place(2.5, -2.5, panel=4))
    assert headers.all_inner_texts() != before
    stage.press("Boosting").press("Tree")
    assert headers.locator("b").all_inner_texts() == [
        "Neighbours",
        "SVM",
        "Network",
        "Forest",
        "Boosting",
    ]
    assert layout_faults(page) == {}
    assert_accessible(page, "#page")


def test_a_goal_and_a_diagnosis_are_marked(student):
    page = student.open("/trees")
    student.fit()
    open_tab(student, "Practise")
    goal, diagnosis = (
        page.locator(".exercise", has_text=text) for text in ("Goal:", "is wrong with")
    )
    goal.get_by_role("button", name="Check my model").click()
    expect(goal).to_contain_text("Leaves: 9, but it must be at most 8.")
    for choice, reply in (
        ("too simple", "does badly on its training rows"),
        ("accidents", "Right."),
    ):
        diagnosis.get_by_label(choice).check()
        diagnosis.get_by_role("button", name="Check").click()
        expect(diagnosis.locator(".alert")).to_contain_text(reply)
    expect(diagnosis.locator("h2")).to_contain_text("Solved after wrong guesses")
    open_tab(student, "Build")
    student.set("Maximum depth", 3)
    student.fit()
    open_tab(student, "Practise")
    goal.get_by_role("button", name="Check my model").click()
    expect(goal.locator("h2")).to_contain_text("Done")


def test_a_teachers_file_with_only_guesses_works(browser, tmp_path):
    (folder := tmp_path / "home" / "lessons").mkdir(parents=True)
    (folder / "trees.toml").write_text(OLD_LESSON)
    with Server(folder.parent, "--workers", "1") as server:
        student = Student(browser, server.url)
        stage = Stage(page := student.open("/trees?tab=learn"))
        assert stage.press("Yes").slide("depth", 2).figures["Leaves"] == "4"
        expect(stage.press("Show why").page.locator(".why")).to_contain_text("It is <b>so</b>.")
        (folder / "trees.toml").write_text(OLD_LESSON.replace("SlideTheDepth", "Nothing"))
        page.reload()
        expect(page.locator("#page .alert")).to_contain_text("no play called “trees:Nothing”")
        assert not student.problems
        student.context.close()
