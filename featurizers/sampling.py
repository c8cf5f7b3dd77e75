"""Where the probe looks: how large its sample is, and the random walk that large budgets add."""

import numpy as np

from advisor.core.points import Array
from advisor.core.space import Space

PROBE_SHARE = 10  # the probe takes one evaluation in this many
MOST_SAMPLED = 2000
STEP = 0.2  # the longest step along an axis; with 0.02 two walks barely agree on a problem
MUTATION_INDEX = 20
LEAST_STEPS, MOST_STEPS = 30, 100  # a shorter series gives no usable autocorrelation
MOST_NEIGHBOURS = 10


def probe_size(variables: int, budget: int) -> int:
    """The number of designs in the probe's Latin hypercube."""
    return min(max(budget // PROBE_SHARE, min(12, budget // 4)), 50 * variables, MOST_SAMPLED)


def neighbourhood_size(variables: int) -> int:
    """The rows that each step of a walk takes: its centre, then its neighbours."""
    return 1 + min(2 * variables, MOST_NEIGHBOURS)


def walk(space: Space, budget: int, rng: np.random.Generator) -> Array:
    """The neighbourhoods along a random walk, one after another; none if the probe cannot afford them."""
    size = neighbourhood_size(space.size)
    steps = min((budget // PROBE_SHARE - probe_size(space.size, budget)) // size, MOST_STEPS)
    if steps < LEAST_STEPS or not space.size:
        return np.zeros((0, space.size))
    centres = rng.uniform(-STEP, STEP, (steps, space.size))
    centres[0] = rng.random(space.size)
    for step in range(1, steps):
        ahead, back = centres[step - 1] + centres[step], centres[step - 1] - centres[step]
        centres[step] = np.where((ahead < 0) | (ahead > 1), back, ahead)
    return space.snap(neighbourhoods(centres, size, rng))


def neighbourhoods(centres: Array, size: int, rng: np.random.Generator) -> Array:
    """Each centre followed by `size - 1` polynomial mutants, in which every coordinate moves."""
    X = np.repeat(centres, size, axis=0)
    draw, power = rng.random(X.shape), MUTATION_INDEX + 1
    down = draw < 0.5
    tail, far_side = 2 * np.minimum(draw, 1 - draw), np.where(down, 1 - X, X)
    length = 1 - (tail + (1 - tail) * far_side**power) ** (1 / power)
    length[::size] = 0.0
    return np.clip(X + np.where(down, -length, length), 0.0, 1.0)
