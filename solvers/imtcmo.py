"""IMTCMO: multitasking with local and global search (Qiao et al. 2024)."""

from dataclasses import dataclass
from math import log

import numpy as np

from advisor.core.points import Array, Indices
from advisor.core.solver import Scope
from advisor.solvers.blocks.directions import normalised, unit
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.strength import by_strength
from advisor.solvers.ccmo import Ccmo

NEIGHBOURS = 10
FINAL_TOLERANCE = np.exp(-6.0)


@dataclass
class Imtcmo(Ccmo):
    """CCMO whose scouts treat violation as one more objective, within a shrinking tolerance."""

    scope = Scope(budget=(200, np.inf))
    effort, breadth = 2.0, 0.5

    def breed(self, parents: Members, count: int) -> Array:
        """Half by the difference of two neighbours in angle, half towards one of the best."""
        X, vary = parents.X, self.vary
        local, roaming = (
            vary.distinct(parents.size, count // 2),
            vary.distinct(parents.size, count - count // 2),
        )
        b, c = X[self._two_neighbours(parents, local)]
        near = vary.toward(X[local], X[local], b, c)
        b, c = X[vary.others(roaming, parents.size, 2)]
        far = vary.toward(X[roaming], X[vary.leaders(parents.key, len(roaming))], b, c)
        return vary.mutate(np.concatenate([near, far]))

    def _two_neighbours(self, parents: Members, rows: Indices) -> Indices:
        directions, each = unit(normalised(parents.F)), np.arange(len(rows))
        apart = -directions[rows] @ directions.T
        apart[each, rows] = np.inf
        count = min(NEIGHBOURS, parents.size - 1)
        nearest = np.sort(apart.argpartition(count - 1)[:, :count])
        return nearest[each, self.vary.others(np.full(len(rows), -1), count, 2)]

    def select_scouts(self, union: Members) -> Members:
        start = self.initial_violation or 1.0
        power = max(log(start / FINAL_TOLERANCE) / log(2), 0.0)
        within = union.cv <= start * (1 - self.task.progress / 2) ** power
        if not within.any():
            return union.best(by_strength, self.size)
        near = union.where(within)
        extended = np.column_stack([near.F, near.cv])
        near = near.take(*by_strength(extended, np.zeros(near.size), self.size, spread=near.F))
        if near.size == self.size:
            return near
        rest = union.where(~within).best(by_strength, self.size - near.size)
        return near.join(rest)._replace(key=np.concatenate([near.key, rest.key + near.key.max()]))
