"""recommend and solve."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import Any

from advisor.api.job import Job
from advisor.api.result import Result
from advisor.core.solver import SolverFactory
from advisor.run.course import Course
from advisor.run.keeper import Store
from advisor.run.ledger import Calls, Progress
from advisor.run.plan import Plan
from advisor.run.workers import Workers
lazy from advisor.api.advice import Advice
lazy from advisor.core.progress import progress_bar


def recommend(
    problem: Any,
    budget: int,
    *,
    seed: int | None = None,
    data: Any = None,
    workers: Any = 1,
    batch: int | None = None,
    store: Store = None,
    model: str | Path | None = None,
    progress: bool | Progress = False,
) -> Advice:
    """Spend about a tenth of `budget` on a probe, and say which solver suits the rest.

    `solve(advice)` goes on from the probe. The arguments are those of `solve`.
    """
    job = Job.of(problem, budget, seed, data, batch, store, model)
    with _running(job, workers, progress) as (course, pool):
        return pool.drive(job.advise(course), course.ledger)


def solve(
    problem: Any,
    budget: int | None = None,
    *,
    solver: str | SolverFactory | None = None,
    options: Mapping[str, Any] | None = None,
    seed: int | None = None,
    data: Any = None,
    workers: Any = 1,
    batch: int | None = None,
    store: Store = None,
    reduce: bool | None = None,
    model: str | Path | None = None,
    progress: bool | Progress = False,
    watch: Callable[[Result], None] | None = None,
) -> Result:
    """Find the Pareto front with at most `budget` new evaluations, the probe's among them.

    problem: a Problem, a TOML file's path, a pymoo problem, or the Advice from `recommend`.
    solver: a name in SOLVERS or an ask/tell class, with its `options`. There is then no probe.
    data: past results or starting designs, as a DataFrame, a CSV or Excel file, or a journal.
    workers: a number of processes, a `concurrent.futures` executor, or a Dask client or address.
    batch: the least number of designs proposed at once; by default the number of workers. The
        designs depend on it, and never on `workers`.
    store: the run's journal. The same call with the same store resumes, and a larger budget adds
        to it. Without one, a run with slow evaluations starts its own; False keeps none.
    reduce: whether to merge redundant objectives for the search; by default, where advice chooses.
    model: a selector from `advisor metadata train`, in place of the shipped one.
    progress: True for a bar, or a function that is given the evaluations done and the budget.
    watch: a function that is given the result so far, between batches and at most once a second.
    """
    plan = Plan(solver, options or {}, reduce)
    job = Job.of(problem, budget, seed, data, batch, store, model)
    advised: list[Advice] = []
    with _running(job, workers, progress) as (course, pool):
        steps = job.solve(course, plan, advised)
        pool.drive(_watched(steps, course, watch) if watch else steps, course.ledger)
        return Result(course, next(iter(advised), None))


def _watched(steps: Calls[None], course: Course, watch: Callable[[Result], None]) -> Calls[None]:
    """Looking takes about a tenth of the time at most. One slow look, such as the first, delays no other."""
    due, cost = 0.0, 0.05
    for batch in steps:
        yield batch
        if (start := monotonic()) > due:
            course.ledger.settle()
            if course.problem.objectives:
                watch(Result(course, finished=False))
            cost = min(monotonic() - start, 2 * cost)
            due = monotonic() + max(1.0, 10 * cost)


@contextmanager
def _running(job: Job, workers: Any, progress: bool | Progress) -> Iterator[tuple[Course, Workers]]:
    if job.budget:
        job.problem.require_function()
    with Workers(workers) as pool, job.open(pool.count) as course:
        if progress is True:
            progress = pool.enter_context(progress_bar("evaluations"))
        course.ledger.progress = progress or None
        yield course, pool
