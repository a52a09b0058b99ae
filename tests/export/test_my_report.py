"""My report: saving it, its limits, what it says of its cards, its files, and the workspace file."""

import io
import json
import re
import zipfile
from uuid import uuid4

import docx
import numpy as np
import pytest
from docx.shared import Pt
from PIL import Image

from analytics import InputError, Partition
from analytics.compose.example import example_frame
from analytics.compose.run import Run, StepSpec
from analytics.evaluate.decisions import Profit
from analytics.storage import quotas
from analytics.workspace.archive import MY_REPORT, open_archive
from analytics.workspace.my_report import editing
from analytics.workspace.my_report.document import MAX_ITEMS, ReportDocument
from analytics.workspace.my_report.editing import MyReport, read_item
from analytics.workspace.my_report.items import CardOrigin
from analytics.workspace.my_report.origins import compared_origins, model_origin, with_settings
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from components.report.my_report import body_html, docx_file, html_file
from components.report.my_report.captions import origin_lines
from components.report.my_report.paging import HEIGHT, WIDTH
from tests.workspace.archives import saved_bytes

AWKWARD = "<b>R&D</b>\x00\x1b\ud800 ]]>"
CLEANED = "<b>R&D</b> ]]>"


@pytest.fixture
def user(workspace):
    return User(workspace, uuid4().hex)


@pytest.fixture
def report(user):
    return MyReport(user)


def wait(user, function, *arguments):
    return user.start(lambda job: function(job, *arguments)).result.result(120)


