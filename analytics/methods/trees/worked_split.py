"""The arithmetic behind a split, written out as a student would on paper."""

from collections.abc import Callable, Sequence
from math import exp

import numpy as np

from analytics.arrays import Floats
from analytics.base.report import Block, Table, Text
from analytics.base.variable import Variable
from analytics.methods.partitioning.significance import PEARSON, Test, significance
from analytics.stats import impurity
from analytics.words import number

Measure = Callable[[Floats], Floats]
Names = Sequence[str]


def improvement(
    names: Names, table: Floats, classes: Names, measure: Measure, root: float
) -> list[Block]:
    counts, lines, fall = _impurities(names, table, classes, measure)
    return [counts, _lines([*lines, _weighted(fall, table.sum(), root)])]


def gain(
    names: Names, table: Floats, classes: Names, weight: float, charge: float, ratio: bool
) -> list[Block]:
    counts, lines, bits = _impurities(names, table, classes, impurity.entropy)
    known, sizes = table.sum(), table.sum(axis=1)
    if weight - known > 1e-9 * weight:
        lines.append(
            f"Only known values count: {_ratio(known, weight)} × {bits:.3f} = {bits * known / weight:.3f}"
        )
        bits, sizes = bits * known / weight, np.append(sizes, weight - known)
    if ratio and (information := float(impurity.entropy(sizes))):
        net = f"({bits:.3f} − {charge:.3f} for the search)" if charge else f"{bits:.3f}"
        lines += [
            f"Split information = {_formula(sizes, impurity.entropy)} = {information:.3f}",
            f"Gain ratio = {net} / {information:.3f} = {(bits - charge) / information:.3f}",
        ]
    return [counts, _lines(lines)]


def twoing(names: Names, table: Floats, classes: Names, ordered: bool, root: float) -> list[Block]:
    (left, right), total = impurity.shares_of(table), table.sum()
    if ordered:
        left, right = left.cumsum()[:-1], right.cumsum()[:-1]
    differences = [f"|{a:.3f} − {b:.3f}|" for a, b in zip(left, right, strict=True)]
    distance = f"max({', '.join(differences)})" if ordered else f"({' + '.join(differences)}) / 2"
    score = float(impurity.twoing(table[0], table[1], ordered=ordered))
    sizes = " × ".join(_ratio(size, total) for size in table.sum(axis=1))
    lines = [f"Twoing = {sizes} × [{distance}]² = {score:.4f}", _weighted(score, total, root)]
    return [_counts(names, table, classes, {}), _lines(lines)]


def variance(names: Names, table: Floats, centre: float, scale: float, root: float) -> list[Block]:
    """`table` holds weights, sums and sums of squares about `centre`, all in units of `scale`."""
    rows, _, squares = _groups(table)
    variances = [
        value * scale * scale for value in (squares / np.where(rows > 0, rows, 1)).tolist()
    ]
    shares, before = impurity.shares_of(rows[:-1]).tolist(), variances[-1]
    after = sum(share * s2 for share, s2 in zip(shares, variances, strict=False))
    terms = (
        f"{_ratio(n, rows[-1])} × {number(s2)}" for n, s2 in zip(rows[:-1], variances, strict=False)
    )
    lines = [
        f"Variance after = {' + '.join(terms)} = {number(after)}",
        f"Fall = {number(before)} − {number(after)} = {number(before - after)}",
        _weighted(before - after, rows[-1], root),
    ]
    return [_means(names, table, centre, scale, "Variance", variances), _lines(lines)]


def anova(
    title: str, names: Names, table: Floats, centre: float, scale: float, test: Test, of: Variable
) -> list[Block]:
    squares = [value * scale * scale for value in _groups(table)[2].tolist()]
    within, total = sum(squares[:-1]), squares[-1]
    lines = [
        f"Within groups = {' + '.join(map(number, squares[:-1]))} = {number(within)}",
        f"Between groups = {number(total)} − {number(within)} = {number(total - within)}",
        f"F = ({number(total - within)} / {number(test.df)}) / ({number(within)} / "
        f"{number(test.df_within)}) = {number(test.statistic)}, p = {exp(test.log_p):.3g}",
    ]
    means = _means(names, table, centre, scale, "Sum of squares", squares)
    if of.calendar:
        means.rows = [
            [name, rows, of.text(mean), spread] for name, rows, mean, spread in means.rows
        ]
        means.note = "Sums of squares are in days."
    return [means, _lines(lines, title)]


