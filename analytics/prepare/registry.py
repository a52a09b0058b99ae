"""Every recipe step, by key. Each module of this package lists its own in `STEPS`."""

from functools import cache

from analytics.base.step import Step
from analytics.discovery import modules_under


@cache
def steps() -> dict[str, type[Step]]:
    modules = modules_under("analytics.prepare")
    return {step.key: step for module in modules for step in getattr(module, "STEPS", ())}
