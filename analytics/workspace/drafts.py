"""Where a tree or list that is being built by hand is kept."""

from dataclasses import dataclass
from typing import Any

from analytics.compose.run import Spec
from analytics.storage.records import Entry
from analytics.workspace.user import User


class DraftState(Spec):
    version: int = 0  # rises with each change, so that a click on an outdated picture is noticed
    open: bool = False
    draft: dict[str, Any] = {}


@dataclass(frozen=True)
class SavedDraft:
    """One owner's draft for the lesson, data set and target of `entry`. It outlasts that model.

    In older workspaces each model has a draft of its own. One of them becomes the lesson's, and
    any other can change places with it.
    """

    user: User
    entry: Entry
    lesson: str
    methods: tuple[str, ...]  # the lesson's

    @property
    def state(self) -> DraftState:
        return DraftState.model_validate(self.user.setting(self._current_key) or {})

    @property
    def has_other(self) -> bool:
        """Whether the model has a draft of its own besides."""
        return self._current_key != self._model_key and self._has_work(self._model_key)

    def save(self, state: DraftState) -> None:
        with self.user.store.transaction():
            self.user.datasets.get(self.entry.data_id)  # it may have been deleted meanwhile
            if (key := self._current_key) != self._lesson_key:
                self.user.save_setting(key, None)
            self.user.save_setting(self._lesson_key, state.model_dump())

    def swap(self) -> None:
        with self.user.store.transaction():
            if self.has_other:
                state, other = self.state, self.user.setting(self._model_key)
                self.save(DraftState(version=state.version + 1, open=True, draft=other["draft"]))
                self.user.save_setting(self._model_key, state.model_dump())

    @property
    def _lesson_key(self) -> str:
        """It ends in the data set's id, so it is deleted with the data set."""
        return f"bench:{self.lesson}:{self.entry.run.target}:{self.entry.data_id}"

    @property
    def _model_key(self) -> str:
        return f"bench:{self.entry.id}"

    @property
    def _current_key(self) -> str:
        sql = "SELECT 1 FROM settings WHERE owner=? AND name GLOB 'bench:*' LIMIT 1"
        if not self.user.query(sql) or self.user.setting(self._lesson_key):  # most have no draft
            return self._lesson_key
        siblings = (
            f"bench:{other.id}"
            for other in self.user.board.last_shown_first(self.entry.data_id)
            if other.run.method in self.methods and other.run.target == self.entry.run.target
        )
        return next(filter(self._has_work, (self._model_key, *siblings)), self._lesson_key)

    def _has_work(self, name: str) -> bool:
        return bool((self.user.setting(name) or {}).get("draft"))
