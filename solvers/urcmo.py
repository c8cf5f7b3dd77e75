"""URCMO: using the relation between the constrained and unconstrained fronts (Liang et al. 2023)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import dominated, first_front
from advisor.solvers.blocks.strength import by_strength
from advisor.solvers.ccmo import Ccmo

LEARNING = 10_000  # evaluations, or half the budget if that is less


@dataclass
class Urcmo(Ccmo):
    """CCMO that first learns whether the two fronts coincide, overlap or lie apart, and then breeds the
    scouts to suit."""

    scope = Scope(budget=(200, np.inf))
    effort = 2.0

    def steps(self) -> Steps:
        self.relation: str | None = None
        self.successes: list[Array] = []  # scouts' children that became members, by operator
        return super().steps()

    def offspring(self) -> Array:
        task, size, half, third = self.task, self.size, self.size // 2, self.size // 3
        if (
            self.relation is None
            and self.successes
            and task.progress >= min(LEARNING / max(task.budget, 1), 0.5)
        ):
            self.relation = self._relation()
        parts = [self.breed(self.members, half), self._wander(self.members, size - half)]
        if self.relation is None:
            parts += [self.breed(self.scouts, half), self._wander(self.scouts, size - half)]
        elif self.relation == "coincide":
            parts += [self.breed(self.scouts, half), self._transfer(size - half)]
        elif self.relation == "overlap":
            parts += [self.breed(self.scouts, third), self._transfer(third), self._follow(size - 2 * third)]
        else:
            parts += [self._follow(size)]
        return np.concatenate(parts)

    def select(self, union: Members) -> Members:
        rows, key = by_strength(union.F, union.cv, self.size)
        if self.relation is None:
            wandered = np.count_nonzero(rows >= 2 * self.size + self.size // 2)
            self.successes.append(np.array([np.count_nonzero(rows >= 2 * self.size) - wandered, wandered]))
        return union.take(rows, key)

    def _relation(self) -> str:
        free = self.scouts.where(first_front(self.scouts.F))
        share = free.feasible_share
        if 0 < share < 1:
            share = 1 - dominated(self.members.F[self.members.key < 1], free.F).mean()
        if share > 0.9:
            mean, deviation = np.mean(self.successes, axis=0), np.std(self.successes, axis=0)
            bred, wandered = mean / np.where(deviation > 0, deviation, np.inf)
            return "apart" if bred < wandered else "coincide"
        return "apart" if share < 0.1 else "overlap"

    def _wander(self, parents: Members, count: int) -> Array:
        """DE/current-to-rand/1 on the better half; a population is stored best first."""
        x, (scale, _) = parents.X[:count], self.vary.pooled(count)
        a, b, c = parents.X[self.vary.others(np.arange(count), parents.size, 3)]
        return _inside(x, self.vary.shift(x, self.rng.random((count, 1)) * (a - x) + scale * (b - c), a))

    def _transfer(self, count: int) -> Array:
        """Scouts take variables, at least one, from members."""
        _, crosses = self.vary.pooled(count)
        crosses[np.arange(count), self.vary.anyone(crosses.shape[1], count)] = True
        scouts, members = self.vary.distinct(self.size, count), self.vary.anyone(self.size, count)
        return np.where(crosses, self.members.X[members], self.scouts.X[scouts])

    def _follow(self, count: int) -> Array:
        """DE/current-to-pbest/1: scouts move towards the best members."""
        rows, (scale, _) = self.vary.distinct(self.size, count), self.vary.pooled(count)
        x, goal = self.scouts.X[rows], self.members.X[self.vary.leaders(self.members.key, count)]
        b, c = self.scouts.X[self.vary.others(rows, self.size, 2)]
        return _inside(x, self.vary.shift(x, scale * (goal - x + b - c), goal))


def _inside(X: Array, moved: Array) -> Array:
    """A variable that left the cube goes halfway from where it was to the bound."""
    bound = moved.clip(0.0, 1.0)
    return np.where(moved == bound, moved, (X + bound) / 2)
