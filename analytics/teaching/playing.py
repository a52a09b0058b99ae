"""A play is a Learn tab's interactive demonstration: a few controls, and the charts they change."""

import warnings
from abc import abstractmethod
from pkgutil import resolve_name
from typing import Any

from analytics.base.options import Options, option
from analytics.base.report import Block
from analytics.base.schema import ScoringWarning

# Plays go beyond their training rows on purpose, which is nothing to tell the console.
warnings.filterwarnings("ignore", category=ScoringWarning, module=r"analytics\.teaching\.plays")


class Play(Options):
    @abstractmethod
    def show(self) -> list[Block]: ...


def slider(default: float, title: str, help: str, low: float, high: float, step: float = 1) -> Any:
    return option(default, title, help, ge=low, le=high, step=step, widget="slider")


def play_class(name: str) -> type[Play]:
    found: type[Play] = resolve_name(f"analytics.teaching.plays.{name}")
    return found
