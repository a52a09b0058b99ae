"""The audit: each field's shape and statistics, what looks wrong, and the step that would mend it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.base.progress import report_progress
from analytics.base.report import Notice, Report, Score, View
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.dataset.inference import MOST_MISSING
from analytics.dataset.profile import MOST_CLASSES
from analytics.errors import InputError
from analytics.evaluate.cautions import ENOUGH_ROWS, giveaways
from analytics.prepare.cleaning import compared_fields, repeats
from analytics.prepare.columns import Numbers, cases_of, is_gappy, open_ends, table
from analytics.prepare.explore.distributions import (
    MISSING,
    Groups,
    categories,
    colours,
    is_number,
    ranges,
    tally,
)
from analytics.prepare.formula.parser import quoted
from analytics.words import count, listed, number

THUMBNAIL_BARS = 20
MOST_PICTURED = 300
SKEWED = 1.0
RARE = 0.01
STATISTICS = ("Minimum", "Median", "Maximum", "Mean", "SD", "Skewness", "Outliers", "Extremes")
CODES_FOR_UNKNOWN = (0, -1, -9, -99, -999, 99, 999, 9999, 99999)


@dataclass
class Audited:
    about: Field
    missing: int
    distinct: int = 0
    statistics: dict[str, float] = field(default_factory=dict)
    bars: Any = ()  # the thumbnail's counts: bars by the target's classes
    words: str = ""  # its range or its categories
    findings: list[dict[str, Any]] = field(default_factory=list)

    def find(self, fault: str, remedy: str, step: str, **options: Any) -> None:
        spec = {"step": step, "options": options}
        self.findings.append({"fault": fault, "remedy": remedy, "step": spec})

    def mend(self, fault: str, remedy: str, step: str, **options: Any) -> None:
        self.find(fault, remedy, step, fields=[self.about.name], **options)


def audit(data: Dataset, names: list[str] | None = None, faulty_only: bool = False) -> Report:
    target = next(iter(data.with_role("target")), None)
    overlay, weights, names = colours(data, target), weights_of(data), names or list(data.fields)
    telling, audits = _giveaways(data, target), []
    for place, name in enumerate(names):
        report_progress(place / len(names), f"Field {place + 1:,} of {len(names):,}")
        audits.append(_audit_field(data, name, overlay, weights, name in telling))
    duplicates = int(repeats(data.frame[compared_fields(data)]).sum())
    complete = data.frame[data.with_role("input")].notna().all(axis=1).mean()
    faulty = [it for it in audits if it.findings]
    shown = sorted(faulty if faulty_only else audits, key=lambda it: it.about.name != target)
    more = f"The first {MOST_PICTURED} fields. Choose others above; Statistics has them all."
    picture = View(
        kind="audit",
        title="Fields" if target is None else f"Fields, coloured by {target}",
        data={
            "classes": overlay.labels,
            "duplicates": duplicates,
            "fields": [_pictured(it, len(data)) for it in shown[:MOST_PICTURED]],
        },
        note=more if len(shown) > MOST_PICTURED else "",
    )
    rows = [
        (
            it.about.name,
            it.about.level,
            len(data) - it.missing,
            it.missing,
            it.distinct,
            *map(it.statistics.get, STATISTICS),
        )
        for it in audits
    ]
    columns = ("Field", "Level", "Valid", "Missing", "Distinct", *STATISTICS)
    worth = f"Worth a look: {listed(it.about.name for it in faulty)}. A button adds its remedy to the recipe."
    warning = f"{target} is all but given away by {listed(telling)}. Would that be known in time?"
    return Report(
        scores=[
            Score(name="Rows", values={"all": len(data)}, format="count"),
            Score(name="Fields", values={"all": len(data.fields)}, format="count"),
            Score(name="Rows with every input", values={"all": complete}, format="percent"),
            Score(name="Duplicate rows", values={"all": duplicates}, format="count"),
        ],
        readings=[worth if faulty else "No field has an obvious fault."],
        notices=[Notice(text=warning, warning=True)] if telling else [],
        sections={"Fields": [picture], "Statistics": [table("Field statistics", columns, rows)]},
    )


def _giveaways(data: Dataset, target: str | None) -> list[str]:
    """Among the inputs, and the fields that would be inputs but for their gaps."""
    names = [it.name for it in data.fields.values() if it.role == "input" or is_gappy(it)]
    sample = data.take(np.random.default_rng(0).permutation(len(data))[:ENOUGH_ROWS])
    try:
        cases = cases_of(sample, names, target, 0)
    except InputError:
        return []
    found = giveaways(cases) if target and cases.classes <= MOST_CLASSES else ()
    return [name for kind in found for name in kind]


def _audit_field(
    data: Dataset, name: str, overlay: Groups, weights: Floats, gives_away: bool
) -> Audited:
    column, about = data.column(name), data.field(name)
    audited = Audited(about, int(column.isna().sum()))
    if is_number(data, name):
        values = numbers_of(column, name)
        groups = ranges(values, THUMBNAIL_BARS)
        if about.level == "date":
            audited.distinct = column.nunique()
            audited.words = f"{column.min()} to {column.max()}".replace(" 00:00:00", "")
            if len(ends := open_ends(column)):
                days = [str(day).removesuffix(" 00:00:00") for day in ends.unique()]
                fault = f"{days[0][:10]} may mean no end yet"
                audited.mend(fault, "Make missing", "make_missing", values=days)
        else:
            _check_numbers(audited, Numbers.of(values, weights), int(np.isinf(values).sum()))
    else:
        groups = categories(data, name, THUMBNAIL_BARS)
        audited.words = listed((str(label) for label in groups.labels if label != MISSING), 5)
        _check_categories(audited, column.value_counts().to_numpy())
    audited.bars = tally(groups, overlay, weights)
    _check_gaps(audited, len(data))
    if gives_away:
        audited.findings.clear()
        audited.mend("Gives the target away", "Drop", "drop_fields")
    return audited


def _check_numbers(audited: Audited, numbers: Numbers, infinite: int) -> None:
    if not len(numbers.values):
        return
    values = numbers.distribution.values
    low, high, distance = values[0], values[-1], abs(values / 2 - numbers.mean / 2)
    outliers, extremes = (int((distance > k * numbers.sd / 2).sum()) for k in (3, 5))
    figures = (low, numbers.median, high, *numbers.moments, outliers, extremes)
    audited.statistics = dict(zip(STATISTICS, map(float, figures), strict=True))
    audited.distinct = int(np.count_nonzero(values[1:] != values[:-1])) + 1
    audited.words = f"{number(low)} to {number(high)}"
    if audited.about.role not in ("input", "target") or audited.about.level != "continuous":
        return
    if infinite:
        audited.mend(
            f"{infinite:,} infinite", "Make missing", "make_missing", values=["inf", "-inf"]
        )
    for end in (low, high):
        if end in CODES_FOR_UNKNOWN and audited.distinct > 20 and _stands_apart(end, values):
            text = f"{end:.0f}"
            audited.mend(f"{text} may mean unknown", "Make missing", "make_missing", values=[text])
            return
    if audited.about.role == "target" or audited.distinct <= 10:
        return
    if abs(numbers.skewness) > SKEWED:
        # No curve can spread out a single value that half of the rows share.
        if numbers.median in (low, high):
            audited.mend(f"Mostly {number(numbers.median)}", "Bin", "bin")
            return
        audited.mend("Skewed", "Transform", "transform", function="best")
    if extremes or outliers > RARE * len(values):
        audited.mend(count(outliers, "outlier"), "Bound", "outliers")


def _stands_apart(end: float, ordered: Floats) -> bool:
    """Whether several rows sit at `end`, with a wide gap between them and the rest."""
    rest = ordered[ordered != end]
    edge = len(rest) // 200
    gap = rest[edge] - end if end < rest[0] else end - rest[-1 - edge]
    spread = rest[len(rest) * 3 // 4] - rest[len(rest) // 4]
    return bool(len(ordered) - len(rest) >= 5 and gap > 0.2 * spread > 0 and gap > 1)


def _check_categories(audited: Audited, sizes: Floats) -> None:
    sizes, about = sizes[sizes > 0], audited.about
    audited.distinct = len(sizes)
    rare = np.count_nonzero(sizes < RARE * sizes.sum())
    if about.role == "target" and len(sizes) > 1 and sizes.max() > 4 * sizes.min():
        audited.find("Uneven classes", "Balance", "balance")
    elif about.role == "input" and about.level == "nominal" and 1 < rare < len(sizes):
        fault = f"{rare:,} rare categories"
        audited.find(fault, "Merge", "recode", field=about.name, rare=100 * RARE)


def _check_gaps(audited: Audited, rows: int) -> None:
    about, gaps = audited.about, f"{audited.missing:,} missing"
    if about.role == "target" and audited.missing:
        audited.find(
            gaps, "Drop rows", "select_rows", condition=f"not missing({quoted(about.name)})"
        )
    elif about.role not in ("input", "none"):
        return
    elif audited.distinct < 2:
        audited.mend("One value" if audited.distinct else "Empty", "Drop", "drop_fields")
    elif audited.missing > rows / 2:
        audited.mend("Mostly missing", "Drop", "drop_fields")
    elif audited.missing and (about.role == "input" or is_gappy(about)):
        skewed = abs(audited.statistics.get("Skewness", 0)) > SKEWED
        options: dict[str, Any] = {"method": "median"} if skewed else {}
        if audited.missing > MOST_MISSING * rows / 2:
            options["indicators"] = True
        audited.mend(gaps, "Impute", "impute", **options)


def _pictured(audited: Audited, rows: int) -> dict[str, Any]:
    about = audited.about
    return {
        "name": about.name,
        "label": about.label,
        "level": about.level,
        "role": about.role,
        "caveat": about.caveat,
        "missing": audited.missing / rows,
        "statistics": audited.statistics,
        "bars": audited.bars,
        "words": audited.words,
        "findings": audited.findings,
    }
