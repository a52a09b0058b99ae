"""Which effects a regression is offered: its inputs, and their products and powers."""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, groupby, islice

from analytics.base.design import MOST_COLUMNS
from analytics.base.variable import Variable
from analytics.errors import InputError
from analytics.methods.terms.options import Regression

Effect = tuple[int, ...]  # the places of the inputs that are multiplied; (2, 2) is a square
POWERS = {1: "", 2: "²", 3: "³", 4: "⁴"}


def effects_of(inputs: Sequence[Variable], method: Regression) -> list[Effect]:
    """The inputs in their own order, then the products from the simplest up."""
    asked = list(islice(_products(inputs, method), MOST_COLUMNS + 1))
    if len(asked) > MOST_COLUMNS:
        raise InputError(
            f"The inputs make more than {MOST_COLUMNS:,} products and powers, which is the "
            "limit. Use fewer inputs, or pick the terms that you want."
        )
    products = {tuple(sorted(effect)) for effect in asked if len(effect) > 1}
    for effect in products:
        for place in effect:
            if effect.count(place) > 1 and inputs[place].is_category:
                raise InputError(
                    f"{inputs[place].name} holds categories, so it has no powers. "
                    "Take it out of the polynomial terms."
                )
    mains: list[Effect] = [(place,) for place in range(len(inputs))]
    return mains + sorted(products, key=lambda effect: (len(effect), effect))


def parents(effect: Effect) -> set[Effect]:
    """The simpler effects that this one is made of."""
    return {part for size in range(1, len(effect)) for part in combinations(effect, size)}


def product_name(names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    counts = [(name, len(list(run))) for name, run in groupby(names)]
    return " × ".join(name + POWERS.get(times, f"^{times}") for name, times in counts)


def _products(inputs: Sequence[Variable], method: Regression) -> Iterator[Effect]:
    places = {variable.name: place for place, variable in enumerate(inputs)}

    def place(name: str) -> int:
        if name not in places:
            raise InputError(
                f"A term uses “{name}”, which is not an input. Add it, or drop the term."
            )
        return places[name]

    yield from combinations(map(place, dict.fromkeys(method.interactions)), 2)
    for power in range(2, method.degree + 1):
        yield from ((place(name),) * power for name in method.polynomials)
    for term in method.terms:
        if term.count("*") > 5:
            raise InputError(f"The term “{term}” multiplies more than six inputs. Shorten it.")
        yield tuple(place(name.strip()) for name in term.split("*"))

    numbers = [place for place, variable in enumerate(inputs) if not variable.is_category]
    categories = [place for place, variable in enumerate(inputs) if variable.is_category]
    if method.expand == "pairs":
        yield from combinations(range(len(inputs)), 2)
    if method.expand == "polynomial":
        for power in range(2, method.degree + 1):
            yield from combinations_with_replacement(numbers, power)
    if method.expand == "factorial":
        for size in range(2, len(categories) + 1):
            yield from combinations(categories, size)
