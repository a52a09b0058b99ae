"""Tries a scorer's query in SQLite, before the scorer is handed over in any form."""

import math
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.export.code.expressions import Inexpressible
from analytics.export.code.scorer import Scorer

MATH = {name: getattr(math, name) for name in ("exp", "log10", "sqrt", "floor", "ceil")}
MATH["ln"] = math.log


def run_sql(query: str, frame: pd.DataFrame) -> pd.DataFrame:
    with closing(sqlite3.connect(":memory:")) as database:
        for name, function in MATH.items():  # some builds of SQLite lack them
            database.create_function(name, 1, lambda x, f=function: x if x is None else float(f(x)))
        frame.to_sql("data", database, index=False)
        return pd.read_sql(query, database)


def check_sql(scorer: Scorer, query: str, rows: Dataset) -> None:
    """Refuse a scorer that does not give the model's own answers for these rows."""
    frame = rows.frame[list(scorer.program.inputs)].replace([np.inf, -np.inf], np.nan)
    if frame.columns.empty:  # a table needs a column, even if the model needs none
        frame = frame.assign(row=0)
    try:
        result = run_sql(query, frame)
    except (sqlite3.Error, pd.errors.DatabaseError) as error:
        cause = str(error.__cause__ or error)[-80:]
        raise Inexpressible(f"This model, which SQLite refuses ({cause}),") from None
    model = scorer.model
    predicted, expected = model.outputs_for(rows)
    expected = expected.reshape(len(rows), -1)
    result = result.iloc[:, -len(scorer.outputs) :]
    result.columns = pd.Index([name.name for name in scorer.outputs.values()])
    columns = [estimate.name for estimate in scorer.estimates]
    estimates = result[columns].to_numpy(np.float64, na_value=np.nan)
    agrees = np.allclose(estimates, expected, rtol=1e-6, atol=1e-6 * np.abs(expected).max())
    if agrees and scorer.classes:
        codes = np.array([code_text(code) for code in model.target.categories])
        chosen = result[scorer.prediction.name].map(code_text).to_numpy()
        # Either set of probabilities may decide, since rounding can break a tie either way.
        own = result[[p.name for p in scorer.uncorrected] or columns].to_numpy(np.float64)
        agrees = bool(((chosen == codes[predicted]) | (chosen == codes[model.classify(own)])).all())
    if not agrees:
        raise Inexpressible("This model, whose trial scores differed from Chalkfit's own,")
