"""Statistics that are zero where they would be undefined. Importing scipy.stats costs more than a probe."""

import numpy as np
from numpy.typing import ArrayLike

from advisor.core.points import Array


def ratio(top: ArrayLike, bottom: ArrayLike) -> Array:
    """top / bottom, and 0 where bottom is 0."""
    return np.divide(top, np.where(np.equal(bottom, 0), np.inf, bottom))


def ranks(Y: Array) -> Array:
    """The rank of each value in its column; equal values share their mean rank."""
    result = np.empty(Y.shape[::-1])
    for column, out in zip(np.ascontiguousarray(Y.T), result, strict=True):
        order = column.argsort()
        ordered = column[order]
        out[order] = (ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right") - 1) / 2
    return result.T


def standardised(Y: Array) -> Array:
    """Columns with mean 0 and variance 1; a constant column becomes 0."""
    Z = ratio(Y - Y[0], np.ptp(Y, axis=0))
    Z -= Z.mean(axis=0)
    return ratio(Z, Z.std(axis=0))


def pearson(Y: Array) -> Array:
    """The correlations between the columns."""
    Z = standardised(Y)
    return np.clip(Z.T @ Z / len(Z), -1.0, 1.0)


def spearman(Y: Array) -> Array:
    return pearson(ranks(Y))


def moment(Y: Array, order: int) -> Array:
    """Of each column: its skewness (3) or kurtosis (4, which is 3 for a normal distribution)."""
    return (standardised(Y) ** order).mean(axis=0)


def autocorrelation(series: Array) -> float:
    """Between each value and the next; 0 for a series that varies by round-off only."""
    z = standardised(series)
    return float(z[:-1] @ z[1:] / len(z)) if np.ptp(series) > 1e-12 * np.abs(series).max() else 0.0


def linear_fit(X: Array, Y: Array) -> tuple[Array, Array]:
    """Adjusted R^2 and slopes (variables, columns) of Y's columns. Needs two more rows than variables."""
    count, size = X.shape
    centred, Z = X - X.mean(axis=0), standardised(Y)
    slopes = np.linalg.lstsq(centred, Z, rcond=1e-10)[0]
    unexplained = ((Z - centred @ slopes) ** 2).mean(axis=0) * (count - 1) / (count - size - 1)
    return np.where(Z.any(axis=0), 1 - unexplained, 0.0), slopes * Y.std(axis=0)


def thinned(count: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced indices below `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
