"""Writes an equation's terms for "Show the code": the rows that train, and their design matrix.

Numbers and dummies need only a ColumnTransformer. Anything more is spelt out, a line for each term.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.variable import Variable
from analytics.methods.equations.model import EquationModel
from analytics.methods.numerics.newton import Likelihood
from analytics.methods.terms.options import CRITERIA
from analytics.methods.terms.terms import CodedInput, TermColumn, Terms
from analytics.pycode import NoCounterpart, RawCode, Script, call, literal
from analytics.words import count, listed

MAX_REPEATED_CELLS = 5_000_000
MAX_CONDITION = 1e10  # beyond this, statsmodels loses the digits that the page shows
MAX_STEPS = 30  # statsmodels allows 35
MAX_WHOLE = 1e15  # a product of whole numbers must stay well within 64 bits
NO_MAXIMUM = (
    "The likelihood has no clear maximum, as the page's warning says. Some estimates depend on "
    "where the search stops, so they differ from the page's, and a warning may be printed."
)


def held_out(model: EquationModel) -> Cases | None:
    """The rows that the script calls `test`, unless those are the training rows."""
    return model.test or model.training.validation


def has_maximum(model: EquationModel) -> bool:
    """False under separation, or if the page's own search gave up."""
    gave_up = any("did not converge" in notice.text for notice in model.fit_notices)
    return not (gave_up or model.runaway.any())


def newton_finds(likelihood: Likelihood, matrix: Floats, estimates: Floats) -> bool:
    """Whether full steps from zero reach the finite estimates. statsmodels never shortens one."""
    found, is_finite = np.zeros_like(estimates), np.isfinite(estimates)
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        for _ in range(MAX_STEPS):
            point = likelihood.at(found @ matrix.T)
            if not np.isfinite(point.deviance):
                break
            gradient = (likelihood.slopes(point) @ matrix).ravel()
            step = np.linalg.solve(likelihood.information(matrix, point), gradient)
            found += step.reshape(found.shape)
            if np.allclose(found[is_finite], estimates[is_finite], 1e-4, 1e-6):
                return True
    return False


def can_repeat(cases: Cases, columns: int) -> bool:
    """Whether each row can be repeated as often as its weight, for a library that takes none."""
    return not (cases.weights % 1).any() and cases.weights.sum() * columns <= MAX_REPEATED_CELLS


def repeat_rows(code: Script) -> None:
    code.comment("The fit below takes no weights, so each row is repeated as often as it counts.")
    code.write(
        """
        repeated = np.repeat(np.arange(len(train)), train[weight].astype(int))
        train = train.iloc[repeated].reset_index(drop=True)
        """
    )


def recoded(variable: Variable, values: Iterable[Any], rows: str = "rows") -> RawCode:
    """Code for a categorical field, with one of `values` in place of each of its categories."""
    column, codes = f"{rows}[{literal(variable.name)}]", variable.categories
    if isinstance(codes[0], bool):  # with a gap, pandas holds them as numbers
        column, codes = f"{column}.astype(float)", tuple(map(float, codes))
    return RawCode(f"{column}.map({literal(dict(zip(codes, values, strict=True)), ' ' * 8, 40)})")


def distinct(names: Iterable[str]) -> list[str]:
    """A field may share its name with a term, such as the constant. A table's columns may not."""
    found: dict[str, None] = {}
    for name in names:
        while name in found:
            name += "_"
        found[name] = None
    return list(found)


