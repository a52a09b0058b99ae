"""What a play gives: a picture made of panels, or a film of such pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from analytics.teaching.stage.code import CodeLines
from analytics.teaching.stage.marks import Colour, Mark


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    title: str = ""
    _: KW_ONLY
    percent: bool = False
    whole: bool = False  # ticks only at whole numbers
    ticks: Sequence[tuple[float, str]] | None = None  # these, in place of round numbers
    # The ticks are written as origin + unit * position, for a field that has been rescaled.
    origin: float = 0.0
    unit: float = 1.0


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]  # later ones lie on top
    _: KW_ONLY
    note: str = ""  # beside the title
    legend: Mapping[str, Colour] = field(default_factory=dict)
    square: bool = False  # a unit is as long on both axes
    bare: bool = False  # a diagram, with no axes drawn
    editable: bool = False  # the student can add, move and erase the play's points in it


@dataclass(frozen=True)
class Picture:
    panels: Sequence[Panel]
    caption: str  # what it now shows, in a sentence or two
    figures: Mapping[str, str] = field(default_factory=dict)  # by name, as they are to be written
    _: KW_ONLY
    layout: str = ""  # a letter for each panel, as in "AAB;AAC"; by default the first is largest
    code: CodeLines | None = None


@dataclass(frozen=True)
class Film:
    """An algorithm as it runs. A drag draws only the frame on show, so frames are drawn on demand."""

    length: int
    frame: Callable[[int], Picture]
    per_second: float = 1.2
