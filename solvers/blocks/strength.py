"""SPEA2's fitness and truncation (Zitzler, Laumanns and Thiele 2001), on normalised objectives.

Neighbours are sought outwards along the first objective, so few pairs are measured at few objectives.
"""

from math import isqrt

import numpy as np

from advisor.core.points import Array, Indices
from advisor.solvers.blocks import kernel
from advisor.solvers.blocks.directions import bounds, normalised, rescaled, unit
from advisor.solvers.blocks.ranking import smallest


def by_strength(
    F: Array, CV: Array, count: int, *, spread: Array | None = None, angles: bool = False
) -> tuple[Indices, Array]:
    """The `count` fittest rows, best first, and their fitness: below 1 for a row that none beats.

    Too many unbeaten rows are truncated. If F holds scores, give the objectives as `spread` to
    truncate on; otherwise equal rows are copies, and the first beats the others.
    With `angles`, distances are those between directions from the ideal point.
    """
    weakness = _weakness(F.T.copy(), CV, spread is None)
    cut = min(count, len(F)) - 1
    limit = np.partition(weakness, cut)[cut]
    rows = (weakness <= limit).nonzero()[0]
    Z = rescaled(F, *bounds(F.take(rows, 0)))
    Z = unit(Z) if angles else Z
    if limit == 0 and len(rows) > count:
        crowd = Z.take(rows, 0) if spread is None else normalised(spread.take(rows, 0))
        rows = rows[truncated(unit(crowd) if angles else crowd, count)]
    best, key = smallest(weakness[rows] + density(Z, rows), count)
    return rows[best], key


def density(Z: Array, rows: Indices, *, shifted: bool = False) -> Array:
    """1 / (2 + the distance from each of `rows` to its k-th nearest row), with k the root of their number."""
    return 1.0 / (2.0 + neighbour_distance(Z, rows, isqrt(len(Z)), shifted=shifted))


def neighbour_distance(Z: Array, rows: Indices, k: int, *, shifted: bool = False) -> Array:
    """The distance from each of `rows` to its k-th nearest other row; infinite if there is none.

    `shifted` counts only the objectives in which the other row is worse (Li, Yang and Liu 2014).
    """
    order = Z[:, 0].argsort(kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return _kth_distance(Z.take(order, 0), places[rows], k, 0.0 if shifted else -np.inf)


def truncated(Z: Array, count: int) -> Indices:
    """The rows left when the one nearest to a neighbour goes, in turn. The next neighbour breaks ties."""
    order = Z[:, 0].argsort(kind="stable")
    return order[_truncate(Z.take(order, 0), count) < np.inf]


@kernel
def _weakness(columns: Array, CV: Array, copies_lose: bool) -> Array:
    """Per row, the sum over those that beat it of how many they beat."""
    objectives, size = columns.shape
    weakness, worse, better = np.empty(size, np.float64), np.empty(size, np.int64), np.empty(size, np.int64)
    for j in range(size):
        weakness[j] = 0.0
    for i in range(size):
        for j in range(size):
            worse[j], better[j] = 0, copies_lose & (j > i)
        for m in range(objectives):
            own = columns[m, i]
            for j in range(size):
                worse[j] |= own > columns[m, j]
                better[j] |= own < columns[m, j]
        strength, own = 0, CV[i]
        for j in range(size):
            better[j] = (own < CV[j]) | ((own == CV[j]) & (better[j] > worse[j]))
            strength += better[j]
        for j in range(size):
            weakness[j] += strength if better[j] else 0
    return weakness


@kernel
def _kth_distance(Z: Array, rows: Indices, k: int, floor: float) -> Array:
    """Z is sorted by its first column. Differences below `floor` count as `floor`."""
    distances, nearest = np.empty(len(rows), np.float64), np.empty(k, np.float64)
    for r in range(len(rows)):
        i = rows[r]
        for place in range(k):
            nearest[place] = np.inf
        left, right = i - 1, i + 1
        while left >= 0 or right < len(Z):
            if right == len(Z) or (left >= 0 and max(Z[left, 0] - Z[i, 0], floor) + Z[right, 0] >= Z[i, 0]):
                j, left = left, left - 1
            else:
                j, right = right, right + 1
            total = max(Z[j, 0] - Z[i, 0], floor) ** 2
            if total >= nearest[k - 1]:
                break
            for m in range(1, Z.shape[1]):
                total += max(Z[j, m] - Z[i, m], floor) ** 2
            if total < nearest[k - 1]:
                place = k - 1
                while place > 0 and nearest[place - 1] > total:
                    nearest[place] = nearest[place - 1]
                    place -= 1
                nearest[place] = total
        distances[r] = np.sqrt(nearest[k - 1])
    return distances


@kernel
def _truncate(Z: Array, count: int) -> Array:
    """Z is sorted by its first column. Gives infinity for the rows that go."""
    size = len(Z)
    first, second = np.empty(size, np.float64), np.empty(size, np.float64)  # squared, to the nearest two
    near, links = np.empty((2, size), np.int64), np.empty((2, size), np.int64)
    for i in range(size):
        first[i] = 0.0
        near[0, i] = near[1, i] = size
        links[0, i], links[1, i] = i - 1, i + 1 if i + 1 < size else -1
    gone = size
    head = 0
    for _ in range(size - count):
        i = victim = head
        while i >= 0:
            if (near[0, i] == gone) | (near[1, i] == gone):
                first[i] = second[i] = 1e300
                for side in range(2):
                    j = links[side, i]
                    while j >= 0 and (Z[j, 0] - Z[i, 0]) ** 2 < second[i]:
                        total = 0.0
                        for m in range(Z.shape[1]):
                            total += (Z[j, m] - Z[i, m]) ** 2
                        if total < first[i]:
                            second[i], near[1, i], first[i], near[0, i] = first[i], near[0, i], total, j
                        elif total < second[i]:
                            second[i], near[1, i] = total, j
                        j = links[side, j]
            if first[i] < first[victim] or (first[i] == first[victim] and second[i] < second[victim]):
                victim = i
            i = links[1, i]
        gone, first[victim] = victim, np.inf
        before, after = links[0, gone], links[1, gone]
        head = after if before < 0 else head
        if before >= 0:
            links[1, before] = after
        if after >= 0:
            links[0, after] = before
    return first
