"""Hypervolume as a share of the best known, and the most that a number of designs can hold."""

from functools import cache

import numpy as np

from advisor.core.indicators import REFERENCE, estimated_volume, hypervolume
from advisor.core.points import Array, nondominated
from benchmarks.yardstick.cases import Case

NEAR_CEILING = 0.99
EXACT_OBJECTIVES, RAYS = 4, 16_384  # exact volumes of thousands of designs take hours at six objectives


class Scale:
    """The best known front of a case is that of its stored outcomes and of all `others` together."""

    def __init__(self, case: Case, others: list[Array]) -> None:
        stored = case.stored()
        self.peers: dict[str, list[Array]] = {}
        for key, rows in stored.items():
            if not key.startswith("long"):
                self.peers.setdefault(key.split("/")[0], []).append(rows)
        F = np.vstack([*stored.values(), *others])[:, 1:].astype(np.float32).astype(float)
        self.front = F = F[nondominated(F)]
        self.ideal, self.nadir = F.min(axis=0), F.max(axis=0)
        self._best = self._volume(F)
        self.ceiling = cache(self._ceiling)

    def share(self, advances: Array, evaluations: float = np.inf) -> float:
        F = advances[advances[:, 0] <= evaluations, 1:].astype(np.float32).astype(float)
        return self._volume(F[nondominated(F)]) / self._best

    def median(self, runs: list[Array], evaluations: float = np.inf) -> float:
        return float(np.median([self.share(run, evaluations) for run in runs]))

    def best_peer(self, evaluations: int, family: str = "") -> float:
        """A peer that stopped earlier keeps its last value."""
        return max(self.median(runs, evaluations) for name, runs in self.peers.items() if family in name)

    def matches(self, share: float, budget: int, peer: float) -> bool:
        """Finding nothing never matches. With the peer above the ceiling, coming within 1% of that does."""
        return share > 0 and (share >= peer - 1e-9 or peer > self.ceiling(budget) <= share / NEAR_CEILING)

    def evaluations_to(self, advances: Array, share: float) -> float:
        """After how many evaluations a run reaches `share`."""
        numbers = advances[:, 0]
        first = np.searchsorted([self.share(advances, number) for number in numbers], share - 1e-9)
        return float(numbers[first]) if first < len(numbers) else np.inf

    def _volume(self, F: Array) -> float:
        Z = (F - self.ideal) / (self.nadir - self.ideal) / REFERENCE
        Z = Z[(Z < 1).all(axis=1)]
        if F.shape[1] <= EXACT_OBJECTIVES or not len(Z):
            return hypervolume(F, self.ideal, self.nadir)
        return estimated_volume(Z, RAYS)

    def _ceiling(self, count: int) -> float:
        """The share of the best `count` known designs. With over two objectives no ceiling is applied."""
        if len(self.front) <= count or self.front.shape[1] > 2:
            return 1.0
        x, y = (1 - (self.front - self.ideal) / (self.nadir - self.ideal) / REFERENCE).T
        order = np.argsort(x)[:: len(x) // 1500 + 1]
        x, y = x[order], y[order]
        added = np.tril((x[:, None] - x) * y[:, None])  # by a design, after one with a smaller x
        added[np.triu_indices(len(x), 1)] = -np.inf
        best = x * y
        for _ in range(count - 1):
            best = (best + added).max(axis=1)
        return float(best.max() / self._best)
