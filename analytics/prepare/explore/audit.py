"""The audit: each field's shape and statistics, what looks wrong, and the step that would mend it."""

import dataclasses
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.base.progress import report_progress
from analytics.base.report import Notice, Report, Score, View
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.dataset.free_text import is_free_text
from analytics.dataset.inference import MAX_MISSING
from analytics.dataset.profile import MAX_CLASSES
from analytics.errors import InputError
from analytics.evaluate.cautions import SAMPLE_ROWS, giveaways
from analytics.prepare.cleaning import compared_fields, is_duplicate
from analytics.prepare.columns import (
    cases_of,
    is_too_incomplete,
    is_usable_once_prepared,
    open_ended_dates,
)
from analytics.prepare.explore.distributions import (
    MISSING,
    Groups,
    is_number,
)
from analytics.prepare.formula.parser import quoted
from analytics.prepare.learned import table
from analytics.prepare.statistics import WeightedValues
from analytics.words import count, listed, number, span

THUMBNAIL_BARS = 20
MAX_FIELDS = 300
SKEWED = 1.0
RARE = 0.01
MAX_ANSWERS = 12  # so few different sentences are a questionnaire's choices
STATISTICS = ("Minimum", "Median", "Maximum", "Mean", "SD", "Skewness", "Outliers", "Extremes")
CODES_FOR_UNKNOWN = (0, -1, -9, -99, -999, 99, 999, 9999, 99999)


@dataclasses.dataclass
class FieldAudit:
    field: Field
    valid: int
    missing: int
    distinct: int = 0
    statistics: dict[str, float] = dataclasses.field(default_factory=dict)
    bars: Any = ()  # the thumbnail's counts: bars by the target's classes
    summary: str = ""  # its range or its categories
    findings: list[dict[str, Any]] = dataclasses.field(default_factory=list)

    def flag(self, fault: str, remedy: str, step: str, **options: Any) -> None:
        """Note a fault, with the caption of its button and the step that the button adds."""
        spec = {"step": step, "options": options}
        self.findings.append({"fault": fault, "remedy": remedy, "step": spec})

    def flag_field(self, fault: str, remedy: str, step: str, **options: Any) -> None:
        self.flag(fault, remedy, step, fields=[self.field.name], **options)

    def flag_codes(self, fault: str, values: list[str]) -> None:
        self.flag_field(fault, "Make missing", "make_missing", values=values)

    def statistics_row(self) -> tuple[Any, ...]:
        counts = self.valid, self.missing, self.distinct
        return self.field.name, self.field.level, *counts, *map(self.statistics.get, STATISTICS)

    def view_data(self) -> dict[str, Any]:
        return self.field.model_dump(include={"name", "label", "level", "role", "caveat"}) | {
            "missing": self.missing / (self.valid + self.missing),
            "statistics": self.statistics,
            "bars": self.bars,
            "words": self.summary,
            "findings": self.findings,
        }


def audit(data: Dataset, names: list[str] | None = None, faulty_only: bool = False) -> Report:
    target = data.target
    overlay, weights = Groups.by_colour(data, target), weights_of(data)
    names = names or list(data.fields)
    leaks, audits = _giveaways(data, target), []
    for index, name in enumerate(names):
        report_progress(index / len(names), f"Field {index + 1:,} of {len(names):,}")
        audits.append(_audit_field(data, name, overlay, weights, name in leaks))
    duplicates = int(is_duplicate(data.frame[compared_fields(data)]).sum())
    complete = data.frame[data.with_role("input")].notna().all(axis=1).mean()
    faulty = [result for result in audits if result.findings]
    shown = faulty if faulty_only else audits
    shown = sorted(shown, key=lambda result: result.field.name != target)
    note = f"The first {MAX_FIELDS} fields. Choose others above; Statistics has them all."
    view = View(
        kind="audit",
        title="Fields" if target is None else f"Fields, coloured by {target}",
        data={
            "classes": overlay.labels,
            "colours": [overlay.colour(group) for group in range(len(overlay.labels))],
            "duplicates": duplicates,
            "fields": [result.view_data() for result in shown[:MAX_FIELDS]],
        },
        note=note if len(shown) > MAX_FIELDS else "",
    )
    rows = [result.statistics_row() for result in audits]
    columns = ("Field", "Measurement level", "Valid", "Missing", "Distinct", *STATISTICS)
    faulty_names = listed(result.field.name for result in faulty)
    reading = f"Worth a look: {faulty_names}. A button adds its remedy to the recipe."
    warning = f"{target} is all but given away by {listed(leaks)}. Would that be known in time?"
    return Report(
        scores=[
            Score(name="Rows", values={"all": len(data)}, format="count"),
            Score(name="Fields", values={"all": len(data.fields)}, format="count"),
            Score(name="Rows with every input", values={"all": complete}, format="percent"),
            Score(name="Duplicate rows", values={"all": duplicates}, format="count"),
        ],
        readings=[reading if faulty else "No field has an obvious fault."],
        notices=[Notice(text=warning, warning=True)] if leaks else [],
        sections={"Fields": [view], "Statistics": [table("Field statistics", columns, rows)]},
    )


def _giveaways(data: Dataset, target: str | None) -> list[str]:
    """The inputs that give the target away, counting those left out for missing values."""
    names = data.with_role("input") + [
        name for name in data.fields if is_too_incomplete(data.field(name))
    ]
    sample = data.take(np.random.default_rng(0).permutation(len(data))[:SAMPLE_ROWS])
    try:
        cases = cases_of(sample, names, target, 0)
    except InputError:
        return []
    found = giveaways(cases) if target and cases.classes <= MAX_CLASSES else ()
    return [name for kind in found for name in kind]


