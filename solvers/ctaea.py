"""C-TAEA: the two-archive algorithm (Li, Chen, Fu and Yao 2019)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array, Indices
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks import kernel
from advisor.solvers.blocks.directions import Frame, normalised, regions, unit, weights
from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import first_front, fronts


@dataclass
class Ctaea(Evolution):
    """The members seek the feasible front. The scouts ignore constraints and fill the regions that the
    members leave empty."""

    scope = Scope(objectives=(2, np.inf), budget=(100, np.inf))

    def steps(self) -> Steps:
        self.weights = weights(self.size, self.task.objectives)
        self.size, self.directions = len(self.weights), unit(self.weights)
        pool = yield from self.start(self.size)
        self.frame = Frame(pool.F)
        self.members = self._converge(pool)
        scouts = self._diversify(pool)
        while True:
            parents = self.members.join(scouts)
            children = yield from self.evaluate(self.breed(parents, max(self.size, self.task.batch)))
            self.frame.see(children.F)
            self.frame.fit(parents.F)
            self.members = self._converge(self.members.join(children))
            scouts = self._diversify(scouts.join(children))

    def breed(self, parents: Members, count: int) -> Array:
        """Restricted mating. `parents` are the members and then the scouts."""
        F, size = parents.F, self.size
        best = first_front(F[::-1].copy())[::-1]
        from_scouts = np.empty((count, 2), dtype=bool)
        from_scouts[:, 0] = np.count_nonzero(best[:size]) <= np.count_nonzero(best[size:])
        from_scouts[:, 1] = self.rng.random(count) * size >= np.count_nonzero(first_front(F[:size]))
        a, b = self.vary.anyone(size, 4 * count).reshape(2, -1) + size * from_scouts.ravel()
        return self.vary.cross(parents.X, _duels(F, parents.cv, a, b), count)

    def _converge(self, union: Members) -> Members:
        """The convergence archive: feasible designs, thinned where crowded; else the least infeasible."""
        feasible = (union.cv == 0).nonzero()[0]
        if len(feasible) >= self.size:
            front = fronts(union.F, union.cv)
            rows = (front <= np.partition(front, self.size - 1)[self.size - 1]).nonzero()[0]
            Z = normalised(union.F.take(rows, 0))
            return union.take(rows[_thin(Z, self.weights, regions(Z, self.directions), self.size) >= 0])
        rest = union.cv.nonzero()[0]
        Z, cv = self.frame(union.F.take(rest, 0)), union.cv[rest]
        value = ((Z - Z.min(axis=0)) / self.weights[regions(Z, self.directions)]).max(axis=1)
        front = fronts(np.column_stack([cv, value]), np.where(cv < np.inf, 0.0, cv))
        return union.take(np.concatenate([feasible, rest[np.lexsort([cv, front])]])[: self.size])

    def _diversify(self, union: Members) -> Members:
        """The diversity archive: each region gives its best, those with few members first."""
        valid = (union.cv < np.inf).nonzero()[0]
        Z = self.frame(union.F.take(valid, 0))
        line = regions(Z, self.directions)
        taken = np.bincount(regions(self.frame(self.members.F), self.directions), minlength=self.size)
        rows = _fill(
            Z, self.weights, line.argsort(kind="stable"), np.bincount(line, minlength=self.size), taken
        )
        return union.take(valid[rows])


@kernel
def _duels(F: Array, CV: Array, a: Indices, b: Indices) -> Indices:
    """Feasible beats infeasible, which beats failed, and two feasible go by dominance. Else `a` wins."""
    winners = np.empty(len(a), np.int64)
    for i in range(len(a)):
        mine, theirs = CV[a[i]], CV[b[i]]
        loses = theirs == 0.0 or mine == np.inf
        if mine == 0.0:
            for m in range(F.shape[1]):
                loses &= F[b[i], m] <= F[a[i], m]
        winners[i] = b[i] if loses else a[i]
    return winners


@kernel
def _thin(Z: Array, W: Array, line: Indices, size: int) -> Indices:
    """Set `line` to -1 for the worse of the closest pair in the fullest region, until `size` are left."""
    counts, crowd = np.empty(len(W), np.int64), np.empty(len(Z), np.int64)
    for k in range(len(W)):
        counts[k] = 0
    for i in range(len(Z)):
        counts[line[i]] += 1
    for _ in range(len(Z) - size):
        fullest = count = 0
        for k in range(len(W)):
            fullest = k if counts[k] > counts[fullest] else fullest
        for i in range(len(Z)):
            if line[i] == fullest:
                crowd[count] = i
                count += 1
        closest, a, b = np.inf, crowd[0], crowd[0]
        for i in range(count):
            for j in range(i):
                distance = 0.0
                for m in range(Z.shape[1]):
                    distance += (Z[crowd[i], m] - Z[crowd[j], m]) ** 2
                if distance < closest:
                    closest, a, b = distance, crowd[i], crowd[j]
        first = second = 0.0
        for m in range(Z.shape[1]):
            first, second = max(first, Z[a, m] / W[fullest, m]), max(second, Z[b, m] / W[fullest, m])
        line[a if first >= second else b] = -1
        counts[fullest] -= 1
    return line


@kernel
def _fill(Z: Array, W: Array, order: Indices, counts: Indices, taken: Indices) -> Indices:
    """One row per weight. `order` lists the rows by region; too few rows are repeated."""
    rows, low = np.empty(len(W), np.int64), np.empty(Z.shape[1], np.float64)
    left = counts.copy()
    filled = turn = 0
    while filled < min(len(W), len(Z)):
        turn, first = turn + 1, 0
        for k in range(len(W)):
            for _ in range(min(turn - taken[k], left[k], len(W) - filled)):
                for m in range(Z.shape[1]):
                    low[m] = np.inf
                    for i in range(first, first + left[k]):
                        low[m] = min(low[m], Z[order[i], m])
                best, pick = np.inf, first
                for i in range(first, first + left[k]):
                    value = 0.0
                    for m in range(Z.shape[1]):
                        value = max(value, (Z[order[i], m] - low[m]) / W[k, m])
                    if value < best:
                        best, pick = value, i
                left[k] -= 1
                rows[filled], order[pick] = order[pick], order[first + left[k]]
                filled += 1
            first += counts[k]
    for i in range(filled, len(W)):
        rows[i] = rows[i - filled]
    return rows
