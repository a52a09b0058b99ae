"""The surfaces of models of any family over two fields."""

import numpy as np

from analytics.base.model import Model
from analytics.base.report import Block
from analytics.compose.inspection.surface import FieldPlane, decision_surface
from analytics.compose.side_by_side.columns import NO_SURFACE
from analytics.dataset.dataset import Dataset
from analytics.methods.clusters.anomaly import AnomalyModel
from analytics.methods.clusters.model import ClusterModel
from analytics.methods.factors.model import FactorSolution
from analytics.methods.survival.model import SurvivalModel


def surface_of(model: Model, data: Dataset, plane: FieldPlane) -> Block:
    if getattr(model, "winner", model).explainer:
        return decision_surface(model, data, plane)
    if not isinstance(model, ClusterModel | FactorSolution | SurvivalModel | AnomalyModel):
        return NO_SURFACE
    values = plane.at_each_cell(model.estimate_rows(plane.rows(model, data)))
    if isinstance(model, ClusterModel):
        return plane.regions("Cluster", values.astype(np.intp) - 1, model.legend)
    if isinstance(model, FactorSolution):
        return plane.shading(f"Score on {model.titles[0].lower()}", values[..., 0])
    return plane.shading(
        "Relative risk" if isinstance(model, SurvivalModel) else "Anomaly index", values
    )
