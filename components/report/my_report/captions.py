"""The words round a snapshot, which are the same in every format."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from analytics.words import listed
from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.items import CardOrigin, ReportItem

LABELS = {"table": "Table", "picture": "Figure"}


def numbered(document: ReportDocument) -> Iterator[tuple[ReportItem, str, int]]:
    """Each item with its label, such as "Table", and its number among those with that label."""
    seen = Counter[str]()
    for item in document.items:
        seen[item.kind] += 1
        yield item, LABELS.get(item.kind, ""), seen[item.kind]


def origin_lines(origins: Sequence[CardOrigin]) -> list[str]:
    """Models that share their data and rows share a line."""
    groups: dict[CardOrigin, list[str]] = defaultdict(list)
    for origin in origins:
        groups[origin.but(model="")] += [origin.model] * bool(origin.model)
    lines = []
    for origin, models in groups.items():
        named = listed(models, len(models))
        parts = {
            "Data": origin.data,
            "Models" if models[1:] else "Model": named,
            "Rows": origin.rows,
            "Settings": origin.settings,
        }
        lines.append(" ".join(f"{name}: {own.rstrip('.')}." for name, own in parts.items() if own))
    return lines
