"""However a table holds its baskets, the rules are the same, or the user is asked."""

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, fit, read_table
from analytics.errors import Ambiguous
from data.baskets import baskets
from data.catalogue import samples

LONG = baskets(600)
LISTS = LONG.groupby("basket")["item"].agg(list)
COUNTS = pd.crosstab(LONG["basket"], LONG["item"]).reset_index(drop=True)
SHUFFLED = LONG.sample(frac=1, random_state=0)
CODES = pd.factorize(LONG["item"])[0]
DAYS = pd.Timestamp("2025-01-01") + pd.to_timedelta(LONG["basket"] % 10, "D")
VISITS = pd.DataFrame({"Member_number": LONG["basket"] // 10, "Date": DAYS, "item": LONG["item"]})


def rules_of(data, **options):
    rules = fit("association", data, min_support=0.02, **options).tables["Rules"]
    return rules.set_index(["If", "Then"]).sort_index()


SETTLED = {
    "shuffled, with repeats": pd.concat([SHUFFLED, LONG.head(50)]),
    "padded names": LONG.assign(item=LONG["item"].where(LONG.index % 2 == 0, LONG["item"] + " ")),
    "long numbers": LONG.assign(basket=LONG["basket"] + 2**60),
    "unnamed": LONG.set_axis(["a", "b"], axis=1),
    "gaps": pd.concat([LONG, pd.DataFrame({"basket": [None, 3], "item": ["gin", None]})]),
    "a till's export": pd.DataFrame(
        {
            "InvoiceNo": "A" + LONG["basket"].astype(str),
            "StockCode": CODES,
            "Description": LONG["item"],
            "item_price": CODES + 0.5,
            "CustomerID": LONG["basket"] // 7,
            "order_type": np.array(["web", "shop", "phone"])[LONG["basket"] % 3],
        }
    ),
    "commas": LISTS.str.join(", ").to_frame("bought"),
    "semicolons, with a key": LISTS.str.join(";").reset_index(),
    "lists beside their buyer": LISTS.str.join(",").to_frame("items").assign(user=LISTS.index // 9),
    "bars": LISTS.str.join("|").to_frame("x").assign(paid=np.arange(len(LISTS)) / 7),
    "Python's lists": LISTS.to_frame("x"),
    "Python's lists, as text": LISTS.map(str).to_frame("x"),
    "along the row": LISTS.str.join(";").str.split(";", expand=True),
    "0 and 1": COUNTS.assign(id=COUNTS.index),
    "true and false": COUNTS > 0,
    "T and F": COUNTS.map(lambda n: "FT"[n]),
    "marks and blanks": COUNTS.map(lambda n: "x" if n else None),
    "1 and blanks": COUNTS.where(COUNTS > 0),
    "quantities": COUNTS * np.random.default_rng(0).integers(1, 5, COUNTS.shape),
    "quantities and a total": (2 * COUNTS).assign(
        milk=COUNTS["milk"] * (1 + COUNTS.index % 3), paid=1.5 + COUNTS.index % 9
    ),
}


@pytest.mark.parametrize("name", SETTLED)
def test_a_layout_is_recognised_unaided(name):
    pd.testing.assert_frame_equal(rules_of(SETTLED[name]), rules_of(LONG))
    model = fit("association", SETTLED[name])
    assert model.predict(SETTLED[name])["recommendation_1"].notna().all()


@pytest.mark.parametrize(
    ("data", "option", "label"),
    [
        (SHUFFLED.set_axis(["a", "b"], axis=1), "basket", "Each a is a basket"),
        (VISITS, "also_by", "Each Member_number and Date"),
        (LONG.assign(product=np.array(list("xyz"))[CODES % 3]), "item", "item names the item"),
    ],
)
def test_an_unsettled_layout_is_asked_about(data, option, label):
    with pytest.raises(Ambiguous, match=f"“{option}”") as asked:
        rules_of(data)
    options = next(choice.options for choice in asked.value.choices if choice.label == label)
    pd.testing.assert_frame_equal(rules_of(data, **options), rules_of(LONG))


@pytest.mark.parametrize(("header", "separator"), [("", ","), ("Items\n", ";")])
def test_a_file_may_have_a_basket_on_each_line(header, separator, tmp_path):
    (path := tmp_path / "lines.csv").write_text(header + "\n".join(LISTS.str.join(separator)))
    pd.testing.assert_frame_equal(rules_of(read_table(path)), rules_of(LONG))


def test_a_name_with_a_comma_is_one_item():
    named = LONG.assign(item=LONG["item"] + np.array([", large", ", small, red"])[CODES % 2])
    assert set(fit("association", named).tables["Items"].index) == set(named["item"])


def test_a_few_short_lists_are_read_when_their_field_is_named():
    model = fit("association", pd.DataFrame({"x": ["a, b", "c", "a", "d"]}), item="x")
    assert model.tables["Items"]["Baskets"].to_dict() == {"a": 2, "b": 1, "c": 1, "d": 1}


def test_a_separator_may_be_given():
    spaced = LISTS.map(lambda items: " ".join(item.replace(" ", "_") for item in items))
    assert len(rules_of(spaced.to_frame(), separator="space")) == len(rules_of(LONG))


def test_ordinary_fields_give_an_item_for_each_value():
    golf = pd.DataFrame(
        {
            "sky": ["sun", "sun", "rain", "rain", "cloud", "sun"],
            "play": ["no", "no", "yes", "no", "yes", "yes"],
            "heat": [21.5, 30.1, 12.2, 14.8, 19.0, 25.3],
        }
    )
    model = fit("association", golf)
    rule = model.tables["Rules"].set_index(["If", "Then"]).loc["sky = sun", "play = no"]
    assert list(rule[["Support", "Confidence", "Lift"]]) == pytest.approx([1 / 3, 2 / 3, 4 / 3])
    assert "gave no items: heat" in model.notices[0].text
    new = pd.DataFrame({"sky": ["cloud", "sun"], "play": [None, "yes"]})
    assert list(model.predict(new)["recommendation_1"].fillna("")) == ["play = yes", ""]
    assert "play" in fit("association", golf, flags="yes").tables["Items"].index


@pytest.mark.parametrize("key", ["credit", "churn", "golf", "shop_customers"])
def test_a_table_of_cases_is_not_taken_for_a_long_one(key):
    model = fit("association", samples()[key].load(), max_items=2)
    assert not model.layout.keys
    assert " = " in model.tables["Items"].index[0]


def test_each_group_of_a_split_has_its_own_rules():
    rows = LONG.assign(shop=np.where(LONG["basket"] % 2, "east", "west"))
    model = fit("association", rows, split="shop", partition={"test": 30})
    assert "2 models" in model.report.readings[0]
    assert model.predict(rows)["recommendation_1"].notna().all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"basket": "item", "item": "item"}, "both the basket and the item"),
        ({"basket": "baskt", "item": "item"}, "Did you mean “basket”"),
        ({"basket": "basket", "item": "itm"}, "Did you mean “item”"),
        ({"basket": "line", "item": "item"}, "No two rows share a value of line"),
        ({"min_support": 5}, "Minimum support"),
    ],
)
def test_bad_settings_are_named(options, words):
    with pytest.raises(InputError, match=words):
        fit("association", LONG.assign(line=LONG.index), **options)


