"""Fits a method to the example table, which compiles its kernels or loads those compiled before."""

from analytics.compose.example import example_arguments, example_frame
from analytics.compose.fitting import fit
from analytics.compose.registry import method_class
from analytics.version import warm_marker

# Those of the home page's first steps, and then of the first lessons.
FIRST_METHODS = ("cart", "logistic", "linear", "glm")


def is_warm() -> bool:
    """Whether every method has been compiled."""
    return warm_marker().exists()


def rehearse(key: str, *, briefly: bool = False) -> None:
    """Fit, describe and explain it, for each kind of target. `briefly` is one fit and its report."""
    frame = example_frame()
    for arguments in example_arguments(method_class(key)):
        (model := fit(key, frame, **arguments)).describe()
        if briefly:
            return
        if model.explainer:
            model.explain(frame.head(1))
