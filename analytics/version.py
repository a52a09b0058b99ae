"""Fingerprints of the source, which name the caches so that an upgrade never reads stale results."""

import hashlib
import os
import re
import zlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

KERNEL_SOURCE = rb"analytics\.kernels|import numba|from numba"
KERNEL_LIBRARIES = ("numpy", "numba")
FIT_LIBRARIES = (*KERNEL_LIBRARIES, "pandas", "scipy", "scikit-learn", "statsmodels", "lifelines")


@cache
def source_hash(pattern: bytes = b"", libraries: tuple[str, ...] = FIT_LIBRARIES) -> str:
    """A hash of the source files that match `pattern`, and of the libraries' versions."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(text for text in sources if re.search(pattern, text)))
    digest.update(" ".join(map(version, libraries)).encode())
    return digest.hexdigest()[:16]


def kernel_folder() -> Path:
    """Where compiled kernels are kept. numba itself misses an edit to a callee in another file."""
    install = zlib.crc32(os.fsencode(__file__))  # numba compiles for each copy of the source
    name = f"kernels-{source_hash(KERNEL_SOURCE, KERNEL_LIBRARIES)}-{install:x}"
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("chalkfit")) / name
