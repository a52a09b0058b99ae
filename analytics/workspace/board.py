"""One owner's fitted models. The board reads only what is saved here, so it outlives the cache."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from analytics.arrays import Floats
from analytics.base.progress import Progress
from analytics.base.report import Notice, Report
from analytics.compose.assessment import Outcome, judged_on
from analytics.compose.ensemble.members import Member
from analytics.compose.judging.cross_validation import can_cross_validate
from analytics.compose.judging.results import Results
from analytics.compose.naming import name_of, settings_of
from analytics.compose.preparation.field_settings import configured
from analytics.compose.run import Run
from analytics.compose.targets import na_words
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.evaluate.aligned import ComparedModel
from analytics.evaluate.predictions import Predictions, row_bytes
from analytics.jobs import tasks
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted
from analytics.storage.records import (
    Entry,
    SavedData,
    candidates_of,
    winner_of,
)
from analytics.storage.reproducing import Irreproducible, reproduces
from analytics.words import count, unique_name
from analytics.workspace.datasets import Datasets
from analytics.workspace.sealing.entries import SavedEntries, with_seal

Result = TypeVar("Result")
LONGEST_NAME = 80
MAX_SHOWN = 100
SET_ASIDE = "set-aside"  # the name of a setting
DIFFERS = Notice(
    text="These settings are on the board already, with other figures from an earlier version of "
    "Chalkfit. Both are kept.",
    warning=True,
)
STOPPED = Notice(text="This fit was stopped before it had finished.", warning=True)
AFTER_OPENING = Notice(
    text="This model was fitted after the test rows had been opened. If their figures guided its "
    "settings, they flatter it."
)


class Board(SavedEntries):
    @property
    def _datasets(self) -> Datasets:
        return Datasets(self.workspace, self.owner)

    def last_shown_first(self, data_id: str) -> list[Entry]:
        """A data set's models. Those that no lesson has shown come last, the newest first."""
        entries = {entry.id: entry for entry in reversed(self.all()) if entry.data_id == data_id}
        shown = self.setting(f"shown:{data_id}", [])
        return [entries[id] for id in dict.fromkeys([*shown, *entries]) if id in entries]

    def mark_shown(self, entry: Entry) -> None:
        name = f"shown:{entry.data_id}"
        with self.store.transaction():
            shown = dict.fromkeys([entry.id, *self.setting(name, [])])
            self.save_setting(name, list(shown)[:MAX_SHOWN])

    def fit(self, job: Job, data_id: str, run: Run) -> Entry:
        """Fit, or fetch from the cache, and put the model on the board."""
        job.is_fit = True
        if run.method == "ensemble":  # its members go by entries' names
            members = dict(run.build())["members"]
            for entry in self.last_shown_first(data_id):
                if Member.of(entry.model_run, entry.name) in members:
                    self.repeatable_run(job, entry.id)
        return self._fit(job, data_id, run)

    def refit(self, job: Job, id: str) -> Entry:
        """What an entry's Run gives today, as an entry of its own if that is another model."""
        job.is_fit, entry = True, self.get(id)
        return self._fit(job, entry.data_id, entry.model_run)

    def ask(self, job: Job, id: str, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(model, table, *arguments)` in a worker. A model no longer cached is refitted.

        A sealed model's table lacks the test rows' answers, unless the function is given a Run:
        that needs the whole table to find its parts, and is sealed itself.
        """
        entry = self.get(id)
        model = self.workspace.cached(
            f"model:{entry.cache_key}",
            entry.run.source.data,
            lambda: self._reproduce(job, entry).model,
        )
        call = function, model
        table = self.workspace.table(entry.run.source.data)
        answer: Result
        if entry.run.sealed and not any(isinstance(given, Run) for given in arguments):
            answer = job.call(tasks.on_sealed_model, *call, table, entry.model_run, *arguments)
        else:
            answer = job.call(tasks.on_model, *call, table, *arguments)
        return answer

    def cross_validate(self, job: Job, id: str) -> Entry:
        """Add the mean of each figure over folds of the training rows to a model's results."""
        entry, stored = self.get(id), self.stored_entry(id)
        if stored.is_cross_validated or not can_cross_validate(stored.run, stored.scores):
            return entry
        if not (entry.complete or entry.winner):
            raise InputError("It was stopped early, so the folds would judge another model.")
        payoffs = self._reproduce(job, entry).outcome.payoffs
        candidates = candidates_of(entry.run, self._stored_report(id))
        folds = self.workspace.worker_fit(job, entry.run).folds(candidates)
        self._replace(
            id, partial(Results.cross_validated, run=entry.run, folds=folds, payoffs=payoffs)
        )
        return self.get(id)

    def waiting(self, tables: Collection[str]) -> list[str]:
        """The ids of these tables' models whose test rows have since been sealed or opened."""
        reasons = self.setting(SET_ASIDE, {})
        return [id for id in self._out_of_step(tables) if id not in reasons]

    def catch_up(self, job: Job, tables: Collection[str]) -> None:
        """Judge the waiting models anew, the newest first. One that fails is set aside."""
        ids = self.waiting(tables)[::-1]
        for done, id in enumerate(ids):
            job.status = Progress(done / len(ids), f"{done} of {count(len(ids), 'model')} done")
            try:
                self.rejudge(job, id)
            except InputError as error:
                self.save_setting(SET_ASIDE, self.setting(SET_ASIDE, {}) | {id: str(error)})

    def set_aside(self) -> dict[str, str]:
        """Why each model that is still out of step with its seal could not be judged anew."""
        reasons = self.setting(SET_ASIDE, {})
        return {id: reasons[id] for id in (self._out_of_step() if reasons else ()) if id in reasons}

    def forget_set_aside(self) -> None:
        self.save_setting(SET_ASIDE, {})

    def rejudge(self, job: Job, id: str) -> None:
        """Give an entry the results of its own model with, or without, the test rows."""
        entry = self.stored_entry(id)
        if (sealed := self.seals.covers(entry.run)) == entry.run.sealed:
            return
        wanted = with_seal(entry, sealed)
        try:
            if not entry.complete:
                raise _stopped_error(entry)
            fitted = self._reproduce(job, wanted.but(winner=None))
        except InputError:
            if sealed or job.cancelled or not self._column("file", id):
                raise
            # The fit cannot be repeated, but the model itself may still be there to predict.
            opened = self.ask(job, id, tasks.predict_own_rows, wanted.model_run)
            self._replace(id, partial(_opened, opened), sealed=False)
            fitted_model = self.workspace.cache.get(f"model:{entry.cache_key}")
        else:
            self._restate(id, sealed, fitted.outcome)
            fitted_model = entry.winner and fitted.model
        if fitted_model:
            self.workspace.keep(f"model:{wanted.cache_key}", fitted_model, entry.run.source.data)
        self._judge_without_test(job, id)

    def repeatable_run(self, job: Job, id: str) -> Run:
        """For a script, a recipe or an ensemble: a Run that is known to give this entry's model."""
        entry = self.get(id)
        if not self._reproduce(job, entry).outcome.complete:
            raise _stopped_error(entry)
        return entry.model_run

    def contenders(self, ids: Sequence[str]) -> list[ComparedModel]:
        """The models without their predictions, which are for a worker to load."""
        return [
            ComparedModel(
                entry.name,
                entry.colour,
                entry.settings | {"Data": self._datasets.get(entry.data_id).name},
                self.report(entry.id),
                None,
                entry.judged_on,
            )
            for entry in map(self.get, ids)
        ]

    def rename(self, id: str, name: str) -> Entry:
        if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
            raise InputError(f"A model's name needs from 1 to {LONGEST_NAME} characters.")
        with self.store.transaction():
            taken = {other.name for other in self.all() if other.id != id}
            entry = self.stored_entry(id).but(name=unique_name(name, taken))
            self.store.update_record("entries", entry)
        return self.get(id)

    def remove(self, id: str) -> None:
        self._datasets.remove_model(id)

    def unused_name(self, name: str) -> str:
        return unique_name(name, {entry.name for entry in self.all()})

    def unused_colour(self, data_id: str) -> int:
        used = {entry.colour for entry in self.all() if entry.data_id == data_id}
        return min(set(range(len(used) + 1)) - used)

    def _out_of_step(self, tables: Collection[str] | None = None) -> list[str]:
        if not ((seals := self.seals).is_on or seals.records()):
            return []
        return [
            entry.id
            for entry in self.stored_entries()
            if (tables is None or entry.run.source.data in tables)
            and entry.run.sealed != seals.covers(entry.run)
        ]

    def _fit(self, job: Job, data_id: str, run: Run) -> Entry:
        data = self._datasets.get(data_id)
        run = run.but(source=run.source.but(data=data.source.data), options=run.build().changed())
        run = run.but(sealed=self.seals.covers(run.unsealed))
        if not self._duplicates(data, run):  # which would store nothing new
            self.workspace.check_room(
                self.owner, _least_bytes(run, self._datasets.stored_profile(data.id))
            )
        fitted = self.workspace.fitted(job, run)
        entry = self._add(data, run, fitted.outcome)
        # `model_run` would not find it in the cache, or only with all its predictions.
        if entry.winner or not entry.complete or fitted.is_large:
            self.workspace.keep(f"model:{entry.cache_key}", fitted.model, data.source.data)
        self._judge_without_test(job, entry.id)
        return self.get(entry.id)

    def _judge_without_test(self, job: Job, id: str) -> None:
        """A sealed model with no validation rows is cross-validated unasked."""
        entry = self.stored_entry(id)
        if entry.run.sealed and not any("validation" in score.values for score in entry.scores):
            with suppress(InputError):  # its page offers to try again, and then says what is wrong
                self.cross_validate(job, id)

    def _restate(self, id: str, sealed: bool, outcome: Outcome) -> None:
        """Give an entry the results of another fit of its model. Its folds are the same too."""
        entry = with_seal(self.stored_entry(id), sealed)
        late = Report(notices=[AFTER_OPENING] if entry.fitted == "after_opening" else [])
        new = Results(outcome.report + late, outcome.predictions)
        self._replace(id, partial(_with_old_folds, new, entry.run, outcome.payoffs), sealed)

    def _reproduce(self, job: Job, entry: Entry) -> tasks.Fitted:
        fitted = self.workspace.fitted(job, entry.model_run)
        if self._is_model_of(entry, fitted.outcome):
            return fitted
        if not fitted.outcome.complete:
            raise _stopped_error(entry)
        why = "was stopped early"
        if entry.complete:
            why = "was saved by an earlier version of Chalkfit, or came from a file"
        raise Irreproducible(
            f"“{entry.name}” {why}, and its settings now give another model, which cannot stand "
            "in for it. Its report stays on the board.",
            entry.id,
        )

    def _is_model_of(self, entry: Entry, outcome: Outcome) -> bool:
        compare = partial(self._work_on, entry.id, _is_reproduced_by, outcome)
        if key := self._comparison_key(entry, outcome):
            return self.workspace.cached(key, entry.run.source.data, compare)
        return compare()

    def _comparison_key(self, entry: Entry, outcome: Outcome) -> str | None:
        """Large predictions are slow to compare, so the answer is cached."""
        if not (outcome.predictions and self._is_large(entry.id)):
            return None
        return f"reproduces:{self._column('file', entry.id)}:{outcome.predictions.digest()}"

    def _duplicates(self, data: SavedData, run: Run) -> list[Entry]:
        return [
            entry
            for entry in self.stored_entries()
            if entry.data_id == data.id and entry.run.unsealed == run.unsealed and entry.complete
        ]

    def _add(self, data: SavedData, run: Run, outcome: Outcome) -> Entry:
        """Put a model on the board, unless it is there already."""
        with self._results_lock:
            duplicates = self._duplicates(data, run)
            if not outcome.complete:
                return self._add_new(data, run, outcome, [STOPPED])
            same = next((old for old in duplicates if self._is_model_of(old, outcome)), None)
            if not same:
                return self._add_new(data, run, outcome, [DIFFERS] if duplicates else [])
            if same.run.sealed != run.sealed:
                self.seals.note_fit(run)
                self._restate(same.id, run.sealed, outcome)
            return self.stored_entry(same.id)

    def _add_new(self, data: SavedData, run: Run, outcome: Outcome, notices: list[Notice]) -> Entry:
        report, table = Report(notices=notices) + outcome.report, run.source.data
        rows = judged_on(run, outcome.predictions)
        with self.written(outcome.predictions) as file, self.within_quota():
            self._datasets.get(data.id)  # it may have been deleted meanwhile
            siblings = [entry for entry in self.stored_entries() if entry.run.source.data == table]
            if (fitted := self.seals.count_fit(run, siblings)) == "after_opening":
                report += Report(notices=[AFTER_OPENING])
            entry = Entry(
                id=uuid4().hex,
                data_id=data.id,
                name=self.unused_name(outcome.name[:LONGEST_NAME] or name_of(run, outcome.inputs)),
                colour=self.unused_colour(data.id),
                run=run,
                kind=outcome.kind,
                inputs=outcome.inputs,
                settings={"Data": data.name} | settings_of(run, outcome.inputs),
                scores=report.scores,
                judged_on=rows,
                complete=outcome.complete,
                winner=winner_of(run, report),
                fitted=fitted,
            )
            self.insert(entry, report.model_dump_json(), file)
        if key := self._comparison_key(entry, outcome):
            self.workspace.keep(key, True, table)
        return entry


def _least_bytes(run: Run, stored: Profile) -> int:
    """What a fit's predictions will take, or 0 if it is not known which rows will have one."""
    profile = configured(run.source, stored)
    target = profile.summaries.get(run.target or "")
    drops_rows = (
        any(step.on for step in run.source.recipe)
        or any(field.role == "weight" for field in profile.fields.values())
        or run.partition.mode not in ("random", "all")
    )
    if not target or drops_rows or na_words(target.categories) or run.build().purpose != "predict":
        return 0
    rows = (profile.rows - target.missing) * (1 - run.sealed * run.partition.test / 100)
    return int(rows * row_bytes(0 if target.is_number else len(target.categories)))


def _is_reproduced_by(saved: Results, outcome: Outcome) -> bool:
    return reproduces(outcome, saved.predictions or saved.report)


def _with_old_folds(new: Results, run: Run, payoffs: Floats | None, old: Results) -> Results:
    return new.cross_validated(run, old.folds(), payoffs)


def _opened(predictions: Predictions, old: Results) -> Results:
    """With the same model's predictions for the test rows too."""
    folds = old.predictions.folds() if old.predictions else []
    return old.judged_by(predictions.with_folds(folds) if folds else predictions)


def _stopped_error(entry: Entry) -> Interrupted:
    return Interrupted(
        f"“{entry.name}” cannot be repeated, since the new fit was stopped before it had finished. "
        "If it has a time limit, raise that in its lesson and fit it again."
    )
