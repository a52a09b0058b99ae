"""Small tables with everything that a script must allow for."""

import numpy as np
import pandas as pd

from analytics.compose.example import INPUTS, example_frame

ROWS = 240
CLEAN = example_frame(ROWS).dropna().reset_index(drop=True)
# As names: quotes, a new line, Python, and what the scripts call their own columns.
AWKWARD = {
    "age": 'a"g\\e\n$fit {x}',
    "income": "__import__('os').abort()",
    "visits": "Constant",
    "region": "const",
    "member": "_time",
}


def _messy():
    random, frame = np.random.default_rng(1), example_frame(ROWS)
    frame["region"] = frame["region"].mask(random.random(ROWS) < 0.05)
    frame["owner"] = random.random(ROWS) < 0.4
    frame["rating"] = pd.Categorical.from_codes(
        random.integers(0, 3, ROWS), ["low", "middling", "high"], ordered=True
    )
    frame["twice"] = 2 * frame["age"]
    frame["northern"] = np.where(frame["region"] == "north", "yes", "no")
    frame["times"] = random.integers(0, 4, ROWS)
    frame["share"] = random.uniform(0.2, 3, ROWS)
    frame["part"] = np.where(np.arange(ROWS) % 4, "train", "test")
    frame.loc[[0, 4], "region"] = "abroad"  # in no training row
    return frame


MESSY = _messy()
GIVEN_PARTS = {"mode": "field", "field": "part"}
RENAMED = MESSY.rename(columns=AWKWARD).replace({"north": "no\"r'th\n", "yes": '"""'})
RENAMED_INPUTS = [AWKWARD[name] for name in INPUTS]
