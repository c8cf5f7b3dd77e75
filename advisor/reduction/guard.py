"""Search on merged objectives, after the iterative framework of Saxena et al. (2013), but guarded.

Their framework drops objectives for good. Here a proposal only starts a trial, in which the solver sees
each group as one objective. The trial ends in a confirmed merge, or is undone while budget remains.
"""

from collections.abc import Generator
from dataclasses import dataclass, replace
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from advisor.core.points import Array, Points
from advisor.core.solver import Algorithm, Solver, SolverFactory, Steps
from advisor.featurizers.statistics import thinned
from advisor.reduction.evidence import RECENT, Verdict, Witnesses
from advisor.reduction.grouping import Grouping, merged, proposals

LEAST_BUDGET = 1000
PERIODS, LEAST_PERIOD = 15, 250  # the budget is cut into periods, with a check after each
RESERVE = 0.4  # the share of the budget that is left, at the least, when a trial is undone
LEAST_SAMPLE, MOST_SAMPLE = 200, 400
PROPOSED_FROM = 600  # latest evaluations
MOST_REJECTED = 3
HOPELESS = 0.5  # a loss that, unless it is falling, ends a trial at once
STRIKES = 2  # checks in a row that bring no progress in a trial, or that fail after it
NEARLY_AGREE, STILL_AGREE = 0.9, 0.98  # agreement that keeps a trial, and a confirmed merge, going


class Search(NamedTuple):
    """A solver at work on a grouping; `weights` is None where nothing is merged."""

    grouping: Grouping
    weights: Array | None
    solver: Solver


