"""The pictures of the lesson on Bayesian networks show what its words say."""

from itertools import product

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB

from analytics.methods.bayes.inference import posterior
from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.predict.bayes.learning import LearnTheTables
from analytics.teaching.plays.predict.bayes.networks import CAUSES, CLUES
from analytics.teaching.textbook.predict.bayes_net import beliefs
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def shown(title, **settings):
    [picture] = frames(step_play("bayes-nets", title, **settings))
    return picture


def chances(title, **settings):
    picture = shown(title, **settings)
    return {name: figure(picture, name) for name in picture.figures}


def test_a_complaint_turns_ten_percent_into_forty():
    assert chances("Bayes' rule")["Chance of quitting"] == 10
    picture = shown("Bayes' rule", complained="yes")
    assert figure(picture, "Chance of quitting") == 40
    assert picture.caption == "Of the 150 customers who complained, 60 quit."


@pytest.mark.parametrize(
    ("settings", "chance"),
    [({"prior": 0.02}, 11), ({"prior": 0.5}, 86), ({"of_stayers": 0.6}, 10)],
)
def test_the_posterior_follows_the_shares_and_agrees_with_the_dots(settings, chance):
    picture = shown("Change the prior", **settings)
    dots = picture.panels[0].marks[0]
    counted = 100 * dots.colour[dots.opacity == 1].mean()
    assert figure(picture, "Chance of quitting") == round(counted) == chance


@pytest.mark.parametrize("network", [CAUSES, CLUES])
def test_the_textbook_beliefs_are_those_of_variable_elimination(network):
    names = list(network)
    tables = {
        tuple(map(names.index, (*parents, name))): np.stack([1 - np.array(table), table], axis=-1)
        for name, (parents, table) in network.items()
    }
    for states in product((0, 1, 2), repeat=4):  # 2 is unknown
        found = beliefs(network, {n: s for n, s in zip(names, states, strict=True) if s < 2})
        for node in np.flatnonzero(np.array(states) == 2):
            [(_, yes)] = posterior(tables, np.full(4, 2), np.array(states)[:, None], node)
            assert found[names[node]] == pytest.approx(yes)


def test_evidence_travels_both_ways_but_not_between_causes():
    before = chances("A network")
    back, on = chances("A network", complained="yes"), chances("A network", signal="yes")
    assert all(back[name] > before[name] for name in before)
    assert back["Quits"] == 40
    assert [name for name in before if on[name] == before[name]] == ["Rival's offer"]


def test_an_offer_explains_away_poor_signal_only_for_a_quitter():
    def signal(**settings):
        return chances("Explaining away", **settings)["Poor signal"]

    assert signal(offer="yes") < signal() < signal(offer="no")
    assert signal(offer="yes", quits="unknown") == signal(offer="no", quits="unknown") < signal()


def test_naive_bayes_counts_a_ticket_twice_but_a_contract_once():
    assert list(chances("Naive Bayes").values()) == [40, 40]
    naive, true = chances("Naive Bayes", ticket="yes").values()
    assert (naive, true) == (79, 40)
    naive, true = chances("Naive Bayes", contract="yes").values()
    assert naive == true < 40


def test_the_plane_is_scored_as_by_scikit_learn():
    play = step_play("bayes-nets", "Learn from rows", shape="Ring")
    method, options = play.in_build()
    cuts = [node.cuts for node in play.fit(method, **options).nodes[:2]]
    old, new = (np.transpose([*map(np.digitize, one.xy.T, cuts)]) for one in (play.cloud, play.new))
    peer = CategoricalNB(alpha=1).fit(old, play.cloud.labels)
    expected = 100 * peer.score(new, play.new.labels)
    assert figure(frames(play)[0], "On new rows") == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("sample", [1, 2, 3])
def test_xor_needs_tan_but_a_ring_does_not(sample):
    def accuracy(title="Learn from rows", **settings):
        return chances(title, sample=sample, **settings)["On new rows"]

    assert all(accuracy(shape="XOR", bins=bins) < 58 for bins in (2, 4, 12))
    assert min(accuracy(), accuracy(shape="XOR", structure="tan"), accuracy("Free play")) > 80


def test_the_diagnosed_network_does_better_with_fewer_bins():
    play = LearnTheTables(**exercises()["bayes-nets/diagnose"].shows.settings)
    [many], [few] = frames(play), frames(play.but(bins=3))
    assert len(many.panels[0].marks[0].x0) == 144
    assert figure(many, "Training accuracy") > 95
    assert figure(many, "On new rows") + 10 < figure(few, "On new rows")


def test_the_goal_needs_fewer_bins_rather_than_fewer_arrows():
    assert reaches("bayes-nets/goal", options={"bins": 3})
    assert reaches("bayes-nets/goal", options={"binning": "supervised"})
    assert not reaches("bayes-nets/goal", options={"structure": "naive"})
    assert not reaches("bayes-nets/goal")


def test_the_bars_show_poor_signal_falling_when_it_is_explained_away():
    before, now = shown("Explaining away", offer="yes").panels[1].marks
    assert now.x1[0] < before.x1[0] / 2


@pytest.mark.parametrize("structure", ["naive", "tan"])
def test_the_bars_in_the_knobs_bins_multiply_to_its_chance(structure):
    picture = shown("Learn from rows", shape="XOR", structure=structure)
    products = np.ones(2)  # the classes are equally common
    for panel in picture.panels[1:]:
        picked, edges, stays, quits = panel.marks
        own = list(edges.x0).index(picked.x0)
        products *= stays.y1[own], quits.y1[own]
    assert picture.caption.endswith(f"makes it {products[1] / products.sum():.0%}.")
