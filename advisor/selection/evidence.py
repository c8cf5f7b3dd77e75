"""Measured runs, as arrays."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.core.points import Array, Indices, Mask

Names = NDArray[np.str_]
GOOD = 0.02  # a solver that falls short of the best by no more is as good a choice


@dataclass(frozen=True, eq=False)
class Evidence:
    """One row for each problem, budget and seed.

    X (rows, features) describes the probe. `runs` (rows, solvers) is each solver's shortfall: the
    share of the best solver's hypervolume that it missed. Both are NaN where nothing was measured.
    """

    features: Names
    solvers: Names
    X: Array
    runs: Array
    problem: Names
    family: Names
    suite: Names
    budget: Indices

    def take(self, rows: NDArray[Any]) -> Evidence:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)[2:]})

    def at(self, budget: int) -> Evidence:
        """One row for each problem at this budget: its first probe, and its runs averaged."""
        rows = np.unique(self.cell, return_index=True)[1]
        return replace(self, runs=self.shortfall).take(rows[self.budget[rows] == budget])

    @cached_property
    def cell(self) -> Indices:
        """Rows with the same number differ only in their seed."""
        return _groups(self.problem, self.budget)

    @cached_property
    def shortfall(self) -> Array:
        """`runs`, averaged over the seeds of each problem and budget."""
        sums, counts = self.totals()
        return np.divide(sums, counts, out=np.full(sums.shape, np.nan), where=counts > 0)

    def totals(self) -> tuple[Array, Array]:
        """For each row, the sum and the number of runs in its cell."""
        both = np.zeros((self.cell.max() + 1, 2, len(self.solvers)))
        np.add.at(both, self.cell, np.stack([np.nan_to_num(self.runs), ~np.isnan(self.runs)], axis=1))
        return both[self.cell, 0], both[self.cell, 1]

    @cached_property
    def good(self) -> Mask:
        return self.shortfall <= np.nanmin(self.shortfall, axis=1, keepdims=True) + GOOD

    @cached_property
    def weight(self) -> Array:
        """At each budget every family counts the same, however many sizes and seeds it has."""
        group = _groups(self.family, self.budget)
        cells = np.bincount(group[np.unique(self.cell, return_index=True)[1]])
        return 1 / (np.bincount(self.cell)[self.cell] * cells[group])

    def column(self, feature: str) -> Array:
        return self.X[:, self.features.tolist().index(feature)]


def _groups(names: Names, budgets: Indices) -> Indices:
    return np.unique(
        np.unique(names, return_inverse=True)[1] * (budgets.max() + 1) + budgets, return_inverse=True
    )[1]
