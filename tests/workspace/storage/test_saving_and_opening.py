"""Whatever saves opens, and a file is held to the sizes that it declares."""

import json
import tracemalloc
import zipfile
from random import Random

import pytest

from analytics import InputError
from analytics.jobs.jobs import Job
from analytics.reading import limits
from analytics.storage import packed, quotas
from analytics.workspace.archive import contents, open_archive, reading
from analytics.workspace.home_folder import UNOPENED
from analytics.workspace.my_report.document import MAX_ITEMS, ReportDocument
from analytics.workspace.my_report.editing import MyReport, read_item
from analytics.workspace.practice import Attempt
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from tests.workspace.storage.storing import (
    InlineJob,
    a_student,
    add_copy,
    add_data,
    add_model,
    all_stored,
    opened,
    saved,
    someone,
)


def described(user):
    names = {data.id: data.name for data in user.datasets.all()}
    models = [
        (
            entry.name,
            names[entry.data_id],
            user.board.report(entry.id).sections,
            (rows := user.board.predictions(entry.id)) and rows.digest(),
        )
        for entry in user.board.all()
    ]
    return list(names.values()), models, MyReport(user).document(), user.setting("practice", {})


def with_member(path, name, content, method=zipfile.ZIP_DEFLATED, declared=None):
    with zipfile.ZipFile(path) as old:
        members = {own: old.read(own) for own in old.namelist() if own != name}
    with zipfile.ZipFile(path, "w") as new:
        for member in members.items():
            new.writestr(*member)
        new.writestr(name, content, method)
        new.getinfo(name).file_size = declared or len(content)
    return path


@pytest.fixture
def file(workspace, tmp_path):
    """With a table that no one here has."""
    author = someone(workspace)
    add_model(author, data := add_data(author, seed=Random(tmp_path.name).randrange(10**6)))
    path = saved(author, tmp_path)
    author.datasets.remove(data.id)
    return path


def test_201_data_sets_open(workspace, tmp_path):
    first = add_data(user := someone(workspace))
    for number in range(200):
        add_copy(user, first, str(number))
    path = saved(user, tmp_path)
    assert described(opened(someone(workspace), path)) == described(user)
    assert sum(name.endswith(".parquet") for name in zipfile.ZipFile(path).namelist()) == 1


def test_whatever_saves_opens_whole_and_every_limit_is_met_at_saving(
    workspace, tmp_path, monkeypatch
):
    small = {
        (contents,): {"MAX_DATASETS": 3, "MAX_MODELS": 4},
        (packed, reading): {"MAX_JSON_BYTES": 5_000},
        (limits, packed): {"MAX_BYTES": 26_000, "MAX_UNPACKED": 60_000},
        (reading,): {"BATCH_MODELS": 2},
    }
    for modules, values in small.items():
        for module in modules:
            for name, value in values.items():
                monkeypatch.setattr(module, name, value)
    monkeypatch.setattr(limits, "MAX_ROWS", 50)
    random, outcomes = Random(0), []
    for _ in range(40):
        user = someone(workspace)
        datasets = [add_data(user, random.choices([30, 51], [9, 1])[0], name="n" * 120)]
        for seed in range(random.choice([0, 0, 1, 1, 2, 3])):
            is_copy = random.random() < 0.4
            datasets.append(
                add_copy(user, datasets[0], "n" * 120) if is_copy else add_data(user, 30, seed + 1)
            )
        for number in range(random.randrange(6)):
            sizes = (
                random.choices([9, 5_000], [15, 1])[0],
                random.choices([0, 9, 2_000], [3, 6, 1])[0],
            )
            add_model(user, random.choice(datasets), *sizes, name=f"{'m' * 80} ({number + 2})")
        user.save_setting(
            "practice", {"a": dict(Attempt(answer="x" * random.choice([1, 1, 3_000])))}
        )
        MyReport(user).add_paragraph("{" * random.randrange(9))
        try:
            path = saved(user, tmp_path)
        except InputError as error:
            outcomes.append(str(error))
        else:
            assert described(opened(someone(workspace), path)) == described(user)
            outcomes.append("opened")
    assert outcomes.count("opened") >= 10
    assert all("again" in refusal for refusal in outcomes if refusal != "opened")
    causes = (
        "3 data sets",
        "4 models",
        "The report of",
        "The list of",
        "any table",
        "as a file",
        "unpacked",
    )
    assert [cause for cause in causes if not any(cause in own for own in outcomes)] == []


