"""The pictures of the lesson on trees show what its words say."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

from analytics.teaching.plays.predict.trees.plane_tree import PlaneTree
from analytics.teaching.textbook.predict.pruning import prune
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def sklearn_tree(play, depth):
    return DecisionTreeClassifier(max_depth=depth, random_state=0).fit(
        play.cloud.xy, play.cloud.labels
    )


def test_the_search_ends_at_scikit_learns_first_split():
    play = step_play("trees", "Place a split")
    tree = sklearn_tree(play, 1).tree_
    assert play.best == pytest.approx((tree.feature[0], tree.threshold[0]), abs=1e-6)
    after = np.average(tree.impurity[1:], weights=tree.n_node_samples[1:])
    assert figure(frames(play)[-1], "After the algorithm's") == round(after, 3)
    assert play.best.field == 0
    assert 0.2 < (play.cloud.x <= play.best.value).mean() < 0.35  # neither the middle nor the edge


def test_the_grown_tree_errs_as_scikit_learns_does():
    play = step_play("trees", "Grow the tree", depth=2)
    wrong = 100 - 100 * sklearn_tree(play, 2).score(play.new.xy, play.new.labels)
    assert figure(frames(play)[-1], "Wrong on new rows") == pytest.approx(wrong, abs=0.05)


def test_errors_on_new_rows_fall_and_then_rise_with_depth():
    pictures = [frames(step_play("trees", "Go too deep", depth=depth))[0] for depth in range(1, 11)]
    new = [figure(picture, "Wrong on new rows") for picture in pictures]
    assert min(new) + 5 < min(new[0], new[-1])
    assert figure(pictures[-1], "Wrong on training rows") < 2


def test_pruning_helps_and_then_harms():
    new = [
        figure(picture, "Wrong on new rows") for picture in frames(step_play("trees", "Prune it"))
    ]
    assert min(new) + 5 < min(new[0], new[-1])


def test_the_textbook_pruning_has_scikit_learns_alphas():
    play = step_play("trees", "Prune it")
    tree = PlaneTree.grown(play.cloud, 3)
    counts = tree.counts
    risks = 2 * counts.prod(axis=1) / counts.sum(axis=1) / len(play.cloud)
    path = sklearn_tree(play, 3).cost_complexity_pruning_path(play.cloud.xy, play.cloud.labels)
    assert [alpha for _, alpha, _ in prune(tree.children, risks)] == pytest.approx(
        path.ccp_alphas[1:]
    )


def test_an_id_wins_by_gain_but_not_by_gain_ratio():
    [picture] = frames(step_play("trees", "Beware of ids", values=100))
    assert list(picture.figures.values()) == ["Code", "Contract"]


def test_regions_with_close_shares_merge_until_three_are_left():
    pictures = frames(step_play("trees", "Merge categories"))
    assert pictures[1].caption.startswith("North and East differed least")
    assert figure(pictures[-1], "Branches") == 3


def test_the_goal_needs_a_smaller_tree_than_the_default():
    assert reaches("trees/goal", options={"max_depth": 3})
    assert not reaches("trees/goal")
