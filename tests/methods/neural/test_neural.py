import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, make_moons
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analytics import Partition, fit
from analytics.compose.example import INPUTS, example_frame
from analytics.methods.neural import training
from analytics.methods.neural.backpropagation import Batch, backpropagate, split_layers
from analytics.methods.neural.seeds import Seeds
from analytics.methods.numerics import exponential
from analytics.methods.numerics.lbfgs import lbfgs_steps
from analytics.teaching.textbook.predict import backpropagation as textbook

FRAME = example_frame(400)


def textbook_layers(layers):
    return [(layer[:, :-1].T, layer[:, -1]) for layer in layers]


def textbook_loss(weights, sizes, *rows):
    return textbook.backpropagate(textbook_layers(split_layers(weights, sizes)), *rows)[0]


@pytest.mark.parametrize("sizes", [(5, 3, 2), (7, 4, 5, 3), (2, 1, 1), (4, 6, 3, 1), (9, 3)])
def test_gradient_matches_finite_differences_and_the_textbook(sizes):
    random, sizes, rows = np.random.default_rng(0), np.array(sizes), 300
    inputs, row_weights = random.normal(size=(rows, sizes[0])), random.uniform(0.5, 3, rows)
    targets = np.eye(sizes[-1])[random.integers(sizes[-1], size=rows)]
    if sizes[-1] == 1:
        targets = random.normal(size=(rows, 1))
    weights = random.normal(0, 0.6, (sizes[:-1] + 1) @ sizes[1:])
    problem = (sizes, inputs, targets, row_weights)

    gradient = np.zeros(len(weights))
    loss = backpropagate(weights.astype(np.float32), sizes, Batch.of(*problem[1:]), gradient)
    differences = [
        (textbook_loss(weights + nudge, *problem) - textbook_loss(weights - nudge, *problem)) / 2e-6
        for nudge in 1e-6 * np.eye(len(weights))
    ]
    assert loss == pytest.approx(textbook_loss(weights, *problem), rel=1e-5)
    assert gradient == pytest.approx(differences, abs=2e-6)
    _, expected = textbook.backpropagate(
        textbook_layers(split_layers(weights, sizes)), *problem[1:]
    )
    flat = np.concatenate([np.c_[dw.T, db].ravel() for dw, db in expected])
    assert flat == pytest.approx(differences, abs=1e-8)
    assert gradient == pytest.approx(flat, abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("target", ["plan", "spend"])
def test_a_fit_has_the_textbooks_outputs_and_loss(target, seed):
    frame = example_frame(400, seed)
    model = fit("mlp", frame, target, INPUTS, units=4, second_layer=3, overfit_set=0, max_cycles=9)
    cases, layers = model.training, textbook_layers(model.layers)
    x, y = model.design.matrix(cases.x), training.TrainingSet.of(cases, 0).targets
    assert model.activations(cases.x)[-1] == pytest.approx(textbook.forward(layers, x)[-1])
    loss, _ = textbook.backpropagate(layers, x, y, cases.weights)
    assert model.history.loss == pytest.approx(loss, rel=1e-5)
    losses = [loss for _, loss in textbook.train(layers, x, y, learning_rate=0.01, epochs=20)]
    assert (np.diff([loss, *losses]) < 0).all()


def test_exp_and_tanh_match_the_library():
    values = np.linspace(-20, 20, 401, dtype=np.float32)
    assert [exponential.exp(x) for x in values] == pytest.approx(np.exp(values), rel=2e-6)
    assert [exponential.tanh(x) for x in values] == pytest.approx(np.tanh(values), abs=1e-6)


def test_descent_finds_the_bottom_of_rosenbrocks_valley():
    from scipy.optimize import rosen, rosen_der

    *_, (position, _) = lbfgs_steps(lambda x: (rosen(x), rosen_der(x)), np.array([-1.2, 1.0]))
    assert position == pytest.approx([1, 1], abs=1e-4)


def test_is_as_accurate_as_scikit_learn_on_real_data():
    x, y = load_breast_cancer(return_X_y=True, as_frame=True)
    model = fit("mlp", x.assign(y=y), "y", partition=Partition())
    train, test = model.training.ids, model.test.ids
    peer = make_pipeline(StandardScaler(), MLPClassifier(random_state=0))
    with warnings.catch_warnings(action="ignore"):
        theirs = peer.fit(x.iloc[train], y[train]).predict_proba(x.iloc[test])[:, 1]
    ours = model.predict(x.iloc[test]).p_1
    assert roc_auc_score(y[test], ours) > roc_auc_score(y[test], theirs) - 0.005


@pytest.mark.parametrize("key", ["mlp", "rbf_network"])
def test_defaults_follow_a_curved_boundary(key):
    def moons(seed):
        x, y = make_moons(400, noise=0.15, random_state=seed)
        return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y})

    unseen = moons(1)
    assert (fit(key, moons(0), "y").predict(unseen).prediction == unseen.y).mean() > 0.96


