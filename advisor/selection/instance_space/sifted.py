"""SIFTED: a few features that bear on performance and differ from each other.

Hierarchical clustering and a search by one cluster at a time stand in for the original's k-means and
genetic algorithm, so the choice needs no seed.
"""

import numpy as np
lazy from scipy.cluster.hierarchy import cut_tree, linkage
lazy from scipy.spatial import KDTree
lazy from scipy.spatial.distance import squareform

from advisor.core.points import Array, Indices, Mask
from advisor.selection.instance_space.plane import pilot, significant_correlations

RELEVANT = 0.1  # the least correlation with some algorithm's performance
NEIGHBOURS = 3


def sift(X: Array, Y: Array, good: Mask, count: int) -> Indices:
    """At most `count` columns of the scaled features X, one from each cluster of similar ones."""
    size = X.shape[1]
    if size <= count:
        return np.arange(size)
    R = np.abs(significant_correlations(np.hstack([X, Y])))
    strength = R[:size, size:].max(axis=1)
    relevant = strength >= RELEVANT
    relevant[R[:size, size:].argmax(axis=0)[R[:size, size:].any(axis=0)]] = True
    if relevant.sum() < 2:
        relevant[:] = True
    columns = np.flatnonzero(relevant)
    if len(columns) <= count:
        return columns

    columns = columns[np.argsort(-strength[columns], kind="stable")]
    distances = squareform(1 - R[np.ix_(columns, columns)], checks=False)
    labels = cut_tree(linkage(distances, "average"), count).ravel()
    clusters = [columns[labels == label].tolist() for label in np.unique(labels)]
    chosen, previous = [cluster[0] for cluster in clusters], None
    while chosen != previous:
        previous = chosen
        for place, cluster in enumerate(clusters):
            options = [[*chosen[:place], column, *chosen[place + 1 :]] for column in cluster]
            chosen = min([chosen, *options], key=lambda option: _confusion(X[:, option], Y, good))
    return np.sort(chosen)


def _confusion(X: Array, Y: Array, good: Mask) -> tuple[float, float]:
    """How often its neighbours in the plane mislabel an instance: worst and mean over algorithms."""
    Z = X @ pilot(X, Y).matrix.T
    nearest = KDTree(Z).query(Z, NEIGHBOURS + 1)[1][:, 1:]
    errors = ((good[nearest].mean(axis=1) > 0.5) != good).mean(axis=0)
    return errors.max(), errors.mean()
