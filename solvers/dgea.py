"""DGEA: offspring along directions from good designs to worse ones (He, Cheng and Yazdani 2022)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks import options
from advisor.solvers.blocks.directions import AnglePenalty, normalised, unit
from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import FREE, Members
from advisor.solvers.blocks.ranking import fronts


@dataclass
class Dgea(Evolution):
    """Children lie on a few `directions`, each through a non-dominated member. Only the archive, which
    is the answer, sees the constraints."""

    directions: int = options.number(10, 1, whole=True)
    scope = Scope(variables=(30, np.inf), objectives=(2, np.inf), budget=(500, np.inf))

    def steps(self) -> Steps:
        self.by_angle = AnglePenalty(self.size, self.task.objectives)
        union = children = yield from self.start(2 * self.size)
        while True:
            both = self.archive.join(children)
            both = both.where(both.cv < np.inf)
            self.archive = both.take(self.by_angle(normalised(both.F), both.cv, self.task.progress))
            self.members = self.select(union.where(union.cv < np.inf))
            children = yield from self.evaluate(self.breed(self.members, self.size))
            union = self.members.join(children)

    def select(self, union: Members) -> Members:
        """Whole fronts, then one candidate per direction. The key is the front's number."""
        front = fronts(union.F, union.excess(FREE))
        sizes = np.bincount(front)
        if sizes[0] >= self.directions:
            last = np.searchsorted(sizes.cumsum(), self.size)
            kept, candidates = (front < last).nonzero()[0], (front == last).nonzero()[0]
        else:
            kept, candidates = (front == 0).nonzero()[0], front.nonzero()[0]
        chosen = self.by_angle(normalised(union.F)[candidates], np.zeros(len(candidates)), self.task.progress)
        rows = np.concatenate([kept, candidates[chosen]])
        return union.take(rows, front[rows].astype(float))

    def breed(self, parents: Members, count: int) -> Array:
        X = parents.X
        best, others = (
            self.rng.permutation(rows.nonzero()[0]) for rows in (parents.key == 0, parents.key > 0)
        )
        ends = np.concatenate([others, np.roll(best, -1)])[: self.directions]
        starts, line = X[np.resize(best, len(ends))], np.arange(count) % len(ends)
        directions = unit(X[ends] - starts)
        spread = (X[best] @ directions.T).std(axis=0, ddof=min(len(best) - 1, 1))
        reach = (1 + (len(others) + 1) / parents.size) * spread[line] * self.rng.standard_normal(count)
        return self.vary.mutate(
            self.vary.shift(starts[line], reach[:, None] * directions[line], X[ends[line]])
        )
