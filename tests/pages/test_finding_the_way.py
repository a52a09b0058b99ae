"""The lessons' order, the home page, and the first comparison."""

import re

import pytest

from analytics.base.partition import Partition
from analytics.compose.assessment import assess
from analytics.compose.fitting import fit_run
from analytics.compose.run import Run, Source, StepSpec
from analytics.discovery import modules_under
from components.shell.page import LessonPage
from data.catalogue import samples
from pages.home.pictures import PICTURES
from tests.browser.driving import Server
from tests.pages.calling import Caller, ClassServer

PAGES = [module.PAGE for module in modules_under("pages") if hasattr(module, "PAGE")]
LESSONS = [page for page in PAGES if isinstance(page, LessonPage)]
COURSE = [page.path for page in sorted(LESSONS, key=lambda page: page.order)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("alone") / "home", "--workers", "1") as running:
        yield running


@pytest.fixture
def caller(server):
    return Caller(server.url, "/")


def sidebar(someone):
    """The headings and the lessons' paths that are in sight."""
    *items, _ = (item["props"] for item in someone.props["sidebar-lessons"]["children"])
    return [item.get("href") or item["children"] for item in items]


def tiles(someone):
    return re.findall(r'"href": "([/\w-]+)", "className": "tile"', someone.open("/"))[4:]


def arrange(someone, order=COURSE, hidden=()):
    someone.open("/arrange")
    return someone.set("arranged", data={"order": order, "hidden": list(hidden)})


def test_every_lesson_has_a_picture_and_a_place_of_its_own():
    assert set(PICTURES) == {page.slug for page in LESSONS}
    assert len({(page.topic, page.place) for page in LESSONS}) == len(LESSONS)


def test_the_teaching_order(caller):
    shown, listed = tiles(caller), sidebar(caller)
    headings = [item for item in listed if item[0] != "/"]
    assert headings == ["Prepare", "Predict", "Judge and combine", "Discover", "Time"]
    assert shown == [item for item in listed if item not in headings]
    assert sorted(shown) == sorted(COURSE)
    assert shown[:3] == ["/prepare", "/regression", "/logistic"]


def test_the_sidebar_is_sent_only_when_it_has_changed(caller):
    assert "sidebar-lessons" in caller.open("/guide")
    assert "sidebar-lessons" not in caller.set("url", pathname="/class")


def test_an_arrangement_is_its_owners_alone(caller, server):
    arrange(caller, [*COURSE, "/nowhere", "/trees"], ["/svm"])
    assert tiles(caller) == [path for path in COURSE if path != "/svm"]
    assert sidebar(caller) == ["Lessons", *tiles(caller)]
    assert "6. Linear regression" in caller.open("/")
    other = Caller(server.url, "/")
    assert tiles(other)[1] == "/regression"
    assert "/trees" not in other.http.get(f"{server.url}/_dash-layout").text


def test_a_model_opens_in_the_lesson_that_teaches_it_though_that_is_last_and_hidden(caller):
    arrange(
        caller, [*(path for path in reversed(COURSE) if path != "/trees"), "/trees"], ["/trees"]
    )
    caller.open("/evaluation")
    model = re.search(r'"className": "result", "key": "(\w+)"', caller.click("build-fit"))[1]
    assert model in caller.open(f"/evaluation?model={model}")
    assert caller.props["url"]["pathname"] == "/trees"


def test_a_teacher_arranges_each_class_and_its_students_cannot(tmp_path):
    with ClassServer(tmp_path / "home", "--workers", "1") as server:
        teacher = Caller(server.url, server.link)
        student = Caller(server.url, "/join", code=server.code, nickname="Ann")
        student.open("/guide")
        arrange(teacher, hidden=["/cox"])
        wanted, class_id = (
            [path for path in COURSE if path != "/cox"],
            teacher.props["arrange-class"],
        )
        student.set("url", pathname="/class")
        assert sidebar(student) == sidebar(teacher) == ["Lessons", *wanted]

        assert "/arrange" not in student.open("/")
        assert "Move up" not in student.open("/arrange")
        for claimed in (None, class_id["data"]):
            student.fill("arrange-class", data=claimed)
            assert "Your teacher" in student.set("arranged", data={"order": [], "hidden": []})

        teacher.open("/class")
        teacher.click("class-new")
        assert "/cox" in tiles(teacher)
        arrange(teacher, hidden=["/svm"])
        assert tiles(student) == wanted


def test_home_resumes_the_last_lesson_on_its_data_set(caller):
    assert "Where you left off" not in caller.open("/")
    caller.open("/trees")
    caller.click("build-fit")
    caller.open("/trees?tab=practise")
    caller.open("/")
    caller.click({"sample": "golf", "then": "/data", "style": "tile"})
    caller.open("/")
    card = str(caller.props["resume"])
    assert all(words in card for words in ("Decision trees", "Phone leavers", "CART"))
    caller.click("resume")
    assert (caller.props["url"]["pathname"], caller.props["url"]["search"]) == (
        "/trees",
        "?tab=practise",
    )
    caller.open("/data")
    assert caller.props["data-name"]["value"] == "Phone leavers (simulated)"

    caller.click("data-remove", "submit_n_clicks")
    caller.open("/")
    assert "Golf" in (card := str(caller.props["resume"]))
    assert "CART" not in card


@pytest.mark.parametrize(
    ("query", "panel"),
    [
        ("", "audit-data"),
        ("?tab=recipe", "recipe-editor"),
        ("?add=impute", "recipe-editor"),
        ("?step=1", "recipe-editor"),
        ("?step=1&tab=audit", "audit-data"),
    ],
)
def test_preparing_data_opens_on_the_audit_unless_a_link_names_a_step(caller, query, panel):
    caller.open(f"/prepare{query}")
    assert caller.props.keys() & {"audit-data", "recipe-editor"} == {panel}


def test_the_first_comparison_is_as_the_students_page_tells_it():
    formula = '(international_minutes > 10) = (tariff = "Standard")'
    derived = StepSpec(step="derive", options={"name": "mismatch", "formula": formula})
    source, data = Source(partition=Partition()), samples()["leavers"].load()
    tree, *regressions = (
        assess(fit_run(Run(source=source.but(recipe=recipe), method=method, target="churn"), data))
        for method, recipe in (("cart", ()), ("logistic", ()), ("logistic", (derived,)))
    )
    for outcome, auc in zip((tree, *regressions), (0.82, 0.74, 0.86), strict=True):
        scores = {score.name: score.values["test"] for score in outcome.report.scores}
        assert round(scores["AUC"], 2) == auc
        assert outcome.predictions.classes[outcome.predictions.positive] == "Left"
