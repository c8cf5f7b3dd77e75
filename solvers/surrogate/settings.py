"""The numbers that a model learns, with their priors."""

from typing import NamedTuple

import numpy as np

from advisor.core.points import Array
from advisor.solvers.surrogate.warps import LARGEST_BEND, Inputs

KINDS = 4


class Settings(NamedTuple):
    """A variable acts on an output in four kinds of way: through the curved kernel, linearly on its learnt
    scale, linearly as it is, and level by level. The weight of each is exp(kind + relevance + detail).

    kind (outputs, 4, 1), relevance (outputs, 1, variables), detail (outputs, 4, variables).
    amplitude, noise (outputs,): logarithms of the variances of the curved part and of the noise.
    shape (outputs, 2): see `Outputs`. bends and offsets serve all outputs: see `Inputs`.
    """

    kind: Array
    relevance: Array
    detail: Array
    amplitude: Array
    noise: Array
    shape: Array
    bends: Array
    offsets: Array


class Learner:
    """Seeks the most probable settings by resilient backpropagation (Riedmiller and Braun 1993).

    Curvatures differ a millionfold between settings, so only the gradient's signs are used.
    """

    def __init__(self, inputs: Inputs, outputs: int) -> None:
        size = inputs.space.size
        weights = np.array([[2], [6], [0.3], [0.05]]) / size
        priors: list[
            tuple
        ] = [  # for each field its shape, mean, deviation and largest distance from the mean
            ((outputs, KINDS, 1), np.log(weights), [[1.0], [2.0], [3.0], [3.0]], 14),
            ((outputs, 1, size), 0, 1.2, 14),
            ((outputs, KINDS, size), 0, 1.0, 14),
            (outputs, -1.0, 3.0, 16),
            (outputs, -12.0, 5.0, 15),
            ((outputs, 2), [0, -1], [5.0, 1.5], [LARGEST_BEND, 12]),
            (len(inputs.ordered), 0, 2.0, 16),
            (len(inputs.level_owner), 0, 0.3, 3),
        ]
        self._shapes = [prior[0] for prior in priors]
        self._mean, self._deviation, self._limit = (
            np.concatenate([np.broadcast_to(prior[i], prior[0]).ravel() for prior in priors])
            for i in (1, 2, 3)
        )
        self._values, self._gradient = self._mean.copy(), np.zeros(len(self._mean))
        self.settings, self.gradient = self._fields(self._values), self._fields(self._gradient)
        self._step = np.minimum(0.3, 0.2 * self._deviation)
        self._heading = np.zeros(len(self._mean))

    def _fields(self, flat: Array) -> Settings:
        parts = np.split(flat, np.cumsum([np.prod(shape) for shape in self._shapes])[:-1])
        return Settings._make(part.reshape(shape) for part, shape in zip(parts, self._shapes, strict=True))

    def restart(self) -> None:
        """Prepare for data that have changed a little."""
        self._step = np.clip(2 * self._step, 0.003, 0.3 * self._deviation).clip(max=0.5)
        self._heading[:] = 0

    def descend(self) -> None:
        """Take one step, given in `gradient` that of the negative log likelihood."""
        off = self._values - self._mean
        sign = np.sign(self._gradient + off / (self._deviation**2 + off**2 * 0.2))
        agreement = sign * self._heading
        self._step = np.minimum(self._step * np.where(agreement < 0, 0.5, 1 + 0.3 * agreement), 1.0)
        self._heading = np.where(agreement < 0, 0.0, sign)
        moved = self._values - self._step * self._heading
        np.clip(moved, self._mean - self._limit, self._mean + self._limit, out=self._values)