def test_a_full_report_of_braces_opens_beside_a_title_of_ones_own(workspace, tmp_path):
    author, reader = someone(workspace), someone(workspace)
    items = (read_item({"kind": "paragraph", "text": '{"\\' + "{" * 4_000}),) * MAX_ITEMS
    MyReport(author).append(ReportDocument(title="Theirs", items=items))
    MyReport(reader).retitle("Mine")
    assert MyReport(opened(reader, saved(author, tmp_path))).document().items == items


def test_thousands_of_answers_and_of_deleted_tables_seals_open(workspace, tmp_path):
    user, keys = someone(workspace), list(map(str, range(2_001)))
    user.save_setting("practice", {key: {"solved": True} for key in keys})
    user.save_setting("seals", {key: {"opened": True} for key in keys})
    assert list(opened(someone(workspace), saved(user, tmp_path)).setting("practice")) == keys


def test_a_model_whose_file_is_lost_is_named_at_saving(workspace, tmp_path):
    entry = add_model(user := someone(workspace), add_data(user), name="Mine")
    user.board.stored_row(entry.id)[2].unlink()
    with pytest.raises(InputError, match=r"“Mine” changed .* or its file is lost"):
        saved(user, tmp_path)
    user.board.remove(entry.id)
    assert saved(user, tmp_path).exists()


@pytest.mark.parametrize("member", ["reports/0.json", "predictions/0.npz", contents.MANIFEST])
def test_a_padded_file_is_refused_before_any_of_it_is_unpacked(
    workspace, file, member, monkeypatch
):
    monkeypatch.setattr(quotas, "STORAGE_BYTES", 2**20)
    with_member(file, member, zipfile.ZipFile(file).read(member) + b" " * 2**21)
    assert file.stat().st_size < 2**16
    monkeypatch.delattr(zipfile.ZipFile, "open")
    with pytest.raises(InputError, match=r"needs 2 MB.* your 1 MB of storage.* own computer"):
        opened(a_student(workspace), file)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_file_is_held_to_the_sizes_that_it_declares(workspace, file, method):
    with_member(file, "reports/0.json", b"{}" + b" " * 2**23, method, declared=1_000)
    before = all_stored(workspace)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="damaged"):
            opened(a_student(workspace), file)
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()
    assert all_stored(workspace) == before


def test_a_report_that_would_swell_as_it_is_read_is_refused(workspace, file):
    charts = [{"type": "chart", "title": "", "series": [{"x": 0, "y": 0}] * 1_000}]
    with_member(file, "reports/0.json", json.dumps({"sections": {"": charts}}).encode())
    with pytest.raises(InputError, match="damaged"):
        opened(someone(workspace), file)


def test_results_pass_through_the_web_process_a_few_at_a_time(workspace, tmp_path):
    author, reader = someone(workspace), someone(workspace)
    data = add_data(author)
    for _ in range(8):
        add_model(author, data, text=100_000, rows=170_000)  # 4 MB each
    tracemalloc.start()
    try:
        open_archive(reader, Job(reader.owner, workspace.pool), saved(author, tmp_path))
        assert tracemalloc.get_traced_memory()[1] < 3 * 2**20
    finally:
        tracemalloc.stop()
    assert [len(reader.board.predictions(own.id)) for own in reader.board.all()] == [170_000] * 8


def test_a_cancelled_opening_leaves_nothing(workspace, file):
    user, before = a_student(workspace), all_stored(workspace)
    (job := InlineJob(user)).cancel()
    with pytest.raises(InputError, match="Cancelled"):
        open_archive(user, job, file)
    assert all_stored(workspace) == before


def test_what_a_killed_server_was_opening_is_cleared_at_its_next_start(tmp_path):
    workspace = Workspace(tmp_path, workers=1)
    add_model(owner := someone(workspace), add_data(owner))
    before, holder = all_stored(workspace), User(workspace, f"{UNOPENED}1")
    add_model(holder, add_data(holder, seed=1))
    workspace.close()
    workspace = Workspace(tmp_path, workers=1)
    assert all_stored(workspace) == before
    workspace.close()
