"""A live question's HTML: the teacher's tally, and a student's ballot. `live.js` keeps both fresh."""

from collections.abc import Sequence

import htpy as h

from analytics.classroom.classes import Classroom
from analytics.classroom.polls import (
    LETTERS,
    LONGEST_ANSWER,
    AnswerGroup,
    Poll,
    Polls,
    median_answer,
    projected,
    unscreened,
)
from analytics.words import count, number, with_minus
from components.report.markup import icon_button, icon_html
from components.server.heartbeat import is_present

ROUNDS_SHOWN = 3
PROBLEM = h.p(".poll-problem", role="alert")  # the script writes in it


def tally_html(polls: Polls, rounds: Sequence[Poll]) -> h.Node:
    """The last of a question's rounds, with the shares of those before it. It names nobody."""
    poll, groups = rounds[-1], polls.tally(rounds)
    totals = [sum(group.votes[place] for group in groups) for place in range(len(rounds))]
    earlier = [place for place, total in enumerate(totals[:-1]) if total][1 - ROUNDS_SHOWN :]
    places = [*earlier, len(rounds) - 1] if poll.is_shown else []
    bars = groups if poll.asked.choices else projected(poll, groups)
    return h.div(".tally", data_poll=poll.id, data_series=poll.series, data_state=poll.state)[
        h.h2[poll.asked.question],
        _turnout(polls.room, poll, totals[-1], len(rounds)),
        # Above the bars, the buttons stay under the pointer as bars come and go.
        _controls(poll, 0 if poll.asked.choices else unscreened(poll, groups)),
        h.ol(".poll-bars")[(_bar(poll, group, totals, places) for group in bars)],
        h.p(".poll-rest")[not poll.asked.choices and _rest(poll, groups, bars)],
        PROBLEM,
    ]


def _turnout(room: Classroom, poll: Poll, answered: int, round_number: int) -> h.Node:
    headline, details = f"Closed, with {count(answered, 'answer')}", [room.record.name]
    if poll.state == "open":
        here = [is_present(student.id) for student in room.students()]
        headline = f"{answered} of {len(here)} {'has' if answered == 1 else 'have'} answered"
        if not all(here):
            details.append(f"{sum(here)} here")
    if round_number > 1:
        details.append(f"round {round_number}")
    return h.p(".turnout")[h.strong[headline], h.span[" · ".join(details)]]


def _bar(poll: Poll, group: AnswerGroup, totals: Sequence[int], places: Sequence[int]) -> h.Node:
    def share(place: int) -> h.Node:
        votes = group.votes[place]
        part = votes / max(totals[place], 1)
        return h.div(class_={"share": True, "earlier": place != places[-1]})[
            h.small[len(places) > 1 and f"Round {place + 1}"],
            h.span(".track")[h.span(style=f"width:{part:.1%}")],
            h.span(".amount")[f"{part:.0%} ", h.small[f"({votes})"]],
        ]

    is_right = poll.state == "revealed" and poll.asked.is_right(group.label)
    strike = icon_button("x-lg", "Remove this answer", data_action="strike", value=group.key)
    return h.li(class_={"right": is_right}, data_key=group.key)[
        h.div(".answer")[
            _choice(group.key, group.label, is_right)
            if poll.asked.choices
            else [h.bdi[group.label], strike]
        ],
        h.div(".shares")[map(share, places)],
    ]


def _choice(letter: str, text: str, is_right: bool) -> h.Node:
    tick = h.i(".bi.bi-check-circle-fill", role="img", aria_label="The right choice")
    return [h.b(".letter")[letter], h.span[text, is_right and [" ", tick]]]


def _rest(poll: Poll, groups: Sequence[AnswerGroup], bars: Sequence[AnswerGroup]) -> str:
    """What the bars of free answers leave out."""
    if not poll.is_shown:
        return "The answers are hidden until you show them."
    others = sum(group.votes[-1] for group in groups) - sum(group.votes[-1] for group in bars)
    middle = median_answer(groups)
    parts = [
        middle is not None and f"The median is {with_minus(number(middle))}.",
        others and f"{count(others, 'other answer is', 'other answers are')} not shown.",
    ]
    return " ".join(part for part in parts if part)


def _controls(poll: Poll, waiting: int) -> h.Node:
    def button(label: str, action: str, is_on: bool = True) -> h.Node:
        return h.button(".btn.btn-sm.btn-quiet", data_action=action, disabled=not is_on)[label]

    return h.div(".poll-controls")[
        button("Hide answers", "hide") if poll.is_shown else button("Show answers", "show"),
        button("Close", "close", poll.state == "open"),
        bool(poll.asked.right) and button("Reveal", "reveal", poll.state != "revealed"),
        button("Ask again", "again"),
        bool(poll.is_shown and waiting) and button(f"Show {waiting} new", "show"),
    ]


def ballot_html(poll: Poll, answer: str | None) -> h.Node:
    """Until the reveal, nothing in it depends on which choice is right."""
    asked, is_open = poll.asked, poll.state == "open"
    choices = (
        h.button(
            data_action="vote",
            value=choice,
            aria_pressed=str(choice == answer).lower(),
            disabled=not is_open,
        )[_choice(letter, choice, poll.state == "revealed" and asked.is_right(choice))]
        for letter, choice in zip(LETTERS, asked.choices, strict=False)
    )
    box = h.input(
        ".form-control",
        value=answer,
        maxlength=LONGEST_ANSWER,
        placeholder="A number or a few words",
        aria_label="Your answer",
        autocomplete="off",
        enterkeyhint="send",
        disabled=not is_open,
    )
    title = "Your teacher asks" if poll.id == poll.series else "Your teacher asks again"
    return h.section(".ballot", aria_label=title, data_poll=poll.id, data_state=poll.state)[
        h.button(".ballot-fold", title="Fold or unfold" if is_open else "Put away")[
            icon_html("check-circle" if answer else "megaphone"),
            h.b[title],
            h.span[asked.question],
            icon_html("chevron-down" if is_open else "x-lg"),
        ],
        h.div(".ballot-body")[
            h.p(".question")[asked.question],
            h.div(".ballot-choices", role="group", aria_label="Choices")[choices]
            if asked.choices
            else h.form[box, h.button(".btn.btn-primary", disabled=not is_open)["Send"]],
            h.p(".receipt")[_receipt(poll, answer)],
            PROBLEM,
        ],
    ]


def _receipt(poll: Poll, answer: str | None) -> str:
    asked = poll.asked
    if poll.state == "revealed":
        right = f"The answer is {LETTERS[asked.right - 1]}."
        if answer is None:
            return right
        verdict = "Yes." if asked.is_right(answer) else "No."
        return " ".join(filter(None, [verdict, asked.reply_to(answer), right]))
    if answer is None:
        return "Your name is not shown." if poll.state == "open" else "The question has closed."
    given = LETTERS[asked.choices.index(answer)] if asked.choices else f"“{answer}”"
    then = "You can still change it." if poll.state == "open" else "The question has closed."
    return f"You answered {given}. {then}"
