"""Dates that nanoseconds cannot hold, such as 9999-12-31 for no end yet."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from analytics import fit, read_table
from analytics.compose.preparation.prepared import prepare
from analytics.compose.preparation.previews import effect
from analytics.compose.run import Source, StepSpec
from analytics.dataset.dataset import as_dataset
from analytics.prepare.explore.audit import audit
from analytics.prepare.explore.exploration import Exploration
from components.report.report import blocks_html

STARTS = [date(1582, 10, 15), date(2020, 2, 14), date(1969, 12, 31)] * 8
ENDS = [date(2023, 3, 15), date(9999, 12, 31)] * 12
DATA = as_dataset(
    pd.DataFrame(
        {"start": np.array(STARTS, "M8[us]"), "end": np.array(ENDS, "M8[us]"), "y": [*"ab"] * 12}
    )
)


def with_step(step, **options):
    return Source(recipe=(StepSpec(step=step, options=options),))


def test_formulas_agree_with_the_calendar():
    days = [(end - start).days for start, end in zip(STARTS, ENDS, strict=True)]
    for formula, expected in {"end - start": days, "year(end)": [2023, 9999] * 12}.items():
        source = with_step("derive", name="z", formula=formula)
        assert prepare(source, DATA, "y").data.frame.z.tolist() == expected


def test_an_open_end_is_pointed_out_and_can_be_made_missing():
    report = effect(DATA, with_step("derive", name="z", formula="end - start"), "y", 0)
    assert "end is in the year 9999 in 12 training rows" in report.notices[0].text
    assert "9999-12-31 may mean no end yet" in str(blocks_html(audit(DATA).blocks))
    source = with_step("make_missing", fields=["end"], values=["9999-12-31"])
    assert prepare(source, DATA, "y").data.frame.end.isna().tolist() == [False, True] * 12


@pytest.mark.parametrize("picture", ["distribution", "scatter"])
def test_charts_show_dates(picture):
    (chart,) = Exploration(picture=picture, field="end", against="start").draw(DATA)
    assert all("2023" <= day[:4] <= "9999" and day[4] == "-" for day in chart.series[0].x)


def test_as_inputs():
    model = fit("cart", DATA, "y", ["start", "end"])
    assert model.predict(DATA).prediction.tolist() == DATA.frame.y.tolist()


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("awkward/open_end_dates.csv", "to 9999-12-31"),
        ("formats/pyreadstat_sample.sav", "1583-01-01 to"),
    ],
)
def test_the_audit_of_real_files(shared, file, words):
    assert words in str(blocks_html(audit(as_dataset(read_table(shared / file))).blocks))
