"""What each exercise's answer should be on its lesson's sample, found without reading a report.

A figure comes from a library's own fit where the library has the same model, and otherwise from
our model's predictions. Each function takes the `Task` that its exercise asks the student to do.
"""

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lifelines.utils import concordance_index
from scipy import optimize, stats
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import Lasso
from sklearn.metrics import recall_score, roc_auc_score, silhouette_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from statsmodels.multivariate.cancorr import CanCorr

from analytics import fit
from analytics.compose.folds import folds_of
from analytics.compose.inspection.beeswarm import EXACT_ROWS
from analytics.compose.inspection.rows import InspectedRows
from analytics.teaching.textbook.discover import apriori

# Recorded from Chalkfit itself, since no library makes the same choices. These catch a change,
# and do not show that the answer is right.
RECORDED = {
    "bayes-nets/empty": 1,
    "evaluation/more-data": 0.1380,
    "evaluation/range": "3",
    "neighbours/best-k": "9",
    "trees/chaid": 19,
}
# The decision list's rules are recorded too, but the rows that they take are counted here.
SEGMENTS = (
    "17.9 < international_minutes <= 44.8 and tariff == 'Standard' and months_as_customer <= 22",
    "tariff == 'International' and months_as_customer <= 22 and international_minutes <= 9.3",
    "international_minutes > 9.3 and dropped_calls > 2",
    "international_minutes > 9.3 and tariff == 'Standard'",
    "tariff == 'International' and 22 < months_as_customer <= 37",
)
MEMBERS = {"cart": {}, "logistic": {"impute": True}, "gradient_boosting": {}}  # by default


def design(task, rows, inputs=None, drop_first=True):
    """The inputs of `rows`, with dummies for categories."""
    inputs = task.inputs if inputs is None else inputs
    return pd.get_dummies(rows[inputs], drop_first=drop_first, dtype=float).astype(float)


def accuracy(task, rows):
    return np.mean(
        task.model.predict(rows)["prediction"].astype(str) == rows[task.target].astype(str)
    )


def overfit(task):
    return accuracy(task, task.train) - accuracy(task, task.test)


def gain_on_guessing(task):
    commonest = task.train[task.target].mode()[0]
    return accuracy(task, task.test) - (task.test[task.target] == commonest).mean()


def auc(task, model=None):
    predicted, actual = (model or task.model).predict(task.test), task.test[task.target]
    return np.mean([roc_auc_score(actual == name, predicted[f"p_{name}"]) for name in set(actual)])


def sensitivities(actual, predicted):
    classes = sorted(set(actual))
    return pd.Series(recall_score(actual, predicted, labels=classes, average=None), classes)


def sensitivities_on_test(task):
    return sensitivities(task.test[task.target], task.model.predict(task.test)["prediction"])


def logistic_auc(task, train, test):
    x, later = design(task, train), design(task, test)
    means = x.mean()
    peer = sm.Logit(train[task.target] == "Yes", sm.add_constant(x.fillna(means))).fit(disp=0)
    scores = peer.predict(sm.add_constant(later.fillna(means)))
    return roc_auc_score(test[task.target] == "Yes", scores)


def logistic_auc_by_fold(task):
    folds = folds_of(task.run, task.data, 5)[task.train.index]
    return pd.Series(
        logistic_auc(task, task.train[folds != fold], task.train[folds == fold])
        for fold in range(5)
    )


def logistic_peer(task):
    is_yes = task.train[task.target].str.lower() == "yes"
    return sm.Logit(is_yes, sm.add_constant(design(task, task.train))).fit(disp=0)


def logistic_scores(task):
    return logistic_peer(task).predict(sm.add_constant(design(task, task.test)))


def sensitivity_gained(task):
    scores = logistic_scores(task)[task.test[task.target] == "Yes"]
    return (scores >= 0.2).mean() - (scores > 0.5).mean()


