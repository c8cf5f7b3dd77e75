"""The MOEA/D loop (Zhang and Li 2007; Li and Zhang 2009), a batch of subproblems at a time."""

from dataclasses import dataclass
from math import ceil
from typing import ClassVar, NamedTuple

import numpy as np

from advisor.core.points import Array, Indices, Mask
from advisor.core.solver import Scope, Steps
from advisor.solvers.blocks import kernel, options
from advisor.solvers.blocks.directions import Frame, unit, weights
from advisor.solvers.blocks.evolution import Evaluation, Evolution
from advisor.solvers.blocks.members import Members
from advisor.solvers.blocks.ranking import by_crowding
from advisor.solvers.blocks.variation import shuffled_pools

LOCALITY = 0.9  # how often a child comes from, and competes in, its own neighbourhood
PBI_PENALTY = 5.0


class Rule(NamedTuple):
    """When a child replaces a member. A failed child never does, and any other replaces a failed member.

    Without a `price`, the smaller violation wins, but the scalar value decides between equal violations,
    between two within `epsilon`, and wherever `blind` says so, whose entries the comparisons use in turn.
    With one, the smaller value wins, and unless both are within `epsilon` each pays for its violation.
    """

    epsilon: float = 0.0
    price: float = -1.0
    blind: Mask = np.zeros(1, dtype=bool)


@dataclass
class Decomposition(Evolution):
    """Member i is the best design so far for weight i. Subclasses say by which `rule`."""

    scalarization: str = options.one_of("tchebycheff", "inverse-tchebycheff", "pbi")
    scope = Scope(objectives=(2, np.inf), budget=(100, np.inf))
    neighbourhood: ClassVar[float] = 0.1  # as a share of the population
    replacements: ClassVar[int | None] = None  # by one child; None is one per hundred members

    def steps(self) -> Steps:
        W = weights(self.size, self.task.objectives)
        self.size = len(W)
        closeness = W @ W.T - 0.5 * (W * W).sum(axis=1)
        nearest = (-closeness.round(12)).argsort(kind="stable")
        self.neighbours = nearest[:, : max(ceil(self.size * self.neighbourhood), 4)].copy()
        self.weights = {"tchebycheff": W, "inverse-tchebycheff": 1 / W, "pbi": unit(W)}[self.scalarization]
        pool = yield from self.start(self.size)
        self.frame = Frame(pool.F)
        self.members = self._seated(pool.best(by_crowding, self.size))
        self.prepare()
        while True:
            yield from self.generation()

    def prepare(self) -> None:
        """Set up what `rule` needs from the first population."""

    def rule(self) -> Rule:
        """Called once for each batch of children."""
        return Rule()

    def generation(self) -> Steps:
        self.frame.fit(self.members.F)
        children = yield from self.offspring(np.arange(max(self.size, self.task.batch)) % self.size)
        self.members, _ = self.replace(self.members, children, self.pools, self.rule())

    def offspring(self, subproblems: Indices) -> Evaluation:
        """One child per subproblem. Sets `pools`: for each, whom it comes from and competes with."""
        self.subproblems = subproblems
        self.pools = shuffled_pools(self.neighbours, subproblems, LOCALITY, self.vary.seed())
        children = yield from self.evaluate(self.breed(self.members, len(subproblems)))
        self.frame.see(children.F)
        return children

    def breed(self, parents: Members, count: int) -> Array:
        return self.vary.cross(parents.X, self.pools[:, :2].flatten(), count)

    def values(self, members: Members) -> Array:
        """Each member's scalar value on its own weight."""
        return _values(self.frame(members.F), self.weights, self.scalarization == "pbi")

    def replace(
        self, members: Members, children: Members, pools: Indices, rule: Rule
    ) -> tuple[Members, Array]:
        """Each child in turn replaces the first members of its pool that it beats.

        Also gives each subproblem's latest relative gain, or NaN.
        """
        union, pbi = members.join(children), self.scalarization == "pbi"
        Z, gains = self.frame(union.F), np.full(self.size, np.nan)
        limit = self.replacements or ceil(self.size / 100)
        seats = _replace(Z, union.cv, self.weights, pbi, pools, limit, *rule, gains)
        return union.take(seats), gains

    def _seated(self, members: Members) -> Members:
        """Give each subproblem a member of its own that suits it, so that a warm start is not scrambled."""
        Z, free = unit(self.frame(members.F)), np.ones(self.size, dtype=bool)
        directions = unit(self.weights if self.scalarization == "pbi" else 1 / self.weights)
        seats = np.empty(self.size, np.int64)
        for i in self.rng.permutation(self.size):
            seats[i] = np.where(free, Z @ directions[i], -np.inf).argmax()
            free[seats[i]] = False
        return members.take(seats, members.cv[seats])


@kernel
def _value(Z: Array, i: int, W: Array, j: int, pbi: bool) -> float:
    largest = along = across = 0.0
    for m in range(Z.shape[1]):
        term = Z[i, m] * W[j, m]
        largest, along = term if term > largest else largest, along + term
    if not pbi:
        return largest
    for m in range(Z.shape[1]):
        across += (Z[i, m] - along * W[j, m]) ** 2
    return along + PBI_PENALTY * np.sqrt(across)


@kernel
def _values(Z: Array, W: Array, pbi: bool) -> Array:
    values = np.empty(len(W), np.float64)
    for i in range(len(W)):
        values[i] = _value(Z, i, W, i, pbi)
    return values


@kernel
def _replace(
    Z: Array,
    CV: Array,
    W: Array,
    pbi: bool,
    pools: Indices,
    limit: int,
    epsilon: float,
    price: float,
    blind: Mask,
    gains: Array,
) -> Indices:
    """Rows are the members and then the children. Gives the row that holds each seat in the end."""
    values, seats, turn = _values(Z, W, pbi), np.empty(len(W), np.int64), 0
    for j in range(len(W)):
        seats[j] = j
    for child in range(len(pools)):
        row, wins = len(W) + child, 0
        for place in range(pools.shape[1] if CV[row] < np.inf else 0):
            j = pools[child, place]
            if j < 0 or wins == limit:
                break
            value, mine, theirs = _value(Z, row, W, j, pbi), CV[row], CV[seats[j]]
            new, old, within = value, values[j], mine <= epsilon and theirs <= epsilon
            turn = turn + 1 if turn + 1 < len(blind) else 0
            if price >= 0.0:
                if not within:
                    new, old = new + price * mine, old + price * theirs
                better = new < old
            elif blind[turn]:
                better = new <= old
            else:
                better = new <= old if within or mine == theirs else mine < theirs
            if better or theirs == np.inf:
                seats[j], values[j], wins = row, value, wins + 1
                gains[j] = 1.0 - new / old if 0.0 < old < np.inf else 1.0
    return seats
