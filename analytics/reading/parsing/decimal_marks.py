"""Decides whether a point or a comma is the decimal mark, where a value such as 3.125 fits both."""

from collections.abc import Collection, Mapping

from analytics.errors import Choice
from analytics.reading.options import Unclear
from analytics.reading.parsing.numbers import MARK_NAMES, OTHER, NumberColumn

MIN_CONVINCING = 3  # values, which must also be a tenth of those that they are to settle


def decimal_marks(columns: Mapping[str, NumberColumn], point_is_usual: bool) -> dict[str, str]:
    """Each column's mark: by its own values if they settle it, else by those of the whole file."""
    own = {name: _own_mark(column, point_is_usual) for name, column in columns.items()}
    marks = {name: mark for name, mark in own.items() if mark}
    if ambiguous := {name: column for name, column in columns.items() if name not in marks}:
        common = _implied_mark(columns.values(), ambiguous.values(), point_is_usual)
        if common is None:
            name, column = next(iter(ambiguous.items()))
            raise _question(name, str(column.ambiguous[0]))
        marks |= dict.fromkeys(ambiguous, common)
    _add_remarks(columns, marks, ambiguous, point_is_usual)
    return marks


def fits_mark(column: NumberColumn, mark: str) -> bool:
    """Whether the column is numbers with the mark that the user chose, but for a slip or two."""
    return OTHER[mark] not in column.certain or not _is_convincing(OTHER[mark], [column], ())


def _own_mark(column: NumberColumn, point_is_usual: bool) -> str | None:
    if column.uncertain:
        return _implied_mark([column], [column], point_is_usual) if column.certain else None
    if len(column.certain) == 2:
        return max(".,", key=lambda mark: len(column.needing(mark)))
    return min(column.certain, default=".")


def _implied_mark(
    columns: Collection[NumberColumn], ambiguous: Collection[NumberColumn], point_is_usual: bool
) -> str | None:
    """The mark that `columns` show to be meant in the values in doubt, if they do."""
    certain = {mark for column in columns for mark in column.certain}
    uncertain = {mark for column in ambiguous for mark in column.uncertain}
    if certain == {"."} and (point_is_usual or uncertain == certain):
        return "."
    if certain == uncertain == {","} and not point_is_usual:
        return ","
    # One typed 4,5 must not turn every 3.125 into 3125, so that takes several.
    convincing = [mark for mark in certain if _is_convincing(mark, columns, ambiguous)]
    if point_is_usual and uncertain == {"."}:
        if "," not in convincing:
            return "."
        if not any(column.groups_thousands(",") for column in columns):
            return None  # "1,2" in quotation marks may be a list of answers
    return convincing[0] if len(convincing) == 1 else None


def _is_convincing(
    mark: str, columns: Collection[NumberColumn], ambiguous: Collection[NumberColumn]
) -> bool:
    needed = max(MIN_CONVINCING, sum(len(column.ambiguous) for column in ambiguous) / 10)
    for column in columns:
        if mark in column.certain:
            needed -= (n := len(column.needing(mark)))
            if needed <= 0 or 2 * n > column.present or column.groups_thousands(mark):
                return True
    return False


def _add_remarks(
    columns: Mapping[str, NumberColumn],
    marks: dict[str, str],
    ambiguous: Collection[str],
    point_is_usual: bool,
) -> None:
    """Add a remark to each column whose mark is not the one that its file leads one to expect."""
    marked = {name: column for name, column in columns.items() if column.certain | column.uncertain}
    usual = max(".,", key=[marks[name] for name in marked].count)
    for name, column in marked.items():
        how = f"read with a decimal {MARK_NAMES[marks[name]]}"
        if marks[name] != usual:
            column.remarks.append(f"{how}, unlike other fields.")
        elif name in ambiguous and "," in column.uncertain | {usual}:
            column.remarks.append(f"{how}, as other fields are.")
        elif point_is_usual and usual == ",":
            column.remarks.append(f"{how}.")


def _question(name: str, example: str) -> Unclear:
    whole = example.replace(",", "").replace(".", "")
    meanings = {mark: "has three decimals" if mark in example else f"is {whole}" for mark in ".,"}
    return Unclear(
        f"“{example}” in {name} may be {whole} or a thousandth of that. "
        "Choose the decimal mark (decimal: “.” or “,”).",
        [Choice(label=f"{example} {meanings[mark]}", options={"decimal": mark}) for mark in ".,"],
    )
