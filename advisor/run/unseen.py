"""New designs for a solver that proposes only repeats."""

import numpy as np

from advisor.core.points import Array
from advisor.run.ledger import Ledger

MOST_ENUMERATED = 1_000_000
TRIES = 6
LEAST_DRAWN = 32


def unseen_designs(ledger: Ledger, X: Array, rng: np.random.Generator) -> Array:
    """Up to as many admissible new designs as X has rows, near those where possible; none if none is left."""
    space = ledger.space
    for share in np.geomspace(1 / space.size, 1, TRIES):
        near = np.resize(X, (max(len(X), LEAST_DRAWN), space.size))
        drawn = space.snap(np.where(rng.random(near.shape) < share, rng.random(near.shape), near))
        if ledger.repair is not None:
            drawn, admitted = ledger.repair(drawn)
            drawn = drawn[admitted]
        if len(fresh := drawn[ledger.record.seen.find(drawn) < 0]):
            return fresh[: len(X)]
    if space.designs > MOST_ENUMERATED:
        return X[:0]
    every = (np.indices(space.levels.tolist()).reshape(space.size, -1).T + 0.5) / space.levels
    every = every[ledger.record.seen.find(every) < 0]
    return rng.permutation(every if ledger.repair is None else every[ledger.repair.admits(every)])[: len(X)]