def forest_auc_by_fold(task):
    folds = folds_of(task.run, task.data, 5)[task.train.index]
    areas = []
    for fold in range(5):
        model = fit("random_forest", task.train[folds != fold], task.target, task.inputs)
        held_out = task.train[folds == fold]
        areas.append(roc_auc_score(held_out[task.target] == "Yes", model.predict(held_out).p_Yes))
    return np.mean(areas)


def refusals(task, *outcomes):
    return (logistic_scores(task) > 0.5)[task.test.default.isin(outcomes)]


def b_less_a(task, values):
    a, b = values.groupby(task.test.group).mean()
    return b - a


def log_odds_steps(task):
    """For an equation, a field's Shapley value is its terms' distance from their training means."""
    x = design(task, task.rows)
    terms = (x - x.loc[task.train.index].mean()) * logistic_peer(task).params.drop("const")
    return pd.DataFrame({name: terms.filter(regex=f"^{name}").sum(axis=1) for name in task.inputs})


def largest_step(task):
    name = log_odds_steps(task).iloc[6].abs().idxmax()
    return f"{name} = {task.rows[name][6]:g}"


def size_of_district(task):
    shown = InspectedRows.of(task.model, task.data, EXACT_ROWS).cases.ids
    return log_odds_steps(task).district[shown].abs().mean()


def most_influential(task):
    def probabilities(rows):
        return task.model.predict(rows).filter(regex="^p_")

    def shift(name):
        unknown = task.train.assign(**{name: task.train[name].where(task.train.index < 0)})
        return (probabilities(unknown) - probabilities(task.train)).abs().to_numpy().sum()

    return max(task.inputs, key=shift)


def kmeans(task, k):
    """The standardised rows, and scikit-learn's clusters of them."""
    numbers = task.rows[task.inputs].select_dtypes("number")
    dummies = pd.get_dummies(task.rows["channel"], dtype=float)
    points = np.hstack([stats.zscore(numbers), dummies / np.sqrt(2)])
    return points, KMeans(k, n_init=50, tol=0, random_state=0).fit(points)


def silhouette(task):
    points, peer = kmeans(task, 3)
    return silhouette_score(points, peer.labels_)


def manhattan_silhouette(task):
    points = kmeans(task, 1)[0]
    points[:, -2:] /= np.sqrt(2)  # so that the two channels are 1 apart
    peer = AgglomerativeClustering(4, metric="manhattan", linkage="average")
    return silhouette_score(points, peer.fit_predict(points), metric="manhattan")


def spread_explained(task, labels):
    points = pd.DataFrame(kmeans(task, 1)[0])
    within = points - points.groupby(np.asarray(labels)).transform("mean")
    return 1 - within.var().sum() / points.var().sum()


def cox(task):
    rows = task.train.dropna(subset=task.inputs)
    return sm.PHReg(
        rows["tenure"], design(task, rows), rows["churn"] == "yes", ties="breslow"
    ).fit()


def concordance(task):
    means = design(task, task.train.dropna(subset=task.inputs)).mean()
    risk = design(task, task.test).fillna(means) @ cox(task).params
    return concordance_index(task.test["tenure"], -risk, task.test["churn"] == "yes")


def ratio_with_largest_wald(peer, terms=slice(None)):
    b, z = (np.asarray(values)[terms].ravel() for values in (peer.params, peer.tvalues))
    return np.exp(b[np.abs(z).argmax()])


def first_segment(rows):
    return (rows.query(SEGMENTS[0])["churn"] == "Left").mean()


def significant_functions(task):
    """By Bartlett's test of the canonical correlations between the inputs and the classes."""
    x, y = design(task, task.train), design(task, task.train, [task.target])
    wilks = np.cumprod(1 - CanCorr(y, x).cancorr[::-1] ** 2)[::-1]
    chi_square = -(len(x) - 1 - (x.shape[1] + y.shape[1] + 1) / 2) * np.log(wilks)
    before = np.arange(len(wilks))
    return sum(stats.chi2.sf(chi_square, (x.shape[1] - before) * (y.shape[1] - before)) < 0.05)


