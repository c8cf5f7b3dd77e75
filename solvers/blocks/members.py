"""Populations, and the unit-free view of constraints that every solver shares."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.core.points import Array, Indices, Points

FREE = 1e300  # a tolerance that forgives every violation, but not a failed evaluation

Selection = Callable[[Array, Array, int], tuple[Indices, Array]]
"""From (F, CV, count) to the rows that survive and their mating keys."""


class Members(NamedTuple):
    """Designs X with objectives F, unit-free violation cv and a mating key (smaller is better).

    F is always finite: a failed design has the worst objectives seen and an infinite cv.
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

    def take(self, rows: NDArray[Any], key: Array | None = None) -> "Members":
        """The members with the given row numbers."""
        key = self.key[rows] if key is None else key
        return Members(self.X.take(rows, 0), self.F.take(rows, 0), self.cv[rows], key)

    def where(self, mask: NDArray[np.bool_]) -> "Members":
        return self.take(mask.nonzero()[0])

    def join(self, *others: "Members") -> "Members":
        X, F, CV, _ = zip(self, *others, strict=True)
        violation = np.concatenate(CV)
        return Members(np.concatenate(X), np.concatenate(F), violation, violation)

    def excess(self, tolerance: float) -> Array:
        """CV, with every violation up to `tolerance` forgiven."""
        return np.where(self.cv > tolerance, self.cv, 0.0) if tolerance else self.cv

    def best(self, selection: Selection, count: int, tolerance: float = 0.0) -> "Members":
        return self.take(*selection(self.F, self.excess(tolerance), count))


class Assessor:
    """Turns points into members.

    CV is the sum of the violations, each in units of its median in the first batch that breaks it.
    """

    def __init__(self, objectives: int, constraints: int) -> None:
        self._weight = np.zeros(constraints)
        self._unbroken = np.arange(constraints)
        self._worst = np.full(objectives, -np.inf)
        self._started = False

    def __call__(self, points: Points) -> Members:
        F, CV = points.F.copy(), self._violation(points.G)
        failed = np.isnan(F[:, 0])
        if not self._started or np.count_nonzero(failed):
            self._worst = np.maximum(self._worst, F[~failed].max(axis=0, initial=-np.inf))
            self._started = not failed.all() or self._started
            F[failed], CV[failed] = self._worst if self._started else 0.0, np.inf
        return Members(points.X, F, CV, CV)

    def _violation(self, G: Array) -> Array:
        if not G.size:
            return np.zeros(len(G))
        violations = np.fmax(G, 0.0)
        if self._unbroken.size and np.count_nonzero(violations[:, self._unbroken]):
            for column in self._unbroken[violations[:, self._unbroken].any(axis=0)]:
                broken = violations[:, column]
                self._weight[column] = 1.0 / max(np.median(broken[broken > 0]), 1e-100)
            self._unbroken = np.flatnonzero(self._weight == 0)
        return np.minimum(violations, 1e150) @ self._weight
