"""Late entry and start and stop rows, against R's survival package, statsmodels and lifelines."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analytics import InputError, Partition, fit
from analytics.dataset.dataset import as_dataset
from analytics.methods.survival.concordance import concordance
from analytics.methods.survival.curves import kaplan_meier
from analytics.methods.survival.probes import KaplanMeier
from analytics.methods.survival.ranking import AtRisk
from analytics.methods.survival.risk_sets import Lifetimes
from data.customers import rearrests

ROSSI = rearrests()
ROSSI = ROSSI.assign(
    w=1 + ROSSI.index % 3 / 2, late=np.minimum(ROSSI.index % 7 * 5, ROSSI.week - 1)
)
INPUTS = ["age", "prior_convictions", "financial_aid"]

# As in test_cox.py, but with Surv(late, week, arrest) and fin itself.
COXPH = {
    ("breslow", False, False): "-.0684972572 .0895991824 -.339627849 .0207817162 .0270657641 "
    ".190779425 1235.13293 29.7987251 .653301359 7.91964122",
    ("breslow", True, True): "-.066794949 .0972425267 -.307321306 .0180037158 .0225244495 "
    ".155656215 1759.81683 39.1313752 .64060128",
    ("efron", False, True): "-.0719997739 .0998485304 -.30476736 .01705724 .0216643312 "
    ".155574381 1992.55809 52.313501 .662113937",
    ("efron", True, False): "-.0630799764 .0850635951 -.338712235 .0218508124 .0284194526 "
    ".190986147 1079.22619 21.6659054 .633576783 12.015498",
}


def cox(frame=ROSSI, inputs=INPUTS, **options):
    return fit("cox", frame, "arrest", inputs, **{"time": "week", "entry": "late"} | options)


def in_pieces(frame):
    """Each row that lasts beyond week 20 becomes two."""
    frame = frame.assign(id=frame.index, late=0)
    first = frame.assign(week=frame.week.clip(upper=20), arrest=frame.arrest * (frame.week <= 20))
    return pd.concat([first, frame[frame.week > 20].assign(late=20)], ignore_index=True)


@pytest.mark.parametrize(("ties", "stratified", "weighted"), COXPH)
def test_agrees_with_coxph(ties, stratified, weighted):
    strata, weight = "work_experience" if stratified else None, "w" if weighted else None
    model = cox(ties=ties, strata=strata, weight=weight)
    ratios, omnibus = model.tables["Variables in the equation"], model.tables["Omnibus tests"]
    ours = [
        *ratios["B"],
        *ratios["Std. error"],
        omnibus.loc["Likelihood ratio", "-2LL"],
        omnibus.loc["Score", "Chi-square"],
        model.report.scores[0].values["train"],
        model.tables["Schoenfeld test"]["Chi-square"].iloc[-1],
    ]
    expected = [float(figure) for figure in COXPH[ties, stratified, weighted].split()]
    assert ours[: len(expected)] == approx(expected, rel=1e-6)


def test_curves_agree_with_survfit():
    model = cox()
    predicted = model.predict(ROSSI.head(3), ahead=30)["p_0"]
    assert predicted.tolist() == approx([0.7329822444, 0.4063167347, 0.2681239222])
    table = model.tables["Survival table"].loc[[20, 52]]
    assert (table["Std. error"] / table["Survival"]).tolist() == approx([0.04542164, 0.05404366])
    curve = cox(inputs=[]).tables["Kaplan-Meier table"].loc["all rows"]
    row = curve.loc[20, ["At risk", "Survival", "Lower 95%", "Upper 95%"]]
    assert row.tolist() == approx([234, 0.7539956733, 0.6699180447, 0.8195239633])


def test_groups_agree_with_statsmodels_and_lifelines():
    from lifelines import KaplanMeierFitter
    from statsmodels.duration.survfunc import survdiff

    frame = ROSSI.assign(group=ROSSI.index % 3)
    blocks = KaplanMeier(by="group").answer(cox(frame), as_dataset(frame))
    tables = {block.title: block.frame() for block in blocks if block.type == "table"}
    expected = survdiff(frame.week, frame.arrest, frame.group, entry=frame.late)[0]
    assert tables["Log-rank test"]["Chi-square"][0] == approx(expected)
    assert tables["Numbers at risk"]["20"].sum() == 234
    assert tables["Medians"]["Rows"].sum() == len(frame)

    short = ROSSI[ROSSI.week < 52]  # the curve ends at zero
    ours = kaplan_meier(short.week, short.arrest, short.w.to_numpy() * 2)
    peer = KaplanMeierFitter().fit(short.week, short.arrest, weights=short.w * 2)
    theirs = peer.survival_function_.join(peer.confidence_interval_).to_numpy()
    assert ours[["Survival", "Lower 95%", "Upper 95%"]].to_numpy() == approx(theirs)


def test_concordance_counts_the_pairs_at_risk_together():
    random = np.random.default_rng(0)
    entry, length, event, stratum, score = (random.integers(0, n, 300) for n in (9, 8, 2, 3, 20))
    time, weights = entry + length + 1.0, random.random(300)
    longer = (time[:, None] < time) | ((time[:, None] == time) & (event == 0))
    together = (stratum[:, None] == stratum) & (entry < time[:, None])
    pairs = np.outer(weights * event, weights) * longer * together
    expected = (pairs * (np.sign(score[:, None] - score) + 1) / 2).sum() / pairs.sum()
    lives = Lifetimes(time, event == 1, weights, stratum, entry * 1.0)
    assert concordance(lives, score * 1.0) == approx(expected)


@pytest.mark.parametrize(
    "options", [{"selection": "stepwise"}, {"ties": "efron", "strata": "parole"}]
)
def test_cutting_rows_in_pieces_changes_nothing(options):
    whole, cut = cox(entry=None, **options), cox(in_pieces(ROSSI), **options)
    for title in ("Omnibus tests", "Schoenfeld test"):
        pd.testing.assert_frame_equal(cut.tables[title], whole.tables[title], rtol=1e-6)
    assert cut.report.scores[0].values == approx(whole.report.scores[0].values)
    assert cut.coefficients[0, 1:] == approx(whole.coefficients[0, 1:])
    pd.testing.assert_series_equal(*(m.predict(ROSSI, ahead=40)["p_1"] for m in (cut, whole)))


def test_rows_are_predicted_from_their_entry_and_subjects_ranked_once():
    frame = in_pieces(ROSSI)
    model = cox(frame, None, partition=Partition())
    assert {"id", "late"}.isdisjoint(model.training.names)
    row = frame.tail(1).assign(week=30)
    own, further = model.predict(row, ahead="week"), model.predict(row, ahead=10, past="late")
    pd.testing.assert_frame_equal(own, further)
    ranked = AtRisk().ranked(model, as_dataset(frame))
    assert sorted(ranked["id"].astype(int)) == ROSSI.index[ROSSI.arrest == 0].tolist()


def test_an_early_empty_risk_set_leaves_later_rows_predictable():
    frame = ROSSI.assign(late=np.where(ROSSI.week == 1, 0, ROSSI.late.clip(lower=1)))
    assert cox(frame).predict(frame.tail(5), ahead="week")["p_1"].between(0.01, 0.9).all()
    assert "falls to zero too early" in cox(frame, []).report.readings[1]


def test_says_what_went_wrong():
    with pytest.raises(InputError, match="late is after week in 1 row"):
        cox(ROSSI.assign(late=ROSSI.late.mask(ROSSI.index == 0, 99)))
    with pytest.raises(InputError, match="week is chosen twice"):
        cox(entry="week")
    instant = cox(ROSSI.assign(late=ROSSI.late.mask(ROSSI.index < 3, ROSSI.week)))
    assert "3 training rows with no week or late, or with week equal" in instant.notices[0].text
    separated = cox(ROSSI.assign(safe=(ROSSI.arrest == 0) & (ROSSI.age > 30)), ["age", "safe"])
    assert any("Separation: safe" in notice.text for notice in separated.notices)
