"""The playground says which method is best, and what there is to beat."""

from analytics.teaching.plays.playground import Playground


def test_a_ring_is_beyond_a_straight_boundary():
    assert "Best: SVM," in Playground(shape="Ring", methods=("logistic", "svm")).draw().caption


def test_with_a_rare_class_the_baseline_is_high_and_a_tie_has_no_winner():
    points = [(n % 10 / 2 - 2, n // 10 / 3 - 2, int(n % 13 == 0)) for n in range(120)]
    picture = Playground(points=points, methods=("logistic", "cart")).draw()
    assert picture.caption == "Always guessing “Stays” scores 92% on the 40 new rows."
