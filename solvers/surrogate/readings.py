"""What evaluations say about each quantity that is modelled."""

from typing import NamedTuple

import numpy as np

from advisor.core.points import Array, Mask, Points
from advisor.core.solver import Task

MOST_CONSTRAINTS = 40
LEAST_TIES = 4
ROUND_OFF = 1e-12


class Readings(NamedTuple):
    """Rows: the objectives, the inequalities, whether the call failed, and the equalities' residuals.

    Y (outputs, designs) lies between `low` and `high`, which are columns like `centre`. An entry is
    `exact`, or only known to lie below (`side` -1) or above (+1) its value, or else missing.
    A constraint's centre is its limit. `varies` is false for an output that tells nothing.
    """

    Y: Array
    exact: Array
    side: Array
    low: Array
    high: Array
    centre: Array
    varies: Mask


def read(task: Task, points: Points) -> Readings:
    """The readings of points among which at least one has an outcome."""
    valid, objectives = points.valid, task.objectives
    G = _fewer(points.G[:, : task.inequalities], valid)
    Y = np.column_stack([points.F, G, np.where(valid, -1.0, 1.0), task.residuals(points.G)]).T
    known = ~np.isnan(Y)
    least, most = np.nanmin(Y, axis=1, keepdims=True), np.nanmax(Y, axis=1, keepdims=True)
    row = np.arange(len(Y))[:, None]
    limited = row >= objectives
    inequality = limited & (row < len(Y) - task.equalities)

    typical = np.nanquantile(np.where(least == most, 1.0, Y - least), 0.75, axis=1, keepdims=True)
    lowest, highest = Y - least <= ROUND_OFF * typical, most == Y
    verdict = inequality & (least <= 0) & (most > 0) & (lowest | highest | ~known).all(axis=1, keepdims=True)
    ties = lowest.sum(axis=1, keepdims=True)
    floored = np.where(
        limited, inequality & (least == 0), (np.abs(least) <= ROUND_OFF * typical) & (ties >= LEAST_TIES)
    )
    side = np.where(verdict, 1.0 * highest - lowest, -1.0 * (floored & lowest))

    centre = np.where(limited, 0.0, np.nanmedian(Y, axis=1, keepdims=True))
    low, high = np.minimum(least, centre), np.maximum(most, centre)
    high = np.where(high > low, high, low + np.maximum(np.abs(low), 1.0))
    Y = np.where(known & ~verdict, Y, centre)
    return Readings(Y, 1.0 * (known & (side == 0)), side, low, high, centre, (most > least)[:, 0])


def _fewer(G: Array, valid: Mask) -> Array:
    """Of too many inequalities, runs of neighbours are merged into their largest scaled value."""
    if G.shape[1] <= MOST_CONSTRAINTS:
        return G
    scale = np.abs(G[valid]).mean(axis=0)
    starts = np.arange(MOST_CONSTRAINTS) * G.shape[1] // MOST_CONSTRAINTS
    return np.maximum.reduceat(G / np.where(scale > 0, scale, 1.0), starts, axis=1)
