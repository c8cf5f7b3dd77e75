"""Finds real variables that the user's function rounds, and splits each into a step and a rest."""

from dataclasses import replace

import numpy as np

from advisor.core.points import Array, Mask
from advisor.core.solver import Task
from advisor.core.space import Space
from advisor.solvers.surrogate.process import Process

Flight = tuple[float, float]  # x lies on step floor(x * treads + phase)
FLIGHTS: list[Flight] = [(treads, phase) for treads in range(3, 41) for phase in (0.0, 0.5)]
EDGE = 0.04  # of a step's width is not searched at either end, since the flight may be slightly off


class Stairs:
    """`inner` is the task with each such variable as an integer, and its rest as a further real variable."""

    def __init__(self, task: Task, flights: dict[int, Flight]) -> None:
        self.task, self.flights, self.inner = task, flights, task
        self._axes = np.array(list(flights), dtype=np.int64)
        self._treads, self._phase = np.reshape(list(flights.values()), (-1, 2)).T
        self._levels = np.ceil(self._treads + self._phase).astype(np.int64)
        if flights:
            space, rests = task.space, Space.cube(len(flights))
            levels = np.append(space.levels, rests.levels)
            levels[self._axes] = self._levels
            space = Space(
                levels, np.append(space.unordered, rests.unordered), np.append(space.origin, rests.origin)
            )
            excess = task.input_excess
            self.inner = replace(
                task,
                space=space,
                repair=self._repair,
                input_excess=excess and (lambda X: excess(self.joined(X))),
            )

    def split(self, X: Array) -> Array:
        position = X[:, self._axes] * self._treads + self._phase
        step = np.minimum(np.floor(position), self._levels - 1)
        X = np.hstack([X, position - step])
        X[:, self._axes] = (step + 0.5) / self._levels
        return X

    def joined(self, X: Array) -> Array:
        X, rest = np.split(X.copy(), [self.task.space.size], axis=1)
        position = np.floor(X[:, self._axes] * self._levels) + np.clip(rest, EDGE, 1 - EDGE)
        X[:, self._axes] = np.clip((position - self._phase) / self._treads, 0, 1)
        return np.ascontiguousarray(X)

    def _repair(self, X: Array) -> tuple[Array, Mask]:
        X = self.joined(X)
        X, repaired = self.task.repair(X) if self.task.repair else (X, np.ones(len(X), dtype=bool))
        return self.split(X), repaired

    def revised(self, process: Process, X: Array) -> dict[int, Flight]:
        """The flights that the evidence favours, given a process that was fitted at `split(X)`.

        If the function rounds, a reading differs from the smooth model's by slope times displacement.
        The gain in log likelihood from allowing for that is known without a new fit.
        """
        flights, precision = dict(self.flights), process.precision()
        slopes = process.linearised(process.X)[1]
        treads, phase = np.array(FLIGHTS).T[:, :, None]
        for axis in np.flatnonzero(self.task.space.levels == 0).tolist():
            x, slope = X[:, axis], slopes[:, :, axis]
            places = np.vstack([_centres(x, treads, phase), x])
            moves = places - (_centres(x, *flights[axis]) if axis in flights else x)
            if axis in flights:
                slope = slope * flights[axis][0] / np.ceil(sum(flights[axis]))
            stiffness = np.einsum("kij,ki,kj->ij", precision, slope, slope)
            gain = moves @ (slope * process.alpha).sum(axis=0) - 0.5 * ((moves @ stiffness) * moves).sum(
                axis=1
            )
            best = int(gain.argmax())
            if gain[best] > 7:
                flights.pop(axis, None)
                if best < len(FLIGHTS):
                    flights[axis] = _coarsest(FLIGHTS[best], gain)
        return flights


def _coarsest(best: Flight, gain: Array) -> Flight:
    """Half steps fit too, so a flight whose edges are all among the best one's is preferred."""
    for (treads, phase), evidence in zip(FLIGHTS, gain, strict=False):
        ratio = best[0] / treads
        if ratio % 1 == 0 and (ratio * phase - best[1]) % 1 == 0 and evidence > 0.2 * gain.max():
            return treads, phase
    return best


def _centres(x: Array, treads: Array | float, phase: Array | float) -> Array:
    """The middle of the step that each x is on."""
    step = np.minimum(np.floor(x * treads + phase), np.ceil(treads + phase) - 1)
    return (step + 0.5 - phase) / treads
