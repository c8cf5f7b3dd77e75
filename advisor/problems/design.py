"""Random design problems: sums of power laws on wide boxes, with a chosen feasible share.

They stand in for users' problems, which are mostly monotone, badly scaled and optimal on a
constraint's boundary, as the classic suites are not.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array
from advisor.problems.benchmark import Benchmark, require_variables

EXPONENTS = np.array([-2, -1, -0.5, 0.5, 1, 2, 3])
FACTORS = 3  # variables in a term, on average
CALIBRATION = 4000  # uniform designs from which the constraint limits are set


@dataclass(frozen=True)
class PowerLaw:
    """sum_t weights[t] prod_j x_j ^ exponents[t, j]"""

    weights: Array
    exponents: Array

    @classmethod
    def draw(cls, variables: int, rng: np.random.Generator) -> PowerLaw:
        """One to four terms, or more where that would leave most of many variables unused."""
        terms = int(rng.integers(1, 5)) + variables // 21 * 7
        used = rng.random((terms, variables)) < (FACTORS - 1) / variables
        used[np.arange(terms), rng.integers(variables, size=terms)] = True
        return cls(rng.lognormal(size=terms), used * rng.choice(EXPONENTS, used.shape))


def _together(laws: list[PowerLaw]) -> Callable[[Array], Array]:
    """One function for the values (count, laws) of them all."""
    exponents = np.vstack([law.exponents for law in laws]).T
    weights = np.concatenate([law.weights for law in laws])
    starts = np.cumsum([0] + [len(law.weights) for law in laws[:-1]])
    return lambda X: np.add.reduceat(weights * np.exp(np.log(X) @ exponents), starts, axis=1)


def _objectives(count: int, variables: int, rng: np.random.Generator) -> list[PowerLaw]:
    """A cost that rises with every variable in it, a second objective that opposes it, and free ones."""
    drawn = PowerLaw.draw(variables, rng)
    cost = PowerLaw(drawn.weights, np.abs(drawn.exponents))
    terms = len(cost.weights)
    opposed = PowerLaw(rng.lognormal(size=terms), -rng.uniform(0.5, 2, (terms, 1)) * cost.exponents)
    return [cost, opposed, *(PowerLaw.draw(variables, rng) for _ in range(count - 2))]


def limits(H: Array, share: float) -> Array:
    """For each column the same quantile, such that `share` of the rows are below all of them."""
    ordered = np.sort(H, axis=0)
    ranks = [np.searchsorted(ordered[:, k], H[:, k]) for k in range(H.shape[1])]
    rank = int(np.quantile(np.max(ranks, axis=0), share)) if ranks else 0
    return ordered[rank] * (1 + 1e-9)  # designs that tie with the limit stay feasible through round-off


def design(
    variables: int | None = None,
    objectives: int | None = None,
    *,
    seed: int = 0,
    constraints: int | None = None,
    integers: int = 0,
    equalities: int = 0,
    feasible: float | None = None,
) -> Benchmark:
    """The problem of this seed; what is left out is drawn from the seed too.

    constraints: inequalities (1 to 10). feasible: the share of the box that meets them (0.001 to 0.9).
    integers: how many variables are whole numbers. equalities: further constraints, which one
    design that meets the inequalities is known to meet.
    """
    rng = np.random.default_rng([seed, *b"design"])
    least = integers + equalities + bool(equalities)
    drawn = rng.integers([max(2, least), 2, 1], [max(20, least), 3, 10], endpoint=True)
    size, objectives, inequalities = (
        int(default if given is None else given)
        for given, default in zip((variables, objectives, constraints), drawn, strict=True)
    )
    name = f"design{seed}"
    require_variables(name, size, max(1, least))
    share = 10 ** rng.uniform(-3, -0.05)
    upper = 10 ** rng.uniform(0.3, 2, size)
    order = rng.permutation(size)
    whole, real = np.sort(order[:integers]), order[integers:]
    upper[whole] = np.ceil(upper[whole]) + 1

    laws = _objectives(objectives, size, rng) + [
        PowerLaw.draw(size, rng) for _ in range(inequalities + equalities)
    ]
    for law, variable in zip(laws[objectives + inequalities :], real, strict=False):
        law.exponents[:, variable] = rng.choice(
            EXPONENTS
        )  # each equality can be met along an axis of its own
    values = _together(laws)

    X = rng.uniform(1, upper, (CALIBRATION, size))
    X[:, whole] = X[:, whole].round()
    H, E = np.split(values(X)[:, objectives:], [inequalities], axis=1)
    limit = limits(H, share if feasible is None else feasible)
    target = E[(limit >= H).all(axis=1).argmax()]
    unit = 10 ** rng.uniform(-3, 6, objectives + inequalities)
    offset = np.concatenate([np.zeros(objectives), limit, target])
    scale = np.concatenate([unit, 1 / target])  # an equality's residual is relative

    def evaluate(X: Array) -> tuple[Array, Array]:
        Y = (values(X) - offset) * scale
        return Y[:, :objectives], Y[:, objectives:]

    return Benchmark(
        name,
        name,
        "design",
        np.ones(size),
        upper,
        objectives,
        inequalities + equalities,
        evaluate,
        equalities,
        tuple(whole.tolist()),
    )
