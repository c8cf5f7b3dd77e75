"""WOF: the weighted optimisation framework (Zille, Ishibuchi, Mostaghim and Nojima 2018), around NSGA-II."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array, Indices, Points
from advisor.core.solver import Scope, Steps
from advisor.core.space import Space
from advisor.solvers.blocks import options
from advisor.solvers.blocks.directions import normalised, unit
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.blocks.variation import Variation
from advisor.solvers.nsga2 import Nsga2

PLAIN_EVALUATIONS = 1000  # between two searches for weights
WEIGHT_POPULATION, WEIGHT_GENERATIONS = 10, 50
MOST_PIVOTS = 6  # a cycle's cost grows with their square


@dataclass
class Wof(Nsga2):
    """For half the budget, NSGA-II alternates with searches over one weight per group of variables."""

    variable_groups: int = options.number(4, 1, whole=True)
    scope = Scope(variables=(30, np.inf), objectives=(2, np.inf), budget=(2000, np.inf))

    def steps(self) -> Steps:
        self.members = self.select((yield from self.start(self.size)))
        pivots = min(self.task.objectives + 1, MOST_PIVOTS)
        cycle = PLAIN_EVALUATIONS + pivots * WEIGHT_POPULATION * WEIGHT_GENERATIONS
        share = min(self.task.budget / 4 / cycle, 1.0)
        affordable = pivots * (pivots * self.size + WEIGHT_POPULATION) < self.task.budget / 2
        while affordable and self.task.progress < 0.5:
            for _ in range(max(round(share * PLAIN_EVALUATIONS / self.size), 1)):
                yield from self.generation()
            yield from self._weigh(round(share * WEIGHT_GENERATIONS))
        while True:
            yield from self.generation()

    def _weigh(self, generations: int) -> Steps:
        """Search the weights of each pivot, and apply the best to every member."""
        pivots = self.members.X[self._corners(self.members)]
        count, variables = min(self.variable_groups, pivots.shape[1]), pivots.shape[1]
        groups = np.minimum(pivots.argsort(kind="stable").argsort() // (variables // count), count - 1)
        found = yield from self._search(pivots, groups, count, generations)
        X = [
            self._scaled(self.members.X, best.X[row, group])
            for best, group in zip(found, groups, strict=True)
            for row in self._corners(best)
        ]
        children = yield from self.evaluate(np.concatenate(X))
        winners = [best._replace(X=best.X[:, count:].copy()) for best in found]
        self.members = self.select(self.members.join(children, *winners))

    def _search(
        self, pivots: Array, groups: Indices, count: int, generations: int
    ) -> Generator[Array, Points, list[Members]]:
        """One small NSGA-II per pivot, in step. A row of X holds `count` weights and then their design."""
        vary = Variation(Space.cube(count), self.rng)
        size = max(WEIGHT_POPULATION, -(-self.task.batch // len(pivots)))
        weights = list(self.rng.random((len(pivots), size, count)))
        found: list[Members] = []
        for _ in range(max(generations * WEIGHT_POPULATION // size, 1)):
            X = [self._scaled(x, w[:, group]) for x, w, group in zip(pivots, weights, groups, strict=True)]
            children = yield from self.evaluate(np.concatenate(X))
            children = children._replace(X=np.hstack([np.concatenate(weights), children.X]))
            litters = [children.take(rows) for rows in np.arange(children.size).reshape(-1, size)]
            unions = [old.join(new) for old, new in zip(found, litters, strict=True)] if found else litters
            found = [union.best(by_crowding, size) for union in unions]
            weights = [vary.genetic(best.X[:, :count].copy(), best.key, size) for best in found]
        return found

    def _scaled(self, X: Array, weights: Array) -> Array:
        """Weights below a half move X towards 0, and above a half towards 1. Labels stay."""
        moved = X + (2 * weights - 1) * np.where(weights <= 0.5, X, 1 - X)
        return np.where(self.task.space.unordered, X, moved)

    def _corners(self, members: Members) -> Indices:
        """The members nearest in angle to the diagonal and to each axis."""
        axes = np.eye(self.task.objectives)[self.rng.permutation(self.task.objectives)[: MOST_PIVOTS - 1]]
        cosines = np.vstack([np.ones(self.task.objectives), axes]) @ unit(normalised(members.F)).T
        return np.where(members.cv < np.inf, cosines, -1.0).argmax(axis=1)
