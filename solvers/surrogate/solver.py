"""Fits models to what was evaluated, searches them, and evaluates the most promising designs."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from advisor.core.points import Array
from advisor.core.solver import Algorithm, Scope, Steps
from advisor.solvers.nsga2 import Nsga2
from advisor.solvers.surrogate.archive import Archive
from advisor.solvers.surrogate.choice import choose
from advisor.solvers.surrogate.forecast import Forecast
from advisor.solvers.surrogate.model import Model
from advisor.solvers.surrogate.readings import read
from advisor.solvers.surrogate.search import Search

MOST_VARIABLES = 100
MOST_MODELLED = 2000


@dataclass
class Surrogate(Algorithm):
    scope: ClassVar[Scope] = Scope(variables=(1, 50), budget=(1, 2000))
    meets_equalities: ClassVar[bool] = True

    def steps(self) -> Steps:
        task, size = self.task, self.task.space.size
        self.successor: Algorithm | None = None
        self.archive = archive = Archive(task.history, int(1 * min(100 + 5 * size, 250)))
        self.search = Search(task)
        self.model: Model | None = None
        if 0 < size <= MOST_VARIABLES:
            start = max(min(size + 3, (task.budget + task.history.size) // 4), 4)
            while task.budget - task.left() < MOST_MODELLED:
                count = max(
                    task.batch, min(archive.points.size, task.budget) // 25, min(task.budget, 2000) // 100
                )
                missing = start - archive.points.take(archive.kept).valid.sum()
                X = (
                    self.propose(count)
                    if missing <= 0
                    else task.space.sample(max(missing, task.batch), task.rng)
                )
                archive.add((yield X))
        self.successor = Nsga2(task.resumed(archive.points))
        while True:
            self.successor.tell((yield self.successor.ask()))

    def propose(self, count: int) -> Array:
        task, archive, search = self.task, self.archive, self.search
        kept = archive.points.take(archive.kept)
        readings = read(task, kept)
        X = np.zeros((0, task.space.size))
        if task.left() and readings.varies.any():
            first = self.model is None
            if self.model is None:
                self.model = Model(task.space, len(readings.Y))
            self.model.fit(archive.kept, kept.X, readings, 40 if first else int(8 if kept.size < 80 else 4))
            forecast = Forecast(task, self.model, readings)
            best = archive.points.X[task.rng.permutation(archive.best)[:200]]
            found = search.run(forecast, best, 1, 15 * (3 if first else 1))
            local = search.near(np.vstack([best, found[::4]]), 60 + count)
            X = search.allowed(
                forecast.settled(
                    task.space.snap(np.vstack([found, local, task.space.sample(10, task.rng)])), 4
                )
            )
            X = X[archive.unseen(X)]
            if len(X):
                X = choose(forecast, X, archive.points.F[archive.front], kept.X, count, task.rng)
        return np.vstack([X, task.space.sample(count - len(X), task.rng)]) if len(X) < count else X

    @property
    def population(self) -> Array:
        return self.successor.population if self.successor else self.archive.points.X[self.archive.best]
