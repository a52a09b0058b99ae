"""One owner's report as it is saved: a row for each item, and settings for the title and order."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any
from uuid import uuid4

from pydantic import TypeAdapter

from analytics.errors import InputError
from analytics.workspace.my_report.document import (
    MAX_ITEMS,
    MAX_PICTURES_BYTES,
    MAX_TEXT_BYTES,
    UNTITLED,
    ReportDocument,
    refusing,
)
from analytics.workspace.my_report.items import (
    CardOrigin,
    PictureSnapshot,
    ReportItem,
    Snapshot,
    Writing,
)
from analytics.workspace.owned import OwnedWork
from analytics.workspace.user import User

TITLE, ORDER = "report-title", "report-order"  # the names of settings
GONE = "That item is no longer in your report. Perhaps it was removed in another tab."
NOT_AN_ITEM = "That cannot be added to a report."


@cache
def _items() -> TypeAdapter[ReportItem]:
    return TypeAdapter(ReportItem)


def read_item(given: bytes | Mapping[str, Any]) -> ReportItem:
    """From JSON, or from its fields by name."""
    with refusing(NOT_AN_ITEM):
        if isinstance(given, bytes):
            return _items().validate_json(given)
        return _items().validate_python(given)


class MyReport(OwnedWork):
    def __init__(self, user: User) -> None:
        super().__init__(user.workspace, user.owner)

    @property
    def title(self) -> str:
        """As typed, so it may be blank."""
        return str(self.setting(TITLE, ""))

    def ids(self) -> list[str]:
        return list(self.setting(ORDER, []))

    def items(self) -> dict[str, ReportItem]:
        """By id, in order."""
        with self.store.transaction():
            rows = self.query("SELECT id, record, picture FROM report_items WHERE owner=?")
            order = self.ids()
        found = {id: _stored_item(record, picture) for id, record, picture in rows}
        return {id: found[id] for id in order}

    def item(self, id: str) -> ReportItem:
        sql = "SELECT record, picture FROM report_items WHERE owner=? AND id=?"
        if not (rows := self.query(sql, id)):
            raise InputError(GONE)
        return _stored_item(*rows[0])

    def document(self) -> ReportDocument:
        """The report as it now stands, without the headings and paragraphs that are still blank."""
        items = self.items().values()
        written = (item for item in items if not isinstance(item, Writing) or item.text.strip())
        return ReportDocument(title=self.title.strip() or UNTITLED, items=tuple(written))

    def add(self, item: ReportItem, before: str | None = None) -> str:
        """Add an item, at the end or before another, and give its id."""
        with self._within_limits():
            self._place(id := self._insert(item), before)
        return id

    def add_heading(self, text: str) -> str:
        return self.add(read_item({"kind": "heading", "text": text}))

    def add_paragraph(self, text: str) -> str:
        return self.add(read_item({"kind": "paragraph", "text": text}))

    def add_table(
        self, title: str, rows: Sequence[Sequence[str]], origins: Sequence[CardOrigin] = ()
    ) -> str:
        """The first row names the columns, and the first column names the rows."""
        cells = [[{"text": text, "left": not at} for at, text in enumerate(row)] for row in rows]
        table = {"kind": "table", "title": title, "rows": cells, "head_columns": 1}
        return self.add(read_item(table | {"origins": origins}))

    def add_once(self, snapshot: Snapshot) -> bool:
        """Add a card unless the report has that very one. Gives whether it was added."""
        if isinstance(snapshot, PictureSnapshot) and len(self.ids()) < MAX_ITEMS:  # else refused
            snapshot = snapshot.compacted()
        sql = "SELECT 1 FROM report_items WHERE owner=? AND record=? AND picture IS ?"
        with self.store.transaction():
            return not self.query(sql, *_columns(snapshot)) and bool(self.add(snapshot))

    def append(self, other: ReportDocument) -> None:
        """Add another report's items after these, unless they are all here in that order already."""
        with self._within_limits():
            own, items = self.document(), other.items
            is_held = any(
                own.items[at : at + len(items)] == items for at in range(len(own.items) + 1)
            )
            if other.title not in (UNTITLED, own.title):
                if not own.items and own.title == UNTITLED:
                    self.retitle(other.title)
                elif not is_held and len(self.ids()) + len(items) < MAX_ITEMS:
                    self.add_heading(other.title)
            if not is_held:
                self.save_setting(ORDER, [*self.ids(), *map(self._insert, items)])

    def retitle(self, title: str) -> None:
        with refusing("A title must be text."):
            self.save_setting(TITLE, ReportDocument.model_validate({"title": title}).title)

    def write(self, id: str, text: str) -> None:
        with self._within_limits():
            if not isinstance(item := self.item(id), Writing):
                raise InputError("A snapshot cannot be changed. Write a paragraph beside it.")
            record, _ = _columns(read_item({"kind": item.kind, "text": text}))
            self.query("UPDATE report_items SET record=?2 WHERE owner=?1 AND id=?3", record, id)

    def move(self, id: str, before: str | None) -> None:
        """Name the neighbour, not the place, so that an item added in another tab keeps its own."""
        with self.store.transaction():
            if id not in self.ids():
                raise InputError(GONE)
            self._place(id, before)

    def remove(self, *ids: str) -> None:
        def delete() -> None:
            removed = {*ids} & {*self.ids()}
            for id in removed:
                self.query("DELETE FROM report_items WHERE owner=? AND id=?", id)
            self.save_setting(ORDER, [own for own in self.ids() if own not in removed])

        self.workspace.delete(delete)

    def _insert(self, item: ReportItem) -> str:
        self.store.insert("report_items", id := uuid4().hex, self.owner, *_columns(item))
        return id

    def _place(self, id: str, before: str | None) -> None:
        order = [own for own in self.ids() if own != id]
        order.insert(order.index(before) if before in order else len(order), id)
        self.save_setting(ORDER, order)

    @contextmanager
    def _within_limits(self) -> Iterator[None]:
        """A transaction that is undone if it leaves the report with too much."""
        sql = (
            "SELECT count(*), total(length(picture)), total(length(record)) "
            "FROM report_items WHERE owner=?"
        )
        with self.within_quota():
            yield
            [(items, pictures, text)] = self.query(sql)
            limits = {
                f"{MAX_ITEMS} items": items > MAX_ITEMS,
                f"{MAX_PICTURES_BYTES >> 20} MB of pictures": pictures > MAX_PICTURES_BYTES,
                f"{MAX_TEXT_BYTES >> 20} MB of text and tables": text > MAX_TEXT_BYTES,
            }
            for limit, is_passed in limits.items():
                if is_passed:
                    raise InputError(
                        f"A report holds at most {limit}. Remove something from My report first."
                    )


def _columns(item: ReportItem) -> tuple[str, bytes | None]:
    record = item.model_dump_json(exclude={"png"}, exclude_defaults=True)
    return record, item.png if isinstance(item, PictureSnapshot) else None


def _stored_item(record: str, picture: bytes | None) -> ReportItem:
    return read_item(json.loads(record) | ({"png": picture} if picture else {}))