def _audit_field(
    data: Dataset, name: str, overlay: Groups, weights: Floats, gives_away: bool
) -> FieldAudit:
    column, field = data.column(name), data.field(name)
    result = FieldAudit(field, int(column.count()), int(column.isna().sum()))
    if is_number(data, name):
        values = numbers_of(column, name)
        groups = Groups.by_range(values, THUMBNAIL_BARS)
        if field.level == "date":
            result.distinct = column.nunique()
            result.summary = f"{column.min()} to {column.max()}".replace(" 00:00:00", "")
            if len(ends := open_ended_dates(column)):
                days = [str(day).removesuffix(" 00:00:00") for day in ends.unique()]
                result.flag_codes(f"{days[0][:10]} may mean no end yet", days)
        else:
            _check_numbers(result, WeightedValues.of(values, weights), int(np.isinf(values).sum()))
    else:
        groups = Groups.by_category(data, name, THUMBNAIL_BARS)
        result.summary = listed((str(label) for label in groups.labels if label != MISSING), 5)
        _check_categories(result, column.value_counts().to_numpy())
    result.bars = groups.tally(overlay, weights)
    _check_missing(result)
    if _awaits_words(data, field, result.distinct):
        result.findings.clear()
        result.flag_field("Free text", "Use its words", "words")
    if gives_away:
        result.findings.clear()
        result.flag_field("Gives the target away", "Drop", "drop_fields")
    return result


def _awaits_words(data: Dataset, field: Field, distinct: int) -> bool:
    """Whether it is free text of which no step has made words yet."""
    return (
        field.role in ("input", "none")
        and (field.level == "text" or distinct > MAX_ANSWERS)
        and is_usable_once_prepared(field)
        and is_free_text(data.column(field.name), strict=field.role == "input")
        and not any(name.startswith(f"{field.name}: ") for name in data.fields)
    )


def _check_numbers(result: FieldAudit, numbers: WeightedValues, infinite: int) -> None:
    if not len(numbers.values):
        return
    values, (mean, sd, skewness) = numbers.distribution.values, numbers.moments
    low, high, distance = values[0], values[-1], abs(values / 2 - mean / 2)
    outliers, extremes = (int((distance > k * sd / 2).sum()) for k in (3, 5))
    figures = (low, numbers.median, high, mean, sd, skewness, outliers, extremes)
    result.statistics = dict(zip(STATISTICS, map(float, figures), strict=True))
    result.distinct = int(np.count_nonzero(values[1:] != values[:-1])) + 1
    result.summary = span(low, high)
    if result.field.role not in ("input", "target") or result.field.level != "continuous":
        return
    if infinite:
        result.flag_codes(f"{infinite:,} infinite", ["inf", "-inf"])
    for end in (low, high):
        if end in CODES_FOR_UNKNOWN and result.distinct > 20 and _stands_apart(end, values):
            result.flag_codes(f"{end:.0f} may mean unknown", [f"{end:.0f}"])
            return
    if result.field.role == "target" or result.distinct <= 10:
        return
    if abs(skewness) > SKEWED:
        # No curve can spread out a single value that half of the rows share.
        if numbers.median in (low, high):
            result.flag_field(f"Mostly {number(numbers.median)}", "Bin", "bin")
            return
        result.flag_field("Skewed", "Transform", "transform", function="best")
    if extremes or outliers > RARE * len(values):
        result.flag_field(count(outliers, "outlier"), "Bound", "outliers")


def _stands_apart(end: float, ordered: Floats) -> bool:
    """Whether several rows sit at `end`, with a wide gap between them and the rest."""
    rest = ordered[ordered != end]
    edge = len(rest) // 200
    gap = rest[edge] - end if end < rest[0] else end - rest[-1 - edge]
    iqr = rest[len(rest) * 3 // 4] - rest[len(rest) // 4]
    return bool(len(ordered) - len(rest) >= 5 and gap > 0.2 * iqr > 0 and gap > 1)


def _check_categories(result: FieldAudit, sizes: Floats) -> None:
    sizes, field = sizes[sizes > 0], result.field
    result.distinct = len(sizes)
    rare = np.count_nonzero(sizes < RARE * sizes.sum())
    if field.role == "target" and len(sizes) > 1 and sizes.max() > 4 * sizes.min():
        result.flag("Uneven classes", "Balance", "balance")
    elif field.role == "input" and field.level == "nominal" and 1 < rare < len(sizes):
        fault = f"{rare:,} rare categories"
        result.flag(fault, "Merge", "recode", field=field.name, rare=100 * RARE)


def _check_missing(result: FieldAudit) -> None:
    rows = result.valid + result.missing
    field, fault = result.field, f"{result.missing:,} missing"
    if field.role == "target" and result.missing:
        condition = f"not missing({quoted(field.name)})"
        result.flag(fault, "Drop rows", "select_rows", condition=condition)
    elif field.role not in ("input", "none"):
        return
    elif result.distinct < 2:
        result.flag_field("One value" if result.distinct else "Empty", "Drop", "drop_fields")
    elif result.missing > rows / 2:
        result.flag_field("Mostly missing", "Drop", "drop_fields")
    elif result.missing and (field.role == "input" or is_too_incomplete(field)):
        skewed = abs(result.statistics.get("Skewness", 0)) > SKEWED
        options: dict[str, Any] = {"method": "median"} if skewed else {}
        if result.missing > MAX_MISSING * rows / 2:
            options["indicators"] = True
        result.flag_field(fault, "Impute", "impute", **options)
