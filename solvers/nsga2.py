"""NSGA-II (Deb, Pratap, Agarwal and Meyarivan 2002)."""

from dataclasses import dataclass

from advisor.core.solver import Steps
from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import by_crowding


@dataclass
class Nsga2(Evolution):
    """Parents and children compete by feasibility, then Pareto front, then crowding distance."""

    def steps(self) -> Steps:
        pool = yield from self.start(self.size)
        self.prepare()
        self.members = self.select(pool)
        while True:
            yield from self.generation()

    def prepare(self) -> None:
        """Set up what `select` needs from the first population."""

    def generation(self) -> Steps:
        children = yield from self.evaluate(self.breed(self.members, self.size))
        self.members = self.select(self.members.join(children))

    def select(self, union: Members) -> Members:
        return union.best(by_crowding, self.size)
