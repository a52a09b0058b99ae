"""Every option takes numbers as they are typed, and refuses bad values in plain words."""

import importlib
import pkgutil
import re

import numpy as np
import pandas as pd
import pytest
from pydantic import BaseModel, ValidationError

import analytics
import pages.lessons.time_series.explore  # noqa: F401 (they declare options too)
from analytics import InputError, Partition, fit, read_table
from analytics.base.options import Options
from analytics.base.typed_options import number_within
from analytics.compose.registry import method_class, step_class
from analytics.compose.run import StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.methods.equations.model import OneCase
from analytics.teaching.stage.play import Play, slider
from analytics.validation import Expected, plain_words
from components.server.errors import explain

VALIDATORS_WORDING = re.compile(
    r"should (be|have|match)|valid (integer|number|string|boolean|tuple|list|dict)|unable to "
    r"|Value error|Field required|Extra inputs|validation error|pydantic|instance of|Expecting "
    r"|greater than or|less than or|typing\.|<class|function-|\[key\]|another kind|cannot be [“\d]"
)
BAD_VALUES = [
    *("", "abc", "{x", "-7,5", "1e400", "250%", "1, x", "2,5", None, True, -1e30, 1e30, 1.5),
    *(float("nan"), 10**400, [], ["x"], [None], [[1], {}], [1, 2, 3, 4], [{"x": 1}], [{}]),
    *({"a": "x"}, {"a": {"b": "x"}}, {"a": None}, {None: 1}, {"a": [[]]}, b"\xff"),
]


def descendants(parent):
    return {found for child in parent.__subclasses__() for found in (child, *descendants(child))}


@pytest.fixture(scope="module")
def every_option():
    """Each declaration once, though many classes inherit it. Nobody types a play's options."""
    for module in pkgutil.walk_packages(analytics.__path__, "analytics."):
        importlib.import_module(module.name)
    found = {}
    for owner in sorted(descendants(Options) - descendants(Play), key=str):
        if not owner.__abstractmethods__ and not owner.__module__.startswith("test"):
            for name, declared in owner.model_fields.items():
                found.setdefault((name, repr(declared)), (owner, name))
    assert len(found) > 300
    return list(found.values())


def outcome(owner, name, value):
    try:
        return owner.parse({name: value})
    except InputError as error:
        return str(error)


def test_no_option_is_refused_in_a_validators_words(every_option):
    refusals = 0
    for owner, name in every_option:
        has_required = any(field.is_required() for field in owner.model_fields.values())
        for value in BAD_VALUES:
            if isinstance(said := outcome(owner, name, value), str):
                refusals += 1
                assert not VALIDATORS_WORDING.search(said), said
                assert said.endswith((".", "?")), said
                if " must be " in said and not has_required:
                    assert name in said, said
    assert refusals > 5000


def spellings(value, quantity):
    plain = f"{value:,}"
    yield from (plain, f" {plain.replace('-', '−')} ", plain.replace(",", " "), f"${plain}")
    yield plain.replace(",", " ").replace(".", ",")
    if quantity.percent != "refused":
        yield f"{value * (100 if quantity.percent == 'share' else 1):.10g}%"


def test_every_number_is_taken_in_every_spelling(every_option):
    checked = 0
    for owner, name in every_option:
        expected = Expected.of(owner.model_fields[name])
        if not number_within(expected):
            continue
        quantity, tried = owner.quantity(name, {}), 0
        for value in (40_000, 2000, 75, 21, 20, 3, 2, 1, 0.5, 0.05, 62.5, -0.25):
            if isinstance(wanted := outcome(owner, name, shaped(expected, value)), Options):
                for text in spellings(value, quantity):
                    assert outcome(owner, name, shaped(expected, text)) == wanted, (name, text)
                tried += 1
        assert tried or owner.hint(name).widget == "hidden", name
        checked += bool(tried)
    assert checked > 140


def shaped(expected, value):
    """`value` wherever the option holds a number."""
    if expected.kind is dict:
        return {"a": shaped(expected.item(), value)}
    if expected.kind is tuple:
        return [shaped(expected.item(), value)] * (expected.length or 1)
    return value


