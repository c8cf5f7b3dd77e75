"""The evaluated designs, and the few of them that a model is fitted to."""

import numpy as np

from advisor.core.points import Array, Indices, Mask, Points
from advisor.core.rbf import squared_distances
from advisor.solvers.blocks.members import Assessor


class Archive:
    def __init__(self, history: Points, capacity: int) -> None:
        self.capacity = capacity
        self.points = history.take(slice(0))
        self.front = self.kept = np.zeros(0, dtype=np.int64)
        self._seen: set[bytes] = set()
        self.add(history)

    def unseen(self, X: Array) -> Mask:
        """Which rows are neither evaluated nor copies of an earlier row."""
        first = {row.tobytes(): i for i, row in reversed(list(enumerate(X + 0.0)))}
        mask = np.zeros(len(X), dtype=bool)
        mask[[i for key, i in first.items() if key not in self._seen]] = True
        return mask

    def add(self, points: Points) -> None:
        points = points.take(self.unseen(points.X))
        self._seen.update(row.tobytes() for row in points.X + 0.0)
        new = self.points.size + np.arange(points.size)
        self.points = self.points.join(points)
        rows = np.concatenate([self.front, new])
        self.front = rows[self.points.take(rows).front()]
        self.kept = self._thinned(np.concatenate([self.kept, new]))

    @property
    def best(self) -> Indices:
        """The front, or else the kept designs that come closest to being feasible."""
        if self.front.size:
            return self.front
        kept = self.points.take(self.kept)
        violation = Assessor(kept.F.shape[1], kept.G.shape[1])(kept).cv
        return self.kept[violation.argsort(kind="stable")[: min(5, kept.valid.sum())]]

    def _thinned(self, rows: Indices) -> Indices:
        if len(rows) <= self.capacity:
            return rows
        self.kept = rows
        best = self.best
        rows = np.union1d(rows, best)
        X = self.points.X[rows]
        away = squared_distances(X, self.points.X[best[:: len(best) // 200 + 1]]).min(
            axis=1, initial=X.shape[1]
        )
        weight = 1 / (away + 0.002 * X.shape[1]) ** 1
        gap = np.full(len(rows), np.inf)
        picks = []
        recent = self.capacity // 5
        for i in range(self.capacity):
            picks.append(pick := len(rows) - 1 - i if i < recent else int((gap * weight).argmax()))
            gap = np.minimum(gap, ((X - X[pick]) ** 2).sum(axis=1))
        return np.unique(rows[picks])
