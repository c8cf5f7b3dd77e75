"""The competitive swarm's move (Tian et al. 2020), and the velocities that it needs."""

import numpy as np

from advisor.core.points import Array, Indices
from advisor.solvers.blocks.variation import Variation


class Swarm:
    """One velocity per member, in the members' order. A design that no move made is at rest."""

    def __init__(self, vary: Variation, size: int, variables: int) -> None:
        self._vary = vary
        self._velocity = np.zeros((size, variables))
        self._launched = self._velocity[:0]

    def move(self, X: Array, key: Array, count: int, pull: float = 1.0, sign: float = 1.0) -> Array:
        """Pair the rows at random; the larger key learns from the smaller. Both are then mutated."""
        pairs = (count + 1) // 2
        a, b = self._vary.distinct(len(X), 2 * pairs).reshape(pairs, 2).T
        winner, loser = np.where(key[a] <= key[b], [a, b], [b, a])
        r1, r2 = self._vary.rng.random((2, pairs, 1))
        old, start, goal = self._velocity[loser], X[loser], X[winner]
        new = r1 * old + pull * r2 * (goal - start)
        self._launched = np.concatenate([new, self._velocity[winner]])[:count]
        moved = self._vary.shift(start, new + sign * r1 * (new - old), goal)
        return self._vary.mutate(np.concatenate([moved, goal])[:count])

    def keep(self, rows: Indices) -> None:
        """Follow a selection from the members, then the last move's children, then any others."""
        known = np.concatenate([self._velocity, self._launched, np.zeros_like(self._velocity[:1])])
        self._velocity = known.take(rows, 0, mode="clip").clip(-1e6, 1e6)
        self._launched = self._launched[:0]
