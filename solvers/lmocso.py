"""LMOCSO: a competitive swarm for many variables (Tian, Zheng, Zhang and Jin 2020)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks.directions import AnglePenalty, normalised
from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import FREE, Members
from advisor.solvers.blocks.ranking import fronts
from advisor.solvers.blocks.strength import neighbour_distance
from advisor.solvers.blocks.swarm import Swarm


@dataclass
class Lmocso(Evolution):
    """Losers of random duels learn from the winners. The first front ignores constraints, so it suits
    problems where they matter little."""

    scope = Scope(variables=(30, np.inf), objectives=(2, np.inf), budget=(500, np.inf))

    def steps(self) -> Steps:
        select = AnglePenalty(self.size, self.task.objectives)
        union = yield from self.start(len(select.directions))
        self.swarm = Swarm(self.vary, union.size, self.task.space.size)
        while True:
            rows = (fronts(union.F, union.excess(FREE)) == 0).nonzero()[0]
            rows = rows[select(normalised(union.F[rows]), union.cv[rows], self.task.progress)]
            self.members = union.take(rows)
            self.swarm.keep(rows)
            count = max(len(rows) // 2 * 2, self.size // 4, self.task.batch, 2)
            union = self.members.join((yield from self.evaluate(self.breed(self.members, count))))

    def breed(self, parents: Members, count: int) -> Array:
        room = neighbour_distance(normalised(parents.F), np.arange(parents.size), 1, shifted=True)
        return self.swarm.move(parents.X, -room, count)
