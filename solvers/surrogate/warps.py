"""Learnt scales for inputs and outputs, on which power laws are straight lines."""

import numpy as np

from advisor.core.points import Array
from advisor.core.space import Space

STRAIGHT = 1e-4  # a smaller bend is replaced by this one, which avoids 0 / 0
LARGEST_BEND = 60.0


def bent(share: Array, rest: Array, bend: Array) -> Array:
    """Maps `share` in [0, 1], with `rest` = 1 - share, onto [0, 1] as a shifted logarithm does.

    A quantity that grows by the factor exp(bend) over the range gets its logarithm; a bend of 0 changes
    nothing, and a negative one has the logarithm's pole above the range.
    """
    bend = _nonzero(bend)
    return np.log(rest + np.exp(bend) * share) / bend


def _nonzero(bend: Array) -> Array:
    return np.where(np.abs(bend) < STRAIGHT, STRAIGHT, bend)


class Inputs:
    """Designs as columns: one for each ordered variable, and one for each label of a choice."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.ordered = np.flatnonzero(~space.unordered)
        choices = np.flatnonzero(space.unordered)
        self._choices = np.repeat(choices, space.levels[choices])
        self._labels = np.concatenate([np.arange(0), *map(np.arange, space.levels[choices])])
        self.owner = np.concatenate([self.ordered, self._choices])

    def columns(self, X: Array, bends: Array) -> Array:
        """Centred on 0, with each ordered variable on the scale that its bend gives."""
        ordered = X[:, self.ordered]
        columns = bent(ordered, 1 - ordered, bends) - 0.5
        if not self._choices.size:
            return columns
        chosen = np.floor(X[:, self._choices] * self.space.levels[self._choices]) == self._labels
        return np.hstack([columns, 0.5 * chosen])


class Outputs:
    """Standardises each row of Y (outputs, designs) after a bend and a squeeze of both tails round `centre`.

    `shape` is (outputs, 2): the bends, and the logarithms of the squeezes. Only the entries that `exact`
    marks count towards the mean, the spread and `log_slope`, the logarithm of the map's Jacobian.
    """

    def __init__(self, Y: Array, exact: Array, low: Array, high: Array, centre: Array, shape: Array) -> None:
        self._low, self._span = low, high - low
        self._bend, self._squeeze = _nonzero(shape[..., :1]), np.exp(shape[..., 1:])
        self._centre = bent((centre - low) / self._span, (high - centre) / self._span, self._bend)
        weight = exact / np.maximum(exact.sum(axis=1, keepdims=True), 1)
        straight = bent((Y - low) / self._span, (high - Y) / self._span, self._bend)
        pulled = self._squeeze * (straight - self._centre)
        Z = np.arcsinh(pulled) / self._squeeze
        self._mean = (weight * Z).sum(axis=-1, keepdims=True)
        self._spread = np.sqrt(((Z - self._mean) ** 2).mean(axis=-1, keepdims=True)) + 1e-9
        self.Z = (Z - self._mean) / self._spread
        self.centre = -self._mean / self._spread
        slopes = np.log(np.expm1(self._bend) / self._bend / self._spread) - self._bend * straight
        self.log_slope = (exact * (slopes - 0.5 * np.log1p(pulled**2))).sum(axis=-1)

    def restored(self, Z: Array) -> Array:
        """The values of the first len(Z) outputs, up to about one range beyond those seen."""
        rows = slice(len(Z))
        bend, squeeze = self._bend[rows], self._squeeze[rows]
        pulled = np.clip((Z * self._spread[rows] + self._mean[rows]) * squeeze, -30, 30)
        reach = np.minimum(2.0, 4.0 / np.abs(bend))
        straight = np.sinh(pulled) / squeeze + self._centre[rows]
        straight = np.clip(straight, np.where(bend < 0, -reach, -2.0), 1 + np.where(bend > 0, reach, 2.0))
        return self._low[rows] + self._span[rows] * np.expm1(bend * straight) / np.expm1(bend)


def carried_over(bend: Array, old: tuple[Array, Array], new: tuple[Array, Array]) -> Array:
    """The bends that keep each pole where it is when the ranges (low, high) change, if it stays outside."""
    gap = (old[1] - old[0]) / np.expm1(np.abs(_nonzero(bend)))
    moved = gap + np.where(bend > 0, new[0] - old[0], old[1] - new[1])
    size = np.log1p((new[1] - new[0]) / np.where(moved > 0, moved, 0.3 * gap - 0.1 * moved))
    return np.copysign(np.minimum(size, LARGEST_BEND), bend)
