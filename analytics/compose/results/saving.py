"""Pickles a model for scoring: with all that `predict` needs, and without its training rows.

A model may hold other models, and they and its recipe hold rows too. So the rows are left out as
pickle comes upon them, and the model itself is not changed.
"""

import inspect
import io
import pickle
from dataclasses import dataclass
from typing import Any, NoReturn

from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Report
from analytics.compose.explanation.players import parts_of
from analytics.compose.preparation.origins import AsShown
from analytics.compose.preparation.schema import TrainingSchema
from analytics.errors import InputError
from analytics.withheld import SAVED, Withheld, withheld

# Where multiprocessing, concurrent.futures and joblib pickle what passes between processes.
MESSENGERS = {"multiprocessing.reduction", "joblib.externals.loky.backend.reduction", "joblib.pool"}


@dataclass(frozen=True)
class SavedResults:
    """All that is left of a saved model's results is its name."""

    title: str

    def name(self, model: Model) -> str:
        return self.title

    def report(self, model: Model) -> NoReturn:
        raise InputError(SAVED)

    summary = report

    def for_scoring(self, model: Model) -> None:
        """It has no rows left to lose."""


class ScoringPickler(pickle.Pickler):
    def reducer_override(self, own: Any) -> Any:
        if isinstance(own, Model):
            state = _model_state(own)
        elif isinstance(own, Cases):
            rows = withheld("x", "y", "weights", "ids", "extra", "validation", "grouping")
            state = vars(own) | rows | withheld("groups")
        elif isinstance(own, AsShown):
            state = vars(own) | withheld("parts")
        elif isinstance(own, Report):  # its charts and tables may show rows
            return Withheld, ()
        else:
            return NotImplemented
        return object.__new__, (type(own),), state


def for_scoring(model: Model) -> bytes:
    ScoringPickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(model)
    return file.getvalue()


def is_between_processes() -> bool:
    """Whether pickle is only handing a model over, as a parallel fit does, and not saving it.

    Pickle does not tell an object why it is wanted, so this looks at who called it.
    """
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") not in MESSENGERS:
        frame = frame.f_back
    return frame is not None


def _model_state(model: Model) -> dict[str, Any]:
    state = model.scoring_state()
    if model.results is not None:
        state["results"] = SavedResults(model.results.name(model))
    if isinstance(schema := state.get("schema"), TrainingSchema):
        state["schema"] = schema.only_for(_fields_read(model))
    return state


def _fields_read(model: Model) -> set[str]:
    """The fields that a prediction may depend on."""
    names = set()
    for part in parts_of(model):
        names |= {*part.fields_used, *part.training.extra_variables}
        names.update(*part.recipe.lineage.values())
    return names
