"""Learnt scales for inputs and outputs, on which power laws are straight lines."""

import numpy as np

from advisor.core.points import Array, Indices, Mask
from advisor.core.space import Space
from advisor.solvers.surrogate.readings import ROUND_OFF, Readings

STRAIGHT = 1e-4  # a smaller bend is replaced by this one, which avoids 0 / 0
LARGEST_BEND = 60.0
FEW_LEVELS = 16


def bent(share: Array, rest: Array, bend: Array) -> Array:
    """Maps `share` in [0, 1], with `rest` = 1 - share, onto [0, 1] as a shifted logarithm does.

    A quantity that grows by the factor exp(bend) over the range gets its logarithm; a bend of 0 changes
    nothing, and a negative one has the logarithm's pole above the range.
    """
    bend = _nonzero(bend)
    return np.log(rest + np.exp(bend) * share) / bend


def unbent(straight: Array, bend: Array) -> Array:
    """The inverse of `bent`."""
    bend = _nonzero(bend)
    return np.expm1(bend * straight) / np.expm1(bend)


def steepness(straight: Array, bend: Array) -> Array:
    """The slope of `bent` where its value is `straight`."""
    bend = _nonzero(bend)
    return np.expm1(bend) / bend * np.exp(-bend * straight)


def _nonzero(bend: Array) -> Array:
    return np.where(np.abs(bend) < STRAIGHT, STRAIGHT, bend)


class Inputs:
    """Designs as the columns that a model sees.

    The kernel's columns are the ordered variables, each bent, and then one for each label of a choice.
    An integer with few levels may index a catalogue, so each of its levels has an offset too.
    The linear features are those columns, the ordered variables as they are, and the levels.
    """

    def __init__(self, space: Space) -> None:
        self.space = space
        self.ordered = np.flatnonzero(~space.unordered)
        few = ~space.unordered & (space.levels > 2) & (space.levels <= FEW_LEVELS)
        self.label_owner, self._labels = self._each_value(space.unordered)
        self.level_owner, self._levels = self._each_value(few)
        self.owner = np.concatenate([self.ordered, self.label_owner])
        # An offset of 1 moves a level by the mean distance between levels.
        self.shifts = (self.level_owner[:, None] == self.ordered) / space.levels[self.level_owner, None]
        owners = self.owner, self.owner, self.ordered, self.level_owner
        self.weight_index = np.concatenate([kind * space.size + each for kind, each in enumerate(owners)])

    def _each_value(self, chosen: Mask) -> tuple[Indices, Indices]:
        """The variable and the number of each value of the chosen variables."""
        owner = np.repeat(np.flatnonzero(chosen), self.space.levels[chosen])
        return owner, np.arange(len(owner)) - np.searchsorted(owner, owner)

    def features(self, X: Array, bends: Array, offsets: Array) -> Array:
        """The linear features, of which the first len(owner) are the kernel's columns."""
        plain = X[:, self.ordered]
        columns = bent(plain, 1 - plain, bends) - 0.5
        if not self.space.discrete.size:
            return np.hstack([columns, plain - 0.5])
        values = np.floor(X * self.space.levels)
        labels, levels = (
            values[:, self.label_owner] == self._labels,
            values[:, self.level_owner] == self._levels,
        )
        return np.hstack([columns + (levels * offsets) @ self.shifts, 0.5 * labels, plain - 0.5, levels])


class Outputs:
    """Standardises each row of Y (outputs, designs) after a bend and a squeeze of both tails round `centre`.

    `shape` is (outputs, 2): the bends, and the logarithms of the squeezes. Only the entries that `exact`
    marks count towards the mean, the spread and `log_slope`, the logarithm of the map's Jacobian.
    """

    def __init__(self, readings: Readings, shape: Array) -> None:
        Y, exact, _, low, high, centre, _ = readings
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
        slopes = np.log(steepness(straight, self._bend) / self._spread)
        self.log_slope = (exact * (slopes - 0.5 * np.log1p(pulled**2))).sum(axis=-1)

    def restored(self, Z: Array) -> Array:
        """The values of the first len(Z) outputs, up to about one range beyond those seen."""
        rows = slice(len(Z))
        bend, squeeze = self._bend[rows], self._squeeze[rows]
        pulled = np.clip((Z * self._spread[rows] + self._mean[rows]) * squeeze, -30, 30)
        reach = np.minimum(2.0, 4.0 / np.abs(bend))
        straight = np.sinh(pulled) / squeeze + self._centre[rows]
        straight = np.clip(straight, np.where(bend < 0, -reach, -2.0), 1 + np.where(bend > 0, reach, 2.0))
        return self._low[rows] + self._span[rows] * unbent(straight, bend)


def carried_over(bend: Array, old: Readings, new: Readings) -> Array:
    """The bends that keep each pole where it is when the ranges change, if it stays outside them."""
    gap = (old.high - old.low) / np.expm1(np.abs(_nonzero(bend)))
    moved = gap + np.where(bend > 0, new.low - old.low, old.high - new.high)
    size = np.log1p((new.high - new.low) / np.where(moved > 0, moved, 0.3 * gap - 0.1 * moved))
    return np.copysign(np.minimum(size, LARGEST_BEND), bend)


def sharpest_bends(readings: Readings) -> tuple[Array, Array]:
    """The lowest and highest bends. A pole on the most extreme reading would have infinite likelihood."""
    Y, span = readings.Y, readings.high - readings.low
    away = np.array([readings.high - Y, Y - readings.low]) / span
    away[away <= ROUND_OFF * np.quantile(away, 0.75, axis=2, keepdims=True)] = 1.0
    close = np.sort(away)[:, :, min(2 + Y.shape[1] // 20, Y.shape[1] - 1), None]
    down, up = np.minimum(np.log1p(100 / np.maximum(close, 1e-100)), LARGEST_BEND)
    return -down, up
