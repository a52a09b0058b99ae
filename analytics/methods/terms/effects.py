"""Which effects a regression is offered: its inputs, and their products and powers."""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, groupby, islice

from analytics.base.design import MAX_COLUMNS
from analytics.base.variable import Variable
from analytics.errors import InputError
from analytics.methods.terms.term_options import TermOptions

Effect = tuple[int, ...]  # the indices of the inputs that are multiplied; (2, 2) is a square
POWERS = {1: "", 2: "²", 3: "³", 4: "⁴"}


def offered_effects(inputs: Sequence[Variable], method: TermOptions) -> list[Effect]:
    """The inputs in their own order, then the products from the simplest up."""
    asked = list(islice(_products(inputs, method), MAX_COLUMNS + 1))
    if len(asked) > MAX_COLUMNS:
        raise InputError(
            f"The inputs make more than {MAX_COLUMNS:,} products and powers, which is the "
            "limit. Use fewer inputs, or pick the terms that you want."
        )
    products = {tuple(sorted(effect)) for effect in asked if len(effect) > 1}
    for effect in products:
        for index in effect:
            if effect.count(index) > 1 and inputs[index].is_category:
                raise InputError(
                    f"{inputs[index].name} holds categories, so it has no powers. "
                    "Take it out of the polynomial terms."
                )
    mains: list[Effect] = [(index,) for index in range(len(inputs))]
    return mains + sorted(products, key=lambda effect: (len(effect), effect))


def parents(effect: Effect) -> set[Effect]:
    """The simpler effects that this one is made of."""
    return {part for size in range(1, len(effect)) for part in combinations(effect, size)}


def product_name(names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    counts = [(name, len(list(run))) for name, run in groupby(names)]
    return " × ".join(name + POWERS.get(times, f"^{times}") for name, times in counts)


def _products(inputs: Sequence[Variable], method: TermOptions) -> Iterator[Effect]:
    indices = {variable.name: index for index, variable in enumerate(inputs)}

    def find(name: str) -> int:
        if name not in indices:
            raise InputError(
                f"A term uses “{name}”, which is not an input. Add it, or drop the term."
            )
        return indices[name]

    yield from combinations(map(find, dict.fromkeys(method.interactions)), 2)
    for power in range(2, method.degree + 1):
        yield from ((find(name),) * power for name in method.polynomials)
    for term in method.terms:
        if term.count("*") > 5:
            raise InputError(f"The term “{term}” multiplies more than six inputs. Shorten it.")
        yield tuple(find(name.strip()) for name in term.split("*"))

    numbers = [index for index, variable in enumerate(inputs) if not variable.is_category]
    categories = [index for index, variable in enumerate(inputs) if variable.is_category]
    if method.expand == "pairs":
        yield from combinations(range(len(inputs)), 2)
    if method.expand == "polynomial":
        for power in range(2, method.degree + 1):
            yield from combinations_with_replacement(numbers, power)
    if method.expand == "factorial":
        for size in range(2, len(categories) + 1):
            yield from combinations(categories, size)
