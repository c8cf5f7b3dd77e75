"""Every design of a run, in order, with a hash table that finds repeats."""

import numpy as np
from numba import njit

from advisor.core.points import Array, Indices

GRID = 2.0**40  # designs that agree to this share of each range are the same
FIRST_NUMBERS = 2**25  # the most that is set aside before it is needed


class Seen:
    """`X[:size]` holds the designs."""

    def __init__(self, variables: int, expected: int) -> None:
        self.size = 0
        self._factors = np.random.default_rng(0).integers(2**63, size=variables) | 1  # of the hash
        self.X = np.empty((0, variables))
        self._grow(max(16, min(expected, FIRST_NUMBERS // variables, 2**20)))

    def find(self, X: Array) -> Indices:
        """The latest row of each design, or -1."""
        return self.enter(X, 0)

    def enter(self, X: Array, room: int, again: bool = False) -> Indices:
        """Append up to `room` designs that are new, or any with `again`, and give every design's row."""
        needed = self.size + min(room, len(X))
        if needed > len(self.X):
            self._grow(2 * needed)
        rows = np.empty(len(X), dtype=np.int64)
        X = np.ascontiguousarray(X)
        self.size = _enter(self._table, self._keys, self._factors, self.X, self.size, X, needed, again, rows)
        return rows

    def truncate(self, size: int) -> None:
        self.size = size
        self._grow(len(self.X))

    def _grow(self, capacity: int) -> None:
        kept, self.size = self.X[: self.size], 0
        self.X = np.empty((capacity, kept.shape[1]))
        self._keys = np.empty(capacity, dtype=np.int64)
        self._table = np.zeros(1 << (2 * capacity).bit_length(), dtype=np.int32)
        self.enter(kept, len(kept), again=True)


@njit(cache=True)
def _enter(
    table: Indices,
    keys: Indices,
    factors: Indices,
    store: Array,
    size: int,
    X: Array,
    limit: int,
    again: bool,
    rows: Indices,
) -> int:
    """Open addressing; a slot holds its row plus one."""
    mask = len(table) - 1
    for i in range(len(X)):  # apart from the look-ups, whose waits for memory then overlap
        key = 0
        for j in range(X.shape[1]):
            key += np.int64(X[i, j] * GRID + 0.5) * factors[j]
        rows[i] = (key ^ (key >> 32)) * 0x3F58476D1CE4E5B9
    for i in range(len(X)):
        key = rows[i]
        slot = (key >> 33) & mask
        row = table[slot] - 1
        while row >= 0:
            if keys[row] == key:
                same = True
                for j in range(X.shape[1]):
                    same &= abs(store[row, j] - X[i, j]) * GRID <= 1.0
                if same:
                    break
            slot = (slot + 1) & mask
            row = table[slot] - 1
        if (row < 0 or again) and size < limit:
            row, size = size, size + 1
            table[slot], keys[row] = size, key
            for j in range(X.shape[1]):
                store[row, j] = X[i, j]
        rows[i] = row
    return size
