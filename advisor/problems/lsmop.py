"""LSMOP1-9 (Cheng et al. 2017), and two variants whose optimum is not the box's lower corner.

GLSMOP (Gu, Wang and Ma 2024) reflects every other distance variable. The shifted form is our own:
it doubles the box and moves each distance variable's optimum into its interior.
"""

from collections.abc import Callable
from functools import partial
from math import ceil

import numpy as np

from advisor.core.points import Array
from advisor.problems.benchmark import Benchmark, require_variables
from advisor.problems.shapes import shape, simplex_front, sphere, sphere_front, wave, wave_front

BLOCKS = 5  # in each objective's group of variables


def _square(v: Array) -> Array:
    return (v**2).sum(axis=-1)


def _schwefel(v: Array) -> Array:
    return np.abs(v).max(axis=-1)


def _rastrigin(v: Array) -> Array:
    return (v**2 - 10 * np.cos(2 * np.pi * v) + 10).sum(axis=-1)


def _rosenbrock(v: Array) -> Array:
    return 100 * _square(v[..., :-1] ** 2 - v[..., 1:]) + _square(v[..., :-1] - 1)


def _griewank(v: Array) -> Array:
    return _square(v) / 4000 - np.cos(v / np.sqrt(np.arange(1, v.shape[-1] + 1))).prod(axis=-1) + 1


def _ackley(v: Array) -> Array:
    bowl, ripple = np.sqrt((v**2).mean(axis=-1)), np.cos(2 * np.pi * v).mean(axis=-1)
    return 20 + np.e - 20 * np.exp(-0.2 * bowl) - np.exp(ripple)


LANDSCAPES: dict[int, tuple[Callable[[Array], Array], ...]] = {  # of the odd and the even groups
    1: (_square, _square),
    2: (_griewank, _schwefel),
    3: (_rastrigin, _rosenbrock),
    4: (_ackley, _griewank),
    5: (_square, _square),
    6: (_rosenbrock, _schwefel),
    7: (_ackley, _rosenbrock),
    8: (_griewank, _square),
    9: (_square, _ackley),
}


def shift(variables: int, objectives: int) -> Array:
    """What the shifted form adds to each variable of a solution."""
    j = np.arange(1, variables + 1)
    return np.where(j >= objectives, 1 + 8 * (j * (np.sqrt(5) - 1) / 2 % 1), 0.0)


def lsmop(form: str, number: int, variables: int | None = None, objectives: int = 3) -> Benchmark:
    """`form` is "lsmop", "glsmop" or "shifted-lsmop"."""
    name = f"{form}{number}"
    size = 100 * objectives if variables is None else variables
    chaos = [0.1]
    for _ in range(objectives):
        chaos.append(3.8 * chaos[-1] * (1 - chaos[-1]))
    shares = np.array(chaos[1:]) / sum(chaos[1:])
    require_variables(name, size, ceil(BLOCKS / shares.min()) + objectives - 1)
    lengths = (shares * (size - objectives + 1) / BLOCKS).astype(int)
    ends = BLOCKS * lengths.cumsum()

    j = np.arange(objectives, size + 1)
    slope = 1 + (j / size if number <= 4 else np.cos(np.pi / 2 * j / size))
    zero = np.zeros(len(j))  # the value of each distance variable that plain LSMOP sees as 0
    if form == "glsmop":
        zero[::2] = 10.0
        slope[::2] *= -1
    elif form == "shifted-lsmop":
        zero = shift(size, objectives)[objectives - 1 :]

    def evaluate(X: Array) -> tuple[Array, Array]:
        position = X[:, : objectives - 1]
        z = slope * (X[:, objectives - 1 :] - zero) - 10 * X[:, :1]
        g = np.empty((len(X), objectives))
        for i, group in enumerate(np.split(z, ends, axis=1)[:objectives]):
            blocks = group.reshape(len(X), BLOCKS, lengths[i])
            g[:, i] = LANDSCAPES[number][i % 2](blocks).mean(axis=1) / lengths[i]
        if number <= 4:
            F = (1 + g) * shape(position, 1 - position)
        elif number <= 8:
            g[:, :-1] += g[:, 1:]
            F = (1 + g) * sphere(position)
        else:
            F = wave(position, 2 + g.sum(axis=1))
        return F, np.zeros((len(X), 0))

    upper = np.full(size, 20.0 if form == "shifted-lsmop" else 10.0)
    upper[: objectives - 1] = 1.0
    front = partial(simplex_front if number <= 4 else sphere_front if number <= 8 else wave_front, objectives)
    return Benchmark(
        name, f"lsmop{number}", "lsmop", np.zeros(size), upper, objectives, 0, evaluate, front=front
    )
