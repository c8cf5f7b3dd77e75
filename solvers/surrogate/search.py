"""Evolution on the model, where evaluations are free."""

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Task
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.blocks.variation import Variation
from advisor.solvers.surrogate.forecast import Forecast


class Search:
    def __init__(self, task: Task) -> None:
        self.task, self.rng = task, task.rng
        self.vary = Variation(task.space, task.rng)
        self.size = 80
        self.X = np.zeros((0, task.space.size))

    def allowed(self, X: Array) -> Array:
        """The designs that the run would make of X, less those that it would refuse."""
        X = self.task.space.snap(X)
        if self.task.repair is None:
            return X
        X, repaired = self.task.repair(X)
        return X[repaired]

    def near(self, X: Array, count: int) -> Array:
        """Designs at all distances from rows of X, along a few axes or many."""
        rng, size = self.rng, X.shape[1]
        start = X[rng.integers(len(X), size=count)]
        moves = rng.random((count, size)) < size ** -rng.random((count, 1))
        moves[np.arange(count), rng.integers(size, size=count)] = True
        reach = np.maximum(
            10 ** rng.uniform(-2.5, -0.3, (count, 1)),
            (self.task.space.levels > 0) * 0.7 / np.maximum(self.task.space.levels, 1),
        )
        return self.vary.shift(start, moves * reach * rng.normal(size=start.shape), rng.random(start.shape))

    def run(self, forecast: Forecast, known: Array, caution: float, generations: int) -> Array:
        model, rng, size = forecast.model, self.rng, self.size
        margin = caution * np.median(model.deviation(self.X if len(self.X) else known), axis=1, keepdims=True)

        def assess(X: Array) -> Members:
            X = self.allowed(forecast.settled(self.task.space.snap(X), 2))
            Z = model.mean(X)
            CV = forecast.violation(Z, margin)
            return Members(X, forecast.objectives(Z), CV, CV)

        members = assess(np.vstack([self.X, known, self.task.space.sample(size, rng)])).best(
            by_crowding, size
        )
        for _ in range(generations if members.size else 0):
            X = members.X
            a, b, c = rng.integers(len(X), size=(3, size))
            if 1:
                order = members.F[:, rng.integers(members.F.shape[1])].argsort()
                local = order[np.clip(order.argsort()[a] + rng.integers(-6, 7, (2, size)), 0, len(X) - 1)]
                b, c = np.where(rng.random(size) < 0.6, local, (b, c))
            a[: size // 8] = members.F.argmin(axis=0)[rng.integers(members.F.shape[1], size=size // 8)]
            moved = self.vary.shift(X[a], rng.uniform(0.2, 1, (size, 1)) * (X[b] - X[c]), X[b])
            children = np.vstack(
                [moved, self.vary.genetic(X, members.key, size // 4), self.near(X[a], size // 4)]
            )
            members = members.join(assess(children)).best(by_crowding, size)
        self.X = members.X
        return members.X
