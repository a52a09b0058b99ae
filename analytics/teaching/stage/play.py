"""A play is a picture that answers to its options: the student drags, and it is drawn again."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Self

from analytics.base.options import Options, option
from analytics.discovery import modules_under
from analytics.errors import InputError
from analytics.teaching.stage.pictures import Film, Picture
from analytics.validation import Expected
from analytics.words import quoted


class Play(Options):
    """An option made with `option` or `slider` has a control. One made with `dragged` has none."""

    source: ClassVar[str] = "Simulated data."

    @abstractmethod
    def show(self) -> Picture | Film: ...

    def draw(self) -> Picture | Film:
        """What the stage calls. Plays on points first check that there are enough."""
        return self.show()

    def in_build(self) -> tuple[str, dict[str, Any]]:
        """The method for Open in Build, and its options. No method leaves the lesson's own."""
        return "", {}

    def resolved(self) -> dict[str, Any]:
        """The options that the picture was drawn with, for the browser to change."""
        return self.model_dump(mode="json")

    def but(self, **changes: Any) -> Self:
        """A new play rather than a copy, which would keep what this one has cached."""
        return type(self)(
            **{name: getattr(self, name) for name in type(self).model_fields} | changes
        )

    @classmethod
    def controls(cls) -> list[str]:
        return [name for name in cls.model_fields if cls.hint(name).widget != "hidden"]

    @classmethod
    def nearest(cls, settings: Mapping[str, Any]) -> Self:
        """The play, with each number at its nearest allowed value: a drag can end anywhere."""
        allowed = {
            name: cls._allowed(name, value)
            for name, value in settings.items()
            if name in cls.model_fields and type(value) in (int, float)
        }
        return cls.parse({**settings, **allowed})

    @classmethod
    def _allowed(cls, name: str, value: float) -> float:
        bounds = Expected.of(cls.model_fields[name]).bounds
        if "ge" not in bounds or "le" not in bounds:
            return value
        low, high = bounds["ge"], bounds["le"]
        value = min(max(value, low), high)
        if step := cls.hint(name).step:
            value = min(round(low + step * round((value - low) / step), 10), high)
        return value


def slider(default: float, title: str, help: str, low: float, high: float, step: float = 1) -> Any:
    return option(default, title, help, ge=low, le=high, step=step, widget="slider")


def dragged(default: float, low: float, high: float, step: float | None = None) -> Any:
    """A number that only a Handle sets."""
    return option(default, "", "", ge=low, le=high, step=step, widget="hidden")


@cache
def plays() -> dict[str, type[Play]]:
    return {
        name: found
        for module in modules_under("analytics.teaching.plays")
        for name, found in vars(module).items()
        if isinstance(found, type) and issubclass(found, Play)
        if found.__module__ == module.__name__ and not found.__abstractmethods__
    }


def play_class(name: str) -> type[Play]:
    """Anything up to a colon is ignored, so "trees:SlideASplit" names SlideASplit."""
    if not (found := plays().get(name.rpartition(":")[2])):
        raise InputError(f"There is no play called {quoted(name)}. Check the lesson file.")
    return found
