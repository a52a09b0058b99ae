"""Finds methods, steps and probes by key. A family's modules are imported only when first used."""

from functools import cache
from pkgutil import resolve_name

from analytics.base.method import Method, Probe
from analytics.base.step import Step
from analytics.dataset.fields import TargetKind
from analytics.discovery import modules_of
from analytics.errors import InputError
from analytics.prepare.registry import steps


@cache
def _lines(registry: str) -> dict[str, str]:
    """Key -> "module:Class", gathered from each family's `__init__`."""
    return {
        key: f"{family.__name__}.{path}"
        for parent in ("analytics.methods", "analytics.compose")
        for family in modules_of(parent, packages_only=True)
        for key, path in getattr(family, registry, {}).items()
    }


def method_keys() -> list[str]:
    return sorted(_lines("METHODS"))


@cache
def method_class(key: str) -> type[Method]:
    if key not in _lines("METHODS"):
        raise InputError(f"There is no method “{key}”. Choose from: {', '.join(method_keys())}.")
    found: type[Method] = resolve_name(_lines("METHODS")[key])
    return found


def step_class(key: str) -> type[Step]:
    found: type[Step] | None = (
        resolve_name(_lines("STEPS")[key]) if key in _lines("STEPS") else steps().get(key)
    )
    if found is None:
        raise InputError(f"There is no step “{key}”. Choose from: {', '.join(steps())}.")
    return found


def probes_for(
    method: Method, kind: TargetKind | None, split: bool = False
) -> dict[str, type[Probe]]:
    """The method's own probes, then those in `PROBES`, which may suit any model."""
    own = method.probes if method.gives_own_model and not split else ()
    probes = (*own, *map(resolve_name, _lines("PROBES").values()))
    return {probe.title: probe for probe in probes if probe.applies(method, kind)}
