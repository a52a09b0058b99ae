"""A Run of a scikit-learn estimator. Only the Python interface makes one, and none is stored."""

from typing import Any, Self

from pydantic import Field
from sklearn.base import clone

from analytics.base.method import Method
from analytics.compose.run import Run
from analytics.errors import InputError
from analytics.methods.estimators.method import EstimatorMethod, method_for


class EstimatorRun(Run):
    """As JSON it loses its estimator, and its `method` is no key, so it cannot be read back."""

    estimator: Any = Field(exclude=True)

    @classmethod
    def of(cls, estimator: Any, run: Run) -> Self:
        """`run` gives everything but the method."""
        own = run.options.keys() - method_for(estimator).model_fields.keys()
        if misplaced := own & estimator.get_params().keys():
            raise InputError(
                f"“{min(misplaced)}” is a parameter of {type(estimator).__name__}. "
                "Set it on the estimator itself."
            )
        method = f"scikit-learn's {type(estimator).__name__}"
        return cls(**dict(run.but(method=method)), estimator=clone(estimator))

    @property
    def method_type(self) -> type[EstimatorMethod]:
        return method_for(self.estimator)

    def build(self) -> Method:
        return self.method_type.parse(self.options).around(self.estimator)
