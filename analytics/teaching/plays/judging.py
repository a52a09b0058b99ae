"""Plays on judging a model: baselines, overfitting, ROC, gains, separation and reused test rows."""

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial
from scipy.special import expit, ndtri

from analytics.arrays import Floats
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.evaluate import metrics
from analytics.evaluate.curves import Ranking
from analytics.teaching.playing import Play, slider
from analytics.teaching.plays.plane import bars, marker, points, scored
from analytics.teaching.twenty_scores import twenty_scores
from analytics.words import count, percent

MAX_DEGREE, FOLDS = 14, 5
MAX_TRIES, TEST_ROWS = 200, 100
SALE = 20
DIAGONAL = Series(name="Baseline", x=[0, 1], y=[0, 1], guide=True)


def bell(rows: int) -> Floats:
    """Evenly spaced quantiles of the normal distribution: a sample with no luck in it."""
    return np.asarray(ndtri((np.arange(rows) + 0.5) / rows))


class BeatTheBaseline(Play):
    leavers: int = slider(2, "Leavers (%)", "How common the class is.", 1, 50)

    def show(self) -> list[Block]:
        left, stayed = 20 * self.leavers, 20 * (100 - self.leavers)
        signs = np.concatenate([bell(left) + 0.6, bell(stayed) - 0.6])
        rows = scored(np.arange(2_000) < left, expit(1.2 * signs + np.log(left / stayed)))
        accuracy, baseline = metrics.accuracy(rows), stayed / 2_000
        ranking = Ranking.of(rows, 1)
        (found, _), _ = confusion = ranking.confusion_at(0.5)
        names = ["Accuracy", "Sensitivity", "AUC"]
        layers = [
            bars(names, [accuracy, found / left, ranking.auc()], name="The model"),
            bars(names, [baseline, 0, 0.5], name="Baseline", guide=True),
        ]
        actual = pd.Index(["Left", "Stayed"], name="Really")
        counts = pd.DataFrame(confusion, actual, ["Predicted to leave", "Predicted to stay"])
        return [
            Text(
                text=f"The model is right {percent(accuracy)} of the time, and always guessing "
                f"“stays” is right {percent(baseline)} of the time. The model finds {found:.0f} of "
                f"the {left:,} leavers."
            ),
            Chart(
                title="The model beside the baseline", percent="y", y_range=(0, 1), series=layers
            ),
            Table.of("2,000 customers", counts),
        ]


def _wave(rows: int, seed: int) -> tuple[Floats, Floats]:
    x = np.linspace(0, 1, rows)
    return x, np.sin(2 * np.pi * x) + np.random.default_rng(seed).normal(0, 0.4, rows)


class FitTheNoise(Play):
    degree: int = slider(
        14, "Degree", "1 is a straight line. Each step adds a bend.", 1, MAX_DEGREE
    )

    def show(self) -> list[Block]:
        (x, y), (new_x, new_y) = _wave(20, 7), _wave(500, 1)
        folds, degrees = np.arange(len(x)) % FOLDS, range(1, MAX_DEGREE + 1)

        def errors(degree: int) -> dict[str, float]:
            curve, held_out = Polynomial.fit(x, y, degree), np.empty(len(x))
            for held in folds == np.arange(FOLDS)[:, None]:
                held_out[held] = Polynomial.fit(x[~held], y[~held], degree)(x[held])
            misses = y - curve(x), y - held_out, new_y - curve(new_x)
            names = "Training", "Cross-validated", "New rows"
            return {
                name: np.sqrt(np.mean(miss**2)) for name, miss in zip(names, misses, strict=True)
            }

        table = pd.DataFrame(map(errors, degrees), degrees)
        training, validated, new = table.loc[self.degree]
        curves = [Series(name=name, x=degrees, y=table[name]) for name in table]
        fitted = Series(x=new_x[::3], y=Polynomial.fit(x, y, self.degree)(new_x[::3]), colour=1)
        return [
            Text(
                text=f"The RMSE is {training:.2f} on the training rows, {validated:.2f} by "
                f"cross-validation and {new:.2f} on new rows. Cross-validation would choose degree "
                f"{table['Cross-validated'].idxmin()}."
            ),
            Chart(title="Twenty training rows", y_range=(-2.2, 2.2), series=[points(x, y), fitted]),
            Chart(
                title="Error by degree",
                x_title="Degree",
                y_title="RMSE",
                y_range=(0, 1.2),
                series=[*curves, marker(self.degree, training)],
            ),
        ]


