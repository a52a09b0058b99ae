"""What happens as a Build tab's settings change, and how they become a Run."""

from collections.abc import Iterable, Mapping
from typing import Any

from dash import Input, Output, State, callback, no_update, set_props

from analytics.base.method import Method
from analytics.compose.registry import method_class
from analytics.compose.run import Run
from analytics.dataset.profile import Profile
from analytics.errors import Choice, InputError
from analytics.workspace.desk import Desk
from analytics.workspace.records import SavedData
from analytics.workspace.tasks import forewarn
from components.controls import Context
from components.forms import controls, form, read_form
from components.markup import Html
from components.opening import default_inputs, input_choices, memory_key
from components.report import block_html
from components.server import desk
from components.site import Children, redraw
from components.waiting import follow

SETTINGS: dict[str, Any] = {
    name: f"build-{name}" for name in ("method", "target", "inputs", "seed", "split")
} | {"options": controls("build")}


def shape_of(
    method: type[Method], target: str | None, inputs: list[str], options: Mapping[str, Any]
) -> dict[str, Any]:
    """The settings on which the choices in the form depend."""
    parents = [options.get(of) for name in method.model_fields if (of := method.hint(name).of)]
    return {"method": method.key, "target": target, "inputs": inputs, "parents": parents}


def data_of(mine: Desk, place: dict[str, str]) -> SavedData:
    data = mine.shelf.get(place["data"])
    return data.but(source=mine.board.get(place["model"]).run.source) if place["model"] else data


def run_of(data: SavedData, profile: Profile, chosen: dict[str, Any]) -> Run:
    method = method_class(chosen["method"])
    if not str(chosen["seed"]).strip().isdecimal():
        raise InputError(f"The seed must be a whole number from 0 up, not “{chosen['seed']}”.")
    target = chosen["target"] if method.targets and chosen["target"] else None
    wanted = set(chosen["inputs"] or ())
    inputs = [name for name in input_choices(profile, target) if name in wanted]
    # A Run that names no inputs never takes the data set's target for one.
    usual = inputs == default_inputs(profile, method, target) and profile.target not in inputs
    return Run(
        source=data.source,
        method=method.key,
        target=target,
        inputs=None if usual else tuple(inputs),
        options=read_form("build", method),
        seed=int(chosen["seed"]),
        split=chosen["split"] or None,
    )


def take_choice(mine: Desk, data: SavedData, run: Run, choice: Choice) -> Run:
    """`run` with the change that a question's or a notice's button stands for, shown in the form."""
    method = method_class(run.method)
    if not choice.options.keys() <= method.model_fields.keys():
        raise InputError(f"That button was for another method than {method.title}. Fit again.")
    run = run.but(options=run.options | choice.options, split=choice.split or run.split)
    if choice.keep_na is not None:
        run = run.but(source=run.source.but(keep_na=choice.keep_na))
        mine.shelf.change(
            data.id, lambda now: now.but(source=now.source.but(keep_na=choice.keep_na))
        )
    profile = mine.shelf.profile(data.but(source=run.source))
    inputs = default_inputs(profile, method, run.target) if run.inputs is None else run.inputs
    options = form("build", method, run.options, Context(profile, run.target, inputs))
    set_props("build-options", {"children": options})
    if choice.split:
        set_props("build-split", {"value": choice.split})
        set_props("build-more", {"open": True})
    return run


@callback(
    Output("build-shape", "data"),
    inputs={"chosen": {name: Input(id, "value") for name, id in SETTINGS.items()}},
    state={"place": State("build-place", "data"), "shape": State("build-shape", "data")},
    prevent_initial_call=True,
)
def settings_changed(chosen: dict[str, Any], place: dict[str, str], shape: dict[str, Any]) -> Any:
    """Save the form, and redraw whichever parts of it depend on what changed."""
    mine, method = desk(), method_class(chosen["method"])
    target, inputs = chosen["target"] or None, chosen["inputs"] or []
    profile = mine.shelf.profile(data_of(mine, place))
    name = memory_key(place["page"], place["data"])
    saved = mine.recall(name, {})
    options = saved.get("options", {})
    if same_method := method.key == shape["method"]:
        options[method.key] = read_form("build", method)
    else:
        former = read_form("build", method_class(shape["method"]))
        kept = {key: it for key, it in former.items() if _carries_over(method, key)}
        options[method.key] = options.get(method.key, {}) | kept
        suitable = profile.targets(method.targets)
        target = target if target in suitable else profile.propose_target(method.targets)
        _offer("build-target", suitable, target)
        set_props("build-target-row", {"hidden": not method.targets})
    if target != shape["target"]:
        if target and same_method and method.purpose == "predict" and not place["model"]:
            profile = mine.shelf.profile(
                mine.shelf.edit_fields(place["data"], {target: {"role": "target"}})
            )
            redraw(page=False)
        inputs = default_inputs(profile, method, target)
        _offer("build-inputs", input_choices(profile, target), inputs)

    own_inputs = None if inputs == default_inputs(profile, method, target) else inputs
    news = {
        "target": target,
        "data_target": profile.target,
        "inputs": own_inputs,
        "options": options,
    }
    mine.remember(name, saved | chosen | news)
    if (new_shape := shape_of(method, target, inputs, options[method.key])) == shape:
        return no_update
    set_props(
        "build-options",
        {"children": form("build", method, options[method.key], Context(profile, target, inputs))},
    )
    return new_shape


def _carries_over(method: type[Method], option: str) -> bool:
    """To a new method: the fields named, and whatever sets the periods that forecasts are judged on."""
    if option not in method.model_fields or option == "forms":
        return False
    return method.hint(option).widget == "field" or method.purpose == "forecast"


def _offer(id: str, names: Iterable[str], value: Any) -> None:
    set_props(id, {"options": [{"value": name, "label": name} for name in names], "value": value})


@callback(
    Output("build-inputs", "value"),
    Output("build-pick", "value"),
    Input("build-pick", "value"),
    State("build-shape", "data"),
    State("build-place", "data"),
    prevent_initial_call=True,
)
def pick_inputs(pick: str, shape: dict[str, Any], place: dict[str, str]) -> tuple[Any, Any]:
    if not pick:
        return no_update, no_update
    mine = desk()
    profile = mine.shelf.profile(data_of(mine, place))
    choices = input_choices(profile, shape["target"])
    suggested = default_inputs(profile, method_class(shape["method"]), shape["target"])
    fixed = {"suggested": suggested, "all": choices, "none": []}
    wanted = fixed[pick] if pick in fixed else _kept(mine, pick)
    return [name for name in choices if name in wanted], ""


def _kept(mine: Desk, id: str) -> set[str]:
    """A model's inputs, less those that its selection left out."""
    excluded = mine.board.report(id).tables.get("Excluded fields")
    return set(mine.board.get(id).inputs) - set(() if excluded is None else excluded.index)


@callback(
    Output("build-cautions", "children"), Input("build-shape", "data"), State("build-place", "data")
)
def warn_before_fitting(shape: dict[str, Any], place: dict[str, str]) -> Children:
    mine = desk()
    if method_class(shape["method"]).purpose != "predict" or not shape["target"]:
        return None
    source = data_of(mine, place).source
    run = Run(source=source, method=shape["method"], target=shape["target"], inputs=shape["inputs"])
    job = mine.start(lambda job: mine.compute(job, place["data"], forewarn, run))
    return follow(job, lambda notices: Html([block_html(it) for it in notices]), quiet=True)
