import numpy as np
import pandas as pd
import pytest

from analytics import InputError, append, join, pivot, read_table, unpivot
from analytics.dataset.dataset import as_dataset
from analytics.tables.joining import Join
from data.shop import customers, orders


def matches(left, right):
    first, second = pd.DataFrame({"k": left}), pd.DataFrame({"K": right, "at": range(len(right))})
    return join(first, second, "k").frame["at"].fillna(-1).tolist()


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (["007", "0", "70"], [70, 7, 0], [1, 2, 0]),
        ([7.0, None], ["7", None], [0, -1]),
        (["007", "7", "8.0"], ["7", "8"], [0, 0, 1]),
        (["a", "b"], pd.array([None, None], "str"), [-1, -1]),
        (["a", " "], pd.concat([pd.Series([" "]), pd.Series(["a"])]).array, [1, -1]),
        ([" ab ", "AB"], ["ab\t"], [0, -1]),
        (["01", "001"], ["001", "01"], [1, 0]),
        (["1.10", "1.1"], ["1.1"], [-1, 0]),
        ([2**60, 2**60 + 1], [2**60 + 1], [-1, 0]),
        (pd.to_datetime(["2024-03-31 10:00"]), pd.to_datetime(["2024-03-31"]), [0]),
        (pd.to_datetime(["2024-03-31", "2024-03-01"]), ["31/03/2024"], [0, -1]),
    ],
)
def test_keys_match_however_they_are_written(left, right, expected):
    assert matches(left, right) == expected


def test_long_numbers_keep_every_digit_beside_an_unmatched_row():
    right = pd.DataFrame({"k": [1], "card": [2**60 + 1]})
    assert join(pd.DataFrame({"k": [1, 2]}), right, "k").frame.card[0] == 2**60 + 1


def test_keys_are_suggested_and_checked():
    first = as_dataset(customers().rename(columns={"customer_id": "id"}))
    second = as_dataset(orders().iloc[:3_000])
    operation = Join().resolved(first, second)
    assert (operation.on, operation.right_on) == (("id",), ("customer_id",))
    table = operation.checks(first, second)[0].frame()
    known = first.frame.id.isin(second.frame.customer_id)
    assert table.loc["Matched"].tolist() == [f"{known.sum():,}", "3,000"]
    assert table.loc["Unmatched", "First table"].startswith(f"{(~known).sum():,}, such as")
    repeated = second.frame.customer_id.duplicated(keep=False).sum()
    assert table.loc["With a repeated key", "Second table"].startswith(f"{repeated:,}, such as")


def test_a_join_that_would_multiply_rows_asks_first():
    with pytest.raises(InputError, match=f"would become {len(orders()):,}.*multiply=True"):
        join(customers(), orders(), "customer_id")
    lookup = join(orders(), customers(), "customer_id")
    assert len(lookup) == len(orders())
    assert lookup.field("customer_id").role == "none"


def test_a_join_past_the_limit_is_refused_before_it_is_made():
    same = pd.DataFrame({"k": np.zeros(1_000_000, int)})
    with pytest.raises(InputError, match="1,000,000,000,000 rows, past the limit"):
        join(same, same, "k", multiply=True)


def test_a_join_keeps_labels_and_both_fields_of_one_name():
    left = pd.DataFrame({"id": [1, 2, 3], "v": [5, 6, 7]})
    right = as_dataset(pd.DataFrame({"no": [3, 2, 1], "v": [1, 2, 3]}))
    right = right.edit("v", level="ordinal", value_labels={1: "low"}, label="Rating")
    data = join(left, right, {"id": "no"})
    assert data.frame.to_dict("list") == {"id": [1, 2, 3], "v": [5, 6, 7], "v_2": [3, 2, 1]}
    assert data.field("v_2") == right.field("v").but(name="v_2")


def test_appended_codes_follow_their_labels():
    def coded(codes, labels):
        data = as_dataset(pd.DataFrame({"sex": codes}))
        return data.edit("sex", level="nominal", value_labels=labels)

    first, second = coded([1, 2], {1: "man", 2: "woman"}), coded([1, 2], {1: "woman", 2: "man"})
    data = append([first, second, pd.DataFrame({"SEX": ["woman"]})], source="file")
    assert data.frame.to_dict("list") == {"sex": [1, 2, 2, 1, 2], "file": [1, 1, 2, 2, 3]}
    assert data.field("sex").value_labels == {1: "man", 2: "woman"}


def test_a_flag_that_gains_a_value_is_nominal_and_text_among_numbers_is_told():
    first = pd.DataFrame({"kind": ["a", "b", "a"], "n": [1, 2, 3]})
    data = append(first, pd.DataFrame({"kind": ["c"], "n": ["many"]}))
    assert [field.level for field in data.fields.values()] == ["nominal", "nominal"]
    assert data.frame.n.tolist() == ["1", "2", "3", "many"]
    assert data.notes == ("n is text in some of the tables, and so is text throughout.",)


def test_a_small_or_empty_first_table_does_not_settle_a_field():
    first = pd.DataFrame({"amount": [5, 10, 5], "plan": [np.nan] * 3, "id": ["007", "aB1", "008"]})
    later = pd.DataFrame(
        {"amount": np.arange(40) / 7, "plan": ["a", "b"] * 20, "id": ["7", "Ab1"] * 20}
    )
    data = append(first, later)
    assert [(data.field(n).level, data.field(n).role) for n in ("amount", "plan")] == [
        ("continuous", "input"),
        ("flag", "input"),
    ]
    assert set(data.frame.id) == {"007", "008", "aB1", "Ab1"}


def test_overlapping_tables_are_told_and_can_be_mended():
    first, later = orders().iloc[:100], orders().iloc[[70, 99, 100, 100]]
    assert append(first, later).notes[0].startswith("2 rows that an earlier table has too: kept")
    kept = append(first, later, drop_repeats=True).frame.order_id
    assert kept.tolist() == orders().order_id.iloc[[*range(101), 100]].tolist()


def test_a_row_number_is_not_suggested_as_a_key():
    trips = pd.DataFrame({"rownames": range(1, 41), "to": ["JFK", "LHR"] * 20})
    ports = pd.DataFrame(
        {"rownames": [1, 2], "code": ["LHR", "JFK"], "city": ["London", "New York"]}
    )
    assert join(trips, ports).frame.city.tolist() == ["New York", "London"] * 20


def test_a_file_with_a_column_for_each_year(tmp_path):
    (path := tmp_path / "wide.csv").write_text(
        "Country Name,1999 [YR1999],2000 [YR2000],2001 [YR2001]\nChad,..,1.5,2\nPeru,..,..,4\n"
    )
    long = unpivot(read_table(path), drop_missing=True)
    assert long.frame.to_numpy().tolist() == [
        ["Chad", 2000, 1.5],
        ["Chad", 2001, 2],
        ["Peru", 2001, 4],
    ]
    assert list(pivot(long, "Country Name", "year", "value").fields) == [
        "Country Name",
        "2000",
        "2001",
    ]


def test_reshaping_asks_rather_than_lose_values():
    with pytest.raises(InputError, match=r"Several rows .* \(measure\)"):
        pivot(orders(), "customer_id", "department", "paid")
    with pytest.raises(InputError, match="different kinds of value"):
        unpivot(orders(), ["paid", "department"])
    with pytest.raises(InputError, match="fields, past the limit"):
        pivot(orders(), "customer_id", "order_id")
