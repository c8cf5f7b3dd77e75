"""Non-dominated sorting and crowding (Deb et al. 2002). Neither depends on the objectives' units."""

import numpy as np

from advisor.core.points import Array, Indices, Mask
from advisor.solvers.blocks import kernel


def fronts(F: Array, CV: Array) -> Indices:
    """Front numbers from 0: Pareto fronts of the feasible rows, then one front per distinct violation.

    A copy counts as dominated by its original, so copies cannot crowd out other designs.
    """
    return _ranks(F, CV, False).astype(np.int64)


def first_front(F: Array) -> Mask:
    """The rows that no other row dominates, whatever the constraints."""
    return fronts(F, np.zeros(len(F))) == 0


@kernel
def dominated(F: Array, by: Array) -> Mask:
    """The rows of F that some row of `by` dominates."""
    beaten = np.empty(len(F), np.bool_)
    for i in range(len(F)):
        found = False
        for j in range(len(by)):
            no_worse, better = True, False
            for m in range(F.shape[1]):
                no_worse &= by[j, m] <= F[i, m]
                better |= by[j, m] < F[i, m]
            if no_worse & better:
                found = True
                break
        beaten[i] = found
    return beaten


def crowded_key(F: Array, CV: Array) -> Array:
    """The front number plus a fraction that falls as the crowding distance grows."""
    return _ranks(F, CV, True)


def by_crowding(F: Array, CV: Array, count: int) -> tuple[Indices, Array]:
    """NSGA-II's selection: the `count` best rows, best first, and their keys."""
    return smallest(crowded_key(F, CV), count)


def smallest(key: Array, count: int) -> tuple[Indices, Array]:
    """The rows with the `count` smallest keys, in order, and those keys."""
    order = key.argsort()
    _break_ties(key[:, None], order[None])
    rows = order[:count]
    return rows, key[rows]


def _ranks(F: Array, CV: Array, crowding: bool) -> Array:
    orders = F.T.argsort()
    return _rank(F, CV, orders, CV.argsort() if np.count_nonzero(CV) else orders[0, :0], crowding)


@kernel
def _rank(F: Array, CV: Array, orders: Indices, by_violation: Indices, crowding: bool) -> Array:
    """`orders` sorts the rows along each objective; `by_violation` may be empty if all are feasible."""
    _break_ties(F, orders)
    front, key = np.empty(len(F), np.int64), np.empty(len(F), np.float64)
    count = _sweep(F, CV, orders, front) if F.shape[1] <= 2 else _intersect(F, CV, orders, front)
    previous = 0.0
    for row in by_violation:
        if CV[row] > 0.0:
            count += CV[row] > previous
            front[row], previous = count - 1, CV[row]
    for row in range(len(F)):
        key[row] = 0.0
    if crowding:
        _crowd(F, front, orders, key)
    for row in range(len(F)):
        key[row] = front[row] + 1.0 / (2.0 + key[row]) if crowding else front[row]
    return key


@kernel
def _break_ties(F: Array, orders: Indices) -> None:
    """Put rows that tie on an objective in lexicographic order, so that none precedes one that beats it."""
    size, objectives = F.shape
    for m in range(objectives):
        for i in range(1, size):
            row, place = orders[m, i], i
            while place > 0 and F[orders[m, place - 1], m] == F[row, m]:
                other, k = orders[m, place - 1], 0
                while k < objectives and F[other, k] == F[row, k]:
                    k += 1
                if other < row if k == objectives else F[other, k] < F[row, k]:
                    break
                orders[m, place] = other
                place -= 1
            orders[m, place] = row


@kernel
def _sweep(F: Array, CV: Array, orders: Indices, front: Indices) -> int:
    """Number the feasible rows' fronts for one or two objectives, in N log N. Gives how many there are."""
    lowest = np.empty(len(F), np.int64)  # per front, its row with the lowest last objective
    last, count = F.shape[1] - 1, 0
    for i in range(len(F)):
        row = orders[0, i]
        if CV[row] == 0.0:
            low, high = 0, count
            while low < high:
                middle = (low + high) >> 1
                if F[lowest[middle], last] <= F[row, last]:
                    low = middle + 1
                else:
                    high = middle
            front[row], lowest[low] = low, row
            count += low == count
    return count


@kernel
def _intersect(F: Array, CV: Array, orders: Indices, front: Indices) -> int:
    """As `_sweep`, for any number of objectives.

    The rows that beat a row are those that precede it in every order. Sets of rows are bits.
    """
    size, objectives = F.shape
    words = (size + 63) >> 6
    beaten_by = np.empty((size, words), np.int64)
    sets = np.empty((size + 1, words), np.int64)  # first the rows passed so far, later one set per front
    for m in range(objectives):
        for w in range(words):
            sets[0, w] = 0
        for i in range(size):
            row = orders[m, i]
            for w in range(words):
                beaten_by[row, w] = sets[0, w] & (beaten_by[row, w] if m else -1)
            sets[0, row >> 6] |= 1 << (row & 63)
    count = 0
    for i in range(size):
        row = orders[0, i]
        if CV[row] == 0.0:
            low, high = 0, count
            while low < high:
                middle, shared = (low + high) >> 1, 0
                for w in range(words):
                    shared |= beaten_by[row, w] & sets[middle, w]
                low, high = (middle + 1, high) if shared else (low, middle)
            if low == count:
                count += 1
                for w in range(words):
                    sets[low, w] = 0
            front[row] = low
            sets[low, row >> 6] |= 1 << (row & 63)
    return count


@kernel
def _crowd(F: Array, front: Indices, orders: Indices, key: Array) -> None:
    """Add each row's crowding distance to `key`."""
    size, objectives = F.shape
    ends = np.empty((3, size), np.int64)  # per front its first and latest row; per row the one before it
    for m in range(objectives):
        for k in range(size):
            ends[0, k] = -1
        for i in range(size):
            row = orders[m, i]
            k = front[row]
            ends[2, row] = row if ends[0, k] < 0 else ends[1, k]
            ends[0, k] = row if ends[0, k] < 0 else ends[0, k]
            ends[1, k] = row
        for row in range(size):
            first, last, before = ends[0, front[row]], ends[1, front[row]], ends[2, row]
            span = F[last, m] - F[first, m]
            if span > 0.0:
                gap = (F[row, m] - F[before, m]) / span
                key[before] += gap
                key[row] += np.inf if (row == first) | (row == last) else gap
