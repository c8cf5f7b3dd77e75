"""One round of the surrogate solver: fit, search, pick."""

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Task
from advisor.solvers.surrogate.archive import Archive
from advisor.solvers.surrogate.choice import Choice
from advisor.solvers.surrogate.forecast import Forecast
from advisor.solvers.surrogate.model import Model
from advisor.solvers.surrogate.readings import Readings, read
from advisor.solvers.surrogate.search import Search
from advisor.solvers.surrogate.stairs import Stairs

FIRST_STEPS = 40
MOST_STARTS = 200


class Planner:
    """Proposes designs from an archive. What it learns in one round is where the next starts."""

    def __init__(self, task: Task, archive: Archive) -> None:
        self.task, self.archive = task, archive
        self._stairs = Stairs(task, {})
        self._search = Search(task)
        self.model: Model | None = None
        self._next_look = 0.0

    def propose(self, count: int) -> Array:
        """At most `count` new designs; none while no output has varied."""
        archive, rng = self.archive, self.task.rng
        kept = archive.points.take(archive.kept)
        readings = read(self.task, kept)
        if not readings.varies.any():
            return kept.X[:0]
        model = self._fitted(kept.X, readings)
        stairs, search = self._stairs, self._search
        forecast = Forecast(stairs.inner, model)
        best = stairs.split(archive.points.X[rng.permutation(archive.best)[:MOST_STARTS]])
        found = search.run(forecast, best, 6 * (1 if len(search.X) else 5) + min(count, 30))

        def fresh(X: Array) -> Array:
            return X[archive.unseen(stairs.joined(X))]

        local = search.near(np.vstack([best, found[::4]]), 60 + 2 * count)
        X = fresh(forecast.allowed(np.vstack([found, local, stairs.inner.space.sample(10, rng)]), 3))
        if len(X):
            X = Choice(forecast, X, archive.points.F[archive.front], fresh).picks(search, count)
        return stairs.joined(X)

    def _fitted(self, X: Array, readings: Readings) -> Model:
        rows, stairs = self.archive.kept, self._stairs
        steps = 8 if len(X) < 80 else 4
        if self.model is None:
            self.model, steps = Model(stairs.inner.space, rows, readings), FIRST_STEPS
        self.model.fit(rows, stairs.split(X), readings, steps)
        if self.archive.points.size >= self._next_look:
            self._next_look = 1.15 * self.archive.points.size
            flights = stairs.revised(self.model.process, X)
            if flights != stairs.flights:
                self._stairs, self.model = Stairs(self.task, flights), None
                population = self._stairs.split(stairs.joined(self._search.X))
                self._search = Search(self._stairs.inner)
                self._search.X = population
                return self._fitted(X, readings)
        return self.model
