"""Carries out a study, such as a range of an option, with its fits spread over the workers."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from analytics.base.progress import listening
from analytics.compose.composite import Finished
from analytics.compose.tuning.fold_fits import FoldFit
from analytics.compose.tuning.study import Study, Survey
from analytics.jobs.fitting import WorkerFit
from analytics.jobs.jobs import SUPERSEDED
from analytics.jobs.pool import Interrupted

Conclusion = TypeVar("Conclusion")
QUEUED_PER_WORKER = 8  # an owner's calls run in turn, and their next click must not wait for all


def in_workers(study: Study[Conclusion], found: Survey, workers: WorkerFit) -> Conclusion:
    fits = study.fits(found)
    with listening(partial(setattr, workers.job, "status")):
        return study.gather(found, fits, _in_batches(fits, workers))


def _in_batches(fits: Sequence[FoldFit], workers: WorkerFit) -> Finished:
    job = workers.job
    size = QUEUED_PER_WORKER * max(job.pool.main.size, getattr(job.pool.cluster, "size", 0))
    for start in range(0, len(fits), size):
        for index, result in workers.finished(fits[start : start + size], None, None):
            yield start + index, result
        if job.superseded:
            raise Interrupted(SUPERSEDED)
        if job.cancelled:
            return
