"""Components and factors for "Show the code", with scikit-learn's PCA and statsmodels' Factor."""

import warnings
from typing import Any

import numpy as np

from analytics.arrays import Floats
from analytics.methods.equations.counterpart import distinct, recoded
from analytics.methods.factors.extraction import TOLERANCE
from analytics.methods.factors.model import FactorSolution
from analytics.methods.factors.rotation import orthomax
from analytics.methods.terms.terms import CodedInput
from analytics.pycode import RawCode, Script, call, literal

PRECISE = {"tol": 1e-6, "max_tries": 2_000}
AGREEMENT = 1e-5  # between loadings


def write_factors(code: Script, model: FactorSolution) -> None:
    _standardise(code, model)
    code.begin(f"Extract the {model.noun}s")
    _extract(code, model)
    if model.rotated:
        code.begin(f"Rotate them: {model.method.rotation}")
        _rotate(code, model)
    code.begin("Read the loadings, and score the rows")
    _report(code, model)


def _standardise(code: Script, model: FactorSolution) -> None:
    """Defines `Z`, the standard scores, and `correlations`."""
    has_gaps, parts = any(model.training.has_missing), model.standardiser.parts
    if has_gaps and not model.method.impute:
        code.comment("Only complete rows train.")
        code.write("train = train.dropna(subset=inputs)")
    columns = dict(zip(distinct(model.names), (_column(model, own) for own in parts), strict=True))
    if columns == {name: f"train[{literal(name)}]" for name in model.fields_used}:
        code.write("X = train[inputs].astype(float)")
    else:
        code.comment(
            "Ratings enter as their codes or ranks, and other categories as dummies. A field that "
            "never varies is left out."
        )
        code.write("columns = $columns\nX = pd.DataFrame(columns, dtype=float)", columns=columns)
    is_filled = has_gaps and model.method.impute
    if not code.is_weighted:
        if is_filled:
            code.write("X = X.fillna(X.mean())")
        code.write("spreads = X.std()\nZ = (X - X.mean()) / spreads\ncorrelations = X.corr()")
        return
    code.use("statsmodels.stats.weightstats", "DescrStatsW")
    if is_filled:
        code.write("X = X.fillna(train[weight] @ X.fillna(0) / (train[weight] @ X.notna()))")
    code.write(
        """
        moments = DescrStatsW(X, train[weight], ddof=1)
        spreads = pd.Series(moments.std, X.columns)
        Z = (X - moments.mean) / spreads
        correlations = pd.DataFrame(moments.corrcoef, X.columns, X.columns)
        """
    )


def _column(model: FactorSolution, part: CodedInput) -> RawCode:
    variable = model.inputs[part.input]
    column = f"train[{literal(variable.name)}]"
    if part.codes is None or part.codes.tolist() == list(variable.categories):
        return RawCode(column)
    if part.name != variable.name and not model.cases.has_missing[part.input]:
        return RawCode(f"{column} == {literal(variable.categories[part.codes.argmax()])}")
    return recoded(variable, part.codes.astype(int).tolist(), "train")


def _extract(code: Script, model: FactorSolution) -> None:
    """Defines `kept`, `eigenvalues` and the unrotated `loadings`, in the units of the analysis."""
    method, kept, is_raw = model.method, len(model.titles), _uses_covariances(model)
    if not method.components:
        times = f"{method.min_eigenvalue:g} times " * (method.min_eigenvalue != 1)
        rule = f"whose eigenvalues are above {times}the average"
        if method.rule == "parallel":
            rule = "whose eigenvalues beat 95 in 100 random tables (parallel analysis)"
        code.comment(f"The page kept those {rule}, and at least one.")
    wanted = model.extraction.loadings.shape[1]
    code.write("kept = $kept", kept=wanted)
    matrix = "covariances" if is_raw else "correlations"
    if model.noun == "component" and not code.is_weighted:
        code.use("sklearn.decomposition", "PCA")
        code.write(
            f"""
            pca = PCA().fit({"X" if is_raw else "Z"})
            eigenvalues = pca.explained_variance_
            loadings = pca.components_[:kept].T * np.sqrt(eigenvalues[:kept])
            """
        )
    else:
        if is_raw:
            code.write("covariances = correlations * np.outer(spreads, spreads)")
        if model.noun == "factor":
            code.write(f"eigenvalues = np.linalg.eigvalsh({matrix})[::-1]")
            _factor(code, model, matrix)
        else:
            code.comment("scikit-learn's PCA takes no weights, but components are eigenvectors.")
            code.write(
                f"""
                values, vectors = np.linalg.eigh({matrix})
                eigenvalues, vectors = values[::-1], vectors[:, ::-1]
                loadings = vectors[:, :kept] * np.sqrt(eigenvalues[:kept])
                """
            )
    if kept < wanted:
        code.write("kept = $kept  # the others explain nothing", kept=kept)
        code.write("loadings = loadings[:, :kept]")
    leading = model.eigenvalues[: kept + 1]
    if model.noun == "component" and (-np.diff(leading) < 1e-9 * leading[0]).any():
        code.differs("Some eigenvalues are equal, so their axes may lie otherwise than the page's.")
    code.write(
        """
        shares = eigenvalues / eigenvalues.sum()
        variance = {"Eigenvalue": eigenvalues, "Share": shares, "Cumulative": shares.cumsum()}
        print(pd.DataFrame(variance, range(1, len(shares) + 1)).round(3).to_string())
        """
    )


