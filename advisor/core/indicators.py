"""Quality of a front. Objectives are minimised, and an empty front always scores worst."""

import moocore
import numpy as np
lazy from scipy.spatial import KDTree

from advisor.core.points import Array

REFERENCE = 1.1
EXACT_OBJECTIVES = 6  # exact hypervolume of 100 points takes 5 ms here and 1 s at eight objectives
MOOCORE_OBJECTIVES = 31  # its limit


def hypervolume(F: Array, ideal: Array, nadir: Array) -> float:
    """The share of the box from `ideal` to 10% beyond `nadir` that the rows of F dominate.

    Exact up to six objectives, and a deterministic estimate above.
    """
    Z = (F - ideal) / np.where(nadir > ideal, nadir - ideal, 1.0) / REFERENCE
    Z = Z[(Z < 1).all(axis=1)]
    if not len(Z):
        return 0.0
    if Z.shape[1] > MOOCORE_OBJECTIVES:
        return estimated_volume(Z, 2048)
    measure = moocore.hypervolume if Z.shape[1] <= EXACT_OBJECTIVES else moocore.hv_approx
    return float(measure(Z, ref=np.ones(Z.shape[1])))


def estimated_volume(Z: Array, rays: int) -> float:
    """The volume that rows below 1 dominate up to (1, ..., 1), by the reach of fixed rays from there."""
    directions = np.random.default_rng(0).random((Z.shape[1], rays))
    reach = np.full((len(Z), rays), np.inf)
    for room, direction in zip(1 - Z.T, directions / directions.max(axis=0), strict=True):
        np.minimum(reach, room[:, None] / direction, out=reach)
    return float((reach.max(axis=0) ** Z.shape[1]).mean())


def igd(F: Array, front: Array) -> float:
    """The mean distance from each point of `front` to the nearest finite row of F."""
    F = F[np.isfinite(F).all(axis=1)]
    return float(KDTree(F).query(front)[0].mean()) if len(F) else np.inf
