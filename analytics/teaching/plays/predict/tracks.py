"""A knob that slides along a track within a panel, such as under the curve that it extends."""

from analytics.teaching.stage.marks import Dots, Handle, Mark, Segments


def track(sets: str, name: str, value: float, low: float, high: float, y: float) -> list[Mark]:
    """The triangle stands in for the knob in a still picture."""
    return [
        Segments(low, y, high, y, colour="faint", width=4),
        Dots(value, y, size=1.3, symbol="triangle"),
        Handle(value, y, name, colour="accent", sets_x=sets),
    ]
