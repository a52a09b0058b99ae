"""Changes to a saved recipe, with undo and redo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from analytics.compose.preparation.prepared import name_of_step
from analytics.compose.run import FieldSetting, StepSpec
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.workspace.user import User

Steps = tuple[StepSpec, ...]
Direction = Literal["undo", "redo"]
REMEMBERED = 50
CHANGED_ELSEWHERE = "The recipe was changed in another tab. Reload this page."


@dataclass(frozen=True)
class RecipeBook:
    user: User
    data_id: str

    def add(self, step: StepSpec, after: Steps | None = None) -> int:
        """Append a step that runs, and give its place. A second click finds it there already."""
        seen = self._data.source.recipe
        if seen[-1:] == (step,):
            return len(seen) - 1
        steps = (*(seen if after is None else after), step)
        self.check(steps, len(steps) - 1)
        self.replace(seen, steps)
        return len(steps) - 1

    def edit(self, place: int, step: StepSpec) -> None:
        """A step that cannot run may be mended by degrees, but one that can is never broken."""
        data = self._data
        seen, broken = data.source.recipe, self.user.datasets.overview(data).broken
        steps = (*seen[:place], step, *seen[place + 1 :])
        if broken is None or broken > place:
            self.check(steps, place)
        self.replace(seen, steps)

    def check(self, steps: Steps, place: int) -> None:
        """Refuse the step in this place if it is empty, or cannot run."""
        if lacking := steps[place].build().lacks():
            raise InputError(lacking)
        data = self._data
        found = self.user.datasets.overview(data.but(source=data.source.but(recipe=steps)))
        if found.broken == place:
            raise InputError(found.problem.removeprefix(f"{name_of_step(place, steps[place])}: "))
        if found.broken is not None and found.broken < place:
            raise InputError(f"Mend an earlier step first. {found.problem}")

    def replace(self, seen: Steps, steps: Sequence[StepSpec]) -> SavedData:
        """Put `steps` in place of the recipe that was `seen`."""

        def unless_changed(saved: Steps) -> Sequence[StepSpec]:
            if saved not in (seen, tuple(steps)):
                raise InputError(CHANGED_ELSEWHERE)
            return steps

        return self.change(unless_changed)

    def change(self, change: Callable[[Steps], Sequence[StepSpec]]) -> SavedData:
        def apply(data: SavedData) -> SavedData:
            before = data.source.recipe
            after = tuple(change(before))
            if after != before:
                self._save("undo", [*self.history("undo"), before])
                self._save("redo", [])
            return data.but(source=data.source.but(recipe=after))

        return self._with_a_target(self.user.datasets.change(self.data_id, apply))

    def travel(self, direction: Direction) -> SavedData:
        back: Direction = "redo" if direction == "undo" else "undo"

        def apply(data: SavedData) -> SavedData:
            if not (versions := self.history(direction)):
                return data
            self._save(back, [*self.history(back), data.source.recipe])
            self._save(direction, versions[:-1])
            return data.but(source=data.source.but(recipe=versions[-1]))

        return self._with_a_target(self.user.datasets.change(self.data_id, apply))

    def history(self, direction: Direction) -> list[Steps]:
        versions = self.user.recall(f"{direction}:{self.data_id}", [])
        return [tuple(map(StepSpec.model_validate, steps)) for steps in versions]

    @property
    def drafts(self) -> dict[str, dict[str, Any]]:
        """Options that were typed but not applied, by the `draft_key` of their step."""
        return dict(self.user.recall(f"drafts:{self.data_id}", {}))

    def keep_draft(self, key: str, options: dict[str, Any] | None) -> None:
        with self.user.workspace.store.transaction():
            drafts = [(other, own) for other, own in self.drafts.items() if other != key]
            drafts += [] if options is None else [(key, options)]
            self.user.jot(f"drafts:{self.data_id}", dict(drafts[-REMEMBERED:]))

    @property
    def _data(self) -> SavedData:
        return self.user.datasets.get(self.data_id)

    def _with_a_target(self, data: SavedData) -> SavedData:
        """While the recipe does not give the target, another field stands in for it everywhere."""
        datasets, memory = self.user.datasets, f"target:{self.data_id}"
        target, settings = data.source.target, dict(data.source.fields)
        away = self.user.recall(memory)
        if away and away["stand_in"] == target:
            if away["target"] in datasets.profile(data, away["target"]).summaries:
                settings.pop(str(target), None)
                settings |= {name: FieldSetting(**own) for name, own in away["settings"].items()}
                self.user.remember(memory, None)
                return self._with_settings(settings)
        else:
            away = None
        if not target or target in (profile := datasets.profile(data)).summaries:
            return data
        stand_in = profile.propose_target()
        former = {name: dict(settings[name]) for name in (target, stand_in) if name in settings}
        away = away or {"target": target, "settings": former}
        self.user.remember(memory, away | {"stand_in": stand_in})
        del settings[target]
        if stand_in:
            settings[stand_in] = FieldSetting(level=profile.fields[stand_in].level, role="target")
        return self._with_settings(settings)

    def _with_settings(self, settings: dict[str, FieldSetting]) -> SavedData:
        return self.user.datasets.change(
            self.data_id, lambda data: data.but(source=data.source.but(fields=settings))
        )

    def _save(self, direction: Direction, versions: list[Steps]) -> None:
        plain = [[step.model_dump(mode="json") for step in it] for it in versions[-REMEMBERED:]]
        self.user.remember(f"{direction}:{self.data_id}", plain)


def draft_key(spec: StepSpec, *, is_new: bool = False) -> str:
    """The same wherever the step is moved, and whether it is switched on or off."""
    return spec.step if is_new else spec.but(on=True).key
