"""What a report is made of. Items are saved and handed in, so fields are only added, with defaults."""

import io
import re
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from analytics.compose.run import Spec
from analytics.errors import InputError

LONGEST_HEADING, LONGEST_PARAGRAPH, LONGEST_TEXT = 200, 10_000, 100_000
MAX_CELLS = 20_000
MAX_PICTURE_BYTES = 4 * 2**20
MAX_PIXELS = 16_000_000  # as in `pictures.js`
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without the control characters that a document cannot hold. Tabs and new lines stay."""
    return NOT_IN_XML.sub("", text.replace("\v", "\n"))  # Word's own line break is pasted as \v


def _checked_text(what: str, most: int, text: Any) -> Any:
    if isinstance(text, str) and len(text) > most:
        raise InputError(f"{what} holds at most {most:,} characters, and this has {len(text):,}.")
    return printable(text) if isinstance(text, str) else text


Title = Annotated[str, BeforeValidator(partial(_checked_text, "A heading", LONGEST_HEADING))]
Prose = Annotated[str, BeforeValidator(partial(_checked_text, "A paragraph", LONGEST_PARAGRAPH))]
CardText = Annotated[str, BeforeValidator(partial(_checked_text, "A card's text", LONGEST_TEXT))]


class ReportHeading(Spec):
    kind: Literal["heading"]
    text: Title = ""


class ReportParagraph(Spec):
    kind: Literal["paragraph"]
    text: Prose = ""


class CardOrigin(Spec):
    """Where a card came from, in words, which outlive the data and the model."""

    data: CardText
    model: CardText = ""
    rows: CardText = ""
    settings: CardText = ""  # of the question that was put to the model


class CardSnapshot(Spec):
    title: CardText = ""
    note: CardText = ""
    origins: tuple[CardOrigin, ...] = Field(
        default=(), max_length=2_000
    )  # one for each model shown


class TextSnapshot(CardSnapshot):
    kind: Literal["text"]
    text: CardText
    code: bool = False  # keep line breaks and indents


class SnapshotCell(Spec):
    text: CardText = ""
    left: bool = False  # words, as against figures
    bold: bool = False
    joined: bool = False  # to the cell on its left, which spans this one
    shade: float = Field(default=0, ge=0, le=1)


class TableSnapshot(CardSnapshot):
    kind: Literal["table"]
    rows: tuple[tuple[SnapshotCell, ...], ...]
    head_rows: int = Field(default=1, ge=0)
    head_columns: int = Field(default=0, ge=0)  # those that name the rows

    @field_validator("rows", mode="before")
    @classmethod
    def _is_small(cls, rows: Any) -> Any:
        """Counted before any cell is read, so that a huge table is refused at once."""
        listed = rows if isinstance(rows, list | tuple) else ()
        cells = sum(len(row) or 1 if isinstance(row, list | tuple) else 1 for row in listed)
        if cells > MAX_CELLS:
            raise InputError(
                f"A table in a report has at most {MAX_CELLS:,} cells, and this has {cells:,}. "
                "Download it as CSV instead."
            )
        return rows

    @model_validator(mode="after")
    def _is_a_grid(self) -> Self:
        if len({len(row) for row in self.rows}) != 1 or not self.rows[0]:
            raise InputError("A table needs the same number of cells, at least one, in every row.")
        return self


class PictureSnapshot(CardSnapshot):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    kind: Literal["picture"]
    png: bytes = Field(repr=False)
    width: float = Field(ge=10, le=100_000)  # in points, at which its type has the usual size
    alt: CardText = ""  # for someone who cannot see it

    @model_validator(mode="after")
    def _is_a_small_png(self) -> Self:
        if len(self.png) > MAX_PICTURE_BYTES:
            raise InputError(f"A picture in a report is at most {MAX_PICTURE_BYTES >> 20} MB.")
        if not self.png.startswith(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"):
            raise InputError("A picture in a report must be a PNG file.")
        if not 0 < self.pixels[0] * self.pixels[1] <= MAX_PIXELS:
            raise InputError(f"A picture in a report has from 1 to {MAX_PIXELS:,} pixels.")
        return self

    @property
    def pixels(self) -> tuple[int, int]:
        """Across and down, from the file's header."""
        return int.from_bytes(self.png[16:20]), int.from_bytes(self.png[20:24])

    def check_pixels(self) -> None:
        """Decode the whole picture. That is slow, so it is done only as one arrives."""
        from PIL import Image

        try:
            Image.open(io.BytesIO(self.png), formats=["PNG"]).verify()
            Image.open(io.BytesIO(self.png), formats=["PNG"]).load()
        except (OSError, SyntaxError, ValueError, IndexError):
            raise InputError("A picture in the report is damaged.") from None

    def compacted(self) -> Self:
        """In 256 colours, which the eye cannot tell from the browser's, at a quarter of the size."""
        from PIL import Image

        self.check_pixels()
        image = Image.open(io.BytesIO(self.png), formats=["PNG"]).convert("RGB")
        image.quantize(256, Image.Quantize.MAXCOVERAGE).save(file := io.BytesIO(), "PNG")
        return self.but(png=min(file.getvalue(), self.png, key=len))


Writing = ReportHeading | ReportParagraph
Snapshot = TextSnapshot | TableSnapshot | PictureSnapshot
ReportItem = Annotated[Writing | Snapshot, Field(discriminator="kind")]
