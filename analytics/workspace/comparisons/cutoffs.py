"""What workers answer about a classifier's cut-off, from its saved predictions."""

from analytics.base.report import Block
from analytics.compose.decisions.cutoff import MoveCutoff, cutoff_in_effect
from analytics.errors import InputError
from analytics.storage.saved_predictions import SavedPredictions


def present_cutoff(saved: SavedPredictions) -> float | None:
    rows = saved.load()
    return cutoff_in_effect(rows.part("train")) if rows else None


def try_cutoffs(question: MoveCutoff, saved: SavedPredictions) -> list[Block]:
    if not (rows := saved.load()):
        raise InputError("This model saved no predictions. Fit it again.")
    return question.answer(rows.part("cv"), rows.part("test"))
