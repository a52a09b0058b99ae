"""Changes to a saved recipe, with undo and redo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from analytics.compose.run import StepSpec
from analytics.workspace.desk import Desk
from analytics.workspace.records import SavedData

Steps = tuple[StepSpec, ...]
Direction = Literal["undo", "redo"]
REMEMBERED = 50


@dataclass(frozen=True)
class RecipeBook:
    desk: Desk
    data_id: str

    def change(self, change: Callable[[Steps], Sequence[StepSpec]]) -> SavedData:
        def apply(data: SavedData) -> SavedData:
            before = data.source.recipe
            after = tuple(change(before))
            if after != before:
                self._save("undo", [*self.history("undo"), before])
                self._save("redo", [])
            return data.but(source=data.source.but(recipe=after))

        return self.desk.shelf.change(self.data_id, apply)

    def travel(self, direction: Direction) -> SavedData:
        back: Direction = "redo" if direction == "undo" else "undo"

        def apply(data: SavedData) -> SavedData:
            if not (versions := self.history(direction)):
                return data
            self._save(back, [*self.history(back), data.source.recipe])
            self._save(direction, versions[:-1])
            return data.but(source=data.source.but(recipe=versions[-1]))

        return self.desk.shelf.change(self.data_id, apply)

    def history(self, direction: Direction) -> list[Steps]:
        versions = self.desk.recall(f"{direction}:{self.data_id}", [])
        return [tuple(map(StepSpec.model_validate, steps)) for steps in versions]

    def _save(self, direction: Direction, versions: list[Steps]) -> None:
        plain = [[step.model_dump(mode="json") for step in it] for it in versions[-REMEMBERED:]]
        self.desk.remember(f"{direction}:{self.data_id}", plain)
