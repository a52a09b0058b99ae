from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.naive_bayes import CategoricalNB

from analytics import InputError, fit
from analytics.compose.example import INPUTS, example_frame
from analytics.dataset.dataset import as_dataset
from analytics.methods.bayes import independence, inference
from analytics.methods.bayes.probes import Evidence, Multiplication
from analytics.teaching.textbook.predict import naive_bayes as textbook

FRAME = example_frame(400)


def known_network(rows=8_000, seed=0):
    """grandparent -> p1 -> y <- p2;  y -> c1 <- spouse;  y -> c2 -> grandchild;  p2 -> sibling"""
    random = np.random.default_rng(seed)

    def node(*parents):
        log_odds = sum(2.4 * (parent - 0.5) for parent in parents)
        return (log_odds + random.logistic(size=rows) > 0) * 1

    grandparent, p2, spouse, noise = node(), node(), node(), node()
    p1 = node(grandparent)
    y = node(p1, p2)
    c2 = node(y)
    columns = {"grandparent": grandparent, "p1": p1, "p2": p2, "spouse": spouse, "noise": noise}
    columns |= {"c1": node(y, spouse), "c2": c2, "grandchild": node(c2), "sibling": node(p2)}
    return pd.DataFrame(columns | {"y": y})


NETWORK = known_network()


def test_tan_matches_bnlearn():
    # d[] <- lapply(d, factor); net <- tree.bayes(d, "y", root = "c2"); arcs(net)
    # attr(predict(bn.fit(net, d, method = "mle"), d[1:6, ], prob = TRUE), "prob")["1", ]
    model = fit("bayes_net", NETWORK, "y", smoothing=0)
    between = {f"{parent}>{child}" for parent, child in model.arrows if parent != "y"}
    assert between == {"grandparent>p1", "grandchild>grandparent", "p1>p2", "p2>sibling",
                       "c1>spouse", "sibling>noise", "grandchild>c1", "c2>grandchild"}  # fmt: skip
    expected = [0.6201151175, 0.9939340287, 0.1476065509, 0.0472232506, 0.9850327210, 0.8773228446]
    assert model.predict(NETWORK.head(6)).p_1.tolist() == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("seed", "smoothing"), [(0, 0), (1, 1), (2, 2.5)])
def test_naive_bayes_is_the_textbook_s(seed, smoothing):
    random = np.random.default_rng(seed)
    y, letters = random.integers(3, size=300), np.array(list("abcde"))
    x = (
        y[:, None] * random.integers(2, size=(300, 4)) + random.integers(5, size=(300, 4)) ** 2
    ) % 5
    frame = pd.DataFrame(letters[x], columns=list("pqrs"))
    model = fit("naive_bayes", frame.assign(y=letters[y]), "y", smoothing=smoothing)
    missing = random.random(x.shape) < 0.2
    ours = model.predict(frame.mask(missing)).filter(like="p_").to_numpy()

    prior = textbook.prior(y, smoothing)
    tables = [textbook.likelihoods(values, y, smoothing) for values in x.T]
    for row, evidence in zip(ours, np.where(missing, None, x), strict=True):
        *_, expected = textbook.posteriors(prior, tables, evidence)
        np.testing.assert_allclose(row, expected, atol=1e-12)


def test_naive_bayes_matches_scikit_learn():
    x, shares = (
        NETWORK.head(200).drop(columns="y"),
        (NETWORK.y[:200].value_counts().sort_index() + 2) / 204,
    )
    peer = CategoricalNB(alpha=2, class_prior=shares.to_numpy()).fit(x, NETWORK.y[:200])
    predicted = fit("naive_bayes", NETWORK.head(200), "y").predict(x)
    assert predicted.filter(like="p_").to_numpy() == pytest.approx(peer.predict_proba(x))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("test", ["likelihood_ratio", "pearson"])
def test_recovers_a_known_markov_blanket(test, seed):
    model = fit("bayes_net", known_network(seed=seed), "y", structure="markov_blanket", test=test)
    assert set(model.arrows) == {
        ("p1", "y"),
        ("p2", "y"),
        ("y", "c1"),
        ("y", "c2"),
        ("spouse", "c1"),
    }


def test_conditioning_preselection_and_kept_fields():
    def used(**options):
        model = fit("bayes_net", NETWORK, "y", **options)
        return set(map(model.node_name, model.parents)) - {"y"}

    assert {"grandparent", "sibling"} < used(structure="markov_blanket", conditioning=0)
    assert "noise" in used(structure="markov_blanket", keep=["noise"])
    assert used(preselect=True, most_inputs=4) == {"p1", "p2", "c1", "c2"}
    assert len(kept := used(preselect=True, most_inputs=2, keep=["noise"])) == 2
    assert "noise" in kept
    with pytest.raises(InputError, match="absent"):
        used(keep=["absent"])


@pytest.mark.parametrize("pearson", [False, True])
def test_independence_tests_match_scipy(pearson):
    model = fit("naive_bayes", FRAME, "plan", ["region"])
    table = pd.crosstab(FRAME.region, FRAME.plan)
    peer = chi2_contingency(table, lambda_="pearson" if pearson else "log-likelihood")
    result = independence.IndependenceTests(model.tally, pearson, 0.01, 0).result(0, 1)
    assert result == pytest.approx((peer.statistic, peer.dof, peer.pvalue))


