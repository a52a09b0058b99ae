"""Applies a table's own field settings and recipe, before it is combined with others."""

from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile
from typing import Any, Self

from analytics.base.options import option
from analytics.base.step import StepRows, with_ancestors
from analytics.compose.preparation.prepared import prepare, stages, title_of
from analytics.compose.run import FieldSetting, Source, StepSpec
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.prepare.counterparts.values import (
    values_in,
)
from analytics.pycode import RawCode, Script
from analytics.tables.as_of import latest_date
from analytics.tables.operation import TableOperation, Tabular
from analytics.words import listed


class ApplyRecipe(TableOperation):
    """Only steps that learn nothing are applied, since the training rows are not chosen yet."""

    key = "apply_recipe"
    title = "Apply a recipe"

    recipe: tuple[dict[str, Any], ...] = option((), "Recipe", "As for fit.", widget="hidden")
    field_settings: dict[str, FieldSetting] = option({}, "Fields", "As for fit.", widget="hidden")

    @classmethod
    def of(cls, source: Source, stored: Profile) -> Self:
        """What carries over from a data set. Its target does not, as that is often a guess."""
        settings = {}
        for name, setting in source.fields.items():
            own = stored.fields.get(name)
            if own and (own.after or setting.role == "target"):
                setting = setting.but(role=own.role)
            elif setting.role == "target":
                setting = setting.but(role="input")
            if not own or (own.level, own.role) != (setting.level, setting.role):
                settings[name] = setting
        steps = ({"step": spec.step, **spec.options} for spec in fixed_steps(source))
        return cls(recipe=tuple(steps), field_settings=settings)

    def in_words(self) -> str:
        parts = [_named(StepSpec.of(step)) for step in self.recipe]
        parts += [f"the settings of {listed(self.field_settings)}"] * bool(self.field_settings)
        return f"Prepared with {listed(parts)}."

    def apply(self, *tables: Dataset) -> Dataset:
        source = self._source()
        if learning := source.recipe[len(fixed_steps(source)) :]:
            raise InputError(
                f"“{title_of(learning[0])}” learns from the rows, so it belongs in the recipe of a "
                "fit, where it learns from the training rows alone."
            )
        [raw] = tables
        prepared = prepare(source, raw, None)
        data, lineage = prepared.data, prepared.recipe.lineage

        def traced(field: Field) -> Field:
            names = with_ancestors([field.name], lineage)
            sources = [raw.field(name) for name in names & raw.fields.keys()]
            names.update(*(source.made_from for source in sources))
            # A join can check a date that is still there against its as-of date, but no other.
            dropped = raw.select(own.name for own in sources if own.name not in data.fields)
            until = max([latest_date(dropped), *(source.until for source in sources)])
            return field.but(until=until, made_from=tuple(sorted(names - {field.name})))

        fields = {name: traced(field) for name, field in data.fields.items()}
        return as_dataset(data.frame, fields)

    def counterpart(
        self, code: Script, tables: Sequence[Dataset], others: Sequence[RawCode], made: Dataset
    ) -> None:
        source, [raw] = self._source(), tables
        steps = list(stages(source, raw, None))
        for name in raw.fields:
            if (blanked := steps[0].data.column(name)).count() < raw.column(name).count():
                words = values_in(raw.column(name)[blanked.isna()])
                code.write(
                    "data[$name] = data[$name].mask(data[$name].isin($words))",
                    name=name,
                    words=words,
                )
        for spec, (before, after) in zip(source.recipe, pairwise(steps), strict=True):
            if spec.on:
                rows = (StepRows(stage.data, stage.train) for stage in (before, after))
                spec.build().counterpart(code, after.recipe.steps[-1], *rows)
        code.write("data = data.reset_index(drop=True)")

    def _source(self) -> Source:
        return Source(fields=self.field_settings, recipe=tuple(map(StepSpec.of, self.recipe)))


def apply_recipe(
    data: Tabular,
    recipe: Sequence[Mapping[str, Any]] = (),
    field_settings: Mapping[str, Mapping[str, Any]] | None = None,
) -> Dataset:
    """The table after steps that learn nothing, such as deriving a field or selecting rows.

    Parameters
    ----------
    data
        A Dataset or a DataFrame.
    recipe
        Steps, each as `{"step": key, **options}`.
    field_settings
        A level and a role by field, as for `fit`.

    Examples
    --------
    >>> orders = pd.DataFrame({"customer": ["Ann", "Ann", "Bo"], "paid": [5, 7, 4]})
    >>> recipe = [{"step": "derive", "name": "double", "formula": "2 * paid"}]
    >>> apply_recipe(orders, recipe).frame["double"].tolist()
    [10.0, 14.0, 8.0]
    """
    operation = ApplyRecipe.parse({"recipe": recipe, "field_settings": field_settings or {}})
    return operation.apply(as_dataset(data))


def fixed_steps(source: Source) -> list[StepSpec]:
    """The steps that are on, up to the first that learns from the rows."""
    steps = (spec for spec in source.recipe if spec.on)
    return list(takewhile(lambda spec: not spec.build().learns(), steps))


def _named(spec: StepSpec) -> str:
    made = listed(spec.build().made_from())
    return f"“{title_of(spec)}”" + f" ({made})" * bool(made)
