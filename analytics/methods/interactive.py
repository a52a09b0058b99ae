"""A model being built by hand. A draft is plain data: each action gives the next draft."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from analytics.base.model import Model
from analytics.base.options import Options
from analytics.base.report import Block, Notice
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.numerals import AMOUNT, Quantity, read_number

MAX_UNDONE = 30
Typed = dict[str, list[str]]  # what the forms hold, by the names of their controls


class Action(Options):
    action: str = "show"
    on: Any = None
    values: Typed = {}

    def value(self, name: str) -> str:
        return "".join(self.values.get(name, ())).strip()

    def number(self, name: str, title: str, quantity: Quantity = AMOUNT) -> float | None:
        return read_number(self.value(name), title, quantity) if self.value(name) else None

    def place_in(self, items: Sequence[Any]) -> int:
        if not isinstance(self.on, int) or not 0 <= self.on < len(items):
            raise InputError("That is no longer there. Choose again.")
        return self.on


class Draft(Options):
    """It outlasts refits, so some parts may not suit the model in hand. Those are set aside."""

    title: ClassVar[str]
    starts: ClassVar[dict[str, str]]  # the actions that begin a draft, and their labels

    parts: tuple[Any, ...] = ()  # its splits or segments
    past: tuple[tuple[Any, ...], ...] = ()

    @abstractmethod
    def after(self, event: Action, model: Model, method: Any) -> Self: ...

    @abstractmethod
    def show(self, model: Model, method: Any, typed: Typed) -> list[Block]: ...

    @abstractmethod
    def usable(self, model: Model, method: Any) -> Self:
        """Without the parts that are set aside."""

    @property
    @abstractmethod
    def in_hand(self) -> tuple[Any, ...]:
        """What the forms are filled in from. What is typed into them stays until this changes."""

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """The options that make the method fit exactly this draft."""

    def holding(self, parts: Sequence[Any]) -> Self:
        if tuple(parts) == self.parts:
            return self
        return self.but(parts=tuple(parts), past=(*self.past, self.parts)[-MAX_UNDONE:])

    def undone(self) -> Self:
        return self.but(parts=self.past[-1], past=self.past[:-1]) if self.past else self


def work(
    model: Model, _: Dataset, method: Any, draft: Draft, event: Action
) -> tuple[Draft, list[Block]]:
    """The draft after an action, and its picture. `model` lends its training and test rows."""
    problems: list[Block] = []
    before = draft.in_hand
    try:
        draft = draft.after(event, model, method)
    except InputError as error:
        problems.append(Notice(text=str(error), warning=True))
    typed = event.values if draft.in_hand == before else {}
    return draft, problems + draft.show(model, method, typed)


def options_shown(model: Model, _: Dataset, method: Any, draft: Draft) -> dict[str, Any]:
    """The options that fit the draft as it is drawn for this model."""
    return draft.usable(model, method).options()