def test_returns_are_not_purchases(tmp_path):
    numbers = np.repeat(np.arange(540_000, 540_030), 2)
    returns = pd.DataFrame({"basket": [f"C{n}" for n in numbers], "item": ["gin", "milk"] * 30})
    rows = pd.concat([LONG.assign(Quantity=1), returns.assign(Quantity=-2)])
    rows.to_csv(tmp_path / "retail.csv", index=False)
    data = read_table(tmp_path / "retail.csv")
    assert not any("stands among the numbers" in note for note in data.notes)
    pd.testing.assert_frame_equal(rules_of(data), rules_of(LONG))


def test_a_quoted_item_may_hold_a_comma_and_is_scored_in_any_capitals():
    lists = LISTS.map(lambda items: [item.replace("milk", "milk, whole") for item in items])
    cells = pd.DataFrame({"items": lists.map(repr)})
    model = fit("association", cells)
    assert set(model.tables["Items"].index) == set(lists.explode())
    shouted = model.predict(cells.assign(items=cells["items"].str.upper()))
    pd.testing.assert_frame_equal(shouted, model.predict(cells))


@pytest.mark.parametrize("gaps", [0, 5])
def test_a_surveys_fields_are_not_taken_for_cells_because_a_few_codes_recur(gaps):
    random = np.random.default_rng(0)
    codes = {"region": "CNSW" * 9 + "M", "sex": "FM", "education": "PSU", "vote": "ABNY"}
    survey = pd.DataFrame({name: random.choice(list(own), 500) for name, own in codes.items()})
    survey["sex"] = survey.sex.where(survey.index >= gaps)
    pd.testing.assert_frame_equal(rules_of(survey), rules_of(survey, layout="columns"))
