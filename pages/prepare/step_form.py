"""One step's generated form, and a live preview of what it would do."""

from contextlib import suppress
from typing import Any

from dash import Input, Output, State, callback, dcc, html, remount, set_props

from analytics.base.report import Report
from analytics.base.step import Step
from analytics.compose.preparation.prepared import name_of_step
from analytics.compose.preparation.previews import effect, profile_before
from analytics.compose.registry import step_class
from analytics.compose.run import StepSpec
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.workspace.model_fields import as_previewed
from analytics.workspace.my_report.origins import data_origin
from analytics.workspace.recipes import CHANGED_ELSEWHERE, RecipeBook, draft_key
from components.forms.form import form_controls, read_form
from components.server.context import current_user
from components.shell.navigation import go_to, redraw
from components.shell.progress import draw_report, show_job, with_origins
from components.shell.recipe import recipe_at_version, recipe_version, step_address
from components.widgets import Children, alert, button, note, on_change, on_click, toolbar
from pages.prepare.explore import show_rows_with
from pages.prepare.step_controls import parents_of, step_controls

# What the Recipe tab shows: the data set, its recipe's version, and the step chosen or being added.
EDITOR = State("recipe-editor", "data")


class OpenStep:
    """The step that is being added or edited, found from the value of `EDITOR`."""

    def __init__(self, editor: dict[str, Any]) -> None:
        self.data = current_user().datasets.get(editor["data"])
        self.book = RecipeBook(current_user(), self.data.id)
        recipe, self.is_new = self.data.source.recipe, editor["chosen"] is None
        self.index = len(recipe) if self.is_new else editor["chosen"]
        if not self.is_new and self.index >= len(recipe):
            raise InputError(CHANGED_ELSEWHERE)
        self.spec = StepSpec(step=str(editor["adding"])) if self.is_new else recipe[self.index]
        self.draft_key = draft_key(self.spec, is_new=self.is_new)

    @property
    def kind(self) -> type[Step]:
        return step_class(self.spec.step)

    def form_values(self) -> dict[str, Any]:
        """The options as the form has them. Hidden options stay as saved."""
        saved = self.spec.options
        known = {name: saved[name] for name in saved if name in self.kind.model_fields}
        return known | read_form("step", self.kind)

    def profile(self, job: Job) -> Profile:
        """The fields that reach this step."""
        data = self.data
        arguments = (data.source, data.source.target, self.index)
        found: Profile = self.book.user.compute(job, data.id, profile_before, *arguments)
        return found


def step_panel(editor: dict[str, Any]) -> Children:
    step = OpenStep(editor)
    try:
        kind = step.kind
    except InputError as error:
        return alert(f"{error} Remove this step, or switch it off.")
    values = step.spec.options | step.book.drafts.get(step.draft_key, {})

    def draw(profile: Profile) -> Children:
        discard = button("Discard changes", "step-discard", hidden=True)
        save = button("Add to recipe" if step.is_new else "Apply", "step-save", "primary")
        state = "new" if step.is_new else "" if step.spec.on else "switched off"
        status = html.Span(state, id="step-state", className="note")
        card = [
            toolbar(html.H2(kind.title), status, discard, save),
            note(kind.__doc__),
            html.Div(step_controls(kind, values, profile), id="step-form"),
            html.Div(id="step-refusal"),
            dcc.Store(id="step-parents", data=parents_of(kind, values)),
        ]
        parts = [html.Div(card, className="card"), html.Div(id="step-effect")]
        return remount(html.Div(parts, className="result"))

    return show_job(current_user().start(step.profile, "step fields"), draw, "Reading")


def keep_draft(editor: dict[str, Any]) -> bool:
    """Save the open form's edits, so that they outlast leaving it. Gives whether there are any."""
    recipe = current_user().datasets.get(editor["data"]).source.recipe
    if editor["version"] != recipe_version(recipe):
        return False  # a late answer from a form that has been applied
    step = OpenStep(editor)
    values, is_edited = step.form_values(), True
    with suppress(InputError):
        is_edited = step.kind.parse(values) != step.spec.build()
    step.book.keep_draft(step.draft_key, values if is_edited else None)
    return is_edited


@callback(
    Output("step-effect", "children"),
    Input(form_controls("step"), "value"),
    Input("step-parents", "data"),
    EDITOR,
)
def preview(_: Any, parents: dict[str, Any], editor: dict[str, Any]) -> Children:
    user, step = current_user(), OpenStep(editor)
    data, index, kind, values = step.data, step.index, step.kind, step.form_values()
    set_props("step-discard", {"hidden": not keep_draft(editor)})
    if (now := parents_of(kind, values)) != parents:
        values |= {
            name: kind.model_fields[name].default for name in now if now[name] != parents[name]
        }
        profile = step.profile(user.foreground("Running the recipe"))
        set_props("step-form", {"children": step_controls(kind, values, profile)})
        set_props("step-parents", {"data": now})
    try:
        options = kind.parse(values).changed()
    except InputError as error:
        return alert(str(error), "info")
    unsaved = True
    with suppress(InputError):  # the saved step may be faulty
        unsaved = step.is_new or step.spec.build().changed() != options
    state = "not saved yet" if unsaved else "" if step.spec.on else "switched off"
    set_props("step-state", {"children": state})
    set_props("step-refusal", {"children": None})
    recipe, edited = data.source.recipe, StepSpec(step=step.spec.step, options=options)
    source = data.source.but(recipe=(*recipe[:index], edited, *recipe[index + 1 :]))

    def try_out(job: Job) -> Report | str:
        try:
            return user.compute(job, data.id, effect, source, data.source.target, index)
        except InputError as error:
            return str(error).removeprefix(f"{name_of_step(index, step.spec)}: " if unsaved else "")

    def show(result: Report | str) -> Children:
        if isinstance(result, str):
            return alert(result, "info" if unsaved else "danger")
        so_far = source.but(recipe=(*recipe[:index], edited))
        origin = data_origin(user, data.id, so_far, "training")
        return with_origins(draw_report(result, id="step-report"), origin)

    return show_job(user.start(try_out, "step"), show, "Trying the step")


@on_change("step-report", EDITOR, prop="event")
def open_word(event: dict[str, str] | None, editor: dict[str, Any]) -> None:
    if event:
        show_rows_with(event["value"], editor["data"])


@on_click("step-save", State(form_controls("step"), "value"), EDITOR, output="step-refusal")
def save(_: Any, editor: dict[str, Any]) -> Children:
    try:
        step = OpenStep(editor)
        data, index = step.data, step.index
        edited = step.spec.but(options=step.kind.parse(step.form_values()).changed())
        if step.is_new:
            profile = current_user().datasets.profile(data)
            index = step.book.add(as_previewed(edited, data.source, profile))
        elif edited != step.spec:
            recipe_at_version(data.id, editor["version"])  # refuses if it changed elsewhere
            step.book.edit(index, edited)
    except InputError as error:
        return alert(str(error))
    step.book.keep_draft(step.draft_key, None)
    return go_to(step_address(index))


@on_click("step-discard", EDITOR)
def discard(editor: dict[str, Any]) -> None:
    step = OpenStep(editor)
    step.book.keep_draft(step.draft_key, None)
    redraw()
