"""A lesson's stored state, read against its data: the form to draw, and the Run that it stands for."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from analytics.base.method import ForecastMethod, Method
from analytics.compose.registry import method_class
from analytics.compose.run import Run
from analytics.dataset.fields import Field
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.numerals import read_whole
from analytics.storage.records import Entry, SavedData
from analytics.workspace.lessons import SavedLesson, Settings
from analytics.workspace.user import User
from components.shell.page import LessonPage, lesson_of
from components.shell.samples import open_sample


@dataclass(frozen=True)
class Setup:
    """One user's settings for one lesson and data set. Changes give a copy, until `save`."""

    saved: SavedLesson
    lesson: LessonPage
    settings: Settings

    @classmethod
    def load(cls, user: User, lesson: LessonPage, data_id: str | None = None) -> Self:
        """The saved setup for the current or the named data set; with no data, for the sample."""
        data = user.datasets.get(data_id) if data_id else user.datasets.current
        data = data or open_sample(user, lesson.sample)
        saved = SavedLesson(user, lesson.path, data.id)
        settings = Settings.model_validate(dict(saved.state))
        if settings.method not in lesson.methods:
            settings = _first_settings(lesson, data)
        if settings.source_key != data.source.key:
            settings = settings.but(source=None)
        setup = cls(saved, lesson, settings)
        # The data set's target wins, unless the lesson's was chosen after it.
        is_later = settings.data_target in (None, setup.profile.target or "")
        return setup.with_target(setup.target if is_later else None)

    def save(self) -> None:
        self.saved.change(**dict(self.settings) | {"data_target": self.profile.target or ""})

    def but(self, **changes: Any) -> Self:
        return replace(self, settings=self.settings.but(**changes))

    @cached_property
    def data(self) -> SavedData:
        data = self.saved.user.datasets.get(self.saved.data_id)
        return data.but(source=self.settings.source or data.source)

    @cached_property
    def profile(self) -> Profile:
        return self.saved.user.datasets.profile(self.data)

    @cached_property
    def method(self) -> type[Method]:
        return method_class(self.settings.method)

    @property
    def target(self) -> str | None:
        return self.settings.target if self.method.targets else None

    @property
    def options(self) -> dict[str, Any]:
        return self.settings.options.get(self.settings.method, {})

    @cached_property
    def fields(self) -> dict[str, Field]:
        """The possible inputs, with the roles that the recipe leaves them for this target."""
        fields, own = self.profile.fields, self.profile.target
        if self.target not in (own, None) and self.data.source.steps:
            fields = self.saved.user.datasets.profile(self.data, self.target).fields
            if own in fields and not fields[own].caveat:
                fields[own] = fields[own].but(role="target")
        return {
            name: field
            for name, field in fields.items()
            if name != self.target and field.role not in ("weight", "partition")
        }

    @cached_property
    def suggested(self) -> list[str]:
        return [name for name, field in self.fields.items() if self.method.accepts(field)]

    @property
    def inputs(self) -> list[str]:
        settings = self.settings
        wanted = {*self.suggested, *settings.added} - set(settings.removed)
        wanted = wanted if settings.inputs is None else set(settings.inputs)
        return [name for name in self.fields if name in wanted]

    def with_inputs(self, inputs: Iterable[str]) -> Self:
        """Keep how `inputs` differ from those suggested. Earlier choices of absent fields stay."""
        ticked, suggested, settings = set(inputs), set(self.suggested), self.settings
        added = (set(settings.added) - self.fields.keys()) | (ticked - suggested)
        removed = (set(settings.removed) | suggested) - ticked
        return self.but(inputs=None, added=tuple(sorted(added)), removed=tuple(sorted(removed)))

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return self.but(options=self.settings.options | {self.settings.method: dict(options)})

    def with_method(self, key: str) -> Self:
        method = method_class(key)
        if key not in self.lesson.methods:
            raise InputError(f"{method.title} is not a method of this lesson.")
        shared = {name for name in self.method.model_fields if _carries_over(method, name)}
        setup = self.but(method=key)
        options = {name: value for name, value in setup.options.items() if name not in shared}
        options |= {name: value for name, value in self.options.items() if name in shared}
        return setup.with_options(options).with_target(self.settings.target)

    def with_target(self, name: str | None) -> Self:
        """Change the target to `name`, or to the one that the lesson proposes if that does not suit."""
        kinds, former = self.method.targets, self.settings.target
        if kinds and name not in self.profile.targets(kinds):
            propose = self.lesson.propose_target
            name = propose(self.profile) if propose else self.profile.propose_target(kinds)
        if not kinds or name == former:
            return self
        setup = self.but(target=name)
        if former is None:
            return setup
        # Splits made by hand, saved forms, cut-offs and payoffs were for the former target.
        options = {
            key: {
                option: value
                for option, value in values.items()
                if option in method_class(key).model_fields
                and method_class(key).hint(option).widget not in ("hidden", "cutoff", "payoffs")
            }
            for key, values in self.settings.options.items()
        }
        removed = self.settings.removed  # among hand-picked inputs, it has not been picked
        return setup.but(options=options, removed=(*removed, former) if removed else ())

    @cached_property
    def entry(self) -> Entry | None:
        """The model to show. One of another target would only mislead."""
        with suppress(InputError):  # it may have been removed from the board
            entry = self.saved.user.board.get(self.saved.state.entry or "")
            return entry if entry.run.target == self.target else None
        return None

    def run(self) -> Run:
        """What Fit fits and Send sends: the very Run of the model shown, if nothing has changed."""
        return self.entry.run if self.entry and self.matches(self.entry) else self._new_run()

    def matches(self, entry: Entry) -> bool:
        """Whether these settings are those of `entry`."""
        if entry.run.source != self.data.source:
            return False
        with suppress(InputError):
            return self._new_run() == self._from_run(entry.run)._new_run()
        return False

    def settings_to_send(self) -> Settings:
        """The settings for a student's copy of this data. Refuses any that are mistyped."""
        return self._from_run(self.run()).settings.but(source=None)

    def open(self, run: Run, entry: Entry | None = None) -> None:
        current = self.saved.user.datasets.get(self.saved.data_id).source
        earlier = None if run.source == current else run.source
        settings = self._from_run(run).settings
        self.saved.open(settings.but(source=earlier, source_key=current.key), entry)

    def _from_run(self, run: Run) -> Self:
        """With the settings, and the source, that fit `run` again."""
        setup = replace(self, settings=Settings.of(run))
        usual = set(setup.suggested) - {setup.profile.target}
        return setup.with_inputs(usual if run.inputs is None else run.inputs)

    def _new_run(self) -> Run:
        seed, inputs = read_whole(str(self.settings.seed), "The seed"), self.inputs
        # A Run that names no inputs never takes the data set's target for one.
        usual = [name for name in self.suggested if name != self.profile.target]
        return Run(
            source=self.data.source,
            method=self.method.key,
            target=self.target,
            inputs=None if inputs == usual or not self.method.takes_inputs else tuple(inputs),
            options=self.method.parse(self.method.in_use(self.options)).changed(),
            seed=seed,
            split=self.settings.split or None,
        )

    @property
    def suits(self) -> bool:
        kinds = self.method.targets
        return self.lesson.suits(self.profile) and bool(self.profile.targets(kinds) or not kinds)


