from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.methods.regression import likelihood_search


def test_unaffordable_refits_are_left_blank_and_claim_nothing(monkeypatch):
    monkeypatch.setattr(likelihood_search, "MOST_REFIT_WORK", 0)
    model = fit("logistic", example_frame(60), "left", INPUTS)
    assert model.tables["Likelihood-ratio tests"]["p"].isna().all()
    assert model.tables["Wald tests"]["p"].notna().all()
    assert not any("adds" in reading for reading in model.report.readings)
