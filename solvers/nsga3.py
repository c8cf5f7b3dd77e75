"""NSGA-III (Deb and Jain 2014), with the constraint handling of Jain and Deb 2014."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array, Indices
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks import kernel
from advisor.solvers.blocks.directions import SMALLEST_WEIGHT, bounds, regions, rescaled, unit, weights
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import fronts
from advisor.solvers.nsga2 import Nsga2


@dataclass
class Nsga3(Nsga2):
    """Whole fronts survive; the front that overflows fills the emptiest reference directions."""

    scope = Scope(objectives=(2, np.inf), budget=(100, np.inf))

    def steps(self) -> Steps:
        self.weights = weights(self.size, self.task.objectives)
        self.directions = unit(self.weights)
        self.size = max(len(self.weights), min(self.task.batch, self.size))
        self.ideal = np.full(self.task.objectives, np.inf)  # over the feasible designs seen
        return super().steps()

    def select(self, union: Members) -> Members:
        front = fronts(union.F, union.cv)
        rows, kept = _leading_fronts(front, self.size, self.rng.random(union.size))
        self.Z = _above_hyperplane(self._translated(union, rows))
        line = regions(self.Z, self.directions)
        turns = _turns(self.Z, self.directions, line, kept, self.rng.random(len(self.directions)))
        chosen = turns.argsort(kind="stable")[: self.size]
        self.Z = self.Z.take(chosen, 0)
        return union.take(rows[chosen])

    def _translated(self, union: Members, rows: Indices) -> Array:
        """The objectives of `rows`, from the ideal point at 0 to their maxima at 1."""
        F = union.F.take(rows, 0)
        low, high = bounds(F)
        feasible = bounds(F[union.cv[rows] == 0])[0] if np.count_nonzero(union.cv) else low
        self.ideal = np.minimum(self.ideal, feasible)
        return rescaled(F, self.ideal if self.ideal[0] < np.inf else low, high)


@kernel
def _leading_fronts(front: Indices, size: int, luck: Array) -> tuple[Indices, int]:
    """The rows of the fronts that fit and then, shuffled, of the one that overflows; and how many fit."""
    rows = np.empty(len(front), np.int64)
    last = kept = count = 0
    while True:
        for row in range(len(front)):
            if front[row] == last:
                place = kept + int(luck[row] * (count - kept + 1))
                rows[count] = rows[place]
                rows[place] = row
                count += 1
        if count >= size:
            return rows[:count], kept
        last, kept = last + 1, count


@kernel
def _above_hyperplane(Z: Array) -> Array:
    """Divide Z in place by the intercepts of the plane through its extreme points, if it has proper ones."""
    size, objectives = Z.shape
    system = np.empty((objectives, objectives + 1), np.float64)
    for axis in range(objectives):
        best, extreme = np.inf, 0
        for i in range(size):
            worst = -np.inf
            for m in range(objectives):
                value = Z[i, m] * SMALLEST_WEIGHT if m == axis else Z[i, m]
                worst = value if value > worst else worst
            if worst < best:
                best, extreme = worst, i
        for m in range(objectives + 1):
            system[axis, m] = Z[extreme, m] if m < objectives else 1.0
    for axis in range(objectives):  # Gauss-Jordan; proper extremes have a strong diagonal
        if not system[axis, axis] > 1e-12:
            return Z
        for other in range(objectives):
            factor = system[other, axis] / system[axis, axis] if other != axis else 0.0
            for m in range(objectives + 1):
                system[other, m] -= factor * system[axis, m]
    for m in range(objectives):
        if not system[m, objectives] > 1e-12:
            return Z
    for i in range(size):
        for m in range(objectives):
            Z[i, m] *= system[m, objectives] / system[m, m]
    return Z


@kernel
def _turns(Z: Array, directions: Array, line: Indices, kept: int, luck: Array) -> Array:
    """When niching would admit each row: after as many rounds as its line has members before it.

    An empty line takes its nearest candidate first. The first `kept` rows are in already.
    """
    turns = np.empty(len(Z), np.float64)
    members, nearest = np.empty(len(directions), np.int64), np.empty(len(directions), np.int64)
    for k in range(len(directions)):
        members[k], nearest[k] = 0, -1
    for i in range(len(Z)):
        k = line[i]
        if i < kept:
            members[k] += 1
        elif members[k] == 0:
            along = length = 0.0
            for m in range(Z.shape[1]):
                along += Z[i, m] * directions[k, m]
                length += Z[i, m] * Z[i, m]
            turns[i] = length - along * along
            if nearest[k] < 0 or turns[i] < turns[nearest[k]]:
                nearest[k] = i
    for i in range(len(Z)):
        k = line[i]
        if i < kept or i == nearest[k]:
            turns[i] = -1.0 if i < kept else luck[k]
        else:
            turns[i] = members[k] + (nearest[k] >= 0) + luck[k]
            members[k] += 1
    return turns
