"""One model's predictions beside the truth. Every comparison is computed from these."""

import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO, Any, BinaryIO, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from analytics.arrays import Floats, Ints, Mask
from analytics.base.partition import FIRST_FOLD, PART_NAMES, PARTS, TRAIN

_ARRAYS = ("rows", "parts", "weights", "actual", "predicted", "probabilities")


class Outline(NamedTuple):
    """What a page needs to know of predictions to offer questions about them."""

    classes: tuple[str, ...]
    positive: int
    part_names: list[str]

    @classmethod
    def read(cls, file: BinaryIO) -> Self:
        """From a file that `Predictions.write` wrote."""
        with np.load(file, allow_pickle=False) as stored:
            _, classes, positive = json.loads(str(stored["about"]))
            return cls(tuple(classes), positive, _names_of(stored["parts"]))

    def without(self, name: str) -> Self:
        return self._replace(part_names=[part for part in self.part_names if part != name])


@dataclass(frozen=True, eq=False)
class Predictions:
    target: str
    classes: tuple[str, ...]  # their labels; none for a numeric target
    positive: int
    rows: Ints  # positions in the original table
    parts: Ints
    weights: Floats
    actual: NDArray[Any]  # indices of classes, or numbers
    predicted: NDArray[Any]
    probabilities: Floats  # rows by classes

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Ints | Mask) -> Self:
        return self.but(**{name: getattr(self, name)[rows] for name in _ARRAYS})

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def with_classes(self, classes: tuple[str, ...]) -> Self:
        """The same predictions among more classes, or the same ones in another order."""
        if classes == self.classes:
            return self
        indices = np.array([classes.index(label) for label in self.classes])
        probabilities = np.zeros((len(self), len(classes)))
        probabilities[:, indices] = self.probabilities
        return self.but(
            classes=classes,
            positive=int(indices[self.positive]),
            actual=indices[self.actual],
            predicted=indices[self.predicted],
            probabilities=probabilities,
        )

    def join(self, *others: Self) -> Self:
        """These rows, then the others'. Classes are matched by their labels."""
        classes = tuple(dict.fromkeys(label for own in (self, *others) for label in own.classes))
        comparable = [own.with_classes(classes) for own in (self, *others)]
        joined = {
            name: np.concatenate([getattr(own, name) for own in comparable]) for name in _ARRAYS
        }
        return comparable[0].but(**joined)

    @property
    def errors(self) -> Floats:
        """1 for a wrong class and 0 for a right one; for a number, the absolute error."""
        if self.classes:
            return np.asarray(self.actual != self.predicted, np.float64)
        return np.asarray(np.abs(self.actual - self.predicted))

    @property
    def positive_class(self) -> str:
        return self.classes[self.positive]

    def part(self, name: str) -> Self:
        return self.take(self._is_in(name))

    def without(self, name: str) -> Self:
        return self.take(~inside) if (inside := self._is_in(name)).any() else self

    def _is_in(self, name: str) -> Mask:
        return _is_in(self.parts, name)

    @property
    def is_out_of_fold(self) -> bool:
        """Whether these are the part "cv" alone, or some of it."""
        return bool(len(self) and self.parts.min() >= FIRST_FOLD)

    def folds(self) -> list[Self]:
        """The part "cv", a fold at a time."""
        codes = np.flatnonzero(np.bincount(self.parts[self._is_in("cv")]))
        return [self.take(self.parts == code) for code in codes]

    def with_folds(self, folds: Sequence[Self]) -> Self:
        """With these folds as the part "cv", in the order of the table."""
        numbered = [
            fold.but(parts=np.full(len(fold), code, np.int8))
            for code, fold in enumerate(folds, FIRST_FOLD)
        ]
        pooled = numbered[0].join(*numbered[1:])
        return self.without("cv").join(pooled.take(np.argsort(pooled.rows)))

    @property
    def part_names(self) -> list[str]:
        """The parts that have rows. The last is the one to judge by."""
        return _names_of(self.parts)

    def baseline(self) -> Self:
        """What the baseline predicts: the training mean, or the training class shares."""
        train = self.parts == TRAIN
        if not self.classes:
            mean = np.average(self.actual[train], weights=self.weights[train])
            return self.but(predicted=np.full(len(self), mean))
        totals = np.bincount(self.actual[train], self.weights[train], len(self.classes))
        return self.but(
            predicted=np.full(len(self), totals.argmax()),
            probabilities=np.tile(totals / totals.sum(), (len(self), 1)),
        )

    def fingerprint(self) -> str:
        """Equal for two models exactly when they are judged on the same rows and answers."""
        name = [name for name in self.part_names if name != "cv"][-1]
        judged, digest = self.part(name), hashlib.sha256(repr((self.classes, name)).encode())
        for values in (judged.rows, judged.actual, judged.weights):
            digest.update(values.astype(np.float64).tobytes())
        return digest.hexdigest()[:16]

    def digest(self) -> str:
        """Equal only for the very same predictions."""
        digest = hashlib.sha256(repr((self.classes, self.positive)).encode())
        for name in _ARRAYS:
            digest.update(np.ravel(getattr(self, name), "K").data)
        return digest.hexdigest()

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, name).nbytes for name in _ARRAYS)

    def write(self, file: IO[bytes]) -> None:
        about = json.dumps([self.target, self.classes, self.positive])
        np.savez(file, about=about, **{name: getattr(self, name) for name in _ARRAYS})

    @classmethod
    def read(cls, file: IO[bytes]) -> Self:
        with np.load(file, allow_pickle=False) as stored:
            target, classes, positive = json.loads(str(stored["about"]))
            return cls(target, tuple(classes), positive, *(stored[name] for name in _ARRAYS))

    def to_bytes(self) -> bytes:
        self.write(buffer := io.BytesIO())
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls.read(io.BytesIO(content))


def row_bytes(classes: int) -> int:
    """What each row takes: a byte for its part, four numbers, and a probability for each class."""
    return 1 + 8 * (4 + classes)


def _is_in(parts: Ints, name: str) -> Mask:
    return parts >= FIRST_FOLD if name == "cv" else parts == PARTS.index(name)


def _names_of(parts: Ints) -> list[str]:
    return [name for name in PART_NAMES if _is_in(parts, name).any()]
