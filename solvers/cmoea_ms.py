"""CMOEA-MS: two stages that weigh objectives against constraints (Tian et al. 2022)."""

from dataclasses import dataclass

import numpy as np

from advisor.core.solver import Scope
from advisor.solvers.blocks.directions import normalised
from advisor.solvers.blocks.members import FREE, Members
from advisor.solvers.blocks.strength import by_strength, density
from advisor.solvers.nsga2 import Nsga2


@dataclass
class CmoeaMs(Nsga2):
    """While most designs are infeasible, quality and violation are two objectives; then feasibility leads."""

    scope = Scope(objectives=(2, np.inf), budget=(100, np.inf))

    def select(self, union: Members) -> Members:
        if union.feasible_share > 0.5 and self.task.progress >= 0.1:
            return union.take(*by_strength(union.F, union.cv, self.size, angles=True))
        quality = density(normalised(union.F), np.arange(union.size), shifted=True)
        pair = np.column_stack([quality, np.minimum(union.cv, union.largest_violation)])
        return union.take(*by_strength(pair, union.excess(FREE), self.size, spread=union.F, angles=True))
