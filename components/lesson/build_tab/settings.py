"""Keeps a lesson's stored state the same as its form on the screen."""

from contextlib import suppress
from typing import Any

from dash import Input, Output, State, callback, no_update, set_props

from analytics.compose.registry import method_class
from analytics.compose.run import Run
from analytics.errors import Choice, InputError
from analytics.jobs.tasks import forewarn
from components.forms.form import form_controls, read_form
from components.forms.inputs import set_choices
from components.lesson.build_tab.panel import data_remark, options_form
from components.lesson.build_tab.result import (
    current_result,
    is_last_attempt,
    no_result,
    stale_warning,
)
from components.lesson.setup import Setup
from components.report.report import block_html
from components.server.context import current_user
from components.shell.navigation import redraw
from components.shell.page import lesson_pages
from components.shell.progress import show_job
from components.widgets import Children, Html

FormValues = dict[str, Any]
SHAPE = State("build-shape", "data")  # see `shape_of`
CONTROLS: dict[str, Any] = {
    name: f"build-{name}" for name in ("method", "target", "inputs", "seed", "split")
} | {"options": form_controls("build")}


def form_dependencies(kind: type[Input] | type[State]) -> dict[str, Any]:
    """The form's controls, as `save_form` needs them. Each is None if no Build tab is open."""
    found = {name: kind(id, "value", allow_optional=True) for name, id in CONTROLS.items()}
    return found | {
        name: State(f"build-{name}", "data", allow_optional=True) for name in ("shape", "entry")
    }


def shape_of(setup: Setup) -> dict[str, Any]:
    """What the form was drawn for. When any of it changes, the form's choices do."""
    method = setup.method
    parents = (method.hint(name).of for name in method.model_fields)
    return {
        "page": setup.saved.path,
        "data": setup.data.id,
        "method": method.key,
        "target": setup.target,
        "inputs": setup.inputs,
        "parents": [setup.options.get(name) for name in parents if name],
    }


def setup_of(shape: dict[str, Any]) -> Setup:
    return Setup.load(current_user(), lesson_pages()[shape["page"]], shape["data"])


def save_form(shown: FormValues) -> Setup:
    """Save what the screen shows, so that it is what gets fitted or sent."""
    shape = shown["shape"]
    setup = setup_of(shape).but(method=shape["method"], seed=shown["seed"], split=shown["split"])
    if setup.method.targets:
        setup = setup.but(target=shape["target"])
    options = read_form("build", setup.method)
    with suppress(InputError):  # a mistyped option is kept as typed
        options = setup.method.parse(options).changed()
    setup = setup.with_options(options).with_inputs(shown["inputs"] or ())
    if shown["method"] != shape["method"]:
        setup = setup.with_method(shown["method"])
    elif shown["target"] and shown["target"] != shape["target"]:
        if setup.method.purpose == "predict" and not setup.settings.source:
            current_user().datasets.edit_fields(
                setup.data.id, {shown["target"]: {"role": "target"}}
            )
            current_user().datasets.choose(setup.data.id)  # another tab may have switched
            redraw(page=False)
        setup = setup.but().with_target(shown["target"])  # a copy reads the new roles
    setup.save()
    return setup


def with_choice(setup: Setup, choice: Choice) -> Setup:
    """Make the change that a question's or a notice's button stands for, in the form too."""
    if not choice.options.keys() <= setup.method.model_fields.keys():
        raise InputError(f"That button was not for {setup.method.title}. Fit again.")
    if choice.keep_na is not None:
        source = setup.data.source.but(keep_na=choice.keep_na)
        if setup.settings.source:
            setup = setup.but(source=source)
        else:
            current_user().datasets.change(setup.data.id, lambda data: data.but(source=source))
    if choice.split:
        setup = setup.but(split=choice.split)
        set_props("build-split", {"value": choice.split})
        set_props("build-more", {"open": True})
    setup = setup.with_options(setup.options | choice.options)
    setup.save()
    _redraw_options(setup)
    return setup


@callback(Output("build-stale", "children"), inputs={"shown": form_dependencies(Input)})
def settings_changed(shown: FormValues) -> Children:
    """Save each edit. It also runs as the form appears, which drops choices that the data now lacks."""
    if not (before := shown["shape"]):
        return no_update
    setup = save_form(shown)
    if (setup.method.key, setup.target) != (before["method"], before["target"]):
        set_choices("build-target", setup.profile.targets(setup.method.targets), setup.target)
        set_choices("build-inputs", list(setup.fields), setup.inputs)
        set_props("build-target-row", {"hidden": not setup.method.targets})
        set_props("build-inputs-row", {"hidden": not setup.method.takes_inputs})
        set_props("build-remark", {"children": data_remark(setup)})
        if not setup.entry and (shown["entry"] or not setup.saved.state.job):
            set_props("build-result", {"children": no_result(setup)})
    if shape_of(setup) != before:
        _redraw_options(setup)
    return _sync_result(setup, shown["entry"])


def _sync_result(setup: Setup, entry_id: str | None) -> Children:
    """Show the lesson's model if the page lacks it, and give any warning that it is out of date."""
    if setup.entry and setup.entry.id != entry_id:
        set_props("build-result", {"children": current_result(setup)})
    elif entry_id and not setup.entry and not is_last_attempt(setup):
        with suppress(InputError):  # it may have been removed from the board
            left = setup.saved.user.board.get(entry_id)
            return stale_warning(setup, left) if left.run.target == setup.target else None
    return stale_warning(setup)


def _redraw_options(setup: Setup) -> None:
    set_props("build-options", {"children": options_form(setup)})
    set_props("build-shape", {"data": shape_of(setup)})


@callback(
    Output("build-inputs", "value"),
    Output("build-pick", "value"),
    Input("build-pick", "value"),
    SHAPE,
    prevent_initial_call=True,
)
def pick_inputs(pick: str, shape: dict[str, Any]) -> tuple[Any, Any]:
    if not pick:
        return no_update, no_update
    setup = setup_of(shape)
    fixed = {"suggested": setup.suggested, "all": list(setup.fields), "none": []}
    wanted = fixed[pick] if pick in fixed else _selected_inputs(pick)
    return [name for name in setup.fields if name in wanted], ""


def _selected_inputs(id: str) -> set[str]:
    """A model's inputs, less those that its selection left out."""
    board = current_user().board
    return set(board.get(id).inputs) - board.report(id).excluded_inputs


@callback(Output("build-cautions", "children"), Input("build-shape", "data"))
def warn_before_fitting(shape: dict[str, Any]) -> Children:
    if method_class(shape["method"]).purpose != "predict" or not shape["target"]:
        return None
    user, data = current_user(), setup_of(shape).data
    run = Run(source=data.source, **{name: shape[name] for name in ("method", "target", "inputs")})
    job = user.start(lambda job: user.compute(job, data.id, forewarn, run))
    return show_job(job, lambda notices: Html(map(block_html, notices)), quiet=True)
