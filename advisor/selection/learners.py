"""The two learned models, as arrays that predict without scikit-learn."""

from typing import Any, NamedTuple

import numpy as np
lazy from sklearn.ensemble import RandomForestRegressor
lazy from sklearn.svm import SVC

from advisor.core.points import Array, Indices, Mask
from advisor.core.rbf import squared_distances

TREES, LEAF, SPLIT_SHARE = 200, 3, 0.3
SVM_C = 4.0


class Forest(NamedTuple):
    """A random forest fitted to every solver's shortfall.

    It predicts by weighing the training rows that share a leaf with the new problem (Meinshausen
    2006), so each prediction comes with the problems that it rests on.
    """

    roots: Indices
    children: Indices  # (nodes, 2); a leaf points to itself
    feature: Indices
    threshold: Array
    leaves: Indices  # (training rows, trees)

    @classmethod
    def fit(cls, Z: Array, Y: Array, weight: Array, trees: int = TREES) -> Forest:
        model = RandomForestRegressor(trees, min_samples_leaf=LEAF, max_features=SPLIT_SHARE, random_state=0)
        return cls.exported(model.fit(Z, Y if Y.shape[1] > 1 else Y[:, 0], sample_weight=weight), Z)

    @classmethod
    def exported(cls, model: Any, Z: Array) -> Forest:
        trees = [estimator.tree_ for estimator in model.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        children = []
        for root, tree in zip(roots, trees, strict=True):
            pairs = np.column_stack([tree.children_left, tree.children_right])
            children.append(root + np.where(pairs < 0, np.arange(len(pairs))[:, None], pairs))
        feature = np.concatenate([tree.feature for tree in trees]).clip(0)
        threshold = np.concatenate([tree.threshold for tree in trees])
        arrays: tuple[Any, ...] = roots, np.concatenate(children), feature, model.apply(Z) + roots
        roots, pairs, feature, leaves = (array.astype(np.int32) for array in arrays)
        return cls(roots, pairs, feature, threshold, leaves)

    def apply(self, Z: Array) -> Indices:
        """The leaf of each row in each tree."""
        Z, nodes = Z.astype(np.float32), np.tile(self.roots, (len(Z), 1))  # the precision it was fitted in
        while True:
            right = np.take_along_axis(Z, self.feature[nodes], axis=1) > self.threshold[nodes]
            nodes, before = self.children[nodes, right.astype(np.int64)], nodes
            if (nodes == before).all():
                return nodes

    def neighbours(self, z: Array, weight: Array) -> Array:
        """A weight for each training row; they sum to 1."""
        shared = (self.leaves == self.apply(z[None])) * weight[:, None]
        return (shared / shared.sum(axis=0)).mean(axis=1)


class Machines(NamedTuple):
    """One Gaussian support-vector machine for each solver, which says whether it is good (PYTHIA)."""

    duals: Array  # (training rows, solvers)
    intercepts: Array
    precision: Array

    @classmethod
    def fit(cls, Z: Array, good: Mask, measured: Mask, weight: Array) -> Machines:
        kernel = _kernel(Z, Z)
        duals, intercepts = np.zeros(good.shape), np.where((good == measured).all(axis=0), 1.0, -1.0)
        for s in np.flatnonzero(good.any(axis=0) & (good != measured).any(axis=0)):
            rows = np.flatnonzero(measured[:, s])
            model = SVC(C=SVM_C, kernel="precomputed").fit(
                kernel[np.ix_(rows, rows)], good[rows, s], weight[rows]
            )
            duals[rows[model.support_], s], intercepts[s] = model.dual_coef_[0], model.intercept_[0]
        said = (kernel @ duals + intercepts > 0) & measured
        return cls(duals, intercepts, (weight @ (said & good)) / (weight @ said + 1))

    def margins(self, z: Array, training: Array) -> Array:
        """Above 0 where a solver is predicted to be good."""
        return _kernel(z[None], training)[0] @ self.duals + self.intercepts


def _kernel(A: Array, B: Array) -> Array:
    return np.exp(-squared_distances(A, B) / A.shape[1])
