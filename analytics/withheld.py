"""What stands in a saved model where its training rows were."""

from typing import Any, NoReturn

from analytics.errors import InputError

SAVED = (
    "This model was saved without its training rows, so it can predict but cannot report or "
    "explain. Fit it again, or set `model.saves_rows = True` before you save it."
)


class Withheld:
    """Any use of it is refused with the reason, where an empty table would give wrong figures."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(SAVED)

    __array__ = __bool__ = __call__ = __getitem__ = __iter__ = __len__ = _refuse

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):  # pickle, NumPy and IPython ask what an object supports
            raise AttributeError(name)
        self._refuse()

    def __repr__(self) -> str:
        return "<not saved>"


WITHHELD: Any = Withheld()


def withheld(*names: str) -> dict[str, Any]:
    """Attributes of these names, none of which is saved."""
    return dict.fromkeys(names, WITHHELD)
