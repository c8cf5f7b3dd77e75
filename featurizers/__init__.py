"""Features of a problem, measured on a probe. None depends on units or on the order of the variables."""

import numpy as np

from advisor.core.points import Points
from advisor.core.space import Space
from advisor.featurizers.landscape import normalised
from advisor.featurizers.meanings import MEANINGS, UNINFORMATIVE
from advisor.featurizers.outputs import model_features, outcome_features
from advisor.featurizers.redundancy import redundancy_features
from advisor.featurizers.sample import sample_features
from advisor.featurizers.sampling import MOST_SAMPLED, neighbourhood_size
from advisor.featurizers.statistics import thinned
from advisor.featurizers.walks import walk_features

__all__ = ["MEANINGS", "UNINFORMATIVE", "features"]

LEAST_ROWS = 3  # of a sample, and steps of a walk, for any statistic of their shape


def features(sample: Points, walk: Points, space: Space) -> dict[str, float]:
    """Finite values by name; a feature that these points cannot give is left out.

    `walk` holds the outcomes of `sampling.walk`, row for row, and may be empty. A sample larger than
    any probe is thinned to that size, since several features depend on the number of rows.
    """
    if not sample.size:
        return {}
    found = {"failed_share": 1 - np.concatenate([sample.valid, walk.valid]).mean()}
    rows = np.flatnonzero(sample.valid)
    if len(rows) >= LEAST_ROWS:
        size = neighbourhood_size(space.size)
        found |= _measure(sample.take(rows[thinned(len(rows), MOST_SAMPLED)]), _intact(walk, size), size)
    if len(rows):
        found["fsr"] = sample.feasible.sum() / len(rows)
    return {name: float(value) for name, value in found.items()}


def _intact(walk: Points, size: int) -> Points:
    """The neighbourhoods in which every design has an outcome."""
    whole = walk.valid[: walk.size // size * size].reshape(-1, size).all(axis=1)
    return walk.take(np.flatnonzero(whole.repeat(size)))


def _measure(sample: Points, walk: Points, size: int) -> dict[str, float]:
    both = normalised(sample.join(walk))
    landscape = both.take(slice(sample.size))
    found = sample_features(landscape) | outcome_features(sample) | model_features(sample, landscape.F)
    found |= redundancy_features(sample._replace(F=landscape.F))
    if walk.size >= LEAST_ROWS * size:
        found |= walk_features(both.take(slice(sample.size, None)), size)
    return found
