"""NSGA-II and MOEA/D with stochastic ranking (after Runarsson and Yao 2000; Jan and Khanum 2013).

Reconstructions of two variants that Alsouly, Kirley and Muñoz describe only in outline.
"""

from dataclasses import dataclass

import numpy as np

from advisor.core.solver import Scope
from advisor.solvers.blocks import options
from advisor.solvers.blocks.decomposition import Decomposition, Rule
from advisor.solvers.blocks.members import FREE, Members
from advisor.solvers.blocks.ranking import crowded_key
from advisor.solvers.blocks.variation import stochastic_sort
from advisor.solvers.nsga2 import Nsga2


@dataclass
class StochasticNsga2(Nsga2):
    """A bubble sort in which, with `probability`, a comparison ignores the constraints."""

    probability: float = options.number(0.45, 0, 1)
    scope = Scope(budget=(100, np.inf))
    archives = True

    def select(self, union: Members) -> Members:
        key, order = crowded_key(union.F, union.excess(FREE)), self.rng.permutation(union.size)
        stochastic_sort(order, key, union.cv, float(self.probability), self.vary.seed())
        return union.take(order[: self.size], np.arange(self.size, dtype=float))


@dataclass
class StochasticMoead(Decomposition):
    """With `probability`, the comparison of a child with a member ignores the constraints."""

    probability: float = options.number(0.05, 0, 1)
    archives = True

    def rule(self) -> Rule:
        return Rule(blind=self.rng.random(2 * self.neighbours.size) < self.probability)
