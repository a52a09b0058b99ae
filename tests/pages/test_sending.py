"""What a teacher sends is what students get, and what Practise and the Guide act on."""

import re

import numpy as np
import pandas as pd
import pytest
import requests

from analytics.compose.example import example_frame
from tests.pages.calling import Caller, ClassServer, name_of

DEPTH = {"form": "build", "option": "max_depth", "part": ""}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with ClassServer(tmp_path_factory.mktemp("sending") / "home", "--workers", "1") as running:
        yield running


@pytest.fixture
def teacher(server):
    return Caller(server.url, server.link)


@pytest.fixture
def student(server, request):
    return Caller(server.url, "/join", code=server.code, nickname=request.node.name[-30:])


def leavers(seed):
    return example_frame(300, seed)[["age", "income", "region", "left"]].to_csv(index=False)


def fit_tree(someone, depth):
    """Gives the id of the model."""
    someone.fill(DEPTH, value=str(depth))
    return key_of_result(someone.click("build-fit"))


def key_of_result(said):
    return re.search(r'"className": "result", "key": "(\w+)"', said)[1]


def headlines(said):
    """The headline figures, which tell two models apart."""
    return re.findall(r"\d+\.\d+%?", re.search(r"headlines.{1500}", said)[0])


def open_news(student):
    student.open("/class")
    student.click({"news": "again"})
    return student.open(student.props["url"]["pathname"])


def test_the_refitted_model_is_sent_and_stays_on_its_data(teacher, student):
    teacher.upload("sent.csv", leavers(1))
    teacher.open("/trees")
    teacher.open(f"/trees?model={fit_tree(teacher, 1)}")
    teacher.fill(DEPTH, value="3")
    theirs = headlines(teacher.click("build-fit"))
    assert "Sent Decision trees" in teacher.click("bar-send")

    student.upload("own.csv", leavers(2))
    open_news(student)
    sent = student.props["build-shape"]["data"]["data"]
    for lesson in ("/time-series", "/cox", "/regression", "/pca", "/prepare", "/trees"):
        student.open(lesson)
    assert student.props["build-shape"]["data"]["data"] == sent
    assert student.props[name_of(DEPTH)]["value"] == "3"
    assert headlines(student.click("build-fit")) == theirs


def test_a_forecasts_reused_forms_are_sent(teacher, student):
    teacher.open("/time-series")
    teacher.click({"sample": "subscribers", "then": "/time-series", "style": "tile"})
    teacher.open("/time-series")
    teacher.click("build-fit")
    teacher.fill("forecast-file", value="subscribers_later")
    teacher.click("forecast-update")
    teacher.open(f"/time-series{teacher.props['url']['search']}")
    assert "Sent Time series" in teacher.click("bar-send")
    open_news(student)
    assert "The forms come from an earlier model" in student.click("build-fit")


def test_practise_marks_against_an_earlier_model_that_is_refitted(student):
    student.upload("own.csv", leavers(3))
    about = []
    for depth in (1, 3, 1):
        student.open("/trees")
        fit_tree(student, depth)
        about.append(re.search("About your model “(.+?)”", student.open("/trees?tab=practise"))[1])
    assert about[0] == about[2] != about[1]


def test_the_guide_takes_the_training_file_and_not_its_twin(student):
    def risks(rows):
        random = np.random.default_rng(rows)
        columns = {
            "INCOME": random.integers(15_000, 60_000, rows),
            "NUMKIDS": random.integers(0, 5, rows),
            "MARITAL": random.choice(["single", "married"], rows),
            "MORTGAGE": random.choice(["y", "n"], rows),
            "RISK": random.choice(["good risk", "bad loss", "bad profit"], rows),
        }
        return pd.DataFrame(columns).to_csv(index=False)

    def press_credit_risk(address):
        student.open(address)
        buttons = [
            props["id"]
            for props in student.props.values()
            if props.get("children") == "Credit risk"
        ]
        if not buttons:
            return None
        student.click(buttons[0])
        return student.open(f"/logistic{student.props['url']['search']}")

    student.upload("RiskValidate.txt", risks(1_662))
    assert press_credit_risk("/guide?tab=worked-examples") is None
    shown = press_credit_risk("/logistic")
    assert "not for RiskValidate.txt" in shown
    assert "302.422" not in shown
    student.upload("my copy.txt", risks(2_455))
    student.upload("RiskValidate.txt", risks(1_662))
    assert "302.422" in press_credit_risk("/guide?tab=worked-examples")


def test_a_teacher_who_opens_the_join_link_keeps_their_place(server, teacher):
    form = {"code": server.code, "nickname": "Teacher"}
    assert "You are the teacher" in teacher.http.get(server.join).text
    assert teacher.http.post(server.join, form).status_code == 409
    assert "End class" in teacher.open("/class")
    teacher.http.post(server.join, form | {"leave": "on"})
    assert "You are Teacher" in teacher.open("/class")


def test_the_number_of_tries_is_read_like_any_other(teacher):
    teacher.upload("contest.csv", leavers(4))
    teacher.open("/class?tab=challenge")
    for name, value in {"target": "left", "metric": "AUC", "limit": "1,000"}.items():
        teacher.fill(f"challenge-{name}", value=value)
    assert "from 1 to 100, not “1,000”" in teacher.click("challenge-start")
    teacher.fill("challenge-limit", value=" 3,0 ")
    teacher.click("challenge-start")
    assert "in 3 tries each" in teacher.open("/class?tab=challenge")


def test_a_click_that_is_sent_again_is_carried_out_once(teacher):
    teacher.open("/class")
    teacher.http.headers["Idempotency-Key"] = "0.25"
    teacher.click("class-new")
    with pytest.raises(requests.HTTPError, match="409"):
        teacher.click("class-new")
    del teacher.http.headers["Idempotency-Key"]
    teacher.open("/class")
    assert len(teacher.props["class-choice"]["options"]) == 2


def test_a_refusal_goes_when_the_lesson_is_sent(teacher):
    teacher.open("/trees")
    teacher.fill(DEPTH, value="two")
    teacher.click("bar-send")
    assert teacher.props["toast"]["is_open"]
    teacher.fill(DEPTH, value="2")
    assert "Sent Decision trees" in teacher.click("bar-send")
    assert not teacher.props["toast"]["is_open"]
