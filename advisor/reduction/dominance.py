"""Comparisons of many rows in many objectives, which stop as soon as the answer is known."""

import numpy as np
from numba import njit

from advisor.core.points import Array, Indices


@njit(cache=True)
def shortfall(kept: Array, witnesses: Array, floor: float) -> tuple[float, int]:
    """The most by which a witness beats its closest match in `kept` in some column, and that witness.

    This is the additive epsilon indicator. Anything below `floor` is given as `floor`.
    """
    worst, culprit = floor, 0
    order = np.arange(len(kept))  # rows that were a match move forward, as they tend to be one again
    for w in range(len(witnesses)):
        for place in range(len(kept)):
            if _within(kept, order[place], witnesses, w, worst):
                order[place // 8], order[place] = order[place], order[place // 8]
                break
        else:
            worst, culprit = np.inf, w
            for k in range(len(kept)):
                gap = -np.inf
                for m in range(kept.shape[1]):
                    gap = max(gap, kept[k, m] - witnesses[w, m])
                worst = min(worst, gap)
    return worst, culprit


@njit(cache=True)
def front_sample(F: Array, visits: Indices, most: int) -> Indices:
    """Up to `most` non-dominated rows, of equal rows one: those that lie behind the first `visits`."""
    found = np.empty(most, np.int64)
    count = 0
    for row in visits:
        known = 0
        while known < count and not _within(F, found[known], F, row, 0.0):
            known += 1
        if known == count:
            for other in range(len(F)):
                if _within(F, other, F, row, 0.0):
                    row = other
            found[count] = row
            count += 1
            if count == most:
                break
    return found[:count]


@njit(cache=True, inline="always")
def _within(A: Array, a: int, B: Array, b: int, slack: float) -> bool:
    """Whether A[a] nowhere exceeds B[b] by more than `slack`."""
    last = A.shape[1] - 1  # columns are read from both ends, as neighbours tend to agree
    for m in range(last // 2 + 1):  # noqa: SIM110 (numba compiles no generator)
        if max(A[a, m] - B[b, m], A[a, last - m] - B[b, last - m]) > slack:
            return False
    return True
