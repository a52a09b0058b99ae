"""The pages round the lessons: worked examples, the guide, and axe-core on each of them."""

from playwright.sync_api import expect

from analytics.compose.example import example_frame
from tests.browser.driving import Student
from tests.browser.touring import assert_accessible, go, open_tab
from tests.pages.calling import ClassServer


def test_a_worked_example_from_the_guide(student):
    page = student.open("/guide?tab=worked-examples")
    expect(page.locator("tr", has_text="Waste on land use")).to_contain_text("waste.dat")
    expect(page.locator("#page tbody button")).to_have_count(0)
    go(student, "/")
    page.get_by_role("button", name="Golf").click()
    expect(page.locator("#data-name")).to_have_value("Golf (sample)")
    go(student, "/guide")
    open_tab(student, "Worked examples")
    page.get_by_role("button", name="Golf by information gain").click()
    expect(page.locator(".printed")).to_contain_text("here outlook")
    expect(page.locator(".result h2")).to_have_text("Golf by information gain")
    expect(page.locator(".sidebar .active")).to_contain_text("Decision trees")
    assert_accessible(page, "#page")

    student.set("Maximum depth", 1)
    expect(student.fit().locator(".printed")).to_have_count(0)  # it is no longer the example


def test_a_recipe_example_leaves_the_teachers_own_recipe_alone(student, tmp_path):
    names = {"plan": "churned", "age": "local", "income": "longdist"}
    example_frame().rename(columns=names).to_csv(tmp_path / "mine.csv", index=False)
    student.upload(tmp_path / "mine.csv")
    page = student.page
    go(student, "/prepare")
    page.get_by_role("button", name="Take the log of LOCAL").click()
    expect(page.locator("#page")).to_contain_text("LOGLOCAL is a continuous field made from local")
    expect(page.locator(".printed")).to_contain_text("histogram")
    page.locator("#bar-data").select_option(label="mine.csv")
    expect(page.locator("#page")).not_to_contain_text("LOGLOCAL")


def test_a_numeric_sample_does_not_strand_a_student(student):
    page = student.open("/pca")
    go(student, "/trees")
    expect(page.locator("#bar-data option:checked")).to_contain_text("Land use")
    page.get_by_role("button", name="Use this lesson's sample").click()
    expect(page.locator("#build-target")).to_have_value("churn")
    go(student, "/regression")
    page.get_by_role("button", name="Use this lesson's sample").click()
    expect(page.locator("#build-target")).to_have_value("claim")
    go(student, "/svm")
    open_tab(student, "Practise")
    expect(page.locator(".exercise").first).to_contain_text("claim is a number")


def test_the_other_pages_are_accessible_in_light_and_dark(student):
    def check():
        for _ in ("light", "dark"):
            assert_accessible(page)
            page.locator(".theme-toggle").click()

    page = student.open("/trees")
    page.add_style_tag(content="* { transition: none !important }")
    student.fit()
    check()
    for path in ("/", "/data", "/board", "/class", "/guide"):
        go(student, path)
        check()
    open_tab(student, "Worked examples")
    assert_accessible(page, "#page")
    open_tab(student, "Glossary")
    page.locator("#glossary-search").fill("odds ratio")
    expect(page.locator(".glossary dt").first).to_have_text("Odds ratio")
    expect(page.locator(".glossary")).not_to_contain_text("Durbin")
    check()


def test_the_class_pages_are_accessible(browser, tmp_path):
    with ClassServer(tmp_path / "home", "--workers", "1") as server:
        teacher = Student(browser, server.url)
        assert_accessible(teacher.open(server.link))
        for title in ("Share", "Progress", "Challenge", "Models"):
            open_tab(teacher, title)
            assert_accessible(teacher.page, "#page")
        teacher.context.clear_cookies()
        teacher.page.goto("/join")
        assert_accessible(teacher.page)
        teacher.context.close()
