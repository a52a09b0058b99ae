"""Run in statsforecast's own environment: a list of series in, and a line of JSON out for each.

The arguments are the model, and the processor seconds after which no more series are begun.
"""

import json
import sys
import time

import numpy as np
from statsforecast import models


def forecast(series: dict) -> dict:
    model, y = getattr(models, sys.argv[1])(season_length=series["period"]), np.array(series["y"])
    start = time.process_time()
    result = model.forecast(y, series["steps"], level=[95])
    seconds = time.process_time() - start
    table = np.array([result["mean"], result["lo-95"], result["hi-95"]]).T.tolist()
    return {"name": series["name"], "seconds": seconds, "table": table}


wanted = json.load(sys.stdin)
forecast(wanted[0])  # to warm up
for series in wanted:
    if time.process_time() > float(sys.argv[2]):
        break
    print(json.dumps(forecast(series)), flush=True)
