"""MOEA/D-DAE: detect and escape (Zhu, Zhang and Lin 2020)."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from advisor.core.points import Indices
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks.decomposition import Rule
from advisor.solvers.blocks.directions import Frame
from advisor.solvers.blocks.members import FREE, Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.blocks.schedules import MOSTLY_FEASIBLE
from advisor.solvers.blocks.strength import by_strength
from advisor.solvers.penalty import PenaltyMoead

BATCHES = 5  # in a generation
PERIOD = 10  # generations between looks at the total violation


@dataclass
class MoeadDae(PenaltyMoead):
    """When the search settles in a feasible region or a local least violation, it drops the constraints
    to get out. A reserve population keeps the least violating designs met on the way, and takes over."""

    scope = Scope(objectives=(2, np.inf), budget=(500, np.inf))
    neighbourhood = 0.2
    replacements = 2

    def prepare(self) -> None:
        super().prepare()
        self.utility = np.ones(self.size)
        self.axes = np.unique(self.weights.argmax(axis=0))
        self.reserve: Members | None = None

    def generation(self) -> Steps:
        """All three stages; the last never ends."""
        penalty = self.penalty
        self._clock, self._total = count(1), np.inf
        while True:  # detect
            yield from self._sweep()
            trapped = self._stalled() and self._total > 0.1 * self.initial_violation
            if trapped or self.members.feasible_share >= MOSTLY_FEASIBLE:
                break
            penalty.tighten()
        penalty.epsilon, self.reserve, self._clock = FREE, self.members, count(2)
        yield from self._sweep()
        while not self._stalled():  # escape
            yield from self._sweep()
        self.members, self.reserve = self.reserve, None
        self.frame, largest = Frame(self.members.F), self.members.largest_violation
        penalty.epsilon = largest
        while True:
            yield from self._sweep()
            penalty.tighten()
            if self.members.feasible_share >= MOSTLY_FEASIBLE:
                penalty.epsilon = largest

    def remember(self, members: Members) -> None:
        selection = by_crowding if self.task.objectives < 3 else by_strength
        if not members.cv.all():
            self.archive = self.archive.join(members.feasible).unbeaten(selection, self.size)

    def _sweep(self) -> Steps:
        """One generation, spent on the subproblems that have gained most of late."""
        self.frame.fit(self.members.F)
        rule, cautious = self.rule(), Rule(price=self.price(1 / self.size))
        batch = max(self.size // BATCHES, self.task.batch, len(self.axes) + 2)
        for _ in range(max(self.size // batch, 1)):
            children = yield from self.offspring(self._promising(batch))
            self.members, gain = self.replace(self.members, children, self.pools, rule)
            utility = np.where(gain > 0.001, 1.0, 0.95 + 50 * gain * self.utility)
            self.utility = np.where(np.isnan(gain), self.utility, utility)
            if self.reserve is not None:
                self.reserve, _ = self.replace(self.reserve, children, self.pools[:, :2].copy(), cautious)
        self.penalty.update(self.members)

    def _promising(self, batch: int) -> Indices:
        """The axes' subproblems, and the winners of tournaments of ten on utility."""
        rivals = self.vary.anyone(self.size, 10 * (batch - len(self.axes))).reshape(-1, 10)
        return np.concatenate(
            [self.axes, rivals[np.arange(len(rivals)), self.utility[rivals].argmax(axis=1)]]
        )

    def _stalled(self) -> bool:
        if next(self._clock) % PERIOD:
            return False
        previous, self._total = self._total, float(self.members.cv.sum(where=self.members.cv < np.inf))
        return 0 < abs(self._total - previous) < 1e-5 * self._total
