"""A partition by group or by date outlasts edits, readings and exports."""

from uuid import uuid4

import pandas as pd
import pytest

from analytics import InputError, Partition
from analytics.base.partition import GROUPS_ROWS
from analytics.classroom import holdout
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.preparation.field_settings import repeated_identifiers
from analytics.compose.run import Source
from analytics.dataset.dataset import as_dataset
from analytics.dataset.profile import Profile
from analytics.storage.tables import load_table
from analytics.workspace.uploads import CarriedSettings, Uploads
from analytics.workspace.user import User

FRAME = example_frame()[[*INPUTS, "left"]]
FRAME = FRAME.assign(customer=FRAME.index % 40, day=FRAME.index // 4)
BY_GROUP = Partition(group="customer")


def test_the_group_field_is_no_input_and_edits_keep_the_partition(workspace):
    user = User(workspace, uuid4().hex)
    FRAME.to_csv(path := workspace.uploads / f"{uuid4().hex}.csv", index=False)
    read = user.start(lambda job: Uploads(user.datasets).read(job, path, "visits.csv"))
    id = read.result.result(120).id
    user.datasets.edit_fields(id, {"left": {"role": "target"}})
    user.datasets.change(id, lambda data: data.but(source=data.source.but(partition=BY_GROUP)))
    data = user.datasets.edit_fields(id, {"customer": {"level": "nominal"}})
    field = user.datasets.profile(data).fields["customer"]
    assert (data.source.partition, field.role, field.caveat) == (BY_GROUP, "none", GROUPS_ROWS)
    with pytest.raises(InputError, match="Change the partition first"):
        user.datasets.edit_fields(id, {"customer": {"role": "input"}})


def test_another_reading_keeps_the_partition_unless_it_loses_the_field():
    stored, source = Profile.of(as_dataset(FRAME)), Source(partition=BY_GROUP)
    carried, fresh = CarriedSettings().with_edits(source, stored), Source(partition=Partition())
    assert carried.apply(source, fresh, stored).partition == BY_GROUP
    without = Profile.of(as_dataset(FRAME.drop(columns="customer")))
    assert carried.apply(source, fresh, without).partition == Partition()


def test_only_a_repeated_identifier_is_offered_as_a_group():
    names = ["customer_id", "storeID", "Patient No", "paid", "customer_age", "valid"]
    frame = pd.DataFrame(dict.fromkeys(names, FRAME.customer))
    stored = Profile.of(as_dataset(frame.assign(row_id=frame.index, plan_id=frame.index % 4)))
    found = repeated_identifiers(Source(partition=Partition()), stored)
    assert [summary.field.name for summary in found] == names[:3]
    assert not repeated_identifiers(Source(partition=Partition(group="storeID")), stored)


@pytest.mark.parametrize("partition", [BY_GROUP, Partition(date="day", test_from=55)], ids=str)
def test_a_challenge_s_holdout_follows_the_partition(partition, tmp_path):
    rules = holdout.ScoringRules(Source(partition=partition), "left", "Accuracy")
    parts = holdout.split(as_dataset(FRAME), rules, 7, tmp_path)
    shared, held = (load_table(next(tmp_path.glob(f"{hash}*"))).frame for hash, _ in parts[:2])
    assert (len(shared), len(held)) == (168, 72)
    assert set(shared[partition.by]).isdisjoint(held[partition.by])
    assert partition.group or shared.day.max() < held.day.min()
