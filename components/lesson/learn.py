"""A lesson's Learn tab: the idea, and something to play with once the student has made a guess."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html

from analytics.teaching.catalogue import Guess, Teaching, lessons
from analytics.teaching.playing import play_class
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.forms.inputs import select_options
from components.report.report import blocks_html
from components.server.context import current_user
from components.shell.progress import show_job
from components.widgets import Children, Html, alert, on_change

CHART_HEIGHT = 260  # so that the controls and all their pictures fit a laptop's screen
LESSON = State("play-lesson", "data")
PLAY = (LESSON, State("play-choice", "value"))


def learn_tab(teaching: Teaching) -> Children:
    text = html.Article(dcc.Markdown(teaching.text, mathjax=True), className="card prose")
    if not teaching.play:
        return text
    titles = [guess.title for guess in teaching.play]
    choices = select_options(dict(enumerate(titles)))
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


def _chosen_play(slug: str, choice: int) -> Guess:
    return lessons(current_user().workspace.home)[slug].play[choice]


@callback(Output("play-body", "children"), Input("play-choice", "value"), LESSON)
def ask_question(choice: int, slug: str) -> Children:
    guess = _chosen_play(slug, choice)
    options = select_options(dict(enumerate(guess.choices, 1)))
    question = [
        html.Legend(f"Guess first. {guess.question}"),
        dbc.RadioItems(options, id="play-guess", inline=True),
    ]
    return html.Div([html.Fieldset(question), html.Div(id="play-stage")], key=str(choice))


@on_change("play-guess", *PLAY, output="play-stage")
def show_play_form(guessed: int | None, slug: str, choice: int) -> Children:
    if not guessed:
        return None
    guess = _chosen_play(slug, choice)
    right = guessed == guess.right
    verdict = "Yes." if right else f"The answer is “{guess.choices[guess.right - 1]}”."
    return [
        alert(f"{verdict} {guess.because}", "success" if right else "warning"),
        html.Div(form("play", play_class(guess.play), {}, FormContext()), className="inline-form"),
        html.Div(id="play-picture"),
    ]


@callback(Output("play-picture", "children"), Input(form_controls("play"), "value"), *PLAY)
def show_play(_: Any, slug: str, choice: int) -> Children:
    kind = play_class(_chosen_play(slug, choice).play)
    play = kind.parse(read_form("play", kind))
    job = current_user().start(lambda job: job.call(play.show), slot="play")
    return show_job(job, lambda blocks: Html(blocks_html(blocks, CHART_HEIGHT)))
