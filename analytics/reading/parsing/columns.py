"""A column of text that is gone through as seldom as possible.

Arrow casts a clean column of numbers or dates, which shows that no cell needs tidying. Any other
column is hashed once, and the rules are then tried on its distinct values.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import pyarrow as pa

from analytics.arrays import Mask
from analytics.dataset.dataset import Dataset
from analytics.reading.parsing.dates import plain_dates
from analytics.reading.parsing.numbers import NumberColumn, plain_numbers
from analytics.reading.parsing.strings import Text, as_series, set_null, trim

DISTINCT = "distinct text"


@dataclass(eq=False)
class TextColumn:
    """Cells as written. A method that changes none gives the same object, with all that it knows."""

    text: Text

    @cached_property
    def plain(self) -> NumberColumn | pd.Series | None:
        """The numbers or the dates, if Arrow can cast every cell as it stands."""
        return plain_numbers(self.text) or plain_dates(self.text)

    @cached_property
    def distinct(self) -> pa.Array:
        """The values, in the order in which they first occur."""
        return self.text.unique().drop_null()

    @cached_property
    def series(self) -> pd.Series:
        return as_series(self.text)

    def rewritten(self, rewrite: Callable[[Text], Text]) -> "TextColumn":
        """The column after a rule that treats each cell by itself."""
        if rewrite(self.distinct).equals(self.distinct):
            return self
        return TextColumn(rewrite(self.text))

    def trimmed(self) -> "TextColumn":
        return self.rewritten(trim) if self.plain is None else self

    def without(self, tokens: Collection[str]) -> "TextColumn":
        """The column with these values missing."""
        if not tokens:
            return self
        if self.plain is None:
            return self.rewritten(lambda text: set_null(text, tokens))
        text = set_null(self.text, tokens)
        return self if text is self.text else TextColumn(text)

    def filter(self, rows: Mask) -> "TextColumn":
        return self if rows.all() else TextColumn(self.text.filter(rows))


def with_distinct(data: Dataset, distinct: dict[str, pa.Array]) -> Dataset:
    """Keep some text fields' distinct values with the table. A changed copy forgets them."""
    data.remembered(DISTINCT, lambda: distinct)
    return data


def known_distinct(data: Dataset) -> dict[str, pa.Array]:
    return data.remembered(DISTINCT, dict)
