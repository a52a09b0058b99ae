import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from analytics import InputError
from analytics.dataset.dataset import as_dataset
from analytics.evaluate.charts import Line
from analytics.evaluate.groups.dividing import divide
from analytics.evaluate.groups.means import GroupedRows, holm
from analytics.evaluate.groups.measures import measure_groups
from analytics.evaluate.groups.question import ByGroup
from analytics.evaluate.predictions import Predictions
from components.report.report import report_html
from tests.evaluate.test_board import ROW, WEIGHTS, A, B, Y, align, scored

GROUP = np.array(["<i>a", "b", "c"])[ROW * 7 % 11 % 3]
RATES = ["Selection rate", "True positive rate", "False positive rate", "Precision", "Accuracy"]


def by_group(*models, values=GROUP, **options):
    table = as_dataset(pd.DataFrame({"g": np.tile(values, 2)}))
    return ByGroup(field="g", **options).answer(align(*models, table=lambda: table))


def test_weighted_rates_gaps_and_ratios_agree_with_fairlearn():
    # Fairlearn 0.15: MetricFrame(...).by_group, .difference() and .ratio(), with sample_weight
    tables = by_group(scored(A, WEIGHTS)).tables
    assert tables["Figures by group"][RATES].to_numpy() == pytest.approx(
        np.array(
            [
                [0.413793103, 0.644067797, 0.255813953, 0.633333333, 0.703448276],
                [0.438356164, 0.683333333, 0.267441860, 0.640625000, 0.712328767],
                [0.435185185, 0.729729730, 0.281690141, 0.574468085, 0.722222222],
            ]
        )
    )
    gaps = tables["Gaps between groups"].loc["<b>0"].loc[RATES]
    assert list(gaps.Gap) == pytest.approx(
        [0.024563061, 0.085661933, 0.025876187, 0.066156915, 0.018773946]
    )
    assert list(gaps.Ratio) == pytest.approx(
        [0.943965517, 0.882611425, 0.908139535, 0.896730669, 0.974005305]
    )


def test_errors_of_a_number_agree_with_fairlearn_and_their_intervals_with_scipy():
    model = scored(A, WEIGHTS).but(classes=(), actual=A, predicted=B)
    tables = by_group(model).tables
    assert tables["Figures by group"][["Mean prediction", "MAE"]].to_numpy() == pytest.approx(
        np.array(
            [[0.44137931, 0.165804598], [0.471461187, 0.154965753], [0.452546296, 0.168499228]]
        )
    )
    errors = (A - B)[GROUP == "b"].repeat(WEIGHTS[GROUP == "b"])
    found = tables["Intervals by group"].loc["<b>0", "Mean error", "b"]
    assert list(found) == pytest.approx(
        [len(errors), errors.mean(), *stats.ttest_1samp(errors, 0).confidence_interval()]
    )


def test_rates_follow_the_models_own_decisions_and_the_class_of_interest():
    strict = scored(A).but(predicted=(A > 0.8) * 1)
    figures = by_group(scored(A), strict).tables["Figures by group"]
    assert figures.loc[("<b>1", "b"), "Selection rate"] == (A > 0.8)[GROUP == "b"].mean()
    assert figures.loc[("<b>1", "b"), "Calibration gap"] == pytest.approx(
        (Y - A)[GROUP == "b"].mean()
    )
    other = by_group(strict.but(positive=0)).tables["Figures by group"]
    assert other.loc[("<b>0", "b"), "Selection rate"] == (A <= 0.8)[GROUP == "b"].mean()


def test_a_rates_interval_and_test_agree_with_scipy():
    codes, hits = np.repeat([0, 1], [40, 160]), (ROW < 18) | (ROW > 160)
    found = GroupedRows(codes, 2, np.ones(200)).means_of(hits)
    table = [[18, 22], [39, 121]]
    assert (found.low[0], found.high[0]) == pytest.approx(
        stats.binomtest(18, 40).proportion_ci(method="wilson")
    )
    assert found.p == pytest.approx(stats.chi2_contingency(table, lambda_="log-likelihood").pvalue)
    assert found.tests == 1


def test_holm_agrees_with_statsmodels():
    p = np.array([0.04, np.nan, 0.001, 0.3, 0.012, 0.9])
    assert np.delete(holm(p), 1) == pytest.approx(multipletests(np.delete(p, 1), method="holm")[1])


