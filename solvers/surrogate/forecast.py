"""A fitted model's predictions, read as objectives and constraints."""

import numpy as np
from scipy.special import log_ndtr

from advisor.core.points import Array
from advisor.core.rbf import squared_distances
from advisor.core.solver import Task
from advisor.solvers.surrogate.model import Model
from advisor.solvers.surrogate.warps import bent, unbent

BALANCED = 1e-3  # a standardised residual that Newton's method will finish off
LONGEST_MOVE = 0.3


class Forecast:
    """Z is a standardised mean (outputs, designs) and S its deviation. Constant outputs are left out.

    Their rows are `aims` (the objectives numbered `varying`), `limits` (the inequalities and the chance
    of failure) and `balances` (the equalities). A constraint's limit is its row of `centre`.
    """

    def __init__(self, task: Task, model: Model) -> None:
        self.task, self.process, self.centre = task, model.process, model.outputs.centre
        readings, active, self._outputs = model.readings, model.active, model.outputs
        first, second = np.searchsorted(active, [task.objectives, len(readings.Y) - task.equalities])
        self.aims, self.limits, self.balances = slice(first), slice(first, second), slice(second, len(active))
        self.varying, self.has_balances = active[self.aims], second < len(active)
        self._floor = np.where(readings.side.any(axis=1, keepdims=True), readings.low, -np.inf)[self.varying]
        self.real = np.flatnonzero(task.space.levels == 0)
        self.bends = np.zeros(task.space.size)
        self.bends[self.process.inputs.ordered] = self.process.settings.bends
        self.bends[task.space.discrete] = 0
        misfit = self.process.mean(self.process.X, self.balances) - self.process.Z[self.balances]
        self._misfit = misfit * readings.exact[active[self.balances]]

    def straightened(self, X: Array) -> Array:
        """X on the learnt scales of its real variables, where constraints are closer to planes."""
        return bent(X, 1 - X, self.bends)

    def designs(self, straight: Array) -> Array:
        """The inverse of `straightened`."""
        return unbent(np.clip(straight, 0, 1), self.bends)

    def objectives(self, Z: Array) -> Array:
        """(designs, varying objectives) in the user's units; one column of zeros if none varies."""
        if not self.varying.size:
            return np.zeros((Z.shape[1], 1))
        return np.maximum(self._outputs.restored(Z[self.aims]), self._floor).T.copy()

    def violation(self, Z: Array, margin: Array) -> Array:
        excess = Z - self.centre
        total = np.maximum(excess[self.limits] + margin[self.limits], 0).sum(axis=0)
        return total + np.maximum(np.abs(excess[self.balances]) - BALANCED, 0).sum(axis=0)

    def log_chance(self, Z: Array, S: Array) -> Array:
        """Of meeting the inequalities, less a penalty for missing the equalities."""
        room = self.centre - Z
        miss = room[self.balances] / np.maximum(S[self.balances], BALANCED)
        return log_ndtr(room[self.limits] / S[self.limits]).sum(axis=0) - 0.5 * (miss**2).sum(axis=0)

    def allowed(self, X: Array, newton_steps: int) -> Array:
        """The designs near X that exist, meet the modelled equalities and meet the constraints on inputs."""
        X = self._settled(X, newton_steps)
        if self.task.repair is None:
            return X
        X, repaired = self.task.repair(X)
        return X[repaired]

    def tried(self, X: Array, newton_steps: int) -> tuple[Array, Array]:
        """A cheaper `allowed`: inequalities on inputs are not repaired, and their violation is given."""
        if self.task.input_excess is None:
            X = self.allowed(X, newton_steps)
            return X, np.zeros(len(X))
        X = self._settled(X, newton_steps)
        return X, np.maximum(self.task.input_excess(X), 0).sum(axis=1)

    def _settled(self, X: Array, steps: int) -> Array:
        """A tolerance may be finer than the fit, so the misfit at the nearest known design is taken off."""
        X = self.task.space.snap(X)
        if not (self.has_balances and self.real.size):
            return X
        nearest = squared_distances(X, self.process.X).argmin(axis=1)
        target = self.centre[self.balances] + self._misfit[:, nearest]
        for _ in range(steps):
            Z, slopes = self.process.linearised(X, self.balances)
            slopes, real = slopes[:, :, self.real].transpose(1, 0, 2), X[:, self.real]
            free = slopes * np.minimum(np.minimum(real, 1 - real) + 1e-4, 0.1)[:, None]
            system = free @ slopes.transpose(0, 2, 1)
            system += 1e-12 * (1 + np.einsum("kii->k", system))[:, None, None] * np.eye(len(Z))
            move = (free * np.linalg.solve(system, (Z - target).T[:, :, None])).sum(axis=1)
            move /= np.maximum(np.abs(move).max(axis=1, keepdims=True) / LONGEST_MOVE, 1)
            X[:, self.real] = np.clip(real - move, 0, 1)
        return X
