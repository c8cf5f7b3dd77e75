"""A user's request, checked, and the steps that fulfil it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from advisor.core.errors import AdvisorError
from advisor.core.from_pymoo import as_problem
from advisor.core.problem import Problem
from advisor.run.course import Course, whole
from advisor.run.keeper import Store
from advisor.run.ledger import Calls
from advisor.run.plan import Plan
from advisor.run.segments import Known, Segment
lazy from advisor.api.advice import Advice, load_model
lazy from advisor.api.data import read_data


@dataclass
class Job:
    """Everything but who evaluates. An `Advice` keeps its job, so that solving goes on from the probe."""

    problem: Problem
    budget: int
    seed: int | None
    batch: int | None
    known: Known | None
    store: Store
    model: str | Path | None
    past: list[Segment] | None = None
    journal: Path | None = None  # the one that a slow probe started by itself; the first solve continues it

    @classmethod
    def of(
        cls, given: Any, budget: Any, seed: int | None, data: Any, batch: int | None, store: Store, model: Any
    ) -> Job:
        """`given` is a problem in any form, or an Advice, whose job the other arguments amend."""
        earlier: Job | None = getattr(given, "_job", None)
        problem, known = (earlier.problem, earlier.known) if earlier else (as_problem(given), None)
        if data is not None:
            problem, known = read_data(problem, data)
        if budget is None and earlier is None:
            raise AdvisorError("Give a budget: the number of evaluations that you can afford.")
        if budget is not None:
            budget = whole(budget, "budget", 0 if known or store else 1)
        job = cls(problem, budget, seed, batch, known, store, model)
        if earlier is not None:
            job.past = earlier.past
            for name in ("budget", "seed", "batch", "store", "model"):
                if getattr(job, name) is None:
                    setattr(job, name, getattr(earlier, name))
            if job.store is None:
                job.store, earlier.journal = earlier.journal, None
        return job

    def open(self, workers: int = 1) -> Course:
        batch = workers if self.batch is None else self.batch
        return Course(
            self.problem,
            self.budget,
            seed=self.seed,
            batch=batch,
            known=self.known,
            store=self.store,
            past=self.past,
        )

    def advise(self, course: Course) -> Calls[Advice]:
        model = load_model(self.model)
        yield from course.start()
        features = yield from course.probe()
        return Advice(self, course, features, model)

    def solve(self, course: Course, plan: Plan, advised: list[Advice]) -> Calls[None]:
        """The advice, where there is any, is put in `advised` as soon as it is known."""
        if plan.solver is None and (course.ledger.budget or course.latest("probe")):
            advised.append((yield from self.advise(course)))
            plan = plan.advised(advised[0].solver)
        else:
            yield from course.start()
        yield from course.solve(plan)
