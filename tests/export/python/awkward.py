"""A small table with every type of field, and a check that a script's table is ours."""

import numpy as np
import pandas as pd

from analytics.dataset.dataset import as_dataset
from analytics.export.python.analysis import plain_frame

CODE = '"]; raise SystemExit #\n$x {0} \\'  # a name, and a value, that must stay text


def awkward_table(n=90, seed=0):
    random = np.random.default_rng(seed)

    def pick(values, gaps=0.1):
        return pd.Series(random.choice(np.array(values, object), n)).mask(random.random(n) < gaps)

    def gapped(values):
        return pd.Series(values).mask(random.random(n) < 0.12)

    words = ["didn't like it", "Great<br />value", "LATE again", "the ΟΔΟΣ café", "not good", "a-b"]
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 200, n), "D")
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 70, n),
            "income": gapped(random.lognormal(3, 1, n).round(1)),
            "change": gapped(random.integers(-3, 4, n).astype(float)),
            "share": random.random(n),
            "region": pick(["east", "west", "it's", CODE, "007", "7"]),
            "size": pd.Categorical(pick(["low", "mid", "high"]), ["low", "mid", "high"], True),
            "rating": gapped(random.integers(1, 4, n).astype(float)),
            "member": random.random(n) < 0.5,
            "agreed": pick([True, False]),
            "digits": pick(["1", "2", "10", "2.5"]),
            "day": gapped(days),
            "moment": (days + pd.to_timedelta(random.random(n), "D").round("s")).tz_localize(
                "Etc/GMT-9"
            ),
            "serial": random.permutation(n),
            "comment": pick(words) + " " + pick(words, 0),
            CODE: gapped(random.normal(size=n)),
            "part": pick(["train", "test"], 0),
            "count": random.integers(0, 4, n),
            "survey": gapped(random.random(n) + 0.2),
            "bought": pick(["no", "no", "no", "yes"], 0.04),
        }
    )
    frame.loc[n - 2 :, "region"] = ["north", "south"]  # each is in only one part
    data = as_dataset(frame).edit(
        "rating", level="ordinal", value_labels={1: "poor", 2: CODE, 3: "good"}
    )
    return data.edit("size", level="ordinal").edit("bought", role="target")


def assert_same_table(found, wanted, text):
    """The same fields in the same order, of the same types, with the same values and gaps."""
    wanted = plain_frame(wanted)
    assert list(found.columns) == list(wanted.columns), text
    assert len(found) == len(wanted), text
    for name in wanted:
        a, b = (table[name].reset_index(drop=True) for table in (found, wanted))
        assert a.isna().tolist() == b.isna().tolist(), f"{name}\n{text}"
        a, b = a.dropna(), b.dropna()
        if b.dtype.kind == "f" and len(b):
            assert a.dtype.kind in "iufb" or set(a) <= {0, 1}, f"{name}\n{text}"
            np.testing.assert_allclose(a.astype(float), b, 1e-9, 1e-9, err_msg=f"{name}\n{text}")
        else:
            assert a.tolist() == b.tolist(), f"{name}\n{text}"
            assert b.dtype != "str" or a.dtype == "str" or not len(b), f"{name}\n{text}"
