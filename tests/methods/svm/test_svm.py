import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, SVR

from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.methods.svm import kernel_functions, machine, smo
from analytics.stats.calibration import platt_scaling
from analytics.teaching.textbook.predict import smo as textbook

FRAME = example_frame(700).dropna().reset_index(drop=True)
KERNELS = {
    "linear": {"kernel": "linear"},
    "polynomial": {"kernel": "poly", "degree": 3, "coef0": 1, "gamma": 0.2},
    "rbf": {"kernel": "rbf", "gamma": 0.2},
    "sigmoid": {"kernel": "sigmoid", "coef0": -1, "gamma": 0.05},
}


def coded(frame):
    numbers = frame[["age", "income", "visits"]]
    standard = (numbers - numbers.mean()) / numbers.std(ddof=0)
    return standard.join(pd.get_dummies(frame[["region", "member"]])).to_numpy(float)


def ours(kernel, target, frame=FRAME, **options):
    gamma = KERNELS[kernel].get("gamma")
    return fit("svm", frame, target, INPUTS, kernel=kernel, c=2, gamma=gamma, **options)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("target", ["left", "plan"])
def test_decision_values_match_scikit_learn(kernel, target):
    model = ours(kernel, target)
    peer = SVC(C=2, tol=1e-5, decision_function_shape="ovo", **KERNELS[kernel])
    expected = peer.fit(coded(FRAME), FRAME[target]).decision_function(coded(FRAME))
    # With several classes, scikit-learn's values favour the first of each pair.
    expected = expected[:, None] if target == "left" else -expected
    assert model.decision_values(model.training.x) == pytest.approx(expected, abs=1e-2)
    assert len(set(model.support) ^ set(peer.support_)) <= 3


