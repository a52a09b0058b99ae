"""The home page: first steps, the lessons with their progress, and the samples."""

from dash import html

from analytics.workspace.practice import Attempt, Practice
from components.lesson.practise import teaching_for
from components.server.context import current_user
from components.shell.page import LessonPage, Page, Query, lesson_pages
from components.shell.samples import sample_button, sample_cards
from components.shell.uploads import drop_zone
from components.widgets import Children, icon, tile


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
            [_lesson_tile(page, solved) for page in lesson_pages().values()], className="tiles"
        ),
        html.H2("Samples"),
        sample_cards(),
    ]


def _first_steps() -> list[Children]:
    user = current_user()
    methods = {entry.run.method for entry in user.board.all()}
    has_data, has_two = user.datasets.current, len(methods) > 1
    has_compared = has_two and user.setting("board")
    steps = [
        ("Choose data", "Upload a file or take a sample, and check the target.", "/data", has_data),
        ("Fit a tree", "Press Fit model, and read its first split.", "/trees", "cart" in methods),
        ("Fit a second model", "Logistic regression, on the same rows.", "/logistic", has_two),
        ("Compare them", "Which does better on the test rows?", "/board", has_compared),
    ]
    return [
        tile(path, [icon("check-circle-fill" if done else f"{number}-circle"), title], advice)
        for number, (title, advice, path, done) in enumerate(steps, 1)
    ]


def _lesson_tile(page: LessonPage, solved: dict[str, Attempt]) -> Children:
    progress = []
    exercises = teaching.exercise if (teaching := teaching_for(page)) else []
    if done := [solved[exercise.id] for exercise in exercises if exercise.id in solved]:
        total, helped = len(exercises), sum(not attempt.is_unaided for attempt in done)
        text = f"{len(done)} of {total} exercises done" + f", {helped} with help" * bool(helped)
        progress = [html.Progress(value=str(len(done)), max=str(total)), html.Small(text)]
    return tile(page.path, f"{page.order}. {page.title}", page.summary, *progress)


PAGE = Page(path="/", title="Home", summary="", layout=layout, order=0, icon="house")
