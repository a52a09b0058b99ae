"""A split as the values of a form, and back again. On the form, branches count from 1."""

from math import inf
from typing import Any

import numpy as np

from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.interactive import Action
from analytics.methods.partitioning.conditions import conditions_of
from analytics.methods.partitioning.nodes import NONE, Split
from analytics.methods.partitioning.sample import NodeRows
from analytics.methods.trees.grower import Grower, Path
from analytics.methods.trees.manual_splits import HandSplit
from analytics.methods.typed import as_typed, read_values
from analytics.numerals import WHOLE


def form_of(grower: Grower, sample: NodeRows, field: int, split: Split | None) -> dict[str, Any]:
    variable, values = grower.cases.inputs[field], grower.values(sample, field)
    known = values[~np.isnan(values)]
    form: dict[str, Any] = {"field": field, "name": variable.name}
    form["missing"] = int(split.missing) + 1 or None if split else None
    if not variable.is_category:
        ends = (known.min(), known.max()) if len(known) else ()
        span = "from " + " to ".join(map(variable.text, ends)) if ends else "none"
        cuts = filter(np.isfinite, split.cuts if split else ())
        return form | {"cuts": " ".join(as_typed(variable, cut) for cut in cuts), "span": span}
    conditions = conditions_of(split, variable) if split else []
    branches = {
        code: branch for branch, condition in enumerate(conditions, 1) for code in condition.codes
    }
    codes = sorted({*np.unique(known).astype(int).tolist(), *branches})
    return form | {"groups": [(code, variable.labels[code], branches.get(code)) for code in codes]}


def typed_split(event: Action, grower: Grower, sample: NodeRows, path: Path) -> HandSplit:
    """Categories left blank share a last branch, so that each row here has one of its own."""
    inputs = grower.cases.inputs
    variable = inputs[field := event.place_in(inputs)]
    cuts: list[float] = []
    groups: dict[float, list[str]] = {}
    if variable.is_category:
        present = set(np.unique(grower.codes(sample, field)).tolist()) - {NONE}
        for code, label in enumerate(variable.labels):
            branch = event.number(f"group{code}", f"The branch for {label}", WHOLE)
            if branch is not None or code in present:
                category = code_text(variable.categories[code])
                groups.setdefault(inf if branch is None else branch, []).append(category)
    else:
        seen = grower.values(grower.root, field)
        cuts = sorted(set(read_values(variable, event.value("cuts"), "Each cut point", seen)))
    missing = event.number("missing", "The branch for missing values", WHOLE)
    branches = sorted(groups) or list(range(1, len(cuts) + 2))
    split = HandSplit.parse(
        {
            "path": path,
            "field": variable.name,
            "cuts": cuts,
            "groups": [groups[branch] for branch in sorted(groups)],
            "missing": None if missing is None else [*branches, missing].index(missing),
        }
    )
    names, table = grower.branch_table(sample, split.coded(inputs))
    if not (filled := table.any(axis=1)).all():
        raise InputError(f"No training row here has {names[filled.argmin()]}. Change the split.")
    return split
