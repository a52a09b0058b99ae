"""Uploads read again, scripts and the workspace file, through real workers."""

import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from uuid import uuid4

import numpy as np
import pytest

from analytics import InputError, Partition
from analytics.compose.example import example_frame
from analytics.compose.run import FieldSetting, Run, StepSpec
from analytics.export.script import NOTEBOOK, SCRIPT
from analytics.workspace.archive import MANIFEST, open_archive
from analytics.workspace.exports import python_file, score_data
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from tests.workspace.archives import saved_bytes

ROOT = Path(__file__).parents[2]
AWKWARD = 'age\'"""); import os #'
NAME = "it's mine.csv"
TEXT = (
    example_frame()
    .fillna(-99)
    .rename(columns={"age": AWKWARD})
    .to_csv(sep=";", decimal=",", index=False)
)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    opened = Workspace(tmp_path_factory.mktemp("home"), workers=1)
    yield opened
    opened.close()


def wait(user, function, *arguments):
    return user.start(lambda job: function(job, *arguments)).result.result(120)


def upload(user, text=TEXT):
    (path := user.workspace.uploads / f"{uuid4().hex}.csv").write_text(text, "utf-8")
    return wait(user, Uploads(user.datasets).read, path, NAME)


def read_again(user, id, **options):
    return wait(user, Uploads(user.datasets).read_again, id, options)


def fit(user, data):
    source = data.source.but(
        fields={
            "visits": FieldSetting(level="ordinal", role="input"),
            "older": FieldSetting(level="continuous", role="input"),
        },
        recipe=(
            StepSpec(step="impute", options={"method": "median", "fields": ["income"]}),
            StepSpec(step="derive", options={"name": "older", "formula": "floor(months / 50)"}),
            StepSpec(step="balance", on=False),
        ),
        partition=Partition(test=40, seed=7),
    )
    inputs = (AWKWARD, "income", "visits", "older")
    run = Run(source=source, method="linear", target="spend", inputs=inputs)
    return wait(user, user.board.fit, data.id, run)


def reopen(user, content, folder):
    (path := folder / "work.chalkfit").write_bytes(content)
    wait(user, lambda job: open_archive(user, job, path))


def rewritten(content, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return file.getvalue()


@pytest.fixture
def user(workspace):
    return User(workspace, uuid4().hex)


@pytest.fixture(scope="module")
def author(workspace):
    user = User(workspace, uuid4().hex)
    fit(user, read_again(user, upload(user).id, missing=["-99"]))
    return user


def test_an_ambiguous_file_waits_for_a_choice(user, author):
    assert upload(user, "day,n\n01/02/2024,1\n03/04/2024,2\n") is None
    waiting = Uploads(user.datasets).waiting
    assert "date order" in waiting.problem
    with pytest.raises(InputError, match="no longer"):
        read_again(author, waiting.id, date_order="mdy")
    data = read_again(user, waiting.id, date_order="mdy")
    assert user.datasets.stored_profile(data.id).preview[0][0] == "2024-01-02"
    assert Uploads(user.datasets).waiting is None


def test_reading_again_keeps_settings_and_leaves_models_whole(user):
    first = user.datasets.edit_fields(upload(user).id, {"left": {"role": "target"}})
    second = read_again(user, first.id, missing=["east"])
    assert (user.datasets.all(), second.source.target) == ([second], "left")
    entry = fit(user, second)
    with pytest.raises(InputError, match="Row"):
        read_again(user, second.id, separator=",", header=1)
    third = read_again(user, second.id, missing=["-99"])
    assert (user.datasets.current, third.name) == (third, NAME)
    user.workspace.cache.clear()
    assert wait(user, lambda job: score_data(user, job, entry.id, third.id, ".sav")).content


@pytest.mark.parametrize("name", [SCRIPT, NOTEBOOK])
def test_exported_python_gives_the_boards_predictions(author, user, tmp_path, name):
    if name == NOTEBOOK:  # and from a copy with no upload, whose data comes along in a ZIP
        reopen(user, saved_bytes(author), tmp_path)
        content = wait(user, lambda job: python_file(user, job, user.board.all()[0], name))
        zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
        cells = json.loads((tmp_path / name).read_text())["cells"]
        code = "\n".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    else:
        (tmp_path / NAME).write_text(TEXT, "utf-8")
        entry = author.board.all()[0]
        code = wait(author, lambda job: python_file(author, job, entry, name)).decode()
    (tmp_path / "run.py").write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{code}\n"
        "import numpy; numpy.save('found', predictions.prediction)",
        "utf-8",
    )
    printed = subprocess.check_output([sys.executable, "-Xutf8", "run.py"], cwd=tmp_path).decode()
    entry = author.board.all()[0]
    saved = author.board.predictions(entry.id)
    np.testing.assert_allclose(np.load(tmp_path / "found.npy")[saved.rows], saved.predicted, 1e-12)
    if name == SCRIPT:  # a notebook shows them as a cell's value
        figures = re.findall(r"^R-squared +(\S+) +(\S+)", printed, re.M)[-1]
        assert list(map(float, figures)) == [
            round(own, 4) for own in entry.scores[0].values.values()
        ]


def test_a_workspace_opens_on_another_server(author, tmp_path):
    content = saved_bytes(author)
    suffixes = {Path(name).suffix for name in zipfile.ZipFile(io.BytesIO(content)).namelist()}
    assert suffixes == {".json", ".parquet", ".npz"}
    elsewhere = Workspace(tmp_path / "home", workers=1)
    try:
        reopen(user := User(elsewhere, "reader"), content, tmp_path)
        (entry,), (original,) = user.board.all(), author.board.all()
        assert (entry.name, repr(entry.scores)) == (original.name, repr(original.scores))
        assert entry.id != original.id
        assert wait(
            user, lambda job: score_data(user, job, entry.id, entry.data_id, ".csv")
        ).content
    finally:
        elsewhere.close()


def test_a_files_hashes_and_ids_reach_nobody_elses_work(author, user, tmp_path):
    private = upload(other := User(user.workspace, uuid4().hex), "secret,n\nx,1\ny,2\n")
    mine = author.datasets.current

    def forge(text):
        text = text.replace(mine.source.data.encode(), private.source.data.encode())
        return text.replace(mine.id.encode(), private.id.encode())

    reopen(user, rewritten(saved_bytes(author), MANIFEST, forge), tmp_path)
    kept = "".join(record.model_dump_json() for record in (*user.datasets.all(), *user.board.all()))
    assert private.source.data not in kept
    assert private.id not in kept
    assert other.datasets.all() == [private]


def pickled(_):
    file = io.BytesIO()
    np.savez(file, about=np.array([{}], dtype=object))
    return file.getvalue()


@pytest.mark.parametrize(
    ("member", "change"),
    [
        (MANIFEST, lambda content: content[:-9]),
        ("tables/0.parquet", lambda content: content[:-9]),
        ("predictions/0.npz", pickled),
    ],
)
def test_a_damaged_file_changes_nothing(author, user, tmp_path, member, change):
    with pytest.raises(InputError):
        reopen(user, rewritten(saved_bytes(author), member, change), tmp_path)
    assert (user.datasets.all(), user.board.all()) == ([], [])
