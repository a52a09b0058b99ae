"""The figures of ranges and learning curves, against scikit-learn and against plain refits."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score, silhouette_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from analytics import Partition, fit, learning_curve, try_range
from analytics.base.partition import TEST, TRAIN
from analytics.compose.example import INPUTS as MIXED
from analytics.compose.example import example_frame
from analytics.compose.fitting import as_run
from analytics.compose.folds import fold_parts, parts_of, with_fewer_rows
from analytics.compose.preparation import prepared_run
from analytics.compose.tuning.learning import SHARES

INPUTS, SPLIT = ["a", "b", "c"], Partition(test=25)
EXAMPLE = example_frame()


def table(rows=400, seed=0, signal=1):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=INPUTS)
    amount = signal * (frame.a - frame.b + frame.c**2 / 2) + random.normal(size=rows)
    return frame.assign(amount=amount, yes=(amount > amount.median()).astype(int))


FRAME = table()


def splits(frame, target, count=5, **settings):
    parts = fold_parts(*as_run("cart", frame, target, None, **settings), count)
    return [(np.flatnonzero(own == TRAIN), np.flatnonzero(own == TEST)) for own in parts]


def assert_same(ours, training, held_out, tolerance):
    error = held_out.std(axis=1, ddof=1) / np.sqrt(held_out.shape[1])
    theirs = np.column_stack([training.mean(axis=1), held_out.mean(axis=1), error])
    np.testing.assert_allclose(ours.table, np.abs(theirs), atol=tolerance)


def scaled(estimator):
    return make_pipeline(StandardScaler(), estimator)


def test_neighbours_agree_with_validation_curve():
    ks = [1, 5, 9, 27]  # at 3, two rows tie for the last place, and we let both in
    ours = try_range("knn", FRAME, "amount", INPUTS, vary={"k": ks}, partition=SPLIT)
    theirs = model_selection.validation_curve(
        scaled(KNeighborsRegressor()), FRAME[INPUTS], FRAME.amount,
        param_name="kneighborsregressor__n_neighbors", param_range=ks,
        cv=splits(FRAME, "amount", partition=SPLIT), scoring="neg_root_mean_squared_error",
    )  # fmt: skip
    assert_same(ours, *theirs, 1e-6)


def test_weighted_trees_agree_with_scikit_learns():
    frame = FRAME.assign(w=np.random.default_rng(1).integers(1, 5, len(FRAME)))
    plain = {"prune": False, "min_child": 0, "min_parent": 0, "min_gain": 0, "weight": "w"}
    depths = {"max_depth": [1, 2]}
    ours = try_range("cart", frame, "amount", INPUTS, vary=depths, metric="MAE", **plain)
    errors = np.empty((2, 2, 5))
    for fold, parts in enumerate(splits(frame, "amount")):
        train, held = (frame.iloc[rows] for rows in parts)
        for depth in (1, 2):
            tree = DecisionTreeRegressor(max_depth=depth).fit(train[INPUTS], train.amount, train.w)
            errors[:, depth - 1, fold] = [
                np.average(abs(tree.predict(rows[INPUTS]) - rows.amount), weights=rows.w)
                for rows in (train, held)
            ]
    assert_same(ours, *errors, 1e-9)


def test_the_svms_heat_map_agrees_with_grid_search():
    ranges = {"c": [0.1, 1, 10], "gamma": [0.1, 3]}
    ours = try_range("svm", FRAME, "yes", INPUTS, vary=ranges, cv=3, partition=SPLIT)
    search = model_selection.GridSearchCV(
        scaled(SVC()), {"svc__C": ranges["c"], "svc__gamma": ranges["gamma"]},
        scoring="roc_auc", cv=splits(FRAME, "yes", 3, partition=SPLIT), refit=False,
    ).fit(FRAME[INPUTS], FRAME.yes)  # fmt: skip
    # Both solvers stop within a tolerance of the optimum.
    theirs = search.cv_results_["mean_test_score"]
    np.testing.assert_allclose(ours.table["Cross-validated"], theirs, atol=2e-3)
    assert list(ours.best.values()) == list(search.best_params_.values())


@pytest.mark.parametrize(
    ("method", "target", "twin", "metric", "scoring"),
    [
        ("linear", "amount", LinearRegression(), "MAE", "neg_mean_absolute_error"),
        ("logistic", "yes", LogisticRegression(C=np.inf, tol=1e-10), "Log loss", "neg_log_loss"),
    ],
)
def test_learning_curves_agree(method, target, twin, metric, scoring):
    frame = table(2_000, signal=0.5)
    run, data = as_run(method, frame, target, INPUTS)
    ours, ordered = learning_curve(method, frame, target, INPUTS, metric=metric), []
    for parts in fold_parts(run, data, 5):  # scikit-learn takes each sample from the front
        kept = sum(with_fewer_rows(run, data, parts, share) == TRAIN for share in SHARES)
        ordered.append((np.argsort(-kept)[: (kept > 0).sum()], np.flatnonzero(parts == TEST)))
    sizes, *theirs = model_selection.learning_curve(
        twin,
        frame[INPUTS],
        frame[target],
        train_sizes=ours.table.index,
        cv=ordered,
        scoring=scoring,
    )
    assert list(sizes) == [80, 200, 400, 800, 1_200, 1_600]
    assert_same(ours, *theirs, 1e-6)


@pytest.mark.parametrize(
    ("method", "vary", "settings"),
    [
        ("cart", {"max_depth": [1, 3]}, {"recipe": [{"step": "balance"}, {"step": "impute"}]}),
        ("logistic", {"impute": [False, True]}, {"split": "member"}),
        ("ensemble", {"approach": ["rule", "bagging"]}, {"members": ["cart", "naive_bayes"]}),
    ],
)
def test_each_fold_is_the_fit_that_its_rows_would_give(method, vary, settings):
    inputs = MIXED[:4]
    ours = try_range(method, EXAMPLE, "left", inputs, vary=vary, cv=2, **settings)
    [(name, values)] = vary.items()
    for place, value in enumerate(values):
        for fold, (train, held) in enumerate(splits(EXAMPLE, "left", 2)):
            model = fit(method, EXAMPLE.iloc[train], "left", inputs, **settings, **{name: value})
            for rows, scores in ((train, ours.measured.training), (held, ours.measured.held_out)):
                given = model.predict(EXAMPLE.iloc[rows]).p_yes
                assert scores[place, fold] == pytest.approx(
                    roc_auc_score(EXAMPLE.left[rows], given)
                )


def test_cutoffs_share_a_model_and_payoffs_are_the_metric():
    payoffs, cutoffs = {"yes": {"yes": 9}, "no": {"yes": -1}}, [0.2, 0.7, None]
    settings = {"recipe": [{"step": "balance"}], "impute": True, "cv": 2}
    by_cutoff = try_range("logistic", EXAMPLE, "left", MIXED, vary={"cutoff": cutoffs}, **settings)
    by_payoff = try_range(
        "logistic", EXAMPLE, "left", MIXED, vary={"degree": 2}, payoffs=payoffs, **settings
    )
    assert (by_cutoff.metric, by_payoff.metric) == ("Accuracy", "Payoff a row")
    train, held = (EXAMPLE.iloc[rows] for rows in splits(EXAMPLE, "left", 2)[0])

    def decided(**rule):
        model = fit(
            "logistic", train, "left", MIXED, recipe=settings["recipe"], impute=True, **rule
        )
        return model.predict(held).prediction

    right = [(decided(cutoff=cutoff) == held.left).mean() for cutoff in cutoffs]
    np.testing.assert_allclose(by_cutoff.measured.held_out[:, 0], right)
    earned = np.where(held.left == "yes", 9, -1) * (decided(payoffs=payoffs) == "yes")
    assert by_payoff.measured.held_out[0, 0] == pytest.approx(earned.mean())


def test_cox_is_scored_by_concordance():
    ours = try_range("cox", EXAMPLE, "left", MIXED, vary="ties", time="months", cv=2)
    for fold, (_, held) in enumerate(splits(EXAMPLE, "left", 2)):
        frame = EXAMPLE.assign(part=np.where(EXAMPLE.index.isin(held), "test", "train"))
        partition = Partition(mode="field", field="part")
        model = fit("cox", frame, "left", MIXED, time="months", partition=partition)
        assert ours.measured.held_out[0, fold] == pytest.approx(
            model.report.scores[0].values["test"]
        )


def test_clusters_are_scored_by_the_silhouette_of_held_out_rows():
    frame = FRAME[INPUTS] + 8 * np.eye(3)[np.arange(len(FRAME)) % 3]
    ours = try_range("kmeans", frame, vary={"clusters": [2, 3, 5]}, cv=2)
    assert ours.best == ours.simplest == {"clusters": 3}
    for fold, (train, held) in enumerate(splits(frame, None, 2)):
        twin = scaled(KMeans(3, n_init=5, random_state=0)).fit(frame.iloc[train])
        rows = frame.iloc[held]
        theirs = silhouette_score(twin[0].transform(rows), twin.predict(rows))
        assert ours.measured.held_out[1, fold] == pytest.approx(theirs, abs=1e-6)


def test_a_forecast_is_scored_from_rolling_origins_before_its_held_out_periods():
    series, settings = EXAMPLE[["sales"]].head(100), {"form": "simple", "horizon": 4, "period": 1}
    vary = {"alpha": [0.2, 0.9]}
    ours = try_range("smoothing", series, "sales", vary=vary, cv=3, metric="MAE", **settings)
    for fold, origin in enumerate([84, 88, 92]):
        model = fit("smoothing", series.head(origin), "sales", alpha=0.9, **settings)
        errors = model.forecast(4).forecast.to_numpy() - series.sales[origin : origin + 4]
        assert ours.measured.held_out[1, fold] == pytest.approx(abs(errors).mean())
    changed = series.assign(sales=series.sales.where(series.index < 96, 1e6))
    again = try_range("smoothing", changed, "sales", vary=vary, cv=3, metric="MAE", **settings)
    pd.testing.assert_frame_equal(again.table, ours.table)


@pytest.mark.parametrize(
    "partition", [SPLIT, Partition(group="customer"), Partition(date="day", validation=20)], ids=str
)
@pytest.mark.parametrize(
    ("method", "vary"), [("knn", {"k": [1, 9]}), ("ensemble", {"approach": ["stacking"]})]
)
def test_the_test_rows_change_nothing(method, vary, partition):
    frame = FRAME.assign(customer=FRAME.index // 4, day=FRAME.index // 2)
    frame.loc[::7, "a"] = np.nan
    settings = {"partition": partition, "recipe": [{"step": "impute"}], "cv": 2}
    settings |= {"members": ["linear", "knn"]} if method == "ensemble" else {}
    is_test = parts_of(*as_run(method, frame, "amount", INPUTS, partition=partition)) == TEST
    changed = frame.copy()
    changed.loc[is_test, [*INPUTS, "amount"]] *= -50
    studies = [partial(try_range, vary=vary), learning_curve]
    for study in studies if method == "knn" else studies[:1]:
        before, after = (
            study(method, own, "amount", INPUTS, **settings) for own in (frame, changed)
        )
        pd.testing.assert_frame_equal(before.table, after.table, check_exact=True)


def test_a_model_tuned_on_noise_scores_at_chance_on_test_rows():
    tested, flattered, warned = [], [], 0
    for seed in range(12):
        frame, settings = table(300, seed, signal=0), {"partition": Partition(test=50)}
        tried = try_range("knn", frame, "yes", INPUTS, vary=["k", "votes"], cv=3, **settings)
        model = fit("knn", frame, "yes", INPUTS, **settings, **tried.best)
        held = frame.iloc[model.test.ids]
        tested.append(roc_auc_score(held.yes, model.predict(held).p_1))
        flattered.append(tried.table["Cross-validated"].max())
        warned += "not clearly better than the baseline" in tried.reading
    # An AUC on 150 rows has a standard deviation of 0.047, so a mean of twelve has 0.014.
    assert np.mean(tested) == pytest.approx(0.5, abs=0.03)
    assert np.mean(flattered) > 0.53 and warned >= 10


def test_a_recipe_that_selects_among_noise_is_learned_in_each_fold_and_only_once(monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(100, 300))).add_prefix("x").assign(y=[0, 1] * 50)
    prepare, calls = prepared_run.prepare, []
    monkeypatch.setattr(
        prepared_run, "prepare", lambda *a, **k: calls.append(1) or prepare(*a, **k)
    )
    recipe = [{"step": "select_features", "rule": "top", "top": 10}]
    tried = try_range("knn", frame, "y", vary={"k": [5, 9, 15]}, recipe=recipe)
    assert len(calls) == 5
    assert tried.table["Training"].min() > 0.8 and tried.table["Cross-validated"].max() < 0.65


@pytest.mark.parametrize("by", ["group", "date"])
def test_fewer_rows_are_whole_groups_or_the_latest(by):
    frame = FRAME.assign(key=FRAME.index // 8)
    run, data = as_run("cart", frame, "yes", INPUTS, partition=Partition(**{by: "key"}))
    parts = parts_of(run, data)
    few, more = (with_fewer_rows(run, data, parts, share) == TRAIN for share in (0.2, 0.5))
    assert (more >= few).all() and few.sum() == pytest.approx(0.2 * (parts == TRAIN).sum(), abs=8)
    assert set(frame.key[few].value_counts()) == {8}
    assert (frame.key[few].min() > frame.key[(parts == TRAIN) & ~few].max()) == (by == "date")


def test_the_learning_curves_reading_allows_for_chance():
    def readings(method, signal, **options):
        frames = (table(600, seed, signal) for seed in range(8))
        return [learning_curve(method, own, "amount", INPUTS, **options).reading for own in frames]

    assert not any("probably" in text for text in readings("knn", 0, k=5))
    assert sum("probably help" in text for text in readings("knn", 20, k=15)) >= 7
    capped = learning_curve("knn", FRAME, "amount", INPUTS, most_rows=100)
    assert "at most 100 rows" in capped.reading
