"""Categories: renaming and merging them, and spelling them out as dummy fields."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.report import Notice
from analytics.base.step import Learned, Step, StepRows
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.dataset.inference import THIN, cases_per_row, is_thin
from analytics.errors import InputError
from analytics.prepare.columns import (
    CATEGORIES,
    chosen_fields,
    derived_field,
    fields_option,
    target_of,
    unused_name,
)
from analytics.prepare.counterparts.statistics import (
    sizes_code,
)
from analytics.prepare.counterparts.values import (
    as_text,
    check_matchable,
    column_code,
    expression,
    short,
)
from analytics.prepare.learned import ColumnChange, ColumnChanges, step_report, table
from analytics.pycode import RawCode, Script
from analytics.words import count, listed

OTHER = "Other"
MAX_DUMMIES = 100


def _as_nominal(train: Dataset, name: str) -> Variable:
    variable = Variable.learn(train.field(name).but(level="nominal"), train.column(name))
    if not variable.categories:
        raise InputError(f"{name} has no values in the training rows. Leave it out.")
    return variable


class Recode(Step):
    """Renames categories. Those given the same name merge, which spares a model rare ones."""

    key = "recode"
    title = "Recode categories"
    group = "Clean"
    example = {"field": "region", "names": {"east": "side", "west": "side"}}

    field: str | None = option(
        None,
        "Field",
        "The field to recode.",
        widget="field",
        levels=(*CATEGORIES, "text"),
        blank="the target",
    )
    rare: float = option(
        0,
        "Merge those under (%)",
        f"Categories with a smaller share of the training rows become “{OTHER}”, as do new ones.",
        ge=0,
        le=50,
    )
    names: dict[str, str] = option(
        {}, "New names", "Empty keeps the name.", widget="per_class", of="field"
    )

    def unset_option(self) -> str:
        is_given = self.rare or any(name.strip() for name in self.names.values())
        return "" if is_given else "Give a category a new name, or a share under which to merge."

    def learns(self) -> bool:
        return bool(self.rare) or not self.field

    def learn(self, train: Dataset, seed: int) -> Learned:
        name = self.field or target_of(train)
        field, variable = train.field(name), _as_nominal(train, name)
        codes = variable.encode(train.column(name))
        known, weights = ~np.isnan(codes), weights_of(train)
        sizes = np.bincount(codes[known].astype(np.intp), weights[known])
        # Codes come from the options and the value labels too, as training may not have seen all.
        labelled = list(field.value_labels)
        labels = dict(zip(map(code_text, labelled), field.labels(labelled), strict=True))
        seen = [code_text(code) for code in variable.categories]
        labels |= dict(zip(seen, variable.labels, strict=True))
        given = {old: new.strip() for old, new in self.names.items() if new.strip()}
        names = {code: given.get(label, label) for code, label in labels.items()} | given
        if self.rare:
            totals = pd.Series(sizes).groupby([names[code] for code in seen]).sum()
            common = set(totals.index[100 * totals >= self.rare * totals.sum()])
            names = {code: new if new in common else OTHER for code, new in names.items()}
        order = list(dict.fromkeys(names[code] for code in seen))
        level = "flag" if len(order) == 2 else "ordinal" if field.level == "ordinal" else "nominal"
        result = field.but(level=level, value_labels={}, missing_codes=())
        # Merging can leave few enough categories for the field to be an input.
        pooled = (self.rare and field.level == "text") or (
            field.caveat == THIN and not is_thin(len(order), known.sum() * cases_per_row(weights))
        )
        if pooled and field.role == "none" and len(order) > 1:
            result = result.but(role="input", caveat="")
        unseen = [old for old in given if old not in (*seen, *variable.labels)]
        rows = zip(variable.labels, (names[code] for code in seen), sizes, strict=True)
        report = step_report(
            f"{name} goes from {count(len(seen), 'category', 'categories')} to {len(order)}.",
            table(f"Categories of {name}", ("Was", "Now", "Training rows"), rows),
            notices=[Notice(text=f"No training row has {name} = {old}.") for old in unseen],
        )
        order = order if level == "ordinal" else sorted(order)
        return ColumnChanges(report, [NewCategories(name, result, names, order, bool(self.rare))])

    def counterpart(
        self, code: Script, learned: ColumnChanges, before: StepRows, after: StepRows
    ) -> None:
        [change] = learned.changes
        assert isinstance(change, NewCategories)
        name, values = change.source, column_code(change.source)
        texts = as_text(code, before.data.column(name), values)
        if not self.rare:
            names = {old: new for old, new in change.names.items() if old != new}
            code.write(
                "names = $names\n$values = $texts.replace(names)",
                names=names,
                values=values,
                texts=texts,
            )
            return
        code.comment(
            f"Categories under {self.rare:g}% of the training rows become “{OTHER}”, as do new ones."
        )
        if self.names or before.train.field(name).value_labels:
            code.write(
                """
                names = $names
                $values = $texts.map(names).astype("str").fillna($other).mask($values.isna())
                """,
                names={old: new for old, new in change.names.items() if new != OTHER},
                values=values,
                texts=texts,
                other=OTHER,
            )
            return
        if texts != values:
            code.write("$values = $texts", values=values, texts=texts)
        code.training_rows()
        code.write(
            """
            sizes = $sizes
            common = sizes.index[100 * sizes >= $rare * sizes.sum()]
            is_rare = $values.notna() & ~$values.isin(common)
            $values = $values.mask(is_rare, $other)
            """,
            sizes=sizes_code(column_code(name, "train"), before.train),
            rare=short(self.rare),
            values=values,
            other=OTHER,
        )


@dataclass(frozen=True)
class NewCategories(ColumnChange):
    names: dict[str, str]  # by the old code
    order: list[str]
    merges_unseen: bool  # whether a code that is not in `names` becomes OTHER

    def apply(self, column: pd.Series) -> pd.Categorical:
        codes, found = column.array.factorize()
        old_names = map(code_text, found.tolist())
        texts = [self.names.get(old, OTHER if self.merges_unseen else old) for old in old_names]
        categories = pd.Index(list(dict.fromkeys([*self.order, *texts])), dtype=object)
        new_codes = np.append(categories.get_indexer(texts), -1)
        return pd.Categorical.from_codes(new_codes[codes], categories)


class Dummies(Step):
    """Gives each category a field of 0s and 1s. Models here do this themselves; other tools may not."""

    key = "dummies"
    title = "Dummy fields"
    group = "Transform"
    example = {"fields": ["region"]}

    fields: tuple[str, ...] = fields_option("The fields to spell out.", levels=CATEGORIES)
    reference: Literal["last", "first", "none"] = option(
        "last",
        "Leave out",
        "One category follows from the others, so a regression needs it left out.",
        labels={"last": "The last", "first": "The first", "none": "None"},
    )

    def sources_of(self, name: str) -> tuple[str, ...]:
        return tuple(source for source in self.fields if name.startswith(f"{source}_"))

    def learn(self, train: Dataset, seed: int) -> Learned:
        names = chosen_fields(train, self.fields)
        changes: dict[str, ColumnChange] = {}
        for name in names:
            variable = _as_nominal(train, name)
            if len(variable.labels) > MAX_DUMMIES:
                raise InputError(f"{name} has over {MAX_DUMMIES} categories. Merge some first.")
            left_out = {"last": len(variable.labels) - 1, "first": 0}.get(self.reference)
            for index, label in enumerate(variable.labels):
                if index != left_out:
                    new = unused_name(train, f"{name}_{label}", changes)
                    field = derived_field(train, name, new, level="flag")
                    changes[new] = DummyFlag(name, field, variable, index)
        reading = f"Added {count(len(changes), 'field')}{': ' * bool(changes)}{listed(changes)}."
        return ColumnChanges(step_report(reading), list(changes.values()), names)

    def counterpart(
        self, code: Script, learned: ColumnChanges, before: StepRows, after: StepRows
    ) -> None:
        code.comment("As pd.get_dummies, but with the training rows' categories, and gaps kept.")
        flags: dict[str, dict[str, Any]] = {}
        for flag in learned.changes:
            assert isinstance(flag, DummyFlag)
            flags.setdefault(flag.source, {})[flag.field.name] = short(
                flag.variable.categories[flag.index]
            )
        for name, categories in flags.items():
            check_matchable(code, before.data.column(name))
            gaps = expression(".mask(data[$name].isna())", name=name)
            code.write(
                """
                dummies = $categories
                for name, category in dummies.items():
                    data[name] = (data[$source] == category).astype(int)$gaps
                """,
                categories=categories,
                source=name,
                gaps=gaps if before.data.column(name).hasnans else RawCode(""),
            )


@dataclass(frozen=True)
class DummyFlag(ColumnChange):
    variable: Variable
    index: int  # of the category that gets a 1

    def apply(self, column: pd.Series) -> Floats:
        return np.where(column.isna(), np.nan, self.variable.encode(column) == self.index)


STEPS = (Recode, Dummies)
