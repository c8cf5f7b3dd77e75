"""The evaluated designs, their front, and the few of them that a model is fitted to."""

import numpy as np

from advisor.core.points import Array, Indices, Mask, Points
from advisor.core.rbf import squared_distances
from advisor.solvers.blocks.members import Assessor

CHUNK = 2000  # rows taken in at once, so that time is linear in a long history
LARGEST_FRONT = 1500
CLOSEST = 5  # designs that stand in for the front while none is feasible
MOST_ANCHORS = 200


class Archive:
    """`front` and `kept` are row numbers of `points`. At most `capacity` rows are kept."""

    def __init__(self, history: Points, capacity: int) -> None:
        self._capacity = capacity
        self.points = history.take(slice(0))
        self.front = self.kept = np.zeros(0, dtype=np.int64)
        self._seen: set[bytes] = set()
        self.add(history)

    def unseen(self, X: Array) -> Mask:
        """Which rows are neither evaluated nor copies of an earlier row."""
        first = {key: row for row, key in reversed(list(enumerate(_keys(X))))}
        mask = np.zeros(len(X), dtype=bool)
        mask[[row for key, row in first.items() if key not in self._seen]] = True
        return mask

    def add(self, points: Points) -> None:
        points, start = points.take(self.unseen(points.X)), self.points.size
        self._seen.update(_keys(points.X))
        self.points = self.points.join(points)
        for first in range(start, self.points.size, CHUNK):
            new = np.arange(first, min(first + CHUNK, self.points.size))
            rows = np.concatenate([self.front, new])
            self.front = front = rows[self.points.take(rows).front()]
            if len(front) > LARGEST_FRONT:
                ends = front[self.points.F[front].argmin(axis=0)]
                self.front = np.union1d(ends, _evenly(front, LARGEST_FRONT))
            self.kept = np.concatenate([self.kept, new])
            if len(self.kept) > self._capacity:
                self.kept = self._thinned()

    @property
    def best(self) -> Indices:
        """The front, or else the kept designs that come closest to being feasible."""
        if self.front.size:
            return self.front
        rows = self.kept[self.points.take(self.kept).valid]
        kept = self.points.take(rows)
        violation = Assessor(kept.F.shape[1], kept.G.shape[1])(kept).cv
        return rows[violation.argsort(kind="stable")[:CLOSEST]]

    def _thinned(self) -> Indices:
        """The latest designs, then an even spread that grows denser towards the best."""
        anchors = _evenly(self.best, MOST_ANCHORS)
        rows = np.union1d(self.kept, anchors)
        X, size = self.points.X[rows], self.points.X.shape[1]
        away = squared_distances(X, self.points.X[anchors]).min(axis=1, initial=size)
        weight = 1 / (away + 0.002 * size)
        gap, taken = np.full(len(rows), np.inf), np.zeros(len(rows), dtype=bool)
        for count in range(self._capacity):
            pick = -1 - count if count < self._capacity // 5 else (gap * weight).argmax()
            taken[pick] = True
            np.minimum(gap, ((X - X[pick]) ** 2).sum(axis=1), out=gap)
        return rows[taken]


def _keys(X: Array) -> list[bytes]:
    return [row.tobytes() for row in X + 0.0]  # adding turns -0.0 into 0.0


def _evenly(rows: Indices, most: int) -> Indices:
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