def closest_to_first_function(task):
    x, y = design(task, task.train), task.train[task.target]
    x["score"] = LinearDiscriminantAnalysis().fit_transform(x, y)[:, 0]
    within = x - x.groupby(y).transform("mean")
    return within.corr()["score"].drop("score").abs().idxmax()


def worst_left_out(task):
    x, y = design(task, task.train).to_numpy(), task.train[task.target].to_numpy(str)
    peer = LinearDiscriminantAnalysis(priors=np.full(3, 1 / 3))
    return sensitivities(y, cross_val_predict(peer, x, y, cv=LeaveOneOut())).idxmin()


def members(task):
    return [task.with_method(key, **options).model for key, options in MEMBERS.items()]


def share_agreed(task):
    votes = pd.concat([model.predict(task.test)["prediction"] for model in members(task)], axis=1)
    return (votes.nunique(axis=1) == 1).mean()


def multinomial(task, inputs):
    x = sm.add_constant(design(task, task.train, inputs)) if inputs else np.ones(len(task.train))
    return sm.MNLogit(task.train[task.target].astype(str), x).fit(disp=0)


def most_missed(task):
    return min(task.inputs, key=lambda name: multinomial(task, [*{*task.inputs} - {name}]).llf)


def linear(task, inputs):
    x = sm.add_constant(design(task, task.train, inputs)) if inputs else np.ones(len(task.train))
    return sm.OLS(task.train[task.target], x).fit()


def forward_selection(task, regression):
    """Add the most significant input, by its likelihood ratio, for as long as p is under 0.05."""
    kept = []
    while others := [name for name in task.inputs if name not in kept]:
        before, p = regression(task, kept), {}
        for name in others:
            after = regression(task, [*kept, name])
            p[name] = stats.chi2.sf(2 * (after.llf - before.llf), after.df_model - before.df_model)
        if min(p.values()) >= 0.05:
            break
        kept.append(min(p, key=p.get))
    return kept


def lasso_terms(task):
    """By scikit-learn, at the strength that cross-validation chose."""
    rows = task.train.dropna(subset=[*task.inputs, task.target])
    x = pd.get_dummies(rows[list(task.inputs)], dtype=float)
    flags = [name for name in task.inputs if rows[name].nunique() == 2 and name not in x]
    x = x.drop(columns=[x.filter(like=f"{name}_").columns[0] for name in flags])
    lasso = Lasso(task.model.strength, tol=1e-12, max_iter=100_000)
    return np.count_nonzero(lasso.fit(StandardScaler().fit_transform(x), rows[task.target]).coef_)


def largest_beta(task):
    slopes = linear(task, task.inputs).params.drop("const")
    return (slopes * design(task, task.train).std()).abs().idxmax()


def furthest_above(task):
    predicted = linear(task, task.inputs).predict(sm.add_constant(design(task, task.rows)))
    return str((task.rows[task.target] - predicted).argmax() + 1)  # rows are numbered from 1


def standardised(task, peer):
    return make_pipeline(StandardScaler(), peer).fit(
        task.train[task.inputs], task.train[task.target]
    )


def one_neighbour_accuracy(task):
    peer = standardised(task, KNeighborsClassifier(1))
    return peer.score(task.train[task.inputs], task.train[task.target])


def linear_svm_auc(task):
    margins = standardised(task, SVC(kernel="linear")).decision_function(task.test[task.inputs])
    return roc_auc_score(task.test[task.target], margins)


def pca(task):
    return PCA().fit(stats.zscore(task.train[task.inputs], ddof=1))


def lowest_communality(task):
    variances, vectors = pca(task).explained_variance_, pca(task).components_
    return task.inputs[(variances[variances > 1] @ vectors[variances > 1] ** 2).argmin()]


def combined_forecast(task):
    """The three families' own forecasts, weighted by 1 over their mean squared errors."""
    families = ("smoothing", "none"), ("arima", "sqrt"), ("theta", "none")
    models = [fit(key, task.rows, task.target, transform=scale) for key, scale in families]
    errors = pd.DataFrame([task.rows[task.target] - model.one().fitted() for model in models])
    weights = 1 / (errors.dropna(axis=1) ** 2).mean(axis=1)
    return np.average([model.forecast(1)["forecast"].iloc[0] for model in models], weights=weights)


