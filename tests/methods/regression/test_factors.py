"""Components and factors against PSPP (reference/reference.sps), R (reference.R) and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.multivariate.factor_rotation import rotate_factors

from analytics import InputError, Partition, fit
from analytics.methods.factors.extraction import random_eigenvalues
from analytics.teaching.textbook.discover import pca as textbook

INPUTS = list("abcdef")


def analyse(rows, **options):
    return fit("pca", rows, inputs=INPUTS, **options)


def printed(ours, theirs, atol=6e-6):
    """PSPP prints five places."""
    np.testing.assert_allclose(np.asarray(ours).T, theirs, atol=atol, rtol=0)


@pytest.mark.parametrize("seed", range(4))
def test_components_and_varimax_are_the_textbook_s(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(150, 3)) @ random.normal(size=(3, 6)) + random.normal(size=(150, 6))
    frame, z = pd.DataFrame(x, columns=INPUTS), textbook.standardise(x)
    eigenvalues, w = textbook.components(z)
    w = w * np.sign(w.sum(axis=0))  # a sign is arbitrary, and ours makes the loadings' sum positive
    loadings = textbook.loadings(eigenvalues, w)[:, :3]

    model = analyse(frame, components=3)
    np.testing.assert_allclose(model.eigenvalues, eigenvalues, rtol=1e-10)
    np.testing.assert_allclose(model.tables["Unrotated loadings"], loadings, atol=1e-10)
    scores = textbook.standardise(z @ w[:, :3])
    np.testing.assert_allclose(model.predict(frame), scores, atol=1e-10)

    *_, rotated = textbook.varimax(loadings)
    rotated = (rotated * np.sign(rotated.sum(axis=0)))[:, np.argsort(-(rotated**2).sum(axis=0))]
    ours = analyse(frame, components=3, rotation="varimax").tables["Rotated loadings"]
    np.testing.assert_allclose(ours, rotated, atol=1e-7)


def test_components_agree_with_r_and_pspp(rows, agrees):
    model = analyse(rows)
    tables = model.tables
    agrees("scores", model.predict(rows.head(4)))
    printed(tables["KMO and Bartlett's test"].iloc[0, :3], [0.77695, 910.67988, 15])
    printed(
        tables["Sampling adequacy"]["KMO"], [0.74403, 0.72971, 0.85918, 0.77400, 0.76762, 0.80077]
    )
    printed(
        tables["Unrotated loadings"],
        [
            [0.72856, 0.72003, 0.80278, 0.79303, 0.77688, 0.57473],
            [-0.52829, -0.55511, -0.30677, 0.39945, 0.43879, 0.64933],
        ],
    )


def test_varimax_agrees_with_pspp(rows):
    model = analyse(rows, rotation="varimax")
    tables = model.tables
    printed(tables["Rotated loadings"].loc[["a", "f"]].T, [[0.89275, 0.11355], [-0.02546, 0.86677]])
    printed(tables["Total variance explained"]["Rotated"][:2], [2.41247, 2.29905])
    printed(tables["Communalities"]["Extraction"][:3], [0.80989, 0.82658, 0.73857])
    np.testing.assert_allclose(model.predict(rows).cov(), np.eye(2), atol=1e-9)


def test_promax_agrees_with_pspp(rows):
    model = analyse(rows, rotation="promax")
    tables = model.tables
    printed(tables["Pattern matrix"].loc[["a", "f"]].T, [[0.92264, -0.06441], [-0.21377, 0.92624]])
    printed(tables["Structure matrix"].loc[["a", "f"]].T, [[0.89797, 0.28897], [0.14098, 0.84437]])
    printed(tables["Correlations of the axes"], [[1, 0.38300], [0.38300, 1]])
    np.testing.assert_allclose(model.predict(rows).corr(), tables["Correlations of the axes"])
    shown = tables["Sorted loadings"]
    assert list(shown.index) == list("bacfed")
    assert list(shown.notna().sum(axis=1)) == [1] * 6


@pytest.mark.parametrize(
    ("options", "criterion"),
    [
        ({"rotation": "quartimax"}, ("oblimin", 0, "orthogonal")),
        ({"rotation": "equamax"}, ("oblimin", 3 / 2, "orthogonal")),
        ({"rotation": "oblimin", "delta": -1}, ("oblimin", -1, "oblique")),
    ],
)
def test_other_rotations_agree_with_statsmodels(rows, options, criterion):
    tables = analyse(rows, components=3, **options).tables
    ours = tables.get("Pattern matrix", tables.get("Rotated loadings"))
    unrotated = tables["Unrotated loadings"].to_numpy()
    lengths = np.linalg.norm(unrotated, axis=1, keepdims=True)
    theirs = rotate_factors(unrotated / lengths, *criterion)[0] * lengths
    np.testing.assert_allclose(np.sort(abs(ours)), np.sort(abs(theirs)), atol=1e-4)


def test_varimax_turns_two_fields_although_it_starts_on_a_level_spot(rows):
    loadings = fit("pca", rows, inputs=["a", "d"], components=2, rotation="varimax").tables
    half = np.arcsin(rows.a.corr(rows.d)) / 2  # each field ends this far from its own axis
    np.testing.assert_allclose(loadings["Rotated loadings"].max(), [np.cos(half)] * 2)


def test_an_oblimin_that_folds_is_refused(rows):
    with pytest.raises(InputError, match="folded two axes"):
        fit("pca", rows, inputs=[*INPUTS, "y"], components=5, rotation="oblimin", delta=0.8)


def test_principal_axes_agree_with_pspp(rows):
    tables = analyse(rows, extraction="principal_axis").tables
    printed(
        tables["Communalities"],
        [
            [0.59773, 0.60876, 0.54588, 0.60798, 0.60491, 0.42188],
            [0.71247, 0.76343, 0.61413, 0.72917, 0.74491, 0.51381],
        ],
    )
    printed(tables["Total variance explained"]["Extracted"][:2], [2.94875, 1.12916])
    printed(tables["Unrotated loadings"].loc["a"], [0.70184, -0.46892])


def test_maximum_likelihood_agrees_with_r(rows, r, agrees):
    model = analyse(rows, extraction="maximum_likelihood")
    agrees("ml_scores", model.predict(rows.head(4)), atol=1e-5)
    rotated = analyse(rows, extraction="maximum_likelihood", rotation="varimax").tables[
        "Rotated loadings"
    ]
    np.testing.assert_allclose(
        np.sort(abs(rotated)), np.sort(abs(r["ml_varimax"].reshape(2, -1).T)), atol=1e-5
    )


def test_parallel_analysis_matches_real_random_tables(rows):
    tables = np.random.default_rng(0).normal(size=(1000, 6, 80))
    direct = np.quantile([np.linalg.eigvalsh(np.corrcoef(t))[::-1] for t in tables], 0.95, axis=0)
    np.testing.assert_allclose(random_eigenvalues(80, np.ones(6), 0), direct, rtol=0.05)
    assert len(analyse(rows, rule="parallel").titles) == 2


@pytest.mark.parametrize("extraction", ["principal_axis", "maximum_likelihood"])
def test_factoring_names_the_field_in_trouble(rows, extraction):
    stopped = analyse(rows, extraction=extraction, max_iterations=1)
    texts = [notice.text for notice in stopped.notices]
    assert any("did not converge" in text and "communality of" in text for text in texts)
    hub = rows.assign(hub=rows.b / rows.b.std() + rows.f / rows.f.std() + rows.w / 5)
    model = fit("pca", hub, inputs=["b", "f", "hub"], extraction=extraction, components=1)
    assert any("Heywood" in notice.text and "hub" in notice.text for notice in model.notices)
    with pytest.raises(InputError, match="a and b"):
        analyse(rows.assign(b=2 * rows.a), extraction=extraction)


def test_the_scores_step_learns_from_training_rows_and_replaces_its_fields(rows):
    frame = rows.assign(part=np.where(rows.index < 200, "train", "test"))
    model = fit(
        "linear",
        frame[[*INPUTS, "y", "part"]],
        "y",
        partition=Partition(mode="field", field="part"),
        recipe=[{"step": "factor_scores"}],
    )
    assert model.training.names == ["score_1", "score_2"]
    np.testing.assert_allclose(model.test.x, analyse(rows.head(200)).predict(rows.tail(100)))
