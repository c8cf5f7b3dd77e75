"""Tolerances for constraint violation that tighten during a run."""

from dataclasses import dataclass

from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import Members

MOSTLY_FEASIBLE = 0.95
LEAST_SIGMA, TOTAL_SHRINK = 0.01, 1e-9


@dataclass
class Epsilon:
    """The improved epsilon schedule (Fan et al. 2019): it shrinks while the population is infeasible,
    springs back to a falling ceiling when it is not, and is 0 from `end` of the budget on."""

    solver: Evolution
    ceiling: float
    shrink: float = 0.95
    end: float = 0.9

    def __post_init__(self) -> None:
        self.value = self.ceiling

    def update(self, members: Members) -> float:
        progress = self.solver.task.progress
        if progress >= self.end:
            self.value = 0.0
        elif members.feasible_share < MOSTLY_FEASIBLE:
            self.value *= self.shrink**self.solver.pace
        else:
            self.value = self.ceiling * (1 - progress / self.end) ** 2
        return self.value


class Penalty:
    """Zhu, Zhang and Lin 2020: beyond `epsilon`, objectives weigh `sigma` and violation the rest.

    sigma is the feasible share, and epsilon shrinks by it each generation. Its floor rises with the
    budget spent, so that epsilon shrinks by `TOTAL_SHRINK` at least, mostly late.
    """

    def __init__(self, solver: Evolution) -> None:
        self._solver = solver
        self.epsilon = solver.initial_violation * solver.task.history.G.shape[1]
        self.update(solver.members)

    def update(self, members: Members) -> None:
        solver = self._solver
        floor = 1 - TOTAL_SHRINK ** (3 * solver.task.progress**2 / solver.generations)
        self.sigma = max(floor, LEAST_SIGMA, members.feasible_share)

    def tighten(self) -> None:
        self.epsilon *= 1 - self.sigma
