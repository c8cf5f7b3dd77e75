"""Mating, crossover and mutation in the unit cube, and every other kernel that draws random numbers.

Handing a NumPy generator to a kernel costs more than a generation's crossover. So a kernel takes one
seed from the generator, and its n-th random word is SplitMix64 of the seed and n.
"""

import math

import numpy as np

from advisor.core.points import Array, Indices, Mask
from advisor.core.space import Space
from advisor.solvers.blocks import kernel

EXPONENT = 21  # one more than the distribution index of both crossover and mutation
POOLED_SCALES = np.array([0.6, 0.8, 1.0])
POOLED_RATES = np.array([0.1, 0.2, 1.0])


def _crossover_steps(quantiles: int) -> Array:
    """Equally likely values of (1 - beta) / 2, the share of the way from one parent to the other."""
    r = (np.arange(quantiles) + 0.5) / quantiles
    beta = np.where(r <= 0.5, 2 * r, 1 / (2 - 2 * r)) ** (1 / EXPONENT)
    return np.concatenate([np.zeros(2 * quantiles), (1 - beta) / 2, (1 + beta) / 2])


STEP_BITS = 12
STEPS = _crossover_steps(2**STEP_BITS // 4)  # a table, as a power per variable would be most of the time


class Variation:
    """The operators for one space. Each returns designs inside the cube."""

    def __init__(self, space: Space, rng: np.random.Generator) -> None:
        self.rng = rng
        self._levels = np.array(space.levels, dtype=np.int64)
        self._unordered = np.array(space.unordered, dtype=bool)
        self._labels = np.flatnonzero(space.unordered)
        self._raw = rng.bit_generator.random_raw

    def seed(self) -> int:
        return int(self._raw()) >> 1

    def tournament(self, key: Array, count: int) -> Indices:
        """The winners of `count` binary tournaments; the smaller key wins."""
        return _tournament(key, count, self.seed())

    def anyone(self, size: int, count: int) -> Indices:
        """`count` numbers below `size`, with replacement."""
        return (self.rng.random(count) * size).astype(np.int64)

    def distinct(self, size: int, count: int) -> Indices:
        """`count` numbers below `size`, in random order; none repeats until all are used."""
        return self.rng.permutation(size)[np.arange(count) % size]

    def leaders(self, key: Array, count: int) -> Indices:
        """`count` random rows from the best tenth."""
        best = key.argsort(kind="stable")[: max(len(key) // 10, 2)]
        return best[self.anyone(len(best), count)]

    def genetic(self, X: Array, key: Array, count: int, *, twins: bool = True) -> Array:
        """`count` children of the rows of X by tournament, crossover and mutation."""
        children, mates = np.empty((count, X.shape[1])), count + count % 2 if twins else 2 * count
        _genetic(X, key, mates, STEPS, self._levels, self._unordered, children, self._raw(3))
        return children

    def cross(self, X: Array, mates: Indices, count: int) -> Array:
        """Simulated binary crossover of rows mates[0] and mates[1], and so on, then mutation.

        With as many pairs as children a pair has one child, and otherwise two.
        """
        children = np.empty((count, X.shape[1]))
        _cross(X, mates, STEPS, self._unordered, children, self.seed())
        _mutate(children, self._levels, self._unordered, self.seed())
        return children

    def drift(self, X: Array, key: Array, count: int) -> Array:
        """Each row in turn, moved by the difference of two tournament winners."""
        b, c = self.tournament(key, 2 * count).reshape(2, count)
        return self.differential(X[np.arange(count) % len(X)], X[b], X[c])

    def mutate(self, X: Array) -> Array:
        """Polynomial mutation of one variable in n. An integer or a choice that mutates does change."""
        X = np.clip(X, 0.0, 1.0, order="C")
        _mutate(X, self._levels, self._unordered, self.seed())
        return X

    def differential(self, a: Array, b: Array, c: Array) -> Array:
        """Differential evolution's a + (b - c) / 2, then mutation."""
        return self.mutate(self.shift(a, 0.5 * (b - c), b))

    def toward(self, X: Array, goal: Array, b: Array, c: Array) -> Array:
        """Differential evolution's X + F (goal - X + b - c), at pooled rates."""
        scale, crosses = self.pooled(len(X))
        return self.shift(X, crosses * scale * (goal - X + b - c), b)

    def shift(self, X: Array, step: Array, donors: Array) -> Array:
        """X + step, which may leave the cube. Labels have no direction: one that moves takes the donor's."""
        moved, labels = X + step, self._labels
        if labels.size:
            moves = self.rng.random((len(X), labels.size)) < np.abs(step[:, labels]) * self._levels[labels]
            moved[:, labels] = np.where(moves, donors[:, labels], X[:, labels])
        return moved

    def pooled(self, count: int) -> tuple[Array, Mask]:
        """For each child a scale factor (count, 1) and the variables that cross, from pooled rates."""
        scale, rate = self.anyone(3, 2 * count).reshape(2, count, 1)
        return POOLED_SCALES[scale], self.rng.random((count, len(self._levels))) < POOLED_RATES[rate]

    def others(self, rows: Indices, size: int, count: int) -> Indices:
        """(count, len(rows)) numbers below `size`; a column's differ from each other and from its row's."""
        return _others(rows, size, count, self.seed())


@kernel
def _word(seed: int, position: int) -> np.uint64:
    z = np.uint64(seed) + np.uint64(position) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def _uniform(seed: int, position: int) -> float:
    return np.int64(_word(seed, position) >> np.uint64(11)) * 2.0**-53


@kernel
def _tournament(key: Array, count: int, seed: int) -> Indices:
    winners = np.empty(count, np.int64)
    for i in range(count):
        a, b = int(_uniform(seed, 2 * i) * len(key)), int(_uniform(seed, 2 * i + 1) * len(key))
        winners[i] = b if key[b] < key[a] else a
    return winners


@kernel
def _cross(X: Array, mates: Indices, table: Array, unordered: Mask, children: Array, seed: int) -> None:
    count, size = children.shape
    litter = 1 if len(mates) == 2 * count else 2
    words, labels = (size + 3) >> 2, False
    for j in range(size):
        labels |= unordered[j]
    steps = np.empty(4 * words, np.float64)
    for child in range(count):
        pair, twin = (child, 0) if litter == 1 else (child >> 1, child & 1)
        for k in range(0 if twin else words):
            word = np.int64(_word(seed, pair * words + k))
            for part in range(4):
                steps[4 * k + part] = table[(word >> 16 * part) & (2**STEP_BITS - 1)]
        a, b = mates[2 * pair + twin], mates[2 * pair + 1 - twin]
        for j in range(size):
            x = X[a, j] + steps[j] * (X[b, j] - X[a, j])
            x = x if x > 0.0 else 0.0
            children[child, j] = x if x < 1.0 else 1.0
        for j in range(size if labels else 0):
            if unordered[j]:
                children[child, j] = X[b if steps[j] > 0.5 else a, j]


@kernel
def _mutate(X: Array, levels: Indices, unordered: Mask, seed: int) -> None:
    count, size = X.shape
    if size == 0:
        return
    gap = 1.0 / math.log(1.0 - 1.0 / size) if size > 1 else 0.0
    cell = int(math.log(1.0 - _uniform(seed, count * size * 2)) * gap)
    while cell < count * size:
        i, j, r = cell // size, cell % size, _uniform(seed, 2 * cell)
        x = X[i, j]
        sign, room, share = (-1.0, x, 2.0 * r) if r <= 0.5 else (1.0, 1.0 - x, 2.0 - 2.0 * r)
        moved = x + sign * (1.0 - (share + (1.0 - share) * (1.0 - room) ** EXPONENT) ** (1.0 / EXPONENT))
        if levels[j] > 1:
            top = levels[j] - 1
            old, new = int(x * levels[j] * (1.0 - 1e-16)), int(moved * levels[j] * (1.0 - 1e-16))
            if unordered[j]:
                new = (old + 1 + int(r * top)) % levels[j]
            elif new == old:
                new = old + 1 if old == 0 or (sign > 0 and old < top) else old - 1
            moved = (new + 0.5) / levels[j]
        X[i, j] = 0.0 if moved < 0.0 else 1.0 if moved > 1.0 else moved
        cell += 1 + int(math.log(1.0 - _uniform(seed, 2 * cell + 1)) * gap)


@kernel
def _genetic(
    X: Array,
    key: Array,
    mates: int,
    table: Array,
    levels: Indices,
    unordered: Mask,
    children: Array,
    words: Indices,
) -> None:
    """Three kernels in one call, as a call costs as much as a tournament."""
    winners = _tournament(key, mates, np.int64(words[0] >> np.uint64(1)))
    _cross(X, winners, table, unordered, children, np.int64(words[1] >> np.uint64(1)))
    _mutate(children, levels, unordered, np.int64(words[2] >> np.uint64(1)))


@kernel
def _others(rows: Indices, size: int, count: int, seed: int) -> Indices:
    picks = np.empty((count, len(rows)), np.int64)
    draws = len(rows)
    for i in range(len(rows)):
        for k in range(count):
            taken = True
            while taken:
                draws += 1
                picks[k, i] = int(_uniform(seed, draws) * size)
                taken = picks[k, i] == rows[i]
                for earlier in range(k):
                    taken |= picks[earlier, i] == picks[k, i]
                taken &= size > count  # too few to choose from: allow repeats
    return picks


@kernel
def shuffled_pools(neighbours: Indices, subproblems: Indices, locality: float, seed: int) -> Indices:
    """Per subproblem its neighbours (with probability `locality`) or else everyone, shuffled, then -1."""
    size = len(neighbours)
    pools = np.empty((len(subproblems), size + 1), np.int64)
    for i in range(len(subproblems)):
        local = _uniform(seed, i * (size + 1) + size) < locality
        length = neighbours.shape[1] if local else size
        for k in range(length):
            place = int(_uniform(seed, i * (size + 1) + k) * (k + 1))
            pools[i, k] = pools[i, place]
            pools[i, place] = neighbours[subproblems[i], k] if local else k
        pools[i, length] = -1
    return pools


@kernel
def stochastic_sort(order: Indices, key: Array, CV: Array, probability: float, seed: int) -> None:
    """Bubble-sort `order` in place: by key if both are feasible or with `probability`, else by CV."""
    size = len(order)
    for sweep in range(size):
        swapped = False
        a = order[0]
        for i in range(1, size):
            b = order[i]
            by_key = (CV[a] + CV[b] == 0.0) | (_uniform(seed, sweep * size + i) < probability)
            swap = (by_key & (key[a] > key[b])) | ((not by_key) & (CV[a] > CV[b]))
            order[i - 1] = b if swap else a
            a = a if swap else b
            swapped |= swap
        order[size - 1] = a
        if not swapped:
            break
