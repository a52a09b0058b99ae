"""Draws plays as a lesson's steps set them."""

import re

from analytics.teaching.catalogue import lessons
from analytics.teaching.stage.pictures import Picture
from analytics.teaching.stage.play import play_class


def step_play(slug, title, **settings):
    """The play of the lesson's step with this title, after the student has changed `settings`."""
    [step] = [step for step in lessons()[slug].play if step.title == title]
    return play_class(step.play).nearest(step.settings | settings)


def frames(play):
    drawn = play.draw()
    return [drawn] if isinstance(drawn, Picture) else list(map(drawn.frame, range(drawn.length)))


def figure(picture, name):
    """The number that a picture shows under this name. A percentage stays in points."""
    text = picture.figures[name].replace(",", "").replace("−", "-")
    return float(re.search(r"-?\d+\.?\d*", text)[0])
