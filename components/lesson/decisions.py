"""The two questions about acting on a classifier, which need more than the model to answer."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from dash import State, html, remount

from analytics.base.method import CLASSES
from analytics.base.options import Options, option
from analytics.base.report import Block
from analytics.compose.decisions.call_list import CallList
from analytics.compose.decisions.cutoff import MoveCutoff
from analytics.export.call_lists import ListedFile, call_list_blocks, call_list_file
from analytics.export.tables import FORMATS
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from analytics.storage.tables import load_table
from analytics.workspace.comparisons.cutoffs import present_cutoff, try_cutoffs
from analytics.workspace.my_report.origins import model_origin, with_settings
from analytics.workspace.practice import Practice
from analytics.workspace.user import User
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.forms.inputs import names_by_id, select
from components.server.context import current_user
from components.shell.downloads import offer_download
from components.shell.page import SHOWN_ENTRY
from components.shell.progress import draw_blocks, show_job, with_origins
from components.widgets import Children, button, icon, on_click, toolbar

TEST_ROWS = "test"


class CallListForm(CallList):
    __doc__ = CallList.__doc__

    rows: str = option(
        TEST_ROWS,
        "From",
        "Test rows show what such a list really earns. For new rows, upload them on the Data page.",
        widget="choice",
    )

    def file(self, user: User, entry: Entry) -> ListedFile | None:
        if self.rows == TEST_ROWS:
            return None
        hash = user.datasets.get(self.rows).source.data
        missing = user.datasets.get(entry.data_id).missing_words
        load = partial(load_table, user.workspace.table(hash))
        return ListedFile(load, missing, hash == entry.run.source.data)


class DecisionQuestion(NamedTuple):
    options: type[Options]
    controls: Callable[[Entry], Children]
    answer: Callable[[Entry, Any], Children]


def decision_questions(entry: Entry) -> dict[str, DecisionQuestion]:
    """By title."""
    if entry.kind not in CLASSES or entry.run.build().purpose != "predict":
        return {}
    return {
        MoveCutoff.title: DecisionQuestion(MoveCutoff, _cutoff_controls, _show_cutoffs),
        CallList.title: DecisionQuestion(CallListForm, _list_controls, _show_list),
    }


def _cutoff_controls(entry: Entry) -> Children:
    cutoff = entry.run.options.get("cutoff")
    if cutoff is None:
        user = current_user()
        saved = user.board.saved_predictions(entry.id)
        cutoff = user.foreground("Finding the cut-off").call(present_cutoff, saved)
    return form("probe", MoveCutoff, {} if cutoff is None else {"cutoff": cutoff}, FormContext())


def _show_cutoffs(entry: Entry, question: MoveCutoff) -> Children:
    user = current_user()

    def answer(job: Job) -> list[Block]:
        user.board.cross_validate(job, entry.id)
        blocks = job.call(try_cutoffs, question, user.board.saved_predictions(entry.id))
        Practice(user).record_question(entry, question, blocks)
        return blocks

    return show_job(user.start(answer, slot="probe"), draw_blocks, "Cross-validating")


def _list_controls(entry: Entry) -> Children:
    datasets = current_user().datasets
    has_test = any("test" in score.values for score in entry.scores)
    files = names_by_id(datasets.all())
    choices = {TEST_ROWS: "The test rows"} if has_test else {}
    choices |= {id: f"File: {files[id]}" for id in (entry.data_id, *files)}
    context = FormContext(datasets.stored_profile(entry.data_id), choices={"rows": choices})
    return form("probe", CallListForm, {}, context, flat=True)


def _show_list(entry: Entry, question: CallListForm) -> Children:
    user = current_user()
    asked = _plain(question), question.file(user, entry)

    def draw(blocks: list[Block]) -> Children:
        Practice(user).record_question(entry, question, blocks)
        download = toolbar(
            button([icon("download"), " Download the list"], "calls-download"),
            html.Label(["as", select("calls-format", FORMATS, ".csv")]),
        )
        offer = html.Div([download, html.Div(id="calls-file")], className="mt-2")
        origin = model_origin(user, entry, None if question.rows == TEST_ROWS else question.rows)
        return [with_origins(draw_blocks(blocks), with_settings(origin, asked[0])), remount(offer)]

    job = user.start(
        lambda job: user.board.ask(job, entry.id, call_list_blocks, *asked), slot="probe"
    )
    return show_job(job, draw)


def _plain(question: CallListForm) -> CallList:
    """Without the form's own class, which a worker would have to import Dash for."""
    return CallList(**question.model_dump(exclude={"rows"}))


@on_click(
    "calls-download",
    State("calls-format", "value"),
    State(form_controls("probe"), "value"),
    SHOWN_ENTRY,
    output="calls-file",
)
def download_list(suffix: str, _: Any, id: str) -> Children:
    user = current_user()
    question = CallListForm.parse(CallListForm.in_use(read_form("probe", CallListForm)))
    asked = _plain(question), question.file(user, user.board.get(id)), suffix
    return offer_download(
        f"call list{suffix}",
        lambda job: user.board.ask(job, id, job.downloading(call_list_file), *asked),
    )
