"""Picks the candidates that are expected to add most hypervolume."""

import numpy as np

from advisor.core.points import Array, nondominated
from advisor.core.rbf import squared_distances
from advisor.solvers.surrogate.forecast import Forecast

LEVELS = np.array([-1.7, -0.6, 0.6])
SHARES = np.array([0.12, 0.38, 0.5], dtype=np.float32)
RAYS = 1024


class Rays:
    """Hypervolume as the mean over rays from the reference point of how far each stays dominated."""

    def __init__(self, front: Array, rng: np.random.Generator) -> None:
        ideal, nadir = front.min(axis=0), front.max(axis=0)
        self.span = np.where(nadir > ideal, nadir - ideal, np.maximum(np.abs(nadir), 1e-300))
        self.reference = nadir + 0.12 * self.span
        size = front.shape[1]
        if size == 2:
            angles = (np.arange(RAYS) + rng.random()) / RAYS * np.pi / 2
            directions = np.array([np.cos(angles), np.sin(angles)])
        else:
            directions = np.abs(rng.normal(size=(size, RAYS)))
        self.power = min(size, 6)
        self.inverse = np.minimum(
            (np.linalg.norm(directions, axis=0) / directions / size**0.5) ** self.power, 1e18
        ).astype(np.float32)

    def reach(self, F: Array) -> Array:
        room = (np.clip((self.reference - F) / self.span, 0, 100) ** self.power).astype(np.float32)
        reach = room[:, :1] * self.inverse[0]
        for m in range(1, F.shape[1]):
            np.minimum(reach, room[:, m, None] * self.inverse[m], out=reach)
        return reach


def choose(
    forecast: Forecast, X: Array, front: Array, known: Array, count: int, rng: np.random.Generator
) -> Array:
    model = forecast.model
    Z, S = model.mean(X), model.deviation(X)
    chance = forecast.log_chance(Z, S)
    F = forecast.objectives(Z)
    front = front[:, forecast.varying] if forecast.varying.size else np.zeros((len(front), 1))
    likely = (
        np.vstack([front, F[chance >= min(chance.max() - 1, -2)]])
        if chance.max() > -2 or len(front) < 2
        else front
    )
    rays = Rays(likely[nondominated(likely)], rng)
    covered = np.tile(rays.reach(front).max(axis=0, initial=0), (len(LEVELS), 1))[:, None]
    reach = np.stack([rays.reach(forecast.objectives(Z + level * S)) for level in LEVELS])
    gap = squared_distances(X, known).min(axis=1)
    picks: list[int] = []
    for _ in range(min(count, len(X))):
        gain = SHARES @ (np.maximum(reach, covered) - covered).mean(axis=2)
        score = np.log(gain + 1e-9 * gap + 1e-300) + chance + np.log(np.minimum(gap / 1e-10, 1) + 1e-300)
        score[picks] = -np.inf
        picks.append(best := int(score.argmax()))
        np.maximum(covered[:, 0], reach[:, best], out=covered[:, 0])
        gap = np.minimum(gap, ((X - X[best]) ** 2).sum(axis=1))
    return X[picks]
