"""For people who make the evaluations themselves: in their own loop, or by hand."""

from collections.abc import Mapping
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from advisor.api.job import Job
from advisor.api.result import Result
from advisor.core.calls import Outcome, describe, named_numbers
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.solver import SolverFactory
from advisor.run.course import whole
from advisor.run.keeper import Store
from advisor.run.ledger import Batch
from advisor.run.plan import Plan
from advisor.run.unseen import unseen_designs
lazy from advisor.api.advice import Advice


class Run:
    """The run that `solve` makes, with the evaluations left to you. It takes the same arguments.

    run = Run(problem, budget=200)
    while not run.done:
        designs = run.ask()
        run.tell([simulate(**design) for design in designs.to_dict("records")])
    run.result().front
    """

    def __init__(
        self,
        problem: Any,
        budget: int | None = None,
        *,
        solver: str | SolverFactory | None = None,
        options: Mapping[str, Any] | None = None,
        seed: int | None = None,
        data: Any = None,
        batch: int | None = None,
        store: Store = None,
        reduce: bool | None = None,
        model: str | Path | None = None,
    ) -> None:
        plan, job = (
            Plan(solver, options or {}, reduce),
            Job.of(problem, budget, seed, data, batch, store, model),
        )
        self._course, self._advised = job.open(), list["Advice"]()
        self._steps = job.solve(self._course, plan, self._advised)
        self._advance()

    def _advance(self) -> None:
        self._batch: Batch | None = None
        try:
            self._batch = next(self._steps, None)
        finally:
            if self._batch is None:
                self.close()
        self._waiting = dict.fromkeys(self._batch.waiting if self._batch else ())
        self._since = perf_counter()

    @property
    def done(self) -> bool:
        return not self._waiting

    def ask(self) -> pd.DataFrame:
        """The designs that wait for a result, indexed by their row in the history; none once `done`."""
        box, rows = self._course.problem.box, np.array(list(self._waiting), dtype=np.int64)
        designs = (
            self._batch.designs[rows - self._batch.first] if self._batch else np.empty((0, len(box.low)))
        )
        return pd.DataFrame(box.columns(designs), index=rows)

    def tell(self, results: Any) -> None:
        """Give the outputs of the designs from `ask`.

        A list has a dict for each design, in order, and None or an exception for one that failed. A
        DataFrame may hold some of the designs, under the index that `ask` gave them.
        """
        told = self._matched(results)
        seconds, ledger = (perf_counter() - self._since) / max(len(told), 1), self._course.ledger
        outcomes = {row: self._outcome(result)._replace(seconds=seconds) for row, result in told.items()}
        given = dict.fromkeys(name for outcome in outcomes.values() for name in outcome.names)
        for name in self._course.problem.outputs if given else ():
            if name not in given and (
                hint := did_you_mean(name, given.keys() - self._course.problem.outputs)
            ):
                raise AdvisorError(
                    f"The results have no {name!r}{hint}; nothing was recorded, so tell them again."
                )
        for row, outcome in outcomes.items():
            del self._waiting[row]
            ledger.receive(row, outcome, checked=True)
        self._since = perf_counter()
        if not self._waiting:
            self._advance()

    def _matched(self, results: Any) -> dict[int, Any]:
        if self.done:
            raise AdvisorError("The run is over, so no design waits for a result.")
        if isinstance(results, Mapping | pd.Series):
            single = all(np.ndim(value) == 0 for _, value in results.items())
            results = [results] if single else pd.DataFrame(results).to_dict("records")
        if isinstance(results, pd.DataFrame):
            rows, records = results.index.tolist(), results.to_dict("records")
            if results.index.is_unique and self._waiting.keys() >= set(rows):
                return dict(zip(rows, records, strict=True))
            if rows != list(range(len(self._waiting))):
                raise AdvisorError(
                    "The results' index has rows that are not waiting; keep the index from ask()."
                )
            results = records
        results = [results] if results is None or isinstance(results, BaseException) else list(results)
        if len(results) != len(self._waiting):
            raise AdvisorError(f"{len(self._waiting)} design(s) wait for a result, but {len(results)} came.")
        return dict(zip(self._waiting, results, strict=True))

    def _outcome(self, result: Any) -> Outcome:
        if result is None or isinstance(result, BaseException):
            return Outcome.failed(1, "reported as failed" if result is None else describe(result))
        if not hasattr(result, "items"):
            raise AdvisorError(f"Each result must be a dict of named numbers, not a {type(result).__name__}.")
        variables = self._course.problem.variables
        return Outcome(*named_numbers({name: v for name, v in result.items() if name not in variables}, 1))

    def result(self) -> Result:
        """What has been found so far."""
        self._course.ledger.settle()
        return Result(self._course, next(iter(self._advised), None), finished=self.done)

    def close(self) -> None:
        """Release the journal before the run is over. A new Run with the same store resumes."""
        self._course.ledger.keeper.close()
        self._batch, self._waiting = None, {}


def suggest(problem: Any, data: Any, count: int, *, seed: int | None = None) -> pd.DataFrame:
    """The next `count` designs to try, given a table of the results so far, which may be None.

    A row with no outputs counts as under way, and is not suggested again. `attrs["notes"]` names
    rows that could not be used. `solve(problem, 0, data=data)` gives the table's own front.
    """
    count = whole(count, "count", 1)
    job = Job.of(problem, count, seed, data, count, False, None)
    if job.known is not None:
        known, planned = job.known, Outcome((), np.empty((len(job.known.starts), 0)))
        outcomes = [*known.outcomes, (len(known.designs), planned)]
        job.known = known._replace(
            designs=np.vstack([known.designs, known.starts]), outcomes=outcomes, starts=known.starts[:0]
        )
    if not job.problem.objectives:
        raise AdvisorError(
            "suggest needs the objectives: give from_arrays their number, or data with f1, f2, ...."
        )
    with job.open() as course:
        ledger, rng = course.ledger, np.random.default_rng(course.seed)
        next(course.solve(Plan("surrogate")), None)
        while ledger.left():  # the solver repeated a design, or proposed too few
            fresh = unseen_designs(ledger, ledger.space.sample(ledger.left(), rng), rng)
            if not len(fresh):
                break
            ledger.record.seen.enter(fresh, ledger.left())
        designs = pd.DataFrame(
            job.problem.box.columns(ledger.record.designs(np.arange(ledger.given, ledger.record.size)))
        )
    designs.attrs["notes"] = list(course.known.notes)
    if len(designs) < count:
        designs.attrs["notes"].append(f"Only {len(designs)} allowed design(s) are left to try.")
    return designs
