"""Changes to a saved recipe, with undo and redo."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from analytics.compose.preparation.prepared import name_of_step
from analytics.compose.run import FieldSetting, Source, StepSpec
from analytics.errors import InputError
from analytics.jobs.pool import Interrupted
from analytics.storage.records import SavedData
from analytics.workspace.user import User

Steps = tuple[StepSpec, ...]
Direction = Literal["undo", "redo"]
MAX_HISTORY = 50
CHANGED_ELSEWHERE = "The recipe was changed in another tab. Reload this page."


@dataclass(frozen=True)
class RecipeBook:
    user: User
    data_id: str

    def add(self, step: StepSpec, after: Steps | None = None) -> int:
        """Append a step that runs, and give its index. A second click finds it there already."""
        seen = self._data.source.recipe
        if seen[-1:] == (step,):
            return len(seen) - 1
        steps = (*(seen if after is None else after), step)
        self.check(steps, len(steps) - 1)
        self.replace(seen, steps)
        return len(steps) - 1

    def edit(self, index: int, step: StepSpec) -> None:
        """Replace a step. One that cannot run may be mended by degrees; one that can must still."""
        data = self._data
        seen, broken = data.source.recipe, self.user.datasets.overview(data).broken
        steps = (*seen[:index], step, *seen[index + 1 :])
        if broken is None or broken > index:
            self.check(steps, index)
        self.replace(seen, steps)

    def check(self, steps: Steps, index: int) -> None:
        """Refuse the step at `index` if it is empty, or cannot run."""
        if lacking := steps[index].build().unset_option():
            raise InputError(lacking)
        data = self._data
        found = self.user.datasets.overview(data.but(source=data.source.but(recipe=steps)))
        if found.broken == index:
            raise InputError(found.problem.removeprefix(f"{name_of_step(index, steps[index])}: "))
        if found.broken is not None and found.broken < index:
            raise InputError(f"Mend an earlier step first. {found.problem}")

    def replace(self, seen: Steps, steps: Sequence[StepSpec]) -> SavedData:
        """Put `steps` instead of the recipe that was `seen`."""

        def unless_changed(saved: Steps) -> Sequence[StepSpec]:
            if saved not in (seen, tuple(steps)):
                raise InputError(CHANGED_ELSEWHERE)
            return steps

        return self.change(unless_changed)

    def change(self, change: Callable[[Steps], Sequence[StepSpec]]) -> SavedData:
        def apply(before: Steps) -> Steps:
            if (after := tuple(change(before))) != before:
                self._save_history("undo", [*self.history("undo"), before])
                self._save_history("redo", [])
            return after

        return self._save_recipe(apply)

    def travel(self, direction: Direction) -> SavedData:
        back: Direction = "redo" if direction == "undo" else "undo"

        def apply(before: Steps) -> Steps:
            if not (versions := self.history(direction)):
                return before
            self._save_history(back, [*self.history(back), before])
            self._save_history(direction, versions[:-1])
            return versions[-1]

        return self._save_recipe(apply)

    def history(self, direction: Direction) -> list[Steps]:
        versions = self.user.setting(f"{direction}:{self.data_id}", [])
        return [tuple(map(StepSpec.model_validate, steps)) for steps in versions]

    @property
    def drafts(self) -> dict[str, dict[str, Any]]:
        """Options that were typed but not applied, by the `draft_key` of their step."""
        return dict(self.user.setting(f"drafts:{self.data_id}", {}))

    def keep_draft(self, key: str, options: dict[str, Any] | None) -> None:
        with self.user.store.transaction():
            drafts = [(other, own) for other, own in self.drafts.items() if other != key]
            drafts += [] if options is None else [(key, options)]
            self.user.try_save_setting(f"drafts:{self.data_id}", dict(drafts[-MAX_HISTORY:]))

    @property
    def _data(self) -> SavedData:
        return self.user.datasets.get(self.data_id)

    def _save_recipe(self, change: Callable[[Steps], Steps]) -> SavedData:
        data = self.user.datasets.change(
            self.data_id,
            lambda old: old.but(source=_with_recipe(old.source, change(old.source.recipe))),
        )
        with suppress(Interrupted):  # a recipe that is too slow or large must still be editable
            return self._ensure_target(data)
        return data

    def _ensure_target(self, data: SavedData) -> SavedData:
        """Let another field stand in while the recipe drops the target, and restore it after."""
        datasets, key = self.user.datasets, f"target:{self.data_id}"
        target, settings = data.source.target, dict(data.source.fields)
        dropped = self.user.setting(key)
        if dropped and dropped["stand_in"] == target:
            if dropped["target"] in datasets.profile(data, dropped["target"]).summaries:
                settings.pop(str(target), None)
                settings |= {name: FieldSetting(**own) for name, own in dropped["settings"].items()}
                self.user.save_setting(key, None)
                return self._save_fields(settings)
        else:
            dropped = None
        if not target or target in (profile := datasets.profile(data)).summaries:
            return data
        stand_in = profile.propose_target()
        former = {name: dict(settings[name]) for name in (target, stand_in) if name in settings}
        dropped = dropped or {"target": target, "settings": former}
        self.user.save_setting(key, dropped | {"stand_in": stand_in})
        del settings[target]
        if stand_in:
            settings[stand_in] = FieldSetting(level=profile.fields[stand_in].level, role="target")
        return self._save_fields(settings)

    def _save_fields(self, settings: dict[str, FieldSetting]) -> SavedData:
        return self.user.datasets.change(
            self.data_id, lambda data: data.but(source=data.source.but(fields=settings))
        )

    def _save_history(self, direction: Direction, versions: list[Steps]) -> None:
        plain = [[step.model_dump(mode="json") for step in old] for old in versions[-MAX_HISTORY:]]
        self.user.save_setting(f"{direction}:{self.data_id}", plain)


def _with_recipe(source: Source, recipe: Steps) -> Source:
    """The target stays the target when a step renames it, or no longer does."""
    changed, first = source.but(recipe=recipe), source.name_before(source.target)
    if not (source.target and first) or (final := changed.final_name(first)) == source.target:
        return changed
    setting = source.fields[source.target]
    fields = {name: own for name, own in source.fields.items() if name != source.target}
    return changed.but(fields=fields | {first: setting.but(role="input"), final: setting})


def draft_key(spec: StepSpec, *, is_new: bool = False) -> str:
    """A step's key, wherever it is moved and whether it is switched on or off."""
    return spec.step if is_new else spec.but(on=True).key
