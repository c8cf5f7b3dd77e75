"""CCMO: coevolution of a constrained and an unconstrained population (Tian et al. 2021)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import FREE, Members
from advisor.solvers.blocks.strength import by_strength


@dataclass
class Ccmo(Evolution):
    """The members respect the constraints and the scouts ignore them. Both select from all children."""

    scope = Scope(budget=(100, np.inf))

    def steps(self) -> Steps:
        pool = yield from self.start(2 * self.size)
        self.members, self.scouts = pool.best(by_strength, self.size), self.select_scouts(pool)
        while True:
            children = yield from self.evaluate(self.offspring())
            self.members = self.select(self.members.join(children))
            self.scouts = self.select_scouts(self.scouts.join(children))

    def offspring(self) -> Array:
        count = int(self.size * self.effort + 1) // 2
        return np.concatenate([self.breed(self.members, count), self.breed(self.scouts, count)])

    def breed(self, parents: Members, count: int) -> Array:
        return self.vary.genetic(parents.X, parents.key, count, twins=False)

    def select(self, union: Members) -> Members:
        return union.best(by_strength, self.size)

    def select_scouts(self, union: Members) -> Members:
        return union.best(by_strength, self.size, FREE)


@dataclass
class CcmoDe(Ccmo):
    """CCMO in which every member and every scout has a child by differential evolution."""

    effort, breadth = 2.0, 0.5

    def breed(self, parents: Members, count: int) -> Array:
        return self.vary.drift(parents.X, parents.key, count)
