"""Reference directions in objective space, and the normalisation that makes them free of units."""

from itertools import combinations
from math import comb

import numpy as np

from advisor.core.points import Array, Indices
from advisor.solvers.blocks import kernel

SMALLEST_WEIGHT = 1e-6


def divisions(size: int, objectives: int) -> int:
    """The finest simplex lattice with at most `size` points; 0 if even the corners are too many."""
    steps = 0
    while steps < size and comb(steps + objectives, objectives - 1) <= size:
        steps += 1
    return steps


def weights(size: int, objectives: int) -> Array:
    """Up to `size` evenly spread weights (Das and Dennis 1998), in two layers where one has no interior.

    There are never fewer than four, nor fewer than objectives.
    """
    if objectives == 1:
        return np.ones((size, 1))
    steps = max(divisions(size, objectives), 1)
    W = _lattice(steps, objectives)
    if steps < objectives and (inner := divisions(size - len(W), objectives)):
        W = np.concatenate([W, _lattice(inner, objectives) / 2 + 0.5 / objectives])
    if len(W) < 4:
        W = np.concatenate([W, np.full((1, objectives), 1 / objectives)])
    return np.maximum(W, SMALLEST_WEIGHT)


def _lattice(steps: int, objectives: int) -> Array:
    bars = np.array(list(combinations(range(steps + objectives - 1), objectives - 1)))
    return (np.diff(bars, prepend=-1, append=steps + objectives - 1) - 1) / steps


def unit(Z: Array) -> Array:
    """The rows of Z at length 1; a zero row stays zero."""
    return Z / np.maximum(np.sqrt(np.einsum("ij,ij->i", Z, Z)), 1e-150)[:, None]


def regions(Z: Array, directions: Array) -> Indices:
    """For each row of Z, the unit direction at the smallest angle."""
    return (Z @ directions.T).argmax(axis=1)


@kernel
def bounds(F: Array) -> Array:
    """The smallest and the largest value of each column, as two rows."""
    limits = np.empty((2, F.shape[1]), np.float64)
    for m in range(F.shape[1]):
        low, high = np.inf, -np.inf
        for i in range(len(F)):
            low = F[i, m] if F[i, m] < low else low
            high = F[i, m] if F[i, m] > high else high
        limits[0, m], limits[1, m] = low, high
    return limits


@kernel
def rescaled(F: Array, low: Array, high: Array) -> Array:
    """F with `low` at 0 and `high` at 1. A column without a range is 0, and no square can overflow."""
    Z = np.empty(F.shape, np.float64)
    for m in range(F.shape[1]):
        for i in range(len(F)):
            z = (F[i, m] - low[m]) / (high[m] - low[m]) if high[m] > low[m] else 0.0
            Z[i, m] = -1e50 if z < -1e50 else z if z < 1e50 else 1e50
    return Z


def normalised(F: Array) -> Array:
    """F with each column's range mapped to [0, 1]."""
    limits = bounds(F)
    return rescaled(F, limits[0], limits[1])


class Frame:
    """Objectives as seen from the best values so far, in units of a population's spread."""

    def __init__(self, F: Array) -> None:
        self.ideal, self.nadir = bounds(F)

    def see(self, F: Array) -> None:
        self.ideal = np.minimum(self.ideal, bounds(F)[0])

    def fit(self, F: Array) -> None:
        """Take the units from F. An objective in which F has no spread keeps its unit."""
        highest = bounds(F)[1]
        self.nadir = np.where(highest > self.ideal, highest, self.nadir)

    def __call__(self, F: Array) -> Array:
        return rescaled(F, self.ideal, self.nadir)


class AnglePenalty:
    """The selection of RVEA (Cheng et al. 2016): one member per direction, so maybe fewer than `size`."""

    def __init__(self, size: int, objectives: int) -> None:
        self.directions = unit(weights(size, objectives))
        cosines = self.directions @ self.directions.T
        np.fill_diagonal(cosines, 0.0)
        self.gaps = np.maximum(np.arccos(np.minimum(cosines.max(axis=1), 1.0)), 1e-6)

    def __call__(self, Z: Array, CV: Array, progress: float) -> Indices:
        """Per occupied direction the row of least violation, and then of least penalised length."""
        line = regions(Z, self.directions)
        cosine = np.einsum("ij,ij->i", unit(Z), self.directions[line])
        penalty = Z.shape[1] * progress**2 * np.arccos(np.minimum(cosine, 1.0)) / self.gaps[line]
        order = np.lexsort([(1 + penalty) * np.sqrt(np.einsum("ij,ij->i", Z, Z)), CV, line])
        return order[np.diff(line[order], prepend=-1) > 0]
