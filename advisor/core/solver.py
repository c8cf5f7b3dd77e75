"""The ask/tell protocol between the run and a solver."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from math import inf
from typing import ClassVar, Protocol

import numpy as np

from advisor.core.points import Array, Mask, Points
from advisor.core.space import Space


@dataclass(frozen=True)
class Task:
    """All that a solver knows of a problem.

    history: what was evaluated before the solver starts; it may be empty, or very long.
    equalities: how many of the constraints are equalities (see `residuals`).
    budget: evaluations left when the solver starts. `left()` gives the number left now.
    batch: the least number of designs to propose at once.
    repair: None, or a free function that moves designs to where the constraints on inputs
        alone hold and says for which it succeeded. The run applies it to every proposal, and
        those constraints are not in G.
    recall: the outcomes of designs that were evaluated; NaN for any other.
    input_excess: where all constraints on inputs are inequalities, a function far cheaper than
        `repair` that gives a column for each: finite, free of units, and <= 0 where it holds.
    """

    space: Space
    history: Points
    equalities: int
    budget: int
    batch: int
    rng: np.random.Generator
    left: Callable[[], int]
    repair: Callable[[Array], tuple[Array, Mask]] | None
    recall: Callable[[Array], Points]
    input_excess: Callable[[Array], Array] | None = None

    @property
    def objectives(self) -> int:
        return self.history.F.shape[1]

    @property
    def inequalities(self) -> int:
        return self.history.G.shape[1] - 2 * self.equalities

    @property
    def progress(self) -> float:
        """The share of this task's budget that is spent."""
        return 1.0 - self.left() / max(self.budget, 1)

    def residuals(self, G: Array) -> Array:
        """Signed equality residuals r, in tolerances: an equality is met where |r| <= 1.

        The columns of G are the inequalities, then every r - 1, then every -r - 1.
        """
        return G[:, self.inequalities : self.inequalities + self.equalities] + 1.0

    def resumed(self, history: Points) -> Task:
        """The task for a solver that takes over now, starting from `history`."""
        return replace(self, history=history, budget=self.left())


class Solver(Protocol):
    """Made as `solver(task, **options)`; then `ask` and `tell` alternate until the budget is spent."""

    def ask(self) -> Array:
        """Propose designs (count, variables) in the unit cube."""

    def tell(self, points: Points) -> None:
        """Receive one row for each proposed design, in order.

        `points.X` is what was really evaluated, after rounding and repair. A repeated design has
        its earlier outcome and costs nothing. A design that failed, that could not be repaired or
        that the budget did not reach has NaN. The arrays must not be written to.
        """

    @property
    def population(self) -> Array:
        """The evaluated designs that the solver would give as its answer now."""


SolverFactory = Callable[..., Solver]
Steps = Generator[Array, Points]


@dataclass(frozen=True)
class Scope:
    """The sizes that a solver is for, as inclusive ranges. It is measured and advised only there."""

    variables: tuple[float, float] = (1, inf)
    objectives: tuple[float, float] = (1, inf)
    budget: tuple[float, float] = (1, inf)

    def covers(self, variables: int, objectives: int, budget: int) -> bool:
        sizes = ((variables, self.variables), (objectives, self.objectives), (budget, self.budget))
        return all(low <= size <= high for size, (low, high) in sizes)


@dataclass
class Algorithm:
    """A solver written top to bottom as one generator: `children = yield designs`.

    Subclasses are dataclasses whose further fields are the solver's options.
    """

    task: Task
    scope: ClassVar[Scope] = Scope()
    meets_equalities: ClassVar[bool] = False  # if not, the run steers proposals onto the equalities

    def __post_init__(self) -> None:
        self._steps = self.steps()
        self._next = next(self._steps)

    def steps(self) -> Steps:
        """Yield designs and receive their points, for ever. One more is drawn after the last `tell`."""
        raise NotImplementedError

    @property
    def population(self) -> Array:
        raise NotImplementedError

    def ask(self) -> Array:
        return self._next

    def tell(self, points: Points) -> None:
        self._next = self._steps.send(points)
