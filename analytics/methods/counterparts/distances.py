"""Writes the coding under which scikit-learn measures the distances that a `DistanceSpace` does."""

from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.methods.counterparts.pipelines import write_coding
from analytics.methods.scaling import DistanceSpace
from analytics.pycode import Script
from analytics.words import listed

UNWEIGHTED = "scikit-learn standardises and fills in the inputs without the rows' weights."


def write_distance_coding(code: Script, model: Model, used: Cases, space: DistanceSpace) -> None:
    """`used` are the training rows that the model kept."""
    if len(used) < len(model.training):
        code.differs(
            f"Chalkfit learned from a random {len(used):,} of the rows. This uses them all."
        )
    if code.is_weighted:
        code.differs(UNWEIGHTED)
    pairs = zip(used.names, space.scales, strict=True)
    if constant := [name for name, scale in pairs if not scale.varies]:
        code.differs(
            f"Chalkfit ignores {listed(constant)}, which the training rows do not vary in."
        )
    write_coding(code, model)
