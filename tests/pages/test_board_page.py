"""The board, and models opened from it, through a real server."""

import re
import shutil
from contextlib import closing

import pytest

from analytics.jobs.jobs import Job
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from scripts.save_fixture import FOLDER, OWNER
from tests.browser.driving import Server
from tests.pages.calling import Caller, name_of
from tests.pages.test_one_model import saved_otherwise
from tests.workspace.archives import saved_bytes

AWKWARD = {
    "A list and one value": {"variants": {"cart": {"max_depth": [1, 2], "prune": False}}},
    "None, and unsuited": {"variants": {"knn": {"k": [None, 3]}, "linear": {"impute": [True]}}},
    "Mappings": {"variants": {"cart": {"costs": [{}, {"1": {"2": 3}}]}}},
    "Repeated members": {"members": ["cart", "cart", {"method": "knn", "options": {"k": 3}}]},
}
MIGRATED = ["Best of 2: Logistic regression", "Confidence-weighted: 3 models", "Stack: Tree"]


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A workspace file: version 1's models, some that a form could garble, and one that changed."""
    home = tmp_path_factory.mktemp("home")
    shutil.unpack_archive(FOLDER / "version-1-defaults.zip", home)
    with closing(Workspace(home, workers=1)) as workspace:
        user, job = User(workspace, OWNER), Job(OWNER, workspace.pool)
        tree = user.board.all()[0]

        def add(name, method, **options):
            entry = user.board.fit(job, tree.data_id, tree.run.but(method=method, options=options))
            return user.board.rename(entry.id, name)

        for name, options in AWKWARD.items():
            if "members" in options:
                add(name, "ensemble", **options)
            else:
                add(name, "auto", methods=["cart"], **options)
        saved_otherwise(user, add("Changed", "knn"))
        return saved_bytes(user)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "home", "--workers", "1") as running:
        yield running


@pytest.fixture
def caller(server, work):
    someone = Caller(server.url, "/")
    someone.open("/data")
    someone.upload("work.chalkfit", work)
    someone.open("/board")
    return someone


def values(caller, kind):
    ids = caller.matching(name_of({kind: ["ALL"]}))
    return {id[kind]: caller.props[name_of(id)]["value"] for id in ids}


def id_of(caller, name):
    return next(id for id, own in values(caller, "board-name").items() if own.startswith(name))


def tick_only(caller, *names):
    wanted = [id_of(caller, name) for name in names]
    for id in values(caller, "board-tick"):
        caller.fill({"board-tick": id}, value=id in wanted)
    caller.set({"board-tick": wanted[0]}, value=True)


def test_opened_comparisons_and_ensembles_are_not_stale(caller):
    for name, id in {name: id_of(caller, name) for name in (*AWKWARD, *MIGRATED)}.items():
        assert name in caller.open(f"/auto-models?model={id}")
        caller.set("build-seed", value="0")  # the form reports itself, as it does on appearing
        assert caller.props["build-stale"]["children"] is None, name
        assert "have changed" in caller.set("build-seed", value="1")


def test_a_refusal_offers_the_refit_in_one_click(caller):
    before = values(caller, "board-name")
    caller.open(f"/neighbours?model={id_of(caller, 'Changed')}")
    said = caller.click("score-go")
    assert "another model" in said
    assert "/download/" not in said
    caller.click(*caller.matching(name_of({"refit": "button", "job": ["ALL"], "entry": ["ALL"]})))
    address = caller.props["url"]
    assert "Both are kept" in caller.open(address["pathname"] + address["search"])
    assert "/download/" in caller.click("score-go")
    caller.open("/board")
    assert len(values(caller, "board-name").keys() - before.keys()) == 1


def test_only_a_model_that_refits_alike_is_added_as_fields(caller):
    changed, tree = id_of(caller, "Changed"), id_of(caller, "CART")
    caller.open(f"/neighbours?model={changed}")
    assert "another model" in caller.click({"model-fields": changed})
    caller.open(f"/trees?model={tree}")
    assert "/prepare" in caller.click({"model-fields": tree})


def test_the_report_follows_rows_and_class(caller):
    def report():
        said = caller.click("board-report")
        return caller.http.get(caller.url + re.search(r"/download/\w+", said).group()).text

    tick_only(caller, "CART", "QUEST")
    assert "AUC on the test rows" in report()
    caller.click({"board-tab": "Overview"})
    rows, positive = (
        {"form": "board", "option": name, "part": ""} for name in ("rows", "positive")
    )
    other = caller.props[name_of(positive)]["options"][1]["value"]
    caller.set(positive, value=other)
    shown = caller.set(rows, value="train") + caller.wait()
    verdict = re.search(r"AUC on the training rows: [^<]+", shown).group()
    assert verdict in (text := report())
    assert f"precision are for “{other}”" in text


def test_removing_the_newest_model_leaves_the_ticks(caller):
    tick_only(caller, "CART", "QUEST")
    newest, ticks = id_of(caller, "Changed"), values(caller, "board-tick")
    caller.click({"board-remove": newest}, "submit_n_clicks")
    caller.open("/board")
    assert values(caller, "board-tick") == {id: on for id, on in ticks.items() if id != newest}
