"""A whole report as one value, to download, hand in or carry in a workspace file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from pydantic import Field, ValidationError

from analytics.compose.run import Spec
from analytics.errors import InputError
from analytics.workspace.my_report.items import ReportItem, Title

MAX_ITEMS = 200
UNTITLED = "My report"


class ReportDocument(Spec):
    title: Title = UNTITLED
    items: tuple[ReportItem, ...] = Field(default=(), max_length=MAX_ITEMS)

    def to_bytes(self) -> bytes:
        """JSON. The same content gives the same bytes, even once a field has been added."""
        return self.model_dump_json(exclude_defaults=True).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with refusing("This is not a Chalkfit report, or it is damaged."):
            return cls.model_validate_json(content)


@contextmanager
def refusing(otherwise: str) -> Iterator[None]:
    """Turn a failed validation into the sentence of the check that failed, if it has one."""
    try:
        yield
    except ValidationError as error:
        cause = error.errors()[0].get("ctx", {}).get("error")
        raise InputError(str(cause) if isinstance(cause, InputError) else otherwise) from None
