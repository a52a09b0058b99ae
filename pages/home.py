from dash import dcc, html

from analytics.workspace.practice import Attempt, Practice
from components.lesson.practise import teaching_for
from components.server.flask_app import current_user
from components.shell.samples import sample_button, sample_cards
from components.shell.site import Children, Page, Query, icon, pages
from components.shell.upload import drop_zone


def layout(page: Page, query: Query) -> Children:
    hero = [
        html.H1("Learn predictive modelling by doing it"),
        html.P(
            "Bring a data file, fit trees, regressions and more, and compare them side by side. "
            "You get the textbook's tables, and what they mean in plain words."
        ),
        sample_button(
            "churn", "/trees", [icon("play-fill"), " Use a sample"], "btn btn-primary btn-lg"
        ),
    ]
    attempts = {id: Attempt(**saved) for id, saved in Practice(current_user()).progress().items()}
    solved = {id: attempt for id, attempt in attempts.items() if attempt.solved}
    return [
        html.Section([html.Div(hero), drop_zone()], className="hero"),
        html.H2("Your first five minutes"),
        html.Div(_first_steps(), className="first-steps"),
        html.H2("Lessons"),
        html.Div(
            [_lesson(it, solved) for it in pages().values() if it.group == "lessons"],
            className="tiles",
        ),
        html.H2("Samples"),
        sample_cards("/data"),
    ]


def _first_steps() -> list[Children]:
    mine = current_user()
    methods = {entry.run.method for entry in mine.board.all()}
    steps = [
        (
            "Choose data",
            "Upload a file or take a sample, and check the target.",
            "/data",
            mine.datasets.current,
        ),
        ("Fit a tree", "Press Fit model, and read its first split.", "/trees", "cart" in methods),
        (
            "Fit a second model",
            "Logistic regression, on the same rows.",
            "/logistic",
            len(methods) > 1,
        ),
        (
            "Compare them",
            "Which does better on the test rows?",
            "/board",
            len(methods) > 1 and mine.recall("board"),
        ),
    ]
    return [
        dcc.Link(
            [
                html.Strong([icon("check-circle-fill" if done else f"{number}-circle"), title]),
                html.Span(advice),
            ],
            href=path,
            className="tile",
        )
        for number, (title, advice, path, done) in enumerate(steps, 1)
    ]


def _lesson(page: Page, solved: dict[str, Attempt]) -> Children:
    words: list[Children] = [html.Strong(f"{page.order}. {page.title}"), html.Span(page.summary)]
    if (teaching := teaching_for(page)) and (
        done := [solved[exercise.id] for exercise in teaching.exercise if exercise.id in solved]
    ):
        total, helped = len(teaching.exercise), sum(not attempt.is_unaided for attempt in done)
        words += [
            html.Progress(value=str(len(done)), max=str(total)),
            html.Small(
                f"{len(done)} of {total} exercises done" + f", {helped} with help" * bool(helped)
            ),
        ]
    return dcc.Link(words, href=page.path, className="tile")


PAGE = Page("/", "Home", "", layout, "start", 0, "house")
