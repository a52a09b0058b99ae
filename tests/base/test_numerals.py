"""The one parser of typed numbers."""

import time

import numpy as np
import pytest

from analytics.base.variable import Variable
from analytics.errors import InputError
from analytics.methods.typed_values import read_value, read_values
from analytics.numerals import (
    AMOUNT,
    ANY,
    WHOLE,
    Quantity,
    read_number,
    read_numbers,
    read_whole,
)
from analytics.printing import shown
from analytics.words import number, percent

SHARE = Quantity(0, 1)
PERCENTAGE = Quantity(0, 100, percent="points")


@pytest.mark.parametrize(
    ("text", "quantity", "value"),
    [
        ("40,000", ANY, 40_000),
        ("40 000", ANY, 40_000),
        ("40\u202f000,5", ANY, 40_000.5),
        ("40'000", ANY, 40_000),
        ("1,00,000", ANY, 100_000),
        ("1.234.567", ANY, 1_234_567),
        ("1.234,5 €", ANY, 1234.5),
        ("€40.000", ANY, 40_000),
        ("-$1,234.50", ANY, -1234.5),
        ("0,05", ANY, 0.05),
        ("0,500", ANY, 0.5),
        (" ,5 ", ANY, 0.5),
        ("−1.2e-05", ANY, -1.2e-05),
        ("25%", PERCENTAGE, 25),
        ("25 %", SHARE, 0.25),
        ("87,9%", SHARE, 0.879),
        ("1,500", ANY, 1500),
        ("1.500", ANY, 1.5),
        ("1,500", PERCENTAGE, 1.5),
        ("1.500", Quantity(100, 20_000), 1500),
        ("1.000", WHOLE, 1000),
        ("3,000", Quantity(1, 2000), 3000),  # for the caller to refuse, never 3
    ],
)
def test_a_number_is_read_as_it_was_meant(text, quantity, value):
    assert read_number(text, "It", quantity) == value


@pytest.mark.parametrize(
    "text",
    ["", "ten", "nan", "inf", "1e999", "1,2,3", "1.2.3", "1 2", "--1", "5%", "10²", "12,34.5"],
)
def test_what_is_no_number_is_refused_by_name(text):
    with pytest.raises(InputError, match=f"^Cost must be a number such as 12.5, not “{text}”"):
        read_number(text, "Cost", AMOUNT)


def test_all_that_the_app_prints_is_read_back():
    random = np.random.default_rng(0)
    for value in random.normal(size=500) * 10.0 ** random.integers(-9, 18, 500):
        assert read_number(number(value), "It") == pytest.approx(value, rel=1e-3)
        assert read_number(percent(value), "It") == pytest.approx(value, rel=1e-9, abs=5e-4)
        assert read_number(shown(value, "number"), "It") == pytest.approx(value, rel=0.01, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "quantity", "values"),
    [
        ("", ANY, []),
        ("1, 3", ANY, [1, 3]),
        ("1,2,3", ANY, [1, 2, 3]),
        ("1,3", WHOLE, [1, 3]),
        ("1,0", WHOLE, [1, 0]),
        ("0.1,0.2", ANY, [0.1, 0.2]),
        ("0,5", ANY, [0.5]),
        ("40,000", ANY, [40_000]),
        ("40 000", ANY, [40_000]),
        ("40,000 50,000", ANY, [40_000, 50_000]),
        ("40,000, 50,000,", ANY, [40_000, 50_000]),
        ("1 500; 2 500", ANY, [1500, 2500]),
        ("0,05; 0,1", ANY, [0.05, 0.1]),
        ("1,5 2,5", ANY, [1.5, 2.5]),
        ("100 200 300", ANY, [100, 200, 300]),
        ("100,200,300", Quantity(1, 2000), [100, 200, 300]),
        ("37,5", Quantity(18, 90), [37.5]),
        ("10 %, 20 %", SHARE, [0.1, 0.2]),
        ("$ 5 $ 10", ANY, [5, 10]),
    ],
)
def test_a_list_is_read_as_it_was_meant(text, quantity, values):
    assert read_numbers(text, "Each", quantity) == values


def test_a_list_in_real_doubt_is_not_guessed():
    with pytest.raises(InputError, match=r"Write 2\.5 for one, or 2; 5 for two"):
        read_numbers("2,5", "Each")
    with pytest.raises(InputError, match="not “40 000 50 000”"):
        read_numbers("40 000 50 000", "Each")


def test_a_long_seed_keeps_every_digit():
    assert read_whole("12,345,678,901,234,567,891", "The seed") == 12345678901234567891
    with pytest.raises(InputError, match=r"The seed must be a whole number from 0 up, not “1\.5”"):
        read_whole("1.5", "The seed")


def test_a_fields_own_values_settle_what_is_typed_for_it():
    field = Variable("x")
    assert read_value(field, "1,500", "x", np.array([0.2, 3])) == 1.5
    assert read_value(field, "1,500", "x", np.array([5.0, 1000])) == 1500
    assert read_value(field, "25%", "x", np.array([0.1, np.nan, 0.9])) == 0.25
    assert read_value(field, "25%", "x", np.array([10.0, 90])) == 25
    dates = Variable("day", calendar="s")
    assert read_values(dates, "1970-01-02, 1970-01-03 12:00 1970-01-05", "Each") == [1, 2.5, 4]


def test_long_text_is_dealt_with_quickly():
    start = time.process_time()
    for text in ("1," * 5000, "1 " * 5000, "1;" * 5000):
        assert len(read_numbers(text, "Each")) == 5000
    with pytest.raises(InputError, match="…”"):
        read_number("1" * 1_000_000, "It")
    assert time.process_time() - start < 5