@pytest.mark.parametrize("kernel", KERNELS)
def test_regression_matches_scikit_learn(kernel):
    y = (FRAME.spend - FRAME.spend.mean()) / FRAME.spend.std(ddof=0)
    peer = SVR(C=2, epsilon=0.3, tol=1e-5, **KERNELS[kernel]).fit(coded(FRAME), y)
    predicted = ours(kernel, "spend", epsilon=0.3).predict(FRAME).prediction
    standard = (predicted - FRAME.spend.mean()) / FRAME.spend.std(ddof=0)
    assert standard.to_numpy() == pytest.approx(peer.predict(coded(FRAME)), abs=1e-2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_decision_values_match_the_textbook(kernel, seed):
    frame = example_frame(350, seed).dropna()
    model, x = ours(kernel, "left", frame, tolerance=1e-5), coded(frame)
    y = np.where(frame.left == "yes", 1.0, -1.0)
    matrix = textbook.rbf_kernel(x, x, 0.2) if kernel == "rbf" else x @ x.T
    *_, (alpha, b) = textbook.smo(matrix, y, C=2)
    expected = textbook.decision_values(matrix, y, alpha, b)
    assert model.decision_values(model.training.x)[:, 0] == pytest.approx(expected, abs=1e-4)
    assert list(model.support) == list(np.flatnonzero(alpha))


def test_weights_count_as_repeated_rows():
    frame = FRAME.assign(w=1 + FRAME.index % 3)
    weighted = ours("rbf", "left", frame, weight="w")
    repeated = ours("rbf", "left", frame.loc[frame.index.repeat(frame.w)])
    x = weighted.training.x
    assert weighted.decision_values(x) == pytest.approx(repeated.decision_values(x), abs=5e-3)


def test_a_small_cache_changes_nothing(monkeypatch):
    expected = ours("rbf", "left").predict(FRAME)
    monkeypatch.setattr(kernel_functions, "CACHE_BYTES", 20_000)
    assert kernel_functions.KernelRowCache.empty(len(FRAME)).values.nbytes <= 20_000
    pd.testing.assert_frame_equal(ours("rbf", "left").predict(FRAME), expected, check_exact=True)


def test_platts_curve_is_a_logistic_regression():
    random = np.random.default_rng(0)
    values = random.normal(size=20_000)
    positive = 2 * values - 1 + random.logistic(size=len(values)) > 0
    peer = LogisticRegression(C=1e9, tol=1e-8).fit(values[:, None], positive)
    expected = (peer.coef_[0, 0], peer.intercept_[0])
    assert platt_scaling(values, positive, np.ones(len(values))) == pytest.approx(
        expected, abs=5e-3
    )


def test_platts_curve_is_flat_for_scores_worse_than_chance():
    scores = np.arange(10.0)
    assert platt_scaling(scores, scores < 5, np.ones(10)) == pytest.approx((0, 0))


def test_a_machine_that_memorises_noise_is_not_confident():
    noise = FRAME.assign(left=np.random.default_rng(0).permutation(FRAME.left))
    model = fit("svm", noise, "left", INPUTS, c=100, gamma=10)
    signs = model.decision_values(model.training.x)[:, 0] > 0
    assert (signs == (noise.left == "yes")).mean() > 0.97
    # Calibrated on those same rows, it would be sure of nearly every one.
    assert model.predict(noise).p_yes.between(0.25, 0.75).all()
    unseen = example_frame(2_000, seed=1)
    truth = np.random.default_rng(1).choice(noise.left, len(unseen)) == "yes"
    assert ((model.predict(unseen).p_yes - truth) ** 2).mean() < truth.var() + 0.005


def test_probabilities_hold_on_new_rows():
    unseen = example_frame(5_000, seed=1)
    predicted = fit("svm", example_frame(2_000), "plan", INPUTS).predict(unseen)
    bands = pd.DataFrame({"p": predicted.p_top, "seen": unseen.plan == "top"})
    means = bands.groupby(pd.qcut(bands.p, 5)).mean()
    assert means.p.to_numpy() == pytest.approx(means.seen, abs=0.06)


def test_says_when_it_samples_or_stops_short(monkeypatch):
    rare = FRAME.assign(left=FRAME.left.where(FRAME.index != 5, "perhaps"))
    model = fit("svm", rare, "left", INPUTS, most_rows=100)
    assert len(model.used) <= 101
    assert set(model.used.y) == {0, 1, 2}
    assert "random" in model.notices[0].text
    monkeypatch.setattr(smo, "MAX_ROUNDS", 1)
    assert "stopped short" in ours("rbf", "left").notices[0].text


@pytest.mark.parametrize("c", [1e-3, 1e3, 1e6])
def test_a_linear_machine_reaches_the_least_loss_at_any_c(c):
    model, x = fit("svm", FRAME, "left", INPUTS, kernel="linear", c=c), coded(FRAME)
    signs, values = 2 * model.training.y - 1, model.decision_values(model.training.x)[:, 0]
    weights = model.machines[0].decision.weights
    loss = weights @ weights / 2 / c + (1 - signs * values).clip(0).sum()
    assert not model.notices
    if c < 1:
        peer = SVC(kernel="linear", C=c, tol=1e-6).fit(x, signs)
        assert values == pytest.approx(peer.decision_function(x), abs=1e-2)
        return
    # The weights' penalty has all but gone, which leaves a linear programme.
    margins = np.c_[np.c_[x, np.ones(len(x))] * signs[:, None], np.eye(len(x))]
    prices = np.r_[np.zeros(x.shape[1] + 1), np.ones(len(x))]
    bounds = [(0 if price else None, None) for price in prices]
    assert loss == pytest.approx(
        linprog(prices, -margins, -(signs**2), bounds=bounds).fun, rel=1e-5
    )


def test_both_linear_solvers_find_the_same_plane(monkeypatch):
    frame = FRAME.head(300).assign(w=1 + FRAME.index[:300] % 3)
    direct = ours("linear", "left", frame, weight="w")
    monkeypatch.setattr(machine, "MAX_WORK", 0)
    by_smo, x = ours("linear", "left", frame, weight="w"), direct.training.x
    assert direct.decision_values(x) == pytest.approx(by_smo.decision_values(x), abs=1e-2)
