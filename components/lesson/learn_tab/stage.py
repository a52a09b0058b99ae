"""The stage's HTML. It holds every step's words and controls; the script shows one step's at a time."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import htpy as h

from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.teaching.questions import LearnStep, Scene
from analytics.teaching.stage.play import play_class
from analytics.teaching.stage.point_plays import MAX_POINTS, PointPlay
from components.lesson.learn_tab.asking import ask_the_room
from components.lesson.learn_tab.controls import control, data_controls, tools
from components.report.cards import ADD, FILL, SAVE
from components.report.markup import PALETTE, icon_button, icon_html
from components.report.tables import as_json
from components.server.context import current_user
from components.shell.page import LessonPage

KEYS = (
    "Arrow keys move a pointer, and Enter uses the chosen tool there. "
    "With Move, Enter picks up the nearest point, and then puts it down."
)


def stage(steps: Sequence[LearnStep], lesson: LessonPage | None = None) -> h.Node:
    """In a lesson, the last step leads on to its Build tab."""
    user, scenes = (
        current_user(),
        [step.model_dump(include={*Scene.model_fields}) for step in steps],
    )
    data, profile = user.datasets.current, None
    with suppress(InputError):  # a broken recipe is reported where it can be mended
        profile = user.datasets.profile(data) if data else None
    # The browser keeps what the student did under this key, so a changed lesson starts afresh.
    key = hashlib.sha256(repr((user.owner, steps)).encode()).hexdigest()[:16]
    script = {
        "key": key,
        "scenes": scenes,
        "path": lesson and lesson.path,
        "data": data and data.key,
    }
    titles = (
        h.button(type="button", data_go=str(index), aria_label=f"{index + 1} {step.title}")[
            h.b[index + 1], h.span[step.title]
        ]
        for index, step in enumerate(steps)
    )
    words = (
        _words(step, index, profile, is_last=index == len(steps) - 1)
        for index, step in enumerate(steps)
    )
    return h.chalk_stage(data_script=as_json(script | {"most": MAX_POINTS}))[
        h.nav(".step-list", aria_label="Steps", hidden=len(steps) == 1)[titles],
        h.div(".step-words")[words, _onward(lesson) if lesson else None],
        h.pre(".step-code", hidden=True, tabindex="0", aria_label="The textbook version"),
        h.figure(".block.scene")[
            h.figcaption[h.span, h.span(".tools")[SAVE, ADD, FILL]],
            _picture(),
            h.div(".stage-controls")[
                _transport(),
                (_controls(step, index) for index, step in enumerate(steps)),
            ],
            h.div(".stage-controls.lower")[
                (_tools(step, index) for index, step in enumerate(steps)),
                h.div(".control.toggles.ends")[
                    _button([icon_html("code-slash"), " Show the code"], "code"),
                    _button([icon_html("arrow-counterclockwise"), " Reset"], "reset"),
                ],
            ],
        ],
    ]


def still_picture(scene: Scene) -> h.Node:
    """Its caption is only for screen readers, as it may say too much."""
    return _picture(data_scene=scene.model_dump_json(), class_="still")


def _picture(**attributes: Any) -> h.Node:
    return h.chalk_picture(data_palette=" ".join(PALETTE), data_keys=KEYS, **attributes)[
        h.dl(".readings-strip"),
        h.div(".panels"),
        h.p(".caption")[h.span(role="status"), " ", h.small],
    ]


def _words(step: LearnStep, index: int, profile: Profile | None, *, is_last: bool) -> h.Node:
    play = play_class(step.play)
    play.parse(step.settings)  # so that a mistake in a lesson file shows at once
    choices = step.shuffled(current_user().owner)
    guess = h.div(".guess", role="group", aria_labelledby=f"question-{index}")[
        h.p(id=f"question-{index}")[h.b["Predict. "], step.question],
        (h.button(type="button", data_guess=choice)[choice] for choice in choices),
    ]
    why = h.div(".why", hidden=True, tabindex="-1")[
        (_verdict(step, choice) for choice in choices),
        bool(choices) and h.p(data_guessed="")[_answer(step)],
        h.p[_with_terms(step.because)],
    ]
    return h.section(data_step=str(index), hidden=True)[
        h.h2[step.title],
        bool(step.text) and h.p(".intro")[_with_terms(step.text)],
        bool(choices) and [guess, ask_the_room(step)],
        bool(step.task) and h.p(".try")[h.b["Try. "], _with_terms(step.task)],
        bool(step.because) and [_button("Show why", "why", "quiet"), why],
        issubclass(play, PointPlay)
        and h.details(".stage-data", open=is_last)[
            h.summary["Change the data"], data_controls(play, profile)
        ],
    ]


def _verdict(step: LearnStep, choice: str) -> h.Node:
    if step.is_right(choice):
        return h.p(".right", data_guessed=choice)[h.b["Yes. "], step.reply_to(choice)]
    return h.p(".wrong", data_guessed=choice)[
        h.b["No. "], step.reply_to(choice), " ", _answer(step)
    ]


def _answer(step: LearnStep) -> h.Node:
    return h.strong[f"The answer is “{step.choices[step.right - 1]}”."]


def _with_terms(text: str) -> h.Node:
    """A term between double asterisks is bold."""
    return [h.strong[part] if index % 2 else part for index, part in enumerate(text.split("**"))]


def _controls(step: LearnStep, index: int) -> h.Node:
    play = play_class(step.play)
    names = play.controls() if step.controls is None else step.controls
    return h.div(data_step=str(index), hidden=True)[(control(play, name) for name in names)]


def _tools(step: LearnStep, index: int) -> h.Node:
    play = play_class(step.play)
    return issubclass(play, PointPlay) and h.div(data_step=str(index), hidden=True)[tools(play)]


def _transport() -> h.Node:
    return h.div(".control.toggles.transport", role="group", aria_label="Playback", hidden=True)[
        _button([icon_html("play-fill"), h.span["Play"]], "play"),
        icon_button("skip-start-fill", "One frame back", data_do="earlier"),
        icon_button("skip-end-fill", "One frame on", data_do="later"),
        h.input(type="range", min="0", aria_label="Frame", data_scrub=True),
    ]


def _onward(lesson: LessonPage) -> h.Node:
    return h.footer[
        _button([icon_html("arrow-left"), " Back"], "back", "quiet"),
        _button(["Next ", icon_html("arrow-right")], "next", "primary"),
        _button("Open in Build" if lesson.methods else "Open the audit", "build", "primary"),
    ]


def _button(label: h.Node, action: str, tone: str = "") -> h.Node:
    return h.button(class_=tone and f"btn btn-sm btn-{tone}", type="button", data_do=action)[label]
