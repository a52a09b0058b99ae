"""Compiles the kernels in the background, once after an install or an upgrade."""

import multiprocessing
import os
from contextlib import suppress

from analytics.compose.example import example_arguments, example_frame
from analytics.compose.fitting import fit
from analytics.compose.registry import method_class, method_keys
from analytics.jobs.worker import exit_with_parent
from analytics.version import kernel_folder

FIRST = "cart"  # the model that a new user fits first


def is_warm() -> bool:
    return (kernel_folder() / "warm").exists()


def warm_in_background() -> None:
    if not is_warm():
        multiprocessing.get_context("spawn").Process(target=_warm_politely, daemon=True).start()


def warm(backwards: bool = False) -> None:
    """A second process that goes `backwards` halves the wait: each loads what the other compiled."""
    frame = example_frame()
    for key in sorted(method_keys(), key=lambda key: key != FIRST)[:: -1 if backwards else 1]:
        for arguments in example_arguments(method_class(key)):
            fit(key, frame, **arguments).describe()
    with suppress(OSError):  # on a full disk, the next start tries again
        (kernel_folder() / "warm").touch()


def _warm_politely() -> None:
    exit_with_parent()
    if hasattr(os, "nice"):
        os.nice(10)
    warm()
