import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from analytics import InputError
from analytics.base.report import Report
from analytics.dataset.dataset import as_dataset
from analytics.evaluate import significance
from analytics.evaluate.aligned import AlignedModels, ComparedModel
from analytics.evaluate.comparison import MetricsQuestion
from analytics.evaluate.curves import Ranking, calibration
from analytics.evaluate.decisions import Curves, Cutoff, Profit
from analytics.evaluate.differences import Difference, Disagreements
from analytics.evaluate.predictions import Predictions
from analytics.evaluate.residuals import Misses
from components.report.report import report_html

ROW = np.arange(200)
Y = (ROW * 37 % 101 < 40) * 1
A, B = (ROW * 17 % 23 + 9 * Y) / 32, (ROW * 29 % 13 + ROW * 17 % 23 // 3 + 4 * Y) / 24
WEIGHTS = 1 + ROW % 3


def scored(scores, weights=1.0):
    shares, ones = np.column_stack([1 - scores, scores]), np.ones(len(ROW))
    parts = np.full(len(ROW), 2)
    return Predictions(
        "y", ("no", "yes"), 1, ROW, parts, ones * weights, Y, (scores > 0.5) * 1, shares
    )


def align(*models, **settings):
    trained = [model.but(parts=model.parts * 0, rows=ROW + 200).join(model) for model in models]
    named = [
        ComparedModel(f"<b>{at}", at, {}, Report(), model, "same")
        for at, model in enumerate(trained)
    ]
    return AlignedModels(named, **settings)


def test_delong_agrees_with_proc():
    # roc.test(roc(y, a), roc(y, b), method = "delong"); ci.auc(roc(y, a))
    gap = significance.delong(scored(A), scored(B))
    assert (gap.p, gap.low, gap.high) == pytest.approx(
        (0.0137199872435, 0.0169622889995, 0.148745421012)
    )
    assert significance.interval("AUC", scored(A))[:3] == pytest.approx(
        (0.823464797573, 0.7675680629, 0.879361532246)
    )


def test_mcnemar_and_wilson_agree_with_r():
    # binom.test(sum(ra & !rb), sum(ra != rb)); prop.test(sum(ra), 200, correct = FALSE)
    assert significance.mcnemar(scored(A), scored(B)).p == pytest.approx(0.427042856503)
    assert significance.interval("Accuracy", scored(A))[1:3] == pytest.approx(
        (0.643625218992, 0.768459743929)
    )


@pytest.mark.parametrize("metric", ["AUC", "Accuracy", "Log loss"])
def test_a_weight_counts_as_repeated_rows_and_a_model_ties_with_itself(metric):
    repeats = np.repeat(ROW, WEIGHTS)
    weighted = significance.difference(metric, scored(A, WEIGHTS), scored(B, WEIGHTS))
    repeated = significance.difference(metric, scored(A).take(repeats), scored(B).take(repeats))
    assert weighted == pytest.approx(repeated)
    assert significance.difference(metric, scored(A), scored(A)).p == 1


@pytest.mark.parametrize("weight", [1, 400])
def test_the_bootstrap_matches_the_t_interval_of_a_mean(weight):
    first, second = scored(A.clip(0.05, 0.95), weight), scored(B.clip(0.05, 0.95), weight)
    gaps = np.log(second.probabilities[ROW, Y] / first.probabilities[ROW, Y])
    found = significance.difference("Log loss", first, second)
    assert found.value == pytest.approx(gaps.mean())
    assert found.high - found.low == pytest.approx(
        2 * 1.96 * stats.sem(gaps) / weight**0.5, rel=0.1
    )


def test_curves_agree_with_scikit_learn_and_scipy():
    ranking = Ranking.of(scored(A, WEIGHTS), 1)
    roc = reference.roc_curve(Y, A, sample_weight=WEIGHTS, drop_intermediate=False)
    assert np.allclose(ranking.roc(), roc[:2])
    assert ranking.average_precision() == pytest.approx(
        reference.average_precision_score(Y, A, sample_weight=WEIGHTS)
    )
    assert Ranking.of(scored(A), 1).ks()[1].max() == pytest.approx(
        stats.ks_2samp(A[Y == 1], A[Y == 0]).statistic
    )
    assert np.allclose(
        calibration(scored(A), 1)[::-1], calibration_curve(Y, A, n_bins=10, strategy="quantile")
    )
    assert ranking.lift_at(1) == pytest.approx(1)


@pytest.mark.parametrize("cutoff", [0, 0.25, 0.5, 1])
def test_the_cutoff_gives_the_counts_and_profit_of_acting_on_those_rows(cutoff):
    gifts = pd.DataFrame({"gift": np.tile(np.where(Y, ROW, np.nan), 2)})
    question = Cutoff(cutoff=cutoff, cost=3, revenue_field="gift")
    report = question.answer(align(scored(A), table=lambda: as_dataset(gifts)))
    model, taken = report.blocks[0].data["models"][0], cutoff <= A
    assert model["counts"] == reference.confusion_matrix(Y, taken, labels=[1, 0]).tolist()
    assert model["profit"] == (ROW * Y - 3)[taken].sum()
    with pytest.raises(InputError, match="gift is missing"):
        Profit(cost_field="gift").answer(align(scored(A), table=lambda: as_dataset(gifts)))


def test_the_chosen_class_and_part_reach_the_figures():
    def sensitivity(**settings):
        model = MetricsQuestion().answer(align(scored(A), **settings)).blocks[0].data["models"][0]
        return next(score for score in model["scores"] if score["name"] == "Sensitivity")["values"][
            "test"
        ]

    assert sensitivity() == pytest.approx(reference.recall_score(Y, A > 0.5))
    assert sensitivity(positive="no") == pytest.approx(
        reference.recall_score(Y, A > 0.5, pos_label=0)
    )
    assert (
        "learned from these rows"
        in MetricsQuestion().answer(align(scored(A), scored(B), part="train")).readings[0]
    )


def test_the_verdict_names_the_leader_and_the_test():
    (reading,) = Difference(metric="AUC").answer(align(scored(B), scored(A))).readings
    assert "“<b>1” (0.823) is ahead of “<b>0” (0.741). The gap is too large" in reading
    assert "DeLong's test, p = 0.014" in reading
    assert (
        "could be the luck"
        in Difference(metric="Accuracy").answer(align(scored(B), scored(A))).readings[0]
    )


def test_disagreements_lists_exactly_those_rows():
    tables = Disagreements().answer(align(scored(A), scored(B))).tables
    differ = (A > 0.5) != (B > 0.5)
    assert set(tables["Rows on which they differ"].index) == set(ROW[differ] + 1)
    assert tables["Accuracy where all agree"]["All agree"].tolist()[:2] == pytest.approx(
        [1 - differ.mean(), ((A > 0.5) == Y)[~differ].mean()]
    )


def test_every_question_is_drawn_for_a_useless_model_and_keeps_names_as_text():
    flat = scored(np.full(len(ROW), 0.3))
    number = flat.but(classes=(), actual=A, predicted=B, probabilities=np.empty((len(ROW), 0)))
    shared = [MetricsQuestion(), Difference(), Disagreements()]
    charts = [Curves(show=kind) for kind in ("gains", "response", "roc", "calibration")]
    for models, questions in [
        ((flat, scored(A)), [*shared, *charts, Profit(cost=0), Cutoff()]),
        ((number.but(predicted=B * 0), number), [*shared, Misses()]),
    ]:
        for question in questions:
            report = question.answer(align(*models))
            assert report.blocks
            assert "<b>" not in str(report_html(report))
            assert "nan" not in " ".join(report.readings)
