"""ToP: a single-objective phase, then a multi-objective one (Liu and Wang 2019)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks.directions import Frame, normalised
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.nsga2 import Nsga2


@dataclass
class Top(Nsga2):
    """Minimise the objectives' sum until the population gathers in a feasible place; then run NSGA-II."""

    scope = Scope(budget=(200, np.inf))

    def steps(self) -> Steps:
        pool = yield from self.start(self.size)
        self.members, own = pool.best(by_crowding, self.size), np.arange(self.size)
        frame = Frame(pool.F)
        while self.task.progress <= 0.9 and not self._gathered():
            X, score = self.members.X, frame(self.members.F).sum(axis=1)
            best = np.where(self.members.cv < np.inf, score, np.inf).argmin()
            base = X[np.where(self.rng.random(self.size) < 0.5, best, own)]
            a, b, c = X[self.vary.anyone(self.size, 3 * self.size).reshape(3, -1)]
            children = yield from self.evaluate(
                self.vary.mutate(self.vary.shift(base, (a - base + b - c) / 2, a))
            )
            new, old = children.cv, self.members.cv
            wins = (new < old) | ((new == old) & (frame(children.F).sum(axis=1) < score))
            self.members = self.members.join(children).take(own + self.size * wins)
        self.members = self.select(self.members)
        while True:
            yield from self.generation()

    def breed(self, parents: Members, count: int) -> Array:
        b, c = parents.X[self.vary.anyone(parents.size, 2 * count).reshape(2, -1)]
        return self.vary.differential(parents.X[self.vary.tournament(parents.key, count)], b, c)

    def _gathered(self) -> bool:
        """Whether a third are feasible, and the best third of those are alike."""
        F = self.members.F[self.members.cv == 0]
        if len(F) < 3 or 3 * len(F) <= self.size:
            return False
        sums = np.sort(normalised(F).sum(axis=1))
        return bool(sums[max(len(F) // 3 - 1, 1)] - sums[0] < 0.2)
