"""Simulated rows, and R's figures for them. reference/reference.R made both."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

REFERENCE = Path(__file__).parent / "reference"


@pytest.fixture(scope="session")
def rows():
    return pd.read_csv(REFERENCE / "rows.csv")


@pytest.fixture(scope="session")
def r():
    lines = map(str.split, (REFERENCE / "figures.txt").read_text().splitlines())
    return {name: np.array(values, float) for name, *values in lines}


@pytest.fixture(scope="session")
def agrees(r):
    """Check our tables, read down their columns as R does, against the figures of this name."""

    def check(name, *ours, rtol=1e-6, atol=1e-12):
        flat = np.concatenate([np.asarray(table, float).ravel(order="F") for table in ours])
        np.testing.assert_allclose(flat, r[name], rtol=rtol, atol=atol, err_msg=name)

    return check
