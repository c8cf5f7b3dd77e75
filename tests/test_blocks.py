"""The kernels against plain NumPy."""

import numpy as np
import pytest
from scipy import stats

from advisor.core.points import Points
from advisor.core.space import Space
from advisor.solvers.blocks.decomposition import Rule, _replace
from advisor.solvers.blocks.directions import AnglePenalty, normalised, weights
from advisor.solvers.blocks.members import Assessor
from advisor.solvers.blocks.ranking import crowded_key, dominated, fronts
from advisor.solvers.blocks.strength import by_strength, neighbour_distance, truncated
from advisor.solvers.blocks.variation import Variation, shuffled_pools, stochastic_sort

OBJECTIVES = pytest.mark.parametrize("objectives", [1, 2, 3, 7])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def tied_population(rng, objectives, size=150):
    return rng.integers(6, size=(size, objectives)) * 1.0, rng.choice([0, 0, 0, 0.5, 2, np.inf], size)


def pareto(F):
    """[i, j]: row i dominates row j, or is its original."""
    earlier = np.arange(len(F))[:, None] < np.arange(len(F))
    return (F[:, None] <= F).all(axis=2) & ((F[:, None] < F).any(axis=2) | earlier)


def distances(Z, shifted=False):
    gaps = Z - Z[:, None]
    D = np.linalg.norm(np.maximum(gaps, 0) if shifted else gaps, axis=2)
    np.fill_diagonal(D, np.inf)
    return np.sort(D, axis=1)


@OBJECTIVES
def test_fronts_match_peeling(rng, objectives):
    F, CV = tied_population(rng, objectives)
    beats = (CV[:, None] < CV) | (pareto(F) & (CV[:, None] + CV == 0))
    expected, left = np.zeros(len(F), int), np.ones(len(F), bool)
    while (left := left & beats[left].any(axis=0)).any():
        expected += left
    assert (fronts(F, CV) == expected).all()


@pytest.mark.parametrize("objectives", [2, 4])
def test_crowding_matches_its_definition(rng, objectives):
    F, CV = rng.random((90, objectives)), np.zeros(90)
    front, crowding = fronts(F, CV), np.zeros(90)
    for rows in (np.flatnonzero(front == k) for k in np.unique(front)):
        for f in F.T if len(rows) > 1 else ():
            order = rows[f[rows].argsort()]
            crowding[order[1:-1]] += (f[order[2:]] - f[order[:-2]]) / np.ptp(f[rows])
            crowding[order[[0, -1]]] = np.inf
    assert crowded_key(F, CV) == pytest.approx(front + 1 / (2 + crowding))


def test_an_equal_row_does_not_dominate():
    F = np.array([[1.0, 1.0], [1.0, 2.0], [0.0, 3.0]])
    assert dominated(F, F[:1]).tolist() == [False, True, False]


@OBJECTIVES
def test_strength_fitness_matches_its_definition(rng, objectives):
    F, CV = tied_population(rng, objectives)
    beats = (CV[:, None] < CV) | (pareto(F) & (CV[:, None] == CV))
    expected = beats.sum(axis=1) @ beats + 1 / (2 + distances(normalised(F))[:, 11])
    rows, key = by_strength(F, CV, len(F))
    assert key == pytest.approx(expected[rows]) and key == pytest.approx(np.sort(expected))


@OBJECTIVES
@pytest.mark.parametrize("shifted", [False, True])
def test_neighbour_distances_match_all_pairs(rng, objectives, shifted):
    Z = rng.random((80, objectives))
    for k in (1, 9):
        found = neighbour_distance(Z, np.arange(80), k, shifted=shifted)
        assert found == pytest.approx(distances(Z, shifted)[:, k - 1])


@OBJECTIVES
def test_truncation_matches_lexicographic_deletion(rng, objectives):
    Z, left = rng.random((70, objectives)), np.arange(70)
    while len(left) > 15:
        left = np.delete(left, np.lexsort(distances(Z[left]).T[::-1])[0])
    assert sorted(truncated(Z, 15)) == left.tolist()


@pytest.mark.parametrize(
    ("size", "objectives", "count"), [(100, 2, 100), (100, 3, 91), (275, 10, 275), (8, 50, 50)]
)
def test_weights_fill_the_simplex(size, objectives, count):
    W = weights(size, objectives)
    assert len(np.unique(W, axis=0)) == len(W) == count
    assert W.sum(axis=1) == pytest.approx(1, abs=1e-4)


def test_angle_penalty_keeps_the_shortest_feasible_row_per_direction():
    Z = np.array([[1.0, 0.0], [0.5, 0.0], [0.0, 0.2], [0.0, 0.9]])
    assert sorted(AnglePenalty(5, 2)(Z, np.array([0, 0, 1.0, 0]), 0.5)) == [1, 3]


