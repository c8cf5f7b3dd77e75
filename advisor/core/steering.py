"""Steers any solver's proposals onto the equalities, which random variation almost never meets."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from advisor.core.newton import shortest_step
from advisor.core.points import Array, Points
from advisor.core.rbf import RBF
from advisor.core.solver import Algorithm, Solver, Steps

CORRECTIONS = 4  # further evaluations that one proposal may take
MODEL_STEPS = 3
DIFFERENCE = 1e-5
LOCAL_SLOPES = 40  # with more variables, one set of slopes serves a whole batch


@dataclass
class Steered(Algorithm):
    """Moves each proposal to where a model of the residuals is zero, then corrects it by Broyden's method."""

    solver: Solver

    @property
    def population(self) -> Array:
        return self.solver.population

    def steps(self) -> Steps:
        space = self.task.space
        self._axes = np.flatnonzero(space.levels == 0)
        self._room = min(max(40, 3 * space.size), 400)
        self._spread = self._recent = self.task.history.take(slice(0))
        self._learn(self.task.history)
        while True:
            X = self.solver.ask()
            if self._spread.size < min(space.size + 2, self._room) or not len(self._axes):
                points = yield X
                self._learn(points)
            else:
                points = yield from self._steer(space.snap(X))
            self.solver.tell(points)

    def _learn(self, points: Points) -> None:
        """The first points stay: later ones lie on the equalities and say little about leaving them."""
        points, room = points.take(points.valid), self._room - self._spread.size
        self._spread = self._spread.join(points.take(slice(room)))
        self._recent = self._recent.join(points.take(slice(room, None))).take(slice(-self._room, None))

    def _steer(self, X: Array) -> Generator[Array, Points, Points]:
        axes, known = self._axes, self._spread.join(self._recent)
        model = RBF(known.X, self.task.residuals(known.G))
        fresh = ~self.task.recall(X).feasible
        for _ in range(MODEL_STEPS):
            slopes = self._slopes(model, X)
            X[:, axes] += shortest_step(X[:, axes], slopes, model.predict(X)) * fresh[:, None]
        latest = yield X
        self._learn(latest)
        best, rows = Points(*(part.copy() for part in latest)), np.arange(len(X))
        for _ in range(CORRECTIONS):
            residuals = self.task.residuals(latest.G)
            step = shortest_step(latest.X[:, axes], slopes, np.nan_to_num(residuals))
            going = (self._miss(latest) > 1) & (np.abs(step).max(axis=1) > 1e-11)
            if not going.any():
                break
            before, rows, slopes, residuals = latest.take(going), rows[going], slopes[going], residuals[going]
            X = before.X.copy()
            X[:, axes] += step[going]
            latest = yield X
            self._learn(latest)
            moved = (latest.X - before.X)[:, None, axes]
            surprise = np.nan_to_num(self.task.residuals(latest.G) - residuals - (slopes * moved).sum(axis=2))
            slopes = slopes + surprise[:, :, None] * moved / ((moved**2).sum(axis=2, keepdims=True) + 1e-30)
            closer = self._miss(latest) < self._miss(before)
            latest, rows, slopes = latest.take(closer), rows[closer], slopes[closer]
            for kept, found in zip(best, latest, strict=True):
                kept[rows] = found
        return best

    def _miss(self, points: Points) -> Array:
        return np.abs(self.task.residuals(points.G)).max(axis=1)

    def _slopes(self, model: RBF, X: Array) -> Array:
        """(designs, equalities, real axes)"""
        centres = X if X.shape[1] <= LOCAL_SLOPES else X.mean(axis=0, keepdims=True)
        near = np.repeat(centres[:, None], len(self._axes), axis=1)
        near[:, np.arange(len(self._axes)), self._axes] += DIFFERENCE
        moved = model.predict(near.reshape(-1, X.shape[1])).reshape(len(centres), len(self._axes), -1)
        slopes = (moved - model.predict(centres)[:, None]).transpose(0, 2, 1) / DIFFERENCE
        return np.broadcast_to(slopes, (len(X), *slopes.shape[1:]))
