"""Compiles the kernels in the background, once after an install or an upgrade."""

import multiprocessing
import os
from contextlib import suppress

from analytics.compose.example import example_arguments, example_frame
from analytics.compose.fitting import fit
from analytics.compose.registry import method_class, method_keys
from analytics.jobs.worker import exit_with_parent
from analytics.version import kernel_folder


def is_warm() -> bool:
    return (kernel_folder() / "warm").exists()


def warm_in_background() -> None:
    if not is_warm():
        multiprocessing.get_context("spawn").Process(
            target=_warm_at_low_priority, daemon=True
        ).start()


def warm(backwards: bool = False) -> None:
    """Fit and explain every method once. A second process that goes `backwards` halves the wait."""
    frame = example_frame()
    keys = sorted(method_keys(), key=lambda key: key != "cart")  # what a new user fits first
    for key in reversed(keys) if backwards else keys:
        for arguments in example_arguments(method_class(key)):
            (model := fit(key, frame, **arguments)).describe()
            if model.explainer:
                model.explain(frame.head(1))
    with suppress(OSError):  # on a full disk, the next start tries again
        (kernel_folder() / "warm").touch()


def _warm_at_low_priority() -> None:
    exit_with_parent()
    if hasattr(os, "nice"):
        os.nice(10)
    warm()
