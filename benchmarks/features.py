"""CPU time of the featurizers on the probe that a budget buys."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

from advisor.core.points import Points
from advisor.core.space import Space
from advisor.featurizers import features, sampling

SIZES = [  # variables, objectives, budget
    (10, 2, 500),
    (10, 2, 20_000),
    (10, 1, 20_000),
    (10, 4, 20_000),
    (20, 10, 20_000),
    (60, 50, 50_000),
    (200, 2, 50_000),
    (1000, 3, 50_000),
    (5000, 2, 50_000),
]


def measure(variables: int, objectives: int, budget: int) -> tuple[int, int, float]:
    """On squared distances to random centres, of which three more serve as constraints."""
    rng, space = np.random.default_rng(0), Space.cube(variables)
    centres = rng.random((objectives + 3, variables))

    def evaluated(X: np.ndarray) -> Points:
        Y = np.column_stack([((X - centre) ** 2).mean(axis=1) for centre in centres])
        return Points(X, Y[:, :objectives], Y[:, objectives:] - 0.18)

    sample = evaluated(space.sample(sampling.probe_size(variables, budget), rng))
    walk = evaluated(sampling.walk(space, budget, rng))
    times = []
    for _ in range(3):
        start = time.process_time()
        found = features(sample, walk, space)
        times.append(time.process_time() - start)
    return sample.size + walk.size, len(found), float(np.median(times))


if __name__ == "__main__":
    print("| Variables | Objectives | Budget | Probe | Features | CPU s |\n" + "|---" * 6 + "|")
    with threadpool_limits(1):
        for size in SIZES:
            print("| {:,} | {} | {:,} | {:,} | {} | {:.3f} |".format(*size, *measure(*size)))
