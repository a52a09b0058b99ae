"""The shapes that a picture is drawn with, in the units of its axes. `drawing.js` draws them."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike

# A number is a place in the palette, where class 0 is blue and class 1 orange.
Colour = int | Literal["ink", "muted", "faint", "paper", "accent", "good", "bad"]


@dataclass(frozen=True, kw_only=True)
class Mark:
    """Where a mark takes arrays, a single number stands for them all."""

    colour: Colour | ArrayLike = "ink"  # Dots, Segments and Boxes also take one for each
    opacity: float | ArrayLike = 1.0  # likewise
    glide: bool = False  # it moves smoothly from where it was in the last picture


@dataclass(frozen=True)
class Dots(Mark):
    """Each colour of the palette has its own symbol, for those who cannot tell them apart."""

    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    size: float | ArrayLike = 1.0
    hollow: bool | ArrayLike = False
    symbol: Literal["circle", "diamond", "square", "triangle"] | None = None


@dataclass(frozen=True)
class Polyline(Mark):
    """NaN lifts the pen."""

    x: ArrayLike
    y: ArrayLike
    _: KW_ONLY
    width: float = 2.0
    dashed: bool = False


@dataclass(frozen=True)
class Area(Mark):
    """A filled polygon."""

    x: ArrayLike
    y: ArrayLike


@dataclass(frozen=True)
class Segments(Mark):
    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    _: KW_ONLY
    width: float | ArrayLike = 1.5
    dashed: bool = False
    arrow: bool = False


@dataclass(frozen=True)
class Boxes(Mark):
    """Filled rectangles, by their opposite corners: bars, cells and nodes."""

    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    _: KW_ONLY
    outline: Colour | None = None


@dataclass(frozen=True)
class Label(Mark):
    """It is moved to stay within its panel, and left out if it would cover an earlier label."""

    x: float
    y: float
    text: str  # it may have several lines
    _: KW_ONLY
    side: Literal["centre", "left", "right", "above", "below"] = "centre"  # of the point
    bold: bool = False
    backed: bool = False  # it hides what lies behind it
    room: float | None = None  # the most width that it may take, in units of x


@dataclass(frozen=True)
class Shading(Mark):
    """A grid of values over a rectangle, with its first row at the bottom.

    From -1 to 1, they run from blue through clear to orange. Or they are places in the palette.
    """

    values: ArrayLike
    x0: float
    y0: float
    x1: float
    y1: float
    _: KW_ONLY
    categories: bool = False
    opacity: float = 0.4


@dataclass(frozen=True)
class Handle(Mark):
    """A knob that the student drags, to set options of the play to its position.

    Within an option that holds tuples, a place is written as in "centres.2.0".
    """

    x: float
    y: float
    name: str
    _: KW_ONLY
    sets_x: str | None = None
    sets_y: str | None = None


@dataclass(frozen=True)
class Hotspot(Mark):
    """An invisible button over part of a drawing, which sets options of the play."""

    x0: float
    y0: float
    x1: float
    y1: float
    name: str
    sets: dict[str, Any]
