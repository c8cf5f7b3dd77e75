"""PRELIM: which performances count as good, and scales on which columns are roughly normal."""

from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import minimize_scalar

from advisor.core.errors import AdvisorError
from advisor.core.points import Array, Mask
from advisor.featurizers.statistics import ratio

OUTLIER = 5  # interquartile ranges from the median
TINY = float(np.finfo(float).eps)
LARGEST_LOG = 100.0  # of a transformed value, so that its square is still a number


@dataclass(frozen=True)
class Goal:
    """A good performance reaches `epsilon`, or if `relative` is within that share of the best."""

    maximize: bool = False
    relative: bool = False
    epsilon: float = 0.2

    def __post_init__(self) -> None:
        if not isinstance(self.epsilon, Real) or not np.isfinite(self.epsilon):
            raise AdvisorError(f"epsilon must be a number, not {self.epsilon!r}.")
        if self.relative and self.epsilon < 0:
            raise AdvisorError(f"A relative epsilon cannot be negative, and it is {self.epsilon}.")

    def __str__(self) -> str:
        if self.relative:
            return f"within {100 * self.epsilon:g}% of the {'highest' if self.maximize else 'lowest'} value"
        return f"at {'least' if self.maximize else 'most'} {self.epsilon:g}"

    def costs(self, Y: Array) -> Array:
        """Performances (instances, algorithms) such that less is better; NaN stays NaN."""
        costs = -Y if self.maximize else Y
        if not self.relative:
            return costs
        best = np.nanmin(costs, axis=1, keepdims=True)
        return (costs - best) / np.maximum(np.abs(best), TINY)

    def good(self, Y: Array) -> Mask:
        good = self.costs(Y) <= (-self.epsilon if self.maximize and not self.relative else self.epsilon)
        if self.maximize and self.relative and not (Y < 0).any():
            good &= Y != 0  # where all score nothing, all have failed
        return good


class Scaling(NamedTuple):
    """For each column: limits for outliers, then a Box-Cox transform, then a z-score."""

    low: Array
    high: Array
    offset: Array
    power: Array
    mean: Array
    deviation: Array

    @classmethod
    def of_features(cls, X: Array) -> Scaling:
        lower, median, upper = np.nanquantile(X, [0.25, 0.5, 0.75], axis=0)
        reach = np.where(upper > lower, OUTLIER * (upper - lower), np.inf)
        low = np.maximum(median - reach, np.nanmin(X, axis=0))
        return cls._fitted(X, low, np.minimum(median + reach, np.nanmax(X, axis=0)), np.ones_like(low))

    @classmethod
    def of_performance(cls, Y: Array) -> Scaling:
        low, high, offset = (np.full(Y.shape[1], value) for value in (np.nanmin(Y), np.nanmax(Y), TINY))
        return cls._fitted(Y, low, high, offset)

    @classmethod
    def _fitted(cls, values: Array, low: Array, high: Array, offset: Array) -> Scaling:
        powers = [_likeliest_power(column) for column in (values.clip(low, high) - low + offset).T]
        unscaled = cls(low, high, offset, np.array(powers), np.zeros(len(low)), np.ones(len(low)))
        Z = np.ma.masked_array(unscaled(values), np.isnan(values))
        varies = Z.ptp(axis=0).filled(0) > 0
        return unscaled._replace(
            mean=Z.mean(axis=0).filled(0), deviation=Z.std(axis=0, ddof=1).filled(0) * varies
        )

    def __call__(self, values: Array) -> Array:
        """Values beyond those fitted are taken as the limit, and a missing one as the mean."""
        logs = np.log(values.clip(self.low, self.high) - self.low + self.offset)
        transformed = np.where(self.power == 0, logs, ratio(np.expm1(self.power * logs), self.power))
        return np.nan_to_num(ratio(transformed - self.mean, self.deviation))

    def take(self, columns: np.ndarray) -> Scaling:
        return Scaling(*(part[columns] for part in self))


def _likeliest_power(values: Array) -> float:
    logs = np.log(values[~np.isnan(values)])
    if not len(logs) or not np.ptp(logs):
        return 1.0
    centred = logs - logs.mean()  # divides by the geometric mean, so that the likelihood is the variance

    def spread(power: float) -> float:
        return float(np.log(np.var(np.expm1(power * centred) / power if power else centred)))

    limit = LARGEST_LOG / max(np.abs(logs).max(), np.abs(centred).max())
    return float(minimize_scalar(spread, bounds=(-limit, limit), options={"xatol": 1e-9}).x)
