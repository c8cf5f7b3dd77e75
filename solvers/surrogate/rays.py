"""Hypervolume as a mean over rays from the reference point, of how far each stays dominated."""

import numpy as np

from advisor.core.points import Array, nondominated

RAYS = 512
HIGHEST_POWER = 6  # with the true power, the number of objectives, a few rays would outweigh the rest
TRADE_OFF = 0.002  # an end that gains less than this for each unit that it loses does not stretch the box


class Rays:
    """A fresh set of rays for the front of F, which has at least one row."""

    def __init__(self, F: Array, rng: np.random.Generator) -> None:
        F = F[nondominated(F)]
        unit = (F - F.min(axis=0)) / _span(F)
        F = F[nondominated(unit + TRADE_OFF * unit.sum(axis=1, keepdims=True))]
        self.span = _span(F)
        self.reference = F.max(axis=0) + 0.12 * self.span
        size = F.shape[1]
        if size == 2:
            angles = (np.arange(RAYS) + rng.random()) / RAYS * np.pi / 2
            directions = np.array([np.cos(angles), np.sin(angles)])
        else:
            directions = np.abs(rng.normal(size=(size, RAYS)))
        self._power = min(size, HIGHEST_POWER)
        stretch = np.linalg.norm(directions, axis=0) / size**0.5 / np.maximum(directions, 1e-9)
        self._stretch = np.minimum(stretch**self._power, 1e18).astype(np.float32)

    def reach(self, F: Array) -> Array:
        """(designs, rays). The mean over rays of the largest reach is proportional to the hypervolume."""
        room = (np.clip((self.reference - F) / self.span, 0, 100) ** self._power).astype(np.float32)
        reach = room[:, :1] * self._stretch[0]
        for objective in range(1, F.shape[1]):
            np.minimum(reach, room[:, objective, None] * self._stretch[objective], out=reach)
        return reach


def _span(F: Array) -> Array:
    span, size = np.ptp(F, axis=0), np.abs(F).max(axis=0)
    return np.where(span > 1e-9 * size, span, np.where(size > 0, size, 1.0))
