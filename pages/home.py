from dash import dcc, html

from components.samples import sample_button, sample_cards
from components.site import Children, Page, Query, icon, pages
from components.upload import drop_zone


def layout(page: Page, query: Query) -> Children:
    start = [icon("play-fill"), " Use a sample"]
    hero = [
        html.H1("Learn predictive modelling by doing it"),
        html.P(
            "Bring a data file, fit trees, regressions and more, and compare them side by side. "
            "Chalkfit shows the tables that the textbooks use, and says in plain words what they mean."
        ),
        sample_button("churn", "/trees", start, "btn btn-primary btn-lg"),
    ]
    lessons = [
        dcc.Link(
            [html.Strong(f"{it.order}. {it.title}"), html.Span(it.summary)],
            href=it.path,
            className="tile",
        )
        for it in pages().values()
        if it.group == "lessons"
    ]
    return [
        html.Section([html.Div(hero), drop_zone()], className="hero"),
        html.H2("Lessons"),
        html.Div(lessons, className="tiles"),
        html.H2("Samples"),
        sample_cards("/data"),
    ]


PAGE = Page("/", "Home", "", layout, "start", 0, "house")
