"""The decorators that compile a function with numba, and the cache of what they compile."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast
from uuid import uuid4

import numba
from numba.core import caching
from numba.core.serialize import dumps
from numba.extending import register_jitable

from analytics.checksum import verified, with_checksum
from analytics.version import kernel_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function, **flags: Any) -> Function:
    """Compile `function` at its first call, and keep the machine code for other processes."""
    # Serial on purpose: folds and models are spread over worker processes instead.
    dispatcher: Any = numba.njit(nogil=True, error_model="numpy", **flags)(function)
    with suppress(RuntimeError):  # no folder can be written to, so every process compiles
        dispatcher._cache = KernelCache(function)
    return cast("Function", dispatcher)


def jit_simd(function: Function) -> Function:
    """A kernel whose sums may be reordered to vectorise. NaN and infinity keep their meaning."""
    return jit(function, fastmath={"reassoc", "contract", "arcp", "nsz"})


def jit_inner(function: Function) -> Function:
    """A helper that kernels call. It compiles sooner, as it needs no entry from Python."""
    return cast("Function", register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function))


def jit_inline(function: Function) -> Function:
    """A helper that is written into its caller, as each level of calls compiles all below it again."""
    return cast("Function", numba.njit(inline="always")(function))


class _KernelLocator(caching.UserWideCacheLocator):
    """Puts our kernels in `kernel_folder`, and leaves other code's where numba would."""

    def get_cache_path(self) -> str:
        return str(kernel_folder() / self.get_suitable_cache_subpath(self._py_file))


class _KernelCacheImpl(caching.CompileResultCacheImpl):
    # numba takes the first whose folder can be written to.
    _locator_classes = [_KernelLocator, *caching.CacheImpl._locator_classes]


class KernelCache(caching.FunctionCache):
    """Keeps each compiled signature in a file with a checksum. A damaged one is compiled again.

    `cache=True` will not do, even if a damaged folder is cleared: it runs damaged machine code
    without an error, and two processes that compile at once can give one file to two signatures.
    It also fails on a full disk. These classes are private to numba, so its version is capped.
    """

    _impl_class = _KernelCacheImpl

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
