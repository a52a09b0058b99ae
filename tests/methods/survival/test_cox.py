"""Cox regression against R's survival package and the course."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from analytics import InputError, Partition, fit, read_table
from analytics.dataset.dataset import as_dataset
from analytics.methods.survival.concordance import concordance
from analytics.methods.survival.curves import kaplan_meier
from analytics.methods.survival.probes import KaplanMeier, ProfileCurves
from analytics.methods.survival.ranking import AtRisk
from analytics.methods.survival.risk_sets import Lifetimes
from analytics.teaching.textbook.time import survival as textbook
from data.customers import customers, rearrests

ROSSI = rearrests().assign(w=lambda df: 1 + df.index % 3 / 2)
INPUTS = ["age", "prior_convictions", "financial_aid"]

# f <- coxph(Surv(week, arrest) ~ age + prio + I(1 - fin) [+ strata(wexp)], rossi, ties = ...,
#            [weights = w], robust = FALSE, eps = 1e-11)
# c(coef(f), sqrt(diag(vcov(f))), -2 * f$loglik[2], f$score, concordance, cox.zph(f)$table[4, 1])
COXPH = {
    ("breslow", False, False): "-.06692076949 .09652827573 .3464440244 .0208397301 .02724121109 "
    ".1902356523 1322.465221 28.88706677 .6301606313 7.092137655",
    ("breslow", False, True): "-.07066466633 .1027494972 .3180886512 .01720133361 .02189052622 "
    ".1551288165 2124.002564 48.56970078 .6381271704 8.545062684",
    ("breslow", True, False): "-.05978582326 .08752005053 .3504619415 .02198865774 .02830423264 "
    ".190247501 1165.690525 20.14861161 .6029868578 11.35534097",
    ("breslow", True, True): "-.06435370393 .09641128465 .3193254253 .0182096149 .02256741395 "
    ".1551441311 1888.132736 35.04110481 .6119456745 13.52591011",
    ("efron", False, False): "-.06710532954 .09689319828 .3469544628 .02085054624 .02725337584 "
    ".1902472655 1321.714051 29.03352439 .6301606313 7.13673941",
    ("efron", False, True): "-.07085923817 .1032507664 .3186736819 .01721074567 .02190447841 "
    ".1551434582 2122.789156 48.86541085 .6381115513 8.595254501",
    ("efron", True, False): "-.06001499963 .08787621052 .3508034441 .02201178804 .02831703484 "
    ".19026218 1164.94652 20.25189763 .6029868578 11.44707701",
    ("efron", True, True): "-.06457615859 .09687488164 .3197014526 .01822682876 .02257948159 "
    ".1551626413 1886.940718 35.25104739 .6124541814 13.64131421",
}


def cox(frame=ROSSI, inputs=INPUTS, **options):
    return fit("cox", frame, "arrest", inputs, time="week", reference="last", **options)


def ratios(model):
    return model.tables["Variables in the equation"]


@pytest.mark.parametrize(("ties", "stratified", "weighted"), COXPH)
def test_agrees_with_coxph(ties, stratified, weighted):
    strata, weight = "work_experience" if stratified else None, "w" if weighted else None
    model = cox(ties=ties, strata=strata, weight=weight)
    scores = {score.name: score.values["train"] for score in model.report.scores}
    ours = [
        *ratios(model)["B"],
        *ratios(model)["Std. error"],
        scores["-2LL"],
        model.tables["Omnibus tests"].loc["Score", "Chi-square"],
        scores["Concordance"],
        model.tables["Schoenfeld test"]["Chi-square"].iloc[-1],
    ]
    expected = [float(figure) for figure in COXPH[ties, stratified, weighted].split()]
    shared = 9 if weighted else 10  # cox.zph's time scale ignores weights, and ours counts them
    assert ours[:shared] == approx(expected[:shared], rel=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_curve_and_coefficients_are_the_textbook_s(seed):
    random = np.random.default_rng(seed)
    x, event = random.normal(size=(120, 3)), random.random(120) < 0.7
    time = random.exponential(10 * np.exp(x @ [0.7, -0.4, 0])).round(seed) + 1  # fewer ties in turn
    frame = pd.DataFrame(x, columns=list("abc")).assign(week=time, arrest=event * 1)

    steps = np.array(list(textbook.kaplan_meier(time, event)))
    table = cox(frame, []).tables["Kaplan-Meier table"].loc["all rows"].loc[steps[:, 0]]
    np.testing.assert_allclose(table[["Events", "At risk", "Survival"]], steps[:, 1:], atol=1e-12)

    model = cox(frame, list("abc"))
    *_, b = textbook.cox(x, time, event)
    np.testing.assert_allclose(ratios(model)["B"], b, atol=1e-7)
    deviance = model.tables["Omnibus tests"].loc["Likelihood ratio", "-2LL"]
    assert deviance == approx(-2 * textbook.log_partial_likelihood(x, time, event, b), rel=1e-12)


def test_curves_agree_with_survfit():
    # summary(survfit(f, newdata = rossi[1:3, ], stype = 1), times = 30)$surv
    predicted = cox(strata="work_experience").predict(ROSSI.head(3), ahead=30)
    assert predicted["p_0"].tolist() == approx([0.8470140206, 0.6437204146, 0.6466637569])
    # At the means: with(summary(survfit(f, newdata), times = c(20, 52)), std.err / surv)
    table = cox().tables["Survival table"].loc[[20, 52]]
    assert (table["Std. error"] / table["Survival"]).tolist() == approx([0.01413769, 0.02884647])


def test_kaplan_meier_agrees_with_survfit_and_survdiff():
    # summary(survfit(Surv(week, arrest) ~ 1, rossi, conf.type = "log-log"), times = 30)
    table = kaplan_meier(ROSSI.week, ROSSI.arrest)
    row = table.loc[30, ["At risk", "Survival", "Lower 95%", "Upper 95%"]]
    assert row.tolist() == approx([374, 0.8611111111, 0.8247865404, 0.8904078161])
    assert cox(inputs=[]).tables["Survival table"].loc[30, "Survival"] == approx(0.8611111111)
    # survdiff(Surv(week, arrest) ~ fin, rossi)$chisq
    blocks = KaplanMeier(by="financial_aid").answer(cox(inputs=["age"]), as_dataset(ROSSI))
    test = next(block for block in blocks if block.title == "Log-rank test").frame()
    assert test["Chi-square"][0] == approx(3.837569577)


def test_whole_weights_are_repeated_rows_and_order_is_nothing():
    frame = ROSSI.assign(w=ROSSI.index % 3)
    repeated = frame.loc[frame.index.repeat(frame.w)].sample(frac=1, random_state=0)
    for inputs, strata in ((INPUTS, None), ([], "financial_aid")):
        weighted, plain = (
            cox(frame, inputs, weight="w", strata=strata),
            cox(repeated, inputs, strata=strata),
        )
        for title, table in weighted.tables.items():
            pd.testing.assert_frame_equal(table, plain.tables[title], check_dtype=False, rtol=1e-6)


def test_concordance_counts_every_pair():
    random = np.random.default_rng(0)
    time, event, stratum, score = (random.integers(0, top, 200) for top in (15, 2, 3, 20))
    weights = random.random(200)
    longer = (time[:, None] < time) | ((time[:, None] == time) & (event == 0))
    pairs = np.outer(weights * event, weights) * longer * (stratum[:, None] == stratum)
    expected = (pairs * (np.sign(score[:, None] - score) + 1) / 2).sum() / pairs.sum()
    assert concordance(Lifetimes(time * 1.0, event == 1, weights, stratum), score * 1.0) == approx(
        expected
    )


@pytest.mark.parametrize("selection", ["forward", "backward", "stepwise"])
def test_selection_finds_the_planted_effects(selection):
    inputs = ["age", "marital", "card", "autopay", "region", "home", "paperless"]
    options = {"time": "tenure", "selection": selection, "criterion": "bic"}
    model = fit("cox", customers(), "churn", inputs, **options)
    assert set(model.tables["Tests of effects"].index) == {"age", "marital", "card", "autopay"}


def test_an_interaction_is_a_product():
    ours = ratios(cox(inputs=INPUTS[:2], interactions=INPUTS[:2]))
    frame = ROSSI.assign(both=ROSSI.age * ROSSI.prior_convictions)
    assert ours["B"].tolist() == approx(ratios(cox(frame, [*INPUTS[:2], "both"]))["B"].tolist())


def test_weights_of_next_to_nothing_are_refused():
    rows = ROSSI.assign(w=np.where(ROSSI.week > 40, 1e-300, 1e9))
    with pytest.raises(InputError, match="too near zero"):
        fit("cox", rows, "arrest", INPUTS, time="week", weight="w")


def test_names_the_input_that_is_not_proportional():
    options = {"time": "tenure", "partition": Partition()}
    report = fit("cox", customers(), "churn", ["age", "marital", "welcome_offer"], **options).report
    assert "not proportional for welcome_offer:" in report.readings[-1]
    assert report.scores[0].values["test"] > 0.6


def test_a_profile_scales_the_hazard_by_its_ratio():
    model = cox()
    without, aided = ProfileCurves(by="financial_aid").answer(model, as_dataset(ROSSI))[1].series
    assert without.y[-1] / aided.y[-1] == approx(ratios(model)["Exp(B)"].iloc[2])


def test_predicts_nothing_beyond_the_range_or_for_a_new_stratum():
    model = cox(strata="work_experience")
    rows = ROSSI.head(3).assign(week=[47, 48, 1], work_experience=[0, 0, 9])
    assert model.predict(rows, ahead=5, past="week")["p_1"].isna().tolist() == [False, True, True]


def test_says_what_went_wrong():
    with pytest.raises(InputError, match="negative"):
        cox(ROSSI.assign(week=ROSSI.week - 5))
    with pytest.raises(InputError, match="week holds dates"):
        cox(ROSSI.assign(week=pd.to_datetime(ROSSI.week, unit="D")))
    with pytest.raises(InputError, match="censored"):
        cox(ROSSI.assign(age=ROSSI.age.where(ROSSI.arrest == 0)))
    with pytest.raises(InputError, match="time until arrest"):
        fit("cox", ROSSI, "arrest")
    separated = cox(ROSSI.assign(safe=(ROSSI.arrest == 0) & (ROSSI.age > 30)), ["age", "safe"])
    assert "Separation: safe" in separated.notices[0].text
    assert ratios(separated)["B"].isna().tolist() == [False, True]
    leaky = cox(ROSSI.assign(days=7 * ROSSI.week + ROSSI.age), ["days"]).report
    assert any("days all but give week away" in notice.text for notice in leaky.notices)
    fixed = cox(ROSSI.assign(copy=ROSSI.parole), ["age", "copy"], strata="parole")
    assert "Dropped" in fixed.notices[0].text


def test_the_course_figures(course):
    data = read_table(course / "customer_dbase.sav")
    inputs = ["gender", "age", "ed", "income", "marital", "cardfee"]
    model = fit("cox", data, "churn", inputs, time="cardtenure", reference="last")
    expected = [1.050, 0.923, 1.128, 0.997, 1.469, 1.047]
    assert ratios(model)["Exp(B)"].tolist() == approx(expected, abs=5e-4)
    assert model.tables["Survival table"].loc[6, "Survival"] == approx(0.933, abs=5e-4)

    own = model.predict(data, ahead="cardtenure")
    assert own["p_1"][0] == approx(0.251, abs=5e-4)
    assert (own["prediction"] == data.frame.churn).mean() == approx(0.727, abs=5e-4)
    assert model.predict(data, ahead=1, past="cardtenure")["p_1"][0] == approx(0.135, abs=5e-4)
    ranked = AtRisk(interval=5, periods=1).ranked(model, data)
    assert (ranked["Predicted"] == "event").sum() == 71
    assert (ranked["Chance by 5"].isna() == (ranked["cardtenure"] > 35)).all()