def png(across=60, down=40):
    pixels = np.random.default_rng(0).integers(0, 256, (down, across), np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def picture(content=None, **more):
    return read_item({"kind": "picture", "png": content or png(), "width": 300} | more)


def fill(report):
    report.retitle(AWKWARD)
    report.add_heading(AWKWARD)
    report.add_paragraph(f"{AWKWARD}\n\nSecond")
    origin = CardOrigin(data=AWKWARD, model="“CART”", rows="all")
    report.add_table(AWKWARD, [["Field", AWKWARD], ["age", "0.5"]], [origin])
    report.add_once(picture(title=AWKWARD, alt=AWKWARD))
    report.add(read_item({"kind": "text", "text": f"if\n  {AWKWARD}", "code": True}))
    return report.document()


def texts(report):
    return [item.text for item in report.document().items]


def test_items_are_moved_written_and_removed_by_their_owner_alone(report, workspace):
    first, second, third = map(report.add_paragraph, "abc")
    report.move(third, first)
    report.write(second, "B")
    report.add_heading("  ")
    assert texts(report) == ["c", "a", "B"]

    other = MyReport(User(workspace, "someone else"))
    other.remove(first)
    for attempt in (lambda: other.write(first, "x"), lambda: other.move(first, None)):
        with pytest.raises(InputError, match="no longer in your report"):
            attempt()
    report.remove(third)
    assert texts(report) == ["a", "B"]


def test_a_snapshot_is_added_once_and_cannot_be_rewritten(report):
    assert [report.add_once(picture()) for _ in range(2)] == [True, False]
    assert report.add_once(picture(png(61)))
    with pytest.raises(InputError, match="cannot be changed"):
        report.write(report.ids()[0], "x")


def test_the_same_content_gives_the_same_bytes(report, workspace):
    document = fill(report)
    assert fill(MyReport(User(workspace, uuid4().hex))).to_bytes() == document.to_bytes()
    assert ReportDocument.from_bytes(document.to_bytes()) == document
    with pytest.raises(InputError, match="damaged"):
        ReportDocument.from_bytes(document.to_bytes()[:-9])


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"kind": "picture", "png": b"<svg/>"}, "must be a PNG"),
        ({"kind": "picture", "png": png()[:200]}, "damaged"),
        ({"kind": "picture", "png": png()[:16] + b"\0\1\0\0" * 2 + png()[24:]}, "pixels"),
        ({"kind": "picture", "png": png() + bytes(4 * 2**20)}, "at most 4 MB"),
        ({"kind": "table", "rows": [[{}], [{}, {}]]}, "same number of cells"),
        ({"kind": "table", "rows": []}, "same number of cells"),
        ({"kind": "table", "rows": [[{}] * 201] * 100}, "at most 20,000 cells"),
        ({"kind": "paragraph", "text": "x" * 10_001}, "at most 10,000 characters"),
        ({"kind": "film"}, "cannot be added"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_item_is_refused_with_its_cause(report, given, cause):
    with pytest.raises(InputError, match=cause):
        report.add_once(read_item(given | {"width": 300}))
    assert not report.items()


def test_a_full_report_refuses_more_and_keeps_what_it_has(report, workspace, monkeypatch):
    monkeypatch.setattr(editing, "MAX_PICTURES_BYTES", 1_000)
    with pytest.raises(InputError, match="MB of pictures"):
        report.add_once(picture())
    for _ in range(MAX_ITEMS):
        report.add_heading("x")
    with pytest.raises(InputError, match=f"at most {MAX_ITEMS} items"):
        report.add_heading("x")
    assert len(report.document().items) == MAX_ITEMS

    monkeypatch.setattr(quotas, "STORAGE_BYTES", 100)
    with pytest.raises(InputError, match="of storage"):
        MyReport(User(workspace, f"{quotas.STUDENT}1")).add_paragraph("x" * 200)


def test_origins_name_each_models_own_data_and_rows(user):
    def upload(name, rows):
        path = user.workspace.uploads / f"{uuid4().hex}.csv"
        example_frame(rows).to_csv(path, index=False)
        return wait(user, Uploads(user.datasets).read, path, name)

    def fit(seed, recipe=()):
        source = data.source.but(partition=Partition(test=40, seed=seed), recipe=recipe)
        run = Run(source=source, method="linear", target="spend", inputs=("age",))
        return wait(user, user.board.fit, data.id, run)

    data = upload("first.csv", 100)
    plain, imputed = fit(7), fit(8, (StepSpec(step="impute"),))
    plain, later = user.board.rename(plain.id, "Mine"), upload("later.csv", 50)
    assert origin_lines([model_origin(user, plain)]) == [
        "Data: first.csv (100 rows), with the target spend. Model: “Mine” (Linear regression). "
        "Rows: training and test rows (60/40 split, seed 7)."
    ]
    assert "after the recipe" in model_origin(user, imputed).data
    sealed = model_origin(user, plain.but(run=plain.run.but(sealed=True)))
    assert sealed.rows.startswith("training rows, with the test rows sealed")
    assert "cost 3" in with_settings(sealed, Profit(cost=3)).settings
    for rows, words in [
        (None, "judged on the test rows (60/40 split, seed 7)"),
        ("train", "judged on the training rows (60/40 split, seed 7)"),
        (later.id, "those of later.csv (50 rows)"),
    ]:
        judged, apart = compared_origins(user, [plain, imputed], [plain], rows)
        assert (judged.rows, apart.rows) == (words, "training and test rows (60/40 split, seed 8)")


def test_the_word_file_has_real_styles_tables_and_alt_text(report):
    file = docx.Document(io.BytesIO(docx_file(fill(report), AWKWARD)))
    styled = [(own.style.name, own.text) for own in file.paragraphs]
    leading = [(style, CLEANED) for style in ("Title", "Subtitle", "Heading 1", "Normal")]
    assert styled[:5] == [*leading, ("Normal", "Second")]
    assert ("Small Print", f"Data: {CLEANED}. Model: “CART”. Rows: all.") in styled
    assert ("Code", f"if\n  {CLEANED}") in styled
    cells = [[cell.text for cell in row.cells] for row in file.tables[0].rows]
    assert cells == [["Field", CLEANED], ["age", "0.5"]]
    assert file.inline_shapes[0]._inline.docPr.get("descr") == CLEANED


def test_a_wide_table_and_a_tall_picture_are_cut_to_the_page_and_lose_nothing(report):
    rows = [[name, *(f"{name}{at}.123" for at in range(40))] for name in "abc"]
    report.add_table("Wide", rows)
    report.add_once(picture(png(100, 700), width=900))
    file = docx.Document(io.BytesIO(docx_file(report.document())))
    assert len(file.tables) > 2
    for place, row in enumerate(rows):
        parts = [[cell.text for cell in table.rows[place].cells] for table in file.tables]
        assert {part[0] for part in parts} == {row[0]}
        assert [text for part in parts for text in part[1:]] == row[1:]
    for table in file.tables:
        assert sum(column.width for column in table.columns) <= Pt(WIDTH + 1)
    shapes = list(file.inline_shapes)
    assert all(shape.width <= Pt(WIDTH) and shape.height <= Pt(HEIGHT) for shape in shapes)
    assert sum(shape.height / shape.width for shape in shapes) == pytest.approx(7, rel=1e-3)


def test_the_web_page_keeps_text_as_text_and_needs_nothing_else(report):
    document = fill(report)
    page = html_file(document, AWKWARD).decode()
    for html, times in ((page, 11), (str(body_html(document)), 9)):
        assert html.count("&lt;b&gt;R&amp;D&lt;/b&gt;") == times
        assert not re.search(r"<b>|<script|<button|<link|src=\"(?!data:)", html)


def opened(user, content, tmp_path):
    (path := tmp_path / "work.chalkfit").write_bytes(content)
    wait(user, lambda job: open_archive(user, job, path))
    return MyReport(user).document()


def test_a_workspace_file_adds_its_report_to_the_owners(user, report, workspace, tmp_path):
    without, document = saved_bytes(user), fill(report)
    content = saved_bytes(user)
    assert opened(User(workspace, uuid4().hex), content, tmp_path) == document
    assert opened(user, content, tmp_path) == opened(user, without, tmp_path) == document

    other = User(workspace, uuid4().hex)
    MyReport(other).add_paragraph("Mine")
    mine, title, *rest = opened(other, content, tmp_path).items
    assert (mine.text, title.text, tuple(rest)) == ("Mine", CLEANED, document.items)


def test_a_workspace_file_with_a_damaged_picture_changes_nothing(user, report, tmp_path):
    file = io.BytesIO(saved_bytes(user))
    items = [{"kind": "heading", "text": "x"}, picture(png()[:200]).model_dump(mode="json")]
    with zipfile.ZipFile(file, "a") as packed:
        packed.writestr(MY_REPORT, json.dumps({"items": items}))
    with pytest.raises(InputError, match="picture in the report is damaged"):
        opened(user, file.getvalue(), tmp_path)
    assert not report.items()
