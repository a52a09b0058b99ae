"""The teacher's form for one question, and how each of its boxes is read."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import html

from analytics.base.method import ANY_TARGET
from analytics.classroom import holdout
from analytics.classroom.homework.records import KINDS, MAX_POINTS, Goal, HomeworkQuestion
from analytics.compose.registry import method_class, method_keys
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.numerals import AMOUNT, Quantity, read_number, read_whole
from components.forms.inputs import labelled, multi_select, select, text_box
from components.widgets import Children, button, confirm_button, icon, note
from pages.homework.common import model_text, stacked

RIGHT = "*"  # before a right choice
PER_CENT = Quantity(percent="points")
SOLUTION = "Students see it, beside their own key, once the solutions show."


def box_id(part: Any, question: Any = "") -> dict[str, Any]:
    """A box of a question, or with no question, of the assignment itself."""
    return {"homework-box": part, "question": question}


def line(part: str, question: str, value: Any, blank: str = "") -> Children:
    return text_box(box_id(part, question), value, blank, debounce=True)


def lines(part: str, question: str, value: str, blank: str = "") -> Children:
    return dbc.Textarea(
        id=box_id(part, question), value=value, placeholder=blank, size="sm", debounce=True,
        submit_on_enter=False,
    )  # fmt: skip


def question_card(number: int, question: HomeworkQuestion, profile: Profile) -> Children:
    id = question.id
    tools = [
        html.Label([line("points", id, question.points), "points"], className="points"),
        *(
            button(
                icon(f"arrow-{way}"), {"homework-move": way, "question": id}, title=f"Move {way}"
            )
            for way in ("up", "down")
        ),
        confirm_button("Remove", {"homework-remove": id}, f"Remove question {number}?"),
    ]
    wording = "Anything to add (optional)" if question.goal else "Question"
    parts = [
        html.Header([html.H2(f"{number}. {KINDS[question.kind]}"), *tools]),
        *(_goal_form(id, question.goal, profile) if question.goal else ()),
        stacked(wording, "", lines("text", id, question.text)),
    ]
    if question.kind == "choice":
        marked = (RIGHT * (at in question.right) + text for at, text in enumerate(question.choices))
        box = lines("choices", id, "\n".join(marked), f"{RIGHT}The right one\nA wrong one")
        parts.append(
            stacked(f"Choices, one on each line. Put {RIGHT} before any that is right", "", box)
        )
    if question.run:
        whose = "Your own try: " if question.goal else "The model: "
        opening = button("Open it", {"homework-model": id}, "link")
        parts.append(note([whose, model_text(question), ". ", opening]))
    if question.figure and not question.is_label:
        wider = line("tolerance", id, 100 * question.tolerance or None, "the digits shown")
        help = "An answer must be right to the last digit that the student's page shows, or within this."
        parts.append(labelled("Also accept within (%)", help, wider))
    parts.append(stacked("Solution", SOLUTION, lines("solution", id, question.solution)))
    return html.Section(parts, className="card homework-question", key=id)


def first_goal(profile: Profile, target: str | None) -> Goal:
    targets = profile.targets(ANY_TARGET)
    if not targets:
        raise InputError("This data has no field that a model could predict.")
    target = target if target in targets else targets[0]
    return Goal.parse(
        {"target": target, "metric": holdout.metrics_for(profile.summaries[str(target)])[0]}
    )


def changed(
    question: HomeworkQuestion, part: str, value: Any, profile: Profile
) -> HomeworkQuestion:
    """The question, with what one of its boxes now holds."""
    changes: dict[str, Any]
    if part in ("text", "solution"):
        changes = {part: (value or "").strip()}
    elif part == "points":
        if not 0 <= (points := read_number(value or "", "Points", AMOUNT)) <= MAX_POINTS:
            raise InputError(f"A question can have from 0 to {MAX_POINTS:,} points.")
        changes = {part: points}
    elif part == "tolerance":
        changes = {part: read_share(value, "The tolerance")}
    elif part == "choices":
        typed = [text for text in map(str.strip, (value or "").splitlines()) if text.strip(RIGHT)]
        right = [place for place, text in enumerate(typed) if text.startswith(RIGHT)]
        changes = {part: [text.removeprefix(RIGHT).strip() for text in typed], "right": right}
    else:
        assert question.goal
        goal = _changed_goal(question.goal, part, value, profile)
        changes = {
            "goal": goal,
            "run": question.run if goal.target == question.goal.target else None,
        }
    return HomeworkQuestion.parse(dict(question) | changes)


def read_share(text: str | None, title: str) -> float:
    """A box of per cent, in which a blank is none."""
    if not 0 <= (per_cent := read_number((text or "").strip() or "0", title, PER_CENT)) <= 100:
        raise InputError(f"{title} must be from 0 to 100%.")
    return per_cent / 100


def _goal_form(id: str, goal: Goal, profile: Profile) -> list[Children]:
    summary = profile.summaries.get(goal.target)
    metrics = holdout.metrics_for(summary) if summary else [goal.metric]
    methods = {
        method.key: method.title
        for method in map(method_class, method_keys())
        if method.purpose == "predict" and summary and summary.target_kind in method.targets
    }
    fields = [name for name in profile.summaries if name != goal.target]
    bound = None if goal.bound is None else goal.show(goal.bound)
    return [
        note(
            f"{holdout.HELD_OUT:.0%} of the rows are kept from every student, and judge their models."
        ),
        html.Div(
            [
                labelled(
                    "Target",
                    "",
                    select(box_id("target", id), profile.targets(ANY_TARGET), goal.target),
                ),
                labelled("Metric", "", select(box_id("metric", id), metrics, goal.metric)),
                labelled("Score to reach", "", line("bound", id, bound)),
                labelled("Most inputs", "", line("max_inputs", id, goal.max_inputs, "no limit")),
                labelled(
                    "Methods",
                    "",
                    multi_select(box_id("methods", id), methods, goal.methods, "any"),
                    stacked=True,
                ),
                labelled(
                    "Forbidden fields",
                    "",
                    multi_select(box_id("without", id), fields, goal.without, "none"),
                    stacked=True,
                ),
            ],
            className="inline-form",
        ),
    ]


def _changed_goal(goal: Goal, part: str, value: Any, profile: Profile) -> Goal:
    if part == "target":
        return goal if value == goal.target else first_goal(profile, value)
    if part == "metric":
        return (
            goal if value == goal.metric else Goal.parse(dict(goal) | {part: value, "bound": None})
        )
    if part == "bound":
        value = read_number(value or "", "The score to reach")
        if goal.metric == "Accuracy" and value > 1:  # 85 can only mean 85%
            value /= 100
        if holdout.METRICS[goal.metric].better == "higher" and value > 1:
            raise InputError(
                f"{goal.metric} is at most {goal.show(1)}, so no model could reach that."
            )
    elif part == "max_inputs":
        value = read_whole(value, "Most inputs", 1) if (value or "").strip() else None
    return Goal.parse(dict(goal) | {part: value})
