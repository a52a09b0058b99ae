"""Each step's numbers, against scipy, scikit-learn, pandas and the course."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_iris

from analytics import InputError, read_table
from analytics.compose.example import INPUTS, example_frame
from analytics.dataset.dataset import as_dataset
from analytics.prepare.explore.audit import audit
from analytics.prepare.explore.exploration import Exploration
from data.catalogue import samples

FRAME = example_frame()[[*INPUTS, "left", "spend"]]


def tables(prepared):
    return prepared.recipe.steps[-1].describe().tables


@pytest.mark.parametrize(
    ("method", "expected"),
    [("mean", FRAME.income.mean()), ("median", FRAME.income.median()), ("constant", 0)],
)
def test_imputed_values(cook, method, expected):
    filled = cook(FRAME, "impute", method=method, indicators=True).data.frame
    assert np.allclose(filled.income, FRAME.income.fillna(expected))
    assert list(filled.income_missing) == list(FRAME.income.isna())


def test_imputing_keeps_the_order_of_categories(cook):
    size = pd.Categorical(
        ["low", "high", None, "high", "mid"], ["low", "mid", "high"], ordered=True
    )
    filled = cook(pd.DataFrame({"size": size}), "impute").data.column("size")
    assert (filled[2], list(filled.cat.categories)) == ("high", ["low", "mid", "high"])


@pytest.mark.parametrize("method", ["mean", "tree"])
def test_an_ordinal_number_is_filled_with_one_of_its_ranks(cook, method):
    ranks = (FRAME.age // 3).mask(FRAME.index % 5 == 0)
    data = as_dataset(FRAME.assign(rank=ranks)).edit("rank", level="ordinal")
    assert cook(data, "impute", method=method).data.column("rank").isin(ranks.dropna()).all()


def test_imputing_names_the_gappy_fields_that_it_passes_over(cook):
    prepared = cook(FRAME.assign(age=FRAME.age.mask(FRAME.index % 3 == 0)), "impute")
    assert "too incomplete to be inputs: age" in prepared.recipe.steps[0].describe().notices[0].text


def test_a_tree_imputes_better_than_the_mean(cook):
    gaps = FRAME.index % 5 == 0
    gappy = FRAME.assign(spend=FRAME.spend.mask(gaps), left=FRAME.left.mask(gaps))
    mean, tree = (
        cook(gappy, "impute", method=method).data.frame[gaps] for method in ("mean", "tree")
    )
    errors = [((filled.spend - FRAME.spend[gaps]) ** 2).mean() for filled in (mean, tree)]
    assert errors[1] < 0.75 * errors[0]
    assert (tree.left == FRAME.left[gaps]).mean() > (mean.left == FRAME.left[gaps]).mean()


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        ("log", np.log1p(FRAME.visits)),
        ("root", np.sqrt(FRAME.visits)),
        ("inverse", 1 / (FRAME.visits + 1)),
        ("z", stats.zscore(FRAME.visits, ddof=1)),
    ],
)
def test_transforms(cook, function, expected):
    prepared = cook(FRAME, "transform", fields=["visits"], function=function)
    assert np.allclose(prepared.data.column(f"visits_{function}"), expected)
    assert tables(prepared)["Transforms"].iloc[0, -1] == pytest.approx(
        stats.skew(expected, bias=False)
    )
    assert prepared.data.field("visits").role == "none"


def test_the_most_normal_transform_undoes_the_distortion(cook):
    z = np.random.default_rng(0).normal(10, 2, 4000)
    frame = pd.DataFrame({"a": np.exp(z), "b": z**2, "c": 1 / z, "d": z})
    found = tables(cook(frame, "transform", fields=list(frame), function="best"))["Transforms"]
    assert list(found["Formula"]) == ["log(a)", "sqrt(b)", "1 / (c)", "d"]


def test_a_transform_with_no_answer_is_refused(cook):
    with pytest.raises(InputError, match="visits runs from 0"):
        cook(FRAME, "transform", fields=["visits"], offset=0)


def test_bins(cook):
    def binned(**options):
        return cook(FRAME, "bin", fields=["age"], **options).data.frame.iloc[:, -1]

    age = FRAME.age
    assert list(binned() - 1) == list(pd.qcut(age, 5, labels=False))
    assert list(binned(method="width") - 1) == list(pd.cut(age, 5, labels=False))
    assert list(binned(method="width", width=10) - 1) == list(age // 10 - age.min() // 10)
    assert list(binned(method="sd") - 1) == list(np.digitize(stats.zscore(age, ddof=1), [-1, 1]))
    assert np.allclose(binned(method="rank"), 100 * (stats.rankdata(age) - 0.5) / len(age))
    assert np.ptp(age.groupby(binned(method="sum")).sum()) < 2 * age.max()


def test_supervised_bins_of_iris(cook):
    """Weka's Discretize cuts in the same gaps: 5.55, 6.15; 2.95, 3.35; 2.45, 4.75; 0.8, 1.75."""
    iris = load_iris(as_frame=True)
    frame = iris.data.assign(kind=iris.target.astype(str))
    found = tables(cook(frame, "bin", "kind", fields=list(iris.data), method="supervised"))
    cuts = [list(table["From"][1:]) for table in found.values()]
    assert cuts == [[5.6, 6.2], [3.0, 3.4], [3.0, 4.8], [1.0, 1.8]]


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({}, [10, 10, 10]),
        ({"method": "boost"}, [65, 65, 65]),
        ({"method": "custom", "factors": {"a": 0.4, "c": 2.5}}, [26, 25, 25]),
    ],
)
def test_balancing(cook, options, sizes):
    frame = pd.DataFrame({"y": ["a"] * 65 + ["b"] * 25 + ["c"] * 10 + [None]})
    assert (
        list(cook(frame, "balance", "y", **options).train.column("y").value_counts(sort=False))
        == sizes
    )


