"""Nearest neighbours, written with scikit-learn."""

import numpy as np

from analytics.methods.counterparts.distances import write_distance_coding
from analytics.methods.counterparts.pipelines import estimator_of, fit_pipeline
from analytics.methods.neighbours.model import Neighbours
from analytics.methods.neighbours.search import mean_votes
from analytics.pycode import Script
from analytics.words import count


def write(code: Script, model: Neighbours) -> None:
    write_distance_coding(code, model, model.used, model.space)
    k = min(model.k, len(model.used))
    if not model.fixed_k:
        code.comment(
            "Chalkfit chose k by leave-one-out cross-validation. GridSearchCV can do the like."
        )
    if code.is_weighted:
        code.differs("Chalkfit counts a row of weight 3 as three neighbours, but here it is one.")
    elif k < len(model.used) and (tied := _rows_with_ties(model)):
        code.differs(
            f"For {count(tied, 'row')}, several neighbours tie for the last place. Chalkfit lets them "
            "all vote, but scikit-learn takes whichever it meets first."
        )
    votes = {"weights": "distance"} if model.by_distance else {}
    estimator = estimator_of(code, model, "neighbors", "KNeighbors", n_neighbors=k, **votes)
    fit_pipeline(code, model, estimator, is_weighted=False)
    if model.target.is_category:
        code.comment("One more neighbour votes as all the rows do, so that no probability is 0.")
        code.write(
            """
            shares = train[target].value_counts(normalize=True).reindex(classes)
            probabilities = ($k * probabilities + shares) / ($k + 1)
            predicted = probabilities.idxmax(axis=1)
            """,
            k=k,
        )


def _rows_with_ties(model: Neighbours) -> int:
    """Where the next neighbour is let in anyway, asking for one more changes nothing."""
    x = (model.test or model.training.validation or model.training).x
    ks = np.array([model.k, model.k + 1], np.float64)
    votes = mean_votes(model.stored, model.blocks, model.space.points(x), np.full(len(x), -1), ks)
    return int((votes[:, 0] == votes[:, 1]).all(axis=1).sum())
