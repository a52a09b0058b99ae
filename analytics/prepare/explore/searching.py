"""Explores a field of text: its marking words, or the rows that contain one word."""

import numpy as np

from analytics.base.report import Block, Table
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.prepare.explore.listing import MAX_ROWS, cells
from analytics.prepare.text.counting import Tokeniser, WordCounts, english_stop_words
from analytics.prepare.text.marking import marking_blocks
from analytics.words import count, quoted


def word_blocks(data: Dataset, name: str, typed: str, target: str | None) -> list[Block]:
    if typed.strip():
        return [rows_with(data, name, typed, target)]
    counts = WordCounts.of(data, name, Tokeniser(english_stop_words()))
    repeated = counts.words[weights_of(data) @ counts.matrix.sign() > 1]
    if not len(repeated):
        raise InputError(f"No word of {name} is in two rows. Choose a field of text.")
    return marking_blocks(data, name, counts.only(list(repeated)), target)


def rows_with(data: Dataset, name: str, typed: str, target: str | None) -> Table:
    """The rows in which the Words step would count this word or pair."""
    words, stop_words = Tokeniser().split(typed), english_stop_words()
    if len(words) not in (1, 2):
        raise InputError("Type one word, or a pair. A word has at least two letters or digits.")
    tokeniser = Tokeniser(
        stop_words if stop_words.isdisjoint(words) else frozenset(), len(words) > 1
    )
    counts = WordCounts.of(data, name, tokeniser).only([" ".join(words)])
    found = np.flatnonzero(counts.matrix.getnnz(axis=1))
    shown, names = data.take(found[:MAX_ROWS]), list(dict.fromkeys([target or name, name]))
    columns = [shown.frame.index + 1, *(cells(shown, own) for own in names)]
    first = f" These are the first {MAX_ROWS}." if len(found) > MAX_ROWS else ""
    return Table(
        title=f"Rows with {quoted(' '.join(words))}",
        columns=["Row", *names],
        rows=list(zip(*columns, strict=True)),
        note=f"{len(found):,} of {count(len(data), 'row')}.{first}",
    )