def open_model(user: User, entry: Entry, lesson: LessonPage | None = None) -> str:
    """Make a board model the state of a lesson, and its data the current. Gives the lesson's path.

    By default the lesson is the one that teaches the model's method.
    """
    return open_run(user, entry.data_id, entry.run, entry, lesson)


def open_run(
    user: User, data_id: str, run: Run, entry: Entry | None = None, lesson: LessonPage | None = None
) -> str:
    """As `open_model`, for settings that need not have been fitted yet."""
    if not (lesson := lesson or lesson_of(run.method)):
        return "/board"
    user.datasets.choose(data_id)
    Setup(SavedLesson(user, lesson.path, data_id), lesson, Settings()).open(run, entry)
    return lesson.path


def _first_settings(lesson: LessonPage, data: SavedData) -> Settings:
    """The settings that a lesson starts with. For its sample, it may have some of its own."""
    own = dict(lesson.sample_settings if data.sample == lesson.sample else {})
    method = lesson.methods[0]
    return Settings(method=method, options={method: own.pop("options", {})}, **own)


def _carries_over(method: type[Method], option: str) -> bool:
    """Whether an option survives a change to `method`: named fields do, and a forecast's periods."""
    if option not in method.model_fields or (widget := method.hint(option).widget) == "hidden":
        return False
    return widget == "field" or issubclass(method, ForecastMethod)
