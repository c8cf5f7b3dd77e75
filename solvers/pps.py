"""Push and pull search (Fan et al. 2019)."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Steps
from advisor.solvers.blocks import options
from advisor.solvers.blocks.decomposition import Decomposition, Rule
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.schedules import Epsilon

WINDOW = 20  # generations over which the front must stand still


@dataclass
class Pps(Decomposition):
    """Push to the front without constraints until it stands still, then pull back as a tolerance shrinks.

    stillness: the largest move of the ideal and nadir points, as a share of the front's extent.
    shrink, end: the tolerance's factor per generation, and the share of the budget at which it is 0.
    """

    stillness: float = options.number(0.1, 0)
    shrink: float = options.number(0.95, 0, 1)
    end: float = options.number(0.9, 0, 1)
    replacements, breadth = 2, 0.5

    def prepare(self) -> None:
        self.corners: deque[Array] = deque(maxlen=max(round(WINDOW / self.pace), 3))
        self.epsilon: Epsilon | None = None
        self.remember(self.members)

    def generation(self) -> Steps:
        yield from super().generation()
        self.remember(self.members)

    def breed(self, parents: Members, count: int) -> Array:
        X = parents.X
        return self.vary.differential(X[self.subproblems], X[self.pools[:, 0]], X[self.pools[:, 1]])

    def rule(self) -> Rule:
        if self.epsilon is None:
            if not self._stands_still() and self.task.progress < self.end:
                return Rule(blind=np.ones(1, dtype=bool))
            self.epsilon = Epsilon(self, self.members.largest_violation, self.shrink, self.end)
        return Rule(self.epsilon.update(self.members))

    def _stands_still(self) -> bool:
        self.corners.append(np.array([self.frame.ideal, self.frame.nadir]))
        old, new = self.corners[0], self.corners[-1]
        still = np.abs(new - old) <= self.stillness * (old[1] - old[0])
        return len(self.corners) == self.corners.maxlen and bool(still.all())
