"""Cox regression beside R's coxph.fit and lifelines."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

from analytics import fit
from benchmarks.harness import SIZES, Result, mixed, r_seconds, run_r, seconds

COXPH = """coxph.fit(model.matrix(~ . - time - event, d)[, -1], Surv(d$time, d$event), NULL, NULL,
    NULL, coxph.control(), NULL, "efron", NULL)"""


def lifetimes(rows: int) -> pd.DataFrame:
    """Times in whole days, so that there are ties; about a third are censored."""
    frame, random = mixed(rows), np.random.default_rng(1)
    due, watched = random.exponential(365 * np.exp(-0.3 * frame.y)), random.exponential(600, rows)
    return frame.drop(columns="y").assign(
        time=np.ceil(np.minimum(due, watched)), event=1 * (due <= watched)
    )


def with_lifelines(frame: pd.DataFrame) -> object:
    return CoxPHFitter().fit(pd.get_dummies(frame, drop_first=True), "time", "event")


def run() -> Iterator[Result]:
    for size, rows in SIZES.items():
        frame = lifetimes(rows)
        ours = partial(fit, "cox", frame, "event", time="time", ties="efron")
        peers = {
            "R coxph.fit": r_seconds("survival", COXPH, frame),
            "lifelines": seconds(partial(with_lifelines, frame)),
        }
        theirs = run_r(
            f"library(survival); cat(format({COXPH}$coefficients[1:15], digits = 15))", frame
        )
        gap = np.abs(ours().coefficients[0, 1:16] - np.array(theirs.split(), float)).max()
        yield Result(
            f"Cox, {size}", seconds(ours), peers, 4, f"coefficients within {gap:.0e} of R's"
        )
