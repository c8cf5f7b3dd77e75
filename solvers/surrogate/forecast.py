"""The model's predictions as objectives and constraints."""

import numpy as np
from scipy.special import log_ndtr

from advisor.core.points import Array
from advisor.core.solver import Task
from advisor.solvers.surrogate.model import Model
from advisor.solvers.surrogate.readings import Readings

NEWTON_STEP = 1e-5


class Forecast:
    """Z and its deviation S are the model's (outputs, designs). Outputs that never varied are left out."""

    def __init__(self, task: Task, model: Model, readings: Readings) -> None:
        self.task, self.model = task, model
        first, second = np.searchsorted(model.active, [task.objectives, len(readings.Y) - task.equalities])
        self.aims, self.limits, self.balances = (
            slice(first),
            slice(first, second),
            slice(second, len(model.active)),
        )
        self.varying = model.active[self.aims]
        self.centre = model.outputs.centre
        self._floor = np.where(readings.side.any(axis=1, keepdims=True), readings.low, -np.inf)[self.varying]
        self.balanced = second < len(model.active)

    def objectives(self, Z: Array) -> Array:
        if not self.varying.size:
            return np.zeros((Z.shape[1], 1))
        return np.maximum(self.model.outputs.restored(Z[self.aims]), self._floor).T.copy()

    def violation(self, Z: Array, margin: Array) -> Array:
        excess = Z - self.centre
        total = np.maximum(excess[self.limits] + margin[self.limits], 0).sum(axis=0)
        return total + np.maximum(np.abs(excess[self.balances]) - 1e-3, 0).sum(axis=0)

    def log_chance(self, Z: Array, S: Array) -> Array:
        """Of meeting every constraint."""
        room = (self.centre - Z) / S
        return log_ndtr(room[self.limits]).sum(axis=0) - 0.5 * (
            np.minimum(np.abs(room), np.abs(Z - self.centre) / 1e-3)[self.balances] ** 2
        ).sum(axis=0)

    def settled(self, X: Array, steps: int) -> Array:
        """X moved by Newton steps of its real variables to where the model meets the equalities."""
        real = np.flatnonzero(self.task.space.levels == 0)
        if not self.balanced or not real.size:
            return X
        X = X.copy()
        for _ in range(steps):
            nudge = np.where(X[:, real] > 0.5, -NEWTON_STEP, NEWTON_STEP)
            around = np.repeat(X[:, None], real.size + 1, axis=1)
            around[:, np.arange(real.size) + 1, real] += nudge
            Z = self.model.mean(around.reshape(-1, X.shape[1]), self.balances) - self.centre[self.balances]
            Z = Z.reshape(-1, *around.shape[:2]).transpose(1, 0, 2)
            J = (Z[:, :, 1:] - Z[:, :, :1]) / nudge[:, None]
            free = J * np.minimum(np.minimum(X, 1 - X)[:, None, real] + 1e-4, 0.1)
            system = free @ J.transpose(0, 2, 1) + 1e-10 * np.eye(J.shape[1])
            move = (free * np.linalg.solve(system, Z[:, :, :1])).sum(axis=1)
            X[:, real] = np.clip(
                X[:, real] - move / np.maximum(np.abs(move).max(axis=1, keepdims=True) / 0.3, 1), 0, 1
            )
        return X
