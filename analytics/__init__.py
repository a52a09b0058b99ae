"""Chalkfit's Python interface: read and combine tables, fit a model, predict."""

from analytics.base.model import Model
from analytics.base.partition import Partition
from analytics.base.schema import ScoringWarning
from analytics.compose.decisions.call_list import call_list
from analytics.compose.decisions.cutoff import best_cutoff
from analytics.compose.fitting import fit
from analytics.compose.results.comparing import compare
from analytics.compose.tuning.interface import learning_curve, try_range
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.reading.reader import read_table
from analytics.reading.samples import sample
from analytics.tables.appending import append
from analytics.tables.joining import join
from analytics.tables.preparing import apply_recipe
from analytics.tables.reshaping import pivot, unpivot
from analytics.tables.summarising import summarise

__all__ = [
    "Dataset",
    "InputError",
    "Model",
    "Partition",
    "ScoringWarning",
    "append",
    "apply_recipe",
    "best_cutoff",
    "call_list",
    "compare",
    "fit",
    "join",
    "learning_curve",
    "pivot",
    "read_table",
    "sample",
    "summarise",
    "try_range",
    "unpivot",
]