def _factor(code: Script, model: FactorSolution, matrix: str) -> None:
    iterations = model.extraction.iterations
    kind, settings = "pa", dict[str, Any](maxiter=iterations, tol=1e-12)
    if model.method.extraction == "maximum_likelihood":
        kind, settings = "ml", {"rng": 0}
    agrees = matrix == "correlations" and _factor_agrees(model, kind, settings)
    if kind == "pa":
        code.comment(
            f"The page repeats until no communality moves by {TOLERANCE}, as SPSS does, or the "
            f"iterations run out. It took {iterations}."
        )
    elif not agrees:
        code.differs(
            "statsmodels' search ends at other loadings than the page's. That happens when the "
            "factors claim nearly all of a field's variance, or the likelihood has several peaks."
        )
    if agrees or kind == "ml":
        code.use("statsmodels.multivariate.factor", "Factor")
        fit = call("Factor", n_factor=RawCode("kept"), corr=RawCode(matrix), method=kind)
        search = call("model.fit", **settings)
        code.write("model = $fit\nloadings = $search.loadings", fit=fit, search=search)
        code.write("loadings = np.asarray(loadings)")
        return
    code.comment("statsmodels' Factor takes no covariances, and lets a communality pass 1.")
    code.write(
        f"""
        reduced, variances = {matrix}.to_numpy(copy=True), np.diag({matrix})
        communalities = 1 - 1 / np.diag(np.linalg.inv(correlations))
        for _ in range($iterations):
            np.fill_diagonal(reduced, communalities.clip(max=1) * variances)
            values, vectors = np.linalg.eigh(reduced)
            loadings = (vectors * np.sqrt(values.clip(min=0)))[:, ::-1][:, :kept]
            communalities = (loadings**2).sum(axis=1) / variances
        loadings = loadings / np.sqrt(communalities.clip(min=1))[:, None]
        """,
        iterations=iterations,
    )


def _factor_agrees(model: FactorSolution, kind: str, settings: dict[str, Any]) -> bool:
    from statsmodels.multivariate.factor import Factor

    wanted = model.extraction.loadings.shape[1]
    with warnings.catch_warnings(action="ignore"):
        found = Factor(n_factor=wanted, corr=model.correlations, method=kind).fit(**settings)
    loadings, expected = np.asarray(found.loadings), model.loadings
    return loadings.shape == expected.shape and bool(
        np.abs(np.abs(loadings) - np.abs(expected)).max() < AGREEMENT
    )


