"""The decorators that compile a function with numba."""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from analytics.version import kernel_folder

Function = TypeVar("Function", bound=Callable[..., Any])

os.environ["NUMBA_CACHE_DIR"] = str(kernel_folder())
numba.core.config.reload_config()


def _compiler(**flags: Any) -> Callable[[Function], Function]:
    # Serial on purpose: folds and models are spread over worker processes instead.
    return cast(
        "Callable[[Function], Function]",
        numba.njit(cache=True, nogil=True, error_model="numpy", **flags),
    )


def kernel(function: Function) -> Function:
    return _compiler()(function)


def kernel_simd(function: Function) -> Function:
    """Lets sums be reordered so that loops vectorise. NaN and infinity keep their meaning."""
    return _compiler(fastmath={"reassoc", "contract", "arcp", "nsz"})(function)
