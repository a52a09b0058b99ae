import numpy as np
import pytest

from analytics import Partition, fit
from analytics.compose.example import example_frame
from analytics.compose.preparation.field_settings import edit_fields
from analytics.compose.run import Source
from analytics.dataset.dataset import as_dataset
from analytics.dataset.profile import Profile
from analytics.export.scoring import held_out_scores

FRAME = example_frame().assign(n=np.arange(240) % 7 + 1)


def test_a_weight_makes_all_rows_train_unless_a_partition_was_chosen():
    profile, weigh = Profile.of(as_dataset(FRAME)), {"n": {"role": "weight"}}
    weighted = edit_fields(Source(partition=Partition()), profile, weigh)
    assert weighted.partition.mode == "all"
    assert edit_fields(weighted, profile, {"n": {"role": "none"}}).partition == Partition()
    assert edit_fields(Source(partition=Partition(seed=5)), profile, weigh).partition.seed == 5


def test_a_scripts_test_figures_use_the_weights():
    model = fit("linear", FRAME, "spend", ["age"], weight="n", partition=Partition())
    test = FRAME.iloc[model.test.ids]
    expected = np.average((test.spend - model.predict(test).prediction).abs(), weights=test.n)
    assert held_out_scores(model, FRAME)["MAE"] == pytest.approx(expected)
