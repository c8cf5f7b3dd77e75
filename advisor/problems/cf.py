"""CF1-10 (Zhang et al. 2008, the CEC 2009 competition), as PlatEMO defines them."""

from functools import partial

import numpy as np

from advisor.core.points import Array
from advisor.problems.benchmark import Benchmark, require_variables
from advisor.problems.shapes import curve_front, sphere, spread

HALF_WIDTH = {2: 1.0, 8: 4.0}  # of the distance variables' box; 2 for the others
ODD, EVEN = np.s_[:, 2::2], np.s_[:, 1::2]  # the distance variables of f1 and of f2


def cf(number: int, variables: int = 10) -> Benchmark:
    name = f"cf{number}"
    objectives = 2 if number <= 7 else 3
    require_variables(name, variables, 3 if number <= 5 else objectives + 2)
    half = HALF_WIDTH.get(number, 2.0)
    lower, upper = np.full(variables, -half), np.full(variables, half)
    unit = variables if number == 1 else objectives - 1
    lower[:unit], upper[:unit] = 0.0, 1.0
    evaluate = partial(_FORMULAS[number - 1], number)
    constraints = 2 if number in (6, 7) else 1
    front = partial(_front, number)
    return Benchmark(name, name, "cf", lower, upper, objectives, constraints, evaluate, front=front)


def _residuals(number: int, X: Array) -> Array:
    """y_j: how far each variable is from its optimum for this x_1."""
    x, size = X[:, :1], X.shape[1]
    j = np.arange(1, size + 1)
    if number == 1:
        return X - x ** np.abs(0.5 + 1.5 * (j - 2) / (size - 2))  # only the unused y_1 has a negative power
    phase = 6 * np.pi * x + j * np.pi / size
    if number not in (3, 4):
        phase = phase + np.pi / 2 * (j % 2 == (0 if number == 2 else 1))  # these take the cosine
    return X - (0.8 * x if number in (5, 6) else 1.0) * np.sin(phase)


def _squash(t: Array) -> Array:
    return t / (1 + np.exp(4 * np.abs(t)))


def _ripple(t: Array) -> Array:
    return 2 * t**2 - np.cos(4 * np.pi * t) + 1


def _cf1_2(number: int, X: Array) -> tuple[Array, Array]:
    x, h = X[:, 0], _residuals(number, X) ** 2
    f1 = x + 2 * h[ODD].mean(axis=1)
    f2 = 1 - (x if number == 1 else np.sqrt(x)) + 2 * h[EVEN].mean(axis=1)
    if number == 1:
        c = 1 - f1 - f2 + np.abs(np.sin(10 * np.pi * (f1 - f2 + 1)))
    else:
        c = _squash(1 - f2 - np.sqrt(f1) + np.sin(2 * np.pi * (np.sqrt(f1) - f2 + 1)))
    return np.column_stack([f1, f2]), c[:, None]


def _cf3(number: int, X: Array) -> tuple[Array, Array]:
    x, y = X[:, 0], _residuals(number, X)
    waves = np.cos(20 * np.pi * y / np.sqrt(np.arange(1, X.shape[1] + 1)))
    odd, even = (
        2 / y[part].shape[1] * (4 * (y[part] ** 2).sum(axis=1) - 2 * waves[part].prod(axis=1) + 2)
        for part in (ODD, EVEN)
    )
    f1, f2 = x + odd, 1 - x**2 + even
    c = 1 - f2 - f1**2 + np.sin(2 * np.pi * (f1**2 - f2 + 1))
    return np.column_stack([f1, f2]), c[:, None]


def _cf4_5(number: int, X: Array) -> tuple[Array, Array]:
    x, y = X[:, 0], _residuals(number, X)
    h = y**2 if number == 4 else _ripple(y)
    y2 = y[:, 1]
    h[:, 1] = np.where(y2 < 1.5 * (1 - np.sqrt(0.5)), np.abs(y2), 0.125 + (y2 - 1) ** 2)
    c = 0.5 * x - 0.25 - y2
    F = np.column_stack([x + h[ODD].sum(axis=1), 1 - x + h[EVEN].sum(axis=1)])
    return F, (_squash(c) if number == 4 else c)[:, None]


def _cf6_7(number: int, X: Array) -> tuple[Array, Array]:
    x, y = X[:, 0], _residuals(number, X)
    h = y**2 if number == 6 else _ripple(y)
    bounded = y[:, [1, 3]]
    h[:, [1, 3]] = bounded**2
    limits = np.column_stack([(1 - x) * (x - 0.5), 0.25 * np.sqrt(1 - x) - 0.5 * (1 - x)])
    F = np.column_stack([x + h[ODD].sum(axis=1), (1 - x) ** 2 + h[EVEN].sum(axis=1)])
    return F, np.sign(limits) * np.sqrt(np.abs(limits)) - bounded


def _cf8_10(number: int, X: Array) -> tuple[Array, Array]:
    j = np.arange(1, X.shape[1] + 1)
    y = X - 2 * X[:, 1:2] * np.sin(2 * np.pi * X[:, :1] + j * np.pi / len(j))
    h = 4 * y**2 - np.cos(8 * np.pi * y) + 1 if number == 10 else y**2
    F = sphere(X[:, :2]) + 2 * np.column_stack([h[:, first::3].mean(axis=1) for first in (3, 4, 2)])
    a, b, c = (F**2).T
    d = np.where(c == 1, np.nan, 1 - c)  # the constraint is undefined at the pole
    s = np.sin(2 * np.pi * ((a - b) / d + 1))
    gap = {8: 4 * np.abs(s), 9: 3 * s, 10: s}[number]
    return F, (1 - (a + b) / d + gap)[:, None]


_FORMULAS = (_cf1_2, _cf1_2, _cf3, _cf4_5, _cf4_5, _cf6_7, _cf6_7, _cf8_10, _cf8_10, _cf8_10)


def _front(number: int, count: int) -> Array:
    if number == 1:
        return curve_front(lambda f: 1 - f, 21)
    if number == 2:
        return curve_front(lambda f: 1 - np.sqrt(f), count, [(0, 0), (1 / 16, 1 / 4), (9 / 16, 1)])
    if number == 3:
        return curve_front(lambda f: 1 - f**2, count, [(0, 0), (0.5, 0.5**0.5), (0.75**0.5, 1)])
    if number <= 5:
        return curve_front(lambda f: np.interp(f, [0, 0.5, 0.75, 1], [1, 0.5, 0.375, 0.125]), count)
    if number <= 7:
        return curve_front(
            lambda f: np.select([f <= 0.5, f <= 0.75], [(1 - f) ** 2, (1 - f) / 2], np.sqrt(1 - f) / 4), count
        )
    # Meridians of the sphere, on which f1^2 / (1 - f3^2) is constant.
    shares = (
        np.linspace(0, 1, 5) if number == 8 else spread([(0, 0), (0.25, 0.5), (0.75, 1)], int(count**0.5))
    )
    heights = np.linspace(0, 1, max(count // len(shares), 2), endpoint=False)
    grid = np.meshgrid(heights, np.arccos(np.sqrt(shares)) * 2 / np.pi)
    return sphere(np.column_stack([axis.ravel() for axis in grid]))