def _rotate(code: Script, model: FactorSolution) -> None:
    """Defines `axes`, a column for each new axis."""
    method, (fields, kept) = model.method, model.loadings.shape
    code.use("statsmodels.multivariate.factor_rotation", "rotate_factors")
    lengths = np.linalg.norm(model.loadings, axis=1, keepdims=True)
    code.write("lengths = np.linalg.norm(loadings, axis=1, keepdims=True)")
    if method.kaiser:
        code.write("scaled = loadings / lengths  # Kaiser normalisation")
    else:
        code.write("scaled = loadings / lengths.max()")
    criterion: tuple[Any, ...] = ("quartimax",) if method.rotation == "quartimax" else ("varimax",)
    gamma = {"quartimax": 0, "equamax": kept / 2}.get(method.rotation, 1)
    if method.rotation == "equamax":
        code.comment("Equamax is the Crawford-Ferguson rotation with this kappa.")
        criterion = ("CF", gamma / fields, "orthogonal")
    scaled = model.loadings / (lengths.clip(1e-300) if method.kaiser else lengths.max())
    is_sound = model.axes.converged and lengths.min() > 1e-9 * lengths.max()
    if not (is_sound and _rotation_agrees(scaled, criterion, gamma)):
        code.differs("statsmodels' search for the best rotation may end at other axes.")
    rotation = call("rotate_factors", RawCode("scaled"), *criterion, **PRECISE)
    code.write("simple, axes = $rotation", rotation=rotation)
    if method.rotation == "oblimin":
        oblique = RawCode("scaled"), "oblimin", method.delta, "oblique"
        rotation = call("rotate_factors", *oblique, T=RawCode("axes"), **PRECISE)
        code.write("simple, axes = $rotation", rotation=rotation)
    if method.rotation == "promax":
        code.comment("Promax leans the axes towards a power of the varimax loadings.")
        code.write(
            """
            ideal = np.sign(simple) * np.abs(simple) ** $kappa
            axes = np.linalg.inv(np.linalg.lstsq(loadings, ideal)[0]).T
            axes = axes / np.linalg.norm(axes, axis=0)
            """,
            kappa=method.kappa,
        )
    code.write("axes = axes[:, np.argsort(-((loadings @ axes) ** 2).sum(axis=0))]  # largest first")
    sizes = ((model.loadings @ model.axes.directions) ** 2).sum(axis=0)
    if (-np.diff(sizes) < AGREEMENT * sizes[0]).any():
        code.differs("Some axes explain the same amount, so they may come in another order.")


def _rotation_agrees(scaled: Floats, criterion: tuple[Any, ...], gamma: float) -> bool:
    """Whether statsmodels finds the page's right-angled axes, in whatever order and sign."""
    from statsmodels.multivariate.factor_rotation import rotate_factors

    with warnings.catch_warnings(action="ignore"):
        found = rotate_factors(scaled, *criterion, **PRECISE)[1]
    cosines = np.abs(found.T @ orthomax(scaled, gamma).directions)
    return bool(np.abs(cosines - cosines.round()).max() < AGREEMENT)


def _report(code: Script, model: FactorSolution) -> None:
    is_raw, is_oblique = _uses_covariances(model), model.method.rotation in ("oblimin", "promax")
    code.write(
        f"""
        figures = {{"Variance explained": (loadings**2).sum() / eigenvalues.sum()}}
        titles = [f"{model.noun.capitalize()} {{k + 1}}" for k in range(kept)]
        """
    )
    pattern = "loadings"
    if model.rotated:
        pattern += " @ np.linalg.inv(axes).T" if is_oblique else " @ axes"
    code.write(f"pattern = pd.DataFrame({pattern}, X.columns, titles)")
    code.comment(
        "An axis may point either way. Each is turned so that its loadings add up above 0."
    )
    page = model.axes.pattern(model.loadings)
    if (np.abs(page.sum(axis=0)) < 1e-6 * np.abs(page).sum(axis=0)).any():
        code.write("nudges = 1 + 1e-7 / X.columns.to_series().rank()  # a tie goes by name")
        code.write("signs = np.sign(nudges @ pattern)")
    else:
        code.write("signs = np.sign(pattern.sum())")
    code.write("pattern = pattern * signs")
    if is_raw:
        code.write("pattern = pattern.div(spreads, axis=0)  # as for standardised fields")
    code.write(
        f"""
        communalities = (loadings**2).sum(axis=1){" / spreads**2" * is_raw}
        print(pattern.assign(Communality=communalities).round(3).to_string())
        """
    )
    if model.noun == "component":
        weights = "loadings / eigenvalues[:kept]"
        standard = "(Z * spreads)" if is_raw else "Z"
    else:
        code.comment("Factors can only be estimated, here by regression on the fields.")
        standard, unit = "Z", " / spreads.to_numpy()[:, None]" * is_raw
        weights = f"np.linalg.solve(correlations, loadings{unit})"
    code.write(
        f"""
        weights = {weights}
        scores = ({standard} @ weights{" @ axes" * model.rotated}).set_axis(titles, axis=1) * signs
        print(scores.head())
        """
    )
    if not model.redundant_fields():
        code.comment("KMO compares the fields' correlations with their partial correlations.")
        code.write(
            """
            inverse = np.linalg.inv(correlations)
            partials = inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
            plain, partial = ((np.triu(table, 1) ** 2).sum() for table in (correlations, partials))
            figures["KMO"] = plain / (plain + partial)
            """
        )
    code.write("print(pd.Series(figures).round(3).to_string())")


def _uses_covariances(model: FactorSolution) -> bool:
    return bool((model.scales != 1).any())
