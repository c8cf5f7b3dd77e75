"""Front shapes that several suites share, and even samples of them."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import comb

import numpy as np
lazy from scipy.stats.qmc import Halton

from advisor.core.points import Array

Pieces = Sequence[tuple[float, float]]
WAVE_PIECES = ((0.0, 0.251412), (0.631627, 0.859401))  # where x (1 + sin 3 pi x) sets a new maximum


def shape(a: Array, b: Array) -> Array:
    """S_1 = a_1 ... a_{M-1} and S_i = a_1 ... a_{M-i} b_{M-i+1}, for each row."""
    ones = np.ones((len(a), 1))
    return (np.cumprod(np.hstack([ones, a]), axis=1) * np.hstack([b, ones]))[:, ::-1]


def sphere(position: Array) -> Array:
    """Points of the unit sphere, from M - 1 coordinates in [0, 1]."""
    return shape(np.cos(np.pi / 2 * position), np.sin(np.pi / 2 * position))


def wave(position: Array, height: Array | float) -> Array:
    """The disconnected surface of DTLZ7 and LSMOP9; `height` is 2 on the front."""
    dips = (position * (1 + np.sin(3 * np.pi * position))).sum(axis=1)
    return np.column_stack([position, (position.shape[1] + 1) * height - dips])


def simplex_front(objectives: int, count: int) -> Array:
    """About `count` points with sum 1: a lattice, and an inner copy where that has no interior point."""
    divisions = 1
    while comb(divisions + objectives, objectives - 1) <= count:
        divisions += 1
    slots = divisions + objectives - 1
    bars = np.array(list(combinations(range(slots), objectives - 1)))
    lattice = (np.diff(bars, axis=1, prepend=-1, append=slots) - 1) / divisions
    if divisions < objectives and 2 * len(lattice) <= count:
        return np.vstack([lattice, (lattice + 1 / objectives) / 2])
    return lattice


def sphere_front(objectives: int, count: int) -> Array:
    directions = simplex_front(objectives, count)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def wave_front(objectives: int, count: int) -> Array:
    values = spread(WAVE_PIECES, 1000)
    picks = Halton(objectives - 1, scramble=False).random(count)
    return wave(values[(picks * len(values)).astype(int)], 2.0)


def spread(pieces: Pieces, count: int) -> Array:
    """About `count` evenly spaced values in a union of intervals, with all their ends."""
    density = count / sum(high - low for low, high in pieces)
    sizes = [1 if low == high else max(2, round(density * (high - low))) for low, high in pieces]
    return np.concatenate([np.linspace(*piece, size) for piece, size in zip(pieces, sizes, strict=True)])


def curve_front(second: Callable[[Array], Array], count: int, pieces: Pieces = ((0, 1),)) -> Array:
    """A front of two objectives, with the second as a function of the first."""
    first = spread(pieces, count)
    return np.column_stack([first, second(first)])


def pushed_out(F: Array, constraints: Callable[[Array], Array], origin: float = 0.0) -> Array:
    """Each row moved away from `origin`, in steps of 0.1%, until it is feasible."""
    F = F.copy()
    while (blocked := (constraints(F) > 0).any(axis=1)).any():
        F[blocked] = origin + (F[blocked] - origin) * 1.001
    return F
