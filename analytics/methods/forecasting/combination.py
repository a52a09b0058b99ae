"""A weighted mean of several models' forecasts (Bates and Granger 1969).

Models of different families go wrong in different ways, so their errors partly cancel.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from analytics.arrays import Floats
from analytics.methods.forecasting.arima import ArimaFit
from analytics.methods.forecasting.patterns import root_mean_square
from analytics.methods.forecasting.smoothing import SmoothingFit
from analytics.methods.forecasting.theta import ThetaFit
from analytics.words import listed

Weighting = Literal["errors", "equal"]
FAMILIES = {"smoothing": "Smoothing", "arima": "ARIMA", "theta": "Theta"}


@dataclass(frozen=True)
class RootArimaFit:
    """ARIMA of a series' square roots, whose swings grow less, given back in the series' units."""

    roots: ArimaFit

    @property
    def title(self) -> str:
        return f"{self.roots.title} on square roots"

    @property
    def form(self) -> dict[str, Any]:
        return self.roots.form

    @property
    def n_params(self) -> int:
        return self.roots.n_params

    n_estimated = n_params

    @property
    def n_arma(self) -> int:
        return self.roots.n_arma

    @property
    def differences(self) -> tuple[int, int]:
        return self.roots.differences

    def parameters(self) -> dict[str, tuple[float, float]]:
        return self.roots.parameters()

    def fitted(self) -> Floats:
        return np.maximum(self.roots.fitted(), 0) ** 2

    def error_sizes(self) -> Floats:
        return _error_of_square(self.roots.fitted(), self.roots.error_sizes())

    def forecast(self, steps: int) -> tuple[Floats, Floats]:
        mean, error = self.roots.forecast(steps)
        return np.maximum(mean, 0) ** 2, _error_of_square(mean, error)


def _error_of_square(mean: Floats, error: Floats) -> Floats:
    """The standard deviation of the square of a normal variable."""
    return np.asarray(error * np.hypot(2 * mean, np.sqrt(2) * error))


MemberFit = SmoothingFit | ArimaFit | RootArimaFit | ThetaFit


@dataclass(frozen=True)
class CombinedFit:
    members: Mapping[str, MemberFit]  # by their keys in FAMILIES
    weighting: Weighting
    rmse: Floats  # each member's, one step ahead, over the periods that all of them forecast
    weights: Floats

    @classmethod
    def of(
        cls,
        members: Mapping[str, MemberFit],
        y: Floats,
        weighting: Weighting,
        unused: Collection[str] = (),
    ) -> Self:
        """By "errors", weights go as 1 over the mean squared error. The `unused` members get none."""
        errors = y - np.array([member.fitted() for member in members.values()])
        shared = ~np.isnan(errors).any(axis=0)
        rmse = np.array([root_mean_square(own[shared]) for own in errors])
        sizes = rmse / (np.abs(y).max() or 1) + 1e-15  # a perfect fit takes all the weight
        weights = sizes**-2 if weighting == "errors" else np.ones(len(members))
        weights *= [family not in unused for family in members]
        return cls(members, weighting, rmse, weights / weights.sum())

    @property
    def used(self) -> dict[str, MemberFit]:
        pairs = zip(self.members.items(), self.weights, strict=True)
        return {family: member for (family, member), weight in pairs if weight}

    def _mean(self, values: list[Any]) -> Floats:
        return np.asarray(self.weights @ np.array(values))

    @property
    def title(self) -> str:
        names = listed([FAMILIES[family] for family in self.members])
        return f"Combination of {names.replace('Smoothing', 'smoothing')}"

    @property
    def form(self) -> dict[str, Any]:
        forms = {family: member.form for family, member in self.members.items()}
        roots = isinstance(self.members.get("arima"), RootArimaFit)
        return {"families": list(forms), "family_forms": forms, "roots": roots}

    # A mean of models is about as flexible as its members are on average.
    @property
    def n_params(self) -> int:
        return round(float(self._mean([member.n_params for member in self.members.values()])))

    @property
    def n_arma(self) -> int:
        return round(float(self._mean([member.n_arma for member in self.members.values()])))

    @property
    def n_estimated(self) -> float:
        return float(self._mean([member.n_estimated for member in self.members.values()]))

    @property
    def differences(self) -> tuple[int, int]:
        """Those of the member with the most weight."""
        return list(self.members.values())[int(self.weights.argmax())].differences

    def parameters(self) -> dict[str, tuple[float, float]]:
        return {
            f"{FAMILIES[family]}: {name}": found
            for family, member in self.members.items()
            for name, found in member.parameters().items()
        }

    def fitted(self) -> Floats:
        return self._mean([member.fitted() for member in self.members.values()])

    def error_sizes(self) -> Floats:
        return self._mean([member.error_sizes() for member in self.members.values()])

    def forecast(self, steps: int) -> tuple[Floats, Floats]:
        """Forecasts, and standard errors as if the members always erred together."""
        return self.forecast_with_spread(steps)[:2]

    def forecast_with_spread(self, steps: int) -> tuple[Floats, Floats, Floats]:
        """The same, and the standard deviation of the members' forecasts round the combination's."""
        means, errors = zip(*(own.forecast(steps) for own in self.members.values()), strict=True)
        mean = self._mean(list(means))
        spread = np.hypot.reduce(np.sqrt(self.weights)[:, None] * np.abs(means - mean))
        return mean, self._mean(list(errors)), spread


Fit = SmoothingFit | ArimaFit | ThetaFit | CombinedFit
