"""Picks the candidates that are expected to add most hypervolume."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from advisor.core.points import Array
from advisor.core.rbf import squared_distances
from advisor.solvers.surrogate.forecast import Forecast
from advisor.solvers.surrogate.polish import polished
from advisor.solvers.surrogate.rays import RAYS, Rays
from advisor.solvers.surrogate.search import Search

OUTLOOKS = np.array([-3.0, -1.2, 0.3])  # in deviations from the mean
SHARES = np.array([0.01, 0.17, 0.82])
LIKELY = -2.0  # the log chance from which a candidate helps to place the reference point
APART = 1e-14


class Candidates(NamedTuple):
    """`reach` is (designs, outlooks, rays), and `gap` the squared distance to the nearest known design."""

    X: Array
    log_chance: Array
    reach: Array
    gap: Array

    def join(self, other: Candidates) -> Candidates:
        return Candidates._make(map(np.concatenate, zip(self, other, strict=True)))


class Choice:
    """One round's picks, from candidates X and their neighbours. `fresh` drops evaluated designs."""

    def __init__(self, forecast: Forecast, X: Array, front: Array, fresh: Callable[[Array], Array]) -> None:
        self.forecast, self._fresh, self._known = forecast, fresh, forecast.process.X
        Z, S = forecast.process.moments(X)
        chance = forecast.log_chance(Z, S)
        front = front[:, forecast.varying] if forecast.varying.size else np.zeros((len(front), 1))
        likely = chance >= (LIKELY if len(front) > 1 else min(LIKELY, chance.max() - 1))
        self.rays = Rays(np.vstack([front, forecast.objectives(Z)[likely]]), forecast.task.rng)
        self._covered = np.tile(self.rays.reach(front).max(axis=0, initial=0), (len(OUTLOOKS), 1))
        self._pool = self._assessed(X, Z, S)

    def picks(self, search: Search, count: int) -> Array:
        """At most `count` designs, each the best given those before it."""
        for _ in range(2):
            leaders = self._pool.X[np.argsort(-self._scores(self._pool), kind="stable")[: 6 + count]]
            self._pool = self._pool.join(self._candidates(search.near(leaders, 50)))
        pool, first = self._pool, len(self._known)
        for _ in range(count):
            scores = self._scores(pool)
            best = int(scores.argmax())
            if scores[best] == -np.inf:
                break
            x, reach = pool.X[best], pool.reach[best]
            rival = self._candidates(self._polished(x)[None])
            if self._scores(rival).max(initial=-np.inf) > scores[best]:
                x, reach = rival.X[0], rival.reach[0]
            self._known = np.vstack([self._known, x])
            np.maximum(self._covered, reach, out=self._covered)
            np.minimum(pool.gap, ((pool.X - x) ** 2).sum(axis=1), out=pool.gap)
        return self._known[first:]

    def _candidates(self, X: Array) -> Candidates:
        X, broken = self.forecast.tried(X, 3)
        X = self._fresh(X[broken == 0])
        return self._assessed(X, *self.forecast.process.moments(X))

    def _assessed(self, X: Array, Z: Array, S: Array) -> Candidates:
        forecast = self.forecast
        reach = np.stack(
            [self.rays.reach(forecast.objectives(Z + outlook * S)) for outlook in OUTLOOKS], axis=1
        )
        return Candidates(X, forecast.log_chance(Z, S), reach, squared_distances(X, self._known).min(axis=1))

    def _scores(self, pool: Candidates) -> Array:
        """The log of the expected gain. Where none is expected, distance from the known designs decides."""
        beyond = np.maximum(pool.reach, self._covered)
        beyond -= self._covered
        gain = (beyond @ np.full(RAYS, 1 / RAYS, dtype=np.float32)) @ SHARES
        return np.where(pool.gap > APART, np.log(gain + 1e-9 * pool.gap + 1e-300) + pool.log_chance, -np.inf)

    def _polished(self, x: Array) -> Array:
        """x moved away from the reference point, as far as the model allows."""
        forecast, rays = self.forecast, self.rays
        if not forecast.varying.size:
            return x
        Z = forecast.process.mean(x[None])
        below, F, above = forecast.objectives(Z + np.array([-1e-4, 0, 1e-4]))
        slope, room = (above - below) / rays.span, np.clip((rays.reference - F) / rays.span, 0.05, 2)
        return polished(forecast, x, room / np.maximum(slope, 1e-3 * slope.max() + 1e-30))
