"""LIR-CMOP1-14 (Fan et al. 2019): large infeasible regions, as PlatEMO defines them."""

from functools import partial

import numpy as np

from advisor.core.points import Array
from advisor.problems.benchmark import Benchmark, require_variables
from advisor.problems.shapes import pushed_out, sphere, sphere_front

OFFSET = 0.7057
CONCAVE = (1, 3, 6, 8, 9, 12)
_THREE_ELLIPSES: list[tuple[float, ...]] = [(1.2, 1.2, 2, 6), (2.25, 2.25, 2.5, 12), (3.5, 3.5, 2.5, 10)]
ELLIPSES: dict[int, list[tuple[float, ...]]] = {  # centre and axes of each infeasible ellipse
    5: [(1.6, 1.6, 2, 4), (2.5, 2.5, 2, 8)],
    6: [(1.8, 1.8, 2, 8), (2.8, 2.8, 2, 8)],
    7: _THREE_ELLIPSES,
    8: _THREE_ELLIPSES,
    9: [(1.4, 1.4, 1.5, 6)],
    10: [(1.1, 1.2, 2, 4)],
    11: [(1.2, 1.2, 1.5, 5)],
    12: [(1.6, 1.6, 1.5, 6)],
}
WAVE_LEVEL = {9: 2.0, 10: 1.0, 11: 2.1, 12: 2.5}
SHELLS = np.array([(4, 9), (3.24, 3.61), (2.56, 3.0625)])  # infeasible ranges of the squared radius
ISOLATED: dict[
    int, tuple[list[float], list[float]]
] = {  # f1 and f2 of the isolated optima; PlatEMO's approximations, good to about 0.03
    9: ([0, 1.856], [2.182, 0]),
    10: ([1.747], [0]),
    11: (
        [0, 0.0106, 0.3359, 0.6894, 1.043, 1.3965, 1.873],
        [2.191, 1.6016, 1.2198, 0.8662, 0.5127, 0.1591, 0],
    ),
    12: (
        [0, 0.2652, 0.6187, 0.9723, 1.3258, 1.6794, 2.032, 2.569],
        [2.258, 1.8562, 1.5026, 1.149, 0.7955, 0.4419, 0.099, 0],
    ),
}


def lircmop(number: int, variables: int = 30) -> Benchmark:
    name = f"lircmop{number}"
    objectives = 2 if number <= 12 else 3
    require_variables(name, variables, objectives)
    evaluate = partial(_bands if number <= 4 else _ellipses if number <= 12 else _shells, number)
    constraints = 3 if number in (3, 4, 7, 8, 14) else 2
    box = np.zeros(variables), np.ones(variables)
    front = partial(_front, number)
    return Benchmark(name, name, "lircmop", *box, objectives, constraints, evaluate, front=front)


def _curve(number: int, x: Array) -> Array:
    return np.column_stack([x, 1 - (x**2 if number in CONCAVE else np.sqrt(x))])


def _distances(number: int, X: Array) -> Array:
    """How far the odd and the even variables are from their optimum for this x_1."""
    x, size = X[:, :1], X.shape[1]
    if number in (2, 3, 4):
        odd = even = x
    else:
        angle = np.pi / 2 * x * (np.ones(size) if number == 1 else np.arange(1, size + 1) / size)
        odd, even = np.sin(angle[:, 2::2]), np.cos(angle[:, 1::2])
    return np.column_stack([((X[:, 2::2] - odd) ** 2).sum(axis=1), ((X[:, 1::2] - even) ** 2).sum(axis=1)])


def _comb(x: Array) -> Array:
    return 0.5 - np.sin(20 * np.pi * x)


def _bands(number: int, X: Array) -> tuple[Array, Array]:
    distances = _distances(number, X)
    G = (distances - 0.5) * (distances - 0.51)
    return _curve(number, X[:, 0]) + distances, G if number <= 2 else np.column_stack([G, _comb(X[:, 0])])


def _ellipses(number: int, X: Array) -> tuple[Array, Array]:
    curve, distances = _curve(number, X[:, 0]), 10 * _distances(number, X)
    F = curve + distances + OFFSET if number <= 8 else (1 + OFFSET) * curve * (1 + distances)
    return F, _obstacles(number, F)


def _obstacles(number: int, F: Array) -> Array:
    along, across = F[:, 0] + F[:, 1], F[:, 0] - F[:, 1]
    G = [
        0.1 - (along - p - q) ** 2 / (2 * a**2) - (across - p + q) ** 2 / (2 * b**2)
        for p, q, a, b in ELLIPSES[number]
    ]
    if number in WAVE_LEVEL:
        G.append(WAVE_LEVEL[number] - along / np.sqrt(2) + np.sin(4 * np.pi * across / np.sqrt(2)))
    return np.column_stack(G)


def _shells(number: int, X: Array) -> tuple[Array, Array]:
    radius = 1 + OFFSET + 10 * ((X[:, 2:] - 0.5) ** 2).sum(axis=1, keepdims=True)
    inner, outer = SHELLS[: number - 11].T
    return radius * sphere(X[:, :2]), (radius**2 - outer) * (inner - radius**2)


def _front(number: int, count: int) -> Array:
    if number >= 13:
        return sphere_front(3, count) * (1 + OFFSET if number == 13 else 1.75)
    x = np.linspace(0, 1, 3 * count if number in (3, 4) else count)
    curve = _curve(number, x)
    if number <= 4:
        return (curve if number <= 2 else curve[_comb(x) <= 0]) + 0.5
    if number <= 6:
        return curve + OFFSET
    if number <= 8:  # the outer arc of the first ellipse
        return pushed_out(_curve(7, x) + OFFSET, partial(_obstacles, number), OFFSET)
    isolated = np.column_stack(ISOLATED[number])
    if number >= 11:
        return isolated
    curve *= 1 + OFFSET
    return np.vstack([curve[(_obstacles(number, curve) <= 0).all(axis=1)], isolated])
