"""Quality of a front. Objectives are minimised, and an empty front always scores worst."""

import moocore
import numpy as np

from advisor.core.points import Array

REFERENCE = 1.1
EXACT_OBJECTIVES = 6  # exact hypervolume of 100 points takes 5 ms here and 1 s at eight objectives


def hypervolume(F: Array, ideal: Array, nadir: Array) -> float:
    """The share of the box from `ideal` to 10% beyond `nadir` that the rows of F dominate.

    Exact up to six objectives, and a deterministic estimate above.
    """
    Z = (F - ideal) / np.where(nadir > ideal, nadir - ideal, 1.0) / REFERENCE
    Z = Z[(Z < 1).all(axis=1)]
    if not len(Z):
        return 0.0
    measure = moocore.hypervolume if Z.shape[1] <= EXACT_OBJECTIVES else moocore.hv_approx
    return float(measure(Z, ref=np.ones(Z.shape[1])))


def igd(F: Array, front: Array) -> float:
    """The mean distance from each point of `front` to the nearest finite row of F."""
    from scipy.spatial import KDTree

    F = F[np.isfinite(F).all(axis=1)]
    return float(KDTree(F).query(front)[0].mean()) if len(F) else np.inf
