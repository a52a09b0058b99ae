"""Draws a play in a worker, as the JSON that the browser reads."""

from base64 import b64encode
from dataclasses import is_dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from pydantic_core import to_json

from analytics.teaching.stage.marks import Mark, Shading
from analytics.teaching.stage.pictures import Film, Picture
from analytics.teaching.stage.play import play_class
from analytics.teaching.stage.point_plays import PointPlay
from analytics.validation import Checked


class FrameRequest(Checked):
    play: str
    settings: dict[str, Any] = {}
    frame: int | None = 0  # -1 is the last, and None asks for them all


def draw_frames(request: FrameRequest) -> bytes:
    play = play_class(request.play).nearest(request.settings)
    drawn = play.draw()
    film = Film(1, lambda _: drawn) if isinstance(drawn, Picture) else drawn
    wanted = range(film.length)
    if request.frame is not None:
        place = wanted[-1] if request.frame < 0 else min(request.frame, wanted[-1])
        wanted = range(place, place + 1)
    pictures = [plain(film.frame(place)) for place in wanted]
    _drop_repeats(pictures)
    answer = {
        "frames": dict(zip(wanted, pictures, strict=True)),
        "length": film.length,
        "per_second": film.per_second,
        "settings": play.resolved(),
        "source": play.about() if isinstance(play, PointPlay) else play.source,
    }
    return to_json(answer, inf_nan_mode="null")


def plain(value: Any) -> Any:
    """Pictures and their parts as dicts, lists and numbers."""
    if isinstance(value, np.ndarray | np.generic):
        return (value.round(4) if value.dtype.kind == "f" else value).tolist()
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if not is_dataclass(value):
        return value
    parts = dict(vars(value))
    if isinstance(value, Mark):
        parts["kind"] = type(value).__name__
    if isinstance(value, Shading):
        parts |= _as_bytes(value)
    return plain(
        {name: part for name, part in parts.items() if part is not None and part is not False}
    )


def _drop_repeats(pictures: list[dict[str, Any]]) -> None:
    """Put None for each mark that is the same as in the frame before, as the points usually are."""
    for later, earlier in pairwise(reversed(pictures)):
        for panel, former in zip(later["panels"], earlier["panels"], strict=False):
            for place, (mark, was) in enumerate(zip(panel["marks"], former["marks"], strict=False)):
                if mark == was:
                    panel["marks"][place] = None


def _as_bytes(shading: Shading) -> dict[str, Any]:
    values = np.asarray(shading.values)
    levels = values if shading.categories else np.rint(127 * values.clip(-1, 1))
    return {"values": b64encode(levels.astype(np.int8).tobytes()).decode(), "rows": len(values)}
