"""k nearest neighbours (Cover and Hart, 1967)."""

from typing import Literal

from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.options import option
from analytics.methods.neighbours import counterpart
from analytics.methods.neighbours.model import Neighbours
from analytics.methods.neighbours.probes import OneRow
from analytics.methods.sampling import at_most, note_sampling
from analytics.pycode import Script


class Knn(Predictor):
    """Predicts from the training rows that are most like the new one."""

    key = "knn"
    title = "Nearest neighbours"
    probes = (OneRow,)

    k: int | None = option(
        None,
        "Neighbours (k)",
        "Few follow every quirk; many blur real patterns. Automatic chooses by cross-validation.",
        ge=1,
        le=1_000,
        simpler="higher",
        tries=(1, 3, 5, 9, 15, 25, 51, 101),
    )
    votes: Literal["equal", "distance"] = option(
        "equal",
        "Votes",
        "Whether each neighbour has the same say, or a say of 1 over its distance.",
        labels={"distance": "Nearer count more"},
    )
    most_rows: int = option(
        20_000,
        "Most rows",
        "Every prediction searches the remembered rows, so beyond this many a random sample is kept.",
        ge=100,
        le=200_000,
        expert=True,
        tries=(200, 500, 1000, 2000, 5000, 10000),
    )

    def fit(self, cases: Cases) -> Neighbours:
        used = at_most(cases, self.most_rows)
        model = Neighbours(cases, used, self.k, self.votes == "distance")
        note_sampling(model, used)
        if self.k and self.k >= used.weights.sum():
            model.note(f"With k = {self.k}, every row is a neighbour. Lower it.", warning=True)
        return model

    def counterpart(self, code: Script, model: Neighbours) -> None:
        counterpart.write(code, model)