def test_violation_is_free_of_units_and_infinite_after_a_failure(rng):
    F, G = rng.random((9, 2)), rng.normal(size=(9, 3))
    F[4] = G[4] = np.nan
    plain, scaled = (Assessor(2, 3)(Points(F, F, G * unit)) for unit in (1, [1e-9, 1, 1e12]))
    assert plain.cv == pytest.approx(scaled.cv)
    assert plain.cv[4] == np.inf and np.isfinite(plain.F).all()
    assert ((plain.cv == 0) == (G <= 0).all(axis=1)).all()


@pytest.mark.parametrize(
    ("rule", "member", "child", "wins"),  # a design is (value, violation)
    [
        (Rule(), (1, 0), (0.5, 0.1), False),
        (Rule(), (1, 0.2), (2, 0.1), True),
        (Rule(epsilon=0.3), (1, 0), (0.5, 0.1), True),
        (Rule(epsilon=0.3), (1, 0.2), (2, 0.1), False),
        (Rule(price=1.0), (1, 0), (0.5, 0.4), True),
        (Rule(price=2.0), (1, 0), (0.5, 0.4), False),
        (Rule(blind=np.ones(1, bool)), (1, 0), (0.5, 9), True),
        (Rule(blind=np.ones(1, bool)), (1, 0), (0.5, np.inf), False),
        (Rule(price=0.0), (1, np.inf), (2, 5), True),
    ],
)
def test_replacement_rules(rule, member, child, wins):
    values, CV = np.array([member, child], dtype=float).T.copy()
    seats = _replace(
        values[:, None].copy(), CV, np.ones((1, 1)), False, np.array([[0]]), 1, *rule, np.zeros(1)
    )
    assert seats[0] == wins


def test_crossover_spreads_as_sbx_does(rng):
    X = np.repeat([[0.45], [0.55]], 20_000, axis=1)
    first, second = Variation(Space.cube(20_000), rng).cross(X, np.array([0, 1]), 2)
    crossed = (first != 0.45) & np.isclose(first + second, 1)
    assert crossed.mean() == pytest.approx(0.5, abs=0.02)
    assert (first[crossed] > 0.5).mean() == pytest.approx(0.5, abs=0.02)
    beta = np.abs(first - second)[crossed] / 0.1
    assert stats.kstest(np.where(beta <= 1, beta**21 / 2, 1 - beta**-21 / 2), "uniform").pvalue > 0.01


def test_mutation_is_polynomial_and_hits_one_variable_in_n(rng):
    steps = Variation(Space.cube(10), rng).mutate(np.full((5000, 10), 0.5)) - 0.5
    assert (steps != 0).mean(axis=0) == pytest.approx(0.1, abs=0.015)
    steps = steps[steps != 0]
    tail = (1 - np.abs(steps)) ** 21 / 2
    assert stats.kstest(np.where(steps < 0, tail, 1 - tail), "uniform").pvalue > 0.01


def test_an_integer_mutates_to_a_neighbour_and_a_label_to_any_other(rng):
    for unordered, expected in ((False, {1, 3}), (True, {0, 1, 3, 4})):
        vary = Variation(Space(np.array([5]), np.array([unordered]), np.zeros(1)), rng)
        assert set((vary.mutate(np.full((100, 1), 0.5)) * 5).astype(int).ravel()) == expected


def test_labels_are_inherited_and_never_blended(rng):
    vary = Variation(Space(np.full(400, 9), np.ones(400, bool), np.zeros(400)), rng)
    X = np.repeat([[0.5 / 9], [8.5 / 9]], 400, axis=1)
    for child in (vary.cross(X, np.array([0, 1]), 1), vary.differential(X[:1], X[1:], X[:1])):
        assert np.isin(child, X).mean() > 0.98 and (child == X[1]).any()


def test_partners_differ_and_pools_are_shuffled_neighbourhoods(rng):
    picks = Variation(Space.cube(1), rng).others(np.arange(4), 4, 3)
    assert (np.sort(np.vstack([picks, np.arange(4)]), axis=0) == np.arange(4)[:, None]).all()
    neighbours = (np.arange(20)[:, None] + np.arange(5)) % 20
    local, everyone = (shuffled_pools(neighbours, np.arange(20), locality, 1) for locality in (1.0, 0.0))
    assert (np.sort(local[:, :5]) == np.sort(neighbours)).all() and (local[:, :5] != neighbours).any()
    assert (np.sort(everyone[:, :20]) == np.arange(20)).all()


def test_stochastic_ranking_runs_from_feasibility_first_to_objectives_only(rng):
    key, CV = rng.random(40), np.maximum(rng.normal(size=40), 0)
    for probability, expected in ((0.0, np.lexsort([key, CV])), (1.0, key.argsort())):
        order = np.arange(40)
        stochastic_sort(order, key, CV, probability, 1)
        assert (order == expected).all()