def mae_over_naive(task):
    values = task.rows[task.target].to_numpy()
    earlier = fit("auto_forecast", task.rows[:-12], task.target, holdout=0)
    forecast = earlier.forecast(12)["forecast"].to_numpy()
    return np.abs(values[-12:] - forecast).mean() / np.abs(values[-12:] - values[-24:-12]).mean()


def holt_alpha(task):
    """statsmodels keeps gamma below alpha, so SciPy goes on from its fit without that bound."""
    y = task.rows[task.target].to_numpy(float)
    found = sm.tsa.Holt(y, initialization_method="estimated").fit().params

    def errors(values):
        alpha, gamma, level, trend = values
        known = {"initialization_method": "known", "initial_level": level, "initial_trend": trend}
        return sm.tsa.Holt(y, **known).fit(alpha, gamma, optimized=False).resid

    names = ("smoothing_level", "smoothing_trend", "initial_level", "initial_trend")
    bounds = [0, 0, -np.inf, -np.inf], [1, 1, np.inf, np.inf]
    start = [found[name] for name in names]
    return optimize.least_squares(errors, start, bounds=bounds, x_scale="jac").x[0]


def first_word(task):
    words = CountVectorizer(stop_words=["and", "is", "my", "than", "the", "this", "was", "your"])
    counts = words.fit_transform(task.train.comment)
    tree = DecisionTreeClassifier(max_depth=1, random_state=0).fit(counts, task.train[task.target])
    best = counts[:, tree.tree_.feature[0]].toarray()
    # Words that always occur together tie, and the first in the alphabet wins.
    return f"comment: {words.get_feature_names_out()[(counts.toarray() == best).all(axis=0)][0]}"


def mean_recency(task):
    day = pd.Timestamp("2024-09-30")
    return (day - task.rows[task.rows.date <= day].groupby("customer_id").date.max()).dt.days.mean()


def first_split(task):
    x = design(task, task.train, drop_first=False)
    return x.columns[
        DecisionTreeClassifier(max_depth=1).fit(x, task.train[task.target]).tree_.feature[0]
    ]


def basket_flags(task):
    """The training and the held-out baskets, with a column for each item."""
    flags = pd.crosstab(task.rows["basket"], task.rows["item"]) > 0
    trains = flags.index.isin(task.rows["basket"].iloc[task.model.training.ids])
    return flags[trains], flags[~trains]


def basket_rules(task, support=0.02, confidence=0.5):
    train = basket_flags(task)[0]
    supports = apriori.apriori([set(train.columns[row]) for row in train.to_numpy()], support, 6)
    columns = ["antecedent", "consequent", "support", "confidence", "lift"]
    return pd.DataFrame(apriori.rules(supports, confidence), columns=columns)


def held_out_confidence(task):
    rules, test = basket_rules(task), basket_flags(task)[1]
    best = rules.loc[(rules.support - rules.support / rules.lift).idxmax()]
    return test[test[list(best.antecedent)].all(axis=1)][best.consequent].mean()


