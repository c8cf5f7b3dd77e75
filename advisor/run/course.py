"""The one loop from probe to result. It yields batches, and whoever drives it evaluates them."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from numbers import Integral
from secrets import randbelow
from typing import Any

import numpy as np

from advisor.core import limits
from advisor.core.errors import AdvisorError
from advisor.core.points import Indices
from advisor.core.problem import Problem
from advisor.core.solver import Solver, Task
from advisor.core.variables import is_number
from advisor.reduction import Guarded
from advisor.run.keeper import Keeper, Store
from advisor.run.ledger import Calls, Diverged, Ledger
from advisor.run.plan import Plan
from advisor.run.probe import admissible_sample, probe
from advisor.run.seen import Seen
from advisor.run.segments import Known, Segment
from advisor.run.unseen import unseen_designs

Summary = dict[str, Any]
STAGES = ("start", "probe", "solve")


class Course:
    """A run, from its journal or from `past` on. Close it to release the journal."""

    def __init__(
        self,
        problem: Problem,
        budget: int,
        *,
        seed: int | None = None,
        batch: int = 1,
        known: Known | None = None,
        store: Store = False,
        past: list[Segment] | None = None,
    ) -> None:
        budget, batch = whole(budget, "budget", 0), whole(batch, "batch", 1)
        limits.check(budget, limits.BUDGET, "The budget", "evaluations")
        seed = None if seed is None else whole(seed, "seed", 0)
        nothing = np.empty((0, len(problem.variables)))
        self.known = known or Known(nothing, [], nothing, [])
        self.ledger = Ledger(problem, budget, batch, self.known, Keeper(problem, store))
        self.solver: Solver | None = None
        stored = self.ledger.keeper.open()
        if past and not stored and (journal := self.ledger.keeper.journal):
            journal.write_all(past)
        past = stored or past or []
        self.resumed = sum(len(call.X) for segment in stored for call in segment.calls) if budget else 0
        self.seed: int = seed if seed is not None else past[-1].settings["seed"] if past else randbelow(2**31)
        self.ledger.restore(self.known, past)
        if not budget:  # a look at a journal leaves it as it is
            self.ledger.keeper.close()

    def __enter__(self) -> Course:
        return self

    def __exit__(self, *_: object) -> None:
        self.ledger.keeper.close()

    @property
    def problem(self) -> Problem:
        return self.ledger.record.problem

    def latest(self, stage: str) -> Segment | None:
        """The last segment of this stage that reached its end."""
        ended = (s for s in reversed(self.ledger.segments) if s.settings["stage"] == stage and s.summary)
        return next(ended, None)

    def start(self) -> Calls[None]:
        """Evaluate the user's starting designs, and learn the outputs of a function on arrays."""
        if self.ledger.left() and (len(self._new_starts()) or not self.problem.objectives):
            yield from self._segment("start", {}, self._start)
        if not self.problem.objectives:
            errors = [outcome.error for _, outcome in self.ledger.record.outcomes] or ["the budget is 0"]
            raise AdvisorError(
                f"No call of the function succeeded, so its outputs are unknown: {errors[-1]}."
            )

    def probe(self) -> Calls[dict[str, float]]:
        """The features, measured once in a run."""
        earlier = self.latest("probe")
        summary = earlier.summary if earlier else (yield from self._segment("probe", {}, self._probe))
        return (summary or {})["features"]

    def solve(self, plan: Plan) -> Calls[None]:
        """Spend what is left of the budget."""
        if self.ledger.left():
            yield from self._segment("solve", plan.settings(), lambda rng: self._solve(plan, rng))
        self.ledger.abandon()

    def population(self) -> Indices:
        """The rows that the solver holds, or held at its end."""
        if self.solver is not None:
            rows = self.ledger.record.seen.find(self.ledger.space.snap(self.solver.population))
        else:
            rows = np.array(self._ending().get("population", []), dtype=np.int64) + self.ledger.given
        return rows[(rows >= 0) & (rows < self.ledger.record.size)]

    def groups(self) -> list[list[int]]:
        """Objectives that were confirmed as one."""
        singles = [[m] for m in range(len(self.problem.objectives))]
        groups = (
            self.solver.groups if isinstance(self.solver, Guarded) else self._ending().get("groups", singles)
        )
        return [[int(m) for m in group] for group in groups]

    def _ending(self) -> Summary:
        ended = self.latest("solve") if self.solver is None else None
        return (ended and ended.summary) or {}

    def _segment(
        self, stage: str, settings: Summary, steps: Callable[[np.random.Generator], Calls[Summary]]
    ) -> Calls[Summary]:
        ledger = self.ledger
        settings = {"stage": stage, **settings, "seed": self.seed, "budget": ledger.budget}
        settings |= {"batch": ledger.batch, "version": _version()}
        while True:
            ledger.begin(settings)
            rng = np.random.default_rng([self.seed, STAGES.index(stage), ledger.record.size])
            try:
                summary = yield from steps(rng)
            except Diverged:
                ledger.end({})
            else:
                ledger.end(summary)
                return summary

    def _new_starts(self) -> Indices:
        X = self.problem.box.encode(self.known.starts)
        if not len(X):
            return np.zeros(0, dtype=np.int64)
        distinct = np.unique(Seen(X.shape[1], len(X)).enter(X, len(X)), return_index=True)[1]
        return distinct[self.ledger.record.seen.find(X[distinct]) < 0]

    def _start(self, rng: np.random.Generator) -> Calls[Summary]:
        ledger, designs = self.ledger, self.known.starts[self._new_starts()]
        yield from ledger.evaluate(self.problem.box.encode(designs), designs)
        while not self.problem.objectives and ledger.left() and ledger.spent < ledger.space.designs:
            yield from ledger.evaluate(admissible_sample(ledger, 1, rng))
        return {}

    def _probe(self, rng: np.random.Generator) -> Calls[Summary]:
        return {"features": (yield from probe(self.ledger, rng))}

    def _solve(self, plan: Plan, rng: np.random.Generator) -> Calls[Summary]:
        ledger, record = self.ledger, self.ledger.record
        if not (left := ledger.left()):
            return {}
        solver = self.solver = plan.build(
            Task(
                space=ledger.space,
                history=record.history(),
                equalities=self.problem.equalities,
                budget=left,
                batch=ledger.batch,
                rng=rng,
                left=ledger.left,
                repair=ledger.repair,
                recall=record.recall,
                input_excess=ledger.repair.excess if ledger.repair else None,
            )
        )
        while left:
            X = solver.ask()
            points = yield from ledger.evaluate(X)
            if ledger.left() == left:
                fresh = unseen_designs(ledger, points.X, rng)
                points = yield from ledger.evaluate(np.concatenate([fresh, X[len(fresh) :]]))
            solver.tell(points)
            if left == (left := ledger.left()):
                break
        return {"population": (self.population() - ledger.given).tolist(), "groups": self.groups()}


def whole(value: Any, name: str, least: int) -> int:
    if not (
        is_number(value) and (isinstance(value, Integral) or float(value).is_integer()) and value >= least
    ):
        raise AdvisorError(f"{name} must be a whole number from {least}, not {value!r}.")
    return int(value)


@cache
def _version() -> str:
    try:
        return version("cmop-advisor")
    except PackageNotFoundError:  # run from a checkout
        return "unknown"