def chi_square(names: Names, table: Floats, classes: Names, kind: int) -> list[Block]:
    test = significance(np.ascontiguousarray(table), kind)
    expected = np.outer(table.sum(axis=1), impurity.shares_of(table.sum(axis=0)))
    cells = np.column_stack([table[expected > 0], expected[expected > 0]]).tolist()
    if kind == PEARSON:
        formula = " + ".join(f"({number(o)} − {number(e)})²/{number(e)}" for o, e in cells)
    else:
        terms = (f"{number(o)} ln({number(o)}/{number(e)})" for o, e in cells if o)
        formula = f"2 × [{' + '.join(terms)}]"
    lines = [
        "Expected count = row total × column total / all rows",
        f"Chi-square = {formula} = {test.statistic:.3f}",
        f"df = {test.df:.0f}, p = {exp(test.log_p):.3g}",
    ]
    expected = np.vstack([expected, expected.sum(axis=0)])
    more = {f"Expected {label}": expected[:, k] for k, label in enumerate(classes)}
    return [_counts(names, table, classes, more), _lines(lines)]


def _impurities(
    names: Names, table: Floats, classes: Names, measure: Measure
) -> tuple[Table, list[str], float]:
    title, whole = "Entropy" if measure is impurity.entropy else "Gini impurity", table.sum(axis=0)
    before, each, sizes = float(measure(whole)), measure(table), table.sum(axis=1)
    after = float(impurity.shares_of(sizes) @ each)
    terms = (
        f"{_ratio(n, whole.sum())} × {value:.3f}" for n, value in zip(sizes, each, strict=True)
    )
    lines = [
        f"{title} before = {_formula(whole, measure)} = {before:.3f}",
        *(
            f"  where {name}: {_formula(row, measure)} = {value:.3f}"
            for name, row, value in zip(names, table, each, strict=True)
        ),
        f"{title} after = {' + '.join(terms)} = {after:.3f}",
        f"Gain = {before:.3f} − {after:.3f} = {before - after:.3f}"
        + " bits" * (title != "Gini impurity"),
    ]
    return _counts(names, table, classes, {title: np.append(each, before)}), lines, before - after


def _formula(counts: Floats, measure: Measure) -> str:
    shares = [_ratio(count, counts.sum()) for count in counts if count > 0]
    if measure is impurity.entropy:
        return " ".join(f"− {share} log₂({share})" for share in shares) or "0"
    return " ".join(["1", *(f"− ({share})²" for share in shares)]) if shares else "0"


def _ratio(part: float, whole: float) -> str:
    return f"{number(part)}/{number(whole)}"


def _weighted(fall: float, weight: float, root: float) -> str:
    return (
        f"Improvement = {_ratio(weight, root)} of the training rows × {number(fall)} = "
        f"{number(fall * float(weight / root))}"
    )


def _lines(lines: list[str], title: str = "Arithmetic") -> Text:
    return Text(title=title, text="\n".join(lines), code=True)


def _counts(names: Names, table: Floats, classes: Names, more: dict[str, Floats]) -> Table:
    counts = np.vstack([table, table.sum(axis=0)])
    figures = np.column_stack([counts, counts.sum(axis=1), *more.values()])
    return Table(
        title="Counts",
        columns=["Group", *classes, "Rows", *more],
        rows=[[name, *row] for name, row in zip([*names, "All"], figures, strict=True)],
        headers=1,
        formats={name: "number" for name in more if name in ("Entropy", "Gini impurity")},
        note="Training rows with a branch, weighted by any priors and costs that guide the split.",
    )


def _groups(table: Floats) -> tuple[Floats, Floats, Floats]:
    """Weights, means and sums of squared deviations: of each group, and last of them all."""
    rows, sums, squares = np.vstack([table, table.sum(axis=0)]).T
    means = sums / np.where(rows > 0, rows, 1)
    return rows, means, np.maximum(squares - sums * means, 0)


def _means(
    names: Names, table: Floats, centre: float, scale: float, title: str, spreads: list[float]
) -> Table:
    rows, means, _ = _groups(table)
    means = np.where(rows > 0, (means + centre) * scale, np.nan)
    return Table(
        title="Means",
        columns=["Group", "Rows", "Mean", title],
        rows=list(zip([*names, "All"], rows, means, spreads, strict=True)),
        headers=1,
    )
