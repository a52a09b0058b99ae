"""Reshaping, text, decisions, explanations and code, on a table unlike the other benchmarks'.

Its numbers are skewed, and its categories are many and uneven.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import analytics
from analytics.compose.explanation.reasons import top_reasons
from analytics.compose.fitting import as_run, fit_run
from analytics.dataset.dataset import as_dataset
from analytics.export.code.generate import scoring_code
from analytics.export.python.analysis import of_model
from analytics.export.python.files import SCRIPT, written
from analytics.prepare.text import counting
from analytics.sklearn import Classifier
from benchmarks.harness import SIZES, Result, seconds
from benchmarks.prepare import one_step

BUDGET = 0.3  # seconds for each, as there are many
TABLE_SIZES = {"20,000 rows": 20_000, "a million rows": 1_000_000}
Work = Callable[[], Any]


class Race(NamedTuple):
    work: str
    ours: Work
    peer: str
    theirs: Work


def uneven(random: np.random.Generator, labels: list[str], rows: int) -> pd.Series:
    """Labels drawn by Zipf's law."""
    shares = 1 / np.arange(1, len(labels) + 1)
    return pd.Series(labels).take(random.choice(len(labels), rows, p=shares / shares.sum())).array


def members(rows: int, seed: int = 7) -> pd.DataFrame:
    """A simulated club, of whose members about one in seven leaves: the target `y`."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 90, rows),
            "visits": random.poisson(3, rows),
            "town": uneven(random, [f"Town {k}" for k in range(40)], rows),
            "plan": uneven(random, ["basic", "family", "plus", "student"], rows),
            "paperless": uneven(random, ["no", "yes"], rows),
        }
        | {f"spend{k}": random.lognormal(k / 2, 1, rows).round(2) for k in range(7)}
    )
    odds = 0.3 * np.log(frame.spend0) - 0.3 * frame.visits + (frame.plan == "plus") - 1.4
    return frame.assign(y=np.where(odds + random.logistic(size=rows) > 0, "yes", "no"))


def reshaping(rows: int) -> Iterator[Race]:
    random, frame = np.random.default_rng(1), members(rows)
    frame["member"] = "M" + pd.Series(random.integers(0, rows // 10, rows)).astype(str)
    frame["spend1"] = frame.spend1.mask(random.random(rows) < 0.1)
    months = [frame[start : start + rows // 4] for start in range(0, rows, rows // 4)]
    stack = partial(pd.concat, months, ignore_index=True)
    yield Race("Append four tables", partial(analytics.append, months), "pandas", stack)
    yield Race(
        "Append four tables, without repeats",
        partial(analytics.append, months, drop_repeats=True),
        "pandas",
        lambda: stack().drop_duplicates(),
    )
    yield Race(
        "Pivot sums",
        partial(analytics.pivot, frame, "member", "town", "spend1", "sum"),
        "pandas",
        partial(frame.pivot_table, "spend1", "member", "town", "sum", fill_value=0),
    )
    wide = frame[: rows // 5].filter(regex="member|town|spend")
    spends = [name for name in wide if name.startswith("spend")]
    melt = partial(wide.melt, ["town", "member"], spends)
    yield Race("Unpivot seven fields", partial(analytics.unpivot, wide, spends), "pandas", melt)
    measures = {"spend1": ["median", "sd"], "age": ["first"], "town": ["distinct"]}
    theirs = {"spend1": ["median", "std"], "age": ["first"], "town": ["nunique"]}
    yield Race(
        "Summarise by two text fields",
        partial(analytics.summarise, frame, ["member", "plan"], measures),
        "pandas",
        lambda: frame.groupby(["member", "plan"]).agg(theirs),
    )
    people = frame.drop_duplicates("member")[["member"]].assign(since=2020)
    yield Race(
        "Join on text",
        partial(analytics.join, frame, people, "member"),
        "pandas",
        partial(frame.merge, people, "left", "member"),
    )


def comments(rows: int) -> list[str]:
    """Comments of uneven length, with capitals, accents and punctuation."""
    random = np.random.default_rng(2)
    stock = ["".join(random.choice(list("aeéioulnrst"), 2 + k % 8)) for k in range(20_000)]
    ends = random.geometric(1 / 15, rows).cumsum()
    drawn = np.split(np.asarray(uneven(random, stock, ends[-1])), ends[:-1])
    return [" ".join(part).replace("s ", "s, ").capitalize() + "!" for part in drawn]


def words(rows: int) -> Iterator[Race]:
    texts = comments(rows)
    frame = pd.DataFrame({"comment": texts, "y": members(rows).y})

    def ours() -> object:
        counting._count.cache_clear()
        return one_step(frame, "words", {"fields": ["comment"]})

    theirs = CountVectorizer(stop_words="english", max_features=100)
    yield Race("The words step", ours, "scikit-learn", partial(theirs.fit_transform, texts))


def decisions(rows: int) -> Iterator[Race]:
    frame = members(rows)
    X, y = frame.drop(columns="y"), frame.y
    twin = make_pipeline(StandardScaler(), LogisticRegression(C=np.inf))

    def best_cutoff() -> float:
        """Many times quicker than `TunedThresholdClassifierCV`."""
        coded = pd.get_dummies(X, drop_first=True)
        p = model_selection.cross_val_predict(twin, coded, y, method="predict_proba")[:, 1]
        false_rates, true_rates, cutoffs = roc_curve(y == "yes", p)
        return float(cutoffs[np.argmax(true_rates - false_rates)])

    yield Race(
        "The best cut-off, logistic",
        partial(analytics.best_cutoff, "logistic", frame, "y"),
        "scikit-learn",
        best_cutoff,
    )
    model = analytics.fit("logistic", frame, "y")

    def ranked() -> pd.DataFrame:
        p = twin.predict_proba(pd.get_dummies(X, drop_first=True))[:, 1]
        return frame.assign(p=p).sort_values("p", ascending=False).head(rows // 10)

    twin.fit(pd.get_dummies(X, drop_first=True), y)
    ours = partial(analytics.call_list, model, frame, top=rows // 10)
    yield Race("A call list", ours, "scikit-learn and a sort", ranked)
    yield Race(
        "Classifier('cart') in cross_val_score",
        partial(model_selection.cross_val_score, Classifier("cart", prune=False), X, y),
        "scikit-learn",
        lambda: model_selection.cross_val_score(
            DecisionTreeClassifier(max_depth=5), pd.get_dummies(X), y
        ),
    )


def about_a_model(rows: int) -> Iterator[Race]:
    """No library does these, so each is set beside predicting every row, or beside the fit."""
    frame = members(rows)
    data = as_dataset(frame)
    recipe = [{"step": "impute"}, {"step": "bin", "fields": ["age"]}]
    for key, options in (("logistic", {}), ("cart", {"prune": False, "max_depth": 8})):
        settings = {"recipe": recipe, "partition": analytics.Partition(), **options}
        model = analytics.fit(key, frame, "y", **settings)
        predicting = "predicting", partial(model.predict, frame)
        yield Race(f"Explain every row, {key}", partial(model.explain, frame), *predicting)
        yield Race(f"Reasons for every row, {key}", partial(top_reasons, model, data), *predicting)

        run, _ = as_run(key, data, "y", None, **settings)
        fitting = "the fit", partial(fit_run, run, data)
        analysis = partial(of_model, fit_run(run, data).model, data, run)
        yield Race(f"Show the code, {key}", lambda own=analysis: written(own()), *fitting)
        yield Race(
            f"Code with its data, {key}", lambda own=analysis: written(own(), SCRIPT), *fitting
        )
        yield Race(f"SQL, {key}", partial(scoring_code, model, data, ".sql"), *fitting)


def races() -> Iterator[Race]:
    for group in (reshaping, words, decisions, about_a_model):
        for size, rows in (TABLE_SIZES if group is reshaping else SIZES).items():
            yield from (race._replace(work=f"{race.work}, {size}") for race in group(rows))


def run() -> Iterator[Result]:
    for work, ours, peer, theirs in races():
        yield Result(work, seconds(ours, BUDGET), {peer: seconds(theirs, BUDGET)})
