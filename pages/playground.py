"""The Playground: draw a data set, and watch classifiers take it on."""

from analytics.teaching.questions import LearnStep
from components.lesson.learn_tab.stage import stage
from components.shell.page import Page, Query, heading
from components.widgets import Children, Html

STEP = LearnStep(
    play="Playground",
    title="Draw a data set",
    text="Every method learns from the same solid points. Its score is its accuracy on **new rows** "
    "that it has not seen, and in brackets on its training rows. "
    "The line is its boundary, and deeper colour means that it is surer.",
    task="Choose Add, and drag across any picture to paint points. Can you draw something that only "
    "one method gets right?",
    settings={"shape": "Ring"},
)


def layout(page: Page, _: Query) -> Children:
    return [heading(page), Html(stage([STEP]))]


PAGE = Page(
    path="/playground",
    title="Playground",
    summary="Draw points, and see up to six classifiers' boundaries side by side.",
    layout=layout,
    order=5,
    icon="brush",
)
