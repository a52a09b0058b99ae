"""Every kind of block gives the neighbours that measuring and sorting all the rows does."""

import numpy as np
import pytest

from analytics.methods.neighbours.blocks import BoxBlocks, OneBlock, ProductBlocks, blocks_for
from analytics.methods.neighbours.search import TIE, StoredRows, mean_votes
from analytics.methods.scaling import MISMATCH, squared_distances

ROWS, KS = 701, np.array([1.0, 7, 40])
KINDS = (OneBlock, BoxBlocks, ProductBlocks)


def table(shape):
    """Points as inputs by rows, and their caps."""
    random = np.random.default_rng(0)
    numbers = {
        "heavy tails": random.standard_t(1, (6, ROWS)).clip(-1000, 1000),
        "far from 0": 900 + random.normal(size=(3, ROWS)) / 100,  # where a product rounds most
        "ties": random.integers(3, size=(2, ROWS)),
        "only categories": np.empty((0, ROWS)),
    }[shape]
    codes = MISMATCH * random.integers([[2], [30]], size=(2, ROWS))
    caps = [*[np.inf] * len(numbers), MISMATCH, MISMATCH]
    return np.vstack([numbers, codes]).astype(np.float32), np.array(caps, np.float32)


def by_sorting(stored, squares, own_id, k):
    is_own = stored.ids >= own_id if stored.by_date else stored.ids == own_id
    order, squares = np.argsort(squares), squares.astype(np.float64)
    order = order[~is_own[order] | (own_id < 0)]
    if not len(order):
        return stored.prior[0]
    last = min(stored.weights[order].cumsum().searchsorted(k), len(order) - 1)
    near = order[squares[order] <= squares[order[last]] * TIE]
    return np.average(stored.values[near], weights=stored.weights[near].astype(float))


@pytest.mark.parametrize("shape", ["heavy tails", "far from 0", "ties", "only categories"])
@pytest.mark.parametrize("left_out", ["none", "group", "later"])
def test_the_neighbours_are_those_of_a_full_sort(shape, left_out):
    (points, caps), random = table(shape), np.random.default_rng(1)
    weights = random.choice([0.25, 1, 3], ROWS).astype(np.float32)
    groups, classes = np.arange(ROWS) // 50, np.zeros(ROWS, np.int64)
    values = random.normal(size=ROWS)
    stored = StoredRows(weights, groups, classes, values, np.zeros(1), False, left_out == "later")
    asked = points[:, ::2]
    ids = np.full(asked.shape[1], -1) if left_out == "none" else groups[::2].copy()
    squares = np.empty((len(ids), ROWS), np.float32)
    for point, out in zip(asked.T.copy(), squares, strict=True):  # whose rounding decides the ties
        squared_distances(point, points, caps, out)
    expected = [
        [by_sorting(stored, own, id, k) for k in KS] for own, id in zip(squares, ids, strict=True)
    ]
    for kind in KINDS:
        blocks = kind(points, caps)
        assert (
            blocks.bounds(asked.T.copy())
            <= squares[:, blocks.rows].min(axis=2, where=blocks.rows >= 0, initial=np.inf)
        ).all()
        found = np.hstack([mean_votes(stored, blocks, asked, ids, k)[:, 0] for k in KS[:, None]])
        np.testing.assert_allclose(found, expected, atol=1e-12, err_msg=kind.__name__)


@pytest.mark.parametrize(
    ("inputs", "neighbours", "kind"),
    [(3, 5, BoxBlocks), (30, 5, ProductBlocks), (30, 99, OneBlock)],
)
def test_the_kind_suits_the_shape(inputs, neighbours, kind):
    points = np.random.default_rng(0).normal(size=(inputs, 2_000)).astype(np.float32)
    assert type(blocks_for(points, np.full(inputs, np.inf, np.float32), neighbours)) is kind
