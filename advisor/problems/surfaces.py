"""Problems that look like users': response surfaces, and COCO's rotated and multimodal pairs."""

from collections.abc import Callable

import numpy as np

from advisor.core.errors import AdvisorError
from advisor.core.points import Array
from advisor.problems.benchmark import Benchmark
from advisor.problems.design import CALIBRATION, limits

BBOB_SIZES = (2, 3, 5, 10, 20, 40)


def surface(variables: int = 6, objectives: int = 2, *, seed: int = 0) -> Benchmark:
    """Quadratics as fitted to experiments: strong main effects, and a few squares and interactions."""
    rng = np.random.default_rng([seed, *b"surface"])
    values = _quadratics(variables, objectives, rng)
    return _constrained(f"surface{seed}", "surface", values, variables, objectives, 1.0, rng)


def bbob(number: int = 1, variables: int = 5) -> Benchmark:
    """Function `number` of the 55 in bbob-biobj (Brockhoff et al. 2022), with random constraints."""
    try:
        from cocoex import Suite, log_level
    except ImportError:
        raise AdvisorError('The bbob problems need COCO: pip install ".[retrain]".') from None
    if variables not in BBOB_SIZES or not 1 <= number <= 55:
        raise AdvisorError(f"bbob has the numbers 1 to 55, with a number of variables in {BBOB_SIZES}.")
    log_level("error")
    function = Suite("bbob-biobj", "instances: 1", f"dimensions: {variables} function_indices: {number}")[0]
    rng = np.random.default_rng([number, *b"bbob"])
    return _constrained(
        f"bbob{number}", "bbob", lambda X: np.array([function(x) for x in X]), variables, 2, 5.0, rng
    )


def _quadratics(variables: int, count: int, rng: np.random.Generator) -> Callable[[Array], Array]:
    first, second = np.triu_indices(variables)
    used = rng.random(len(first)) < np.where(first == second, 0.8, 3 / variables)
    first, second = first[used], second[used]
    linear = rng.normal(size=(variables, count)) * rng.lognormal(0, 0.7, (variables, 1))
    curved = rng.normal(0.5 * (first == second)[:, None], 0.5, (len(first), count))
    return lambda X: X @ linear + (X[:, first] * X[:, second]) @ curved


def _constrained(
    name: str,
    suite: str,
    F: Callable[[Array], Array],
    variables: int,
    objectives: int,
    reach: float,
    rng: np.random.Generator,
) -> Benchmark:
    """One to four quadratic constraints that leave from 0.3% to 90% of the box [-reach, reach]."""
    count = int(rng.integers(1, 5))
    H = _quadratics(variables, count, rng)
    limit = limits(H(rng.uniform(-1, 1, (CALIBRATION, variables))), 10 ** rng.uniform(-2.5, -0.05))
    upper = np.full(variables, reach)
    return Benchmark(
        name, name, suite, -upper, upper, objectives, count, lambda X: (F(X), H(X / reach) - limit)
    )
