"""CMOCSO: a competitive and a cooperative swarm (Ming, Gong, Li, Wang and Gao 2023)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import FREE
from advisor.solvers.blocks.schedules import Epsilon
from advisor.solvers.blocks.strength import by_strength
from advisor.solvers.blocks.swarm import Swarm


@dataclass
class Cmocso(Evolution):
    """A swarm competes within a shrinking tolerance while scouts breed without constraints.
    The answer is an archive of the feasible children of both."""

    scope = Scope(budget=(200, np.inf))
    effort = 2.0

    def steps(self) -> Steps:
        size, task = self.size, self.task
        pool = yield from self.start(size)
        epsilon, pull = Epsilon(self, self.initial_violation), 10.0
        self.members, scouts = pool.best(by_strength, size, epsilon.value), pool.best(by_strength, size, FREE)
        self.archive = pool.feasible.unbeaten(by_strength, size)
        swarm = Swarm(self.vary, size, task.space.size)
        while True:
            epsilon.ceiling = max(epsilon.ceiling, self.members.largest_violation)
            tolerance = epsilon.update(self.members)
            rows, key = by_strength(self.members.F, self.members.excess(tolerance), size)
            sign = 1.0 if self.rng.random() < 0.5 else -1.0
            moved = swarm.move(self.members.X, key[rows.argsort()], size, pull, sign)
            children = yield from self.evaluate(np.concatenate([moved, self.breed(scouts, size)]))

            union = self.members.join(children)
            rows, key = by_strength(union.F, union.excess(tolerance), size)
            self.members = union.take(rows, key)
            swarm.keep(rows)
            scouts = scouts.join(children).best(by_strength, size, FREE)
            self.archive = self.archive.join(children.feasible).unbeaten(by_strength, size)
            pull = (task.objectives * (1 - task.progress)) ** 2 + 1
