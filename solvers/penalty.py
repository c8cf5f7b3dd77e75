"""NSGA-II and MOEA/D with a tolerance and a penalty beyond it (after Zhu, Zhang and Lin 2020).

Reconstructions of two variants that Alsouly, Kirley and Muñoz describe only in outline.
"""

from dataclasses import dataclass

import numpy as np

from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks.decomposition import Decomposition, Rule
from advisor.solvers.blocks.directions import normalised
from advisor.solvers.blocks.members import FREE, Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.blocks.schedules import Penalty
from advisor.solvers.nsga2 import Nsga2


@dataclass
class PenaltyNsga2(Nsga2):
    """Each objective pays for violation beyond the tolerance, in proportion to its spread."""

    scope = Scope(budget=(100, np.inf))
    archives = True

    def prepare(self) -> None:
        self.penalty = Penalty(self)

    def select(self, union: Members) -> Members:
        sigma, Z = self.penalty.sigma, normalised(union.F)
        fine = np.where(union.cv < np.inf, union.excess(self.penalty.epsilon), 0.0)
        penalised = sigma * Z + (1 - sigma) * fine[:, None] * np.maximum(Z.mean(axis=0), 1e-9)
        survivors = union.take(*by_crowding(penalised, union.excess(FREE), self.size))
        self.penalty.update(survivors)
        self.penalty.tighten()
        return survivors


@dataclass
class PenaltyMoead(Decomposition):
    """The scalar value pays for violation beyond the tolerance, in proportion to the mean value."""

    archives = True

    def prepare(self) -> None:
        self.penalty = Penalty(self)

    def generation(self) -> Steps:
        yield from super().generation()
        self.penalty.update(self.members)
        self.penalty.tighten()

    def rule(self) -> Rule:
        return Rule(self.penalty.epsilon, self.price(self.penalty.sigma))

    def price(self, sigma: float) -> float:
        """What a unit of violation adds to the scalar value."""
        mean = float(self.values(self.members).mean())
        return (1 - sigma) / sigma * mean