class BuildTheCurve(Play):
    taken: int = slider(3, "Customers taken", "From the highest score down.", 0, 20)

    def show(self) -> list[Block]:
        people = twenty_scores().sort_values("score", ascending=False)
        is_yes, scores = (people.outcome == "yes").to_numpy(), people.score.to_numpy()
        ranking = Ranking.of(scored(is_yes, scores), 1)
        (x, y), at = ranking.roc(), self.taken
        text = "With nobody taken, nothing is found and there is no false positive."
        if at:
            text = (
                f"The customer with {scores[at - 1]:.2f} is a "
                f"{'yes, so the curve steps up' if is_yes[at - 1] else 'no, so the curve steps right'}. "
                f"This cut-off takes {ranking.tp[at]:.0f} of the {is_yes.sum()} who are yes "
                f"({percent(y[at])}) and {ranking.fp[at]:.0f} of the {(~is_yes).sum()} who are no "
                f"({percent(x[at])})."
            )
        if at == len(people):
            text += f" The area under the whole curve is {ranking.auc():.3f}."
        places = np.arange(1, len(people) + 1)
        listing = [
            bars(places[rows], scores[rows], name=name)
            for name, rows in (("Really no", ~is_yes), ("Really yes", is_yes))
        ]
        return [
            Text(text=text),
            Chart(
                title="Twenty customers, highest score first",
                y_title="Score",
                stacked=True,
                series=[*listing, Series(x=[at + 0.5] * 2, y=[0, 1], guide=True)],
            ),
            Chart(
                title="ROC curve",
                x_title="False positive rate",
                y_title="True positive rate",
                percent="xy",
                series=[Series(x=x[: at + 1], y=y[: at + 1]), DIAGONAL, marker(x[at], y[at])],
            ),
        ]


class CallTheTop(Play):
    called: int = slider(20, "Called (%)", "Likeliest first.", 1, 100)
    cost: float = slider(3, "Cost of a call", f"A sale brings in {SALE}.", 0, 10, 0.5)

    def show(self) -> list[Block]:
        chance = expit(1.5 * bell(2_000) - 2.9)
        bought = np.diff(np.floor(chance.cumsum()), prepend=0) > 0  # just as often as predicted
        ranking = Ranking.of(scored(bought, chance), 1, self.cost, SALE).by_percentile()
        (shares, found), profits, at = ranking.gains(), ranking.profits, self.called
        gains = [Series(x=shares, y=found), DIAGONAL, marker(shares[at], found[at])]
        profit = [Series(x=shares, y=profits), marker(shares[at], profits[at])]
        return [
            Text(
                text=f"Calling the top {at}% of 2,000 people reaches {percent(found[at])} of the "
                f"buyers, a lift of {found[at] / shares[at]:.1f}, for a profit of {profits[at]:,.0f}. "
                f"Profit peaks at {profits.argmax()}%."
            ),
            Chart(title="Gains", x_title="Called", y_title="Buyers", percent="xy", series=gains),
            Chart(title="Profit", x_title="Called", percent="x", series=profit),
        ]


class PartTheScores(Play):
    gap: float = slider(0.1, "Gap between the means", "Of the two classes' scores.", 0, 0.4, 0.01)
    spread: float = slider(0.1, "Spread", "The standard deviation in each class.", 0.02, 0.1, 0.01)

    def show(self) -> list[Block]:
        no, yes = (0.5 + side * self.gap / 2 + self.spread * bell(300) for side in (-1, 1))
        ranking = Ranking.of(scored(np.arange(600) >= 300, np.append(no, yes)), 1)
        edges, (fpr, tpr) = np.linspace(0, 1, 41), ranking.roc()
        widest = 1 + int(ranking.ks()[1][1:].argmax())
        counts = [
            bars(edges[1:] - 0.0125, np.histogram(scores, edges)[0], name=name)
            for name, scores in (("No", no), ("Yes", yes))
        ]
        above = [
            Series(name="No", x=ranking.cutoffs[1:], y=fpr[1:]),
            Series(name="Yes", x=ranking.cutoffs[1:], y=tpr[1:]),
            Series(name="KS", x=[ranking.cutoffs[widest]] * 2, y=[fpr[widest], tpr[widest]]),
        ]
        return [
            Text(
                text=f"The Mahalanobis distance is {abs(ranking.mahalanobis_distance()):.2f}, KS is "
                f"{ranking.ks_distance():.2f} and the AUC is {ranking.auc():.2f}."
            ),
            Chart(title="Scores by class", x_title="Score", series=counts),
            Chart(
                title="Share of each class above a cut-off",
                x_title="Cut-off",
                x_range=(0, 1),
                percent="y",
                series=above,
            ),
        ]


class PeekAtTheTest(Play):
    tries: int = slider(50, "Models tried", "Each one only tosses a coin.", 1, MAX_TRIES)

    def show(self) -> list[Block]:
        random = np.random.default_rng(2)
        test, new = (
            random.binomial(n, 0.5, MAX_TRIES)[: self.tries] / n for n in (TEST_ROWS, 5_000)
        )
        tried = np.arange(1, self.tries + 1)
        best = [int(test[:upto].argmax()) for upto in tried]
        layers = [
            points(tried, test, name="Each model", guide=True),
            Series(kind="step", name="The best so far", x=tried, y=test[best], colour=1),
            Series(kind="step", name="That one, on new rows", x=tried, y=new[best], colour=0),
        ]
        return [
            Text(
                text=f"The best of {count(self.tries, 'model')} gets {percent(test.max())} of the "
                f"{TEST_ROWS} test rows right. On new rows it gets {percent(new[best[-1]])}."
            ),
            Chart(
                title="Accuracy on the test rows",
                x_title="Models tried",
                percent="y",
                y_range=(0.3, 0.7),
                wide=True,
                series=layers,
            ),
        ]