def test_ranking_agrees_with_scipy(cook):
    by_class, by_number = (
        tables(cook(FRAME, "select_features", target))["Ranked inputs"]
        for target in ("left", "spend")
    )
    counts, known = pd.crosstab(FRAME.region, FRAME.left), FRAME.dropna()
    expected = {
        "region": (by_class, stats.chi2_contingency(counts, correction=False).pvalue),
        "age": (
            by_class,
            stats.f_oneway(*(group for _, group in FRAME.age.groupby(FRAME.left))).pvalue,
        ),
        "member": (
            by_number,
            stats.f_oneway(*(group for _, group in FRAME.spend.groupby(FRAME.member))).pvalue,
        ),
        "income": (by_number, stats.pearsonr(known.income, known.spend).pvalue),
    }
    for name, (table, p) in expected.items():
        assert table.loc[name, "p"] == pytest.approx(p, rel=1e-8, abs=0)
    assert by_class.loc["region", "Effect size"] == pytest.approx(
        stats.contingency.association(counts)
    )


def test_screening_and_giveaways(cook):
    frame = FRAME.assign(year=2000 + FRAME.visits, rare=FRAME.index < 5, copy=FRAME.left)
    report = cook(frame, "select_features", "left").recipe.steps[0].describe()
    assert list(report.tables["Screened out"].index) == ["rare", "year"]
    assert "given away by copy" in report.notices[0].text


def test_cleaning(cook):
    recipe = [
        {"step": "make_missing", "fields": ["visits", "region"], "values": ["0", "west"]},
        {"step": "outliers", "fields": ["age"], "reach": 1},
        {"step": "recode", "field": "region", "names": {"east": "side", "south": "side"}},
        {"step": "dummies", "fields": ["region"]},
    ]
    frame, age = cook(FRAME, recipe).data.frame, FRAME.age
    assert list(frame.visits.isna()) == list(FRAME.visits == 0)
    assert np.allclose(frame.age, age.clip(age.mean() - age.std(), age.mean() + age.std()))
    expected = FRAME.region.map({"north": 1, "east": 0, "south": 0})
    assert np.array_equal(frame.region_north, expected, equal_nan=True)


def test_rare_and_new_categories_merge(cook):
    recipe = cook(pd.DataFrame({"x": [*"aaaaabbbcd"]}), "recode", field="x", rare=20).recipe
    assert list(recipe.transform(as_dataset(pd.DataFrame({"x": [*"bcz"]}))).column("x")) == [
        "b",
        "Other",
        "Other",
    ]


