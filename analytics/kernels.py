"""The decorators that compile a function with numba, and the cache of what they compile."""

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast
from uuid import uuid4

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps
from numba.extending import register_jitable

from analytics.checksum import verified, with_checksum
from analytics.version import kernel_folder

Function = TypeVar("Function", bound=Callable[..., Any])

os.environ["NUMBA_CACHE_DIR"] = str(kernel_folder())
numba.core.config.reload_config()


def kernel(function: Function) -> Function:
    return _compiled(function)


def kernel_simd(function: Function) -> Function:
    """Lets sums be reordered so that loops vectorise. NaN and infinity keep their meaning."""
    return _compiled(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def _compiled(function: Function, **flags: Any) -> Function:
    # Serial on purpose: folds and models are spread over worker processes instead.
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **flags)(function)
    with suppress(RuntimeError):  # no folder can be written to, so every process compiles
        dispatcher._cache = KernelCache(function)
    return cast("Function", dispatcher)


class KernelCache(FunctionCache):
    """A sealed file for each signature. One that is damaged, or cannot be saved, is compiled again.

    numba's own cache fails for ever on a damaged index, runs damaged machine code, and lets two
    processes that compile at once give one file name to two signatures.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        with suppress(OSError):
            if content := verified(self._path(signature, context.codegen()).read_bytes()):
                saved_for, code = pickle.loads(content)
                return self._impl.rebuild(context, code) if saved_for == signature else None
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._impl.check_cachable(result):
            return
        path = self._path(signature, result.codegen)
        draft = path.with_suffix(f".{uuid4().hex[:8]}")
        with suppress(OSError):
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(with_checksum(dumps((signature, self._impl.reduce(result)))))
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        source = self._cache_file._source_stamp  # as it was when the function was defined
        key = repr((numba.__version__, source, self._index_key(signature, codegen)))
        digest = hashlib.sha256(key.encode()).hexdigest()[:16]
        return Path(self.cache_path, f"{self._impl.filename_base}.{digest}.nbc")


def part(function: Function) -> Function:
    """A part of a kernel. It compiles sooner, as it needs no entry from Python."""
    return cast("Function", register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))
