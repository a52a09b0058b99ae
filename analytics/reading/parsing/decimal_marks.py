"""Decides whether a point or a comma is the decimal mark, where a value such as 3.125 fits both."""

from collections.abc import Collection, Mapping

from analytics.errors import Choice
from analytics.reading.options import Unclear
from analytics.reading.parsing.numbers import MARK_NAMES, OTHER, NumberColumn

FEWEST_CONVINCING = 3  # values, which must also be a tenth of those that they are to settle


def decimal_marks(columns: Mapping[str, NumberColumn], point_is_usual: bool) -> dict[str, str]:
    """Each column's mark: by its own values if they settle it, else by those of the whole file."""
    marks = {
        name: mark for name, column in columns.items() if (mark := _own(column, point_is_usual))
    }
    if doubtful := {name: column for name, column in columns.items() if name not in marks}:
        common = _settled(columns.values(), doubtful.values(), point_is_usual)
        if common is None:
            name, column = next(iter(doubtful.items()))
            raise _question(name, str(column.doubtful[0]))
        marks |= dict.fromkeys(doubtful, common)
    _remark(columns, marks, doubtful, point_is_usual)
    return marks


def suits(column: NumberColumn, mark: str) -> bool:
    """Whether the column is numbers with the mark that the user chose, but for a slip or two."""
    return OTHER[mark] not in column.shown or not _is_convincing(OTHER[mark], [column], ())


def _own(column: NumberColumn, point_is_usual: bool) -> str | None:
    if column.in_doubt:
        return _settled([column], [column], point_is_usual) if column.shown else None
    if len(column.shown) == 2:
        return max(".,", key=lambda mark: len(column.certain(mark)))
    return min(column.shown, default=".")


def _settled(
    columns: Collection[NumberColumn], doubtful: Collection[NumberColumn], point_is_usual: bool
) -> str | None:
    """The mark that `columns` show to be meant in the values in doubt, if they do."""
    shown = {mark for column in columns for mark in column.shown}
    in_doubt = {mark for column in doubtful for mark in column.in_doubt}
    if shown == {"."} and (point_is_usual or in_doubt == shown):
        return "."
    if shown == in_doubt == {","} and not point_is_usual:
        return ","
    # One typed 4,5 must not turn every 3.125 into 3125, so that takes several.
    convincing = [mark for mark in shown if _is_convincing(mark, columns, doubtful)]
    if point_is_usual and in_doubt == {"."}:
        if "," not in convincing:
            return "."
        if not any(column.groups_thousands(",") for column in columns):
            return None  # "1,2" in quotation marks may be a list of answers
    return convincing[0] if len(convincing) == 1 else None


def _is_convincing(
    mark: str, columns: Collection[NumberColumn], doubtful: Collection[NumberColumn]
) -> bool:
    needed = max(FEWEST_CONVINCING, sum(len(column.doubtful) for column in doubtful) / 10)
    for column in columns:
        if mark in column.shown:
            needed -= (certain := len(column.certain(mark)))
            if needed <= 0 or 2 * certain > column.present or column.groups_thousands(mark):
                return True
    return False


def _remark(
    columns: Mapping[str, NumberColumn],
    marks: dict[str, str],
    doubtful: Collection[str],
    point_is_usual: bool,
) -> None:
    """Say so wherever a column's mark is not the one that its file leads one to expect."""
    marked = {name: column for name, column in columns.items() if column.shown | column.in_doubt}
    usual = max(".,", key=[marks[name] for name in marked].count)
    for name, column in marked.items():
        how = f"read with a decimal {MARK_NAMES[marks[name]]}"
        if marks[name] != usual:
            column.remarks.append(f"{how}, unlike other fields.")
        elif name in doubtful and "," in column.in_doubt | {usual}:
            column.remarks.append(f"{how}, as other fields are.")
        elif point_is_usual and usual == ",":
            column.remarks.append(f"{how}.")


def _question(name: str, example: str) -> Unclear:
    whole = example.replace(",", "").replace(".", "")
    return Unclear(
        f"“{example}” in {name} may be {whole} or a thousandth of that. "
        "Choose the decimal mark (decimal: “.” or “,”).",
        [
            Choice(
                label=f"{example} has three decimals"
                if mark in example
                else f"{example} is {whole}",
                options={"decimal": mark},
            )
            for mark in ".,"
        ],
    )
