"""A-NSGA-III (Jain and Deb 2014)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.solvers.blocks.directions import divisions, regions, unit
from advisor.solvers.blocks.members import Members
from advisor.solvers.nsga3 import Nsga3

ROUNDS = 10  # of additions in one generation, at most


@dataclass
class Ansga3(Nsga3):
    """NSGA-III that adds reference points around crowded ones, and drops added ones that stay empty."""

    def prepare(self) -> None:
        self.originals, objectives = self.weights.shape
        self.simplex = (np.eye(objectives) - 1 / objectives) / max(divisions(self.originals, objectives), 1)
        self._hash = self.rng.integers(2**40, size=objectives)

    def select(self, union: Members) -> Members:
        survivors = super().select(union)
        self.weights = self.adapted(self.weights, self.Z)
        self.directions = unit(self.weights)
        return survivors

    def adapted(self, W: Array, Z: Array) -> Array:
        """The reference points W after a look at the normalised population Z."""
        counts = np.bincount(regions(Z, unit(W)), minlength=len(W))
        for _ in range(ROUNDS):
            around = (W[counts > 1, None] + self.simplex).reshape(-1, W.shape[1])
            both = np.concatenate([W, around[around.min(axis=1) >= 0]])
            firsts = np.unique((both * 1e4 + 0.37).astype(np.int64) @ self._hash, return_index=True)[1]
            fresh = firsts[firsts >= len(W)]
            if not fresh.size:
                break
            W = np.concatenate([W, both[fresh]])
            counts = np.bincount(regions(Z, unit(W)), minlength=len(W))
        counts[: self.originals] = 1
        return W[counts > 0]
