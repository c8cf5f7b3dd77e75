"""NSGA-II and MOEA/D with a shrinking tolerance (after Fan et al. 2019).

Reconstructions of two variants that Alsouly, Kirley and Muñoz describe only in outline.
"""

from dataclasses import dataclass

from advisor.core.solver import Scope
from advisor.solvers.blocks.decomposition import Decomposition, Rule
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.blocks.schedules import Epsilon
from advisor.solvers.nsga2 import Nsga2


@dataclass
class EpsilonNsga2(Nsga2):
    """Designs within the tolerance count as feasible."""

    scope = Scope(budget=(100, float("inf")))
    archives = True

    def prepare(self) -> None:
        self.epsilon = Epsilon(self, self.initial_violation)

    def select(self, union: Members) -> Members:
        return union.best(by_crowding, self.size, self.epsilon.update(self.members))


@dataclass
class EpsilonMoead(Decomposition):
    """Between two designs within the tolerance, the scalar value decides."""

    archives = True

    def prepare(self) -> None:
        self.epsilon = Epsilon(self, self.initial_violation)

    def rule(self) -> Rule:
        return Rule(self.epsilon.update(self.members))
