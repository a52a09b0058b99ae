"""The holdout accuracy of a tree grown in R."""

import pandas as pd

from benchmarks.harness import run_r


def r_accuracy(library: str, call: str, frame: pd.DataFrame, unseen: pd.DataFrame) -> float:
    """`call` grows the tree on `d`."""
    code = f"""
        library({library}); d[] <- lapply(d, function(v) if (is.character(v)) factor(v) else v)
        test <- d[-(1:{len(frame)}), ]; d <- d[1:{len(frame)}, ]
        cat(mean(predict({call}, test, type = "class") == test$y))
    """
    return float(run_r(code, pd.concat([frame, unseen])))
