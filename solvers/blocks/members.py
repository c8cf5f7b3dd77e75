"""Populations, and the unit-free view of constraints that every solver shares."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.core.points import Array, Indices, Points
from advisor.solvers.blocks import kernel

HUGE = 1e300  # larger numbers are cut to this, so that no difference overflows
FREE = 1e300  # a tolerance that forgives every violation, but not a failed evaluation

Selection = Callable[[Array, Array, int], tuple[Indices, Array]]
"""From (F, CV, count) to the rows that survive and their mating keys, below 1 on the first front."""


class Members(NamedTuple):
    """Designs X with objectives F, unit-free violation cv and a mating key (smaller is better).

    F is always finite: a failed design has the worst objectives of its batch and an infinite cv.
    The key is cv until a selection gives a better one.
    """

    X: Array
    F: Array
    cv: Array
    key: Array

    @property
    def size(self) -> int:
        return len(self.cv)

    @property
    def feasible_share(self) -> float:
        return 1.0 - np.count_nonzero(self.cv) / self.size

    @property
    def largest_violation(self) -> float:
        return float(self.cv.max(initial=0.0, where=self.cv < np.inf))

    @property
    def feasible(self) -> Members:
        return self.where(self.cv == 0)

    def take(self, rows: NDArray[Any], key: Array | None = None) -> Members:
        """The members with the given row numbers."""
        key = self.key[rows] if key is None else key
        return Members(self.X.take(rows, 0), self.F.take(rows, 0), self.cv[rows], key)

    def where(self, mask: NDArray[np.bool_]) -> Members:
        return self.take(mask.nonzero()[0])

    def join(self, *others: Members) -> Members:
        joined = self
        for X, F, cv, _ in others:
            cv = np.concatenate((joined.cv, cv))
            joined = Members(np.concatenate((joined.X, X)), np.concatenate((joined.F, F)), cv, cv)
        return joined

    def excess(self, tolerance: float) -> Array:
        """CV, with every violation up to `tolerance` forgiven."""
        return np.where(self.cv > tolerance, self.cv, 0.0) if tolerance else self.cv

    def best(self, selection: Selection, count: int, tolerance: float = 0.0) -> Members:
        return self.take(*selection(self.F, self.excess(tolerance), count))

    def unbeaten(self, selection: Selection, count: int, tolerance: float = 0.0) -> Members:
        """As `best`, but from the first front only."""
        if not self.size:
            return self
        rows, key = selection(self.F, self.excess(tolerance), count)
        return self.take(rows[key < 1], key[key < 1])


class Assessor:
    """Turns points into members.

    cv is the sum of the violations. A constraint's unit is its median distance from its limit, on either
    side, in the first batch that breaks it.
    """

    def __init__(self, objectives: int, constraints: int) -> None:
        self._weight = np.zeros(constraints)
        self._worst = np.zeros(objectives)

    def __call__(self, points: Points) -> Members:
        F, G, cv = points.F.copy(), points.G.copy(), np.empty(len(points.F))
        while (column := _assess(F, G, self._weight, self._worst, cv)) >= 0:
            sizes = np.minimum(np.abs(G[:, column]), HUGE)
            self._weight[column] = 1.0 / max(np.median(sizes[sizes > 0]), 1 / HUGE)
        return Members(points.X, F, cv, cv)


@kernel
def _assess(F: Array, G: Array, weight: Array, worst: Array, cv: Array) -> int:
    """Fill cv and the failed rows of F, and give -1; or else give a broken constraint without a weight."""
    for i in range(len(F)):
        cv[i] = 0.0
        for k in range(G.shape[1]):
            if G[i, k] > 0.0:
                if weight[k] == 0.0:
                    return k
                term = G[i, k] * weight[k]
                cv[i] += 1 / HUGE if term < 1 / HUGE else term if term < 1e150 else 1e150
    for m in range(F.shape[1]):
        highest = -np.inf
        for i in range(len(F)):
            F[i, m] = HUGE if F[i, m] > HUGE else -HUGE if F[i, m] < -HUGE else F[i, m]
            highest = F[i, m] if F[i, m] > highest else highest
        worst[m] = highest if highest > -np.inf else worst[m]
    for i in range(len(F)):
        if F[i, 0] != F[i, 0]:
            cv[i] = np.inf
            for m in range(F.shape[1]):
                F[i, m] = worst[m]
    return -1