WORKED_OUT = {
    "baskets/count": lambda task: len(basket_rules(task, 0.01, 0.25)),
    "baskets/lift": lambda task: basket_rules(task).lift.max(),
    "baskets/commonest": lambda task: basket_flags(task)[0].mean().max(),
    "baskets/held-out": held_out_confidence,
    "auto-models/winner": lambda task: logistic_auc_by_fold(task).mean(),
    "auto-models/honest": lambda task: logistic_auc(task, task.train, task.test),
    # With Nadeau and Bengio's correction for five folds that share training rows.
    "auto-models/spread": lambda task: logistic_auc_by_fold(task).std() * np.sqrt(1 / 5 + 1 / 4),
    "bayes-nets/influence": most_influential,
    "bayes-nets/naive": lambda task: auc(task) - auc(task.with_method("naive_bayes")),
    "clusters/largest": lambda task: np.bincount(kmeans(task, 3)[1].labels_).max() / len(task.rows),
    "clusters/silhouette": silhouette,
    "clusters/distance": manhattan_silhouette,
    "clusters/more": lambda task: (
        spread_explained(task, task.model.predict(task.rows).iloc[:, 0])
        - spread_explained(task, kmeans(task, 3)[1].labels_)
    ),
    "cox/ratio": lambda task: ratio_with_largest_wald(cox(task)),
    "cox/significant": lambda task: sum(cox(task).pvalues < 0.05),
    "cox/concordance": concordance,
    "decision-list/first": lambda task: first_segment(task.train),
    "decision-list/shrink": lambda task: first_segment(task.train) - first_segment(task.test),
    "decision-list/remainder": lambda task: len(task.train.query(f"not ({' or '.join(SEGMENTS)})")),
    "discriminant/functions": significant_functions,
    "discriminant/structure": closest_to_first_function,
    "discriminant/weakest": worst_left_out,
    "evaluation/baseline": gain_on_guessing,
    "evaluation/folds": lambda task: logistic_auc_by_fold(task).mean(),
    "evaluation/cutoff": sensitivity_gained,
    "evaluation/calls": lambda task: 10 * logistic_scores(task).max() - 2,
    "evaluation/sealed": lambda task: auc(task) - forest_auc_by_fold(task),
    "evaluation/ks": lambda task: (
        stats.ks_2samp(*(rows.score for _, rows in task.rows.groupby("outcome"))).statistic
    ),
    "explaining/overall": lambda task: 1 - refusals(task, "no").mean(),
    "explaining/one-row": largest_step,
    "explaining/mistakes": lambda task: b_less_a(task, refusals(task, "no")),
    "explaining/proxy": lambda task: b_less_a(task, refusals(task, "no", "yes")),
    "explaining/stand-in": size_of_district,
    "explaining/neither": lambda task: ((task.test.default == "yes") - logistic_scores(task))[
        task.test.group == "B"
    ].mean(),
    "ensembles/agree": share_agreed,
    "ensembles/gain": lambda task: auc(task) - max(auc(task, model) for model in members(task)),
    "ensembles/forest": overfit,
    "logistic/effect": most_missed,
    "logistic/odds": lambda task: ratio_with_largest_wald(
        multinomial(task, task.inputs), slice(1, None)
    ),
    "logistic/stepwise": lambda task: len(forward_selection(task, multinomial)),
    "neighbours/one": one_neighbour_accuracy,
    "neighbours/bayes": lambda task: accuracy(task, task.test),
    "neural-nets/baseline": gain_on_guessing,
    "neural-nets/one-unit": auc,
    "neural-nets/weakest": lambda task: sensitivities_on_test(task).idxmin(),
    "pca/first": lambda task: pca(task).explained_variance_ratio_[0],
    "pca/keep": lambda task: sum(pca(task).explained_variance_ > 1),
    "pca/communality": lowest_communality,
    "prepare/gaps": lambda task: task.rows.isna().sum().idxmax(),
    "prepare/word-count": lambda task: task.rows.comment.str.count("slow").mean(),
    "prepare/word-split": first_word,
    "prepare/as-of": mean_recency,
    "prepare/impute": lambda task: len(task.train),
    "prepare/balance": lambda task: sensitivities_on_test(task)["Left"],  # the rarer class
    "regression/strongest": largest_beta,
    "regression/adjusted": lambda task: linear(task, task.inputs).rsquared_adj,
    "regression/worst": furthest_above,
    "regression/lasso": lasso_terms,
    "regression/stepwise": lambda task: len(forward_selection(task, linear)),
    "svm/support": lambda task: len(standardised(task, SVC())[-1].support_),
    "svm/linear": linear_svm_auc,
    "svm/overfit": overfit,  # we predict the likeliest class, and SVC by the margin's sign
    "time-series/next": combined_forecast,
    "time-series/naive": mae_over_naive,
    "time-series/holt": holt_alpha,
    "trees/first-split": first_split,
    "trees/baseline": gain_on_guessing,
    "trees/overfit": overfit,
}
