"""Reaches the samples in `data` and the drawing code in `components`, when a user asks for them.

Both packages build on `analytics`, which therefore never imports them for its own work. Their
names are common ones, so they are found even where a user's own `data.py` has taken the name.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from threading import RLock
from types import ModuleType

ROOT = Path(__file__).resolve().parents[1]
_set_aside: dict[str, dict[str, ModuleType]] = {}  # our modules, by a name that a user has taken
_swapping = RLock()


@contextmanager
def companion(name: str) -> Iterator[ModuleType]:
    """One of our modules, to be used within the block, where it may import its neighbours."""
    package = name.partition(".")[0]
    with _swapping:
        if _is_ours(package):
            yield import_module(name)
            return
        theirs = _removed(package)
        try:
            sys.modules.update(_set_aside.get(package) or {package: _loaded(package)})
            yield import_module(name)
        finally:
            _set_aside[package] = _removed(package)
            sys.modules.update(theirs)


def drawn(kind: str, subject: object) -> str:
    """A "model", "dataset" or "report" as HTML for a notebook."""
    with companion("components.report.notebook.output") as notebook:
        return str(getattr(notebook, f"{kind}_output")(subject))


def _is_ours(package: str) -> bool:
    """Whether `import` would give our package. No module of the user's is run to find out."""
    if package in sys.modules:
        file = getattr(sys.modules[package], "__file__", None)
    else:
        file = getattr(find_spec(package), "origin", None)
    return file is not None and Path(file).resolve().parent == ROOT / package


def _removed(package: str) -> dict[str, ModuleType]:
    names = [name for name in list(sys.modules) if name.partition(".")[0] == package]
    return {name: sys.modules.pop(name) for name in names}


def _loaded(package: str) -> ModuleType:
    spec = spec_from_file_location(package, ROOT / package / "__init__.py")
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    return module
