"""How a model reads new rows: as the table that it learned from was read."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol

import pandas as pd

from analytics.base.report import Notice
from analytics.dataset.dataset import Dataset

Rows = Dataset | pd.DataFrame | str | Path


class ScoringWarning(UserWarning):
    """Some rows are unlike any that the model learned from."""


class Schema(Protocol):
    @property
    def names(self) -> Collection[str]:
        """The fields of the training table."""

    def read(self, path: Path, **reading: Any) -> tuple[Dataset, dict[str, Any]]:
        """The file, and the options that it was read with. `reading` adds to those recorded."""

    def match(
        self, rows: Dataset | pd.DataFrame, missing: Collection[str] = ()
    ) -> tuple[Dataset, list[Notice]]:
        """The rows as the training file would have held them, and what is unusual about them."""
