"""Keeps kernels' machine code on disk, for other processes and later starts."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
import numpy
from numba.core import caching
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from analytics.checksum import verified, with_checksum
from analytics.version import kernel_folder, kernel_hash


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

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._source = kernel_hash(function.__code__.co_filename)

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # numba's own cache imports the whole compiler here, and SciPy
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
        libraries = numba.__version__, numpy.__version__
        key = repr((self._source, libraries, self._index_key(signature, codegen)))
        digest = hashlib.sha256(key.encode()).hexdigest()[:16]
        return Path(self.cache_path, f"{self._impl.filename_base}.{digest}.nbc")
