"""A whole report as one value, to download, hand in or carry in a workspace file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from pydantic import Field, ValidationError

from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.workspace.my_report.items import ReportItem, Title

MAX_ITEMS = 200
MAX_PICTURES_BYTES = 20 * 2**20
MAX_TEXT_BYTES = 2 * 2**20  # with the tables, whose cells set the time that a download takes
# As JSON, in which a picture is a third longer and a character takes up to four bytes.
MAX_REPORT_BYTES = 36 * 2**20
JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+(?:"|.?\Z)', re.DOTALL)
UNTITLED = "My report"


class ReportDocument(Spec):
    title: Title = UNTITLED
    items: tuple[ReportItem, ...] = Field(default=(), max_length=MAX_ITEMS)

    def to_bytes(self) -> bytes:
        """JSON. The same content gives the same bytes, even once a field has been added."""
        return self.model_dump_json(exclude_defaults=True).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        if len(content) > MAX_REPORT_BYTES or _has_too_many_cells(content):
            raise InputError("The report is larger than any that Chalkfit saves.")
        with refusing("This is not a Chalkfit report, or it is damaged."):
            return cls.model_validate_json(content)


def _has_too_many_cells(content: bytes) -> bool:
    """Each costs far more memory than its braces, so those are counted first, but not in a text."""
    most = MAX_TEXT_BYTES // len("{},")
    return content.count(b"{") > most and JSON_STRING.sub(b"", content, most).count(b"{") > most


@contextmanager
def refusing(otherwise: str) -> Iterator[None]:
    """Turn a failed validation into the sentence of the check that failed, if it has one."""
    try:
        yield
    except ValidationError as error:
        cause = error.errors()[0].get("ctx", {}).get("error")
        raise InputError(str(cause) if isinstance(cause, InputError) else otherwise) from None
