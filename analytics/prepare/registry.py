"""Every recipe step, by key."""

from analytics.base.step import Step

STEPS: dict[str, type[Step]] = {}
