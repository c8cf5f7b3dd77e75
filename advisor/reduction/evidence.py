"""What the evaluations say about a merge, judged on all objectives."""

from collections import deque
from typing import NamedTuple

import numpy as np

from advisor.core.points import Array, Points, nondominated
from advisor.featurizers.redundancy import AGREEMENT
from advisor.featurizers.statistics import spearman, thinned
from advisor.reduction.dominance import shortfall
from advisor.reduction.grouping import LEAST_FRONT, MOST_GROUPS, Grouping, balanced, in_step, spread

LOSS = 0.02  # the share of an objective's range that a merge into two groups may give up
MOST_LOSS = 0.25
MIXING = 0.001  # enough to remove designs whose lead is round-off
PROGRESS = 0.8  # the factor by which a measure must shrink to count as better
RECENT, MOST_CARRIED = 2500, 500  # witnesses: the latest evaluations, and designs of the last front


class Verdict(NamedTuple):
    """Both measures are needed: agreement misses small conflicts, and loss misses those along flat fronts.

    loss: the most that a known design gains, in any objective, on the front of the merged objectives.
    agreement: the lowest rank correlation between two members of a group on that front.
    """

    loss: float
    tolerance: float
    agreement: float

    def holds(self, agreement: float = AGREEMENT, slack: float = 1.0) -> bool:
        return self.loss <= slack * self.tolerance and self.agreement >= agreement

    def improves_on(self, earlier: Verdict) -> bool:
        """Whether a measure that failed has come clearly closer to holding."""
        less_loss = self.loss < PROGRESS * earlier.loss
        more_agreement = 1 - self.agreement < PROGRESS * (1 - earlier.agreement)
        return less_loss or (more_agreement and earlier.agreement < AGREEMENT)


class Witnesses:
    """The latest evaluations, and those earlier ones that could speak against a merge."""

    def __init__(self, history: Points) -> None:
        self._batches = deque([history.take(slice(-RECENT, None))])
        self._count = self._batches[0].size
        self._recent: Array | None = None
        self._kept = self._front = history.F[:0]
        self._unit = np.ones(history.F.shape[1])

    def add(self, points: Points) -> None:
        self._batches.append(points)
        self._count, self._recent = self._count + points.size, None
        while self._count - self._batches[0].size >= RECENT:
            self._count -= self._batches.popleft().size

    def keep(self, F: Array) -> None:
        self._kept = np.concatenate([self._kept, F])

    def latest(self) -> Points:
        return Points.join(*self._batches)

    def recent(self) -> Array:
        """The objectives of the latest feasible evaluations."""
        if self._recent is None:
            _, F, G = zip(*self._batches, strict=True)
            outcomes = Points(np.empty(0), np.concatenate(F), np.concatenate(G))
            self._recent = outcomes.F[outcomes.feasible]
        return self._recent

    def judge(self, grouping: Grouping, weights: Array, population: Array, settled: bool) -> Verdict:
        """`population` holds the objectives of the solver's feasible designs.

        For a `settled` merge it is enough that the front of the last check still covers all that is new.
        """
        new = np.concatenate([population, self.recent()])
        if len(new) < LEAST_FRONT:
            return Verdict(np.inf, LOSS, -1.0)
        if _exact(grouping, new[-LEAST_FRONT:]) and _exact(grouping, np.concatenate([new, self._kept])):
            return Verdict(0.0, LOSS, 1.0)
        if grouping.size <= MOST_GROUPS:
            # Gaps between a front's points grow with its dimension, and count as loss.
            tolerance = min(LOSS * (grouping.size - 1) ** 2, MOST_LOSS)
            if not settled or (loss := self._loss(new, tolerance)) > tolerance:
                carried = self._front[thinned(len(self._front), MOST_CARRIED)]
                known = np.concatenate([new, self._kept, carried])
                best = nondominated(known @ weights)
                self._front, self._unit = known[best], spread(known[best])
                loss = self._loss(known[~best], tolerance)
            if loss < np.inf:
                return Verdict(loss, tolerance, _agreement(grouping, weights, population, self._front))
        if len(population) < 2:
            return Verdict(np.inf, LOSS, -1.0)
        disorder = _disorder(grouping, weights, np.concatenate([new, self._kept]), spread(population))
        return Verdict(disorder, LOSS, _agreement(grouping, weights, population, new))

    def _loss(self, witnesses: Array, floor: float) -> float:
        """Infinite where the front is too small to tell."""
        if len(self._front) < LEAST_FRONT:
            return np.inf
        loss, culprit = shortfall(self._front / self._unit, witnesses / self._unit, floor)
        if loss > floor:
            self.keep(witnesses[culprit : culprit + 1])
        return loss


def _exact(grouping: Grouping, F: Array) -> bool:
    """Whether merging changes no comparison between these designs."""
    return all(in_step(F[:, members]) for members in grouping.groups if len(members) > 1)


def _disorder(grouping: Grouping, weights: Array, F: Array, unit: Array) -> float:
    """A bound on the loss that needs no front: the most that a member falls while its group rises."""
    worst = 0.0
    for members, values in zip(grouping.groups, (F @ weights).T, strict=True):
        if len(members) > 1:
            ordered = F[np.ix_(values.argsort(), members)]
            worst = max(worst, ((np.maximum.accumulate(ordered) - ordered) / unit[members]).max())
    return worst


def _agreement(grouping: Grouping, weights: Array, population: Array, others: Array) -> float:
    """Over the population's front, which is spread evenly; over `others` where that is too small."""
    rows = population[balanced(population @ weights, MIXING)] if len(population) else population
    if len(rows) < LEAST_FRONT:
        rows = others[thinned(len(others), 4 * LEAST_FRONT)]
    members = grouping.members
    return float(spearman(rows)[members @ members.T - np.eye(len(members)) > 0].min())
