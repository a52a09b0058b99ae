"""The leaderboard, and what it says."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analytics.base.report import Block, Chart, Format, Report, Series, Table, View
from analytics.compose.auto.criteria import FIELDS
from analytics.compose.auto.ranking import RankedModel, Ranker
from analytics.compose.ensemble.model import weights_table
from analytics.evaluate.metrics import confusion
from analytics.words import count, listed, listed_names

THUMBNAIL_DOTS = 60
THUMBNAIL_CLASSES = 6
OTHER_COLUMNS = 2
NAMED_MEMBERS = 3
WHY_FIRST = "The blend is within one standard error of the best figure, and is usually steadier."
SIMPLER = " A single model is easier to explain than the blend, and many can be exported as SQL."
NOTE = (
    "Shaded rows cannot be told from the best. The test is fold by fold, so a model that is "
    "steadily just behind is not shaded. Bars are ±1 standard error. Test rows chose nothing. "
    "Click a name to open it."
)


def describe_ranking(
    ranker: Ranker,
    ranked: Sequence[RankedModel],
    ensemble: RankedModel | None,
    baseline: RankedModel,
) -> Report:
    winner, lead, metric = ranked[0], ranker.criterion, ranker.measures[ranker.criterion]
    runners_up = [candidate for candidate in ranked[1:] if not candidate.remark]
    tied = [other.name for other in runners_up if not ranker.beats(winner, other)]
    how = "the validation rows"
    if ranker.by_folds:
        how = f"{len(winner.groups)}-fold cross-validation"
    finished = sum(not candidate.failed for candidate in ranked)
    leader = ranker.ranked([winner, *runners_up])[0]
    readings = [
        f"Of {count(finished, 'model')}, "
        f"“{winner.name}” is {'best' if leader is winner else 'chosen'} by {how}, "
        f"with {count(len(winner.fields), 'field') + ' and ' if ranker.lead == FIELDS else ''}"
        f"{lead if lead.isupper() else lead.lower()} {metric.show(winner.figures[lead])}."
    ]
    if ranker.beats(baseline, winner):
        readings.append("That is worse than the baseline.")
    elif not ranker.beats(winner, baseline):
        readings.append("That is no clear gain on the baseline.")
    elif runners_up:
        readings.append(
            f"{listed_names(tied, 4)} cannot be told from it." if tied else "Its lead is clear."
        )
    if winner.weights:
        readings.append(_of_the_blend(winner))
    if leader is not winner:
        readings.append(f"“{leader.name}” shows {metric.show(leader.figures[lead])}. {WHY_FIRST}")

    shown = [*ranked, *([ensemble] if ensemble else []), baseline]
    others = [name for name in ranker.measures if name != lead][:OTHER_COLUMNS]
    rows = [
        _row(ranker, candidate, others)
        | {
            "rank": place if place <= len(runners_up) + 1 else None,
            "tied": candidate is winner or candidate.name in tied,
        }
        for place, candidate in enumerate(shown, 1)
    ]
    if leader is not winner:
        rows[0]["caption"] = WHY_FIRST
    source = "CV" if ranker.by_folds else "Validation"
    formats = {name: measure.format for name, measure in ranker.measures.items()}
    board = View(
        kind="leaderboard",
        title="",
        note=NOTE + SIMPLER * bool(winner.weights),
        data={"source": source, "lead": lead, "others": others, "formats": formats, "rows": rows},
    )
    figures = _figures(ranker, shown, source, formats)
    return Report(readings=readings, sections={"Leaderboard": [board], "All figures": figures})


def _of_the_blend(blend: RankedModel) -> str:
    shares = [f"{weight:.0%} “{name}”" for name, weight in blend.weights.items()]
    if len(shares) > NAMED_MEMBERS + 1:
        shares[NAMED_MEMBERS:] = [f"smaller shares of {len(shares) - NAMED_MEMBERS} other models"]
    return f"The blend is {listed(shares)}."


def _row(ranker: Ranker, candidate: RankedModel, others: Sequence[str]) -> dict[str, Any]:
    run, lead = candidate.run, ranker.criterion
    row = {"name": candidate.name, "remark": candidate.remark, "warnings": candidate.warnings}
    if not candidate.groups:
        return row
    return row | {
        "run": run and run.model_dump(mode="json", include={"method", "options", "inputs"}),
        "figures": {name: candidate.figures[name] for name in (lead, *others, FIELDS)},
        "error": ranker.error(candidate),
        "test": candidate.on_test.get(lead),
        "fields": listed(candidate.fields, 25),
        "thumbnail": _thumbnail(candidate),
    }


def _thumbnail(candidate: RankedModel) -> dict[str, Any]:
    """For classes, each actual class split by prediction; for numbers, predicted against actual."""
    p = candidate.groups[0].join(*candidate.groups[1:])
    if p.classes:
        counts = confusion(p)[:THUMBNAIL_CLASSES, :THUMBNAIL_CLASSES]
        return {"shares": (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-300)).round(2)}
    (low, high), stride = np.quantile(p.actual, [0.02, 0.98]), -(-len(p) // THUMBNAIL_DOTS)
    dots = (np.column_stack([p.actual, p.predicted])[::stride] - low) / (high - low or 1)
    return {"dots": dots.clip(0, 1).round(2)}


def _figures(
    ranker: Ranker, shown: Sequence[RankedModel], source: str, formats: dict[str, Format]
) -> list[Block]:
    scored, lead = [candidate for candidate in shown if candidate.groups], ranker.criterion
    names = pd.Index([candidate.name for candidate in shown], name="Model")
    ranking = pd.DataFrame([candidate.figures for candidate in shown], names)
    ranking.insert(
        1,
        f"SE of {lead}",
        [ranker.error(candidate) if candidate.groups else np.nan for candidate in shown],
    )
    if any(candidate.remark for candidate in shown):
        ranking["Remark"] = [candidate.remark for candidate in shown]
    note = (
        "Means over the folds." if ranker.by_folds else "On the validation rows."
    ) + " The best of many is partly lucky, and so is a plain ensemble of the best."
    blocks: list[Block] = [
        Table.of("Ranking", ranking, formats=formats, note=note, renamed=["Baseline"])
    ]
    if scored[0].test:
        on_test = pd.DataFrame(
            {candidate.name: candidate.on_test for candidate in scored}
        ).T.rename_axis("Model")
        blocks.append(Table.of("On the test rows", on_test, formats=formats, renamed=["Baseline"]))
    note = "The blend's figures are from rows that did not choose its weights."
    blocks += [weights_table(candidate.weights, note) for candidate in shown if candidate.weights]
    dots = Series(
        kind="points",
        x=np.concatenate([candidate.by_group[lead] for candidate in scored]),
        y=[candidate.name for candidate in scored for _ in candidate.groups],
    )
    chart = Chart(
        title=f"{lead} in each {'fold' if ranker.by_folds else 'fifth of the validation rows'}",
        x_title=f"{lead}, {source}",
        percent="x" if formats[lead] == "percent" else "",
        horizontal=True,
        wide=True,
        series=[dots],
    )
    return [*blocks, chart]
