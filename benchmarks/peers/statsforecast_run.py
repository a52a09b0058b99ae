"""Run in statsforecast's own environment: JSON series in; forecasts and seconds out."""

import json
import sys
import time

import numpy as np
from statsforecast import models

model = getattr(models, sys.argv[1])(season_length=12)
series = [np.array(values) for values in json.load(sys.stdin)]
model.forecast(series[0], 18, level=[95])  # to warm up
start = time.perf_counter()
results = [model.forecast(y, 18, level=[95]) for y in series]
seconds = time.perf_counter() - start
tables = [
    np.array([result["mean"], result["lo-95"], result["hi-95"]]).T.tolist() for result in results
]
json.dump({"seconds": seconds, "tables": tables}, sys.stdout)
