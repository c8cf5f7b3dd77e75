"""The probe: a small, even sample of the box, and its features."""

import numpy as np

from advisor.core.points import Array, Points
from advisor.core.rbf import squared_distances
from advisor.run.ledger import Calls, Ledger
lazy from advisor.featurizers import features
lazy from advisor.featurizers.sampling import probe_size, walk

LEAST_SAMPLE = 6
POOL = 30  # admissible designs are looked for among this many times the sample
MOST_KNOWN = 5000
NEAR = 0.8  # of the sample's own spacing


def probe(ledger: Ledger, rng: np.random.Generator) -> Calls[dict[str, float]]:
    """No features where the budget is too small for any."""
    space, history = ledger.space, ledger.record.history()
    size = _whole_batches(probe_size(space.size, ledger.budget + history.size), ledger)
    if size < LEAST_SAMPLE:
        return {}
    X = admissible_sample(ledger, size, rng)
    standing_in, X = _covered(X, history)
    allowance = probe_size(space.size, ledger.budget) if history.size else size
    sample = yield from ledger.evaluate(X[: min(allowance, ledger.left())])
    steps = walk(space, ledger.left() + sample.size, rng)
    walked = yield from ledger.evaluate(steps)
    called = ledger.record.seen.find(sample.X) >= 0
    sample = standing_in.join(sample.take(called))
    return features(sample, walked, space) if sample.size >= LEAST_SAMPLE else {}


def admissible_sample(ledger: Ledger, size: int, rng: np.random.Generator) -> Array:
    """A Latin hypercube. Repair would crowd its rejected designs on a boundary, so they are drawn again."""
    X = ledger.space.sample(size, rng)
    if ledger.repair is not None:
        pool = ledger.space.sample(min(POOL * size, 2_000_000 // ledger.space.size), rng)
        rejected, pool = np.flatnonzero(~ledger.repair.admits(X)), pool[ledger.repair.admits(pool)]
        X[rejected[: len(pool)]] = pool[: len(rejected)]
    return X


def _whole_batches(size: int, ledger: Ledger) -> int:
    """So that no worker stands idle."""
    fewer = size // ledger.batch * ledger.batch
    return fewer if fewer >= LEAST_SAMPLE else max(size, min(fewer + ledger.batch, ledger.budget // 4))


def _covered(X: Array, history: Points) -> tuple[Points, Array]:
    """Known points that stand in for designs near them, and the designs that are left to evaluate."""
    if not history.size:
        return history, X
    known = history.take(slice(None, None, history.size // MOST_KNOWN + 1))
    spacing = np.median(np.partition(squared_distances(X, X), 1, axis=1)[:, 1])
    distances = squared_distances(X, known.X)
    near = np.flatnonzero(distances.min(axis=1) <= NEAR**2 * spacing)
    rows, first = np.unique(distances.argmin(axis=1)[near], return_index=True)
    return known.take(rows), np.delete(X, near[first], axis=0)
