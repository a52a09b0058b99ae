"""Whether a table gives away a challenge's answers, judged by its rows. This runs in workers."""

from pathlib import Path

import numpy as np
import pandas as pd

from analytics.dataset.dataset import Dataset
from analytics.storage.tables import load_table

MIN_CHANCE = 0.01  # of a coincidence, even in a table that repeats none of its rows


def has_answers(table: Dataset, shared: Path, held: Path, target: str) -> bool:
    """Whether more of the held-out rows are in `table`, with their target, than chance explains.

    Rows are compared on the fields that both have, in any order. Two people can have the same
    values, so only a row that occurs once in the challenge's data is evidence, and how often that
    data repeats itself gives the chance of a coincidence.
    """
    parts = [load_table(shared), load_table(held)]
    names = [name for name in parts[0].fields if name in table.fields]
    if target not in names:
        return False
    known, secret, theirs = (_row_hashes(data, names, target) for data in (*parts, table))
    repeated = pd.concat([known, secret]).duplicated(keep=False).to_numpy()
    found = secret[~repeated[len(known) :]].isin(theirs)
    chance = max(1 - (1 - repeated.mean()) ** (len(theirs) / len(repeated)), MIN_CHANCE)
    return _beats_chance(found, chance) and not _targets_disagree(table, parts, names, target)


def _beats_chance(hits: pd.Series, chance: float) -> bool:
    expected = chance * len(hits)
    return bool(hits.sum() > 1 + expected + 4 * np.sqrt(expected * (1 - chance)))


def _targets_disagree(table: Dataset, parts: list[Dataset], names: list[str], target: str) -> bool:
    """Whether `table` often has another target for held-out rows that the other fields single out.

    A copy never has. Unrelated files that number their rows alike do, about as often as chance says.
    """
    if not (keys := [name for name in names if name != target]):
        return False
    known, secret, theirs = (
        pd.DataFrame(
            {"key": _row_hashes(data, keys, target), "answer": _row_hashes(data, [target], target)}
        )
        for data in (*parts, table)
    )
    repeated = pd.concat([known, secret]).key.duplicated(keep=False).to_numpy()
    pairs = secret[~repeated[len(known) :]].merge(theirs.drop_duplicates(), on="key")
    agrees = (pairs.answer_x == pairs.answer_y).groupby(pairs.key).any()
    shares = [pairs[side].value_counts(normalize=True) for side in ("answer_x", "answer_y")]
    chance = min(1.0, (shares[0] * shares[1]).sum())  # of agreeing
    is_often = (~agrees).sum() > len(agrees) * (1 - chance) / 2  # Cohen's kappa < 0.5
    return bool(is_often) and not _beats_chance(agrees, chance)


def _row_hashes(data: Dataset, names: list[str], target: str) -> pd.Series:
    """A hash of each row that has a target. 3 and 3.0 are the same value."""
    rows = data.frame.loc[data.column(target).notna(), names]
    numbers = {name: float for name in names if rows[name].dtype.kind in "biuf"}
    return pd.util.hash_pandas_object(rows.astype(numbers), index=False)
