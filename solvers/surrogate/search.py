"""Evolution on the model, where evaluations are free."""

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Task
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.blocks.variation import Variation
from advisor.solvers.surrogate.forecast import Forecast
from advisor.solvers.surrogate.polish import polished

SIZE = 80
NEIGHBOURS = 6


class Search:
    """Keeps a population on the model's front from round to round."""

    def __init__(self, task: Task) -> None:
        self.space, self.rng = task.space, task.rng
        self.vary = Variation(task.space, task.rng)
        self.X = np.zeros((0, task.space.size))

    def near(self, X: Array, count: int) -> Array:
        """Designs at all distances from rows of X, along a few axes or many."""
        rng, size, levels = self.rng, self.space.size, self.space.levels
        start = X[rng.integers(len(X), size=count)]
        moves = rng.random((count, size)) < size ** -rng.random((count, 1))
        moves[np.arange(count), rng.integers(size, size=count)] = True
        reach = np.maximum(
            10 ** rng.uniform(-2.5, -0.3, (count, 1)), 0.7 * (levels > 0) / np.maximum(levels, 1)
        )
        return self.vary.shift(start, moves * reach * rng.normal(size=start.shape), rng.random(start.shape))

    def run(self, forecast: Forecast, best: Array, generations: int) -> Array:
        """Candidates on the model's front, found from the last ones and the `best` evaluated designs."""
        process = forecast.process
        spread = process.moments((self.X if len(self.X) else best)[::3])[1]
        margin = np.median(spread, axis=1, keepdims=True)

        def assess(X: Array) -> Members:
            X, broken = forecast.tried(X, 2)
            Z = process.mean(X)
            violation = forecast.violation(Z, margin) + broken
            return Members(X, forecast.objectives(Z), violation, violation)

        members = assess(np.vstack([self.X, best, self.space.sample(SIZE, self.rng)]))
        if not members.size:
            return best
        ends = [
            polished(forecast, members.X[np.lexsort((members.F[:, aim], members.cv))[0]], direction)
            for aim, direction in enumerate(np.eye(len(forecast.varying)))
            if self.rng.random() * len(forecast.varying) < 2
        ]
        members = members.join(assess(np.vstack([members.X[:1], *ends]))).best(by_crowding, SIZE)
        for _ in range(generations):
            children = self._breed(forecast.straightened(members.X), members)
            members = members.join(assess(forecast.designs(children))).best(by_crowding, SIZE)
        self.X = members.X
        return np.vstack([members.X, *ends])

    def _breed(self, X: Array, members: Members) -> Array:
        """Differential steps, mostly along the front and often from its ends; crossover; and mutants."""
        rng, objectives = self.rng, members.F.shape[1]
        a, b, c = rng.integers(len(X), size=(3, SIZE))
        a[: SIZE // 8] = members.F.argmin(axis=0)[rng.integers(objectives, size=SIZE // 8)]
        order = members.F[:, rng.integers(objectives)].argsort(kind="stable")
        beside = order.argsort()[a] + rng.integers(-NEIGHBOURS, NEIGHBOURS + 1, (2, SIZE))
        b, c = np.where(rng.random(SIZE) < 0.6, order[beside.clip(0, len(X) - 1)], (b, c))
        moved = self.vary.shift(X[a], rng.uniform(0.2, 1, (SIZE, 1)) * (X[b] - X[c]), X[b])
        return np.vstack([moved, self.vary.genetic(X, members.key, SIZE // 4), self.near(X[a], 40)])
