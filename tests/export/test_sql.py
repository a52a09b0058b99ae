"""Whatever a database makes of a table's names and values, the query is right or it stops."""

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, fit
from analytics.dataset.dataset import as_dataset
from analytics.export.code import sql
from analytics.export.code.generate import scoring_code
from tests.export.databases import Refusal, assert_same, duckdb_from_pandas, sqlite_from_pandas

ROWS = 240
LONG = "Среднемесячный доход домохозяйства"  # over 63 bytes


def table(**values):
    """A field for each list of values, and a target `y` that every value moves."""
    random = np.random.default_rng(0)
    picks = {name: random.integers(len(own), size=ROWS) for name, own in values.items()}
    frame = pd.DataFrame({name: pd.Series(values[name])[k].array for name, k in picks.items()})
    return frame.assign(y=sum(picks.values()) + random.normal(0, 0.1, ROWS))


def exported(data, method="linear", inputs=None, **options):
    data = as_dataset(data)
    model = fit(method, data, "y", inputs or [n for n in data.fields if n != "y"], **options)
    return model, scoring_code(model, data, ".sql")


def check(database, data, loaded=None, **options):
    """The query on the `loaded` form of the data gives the model's scores for the data itself."""
    model, query = exported(data, **options)
    frame = as_dataset(data).frame
    assert_same(database(query, frame if loaded is None else loaded), model.predict(frame))


def test_booleans(database):
    frame = table(flag=[True, False], gappy=[True, False, None], word=["True", "False"], bit=[0, 1])
    recode = {"step": "recode", "field": "flag", "names": {"True": "on", "False": "off"}}
    loaded = frame.assign(word=frame.word == "True", bit=frame.bit == 1)
    check(database, frame, loaded, recipe=[recode])


def test_text_that_a_loader_takes_for_another_type(database):
    frame = table(
        zip=["007", "010", "12"], size=["1.50", "2.0", None], t=["T", "F"], s=["Yes", "No"]
    )
    check(database, frame)
    check(database, frame, frame.astype({"zip": int, "size": float}))


def test_only_some_of_the_categories(database):
    frame = table(answer=["yes", "no", "maybe"], kids=["0", "1", "2+"])
    model, query = exported(frame)
    later = frame[(frame.answer != "maybe") & (frame.kids != "2+")]
    assert_same(database(query, later), model.predict(later))


def test_capitals_padding_and_line_breaks(database):
    frame = table(a=["Île", "north", "x\r\ny", "p\u2028q"], b=["no", "No", " no", "Ünï "])
    model, query = exported(frame)
    later = frame.assign(a=frame.a.replace({"Île": "ÎLE", "north": " NORTH "}))
    assert_same(database(query, later), model.predict(later))


def test_labels_in_place_of_codes(database):
    labels = {"job": {1: "Clerk", 2: "None", 3: "5"}, "sex": {"m": "Yes", "f": "No"}}
    frame = table(job=[1, 2, 3], sex=["m", "f"])
    data = as_dataset(frame).edit("job", level="nominal")
    for name, own in labels.items():
        data = data.edit(name, value_labels=own)
    check(database, data)
    check(database, data, frame.assign(**{n: frame[n].map(own) for n, own in labels.items()}))


def test_a_boolean_that_may_be_a_code_or_a_label_stops_the_query():
    data = as_dataset(table(x=[0, 1])).edit("x", value_labels={0: "Yes", 1: "No"})
    with pytest.raises(Refusal, match="Not a number in x"):
        duckdb_from_pandas(exported(data)[1], pd.DataFrame({"x": [True]}))


def test_numbers_as_text(database):
    model, query = exported(table(x=np.arange(30.0)), "cart")
    texts = ["9", "10", " 2.5 ", "+1E1", "-.5", "25e-1", "7.", "NA", "NaN", "?", "$null$", None]
    numbers = pd.DataFrame({"x": pd.to_numeric(pd.Series(texts), errors="coerce")})
    assert_same(database(query, pd.DataFrame({"x": texts, "id": 1})), model.predict(numbers))


def test_what_is_not_a_number_stops_the_query(database):
    _, query = exported(table(x=np.arange(30.0)), "cart")
    for value in (
        "abc",
        "1,500",
        "1.234.567",
        "10-20",
        "45%",
        "E5",
        "3e",
        "--",
        "2024-01-31",
        np.inf,
    ):
        with pytest.raises(Refusal, match=r"Not a number in x|integer overflow"):
            database(query, pd.DataFrame({"x": [value], "id": 1}))


@pytest.mark.parametrize(
    ("codes", "value"),
    [(["07", "007"], 7), (["01/02/2024", "never"], pd.Timestamp("2024-02-01"))],
)
def test_a_spelling_that_the_loader_lost_stops_the_query(database, codes, value):
    with pytest.raises(Refusal, match=r"Load the column as text|integer overflow"):
        database(exported(table(x=codes))[1], pd.DataFrame({"x": [value]}))


