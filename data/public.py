"""Real data sets, loaded from the libraries that ship them."""

from functools import partial

import pandas as pd

from data.catalogue import Sample


def from_scikit_learn(name: str, target: str, **settings: bool) -> pd.DataFrame:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True, **settings)
    values = bunch.target_names[bunch.target] if "target_names" in bunch else bunch.target
    return bunch.data.assign(**{target: values})


SAMPLES = (
    Sample(
        "iris",
        "Iris flowers",
        "150 flowers of three species.",
        partial(from_scikit_learn, "iris", "species"),
        "species",
        "Measured by Edgar Anderson and published by R. A. Fisher (1936); from scikit-learn.",
    ),
    Sample(
        "tumours",
        "Breast tumours",
        "569 biopsies, benign or malignant.",
        partial(from_scikit_learn, "breast_cancer", "diagnosis"),
        "diagnosis",
        "Wolberg, Street and Mangasarian, University of Wisconsin (1995); from scikit-learn.",
    ),
    Sample(
        "diabetes",
        "Diabetes",
        "442 patients and how far their illness advanced in a year.",
        partial(from_scikit_learn, "diabetes", "progression", scaled=False),
        "progression",
        "Efron, Hastie, Johnstone and Tibshirani (2004); from scikit-learn.",
    ),
)
