import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from analytics import InputError, fit
from analytics.compose.example import INPUTS, example_frame
from analytics.dataset.dataset import as_dataset
from analytics.methods.neighbours.probes import OneRow

FRAME, UNSEEN = (example_frame(300, seed).dropna().reset_index(drop=True) for seed in (0, 1))
NUMBERS = ["age", "income", "visits"]


def coded(frame):
    standard = (frame[NUMBERS] - FRAME[NUMBERS].mean()) / FRAME[NUMBERS].std(ddof=0)
    return standard.join(pd.get_dummies(frame[["region", "member"]])).to_numpy(float)


@pytest.mark.parametrize("k", [1, 7, 60])
@pytest.mark.parametrize(("votes", "weights"), [("equal", "uniform"), ("distance", "distance")])
def test_matches_scikit_learn(k, votes, weights):
    peer = KNeighborsRegressor(k, weights=weights).fit(coded(FRAME), FRAME.spend)
    predicted = fit("knn", FRAME, "spend", INPUTS, k=k, votes=votes).predict(UNSEEN)
    assert predicted.prediction.to_numpy() == pytest.approx(peer.predict(coded(UNSEEN)), rel=1e-6)

    peer = KNeighborsClassifier(k, weights=weights).fit(coded(FRAME), FRAME.plan)
    usual = FRAME.plan.value_counts(normalize=True).sort_index().to_numpy()
    expected = (k * peer.predict_proba(coded(UNSEEN)) + usual) / (k + 1)
    predicted = fit("knn", FRAME, "plan", INPUTS, k=k, votes=votes).predict(UNSEEN)
    assert predicted.filter(like="p_").to_numpy() == pytest.approx(expected, abs=1e-6)


def test_k_has_the_lowest_leave_one_out_error():
    model = fit("knn", FRAME, "spend", INPUTS)
    expected = {}
    for k in model.errors.index:
        others = KNeighborsRegressor(k).fit(coded(FRAME), FRAME.spend).predict(None)
        expected[k] = np.sqrt(((others - FRAME.spend) ** 2).mean())
    assert model.errors.RMSE.to_dict() == pytest.approx(expected, rel=1e-4)
    assert model.k == min(expected, key=expected.get)


def test_a_balanced_copy_of_a_row_is_not_its_neighbour():
    model = fit("knn", FRAME, "left", INPUTS)
    twice = model.training.take(np.tile(np.arange(len(FRAME)), 2))
    errors = type(model)(twice, twice, None, False).errors["Error rate"]
    assert errors[1] == pytest.approx(model.errors["Error rate"][1])


def test_ties_all_count_so_row_order_does_not():
    inputs = ["region", "member"]
    for frame in (FRAME, FRAME[::-1]):
        predicted = fit("knn", frame, "spend", inputs, k=3).predict(FRAME).prediction
        assert predicted.to_numpy() == pytest.approx(FRAME.groupby(inputs).spend.transform("mean"))


def test_weights_count_as_repeated_rows():
    frame = FRAME.assign(w=1 + FRAME.index % 3)
    weighted = fit("knn", frame, "plan", INPUTS, weight="w", k=8)
    repeated = fit("knn", frame.loc[frame.index.repeat(frame.w)], "plan", INPUTS, k=8)
    pd.testing.assert_frame_equal(weighted.predict(UNSEEN), repeated.predict(UNSEEN))


def test_one_rows_neighbours_give_its_prediction():
    model = fit("knn", FRAME, "spend", INPUTS, k=5)
    table = OneRow(row=3).answer(model, as_dataset(UNSEEN))[-1].frame()[1:]
    peer = KNeighborsRegressor(5).fit(coded(FRAME), FRAME.spend)
    distances, rows = peer.kneighbors(coded(UNSEEN)[[2]])
    assert list(table.index) == [str(row + 1) for row in rows[0]]
    assert table.Distance.to_numpy() == pytest.approx(distances[0], rel=1e-5)
    with pytest.raises(InputError, match="only"):
        OneRow(row=9_999).answer(model, as_dataset(UNSEEN))
