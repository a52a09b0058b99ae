"""Fingerprints of the source, which name the caches so that an upgrade never reads stale results."""

import hashlib
import os
import re
import zlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

ROOT = Path(__file__).parents[1]
KERNEL_SOURCE = rb"analytics\.kernels|import numba|from numba"
IMPORT = re.compile(rb"^ *from (analytics[\w.]+) import", re.MULTILINE)
KERNEL_LIBRARIES = ("numpy", "numba")
FIT_LIBRARIES = (*KERNEL_LIBRARIES, "pandas", "scipy", "scikit-learn", "statsmodels", "lifelines")


@cache
def source_hash(pattern: bytes = b"", libraries: tuple[str, ...] = FIT_LIBRARIES) -> str:
    """A hash of the source files that match `pattern`, and of the libraries' versions."""
    sources = (path.read_bytes() for path in sorted((ROOT / "analytics").rglob("*.py")))
    versions = " ".join(map(version, libraries)).encode()
    return _digest(*(text for text in sources if re.search(pattern, text)), versions)


@cache
def kernel_hash(file: str) -> str:
    """A hash of a file of kernels, and of the others that it imports, directly or through them.

    numba itself misses an edit to a function that a kernel calls from another file.
    """
    source = Path(file).read_bytes()
    if not re.search(KERNEL_SOURCE, source):
        return ""
    modules = (ROOT / f"{name.decode().replace('.', '/')}.py" for name in IMPORT.findall(source))
    return _digest(source, *(kernel_hash(str(path)).encode() for path in modules if path.exists()))


def kernel_folder() -> Path:
    """Where compiled kernels are kept."""
    install = zlib.crc32(os.fsencode(__file__))  # numba compiles for each copy of the source
    cache = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("chalkfit")
    return Path(cache, f"kernels-{install:x}")


def warm_marker() -> Path:
    """A file that exists once every method, as it now stands, has been compiled."""
    processor = os.environ.get("NUMBA_CPU_NAME", "host")
    return kernel_folder() / f"warm-{source_hash(KERNEL_SOURCE, KERNEL_LIBRARIES)}-{processor}"


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
