"""A probe without its units, and the two orders that features rest on: Pareto and constrained."""

from typing import NamedTuple

import moocore
import numpy as np
from numpy.typing import NDArray

from advisor.core.indicators import REFERENCE, estimated_volume
from advisor.core.points import Array, Indices, Points
from advisor.featurizers.statistics import ratio

CEILING = 1e12  # on a normalised value, so that its fourth power is still a number
EXACT_OBJECTIVES = 4  # a walk takes hundreds of hypervolumes, which must each be quick
RAYS = 128


class Landscape(NamedTuple):
    """Designs X, objectives F, and the violation v, which is 0 where a design is feasible."""

    X: Array
    F: Array
    v: Array

    def take(self, rows: NDArray | slice) -> Landscape:
        return Landscape(self.X[rows], self.F[rows], self.v[rows])

    def constrained_fronts(self) -> Indices:
        """Front numbers from 1: the feasible by dominance, then one front for each amount of violation."""
        feasible = self.v == 0
        numbers = np.zeros(len(self.v), dtype=np.int64)
        if feasible.any():
            numbers[feasible] = fronts(self.F[feasible])
        numbers[~feasible] = numbers.max() + 1 + np.unique(self.v[~feasible], return_inverse=True)[1]
        return numbers


def fronts(F: Array) -> Indices:
    """Pareto front numbers from 1; equal rows share a front."""
    return moocore.pareto_rank(F).astype(np.int64) + 1


def normalised(points: Points) -> Landscape:
    """Objectives from their least value and violations from 0, each in units of its 95% quantile."""
    F, V = points.F - points.F.min(axis=0), np.maximum(points.G, 0.0)
    f_unit = np.quantile(F, 0.95, axis=0)
    v_unit = [np.quantile(column[column > 0], 0.95) if column.any() else 1.0 for column in V.T]
    with np.errstate(over="ignore"):
        F, V = ratio(F, np.where(f_unit > 0, f_unit, F.max(axis=0))), V / v_unit
    return Landscape(
        points.X, np.minimum(F, CEILING), np.hypot.reduce(np.minimum(V, CEILING), axis=1, initial=0)
    )


def volume(F: Array) -> float:
    """The share of the box from 0 to 1.1 that normalised objectives dominate."""
    Z = F[(F < REFERENCE).all(axis=1)] / REFERENCE
    if not len(Z):
        return 0.0
    if Z.shape[1] > EXACT_OBJECTIVES:
        return estimated_volume(Z, RAYS)
    return float(moocore.hypervolume(Z, ref=np.ones(Z.shape[1])))
