"""What every evolutionary solver shares: its size, its start, its breeding step and its answer."""

from collections.abc import Generator
from dataclasses import dataclass
from math import ceil
from typing import ClassVar

import numpy as np

from advisor.core.points import Array, Indices, Points
from advisor.core.solver import Algorithm
from advisor.solvers.blocks import options
from advisor.solvers.blocks.members import FREE, Assessor, Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.blocks.variation import Variation

LARGEST_POPULATION = 5000  # several selections compare all pairs
USUAL_GENERATIONS = 200
Evaluation = Generator[Array, Points, Members]


@dataclass
class Evolution(Algorithm):
    """Subclasses write `steps`, and keep in `members` the population that is their answer.

    To replace the variation of a solver, override `breed`; to see every outcome, override `evaluate`.
    """

    population_size: int | None = options.number(None, 4, LARGEST_POPULATION, whole=True)
    effort: ClassVar[float] = 1.0  # evaluations in a generation, in populations
    breadth: ClassVar[float] = 0.7  # the default size, in roots of the budget; differential steps want less
    archives: ClassVar[bool] = False  # whether the answer is an archive of all the children instead

    def __post_init__(self) -> None:
        options.check(self)
        task = self.task
        self.size = max(int(self.population_size or self.default_size()), min(task.batch, LARGEST_POPULATION))
        self.rng = task.rng
        self.vary = Variation(task.space, task.rng)
        self._assess = Assessor(task.objectives, task.history.G.shape[1])
        self.members = self.archive = self._assess(task.history.take(slice(0)))
        super().__post_init__()

    def default_size(self) -> int:
        """About as many members as generations, as neither is of use without the other."""
        size = self.breadth * (self.task.budget / self.effort) ** 0.5
        return 2 * round(min(max(size, 8, self.task.objectives + 1), 300) / 2)

    @property
    def generations(self) -> int:
        """How many generations the budget pays for."""
        return max(ceil(self.task.budget / (self.size * self.effort)), 1)

    @property
    def pace(self) -> float:
        """By how much to hurry a schedule that counts generations, so that a short run sees all of it."""
        return max(USUAL_GENERATIONS / self.generations, 1.0)

    @property
    def population(self) -> Array:
        answer = self.archive if self.archive.size else self.members
        return answer.X[answer.cv < np.inf]

    def start(self, count: int) -> Evaluation:
        """At least `count` members: the history, filled up from a Latin hypercube.

        A long history is cut to its best `count` with constraints and its best `count` without.
        Sets `initial_violation`, the largest violation before that cut.
        """
        history = self.task.history
        pool = self._assess(history.take(history.valid))
        while pool.size < count or pool.cv.min() == np.inf:
            self.members = pool
            missing = max(count - pool.size if pool.size < count else count, self.task.batch)
            fresh = yield from self.evaluate(self.task.space.sample(missing, self.rng))
            pool = pool.join(fresh) if pool.size < count else fresh
        self.initial_violation = pool.largest_violation
        if pool.size > 2 * count:
            best = [_best_of_many(pool.F, pool.excess(tolerance), count) for tolerance in (0.0, FREE)]
            pool = pool.take(np.union1d(*best))
        self.members = pool = pool.take(self.rng.permutation(pool.size))
        if self.archives:
            self.remember(pool)
        return pool

    def breed(self, parents: Members, count: int) -> Array:
        """`count` new designs from a population: tournaments on its key, crossover and mutation."""
        return self.vary.genetic(parents.X, parents.key, count)

    def evaluate(self, X: Array) -> Evaluation:
        """The members for X, row by row. Mutants fill up a batch that would leave workers idle."""
        count = len(X)
        if count < self.task.batch:
            X = np.concatenate([X, self.vary.mutate(X[np.arange(self.task.batch - count) % count])])
        points = yield X
        children = self._assess(points if len(X) == count else points.take(slice(count)))
        if self.archives:
            self.remember(children)
        return children

    def remember(self, members: Members) -> None:
        """Keep in `archive` the feasible non-dominated designs; of too many, the least crowded."""
        self.archive = self.archive.join(members.feasible).unbeaten(by_crowding, self.size)


def _best_of_many(F: Array, cv: Array, count: int) -> Indices:
    """NSGA-II's selection, fed a population at a time, so that time is linear in a long history."""
    best, step = np.arange(count), max(count, 100)
    for first in range(count, len(F), step):
        rows = np.concatenate([best, np.arange(first, min(first + step, len(F)))])
        best = rows[by_crowding(F[rows], cv[rows], count)[0]]
    return best
