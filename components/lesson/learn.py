"""A lesson's Learn tab: the idea, and something to play with once the student has made a guess."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html

from analytics.teaching.catalogue import Guess, Teaching, lessons
from analytics.teaching.playing import play_class
from components.forms.controls import Context
from components.forms.form import controls, form, read_form
from components.report.markup import Html
from components.report.report import blocks_html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, alert

CHART_HEIGHT = 260  # so that the controls and all their pictures fit a laptop's screen
PLAY = (State("play-lesson", "data"), State("play-choice", "value"))


def learn_tab(teaching: Teaching) -> Children:
    text = html.Article(dcc.Markdown(teaching.text, mathjax=True), className="card prose")
    if not teaching.play:
        return text
    titles = [guess.title for guess in teaching.play]
    choices: Any = [{"label": title, "value": place} for place, title in enumerate(titles)]
    play = [
        dcc.Store(id="play-lesson", data=teaching.slug),
        html.H2(f"Play: {titles[0]}", hidden=len(titles) > 1),
        html.Div(
            dbc.RadioItems(choices, 0, id="play-choice", inputClassName="btn-check", inline=True),
            hidden=len(titles) == 1,
        ),
        html.Div(id="play-body"),
    ]
    return html.Div([text, html.Section(play, className="card play")], className="learn")


def _guess(slug: str, choice: int) -> Guess:
    return lessons(current_user().workspace.home)[slug].play[choice]


@callback(
    Output("play-body", "children"), Input("play-choice", "value"), State("play-lesson", "data")
)
def ask_for_a_guess(choice: int, slug: str) -> Children:
    guess = _guess(slug, choice)
    options: Any = [{"label": text, "value": place} for place, text in enumerate(guess.choices, 1)]
    question = [
        html.Legend(f"Guess first. {guess.question}"),
        dbc.RadioItems(options, id="play-guess", inline=True),
    ]
    return html.Div([html.Fieldset(question), html.Div(id="play-stage")], key=str(choice))


@callback(
    Output("play-stage", "children"), Input("play-guess", "value"), *PLAY, prevent_initial_call=True
)
def open_the_play(guessed: int | None, slug: str, choice: int) -> Children:
    if not guessed:
        return None
    guess = _guess(slug, choice)
    right = guessed == guess.right
    verdict = "Yes." if right else f"The answer is “{guess.choices[guess.right - 1]}”."
    return [
        alert(f"{verdict} {guess.because}", "success" if right else "warning"),
        html.Div(form("play", play_class(guess.play), {}, Context()), className="inline-form"),
        html.Div(id="play-picture"),
    ]


@callback(Output("play-picture", "children"), Input(controls("play"), "value"), *PLAY)
def show_the_play(_: Any, slug: str, choice: int) -> Children:
    kind = play_class(_guess(slug, choice).play)
    play = kind.parse(read_form("play", kind))
    job = current_user().start(lambda job: job.call(play.show), slot="play")
    return follow(job, lambda blocks: Html(blocks_html(blocks, CHART_HEIGHT)))
