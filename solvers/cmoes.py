"""CMOES: even search of the promising region (Ming, Gong and Jin 2024)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks import options
from advisor.solvers.blocks.directions import normalised
from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import FREE, Members
from advisor.solvers.blocks.ranking import by_crowding, dominated
from advisor.solvers.blocks.strength import by_strength, truncated

FIRST_STAGE = 0.2  # of the budget, at least


@dataclass
class Cmoes(Evolution):
    """First find both fronts. Then search evenly among the designs that no feasible member dominates."""

    operator: str = options.one_of("genetic", "differential")
    scope = Scope(budget=(200, np.inf))
    effort = 3.0

    def steps(self) -> Steps:
        size = self.size
        pool = yield from self.start(2 * size)
        self.members, scouts = pool.best(by_crowding, size), pool.best(by_strength, size, FREE)
        litter = 2 * size if self.operator == "genetic" else size
        while self.task.progress <= FIRST_STAGE or self.members.cv.all():
            X = np.concatenate([self.breed(self.members, litter), self.breed(scouts, size)])
            children = yield from self.evaluate(X)
            self.members = self.members.join(children).best(by_crowding, size)
            scouts = scouts.join(children).best(by_strength, size, FREE)

        self.members, spread = self.members.best(by_strength, size), scouts._replace(key=scouts.cv)
        while True:
            parents = [group for group in (self.members, scouts, spread) if group.size]
            children = yield from self.evaluate(np.concatenate([self.breed(p, p.size) for p in parents]))
            union = self.members.join(scouts, spread, children)
            self.members = union.best(by_strength, size)
            promising = union.where(~dominated(union.F, self.members.feasible.F) & (union.cv < np.inf))
            scouts = promising.unbeaten(by_strength, size, FREE)
            tolerance = (1 - self.task.progress) ** 2 * max(group.largest_violation for group in parents)
            spread = promising.where(promising.cv <= tolerance)
            spread = spread.take(truncated(normalised(spread.F), size))

    def breed(self, parents: Members, count: int) -> Array:
        if self.operator == "differential":
            return self.vary.drift(parents.X, parents.key, count)
        return self.vary.genetic(parents.X, parents.key, count, twins=count > parents.size)
