"""Evaluates what the models propose for as long as that pays, and then hands over to NSGA-II."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from threadpoolctl import ThreadpoolController

from advisor.core.indicators import hypervolume
from advisor.core.points import Array
from advisor.core.solver import Algorithm, Scope, Steps, Task
from advisor.core.steering import Steered
from advisor.solvers.nsga2 import Nsga2
from advisor.solvers.surrogate.archive import Archive
from advisor.solvers.surrogate.planner import Planner

MOST_COLUMNS = 150  # variables, with a choice counted once for each label
MOST_MODELLED = 2000  # evaluations
LEAST_EVOLVED = 1500  # with fewer evaluations left, evolution would not overtake even stalled models
LEAST_WINDOW = 100
CORNER = 0.35  # of the ranges: models of a history that spans less would only creep out of it
LEAST_GAIN = 1e-3  # of the hypervolume, while the evaluations grow by half
FRESH_START = 5000  # with so many evaluations left, half go to a population that starts afresh


@dataclass
class Surrogate(Algorithm):
    """Gaussian processes on learnt scales choose each design. See docs/surrogate.md."""

    scope: ClassVar[Scope] = Scope(variables=(1, 50), budget=(1, 25_000))
    meets_equalities: ClassVar[bool] = True

    def steps(self) -> Steps:
        task, space = self.task, self.task.space
        self._successor: Algorithm | None = None
        history = task.history
        if space.size + space.levels[space.unordered].sum() <= MOST_COLUMNS:
            self._archive = Archive(history, min(90 + 5 * space.size, 240))
            yield from self._modelled()
            history = self._archive.points
        if task.left() >= FRESH_START and history.size > task.history.size:
            # The models may have led into one valley, which a population that starts there seldom leaves.
            self._successor = fresh = _evolution(replace(task, budget=task.left() // 2))
            end, parts = task.left() // 2, []
            while task.left() > end:
                parts.append((yield fresh.ask()))
                fresh.tell(parts[-1])
            history = history.join(*parts)
        self._successor = _evolution(task.resumed(history))
        while True:
            self._successor.tell((yield self._successor.ask()))

    @property
    def population(self) -> Array:
        return self._successor.population if self._successor else self._archive.points.X[self._archive.best]

    def _modelled(self) -> Steps:
        task, archive, size = self.task, self._archive, self.task.space.size
        self.planner = planner = Planner(task, archive)
        least = max(min(size + 3, (task.budget + task.history.size) // 4), 4)
        if task.history.size >= least and np.ptp(task.history.X, axis=0).mean() < CORNER:
            archive.add((yield task.space.sample(max(least - 1, task.batch), task.rng)))
        threads = ThreadpoolController()
        earlier, next_check = archive.front, LEAST_WINDOW
        while (spent := task.budget - task.left()) < MOST_MODELLED or task.left() < LEAST_WINDOW:
            if spent >= next_check and task.left() >= LEAST_EVOLVED:
                if _stalled(archive.points.F[earlier], archive.points.F[archive.front]):
                    return
                earlier, next_check = archive.front, spent + max(spent // 2, LEAST_WINDOW)
            # Rounds are what takes time, and a single design matters less the more there are.
            count = max(min(archive.points.size, task.budget) // 16, min(task.budget, MOST_MODELLED) // 64)
            count = max(min(count, task.left(), LEAST_WINDOW), task.batch)
            missing = least - int(archive.points.take(archive.kept).valid.sum())
            X = np.zeros((0, size))
            if missing <= 0 < task.left():
                with threads.limit(limits=1):  # the matrices are small, and sums then repeat on any machine
                    X = planner.propose(count)
            archive.add((yield np.vstack([X, task.space.sample(max(missing, count - len(X)), task.rng)])))


def _evolution(task: Task) -> Algorithm:
    return Steered(task, Nsga2(task)) if task.equalities else Nsga2(task)


def _stalled(earlier: Array, front: Array) -> bool:
    if not len(earlier):
        return False
    box = front.min(axis=0), front.max(axis=0)
    return hypervolume(earlier, *box) > (1 - LEAST_GAIN) * hypervolume(front, *box)
