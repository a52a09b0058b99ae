"""Carries out a study, such as a range of an option, with its fits spread over the workers."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from analytics.base.progress import listening
from analytics.compose.composite import Finished
from analytics.compose.tuning.fold_fits import FoldFit
from analytics.compose.tuning.study import FoldSurvey, Study
from analytics.jobs.fitting import WorkerFit
from analytics.jobs.jobs import SUPERSEDED
from analytics.jobs.pool import Interrupted
from analytics.runtime.clock import running_time

Conclusion = TypeVar("Conclusion")
FEWEST, MOST = 2, 16  # fits in a batch, for each worker
BATCH_SECONDS = 1.0


def in_workers(study: Study[Conclusion], found: FoldSurvey, workers: WorkerFit) -> Conclusion:
    fits = study.fits(found)
    with listening(partial(setattr, workers.job, "status")):
        return study.gather(found, fits, _in_batches(fits, workers))


def _in_batches(fits: Sequence[FoldFit], workers: WorkerFit) -> Finished:
    """An owner's calls run in turn, so their next click would wait for every fit that is queued."""
    job, start, each = workers.job, 0, FEWEST
    while start < len(fits) and not job.cancelled:
        size = each * max(job.pool.main.size, job.pool.cluster.size if job.pool.cluster else 0)
        began = running_time()
        for index, result in workers.finished(fits[start : start + size], None, None):
            yield start + index, result
        start += size
        each = (
            min(2 * each, MOST)
            if running_time() - began < BATCH_SECONDS
            else max(each // 2, FEWEST)
        )
    if job.superseded:
        raise Interrupted(SUPERSEDED)
