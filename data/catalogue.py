"""What a sample is, and the list of them all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

import pandas as pd

from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Level
from analytics.discovery import modules_of

SIMULATED = "Simulated data."


@dataclass(frozen=True)
class Sample:
    key: str
    title: str
    description: str
    make: Callable[[], pd.DataFrame]
    target: str | None
    credit: str = SIMULATED
    levels: Mapping[str, Level] = field(default_factory=dict)
    all_rows: bool = False  # too few rows to hold any out
    unused: tuple[str, ...] = ()  # fields that are not inputs until chosen

    def load(self) -> Dataset:
        data = as_dataset(self.make())
        for name, level in self.levels.items():
            data = data.edit(name, level=level)
        for name in self.unused:
            data = data.edit(name, role="none")
        if self.target:
            data = data.edit(self.target, role="target")
        return Dataset(data.frame, data.fields, (f"{self.description} {self.credit}",))


@cache
def samples() -> dict[str, Sample]:
    found = [sample for module in modules_of("data") for sample in getattr(module, "SAMPLES", ())]
    return {sample.key: sample for sample in found}
