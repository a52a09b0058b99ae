"""What scikit-learn's interface adds to a small fit. It may add a tenth."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from analytics import fit
from analytics.sklearn import Classifier, Regressor
from benchmarks.harness import SIZES, Result, as_classes, mixed

TARGET = 1 / 1.1
CLASSIFIERS = ("naive_bayes", "discriminant", "logistic", "chaid", "quest", "c50", "cart")
REGRESSORS = ("linear", "chaid", "cart")
TURNS = 60


def run() -> Iterator[Result]:
    numbers = mixed(SIZES["small"])
    for kind, keys, frame in (
        (Classifier, CLASSIFIERS, as_classes(numbers)),
        (Regressor, REGRESSORS, numbers),
    ):
        X, y = frame.drop(columns="y"), frame.y
        for key in keys:
            ours, plain = _in_turn(partial(kind(key).fit, X, y), partial(fit, key, frame, "y"))
            work = f"{kind.__name__}({key!r}), {len(frame):,} rows"
            yield Result(work, ours, {"fit": plain}, TARGET, f"{ours / plain - 1:+.1%}")


def _in_turn(*works: Callable[[], object]) -> list[float]:
    """The least processor time of each. They take turns, so that a busy moment hits both."""

    def timed(work: Callable[[], object]) -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    turns = [list(map(timed, works)) for _ in range(TURNS)]
    return list(map(min, zip(*turns, strict=True)))
