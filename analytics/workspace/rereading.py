"""What a data set's settings become when its file is read again."""

from analytics.base.partition import Partition
from analytics.compose.preparation.field_settings import SINGLE_ROLES
from analytics.compose.run import FieldSetting, Source, Spec
from analytics.dataset.fields import Level
from analytics.dataset.profile import Profile

Kind = tuple[bool, Level]  # how a field was read: whether as numbers, and its level


class Choices(Spec):
    """The owner's settings, with those that one reading had no place for, for a later one."""

    fields: dict[str, FieldSetting] = {}
    partition: Partition = Partition()
    kinds: dict[str, Kind] = {}  # of the file's own fields, when their settings were chosen
    given: Source | None = None  # what the last reading started out with, to tell later edits by
    kept: str = ""  # the data set that holds the models of an earlier reading

    def updated(self, source: Source, stored: Profile) -> "Choices":
        """With whatever the owner has changed since the last reading."""
        before = self.given.fields if self.given else {}
        edits = {name: new for name, new in source.fields.items() if new != before.get(name)}
        claimed = {setting.role for setting in edits.values()} & set(SINGLE_ROLES)
        undone = before.keys() - source.fields.keys()
        fields = {
            name: old
            for name, old in self.fields.items()
            if old.role not in claimed and name not in undone
        }
        is_moved = not self.given or source.partition != self.given.partition
        chosen = {*edits, source.partition.field if is_moved else None}
        kinds = {name: kind for name, kind in _kinds(stored).items() if name in chosen}
        return self.but(
            fields=fields | edits,
            partition=source.partition if is_moved else self.partition,
            kinds=self.kinds | kinds,
        )

    def applied(self, earlier: Source, fresh: Source, stored: Profile) -> Source:
        """For the table as read now, but for the fields that are gone or read otherwise."""
        kinds = _kinds(stored)

        def stands(name: str) -> bool:
            return name not in self.kinds or kinds.get(name) == self.kinds[name]

        fields = {name: setting for name, setting in self.fields.items() if stands(name)}
        if all(setting.role != "target" for setting in fields.values()):
            fields = fresh.fields | fields
        is_lost = self.partition.mode == "field" and not stands(str(self.partition.field))
        partition = fresh.partition if is_lost else self.partition
        return earlier.but(data=fresh.data, fields=fields, partition=partition)


def _kinds(stored: Profile) -> dict[str, Kind]:
    return {name: (own.numeric, own.field.level) for name, own in stored.summaries.items()}
