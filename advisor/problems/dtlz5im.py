"""DTLZ5(I,M) (Deb and Saxena 2005): M objectives, of which only I conflict on the front.

The first M - I + 1 objectives are proportional there. Form "a" has the radius 1 + g and
constraints that exclude what the front does not dominate. Form "b" is PlatEMO's: radius 1 + 100 g
and no constraints, so that for M - I >= 5 its true front has further parts.
"""

import numpy as np

from advisor.core.errors import AdvisorError
from advisor.core.points import Array
from advisor.problems.benchmark import Benchmark, require_variables
from advisor.problems.shapes import sphere, sphere_front

ROUND_OFF = 1e-12  # the constraints are exactly zero on the front


def dtlz5im(
    variables: int | None = None, objectives: int = 10, essential: int = 2, form: str = "a"
) -> Benchmark:
    if not 2 <= essential <= objectives or form not in ("a", "b"):
        raise AdvisorError(f"dtlz5im needs form 'a' or 'b' and from 2 to {objectives} essential objectives.")
    name = f"dtlz5im-{form}{essential}"
    size = objectives + 9 if variables is None else variables
    require_variables(name, size, objectives)
    alike = objectives - essential + 1
    weights = 2.0 ** np.minimum(alike - np.arange(alike), alike - 1)

    def evaluate(X: Array) -> tuple[Array, Array]:
        g = ((X[:, objectives - 1 :] - 0.5) ** 2).sum(axis=1, keepdims=True)
        squeezed = (1 + 2 * g * X[:, essential - 1 : objectives - 1]) / (2 * (1 + g))
        directions = sphere(np.hstack([X[:, : essential - 1], squeezed]))
        if form == "b":
            return (1 + 100 * g) * directions, np.zeros((len(X), 0))
        F = (1 + g) * directions
        return F, 1 - ROUND_OFF - (F[:, alike:] ** 2).sum(axis=1, keepdims=True) - weights * F[:, :alike] ** 2

    def front(count: int) -> Array:
        u = sphere_front(essential, count)
        return np.hstack([u[:, :1] / np.sqrt(weights), u[:, 1:]])

    box = np.zeros(size), np.ones(size)
    constraints = alike if form == "a" else 0
    return Benchmark(name, "dtlz5im", "dtlz", *box, objectives, constraints, evaluate, front=front)
