"""The Playground: draw a data set, and watch classifiers take it on."""

from analytics.teaching.questions import LearnStep
from components.lesson.learn_tab.stage import stage
from components.shell.page import Page, Query, heading
from components.widgets import Children, Html

STEP = LearnStep(
    play="Playground",
    title="Draw a data set",
    text="Every method learns from the same solid points, its **training rows**. Its score is the "
    "share of **new rows** that it gets right, with that of its training rows in brackets. "
    "The line is its **boundary** between the colours, and a deeper colour means that it is surer.",
    task="Choose one of the Add buttons, and drag across any picture to paint points. Can you draw "
    "something that only one method gets right?",
    settings={"shape": "Ring"},
)


def layout(page: Page, _: Query) -> Children:
    return [heading(page), Html(stage([STEP]))]


PAGE = Page(
    path="/playground",
    title="Playground",
    summary="Draw points, and see up to six classifiers' boundaries side by side.",
    layout=layout,
    order=7,
    icon="brush",
)