@dataclass
class Guarded(Algorithm):
    """Any solver, on as few objectives as the evaluations confirm. It is told and returns all of them.

    `groups` lists the objectives that are confirmed as one, and `notes` what the user should know.
    """

    solver: SolverFactory

    def __post_init__(self) -> None:
        task = self.task
        self.notes: list[str] = []
        self._search = Search(Grouping.of(np.arange(task.objectives)), None, self.solver(task))
        self._separate = self._confirmed = self._search.grouping
        self._unmerged = task.history.take(slice(0))  # the last population on all objectives
        self._rejected: list[Grouping] = []
        self._witnesses = Witnesses(task.history)
        self._strikes = 0
        self._period = max(task.budget // PERIODS, LEAST_PERIOD, 4 * task.batch)
        super().__post_init__()

    @property
    def groups(self) -> list[list[int]]:
        return self._confirmed.groups

    @property
    def population(self) -> Array:
        return self._search.solver.population

    def steps(self) -> Steps:
        if self.task.budget < LEAST_BUDGET or self.task.objectives < 3:
            yield from self._run(self._search, inf)
        sample = yield from self._sample()
        while True:
            if grouping := self._proposal(sample):
                yield from self._trial(grouping)
                if grouping not in self._rejected:
                    continue
            if self._can_try():
                self._witnesses.keep(self._best())
            yield from self._watch()

    def _step(self, search: Search) -> Generator[Array, Points, Points]:
        points = yield search.solver.ask()
        self._witnesses.add(points)
        search.solver.tell(points if search.weights is None else merged(points, search.weights))
        return points

    def _run(self, search: Search, evaluations: float) -> Steps:
        """Ends with the budget at the latest, so that the last evaluations are checked too."""
        until = max(self.task.left() - evaluations, 0) if evaluations < inf else -inf
        yield from self._step(search)
        while self.task.left() > until:
            yield from self._step(search)

    def _sample(self) -> Generator[Array, Points, Array]:
        """The objectives of the run's first designs, which are spread over the whole box."""
        first = self.task.history.take(np.flatnonzero(self.task.history.valid)[:MOST_SAMPLE])
        while first.size < LEAST_SAMPLE:
            points = yield from self._step(self._search)
            first = first.join(points.take(points.valid))
        first = first.take(slice(MOST_SAMPLE))
        self._witnesses.keep(first.F[first.feasible])
        return first.F

    def _members(self) -> Points:
        """The solver's population, or the latest evaluations where it has none."""
        points = self.task.recall(self.population)
        if not points.valid.any():
            points = self._witnesses.latest().take(slice(-LEAST_SAMPLE, None))
        return points.take(points.valid)

    def _best(self) -> Array:
        members = self._members()
        return members.F[members.feasible]

    def _can_try(self) -> bool:
        """Whether a period and a challenge still fit before the reserve."""
        return self.task.left() - 1.5 * self._period >= RESERVE * self.task.budget

    def _proposal(self, sample: Array) -> Grouping | None:
        current = self._confirmed
        if current.size < 3 or len(self._rejected) >= MOST_REJECTED or not self._can_try():
            return None
        for grouping in proposals(current, sample, self._witnesses.recent()[-PROPOSED_FROM:]):
            if 2 <= grouping.size < current.size and not any(map(grouping.contains, self._rejected)):
                return grouping
        return None

    def _started(self, grouping: Grouping, designs: Points) -> Search:
        """A new solver that goes on from `designs`. It keeps the whole run's budget, and so its size."""
        task, latest = self.task, self._witnesses.latest()
        short = task.history.size + task.budget - task.left() <= RECENT  # and so a model may want it all
        task = replace(task, history=latest if short else designs)
        if not grouping.merges:
            return Search(grouping, None, self.solver(task))
        weights = grouping.weights(np.concatenate([designs.F, latest.F[latest.valid][-MOST_SAMPLE:]]))
        task = replace(
            task, history=merged(task.history, weights), recall=lambda X: merged(self.task.recall(X), weights)
        )
        return Search(grouping, weights, self.solver(task))

    def _judge(self, settled: bool = False) -> Verdict:
        grouping, weights, _ = self._search
        assert weights is not None
        return self._witnesses.judge(grouping, weights, self._best(), settled)

    def _trial(self, grouping: Grouping) -> Steps:
        saved = self._members()
        if not self._confirmed.merges:
            self._unmerged = saved
        self._witnesses.keep(saved.F[saved.feasible])
        self._search = self._started(grouping, saved)
        strikes, earlier = 0, None
        while strikes < STRIKES and self._can_try():
            yield from self._run(self._search, self._period)
            if (verdict := self._judge()).holds():
                yield from self._challenge()
                if (verdict := self._judge()).holds():
                    self._confirmed = grouping
                    return
            self._witnesses.keep(self._best())
            hopeful = earlier is None or verdict.improves_on(earlier) or verdict.holds(NEARLY_AGREE, 2.0)
            strikes = 0 if hopeful else strikes + 1 + (verdict.loss > HOPELESS)
            earlier = verdict
        self._rejected.append(grouping)
        self._resume(saved)

    def _challenge(self) -> Steps:
        """Look for designs that the merge gives up: by long jumps from its front, then on all objectives."""
        task, members = self.task, self._members()
        count = max(self._period // 6, task.batch)
        X = members.X[task.rng.integers(members.size, size=count)]
        axes = np.resize(task.rng.permutation(task.space.size), count)
        X[np.arange(count), axes] = task.rng.random(count)
        self._witnesses.add((yield task.space.snap(X)))
        yield from self._run(self._started(self._separate, members), self._period // 3)

    def _watch(self) -> Steps:
        """Search for a period. A confirmed merge stays under watch, down to the last evaluation."""
        checks = ceil(self._period / RECENT)
        for _ in range(checks):
            yield from self._run(self._search, self._period / checks)
            if self._search.grouping.merges:
                verdict = self._judge(settled=not self._strikes)
                self._strikes = 0 if verdict.holds(STILL_AGREE) else self._strikes + 1
                if self._strikes >= (STRIKES if self.task.left() else 1):
                    self._revoke()

    def _revoke(self) -> None:
        self._rejected.append(self._confirmed)
        self._confirmed, self._strikes = self._separate, 0
        if self.task.left() < RESERVE * self.task.budget:
            self.notes = [
                "Objectives that had been merged were found to conflict late in the run, so the front may "
                "be incomplete; more budget would fill it in."
            ]
        if self.task.left():
            self._resume(self._unmerged)

    def _resume(self, saved: Points) -> None:
        """Go back to what is confirmed, from designs of before the merge, for their spread, and of after."""
        both = (saved, self._members())
        halves = (points.take(thinned(points.size, (points.size + 1) // 2)) for points in both)
        self._search = self._started(self._confirmed, Points.join(*halves))