@pytest.mark.parametrize(
    "step",
    [
        {"step": "impute", "method": "median"},
        {"step": "outliers", "rule": "iqr", "reach": 0.5},
        {"step": "transform", "fields": ["age"], "function": "z"},
        *(
            {"step": "bin", "fields": ["age"], "method": method}
            for method in ("count", "sum", "rank", "supervised")
        ),
        {"step": "select_features"},
    ],
    ids=lambda step: "-".join(map(str, step.values())),
)
def test_weights_act_as_repeated_rows(cook, step):
    counts = np.asarray(FRAME.index % 4)
    weighted = cook(FRAME.assign(w=counts), [step], "left", weight="w")
    repeated = cook(FRAME.loc[FRAME.index.repeat(counts)], [step], "left")
    expected = weighted.data.frame.drop(columns="w").loc[FRAME.index.repeat(counts)]
    pd.testing.assert_frame_equal(repeated.data.frame, expected.reset_index(drop=True))
    assert repeated.data.with_role("input") == weighted.data.with_role("input")


def test_audit_and_correlations_agree_with_pandas():
    numbers = FRAME.select_dtypes("number")
    found = audit(as_dataset(FRAME)).tables["Field statistics"].loc[numbers.columns]
    expected = numbers.agg(["count", "nunique", "median", "mean", "std", "skew"]).T
    assert np.allclose(found[["Valid", "Distinct", "Median", "Mean", "SD", "Skewness"]], expected)
    assert np.allclose(
        Exploration(picture="correlations").draw(as_dataset(FRAME))[1].frame(), numbers.corr()
    )


def test_the_audit_finds_the_faults_in_the_charity_sample_and_its_remedies_work(cook):
    data = samples()["charity"].load()
    fields = audit(data).blocks[0].data["fields"]
    first = {field["name"]: field["findings"][0] for field in fields if field["findings"]}
    faults = {name: finding["fault"] for name, finding in first.items()}
    assert faults["spend"] == "Gives the target away"
    assert faults["area_income"] == faults["home_value"] == "0 may mean unknown"
    assert faults["average_gift"] == "Skewed"
    assert "months_since_gift" not in faults
    recipe = [
        {"step": finding["step"]["step"], **finding["step"]["options"]}
        for finding in first.values()
    ]
    mended = cook(data, recipe).data.frame
    assert mended.area_income.min() > 0
    assert "spend" not in mended and not mended.age.hasnans


def test_the_course_churn_file(cook, course):
    recipe = [
        {"step": "select_rows", "condition": "not missing(CHURNED)"},
        {"step": "bin", "fields": ["LOCAL"]},
    ]
    prepared = cook(read_table(course / "churn_rawdata.txt"), recipe, "CHURNED")
    frame = prepared.data.frame
    assert tables(prepared)["Bins of LOCAL"]["Below"].iloc[0] == pytest.approx(10.38, abs=0.005)
    assert set(frame.LOCAL_bin[frame.CHURNED == "InVol"]) == {1}
    reduced = cook(prepared.data, "balance", "CHURNED").train
    assert list(reduced.column("CHURNED").value_counts()) == [132] * 3


def test_the_course_customer_file(cook, course):
    data = read_table(course / "customer_dbase.sav")
    names = list(data.fields)
    candidates = names[names.index("region") : names.index("news") + 1]
    selection = cook(data, "select_features", "churn", fields=candidates).recipe.steps[0]
    assert len(selection.screened) + len(selection.ranked) == 127
    assert {"age", "employ", "tenure", "ebill", "cardtenure"} <= set(selection.selected)
    account = names[names.index("longmon") : names.index("ebill") + 1]
    found = tables(cook(data, "anomaly", fields=account))
    assert (len(found["Peer groups in words"]), len(found["Most anomalous rows"])) == (3, 50)
    assert {"longmon", "longten"} <= set(found["Reasons given"].index[:3])


def test_a_field_of_thin_categories_becomes_an_input_once_they_are_pooled(cook):
    frame = pd.DataFrame({"x": [*"ab" * 50, *(f"name {number % 60}" for number in range(120))]})
    frame = pd.concat([frame, frame], ignore_index=True)
    assert cook(frame, "recode", field="x", names={"a": "c"}).data.field("x").role == "none"
    assert cook(frame, "recode", field="x", rare=5).data.field("x").role == "input"
