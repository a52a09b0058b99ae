"""Draws one student's variant of a table, and finds its keys. These run in workers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Ints
from analytics.base.method import TableMethod
from analytics.base.report import Report
from analytics.base.variable import as_times
from analytics.base.weights import weights_of
from analytics.classroom import holdout
from analytics.classroom.homework import goals
from analytics.classroom.homework.pointing import nearby_figures
from analytics.classroom.homework.records import AnswerKey, HomeworkQuestion, RowPool
from analytics.compose.assessment import Outcome, assess
from analytics.compose.composite import serially
from analytics.compose.fitting import FittedRun, fit_run
from analytics.compose.judging.cross_validation import can_cross_validate, fold_tasks, folds_from
from analytics.compose.judging.results import Results
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.jobs.pool import Interrupted
from analytics.storage.records import candidates_of
from analytics.storage.tables import save_table

SHARE, MAX_ROWS = 0.8, 10_000  # of the pool, for each student
NOTE = "These rows are your own sample, so your figures will differ from other students'."


def source_of(pool: RowPool, table: str, seed: int) -> Source:
    """A variant is set up as its pool is, but for the partition's seed."""
    partition = pool.source.partition
    if partition.mode in ("random", "group"):
        partition = partition.but(seed=seed % 1_000_000)
    return pool.source.but(data=table, partition=partition)


def draw(data: Dataset, pool: RowPool, seed: int) -> Dataset:
    """Most of the rows. A series stays unbroken, a group whole, and a table of counts complete."""
    random, share = np.random.default_rng(seed), min(SHARE, MAX_ROWS / len(data))
    configured = pool.source.configure(data)
    weights = weights_of(configured)
    if (times := _times(configured, pool)) is not None:
        periods = times.max() + 1
        spare = round((1 - SHARE) * periods)
        is_counted = getattr(pool.like and pool.like.build(), "first_date", None)  # from row 1
        first = 0 if is_counted else random.integers(spare // 2 + 1)
        kept = (times >= first) & (times < periods - random.integers(spare - first + 1))
    elif (weights > 1).any() and not (weights % 1).any() and share == SHARE:
        [name] = configured.with_role("weight")
        counts = random.binomial(weights.astype(np.int64), share)
        data, kept = data.assign(name, counts, data.field(name)), np.ones(len(data), np.bool_)
    else:
        groups = _groups(configured, pool)
        size = groups.max() + 1
        kept = (random.permutation(size) < round(share * size))[groups]
    return as_dataset(holdout.extract(data, np.flatnonzero(kept), (NOTE,)))


def store(data: Dataset, pool: RowPool, seed: int, folder: Path) -> tuple[str, Profile]:
    variant = draw(data, pool, seed)
    return save_table(variant, folder), Profile.of(variant)


def has_own_cases(run: Run) -> bool:
    """Whether sampling single rows would break up this model's series, baskets or subjects."""
    method = run.build()
    is_grouped = isinstance(method, TableMethod) or getattr(method, "entry", None)
    return bool(is_grouped or method.purpose == "forecast")


def _times(data: Dataset, pool: RowPool) -> Ints | None:
    """Each row's period, if the rows are a series. -1 where it is unknown."""
    method: Any = pool.like and pool.like.build()
    if pool.like and method.purpose == "forecast":
        times = method.times_in(data, {pool.like.target, pool.like.split, *method.series})
        return pd.factorize(times.stamps, sort=True)[0] if times else np.arange(len(data))
    for lookback in filter(None, (step.looks_back() for step in pool.source.steps)):
        if (name := lookback.order) in data.fields:
            return pd.factorize(as_times(data.column(name), name), sort=True)[0]
    return None


def _groups(data: Dataset, pool: RowPool) -> Ints:
    method = pool.like and pool.like.build()
    if pool.like and isinstance(method, TableMethod):
        usable = [name for name, field in data.fields.items() if method.accepts(field)]
        inputs = set(pool.like.inputs or usable) - set(method.named_fields())
        return method.group_rows(data, sorted(inputs & data.fields.keys()))
    if (name := pool.source.partition.group or getattr(method, "subject", None)) in data.fields:
        return pd.factorize(data.column(str(name)), use_na_sentinel=False)[0]
    return np.arange(len(data))


@dataclass
class VariantFit:
    """One of the teacher's Runs on one variant. Nothing is fitted until it is needed."""

    run: Run
    data: Dataset

    @cached_property
    def fitted(self) -> FittedRun:
        return fit_run(self.run, self.data)

    @cached_property
    def outcome(self) -> Outcome:
        if not (outcome := assess(self.fitted)).complete:
            raise Interrupted("The fit was stopped by its time limit, so it cannot be repeated.")
        return outcome

    @cached_property
    def cross_validated(self) -> Report:
        run, data, report = self.run, self.data, self.outcome.report
        if not can_cross_validate(run, report.scores):
            return report
        tasks = fold_tasks(data, run, candidates_of(run, report))
        folds = folds_from(data, run, list(serially(tasks, data)))
        results = Results(report, self.outcome.predictions)
        return results.cross_validated(run, folds, self.outcome.payoffs).report

    def key(self, question: HomeworkQuestion) -> AnswerKey:
        assert question.figure
        report = self.outcome.report
        try:
            answer = question.figure.read_from(report)
        except InputError:
            answer = question.figure.read_from(report := self.cross_validated)
        nearby = {}
        for description, lookup in nearby_figures(report, question.figure).items():
            with suppress(InputError):
                if printed := lookup.read_from(report).printed:
                    nearby[description] = printed
        key = AnswerKey.of(answer, question.key_basis)
        return key.but(nearby=nearby, needs_folds=report is not self.outcome.report)


def find_keys(
    data: Dataset, source: Source, questions: Sequence[HomeworkQuestion]
) -> dict[str, AnswerKey]:
    """Each figure in this table's own fit. Questions about one model share its fit."""
    fits: dict[str, VariantFit] = {}
    keys = {}
    for question in questions:
        assert question.run
        fit = fits.setdefault(question.run.key, VariantFit(question.run.but(source=source), data))
        try:
            keys[question.id] = fit.key(question)
        except InputError as error:
            # A busy server may manage it later, so such a key is stale from the start.
            basis = "stopped" if isinstance(error, Interrupted) else question.key_basis
            keys[question.id] = AnswerKey(basis=basis, fault=str(error))
    return keys


def find_trial_keys(
    data: Dataset, pool: RowPool, seed: int, questions: Sequence[HomeworkQuestion]
) -> dict[str, AnswerKey]:
    """The keys of a variant that is not stored, such as a student who joins later might get."""
    return find_keys(draw(data, pool, seed), source_of(pool, "", seed), questions)


def try_goal(
    data: Dataset, pool: RowPool, seed: int, question: HomeworkQuestion, folder: Path
) -> float | str:
    """What the teacher's own settings score on the holdout from this variant, or why they cannot."""
    assert question.run and question.goal
    run = question.run.but(source=source_of(pool, "", seed))
    shared, held = (folder / f"{hash}.parquet" for hash in (pool.source.data, pool.held))
    try:
        model = fit_run(run, draw(data, pool, seed)).model
        goals.check_limits(question.goal, run.method, goals.fields_read(model, data))
        scores = holdout.score(model, data, shared, held, question.goal.scoring(pool.source))
    except InputError as error:
        return str(error)
    return scores[0] if scores else "It fails on the hidden rows."
