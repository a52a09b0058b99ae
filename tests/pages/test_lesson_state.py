"""A lesson's one stored state, by way of a real server."""

import shutil
import sqlite3
from contextlib import closing
from copy import deepcopy

import pytest

from analytics.compose.example import example_frame
from analytics.storage.records import Entry
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from scripts.save_fixture import FOLDER, OWNER
from tests.browser.driving import Server
from tests.pages.calling import Caller, name_of
from tests.workspace.archives import saved_bytes

INPUTS = ["age", "income", "region", "member"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("lessons") / "home"
    with Server(home, "--workers", "1") as running:
        running.home = home
        yield running


@pytest.fixture
def someone(server):
    caller = Caller(server.url, "/")
    caller.open("/data")
    caller.upload("members.csv", example_frame()[[*INPUTS, "left"]].to_csv(index=False).encode())
    return caller


def option(name):
    return {"form": "build", "option": name, "part": ""}


def value(caller, id):
    return caller.props[name_of(id)].get("value")


def fitted(server, caller):
    caller.click("build-fit")
    with closing(sqlite3.connect(server.home / "chalkfit.sqlite")) as saved:
        found = saved.execute(
            "SELECT record FROM entries WHERE id=?", [caller.props["build-entry"]["data"]]
        )
        return Entry.model_validate_json(found.fetchone()[0])


def test_a_link_opens_its_model_once(server, someone):
    someone.open("/trees")
    first = fitted(server, someone)
    someone.set(option("max_depth"), value="2")
    fitted(server, someone)
    someone.open(f"/trees?model={first.id}")
    assert value(someone, option("max_depth")) == "5"
    someone.set(option("max_depth"), value="3")
    assert "have changed since" in str(someone.props["build-stale"])
    last = fitted(server, someone)
    someone.open("/trees")
    assert value(someone, option("max_depth")) == "3"
    assert someone.props["build-entry"]["data"] == last.id
    assert not someone.props["build-stale"].get("children")


def test_a_setting_that_the_form_hides_neither_blocks_a_fit_nor_names_it(server, someone):
    someone.open("/trees")
    for typed in ("many", "50"):
        someone.set(option("members"), value=typed)
        entry = fitted(server, someone)
        assert (entry.name, entry.run.options) == ("CART", {})


def test_inputs_are_remembered_as_exceptions(server, someone):
    someone.open("/trees")
    someone.set("build-inputs", value=["income", "region", "member"])
    someone.open("/data")
    someone.fill("fields-grid", selectedRows=[{"name": "region"}])
    someone.set("fields-role", value="none")
    someone.open("/trees")
    assert fitted(server, someone).inputs == ("income", "member")


def test_a_new_target_keeps_the_inputs_that_were_picked(server, someone):
    someone.open("/trees")
    someone.set("build-inputs", value=["age", "member"])
    someone.set("build-target", value="region")
    assert value(someone, "build-inputs") == ["age", "member"]
    someone.set("redraw-bar", data=1)
    said = someone.set("bar-target", value="member")
    assert '"search"' not in said  # the open tab is in the address
    someone.open("/trees")
    entry = fitted(server, someone)
    assert (entry.run.target, entry.inputs) == ("member", ("age",))


def test_a_lesson_offers_its_sample_and_never_switches_to_it(server):
    someone = Caller(server.url, "/")
    someone.open("/trees")  # with no data at all, it takes the sample
    data = someone.props["build-shape"]["data"]["data"]
    for path in ("/cox", "/pca", "/time-series"):
        said = someone.open(path)
        assert someone.props["build-shape"]["data"]["data"] == data
    assert "does not seem to suit" in said
    someone.click(
        someone.matching(name_of({"sample": ["ALL"], "then": ["ALL"], "style": ["ALL"]}))[-1]
    )
    someone.open("/time-series")
    assert someone.props["build-shape"]["data"]["data"] != data


def test_an_earlier_model_brings_its_fields_until_they_are_edited(server, someone):
    def set_role(name, role):
        someone.open("/data")
        someone.fill("fields-grid", selectedRows=[{"name": name}])
        someone.set("fields-role", value=role)

    someone.open("/trees")
    first = fitted(server, someone)
    set_role("age", "none")
    assert "fields, recipe or partition have changed" in someone.open("/trees")
    someone.open(f"/trees?model={first.id}")
    assert fitted(server, someone).id == first.id
    set_role("income", "none")
    someone.open("/trees")
    assert fitted(server, someone).inputs == ("member", "region")


@pytest.mark.parametrize("name", ["version-1", "version-1-defaults"])
def test_the_form_gives_back_every_saved_model_s_settings(server, name, tmp_path):
    shutil.unpack_archive(FOLDER / f"{name}.zip", tmp_path)
    with closing(Workspace(tmp_path, workers=1)) as workspace:
        file = saved_bytes(User(workspace, OWNER))
    someone = Caller(server.url, "/")
    someone.open("/data")
    someone.upload("work.chalkfit", file)
    someone.open("/board")
    ticks = someone.matching(name_of({"board-tick": ["ALL"]}))
    assert len(ticks) >= 17
    for tick in ticks:
        someone.open(f"/trees?model={tick['board-tick']}")
        if "build-seed" in someone.props:  # a method with no lesson opens the board
            someone.set("build-seed", value=value(someone, "build-seed"))
            assert not someone.props["build-stale"]["children"], someone.props["build-shape"]


def test_a_model_is_current_again_when_its_target_is_back(server, someone):
    someone.open("/trees")
    entry = fitted(server, someone)
    someone.set("build-target", value="region")
    assert "Check the settings" in str(someone.props["build-result"])
    del someone.props["build-entry"]  # as the browser does, with the result
    someone.set("build-target", value="left")
    assert someone.props["build-entry"]["data"] == entry.id
    assert not someone.props["build-stale"]["children"]
    assert fitted(server, someone).id == entry.id


def test_a_second_tab_cannot_pass_an_old_model_for_the_current_one(server, someone):
    someone.open("/trees")
    fitted(server, someone)
    first_tab = deepcopy(someone.props)
    someone.set(option("max_depth"), value="2")
    newer = fitted(server, someone)
    second_tab, someone.props = someone.props, deepcopy(first_tab)
    someone.set(option("max_depth"), value="2")
    assert someone.props["build-entry"]["data"] == newer.id

    someone.props = second_tab
    someone.set(option("max_depth"), value="two")
    someone.click("build-fit")  # which leaves the lesson with no model
    someone.props = first_tab
    assert "have changed since" in someone.set(option("max_depth"), value="3")


def test_a_lesson_says_when_its_target_is_not_the_top_bar_s(server, someone):
    assert "although" not in someone.open("/trees")
    entry = fitted(server, someone)
    assert "although" not in someone.set("build-target", value="region")
    said = someone.open(f"/trees?model={entry.id}")
    assert "This lesson predicts left, although the data set's target is region." in said


def test_a_form_about_one_case_asks_only_for_the_inputs_in_the_model(server, someone):
    someone.open("/logistic")
    someone.set(option("selection"), value="stepwise")
    assert set(fitted(server, someone).inputs) == set(INPUTS)
    someone.set("probe-title", data={"value": "What if? The arithmetic for one case"})
    boxes = someone.matching(name_of({"form": "probe", "option": "case", "part": ["ALL"]}))
    assert {box["part"] for box in boxes} == {"/age", "/income", "/region"}


def test_a_form_leaves_out_the_options_that_this_target_ignores(someone):
    someone.open("/trees")
    assert name_of(option("criterion")) in someone.props
    someone.set("build-target", value="income")
    someone.open("/trees")
    assert name_of(option("criterion")) not in someone.props


def test_a_lesson_with_no_target_asks_for_it_by_its_label(someone):
    someone.upload("two.csv", example_frame()[["age", "region", "member"]].to_csv().encode())
    someone.open("/cox")
    assert someone.props["build-target"]["placeholder"] == "choose"
    assert "Choose the event field." in someone.click("build-fit")
