"""The teacher's button that puts a step's guess to the room, and the place for its answers."""

import htpy as h

from analytics.classroom.polls import LiveQuestion, Polls
from analytics.teaching.questions import LearnStep
from components.report.markup import icon_html
from components.server.context import visitor, visitors_class


def ask_the_room(step: LearnStep) -> h.Node:
    """If the class is being asked this guess now, as before a reload, its tally comes back."""
    if not visitor().is_teacher or not (room := visitors_class()):
        return None
    asked = LiveQuestion.of(step, visitor().owner)
    poll = Polls(room).current()
    series = poll.series if poll and poll.asked == asked else None
    button = h.button(".btn.btn-sm.btn-quiet", data_do="ask", value=asked.model_dump_json())
    return [
        h.div(".ask-room")[
            button[icon_html("megaphone"), " Ask the room"], h.small[room.record.name]
        ],
        h.chalk_tally(data_room=room.id, data_series=series),
    ]
