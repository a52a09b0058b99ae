"""Fingerprints of the source, which name the caches so that an upgrade never reads stale results."""

import hashlib
import os
import re
import zlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

COMPILED = rb"@kernel|import numba|from numba"


@cache
def source_hash(matching: bytes = b"") -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(b"".join(text for text in sources if re.search(matching, text)))
    for library in ("numpy", "numba", "pandas", "scikit-learn", "statsmodels"):
        digest.update(version(library).encode())
    return digest.hexdigest()[:16]


def kernel_folder() -> Path:
    """Where compiled kernels are kept. numba itself misses an edit to a callee in another file."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    install = zlib.crc32(os.fsencode(__file__))  # numba compiles for each copy of the source
    return Path(
        chosen or user_cache_path("chalkfit") / f"kernels-{source_hash(COMPILED)}-{install:x}"
    )