@pytest.mark.parametrize("kind", ["real", "numeric(6, 2)", "text", "char(8)"])
def test_a_value_on_a_cut_point_in_postgresql(postgres, kind):
    frame = table(x=[*np.arange(1, 20) / 10, np.nan])
    model, query = exported(frame, recipe=[{"step": "bin", "fields": ["x"], "bins": 10}])
    assert_same(postgres.copy(query, frame, {"x": kind}), model.predict(frame))


@pytest.mark.parametrize("kind", ["float32", "float64"])
@pytest.mark.parametrize("load", [sqlite_from_pandas, duckdb_from_pandas])
def test_a_value_on_a_cut_point_keeps_all_its_digits(load, kind):
    frame = table(x=np.arange(1, 20) / 7).astype({"x": kind})
    check(load, frame, recipe=[{"step": "bin", "fields": ["x"], "bins": 10}])


def test_nan_is_missing_in_postgresql(postgres):
    model, query = exported(table(x=np.arange(30.0)))
    found = postgres.copy(query, pd.DataFrame({"x": ["NaN"]}), {"x": "double precision"})
    assert_same(found, model.predict(pd.DataFrame({"x": [np.nan]})))


@pytest.mark.filterwarnings("ignore::analytics.base.schema.ScoringWarning")
@pytest.mark.parametrize("method", ["logistic", "glm"])
def test_scores_too_large_for_exp(database, method):
    frame = table(x=np.arange(1.0, 30), unused=range(9))
    frame = frame.assign(y=frame.y > 18) if method == "logistic" else frame
    model, query = exported(frame, method, ["x"], **({"link": "log"} if method == "glm" else {}))
    later = pd.DataFrame({"x": [-(2**31) + 1, -900, 900, 2**31 - 1]})
    assert_same(database(query, later), model.predict(later))


def test_long_names_and_classes_that_differ_only_in_case(database):
    frame = table(**{LONG: ["а", "б", "в"], "x": np.arange(12.0)})
    classes = np.array(["a", "A", f"{LONG} 1", f"{LONG} 2"])
    frame["y"] = classes[np.random.default_rng(0).integers(4, size=ROWS)]
    model, query = exported(frame, "logistic")
    found, expected = database(query, frame), model.predict(frame)
    assert list(found.columns[-4:]) == ["p_A", "p_a_2", f"p_{LONG[:31]}", f"p_{LONG[:30]}_2"]
    assert_same(found.set_axis([*found.columns[:-4], *expected.columns[1:]], axis=1), expected)


def test_columns_that_postgresql_would_confuse_stop_it(postgres):
    frame = table(**{f"{LONG} 1": np.arange(12.0), f"{LONG} 2": np.arange(12.0)})
    check(duckdb_from_pandas, frame)
    with pytest.raises(Refusal, match="ambiguous"):
        postgres.copy(exported(frame)[1], frame.rename(columns={f"{LONG} 2": "second"}))


def test_fields_that_differ_only_in_case_are_refused():
    with pytest.raises(InputError, match="“age” and “Age” apart"):
        exported(table(Age=range(20), age=range(20)), inputs=["age"])


def test_the_tables_other_columns_are_kept_and_never_read(database):
    frame = table(x=np.arange(30.0), is_sqlite=["a", "b"])
    model, query = exported(frame, "cart")
    later = frame.assign(leaf=-1, x_text="abc")
    found = database(query, later)
    assert_same(found, model.predict(frame))
    assert list(found.x_text) == list(later.x_text)
    assert (found.iloc[:, -1].astype(int) > 0).all()  # the model's own leaf


def test_a_derived_field_does_not_take_an_outputs_name(database):
    derive = {"step": "derive", "name": "prediction", "formula": "x * x"}
    check(database, table(x=np.arange(30.0)), inputs=["prediction"], recipe=[derive])


def test_a_model_that_needs_no_field(database):
    check(database, table(x=np.arange(30.0)), penalty="lasso", strength=99)


def test_a_wide_step_keeps_only_what_is_needed(database, monkeypatch):
    monkeypatch.setattr(sql, "MAX_COLUMNS", 3)
    frame = table(x=np.arange(12.0), kind=list("abc"))
    check(database, frame.assign(y=frame.y * 1000 % 2 > 1), method="logistic")


def test_the_query_is_planned_without_slow_joins():
    frame = table(x=np.arange(12.0), kind=list("abcdefgh"))
    _, query = exported(frame.assign(y=frame.y * 1000 % 2 > 1), "logistic")
    assert "USING AUTOMATIC" in sqlite_from_pandas(f"EXPLAIN QUERY PLAN {query}", frame).to_csv()
    assert "MARK" not in duckdb_from_pandas(f"EXPLAIN {query}", frame).to_csv().upper()


def test_a_product_that_overflows_is_missing_or_stops_the_query(postgres):
    derive = {"step": "derive", "name": "square", "formula": "x * x"}
    model, query = exported(table(x=np.arange(30.0)), inputs=["square"], recipe=[derive])
    later = pd.DataFrame({"x": [1e200, 2.5]})
    for load in (sqlite_from_pandas, duckdb_from_pandas):
        assert_same(load(query, later), model.predict(later))
    with pytest.raises(Refusal, match="overflow"):
        postgres.copy(query, later)
