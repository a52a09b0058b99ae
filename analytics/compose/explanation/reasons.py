"""The fields that moved each row's prediction most, in words, as columns for a scored file."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.model import Model
from analytics.base.progress import listening, report_progress
from analytics.base.report import Notice
from analytics.compose.explanation.explainer import Explainer
from analytics.compose.explanation.explanation import Explanation
from analytics.compose.explanation.values import shown_value
from analytics.dataset.dataset import Dataset, distinct_values
from analytics.errors import InputError
from analytics.runtime.clock import running_time

REASONS = 3
MAX_SAMPLED_ROWS = 10_000
MAX_SECONDS = 480  # within the ten minutes that a job may take
SECONDS_TO_JUDGE = 2  # of work, after which the rest can be estimated
ROWS_AT_ONCE = {"sampled": (1, 16), "exact": (256, 16_384)}  # at first, and at most
REMEDY = "Score it without reasons, or score fewer rows."


def top_reasons(model: Model, rows: Dataset) -> tuple[pd.DataFrame, Notice]:
    """The columns "reason_1" and so on, and what they mean. Past a limit, it refuses at the start."""
    explainer = Explainer(model)
    if explainer.working == "sampled" and len(rows) > MAX_SAMPLED_ROWS:
        raise InputError(
            f"This model's reasons are sampled, which is slow, so the limit is {MAX_SAMPLED_ROWS:,} "
            f"rows, and the file has {len(rows):,}. {REMEDY}"
        )
    classes = np.full(len(rows), model.training.positive)
    if model.training.classes > 2:
        classes = model.outputs_for(rows).predicted
    rows = explainer.with_lags(rows)
    # Besides making the note, this loads any kernel, which must not count in the estimate of time.
    sample = explainer.explain(rows.take(np.arange(min(1, len(rows)))), model.training.positive)
    texts = np.full((len(rows), REASONS), None, object)
    for batch in _timed_batches(len(rows), explainer.working == "sampled"):
        for k in np.unique(classes[batch]).tolist():
            own = rows.take(chosen := batch[classes[batch] == k])
            with listening(None):
                texts[chosen] = _in_words(explainer.explain(own, k), own)
    columns = [f"reason_{rank + 1}" for rank in range(REASONS)]
    return pd.DataFrame(texts, columns=columns, dtype=object), _notice(sample)


def _timed_batches(size: int, is_sampled: bool) -> Iterator[Ints]:
    """The rows' indices, a growing batch at a time, unless they would not all be done in time."""
    step, largest = ROWS_AT_ONCE["sampled" if is_sampled else "exact"]
    done, start, is_judged = 0, running_time(), False
    while done < size:
        report_progress(done / size, f"Reasons found for {done:,} of {size:,} rows")
        before = running_time()
        yield np.arange(done, done := min(size, done + step))
        now = running_time()
        step = min(2 * step, largest) if now - before < 0.25 else step
        if not is_judged and now - start > SECONDS_TO_JUDGE:
            is_judged, needed = True, (now - start) * size / done
            if needed > MAX_SECONDS and done < size:
                raise InputError(
                    f"Reasons for these {size:,} rows would take about {needed / 60:,.0f} minutes, "
                    f"past the limit of {MAX_SECONDS // 60}. {REMEDY}"
                )


def _in_words(explanation: Explanation, rows: Dataset) -> np.ndarray:
    """Rows by reasons. A row that fewer fields moved has None for the rest."""
    values: Floats = explanation.counted
    leading = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :REASONS]
    signs = np.sign(np.take_along_axis(values, leading, axis=1))
    subject = explanation.subject.replace("log odds", "probability")  # they move together
    endings = np.array([f" lowers the {subject}", f" raises the {subject}"], object)
    texts = np.full((len(rows), REASONS), None, object)
    for player in np.unique(leading[signs != 0]):
        name = explanation.fields[player]
        at, rank = np.nonzero((leading == player) & (signs != 0))
        codes, found = distinct_values(rows.column(name).iloc[at].astype(object))
        starts = [f"{name} = {shown_value(rows.field(name), own)}" for own in [*found, None]]
        texts[at, rank] = np.array(starts, object)[codes] + endings[(signs[at, rank] > 0) * 1]
    return texts


def _notice(explanation: Explanation) -> Notice:
    subject = explanation.subject
    if len(explanation.target.labels) > 2:
        subject = f"{explanation.scale.removeprefix('class ')} of its predicted class"
    return Notice(
        text=f"Each row's reasons are the {REASONS} fields that moved the {subject} furthest from "
        f"the average, up or down. They explain the model, and show no cause. {explanation.method_note}"
    )
