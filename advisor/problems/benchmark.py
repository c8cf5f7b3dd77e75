"""A benchmark problem as a function on arrays, and its disguise."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from advisor.core.errors import AdvisorError
from advisor.core.points import Array
from advisor.core.problem import Problem


@dataclass(frozen=True, eq=False)
class Benchmark:
    """`evaluate(X)` gives F, minimised, and G, feasible where <= 0.

    The last `equalities` columns of G are residuals that must be 0 within 1e-4 instead.
    `family` is shared by all sizes and variants of one problem, `suite` by related problems.
    `front(count)` samples the true front, where it is known.
    """

    name: str
    family: str
    suite: str
    lower: Array
    upper: Array
    objectives: int
    constraints: int
    evaluate: Callable[[Array], tuple[Array, Array]]
    equalities: int = 0
    integers: tuple[int, ...] = ()
    front: Callable[[int], Array] | None = None

    def problem(self) -> Problem:
        return Problem.from_arrays(
            self.evaluate,
            self.lower,
            self.upper,
            objectives=self.objectives,
            constraints=self.constraints,
            equalities=self.equalities,
            integers=self.integers,
        )

    def disguised(self, seed: int) -> Benchmark:
        """The same problem with its variables shuffled, about half reflected, and in other units.

        Integers keep their unit, and so do equalities, whose tolerance is absolute.
        """
        rng = np.random.default_rng([seed, *self.name.encode()])
        size = len(self.lower)
        order = rng.permutation(size)
        back = np.argsort(order)
        reflected = rng.random(size) < 0.5
        unit = 10.0 ** rng.uniform(-2, 2, size)
        unit[list(self.integers)] = 1.0
        f_unit = 10.0 ** rng.uniform(-3, 3, self.objectives)
        g_unit = 10.0 ** rng.uniform(-3, 3, self.constraints)
        g_unit[self.constraints - self.equalities :] = 1.0

        def evaluate(X: Array) -> tuple[Array, Array]:
            X = X[:, back] / unit
            X = np.clip(np.where(reflected, self.lower + self.upper - X, X), self.lower, self.upper)
            F, G = self.evaluate(X)
            return F * f_unit, G * g_unit

        front = self.front
        return replace(
            self,
            lower=(self.lower * unit)[order],
            upper=(self.upper * unit)[order],
            evaluate=evaluate,
            integers=tuple(int(back[j]) for j in self.integers),
            front=None if front is None else lambda count: front(count) * f_unit,
        )


def require_variables(name: str, variables: int, least: int) -> None:
    if variables < least:
        raise AdvisorError(f"{name} needs at least {least} variables, not {variables}.")
