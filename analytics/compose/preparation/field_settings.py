"""The rules for changing a field's level or role."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from analytics.base.partition import GROUPS_ROWS, Partition
from analytics.compose.run import FieldSetting, Source
from analytics.dataset.fields import Field
from analytics.dataset.inference import recounted
from analytics.dataset.profile import Profile, Summary
from analytics.errors import InputError
from analytics.words import listed

SINGLE_ROLES = ("target", "weight", "partition")
SUBJECT_NAME = re.compile(  # customer_id, storeID and patient, but not paid or customer_age
    r"(^|[\W_])id$|^id[\W_]|(?-i:[a-z](Id|ID))$|^(customer|cust|client|patient|subject|user|person"
    r"|participant|student|member|employee|account|household)[\W_]?(id|no|nr|number|key|code|name)?$",
    re.I,
)
MIN_GROUPS = 15  # fewer are more likely the codes of categories
MIN_ROWS_A_GROUP = 1.2


def configured(source: Source, profile: Profile) -> Profile:
    fields = profile.fields
    for name, setting in source.fields.items():
        if name in fields:
            fields[name] = fields[name].but(**dict(setting))
    if weight := next((name for name, field in fields.items() if field.role == "weight"), None):
        for name, summary in profile.summaries.items():
            if name not in source.fields:
                cases = (profile.rows - summary.missing) * profile.summaries[weight].cases_per_row
                fields[name] = recounted(fields[name], summary.distinct, cases)
    return profile.with_fields(fields)


def first_settings(hash: str, stored: Profile) -> Source:
    """How a table starts out: with the partition that its file marks, and a likely target."""
    partition = default_partition(stored.fields.values())
    for name, summary in stored.summaries.items():
        if summary.field.role == "partition" and summary.distinct <= 3:
            marked = Partition(mode="field", field=name)
            partition = marked if summary.distinct > 1 else Partition(mode="all")
    source = Source(data=hash, partition=partition)
    target = stored.propose_target()
    return source if target is None else edit_fields(source, stored, {target: {"role": "target"}})


def default_partition(fields: Iterable[Field | FieldSetting]) -> Partition:
    """In a table of counts, holding out a row would remove every case of its kind from training."""
    return Partition(mode="all") if any(field.role == "weight" for field in fields) else Partition()


def repeated_identifiers(source: Source, stored: Profile) -> list[Summary]:
    """The fields that plainly name a person or the like, whose rows a random partition would part."""
    if source.partition.mode != "random":
        return []
    found = (
        summary
        for name, summary in configured(source, stored).summaries.items()
        if SUBJECT_NAME.search(name)
        and summary.field.role in ("input", "none")
        and summary.field.level != "date"
        and not (summary.low or 0) % 1
        and MIN_GROUPS <= summary.distinct <= (stored.rows - summary.missing) / MIN_ROWS_A_GROUP
    )
    return sorted(found, key=lambda summary: -summary.distinct)


def edit_fields(source: Source, stored: Profile, edits: Mapping[str, Mapping[str, Any]]) -> Source:
    fields, settings = configured(source, stored).fields, dict(source.fields)
    for role in SINGLE_ROLES:
        claimants = [name for name, edit in edits.items() if edit.get("role") == role]
        if len(claimants) > 1:
            raise InputError(f"Only one field can be the {role}, not {listed(claimants)}.")
        if claimants:  # a field that the recipe no longer makes may still hold the role
            settings = {
                name: setting
                for name, setting in settings.items()
                if name in fields or setting.role != role
            }
        for name, field in fields.items():
            if claimants and field.role == role:
                # Only a target goes back to being an input: a weight or a partition would leak.
                usable = role == "target" and not field.caveat
                settings[name] = FieldSetting(level=field.level, role="input" if usable else "none")
    for name, edit in edits.items():
        if name not in fields:
            raise InputError(f"The data has no field called “{name}”.")
        settings[name] = FieldSetting(
            **{"level": fields[name].level, "role": fields[name].role, **edit}
        )
        _check(stored.summaries[name], settings[name])

    partition = source.partition
    if partition.group and edits.get(partition.group, {}).get("role") in ("input", "target"):
        raise InputError(
            f"{partition.group} {GROUPS_ROWS}, so it is neither an input nor the target. "
            "Change the partition first."
        )
    chosen = next((name for name, setting in settings.items() if setting.role == "partition"), None)
    if chosen and chosen in edits:
        partition = Partition(mode="field", field=chosen)
    elif (partition.mode == "field" and partition.field in edits) or partition == default_partition(
        fields.values()
    ):
        partition = default_partition((fields | settings).values())
    return source.but(fields=settings, partition=partition)


def without_redundant(source: Source, stored: Profile, earlier: Source) -> Source:
    """Less the new settings that only repeat the file's, so that undoing an edit leaves no trace."""
    usual = {
        name: FieldSetting(level=field.level, role=field.role)
        for name, field in stored.fields.items()
        if field.role == "input" and not field.caveat
    }
    fields = {
        name: setting
        for name, setting in source.fields.items()
        if setting != usual.get(name) or setting == earlier.fields.get(name)
    }
    return source.but(fields=fields)


def _check(summary: Summary, setting: FieldSetting) -> None:
    name, is_date = summary.field.name, summary.field.level == "date"
    if setting.level == "continuous" and not (summary.numeric or is_date):
        try:
            [float(code) for code in summary.categories]
        except ValueError:
            raise InputError(
                f"{name} holds text ({summary.values}), so it cannot be continuous."
            ) from None
    if setting.level == "flag" and summary.distinct > 2:
        raise InputError(
            f"A flag has two values, but {name} has {summary.distinct:,}. Use nominal."
        )
    if setting.level == "date" and not is_date:
        raise InputError(f"{name} does not hold dates.")
    if setting.role == "weight" and (summary.low is None or summary.low < 0):
        raise InputError(f"{name} cannot be the weight: weights are numbers from zero up.")
    if setting.role == "partition" and not 2 <= summary.distinct <= 3:
        raise InputError(
            f"A partition field has two or three values, but {name} has {summary.distinct:,}."
        )
