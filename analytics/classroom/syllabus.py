"""The order of the lessons, and which are hidden, for a class or for someone who works alone."""

from collections.abc import Mapping
from typing import Self

from analytics.compose.run import Spec
from analytics.storage.store import Store

SETTING = "syllabus"


class Syllabus(Spec):
    """Lessons go by their paths."""

    order: tuple[str, ...] = ()  # empty for the teaching order
    hidden: tuple[str, ...] = ()

    @classmethod
    def load(cls, store: Store, owner: str, class_id: str | None = None) -> Self:
        """Until a class has one of its own, it follows what its teacher arranged alone."""
        owners = (class_id, store.setting("", "teacher", "")) if class_id else (owner,)
        saved = (store.setting(one, SETTING) for one in owners)
        return cls.model_validate(next(filter(None, saved), {}))

    def save(self, store: Store, owner: str, class_id: str | None = None) -> None:
        store.save_setting(class_id or owner, SETTING, self.model_dump(mode="json"))

    def arrange(self, topics: Mapping[str, str]) -> list[str]:
        """Every lesson once, given each one's topic in the teaching order.

        A lesson that `order` does not know of, being newer, comes after the last of its topic.
        """
        paths = [path for path in dict.fromkeys(self.order) if path in topics]
        for new in (path for path in topics if path not in self.order):
            ends = [place for place, path in enumerate(paths, 1) if topics[path] == topics[new]]
            paths.insert(max(ends, default=len(paths)), new)
        return paths
