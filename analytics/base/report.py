"""What a model has to say, as plain data. Reports are saved on the board, so fields are only added."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from analytics.companions import drawn
from analytics.errors import Choice
from analytics.words import count

# "fine" has five decimals. "error" is in the target's unit, and keeps three digits however small.
Format = Literal["number", "count", "percent", "p", "fine", "error"]
EXCLUDED_FIELDS = "Excluded fields"  # the title of the table of inputs that a selection left out
# Rows and columns that the pages have renamed. Scripts, lesson files and saved reports have the old.
FORMER_NAMES = {
    "Baseline": "No model",
    "Naive (baseline)": "Naive (no model)",
    "Epochs": "Cycles",
    "Epoch kept": "Cycle kept",
}
_PLAIN_TYPES = frozenset({bool, int, float, str, type(None)})


def plain(value: Any) -> Any:
    """Arrays and their scalars as Python lists and numbers."""
    if type(value) in _PLAIN_TYPES:
        return value
    if isinstance(value, np.ndarray | pd.Series | pd.Index | np.generic):
        if value.dtype.kind in "biuf":
            return value.tolist()
        return str(value) if isinstance(value, np.generic) else plain(list(value))
    if isinstance(value, list | tuple | range):
        return [item if type(item) in _PLAIN_TYPES else plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if value is pd.NA or value is pd.NaT:
        return None
    return value if value is None or isinstance(value, int | float | str) else str(value)


Plain = Annotated[Any, BeforeValidator(plain)]


class Data(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")


class Score(Data):
    """One figure, by part of the data ("train", "cv", "validation", "test"), beside the baseline."""

    name: str
    values: dict[str, float]
    baseline: float | None = None
    format: Format = "number"
    better: Literal["higher", "lower"] | None = None
    folds: list[float] = []  # the figure in each fold, of which "cv" is the mean
    error: float | None = None  # the standard error of that mean
    of_class: str = ""  # of three or more classes, the one that the figure is about


class Notice(Data):
    """Something that happened. It names the field and the next step."""

    type: Literal["notice"] = "notice"
    text: str
    warning: bool = False
    choices: list[Choice] = []  # remedies


class Text(Data):
    type: Literal["text"] = "text"
    text: str
    title: str = ""
    code: bool = False  # keep line breaks and indents, as for rules and equations


class Table(Data):
    type: Literal["table"] = "table"
    title: str
    columns: list[str]
    rows: Plain
    headers: int = 0  # how many leading columns name the rows
    formats: dict[str, Format] = {}
    note: str = ""
    shaded: bool = False  # tint cells by their share of the row, as in a confusion matrix
    captions: dict[str, list[str]] = {}  # by column, a few words to go under each row's figure
    renamed: list[str] = []  # its rows and columns that are in FORMER_NAMES

    @classmethod
    def of(cls, title: str, frame: pd.DataFrame, **settings: Any) -> Self:
        """A named index becomes the row headers; an unnamed one is dropped."""
        names = [name for name in frame.index.names if name is not None]
        columns = [frame.index.get_level_values(name) for name in names]
        columns += [column for _, column in frame.items()]
        return cls(
            title=title,
            columns=[str(name) for name in (*names, *frame.columns)],
            rows=list(zip(*map(plain, columns), strict=True)),
            headers=len(names),
            **settings,
        )

    def frame(self) -> pd.DataFrame:
        table = pd.DataFrame(self.rows, columns=self.columns)
        body = table.iloc[:, self.headers :]
        labels = [table.iloc[:, place] for place in range(self.headers)]
        return body.set_index(labels) if labels else body

    def for_scripts(self) -> pd.DataFrame:
        """The frame, under the names that scripts have always used."""
        former = {name: FORMER_NAMES[name] for name in self.renamed}
        return self.frame().rename(index=former, columns=former) if former else self.frame()


class Series(Data):
    """One layer of a chart. `low` and `high` give a band round a line, else error bars."""

    kind: Literal["line", "step", "points", "bars", "heatmap", "contour"] = "line"
    name: str = ""
    x: Plain
    y: Plain
    z: Plain = None  # the grid of a heat map, a row for each y
    z_range: tuple[float, float] | None = None  # the ends of its scale of colour
    palette: list[str] = []  # if z holds classes' places in the palette, their names
    levels: tuple[float, float, float] | None = None  # draws a contour as lines: first, last, step
    low: Plain = None
    high: Plain = None
    text: Plain = None  # a label for each point or cell, shown on hover
    show_text: bool = False
    colour: int | None = None  # a place in the palette; by default the layer's own place
    guide: bool = False  # a grey dashed reference, such as the baseline
    dashed: bool = False
    faint: bool = False  # a thin grey line, behind those that matter
    size: Plain = None
    symbol: str = "circle"


class Chart(Data):
    type: Literal["chart"] = "chart"
    title: str
    x_title: str = ""
    y_title: str = ""
    series: list[Series]
    note: str = ""
    horizontal: bool = False  # bars and error bars run along x, with the categories down y
    stacked: bool = False
    log: Literal["", "x", "y", "xy"] = ""
    percent: Literal["", "x", "y", "xy"] = ""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    equal_scales: bool = False
    key: bool = True  # a heat map's colour bar
    bare: bool = False  # a low strip with no axes
    wide: bool = False
    compare: bool = False  # the board overlays other models' charts of this title


class View(Data):
    """A picture of its own kind, drawn by the module `<kind>.py` under `components/report/views`."""

    type: Literal["view"] = "view"
    kind: str
    title: str
    data: Plain
    note: str = ""


Block = Annotated[Notice | Text | Table | Chart | View, Field(discriminator="type")]


class Report(Data):
    scores: list[Score] = []
    readings: list[str] = []  # in plain words; the first, one short sentence, leads the page
    notices: list[Notice] = []
    sections: dict[str, list[Block]] = {}
    size: str = ""  # of the model, such as "6 leaves"
    unused: list[str] = []  # inputs that the model left out, whose values change nothing

    def __repr__(self) -> str:
        kinds = Counter(block.type.replace("view", "picture") for block in self.blocks)
        sizes = {"score": len(self.scores)} | kinds
        sizes["notice"] = kinds["notice"] + len(self.notices)
        held = ", ".join(count(size, kind) for kind, size in sizes.items() if size) or "empty"
        return f"<Report: {self.readings[0]} ({held})>" if self.readings else f"<Report: {held}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return drawn("report", self)

    def __add__(self, other: "Report") -> "Report":
        titles = self.sections | other.sections
        return Report(
            size=self.size or other.size,
            unused=self.unused or other.unused,
            scores=self.scores + other.scores,
            readings=self.readings + other.readings,
            notices=self.notices + other.notices,
            sections={
                title: self.sections.get(title, []) + other.sections.get(title, [])
                for title in titles
            },
        )

    @property
    def blocks(self) -> list[Block]:
        return [block for blocks in self.sections.values() for block in blocks]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = (block for block in self.blocks if isinstance(block, Table))
        return {table.title: table.for_scripts() for table in tables}

    @property
    def metrics(self) -> pd.DataFrame:
        """The scores: a row for each, and a column for each part of the rows and the baseline."""
        rows = [score.values | {"baseline": score.baseline} for score in self.scores]
        parts = dict.fromkeys(part for score in self.scores for part in score.values)
        if any(score.baseline is not None for score in self.scores):
            parts["baseline"] = None
        names = pd.Index([score.name for score in self.scores], name="Metric")
        return pd.DataFrame(rows, names, list(parts), dtype=float)

    @property
    def excluded_inputs(self) -> set[str]:
        table = self.tables.get(EXCLUDED_FIELDS)
        return set() if table is None else set(table.index)
