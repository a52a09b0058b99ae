"""Discriminant analysis for "Show the code": scikit-learn's functions, and Bayes' rule along them."""

from analytics.methods.discriminant.model import CanonicalModel
from analytics.methods.equations.counterpart import TermWriter, can_repeat, repeat_rows
from analytics.pycode import NoCounterpart, Script


def write_discriminant(code: Script, model: CanonicalModel, impute: bool, priors: str) -> None:
    terms, eigenvalues = TermWriter(code, model), model.eigenvalues
    if not len(eigenvalues) or eigenvalues[-1] <= 1e-15 * max(eigenvalues[0], 1):
        raise NoCounterpart("scikit-learn needs every function to separate the classes a little.")
    if code.is_weighted and not can_repeat(terms.cases, len(model.terms.columns)):
        raise NoCounterpart("scikit-learn's discriminant analysis takes no weights.")
    terms.choose_rows(impute)
    if code.is_weighted:
        repeat_rows(code)
    terms.write_matrices(has_constant=False)
    code.use("sklearn.discriminant_analysis", "LinearDiscriminantAnalysis")
    code.write(
        """
        y = train[target].map(classes.index)
        model = LinearDiscriminantAnalysis(tol=1e-9).set_output(transform="pandas").fit(X, y)
        titles = $titles
        scores = model.transform(X).set_axis(titles, axis=1)
        within = ((scores - scores.groupby(y).transform("mean")) ** 2).sum()
        eigenvalues = (scores**2).sum() / within - 1
        correlations = np.sqrt(eigenvalues / (1 + eigenvalues))
        print(pd.DataFrame({"Eigenvalue": eigenvalues, "Canonical correlation": correlations}))
        """,
        titles=[f"Function {k + 1}" for k in range(len(eigenvalues))],
    )
    code.begin("Scale the functions as SPSS does")
    code.comment(
        "Each gets a variance of 1 within classes, on n minus the number of classes, where "
        "scikit-learn divides by n. The last class goes on its positive side."
    )
    code.write(
        """
        signs = np.sign(scores[y == y.max()].mean())
        stretch = signs * np.sqrt((len(X) - len(classes)) / within)
        scores = scores * stretch
        test_scores = model.transform(X_test).set_axis(titles, axis=1) * stretch
        coefficients = pd.DataFrame(model.scalings_[:, : len(titles)], X.columns, titles) * stretch
        centroids = scores.groupby(y).mean().set_axis(classes)
        print(coefficients.to_string(), centroids.to_string(), sep="\\n\\n")
        """
    )
    code.begin("Classify by Bayes' rule")
    spread = "its own covariances" if model.separate else "the pooled covariances"
    code.comment(f"Each class is a normal distribution about its centroid, with {spread}.")
    code.use("scipy.special", "softmax")
    code.use("scipy.stats", "multivariate_normal")
    code.write(
        f"""
        logs = []
        for k in range(len(classes)):
            prior = {"1 / len(classes)" if priors == "equal" else "(y == k).mean()"}
            normal = multivariate_normal(centroids.iloc[k]{", scores[y == k].cov()" * model.separate})
            logs.append(np.log(prior) + normal.logpdf(test_scores))
        probabilities = pd.DataFrame(softmax(np.column_stack(logs), axis=1), test.index, classes)
        predicted = probabilities.idxmax(axis=1)
        """
    )
