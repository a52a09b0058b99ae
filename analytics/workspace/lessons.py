"""The one stored state of a lesson: its settings, the model that it shows, and its fit in flight."""

from dataclasses import dataclass
from typing import Any

from analytics.compose.run import Run, Source, Spec
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from analytics.workspace.user import User


class Settings(Spec):
    """What a Build tab's form holds. The values need not be valid yet."""

    method: str = ""
    target: str | None = None
    data_target: str | None = None  # the data set's target when `target` was chosen; "" for none
    # The inputs are those suggested, with the user's exceptions, so they follow the recipe.
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    inputs: tuple[str, ...] | None = None  # an exact list instead, until a form has shown it
    options: dict[str, dict[str, Any]] = {}  # by method
    seed: int | str = 0
    split: str | None = None
    # An earlier model's fields, recipe and partition, used while the data set's own have this key.
    source: Source | None = None
    source_key: str = ""

    @classmethod
    def of(cls, run: Run) -> "Settings":
        return cls(
            method=run.method,
            target=run.target,
            inputs=run.inputs,
            options={run.method: run.options},
            seed=run.seed,
            split=run.split,
            source=run.source,
        )


class LessonState(Settings):
    entry: str | None = None  # the model on the board that the lesson shows
    kept: str | None = None  # an earlier one, to stand beside it
    job: str | None = None  # the latest fit, unless it has become `entry`
    job_run: str = ""  # the key of that fit's Run


@dataclass(frozen=True)
class SavedLesson:
    """One owner's state of one lesson, for one data set."""

    user: User
    path: str
    data_id: str

    @property
    def state(self) -> LessonState:
        return LessonState.model_validate(self.user.setting(self._key, {}))

    def change(self, **changes: Any) -> None:
        """Only the parts named change, since a fit may end while the form is being edited."""
        with self.user.store.transaction():
            state = LessonState.model_validate(dict(self.state) | changes)
            self.user.save_setting(self._key, state.model_dump(mode="json", exclude_defaults=True))

    def open(self, settings: Settings, entry: Entry | None = None) -> None:
        """Take these settings, and show `entry`. Other methods keep their options."""
        self.change(**dict(settings) | {"options": self.state.options | settings.options})
        self._show(entry)

    def fit(self, run: Run) -> Job:
        """Start to fit `run`, in place of any other fit. A second click joins the first."""

        def work(job: Job) -> Entry:
            entry = self.user.board.fit(job, self.data_id, run)
            with self.user.store.transaction():
                if self.state.job == job.id:
                    self._show(entry)
            return entry

        with self.user.store.transaction():
            state = self.state
            if (running := self.user.job(state.job or "")) and not running.result.done():
                if state.job_run == run.key and not running.cancelled:
                    return running
                running.cancel()
            job = self.user.start(work)
            self.change(entry=None, job=job.id, job_run=run.key)
        return job

    def _show(self, entry: Entry | None) -> None:
        self.change(entry=entry and entry.id, job=None, job_run="")
        if entry:
            self.user.board.mark_shown(entry)

    @property
    def _key(self) -> str:
        return f"build:{self.path}:{self.data_id}"
