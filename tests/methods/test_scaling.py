import numpy as np
import pandas as pd
import pytest

from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.methods.sampling import at_most

FRAME = example_frame()


@pytest.mark.parametrize("key", ["mlp", "rbf_network", "svm", "knn"])
@pytest.mark.parametrize("unit", [2.0**-900, 2.0**900])
def test_units_of_inputs_and_target_change_nothing(key, unit):
    rescaled = FRAME.assign(age=FRAME.age * unit, spend=FRAME.spend * unit)
    expected = fit(key, FRAME, "spend", INPUTS).predict(FRAME)
    model = fit(key, rescaled, "spend", INPUTS)
    pd.testing.assert_frame_equal(model.predict(rescaled) / unit, expected)
    assert model.report.readings


def test_a_sample_keeps_the_classes_shares():
    cases = fit("naive_bayes", FRAME, "plan", INPUTS).training
    sample = at_most(cases, 60)
    assert len(set(sample.ids)) == 60
    assert np.bincount(sample.y) == pytest.approx(np.bincount(cases.y) / 4, abs=1)