def claims(random, rows, groups, kind, weighted=False, unit_size=0, shift=0.0):
    """Whether any difference is claimed among groups of uneven size. `shift` makes a real one."""
    shares = 1 / np.arange(1, groups + 1)
    codes = random.choice(groups, rows, p=shares / shares.sum())
    (x, luck), units = random.normal(size=(2, rows)), None
    if unit_size:
        units = random.integers(0, rows // unit_size, rows)
        codes, x, luck = codes[units], x[units], luck[units]
    weights = random.lognormal(0, 1, rows) if weighted else np.ones(rows)
    common, lines = (np.arange(rows), np.full(rows, 2), weights), []
    for seen in x + shift * (codes == 1) + random.normal(0, 0.3, (2, rows)):
        if kind == "skewed":
            figures = np.exp(x + luck), np.exp(seen + 0.5), np.empty((rows, 0))
            lines.append(Line("", 0, Predictions("y", (), 0, *common, *figures)))
        else:
            bar = 2 if kind == "rare" else 0
            p = stats.norm.cdf(seen - bar)
            figures = (x + luck > bar) * 1, (p > 0.5) * 1, np.column_stack([1 - p, p])
            lines.append(Line("", 0, Predictions("y", ("no", "yes"), 1, *common, *figures)))
    found = measure_groups(lines, GroupedRows(codes, groups, weights, units))
    return any(one.differs for one in found)


@pytest.mark.parametrize("kind", ["even", "rare", "skewed"])
@pytest.mark.parametrize(
    "design",
    [
        {"rows": 600, "groups": 2},
        {"rows": 400, "groups": 12},
        {"rows": 600, "groups": 4, "weighted": True},
        {"rows": 600, "groups": 3, "unit_size": 8},
    ],
)
def test_groups_that_do_not_differ_are_seldom_said_to(kind, design):
    random = np.random.default_rng(0)
    assert np.mean([claims(random, kind=kind, **design) for _ in range(200)]) <= 0.05


def test_a_real_difference_is_usually_found():
    random = np.random.default_rng(0)
    assert np.mean([claims(random, 1000, 2, "even", shift=0.4) for _ in range(50)]) > 0.9


def test_the_reading_names_gaps_and_small_groups_and_passes_no_verdict():
    values = np.where(ROW < 6, "few", np.where(A > 0.5, "<i>high", "low"))
    report = by_group(scored(A), scored(B), values=values)
    text = " ".join(report.readings)
    assert "Selection rate of “<b>0” is" in text
    assert "“few” is too small to tell" in text
    assert "fair" not in text
    assert "<i>" not in str(report_html(report))
    assert by_group(scored(A)).readings[0].startswith("No gap between the groups of g")
    tiny = by_group(scored(A, 0.01)).readings
    assert tiny == ["The groups of g have too few rows to tell whether they differ."]


def test_a_group_with_no_positive_rows_has_no_true_positive_rate():
    report = by_group(scored(A), values=np.where(Y, "in", "out"))
    assert list(report.tables["Figures by group"]["True positive rate"].isna()) == [False, True]
    assert "Figures by group" in str(report_html(report))


def groups_of(values, **options):
    data = as_dataset(pd.DataFrame({"g": values}))
    found = divide(data, "g", np.ones(len(data)), **options)
    return dict(zip(found.labels, np.bincount(found.codes), strict=True))


def test_any_field_makes_a_few_groups():
    numbers = np.where(ROW < 160, ROW + 0.5, np.nan)
    assert groups_of(numbers, most=2) == {"< 80.5": 80, "≥ 80.5": 80, "(missing)": 40}
    assert groups_of(numbers, cuts=[10, -5]) == {"-5 to 10": 10, "≥ 10": 150, "(missing)": 40}
    assert groups_of(ROW, cuts=[1, 2, 10]) == {"< 1": 1, "1": 1, "2 to 9": 8, "≥ 10": 190}
    assert groups_of(pd.date_range("2024-01-01", periods=20), most=2) == {
        "before 2024-01-11": 10,
        "from 2024-01-11": 10,
    }
    towns = [f"town {row % 50 if row < 100 else row % 2}" for row in ROW]
    assert groups_of(towns, most=3) == {"town 0": 52, "town 1": 52, "(48 others)": 96}
    with pytest.raises(InputError, match="differs in every row"):
        groups_of([f"name {row}" for row in ROW])
    for one_group in (["a"] * 9, [np.nan] * 9):
        with pytest.raises(InputError, match="only one group"):
            groups_of(one_group)
