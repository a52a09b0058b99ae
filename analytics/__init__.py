"""Chalkfit's Python interface: read a table, fit a model, predict."""

from analytics.base.partition import Partition
from analytics.base.schema import ScoringWarning
from analytics.compose.fitting import fit
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.reading.reader import read_table

__all__ = ["Dataset", "InputError", "Partition", "ScoringWarning", "fit", "read_table"]
