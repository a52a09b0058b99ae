"""K-means and hierarchical clustering, written with scikit-learn."""

import numpy as np

from analytics.arrays import Floats
from analytics.methods.clusters.model import ClusterModel
from analytics.methods.clusters.space import nearest
from analytics.methods.counterparts.distances import UNWEIGHTED
from analytics.methods.counterparts.pipelines import write_coding
from analytics.pycode import NoCounterpart, Script, call

SCALERS = {"standardise": "StandardScaler", "range": "MinMaxScaler", "none": None}


def write_kmeans(code: Script, model: ClusterModel) -> None:
    _write_points(code, model)
    points = model.space.points(model.training.x)
    if (nearest(points, model.centres)[0] != model.labels).any():
        code.differs(
            "Chalkfit stopped while a few rows were still moving. This goes on to the end."
        )
    code.comment(
        "Where k-means ends depends on where it starts. These centres are from the best of Chalkfit's "
        "random starts. For starts of its own, delete init and set n_init=10."
    )
    code.use("sklearn.cluster", "KMeans")
    code.write("centres = $centres", centres=_centres(model).round(6))
    code.write("model = KMeans(n_clusters=$k, init=centres, n_init=1, tol=0)", k=model.clusters)
    weights = ", sample_weight=train[weight]" * code.is_weighted
    code.write(f"clusters = pd.Series(model.fit_predict(points{weights}) + 1, train.index)")
    _write_profiles(code, model)


def write_hierarchical(code: Script, model: ClusterModel, linkage: str) -> None:
    from scipy.cluster import hierarchy

    distance = model.space.distance
    if distance not in ("euclidean", "manhattan") or code.is_weighted:
        raise NoCounterpart(
            "scikit-learn's has no weights, and measures this distance otherwise, if at all."
        )
    if len(model.prototypes) < len(model.training):
        raise NoCounterpart(
            "There are too many rows to hold every pair's distance, so a sample is joined."
        )
    _write_points(code, model)
    tree = hierarchy.linkage(model.prototypes, linkage, distance.replace("manhattan", "cityblock"))
    theirs = hierarchy.cut_tree(tree, model.clusters)[:, 0]
    if len(set(zip(theirs, model.labels, strict=True))) > model.clusters:
        code.differs("Some pairs are equally close, and scikit-learn joins them in another order.")
    code.use("sklearn.cluster", "AgglomerativeClustering")
    joining = call("AgglomerativeClustering", model.clusters, metric=distance, linkage=linkage)
    code.write(
        """
        model = $joining
        found = pd.Series(model.fit_predict(points), train.index)
        clusters = found.map(found.value_counts().rank(ascending=False, method="first")).astype(int)
        """,
        joining=joining,
    )
    _write_profiles(code, model)


def _write_points(code: Script, model: ClusterModel) -> None:
    if model.space.recodes:
        raise NoCounterpart("An input has so many categories that the rarest count as one.")
    if code.is_weighted:
        code.differs(UNWEIGHTED)
    if not model.options.clusters:
        code.comment("Chalkfit chose the number of clusters that had the best silhouette.")
    size = 0.5 if model.space.distance == "manhattan" else 0.5**0.5
    write_coding(code, model, scaler=SCALERS[model.options.scaling], dummy_size=size)
    code.write("points = coding.fit_transform(train[inputs])")


def _centres(model: ClusterModel) -> Floats:
    """In the script's own columns: the numbers, and then each field's categories in sorted order."""
    space, inputs = model.space, model.inputs

    def place(index: int) -> tuple[object, ...]:
        own = space.design.columns[index]
        if own.category is None:
            return False, own.input
        return True, own.input, inputs[own.input].categories[own.category]

    order = sorted(range(len(space.design.columns)), key=place)
    return np.asarray(model.centres - space.zeros * space.multipliers)[:, order]


def _write_profiles(code: Script, model: ClusterModel) -> None:
    code.begin("Describe the clusters")
    code.write("print(clusters.value_counts().sort_index().to_string())")
    if not all(variable.is_category for variable in model.inputs):
        code.write("print(train[numbers].groupby(clusters).mean().T.round(3).to_string())")
    if any(variable.is_category for variable in model.inputs):
        code.write(
            """
            for name in categories:
                print(pd.crosstab(train[name], clusters, normalize="columns").round(3))
            """
        )
