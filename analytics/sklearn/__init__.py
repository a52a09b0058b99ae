"""Chalkfit's methods as scikit-learn estimators, for pipelines, searches and cross-validation."""

from analytics.sklearn.estimators import Classifier, Regressor

__all__ = ["Classifier", "Regressor"]
