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
KERNEL_SIGNS = (b"analytics.kernels", b"import numba", b"from numba")
IMPORT = re.compile(rb"^ *from (analytics[\w.]+) import (\([^)]*|.*)", re.MULTILINE)
CONSTANT = re.compile(rb"\b[A-Z][A-Z\d_]*\b")
KERNEL_LIBRARIES = ("numpy", "numba")
FIT_LIBRARIES = (*KERNEL_LIBRARIES, "pandas", "scipy", "scikit-learn", "statsmodels", "lifelines")


@cache
def source_hash() -> str:
    """A hash of all that a fit depends on: the source, and the libraries' versions."""
    # Git ends lines otherwise on Windows, and a cluster's machines must agree on this hash.
    sources = (source.replace(b"\r\n", b"\n") for source in _sources().values())
    return _digest(*sources, _versions(FIT_LIBRARIES))


@cache
def kernel_hash(file: str) -> str:
    """A hash of a file of kernels, and of the files from which it takes kernels or constants.

    Both are built into the machine code, and numba itself misses an edit to another file.
    """
    parts = [source := Path(file).read_bytes()]
    for module, names in IMPORT.findall(source) if has_kernels(source) else ():
        path = ROOT / f"{module.decode().replace('.', '/')}.py"
        if path.exists() and (CONSTANT.search(names) or has_kernels(path.read_bytes())):
            parts.append(kernel_hash(str(path)).encode())
    return _digest(*parts)


def has_kernels(source: bytes) -> bool:
    return any(sign in source for sign in KERNEL_SIGNS)


def kernel_folder() -> Path:
    """Where compiled kernels are kept."""
    install = zlib.crc32(os.fsencode(__file__))  # numba compiles for each copy of the source
    # With an author, this would on Windows be the home folder's `cache`, which may be emptied.
    cache = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("chalkfit", appauthor=False)
    return Path(cache, f"kernels-{install:x}")


def warm_marker() -> Path:
    """A file that exists once every method, as it now stands, has been compiled."""
    processor = os.environ.get("NUMBA_CPU_NAME", "host")
    files = (str(path) for path, source in _sources().items() if has_kernels(source))
    kernels = _digest(*(kernel_hash(file).encode() for file in files), _versions(KERNEL_LIBRARIES))
    return kernel_folder() / f"warm-{kernels}-{processor}"


@cache
def _sources() -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in sorted((ROOT / "analytics").rglob("*.py"))}


def _versions(libraries: tuple[str, ...]) -> bytes:
    return " ".join(map(version, libraries)).encode()


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
