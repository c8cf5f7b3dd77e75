"""The unit cube that solvers search, and the kind of each of its axes."""

from dataclasses import dataclass
from functools import cached_property
from math import inf, prod

import numpy as np

from advisor.core.points import Array, Indices, Mask


@dataclass(frozen=True, eq=False)
class Space:
    """One axis per variable that is not fixed.

    levels: 0 for a real variable, else its number of values; value i sits at (i + 0.5) / levels.
    unordered: true for a choice among labels, where neighbouring values are not alike.
    origin: the coordinate at which the user's variable would be zero, so that `x - origin` is
        proportional to it; NaN for choices and for variables already on a log scale.
    """

    levels: Indices
    unordered: Mask
    origin: Array

    @classmethod
    def cube(cls, size: int) -> Space:
        """Real variables in [0, 1]."""
        return cls(np.zeros(size, dtype=np.int64), np.zeros(size, dtype=bool), np.zeros(size))

    @property
    def size(self) -> int:
        return len(self.levels)

    @cached_property
    def discrete(self) -> Indices:
        """The axes of integers and choices."""
        return np.flatnonzero(self.levels)

    @cached_property
    def designs(self) -> float:
        """How many distinct designs there are."""
        return prod(map(float, self.levels)) if self.levels.all() else inf

    def snap(self, X: Array) -> Array:
        """The nearest designs that exist: inside the cube, with discrete axes on their values."""
        X = X.clip(0.0, 1.0)
        if len(self.discrete):
            levels = self.levels[self.discrete]
            values = np.minimum(np.floor(X[:, self.discrete] * levels), levels - 1)
            X[:, self.discrete] = (values + 0.5) / levels
        return X

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """A Latin hypercube of `count` designs."""
        strata = rng.permuted(np.tile(np.arange(count), (self.size, 1)), axis=1).T
        return self.snap(np.ascontiguousarray((strata + rng.random(strata.shape)) / max(count, 1)))
