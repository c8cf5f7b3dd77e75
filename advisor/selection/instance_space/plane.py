"""PILOT, the projection to the plane, and CLOISTER, the boundary of what the features allow."""

from typing import NamedTuple

import numpy as np
lazy import shapely
lazy from scipy.special import stdtrit

from advisor.core.points import Array
from advisor.featurizers.statistics import pearson

SIGNIFICANCE = 0.05
TIED = 0.7  # features that correlate more strongly cannot take opposite extremes
MOST_FEATURES = 16  # the boundary visits every corner of their box


class Projection(NamedTuple):
    """matrix (2, features). explained: R^2 of each feature, then of each algorithm, from the plane."""

    matrix: Array
    loss: float
    explained: Array


def pilot(X: Array, Y: Array) -> Projection:
    """The plane from which features and performance are best predicted linearly.

    This is a regression of rank two, so it is solved exactly and needs no search.
    """
    W = np.hstack([X, Y])
    slopes = np.linalg.lstsq(X, W, rcond=1e-10)[0]
    axes = np.linalg.svd(X @ slopes, full_matrices=False)[2][:2]
    axes *= np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]
    matrix = axes @ slopes.T
    rebuilt = X @ matrix.T @ axes
    explained = pearson(np.hstack([W, rebuilt])).diagonal(W.shape[1]) ** 2
    return Projection(matrix, float(((W - rebuilt) ** 2).mean()), explained)


def significant_correlations(Z: Array) -> Array:
    """Pearson's, between the columns; 0 where chance could explain it."""
    R, freedom = pearson(Z), len(Z) - 2
    critical = stdtrit(freedom, 1 - SIGNIFICANCE / 2)
    return np.where(np.abs(R) > critical / np.sqrt(freedom + critical**2), R, 0.0)


def boundaries(X: Array, matrix: Array) -> tuple[Array, Array]:
    """Closed outlines of the features' box: whole, and without corners that defy a correlation."""
    size = X.shape[1]
    signs = 2 * (np.arange(2**size)[:, None] >> np.arange(size) & 1) - 1
    corners = np.where(signs > 0, X.max(axis=0), X.min(axis=0)) @ matrix.T
    R = significant_correlations(X)
    ties = np.sign(R) * (np.abs(R) > TIED)
    possible = ((signs @ ties) * signs).sum(axis=1) == np.abs(ties).sum()
    # The instances themselves are possible, whatever the correlations say.
    pruned = np.vstack([corners[possible], X @ matrix.T])
    whole, part = (shapely.get_coordinates(shapely.multipoints(Z).convex_hull) for Z in (corners, pruned))
    return whole, part
