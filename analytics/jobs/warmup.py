"""Compiles every method's kernels, once after an install or an upgrade."""

import compileall
import gc
import multiprocessing
import os
import signal
import sys
from concurrent.futures import wait
from contextlib import suppress

import click

from analytics.compose.registry import method_keys
from analytics.jobs.rehearsal import FIRST_METHODS, is_warm, rehearse
from analytics.jobs.worker import (
    NICENESS,
    PROGRESS_SECONDS,
    close_pool,
    exit_with_parent,
    lower_priority,
    process_pool,
)
from analytics.version import ROOT, warm_marker

LAST_METHODS = ("ensemble", "auto")  # they fit the others, whose kernels should by then be ready
PACKAGES = ("analytics", "components", "data", "pages")
LABEL = "Compiling the methods, once"
MAX_PROCESSES = 8  # more would only wait for the slowest method


def warm() -> None:
    """Compile on every core, with a progress bar. If it is stopped, the next call carries on."""
    if is_warm():
        return
    pool = process_pool(min(os.cpu_count() or 2, MAX_PROCESSES), _start_compiler)
    try:
        # Ctrl+C is for this process alone: the others inherit the setting as they start.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        calls = {pool.schedule(rehearse, [key]) for key in compile_order()}
        signal.signal(signal.SIGINT, on_interrupt)
        with click.progressbar(
            length=len(calls), label=LABEL, show_eta=False, file=sys.stderr
        ) as bar:
            for package in PACKAGES:  # to bytecode, or the first page would wait for it
                compileall.compile_dir(ROOT / package, quiet=2)
            while calls:  # a short wait each time, as on Windows Ctrl+C cannot interrupt one
                for call in wait(calls, PROGRESS_SECONDS).done:
                    call.result()
                    calls.discard(call)
                    bar.update(1)
    finally:
        close_pool(pool)
    _mark_warm()


def warm_in_background() -> None:
    """Compile in one process, which gives way to the user's own work."""
    spawn = multiprocessing.get_context("spawn")
    spawn.Process(target=_warm_at_low_priority, daemon=True).start()


def compile_order() -> list[str]:
    others = (key for key in method_keys() if key not in (*FIRST_METHODS, *LAST_METHODS))
    return [*FIRST_METHODS, *others, *LAST_METHODS]


def _warm_at_low_priority() -> None:
    lower_priority(2 * NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server takes Ctrl+C, and then ends this
    _start_compiler()
    for key in compile_order():
        rehearse(key)
    _mark_warm()


def _start_compiler() -> None:
    exit_with_parent()
    gc.set_threshold(1_000_000)  # or a tenth of the time goes on searching the compiler's objects
    gc.enable()


def _mark_warm() -> None:
    with suppress(OSError):  # on a full disk, the next start tries again
        warm_marker().touch()