class TermWriter:
    """`terms` are the model's own, unless it was offered more, as a penalised one is."""

    def __init__(self, code: Script, model: EquationModel, terms: Terms | None = None) -> None:
        self.code, self.model, self.terms = code, model, terms or model.terms
        self.cases = self.terms.cases
        self.variables = {index: self.cases.inputs[index] for index in self.terms.inputs}

    def choose_rows(self, impute: bool) -> None:
        """Keep the training rows that the fit used, and say how it chose its terms."""
        code, selection = self.code, self.model.selection
        if not impute and any(self.model.training.has_missing):
            code.comment("Only complete rows train.")
            code.write("train = train.dropna(subset=inputs)")
        if selection.steps:
            kept = [self.terms.effect_name(effect) for effect in self.terms.effects]
            code.comment(
                f"Selection by {CRITERIA[selection.criterion]} kept {len(kept) or 'none'} of "
                f"{count(len(kept) + len(selection.excluded), 'effect')} on the page. "
                "The libraries have no such search, so its choice is written in."
            )
        elif self.terms is self.model.terms and selection.columns[-1] >= len(selection.columns):
            code.comment(
                "Terms that are constant, or that the others determine, are left out. The page's "
                "notices name them."
            )
        if unseen := [v.name for i, v in self.variables.items() if v.is_category and self._gaps[i]]:
            code.comment("A category that no training row has counts as missing.")
            code.write(
                """
                for name in $names:
                    test[name] = test[name].where(test[name].isin(train[name]))
                """,
                names=unseen,
            )

    def write_transformer(self) -> None:
        """Defines `coding`, for a Pipeline."""
        if self._is_plain:
            return self._write_columns()
        self._write_function(has_constant=False)
        self.code.use("sklearn.preprocessing", "FunctionTransformer")
        return self.code.write("coding = FunctionTransformer(terms_of)")

    def write_matrices(self, has_constant: bool = True, in_order: bool = False) -> None:
        """Defines `X` and `X_test`. With `in_order`, their columns are in the order of the terms."""
        code = self.code
        if in_order or not self._is_plain:
            self._write_function(has_constant)
            code.write("X, X_test = terms_of(train), terms_of(test)")
        else:
            self._write_columns()
            code.write("X, X_test = coding.fit_transform(train), coding.transform(test)")
            if has_constant:
                code.write('X.insert(0, "Constant", 1.0)\nX_test.insert(0, "Constant", 1.0)')
        if self.is_ill_conditioned:
            code.differs(
                "The terms differ too much in size to be fitted as they are, so they are "
                "standardised. The predictions are the page's, but the coefficients are for one "
                "standard deviation."
            )
            code.write("centre, spread = X.mean(), X.std()")
            if has_constant:
                code.write('centre["Constant"], spread["Constant"] = 0, 1')
            code.write("X, X_test = (X - centre) / spread, (X_test - centre) / spread")

    def write_start(self, estimates: Floats) -> RawCode:
        """Defines `start`, for a search that needs one. The matrices must be `in_order`."""
        if self.is_ill_conditioned:
            raise NoCounterpart("The library's search cannot find these estimates.")
        self.code.comment(
            "From its own start the search goes astray, so it starts at the page's end."
        )
        self.code.write("start = np.array($start)", start=estimates.ravel())
        return RawCode("start")

    @cached_property
    def matrix(self) -> Floats:
        """The training rows' terms in the fields' own units, as `X` holds them."""
        return self.terms.matrix(self.cases.x) * self.terms.scales + self.terms.centres

    @cached_property
    def is_ill_conditioned(self) -> bool:
        return bool(np.linalg.cond(self.matrix) > MAX_CONDITION)

    @cached_property
    def _counts(self) -> dict[int, Floats]:
        """The training rows in each category of each categorical input."""
        found = {}
        for index, variable in self.variables.items():
            if variable.is_category:
                values = self.cases.x[:, index]
                codes = values[~np.isnan(values)].astype(np.intp)
                found[index] = np.bincount(codes, minlength=len(variable.categories)) * 1.0
        return found

    @cached_property
    def _gaps(self) -> dict[int, bool]:
        """Whether each input needs its fallback, in a row that trains or one that is scored."""
        scored = self.model._recode((held_out(self.model) or self.model.training).x)
        missing = np.asarray(np.isnan(np.vstack([scored, self.cases.x])).any(axis=0))
        return {
            index: bool(missing[index] or (index in self._counts and not self._counts[index].all()))
            for index in self.variables
        }

    def _left_out(self, index: int) -> list[Any]:
        """An input's categories that have rows but no dummy."""
        dummies = {self.terms.columns[k].category for k in self.terms.effects.get((index,), [])}
        categories = self.variables[index].categories
        return [categories[k] for k in np.flatnonzero(self._counts[index]) if k not in dummies]

    @cached_property
    def _is_plain(self) -> bool:
        """Whether scikit-learn's imputers and encoder make just these columns."""
        columns, names = self.terms.columns[1:], Counter(["Constant"])
        if not columns or any(len(own.parts) > 1 or own.parts[0].is_contrast for own in columns):
            return False
        is_filled = any(self._gaps.values())
        if is_filled and self.code.is_weighted:
            return False
        for index, variable in self.variables.items():
            codes = variable.categories
            names.update([f"{variable.name}_{code}" for code in codes] or [variable.name])
            if not codes:
                continue
            if {type(code) for code in codes} not in ({str}, {int}, {float}):
                return False
            counts, fill = self._counts[index], codes[int(self.terms.fills[index])]
            commonest = sorted(codes[k] for k in np.flatnonzero(counts == counts.max()))
            if len(self._left_out(index)) > 1 or (is_filled and fill != commonest[0]):
                return False
        return max(names.values()) == 1

    def _write_columns(self) -> None:
        code, is_filled = self.code, any(self._gaps.values())
        left_out = {self.variables[index].name: self._left_out(index) for index in self._counts}
        references = {name: codes[0] for name, codes in left_out.items() if codes}
        groups = {
            "numbers": [own.name for own in self.variables.values() if not own.is_category],
            "references": references,
            "categories": [name for name in left_out if name not in references],
        }
        if is_filled:
            code.comment("A missing value takes the training mean or commonest category.")
            code.use("sklearn.impute", "SimpleImputer")
        parts = [self._write_group(name, own, is_filled) for name, own in groups.items() if own]
        code.use("sklearn.compose", "ColumnTransformer")
        coding = call("ColumnTransformer", parts, verbose_feature_names_out=False)
        code.write('coding = $coding\ncoding.set_output(transform="pandas")', coding=coding)

    def _write_group(self, name: str, fields: Any, is_filled: bool) -> tuple[str, Any, RawCode]:
        """Write one part of the ColumnTransformer, and give its entry."""
        code, chosen = self.code, RawCode(name)
        if name == "numbers":
            code.write("numbers = $fields", fields=fields)
            filling = call("SimpleImputer", strategy="mean")
            return name, filling if is_filled else "passthrough", chosen
        settings: dict[str, Any] = {"sparse_output": False}
        variable = "dummies" if name == "references" else "all_dummies"
        if name == "references":
            code.comment("Each of these has no dummy, so the others are compared with it.")
            settings["drop"], chosen = (
                RawCode("list(references.values())"),
                RawCode(f"list({name})"),
            )
        code.use("sklearn.preprocessing", "OneHotEncoder")
        encoder = call("OneHotEncoder", **settings)
        if is_filled:
            code.use("sklearn.pipeline", "make_pipeline")
            encoder = call(
                "make_pipeline", call("SimpleImputer", strategy="most_frequent"), encoder
            )
        code.write(f"{name} = $fields\n{variable} = $encoder", fields=fields, encoder=encoder)
        return variable, RawCode(variable), chosen

    def _write_function(self, has_constant: bool) -> None:
        code, columns = self.code, self.terms.columns
        fills = {v.name: self._fill(i) for i, v in self.variables.items() if self._gaps[i]}
        if fills:
            weighted = ", weighted as the rows are" * code.is_weighted
            code.comment(
                f"A missing value takes the training mean or commonest category{weighted}."
            )
            code.write("fills = $fills", fills=fills)
        if coded := {p.input for own in columns for p in own.parts if p.is_contrast}:
            names = listed(self.variables[index].name for index in sorted(coded))
            code.comment(f"The codes for {names} make each coefficient the contrast in its name.")
        terms = dict(zip(distinct(self.terms.names), map(self._term, columns), strict=True))
        code.write('def terms_of(rows):\n    """A column of numbers for each term."""')
        if fills:
            code.write_inside("rows = rows.fillna(fills)")
        shown = dict(list(terms.items())[not has_constant :])
        code.write_inside("terms = $terms", terms=shown)
        code.write_inside("return pd.DataFrame(terms, rows.index, dtype=float)")
        code.blank()

    def _fill(self, index: int) -> Any:
        variable, fill = self.variables[index], self.terms.fills[index]
        if variable.is_category:
            category = variable.categories[int(fill)]
            return int(category) if isinstance(category, bool) else category
        return fill if self.code.is_weighted else RawCode(f"train[{literal(variable.name)}].mean()")

    def _term(self, column: TermColumn) -> RawCode:
        parts, factors = column.parts, []
        is_huge = len(parts) > 1 and self._largest(parts) > MAX_WHOLE
        for _, run in groupby(parts, lambda part: part.input):
            part, *others = run
            variable = self.variables[part.input]
            text = f"rows[{literal(variable.name)}]"
            if part.codes is None:
                text += ".astype(float)" * is_huge + f" ** {1 + len(others)}" * bool(others)
            elif part.category is None:
                text = recoded(variable, (part.codes.round(12) + 0.0).tolist())
            else:
                text += f" == {literal(variable.categories[part.category])}"
                text = f"({text})" if len(parts) > 1 else text
            factors.append(text)
        return RawCode(" * ".join(factors) or "1")

    def _largest(self, parts: Sequence[CodedInput]) -> float:
        x = self.cases.x
        return float(np.prod([np.nanmax(np.abs(x[:, p.input])) for p in parts if p.codes is None]))
