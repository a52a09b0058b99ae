"""Finds a package's modules, so that a new page, sample or view is one new file."""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType


def modules_of(package: str, *, packages_only: bool = False) -> list[ModuleType]:
    return [
        import_module(f"{package}.{found.name}")
        for found in pkgutil.iter_modules(import_module(package).__path__)
        if found.ispkg or not packages_only
    ]


def modules_under(package: str) -> list[ModuleType]:
    """Those of its packages too, at any depth."""
    return list(map(import_module, names_under(package)))


@cache
def names_under(package: str) -> tuple[str, ...]:
    found = pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
    return tuple(module.name for module in found)