@pytest.mark.parametrize("structure", ["naive", "tan", "markov_blanket"])
@pytest.mark.parametrize("room", [inference.MAX_CELLS, 300])
def test_missing_inputs_are_summed_out(structure, room, monkeypatch):
    monkeypatch.setattr(inference, "MAX_CELLS", room)
    model = fit("bayes_net", NETWORK, "y", structure=structure)
    worlds = np.array(list(product((0, 1), repeat=10)))
    joint = np.prod(
        [table[*worlds.T[list(family)]] for family, table in model.probabilities.items()], axis=0
    )
    x = model.training.x[:40].copy()
    x[np.random.default_rng(0).random(x.shape) < np.linspace(0, 1, 40)[:, None]] = np.nan
    for row, estimate in zip(x, model.estimate(x), strict=True):
        fits = ((worlds[:, :-1] == row) | np.isnan(row)).all(axis=1)
        totals = np.bincount(worlds[fits, -1], joint[fits])
        assert estimate == pytest.approx(totals / totals.sum())


def test_hundreds_of_inputs_do_not_underflow():
    random = np.random.default_rng(0)
    y = np.arange(200) % 2
    frame = pd.DataFrame(random.normal(y[:, None], size=(200, 400))).assign(y=y)
    assert (fit("naive_bayes", frame, "y", bins=20).predict(frame).prediction == y).all()


def test_smoothing_rescues_an_unseen_pattern():
    frame = pd.DataFrame({"a": list("uuuv"), "b": list("sssw"), "y": [0, 0, 0, 1]})
    new = pd.DataFrame({"a": ["u"], "b": ["w"]})
    assert fit("naive_bayes", frame, "y", smoothing=0).predict(new).p_1[0] == 0.25
    zero, one = 4 / 6 * 4 / 5 * 1 / 5, 2 / 6 * 1 / 3 * 2 / 3
    smoothed = fit("naive_bayes", frame, "y", smoothing=1)
    assert smoothed.predict(new).p_1[0] == pytest.approx(one / (zero + one))
    assert smoothed.tables["Nodes"]["Empty cells"].to_dict() == {"y": 0, "a": 2, "b": 2}


def test_binning():
    x = np.arange(100.0) ** 2

    def sizes(x, **options):
        frame = pd.DataFrame({"x": x, "y": (np.arange(100) >= 50) * 1})
        return fit("naive_bayes", frame, "y", ["x"], **options).tally.table([0]).tolist()

    assert sizes(x) == [20] * 5
    assert sizes(x, binning="equal_width") == np.histogram(x, 5)[0].tolist()
    assert sizes(x, binning="supervised") == [50, 50]
    assert sizes(x.clip(59**2)) == [60, 10, 10, 10, 10]
    assert sizes(np.repeat([0, 1, 2], [90, 8, 2])) == [90, 8, 2]


@pytest.mark.parametrize("binning", ["equal_counts", "equal_width", "supervised"])
def test_weights_count_as_repeated_rows(binning):
    frame = FRAME.assign(w=1 + FRAME.index % 3)
    weighted = fit("bayes_net", frame, "plan", INPUTS, weight="w", binning=binning)
    repeated = fit(
        "bayes_net", frame.loc[frame.index.repeat(frame.w)], "plan", INPUTS, binning=binning
    )
    pd.testing.assert_frame_equal(weighted.predict(FRAME), repeated.predict(FRAME))


def test_evidence_explains_away():
    model = fit("bayes_net", NETWORK, "y", structure="markov_blanket")

    def belief(**evidence):
        return Evidence(evidence=evidence).answer(model, None)[1].series[1].y[1]

    assert belief(spouse="1") == pytest.approx(belief())
    assert belief(c1="1", spouse="1") < belief(c1="1") < belief(c1="1", spouse="0")
    assert belief(c1="1") == pytest.approx(NETWORK.y[NETWORK.c1 == 1].mean(), abs=0.01)
    with pytest.raises(InputError, match="age"):
        Evidence(evidence={"age": "old"}).answer(fit("bayes_net", FRAME, "left", INPUTS), None)


def test_the_multiplication_gives_the_prediction():
    model, row = fit("naive_bayes", FRAME, "plan", INPUTS), int(FRAME.income.isna().argmax())
    table = Multiplication(row=row + 1).answer(model, as_dataset(FRAME))[0].frame().to_numpy()
    assert table[:-2].prod(axis=0) == pytest.approx(table[-2])
    expected = model.predict(FRAME).filter(like="p_").iloc[row]
    assert table[-2] / table[-2].sum() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("structure", ["naive", "tan", "markov_blanket"])
def test_influence_is_the_move_when_one_input_is_summed_out(structure):
    model = fit("bayes_net", NETWORK.head(500), "y", structure=structure)
    x, moves = model.training.x, {}
    for node in model.parents.keys() - {model.tally.target}:
        hidden = np.where(np.arange(x.shape[1]) == node, np.nan, x)
        moves[model.node_name(node)] = np.abs(model.estimate(hidden) - model.estimate(x)).sum()
    expected = pd.Series(moves) / sum(moves.values())
    assert model.tables["Nodes"].Influence.dropna().to_dict() == pytest.approx(expected.to_dict())


def test_a_field_of_2000_categories_is_learned_and_is_no_parent():
    shop = np.arange(8_000) % 2_000
    frame = NETWORK[["p1", "p2"]].assign(shop=shop.astype(str), y=shop % 3 == 0)
    model = fit("bayes_net", frame, "y", ["p1", "p2", "shop"])
    assert (model.predict(frame).prediction == frame.y).all()
    assert [arrow for arrow in model.arrows if "shop" in arrow] == [("y", "shop")]
    assert model.tables["Nodes"].index[1] == "shop"