def test_early_stopping_keeps_the_best_epoch_of_an_overfitting_run():
    options = {"units": 20, "decay": 0, "max_cycles": 150}
    stopped = fit("mlp", FRAME, "left", INPUTS, **options)
    endless = fit("mlp", FRAME, "left", INPUTS, early_stopping=False, **options).history
    history = stopped.history
    assert history.stop == "overfitting"
    assert history.kept == np.argmin(history.validation) == len(history.validation) - 31
    assert endless.training[-1] < history.training[history.kept]
    assert endless.validation[-1] > 1.5 * history.loss

    options |= {"early_stopping": False, "max_cycles": history.kept}
    retraced = fit("mlp", FRAME, "left", INPUTS, **options)
    pd.testing.assert_frame_equal(retraced.predict(FRAME), stopped.predict(FRAME))


def test_limits_on_epochs_accuracy_and_time():
    assert len(fit("mlp", FRAME, "left", INPUTS, max_cycles=3).history.training) == 4
    accurate = fit("mlp", FRAME, "left", INPUTS, accuracy=75, overfit_set=0)
    assert accurate.history.stop == "accuracy"
    assert 0.75 <= (accurate.predict(FRAME).prediction == FRAME.left).mean() < 0.85
    hurried = fit("mlp", FRAME, "left", INPUTS, max_seconds=1e-9)
    assert not hurried.complete
    assert any("time limit" in notice.text for notice in hurried.notices)


def test_loss_is_previewed_during_training(monkeypatch):
    monkeypatch.setattr(training, "SECONDS_BETWEEN_PREVIEWS", -1)
    seen = []
    fit("mlp", FRAME, "left", INPUTS, max_cycles=5, decay=1, progress=seen.append)
    assert [len(update.preview[0].series[1].y) for update in seen] == [1, 2, 3, 4, 5]


def test_weights_count_as_repeated_rows():
    frame = FRAME.assign(w=1 + FRAME.index % 3)
    options = {"overfit_set": 0, "max_cycles": 10}
    weighted = fit("mlp", frame, "spend", INPUTS, weight="w", **options)
    repeated = fit("mlp", frame.loc[frame.index.repeat(frame.w)], "spend", INPUTS, **options)
    pd.testing.assert_frame_equal(weighted.predict(FRAME), repeated.predict(FRAME), rtol=1e-4)


def test_copies_of_a_row_stay_on_one_side_of_the_overfit_set():
    cases = fit("mlp", FRAME, "plan", INPUTS, max_cycles=1).training
    held_out = training.TrainingSet.of(cases.take(np.tile(np.arange(400), 2)), 25).held_out
    assert (held_out[:400] == held_out[400:]).all()
    assert np.bincount(cases.y[held_out[:400]]) == pytest.approx(np.bincount(cases.y) / 4, abs=1)


def test_rbf_centres_find_separate_clusters():
    random = np.random.default_rng(0)
    side = np.repeat([-1.0, 1.0], 100)
    frame = pd.DataFrame({"x": side + random.normal(0, 0.05, 200), "y": 10 * side})
    model = fit("rbf_network", frame.assign(y=frame.y + random.normal(0, 0.1, 200)), "y", units=2)
    assert sorted(model.basis.centres[:, 0]) == pytest.approx([-1, 1], abs=0.03)
    assert model.predict(frame).prediction.to_numpy() == pytest.approx(frame.y, abs=0.3)


def test_five_seeds_are_five_different_networks():
    model = fit("mlp", FRAME, "spend", INPUTS, partition=Partition())
    table = Seeds().answer(model, None)[-1].frame()
    errors = model.estimate(model.test.x) - model.test.y
    assert table.Test.iloc[0] == pytest.approx(np.sqrt((errors**2).mean()))
    assert table.Test.nunique() == 5
    assert table["Leading inputs"].str.startswith("age").all()


@pytest.mark.parametrize("committee", ["bagging", "boosting"])
@pytest.mark.parametrize("key", ["mlp", "rbf_network"])
def test_committees(key, committee):
    model = fit(key, FRAME, "plan", INPUTS, committee=committee, members=3, partition=Partition())
    accuracy = model.tables["Committee, reference and naive"].Accuracy
    assert accuracy["Committee"] > accuracy["Naive (no model)"] + 0.2
