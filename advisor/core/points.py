"""Evaluated designs, as solvers and featurizers see them."""

from typing import Any, NamedTuple

import moocore
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.int64]


class Points(NamedTuple):
    """Designs with their outcomes, one per row, in C-ordered float64 arrays.

    X (count, variables) lies in the unit cube. F (count, objectives) is minimised. G (count,
    constraints) is feasible where <= 0; an equality takes two columns (see `Task.residuals`).
    F and G keep the user's scales. A row without an outcome is NaN throughout F and G;
    every other row is finite.
    """

    X: Array
    F: Array
    G: Array

    @property
    def size(self) -> int:
        return len(self.X)

    @property
    def valid(self) -> Mask:
        """Rows that have an outcome."""
        return ~np.isnan(self.F[:, 0])

    @property
    def feasible(self) -> Mask:
        return self.valid & (self.G <= 0).all(axis=1)

    def take(self, rows: NDArray[Any] | slice) -> Points:
        return Points(self.X[rows], self.F[rows], self.G[rows])

    def join(self, *others: Points) -> Points:
        return Points(*(np.concatenate(parts) for parts in zip(self, *others, strict=True)))

    def front(self) -> Indices:
        """Rows that are feasible and that no feasible row dominates; of equal rows, the first."""
        rows = np.flatnonzero(self.feasible)
        return rows[nondominated(self.F[rows])]


def nondominated(F: Array) -> Mask:
    """Which rows of a finite F no other row dominates; of equal rows, the first."""
    return moocore.is_nondominated(F) if len(F) else np.zeros(0, dtype=bool)