@pytest.mark.parametrize(
    ("method", "given", "read"),
    [
        ("cart", {"min_parent": "5%"}, {"min_parent": 5}),
        ("cart", {"custom_priors": {"a": "25%"}}, {"custom_priors": {"a": 0.25}}),
        ("c50", {"severity": "75%"}, {"severity": 75}),
        ("chaid", {"alpha_split": "1%"}, {"alpha_split": 0.01}),
        ("arima", {"order": "0,1,1", "lags": "0,12"}, {"order": [0, 1, 1], "lags": [0, 12]}),
        ("knn", {"most_rows": "5.000"}, {"most_rows": 5000}),
    ],
)
def test_a_box_decides_what_its_text_means(method, given, read):
    assert method_class(method).parse(given).changed() == read


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("cart", {"max_depth": "x"}, "depth” (max_depth) must be a whole number from 1 up, not “x”."),
        ("knn", {"k": "3,000"}, "must be a whole number from 1 to 1,000, not “3,000”."),
        ("chaid", {"alpha_split": "250%"}, "a number that is above 0 and at most 1, not “250%”."),
        ("cart", {"min_parent": "5%", "minimum_as": "rows"}, "not “5%”. It is not a percentage."),
        ("cart", {"min_parent": ""}, "(min_parent) needs a value: a number from 0 up."),
        ("cart", {"costs": {"a": {"b": "x"}}}, "(costs), “a”, “b”, must be a number, not “x”."),
        ("cart", {"max_dept": 3}, "There is no option “max_dept”. Did you mean “max_depth”?"),
        ("cart", {"hand": [{"feld": "a"}]}, "“feld” in “Splits made by hand” (hand), item 1."),
        ("arima", {"order": "1, 1"}, "(order) must be a list of 3 whole numbers, not “1, 1”."),
        ("arima", {"order": "1,3,1"}, "item 2, must be a whole number from 0 to 2, not 3."),
        ("ensemble", {"members": [{"method": "knn", "seed": "x"}]}, "“seed”, must be a whole number"),
    ],
)  # fmt: skip
def test_a_refusal_names_the_option_what_it_takes_and_what_was_typed(method, given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        method_class(method).parse(given)


def test_a_partition_built_in_python_reads_and_refuses_alike():
    assert Partition(test="25%", seed="1,234") == Partition(test=25, seed=1234)
    with pytest.raises(InputError, match=r"\(test\) must be .* below 100, not 120\."):
        Partition(test=120)


def test_an_error_is_worded_plainly_without_its_model():
    class Stored(BaseModel):
        seed: int

    with pytest.raises(ValidationError) as raised:
        Stored(seed="x")
    assert plain_words(raised.value) == "“seed” must be a whole number, not “x”."


def test_several_values_for_one_option():
    forest, svm = method_class("random_forest"), method_class("svm")
    assert forest.values_in("min_leaf", "100,200,300") == ["100", "200", "300"]
    assert forest.values_in("trees", "1,500") == ["1,500"]
    assert svm.values_in("c", "1,10") == ["1", "10"]
    assert svm.values_in("c", "0,05; 0,1") == ["0,05", "0,1"]


def test_a_slider_of_odd_numbers_takes_no_even_one():
    class Vote(Options):
        voters: int = slider(5, "Voters", "", 1, 41, 2)

    with pytest.raises(InputError, match="1, 3 and so on in 2s, not 4"):
        Vote.parse({"voters": "4"})


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(0)
    income = random.integers(20, 60, 120) * 1000.0
    code = np.resize([0, 40, 998, 999, 2.5, 2, 5, 40_000], 120)
    spend = income / 100 + random.normal(0, 60, 120)
    return pd.DataFrame({"income": income, "code": code, "spend": spend, "buys": spend > 400})


def test_a_seed_a_case_and_a_cut_off_are_typed_alike(people):
    model = fit("logistic", people, "buys", ["income"], seed="1,000")
    data = as_dataset(people)
    typed, plain = (OneCase(case={"income": text}) for text in ("$40,000", "40000"))
    assert typed.answer(model, data)[0] == plain.answer(model, data)[0]
    assert fit("logistic", people, "buys", ["income"], cutoff="87,9%").rule.cutoff == 0.879


@pytest.mark.parametrize(
    ("text", "blanked"),
    [("40,000", {40_000}), ("998,999", {998, 999}), ("2,5", {2.5}), ("0,2,5", {0, 2, 5})],
)
def test_the_data_settles_which_values_are_made_missing(people, text, blanked):
    data = as_dataset(people)
    step = step_class("make_missing").parse({"fields": ["code"], "values": [text]})
    left = step.learn(data, 0).transform(data).column("code")
    assert set(people["code"][left.isna().to_numpy()]) == blanked


def test_a_constant_to_fill_in(people):
    data = as_dataset(people.assign(income=people["income"].mask(people.index < 3)))
    given = {"fields": ["income"], "method": "constant", "value": "40,000"}
    assert (
        step_class("impute").parse(given).learn(data, 0).transform(data).column("income")[0] == 4e4
    )


def test_a_code_for_missing_in_a_file(tmp_path):
    (tmp_path / "pay.csv").write_text("pay\n10\n99999\n-99\n30\n")
    read = read_table(tmp_path / "pay.csv", missing=["99,999", "−99"])
    assert read.column("pay").dropna().tolist() == [10, 30]


def test_future_inputs(people):
    def forecast(future):
        options = {"order": (0, 0, 0), "horizon": 2, "future": {"income": future}}
        return fit("arima", people, "spend", ["income"], **options).forecast()

    pd.testing.assert_frame_equal(forecast("40,000 50,000"), forecast([40_000, 50_000]))
    with pytest.raises(InputError, match=r"Each future value of income must be a number.*“soon”"):
        forecast("40,000 soon")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"keep_na": "perhaps"}, "“keep_na” must be true or false, not “perhaps”."),
        ({"split": ["code"]}, "“split” must be text, not ['code']."),
        ({"recipe": ["impute"]}, "A recipe lists steps such as"),
        ({"partition": 0.3}, "The partition must be a group of settings"),
    ],
)
def test_the_other_arguments_of_fit_are_refused_plainly(people, given, message):
    with pytest.raises(InputError, match=re.escape(message)):
        fit("linear", people, "spend", **given)


def test_a_page_words_a_stray_validation_error():
    with pytest.raises(ValidationError) as raised:
        StepSpec.model_validate({"step": "impute", "on": "x"})
    assert explain(raised.value) == "“on” must be true or false, not “x”."
