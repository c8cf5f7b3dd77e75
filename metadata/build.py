"""Fills a metadata table with what it lacks: solvers x problems x budgets x seeds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed, parallel_config

import advisor.featurizers
from advisor.core.calls import describe
from advisor.core.errors import AdvisorError
from advisor.core.problem import Problem
from advisor.core.progress import progress_bar
from advisor.core.solver import SolverFactory
from advisor.metadata.catalogue import Case
from advisor.metadata.measure import measure, reference
from advisor.metadata.revisions import code_revision, problem_revision
from advisor.metadata.table import SHIPPED, Entry, entries
from advisor.run.plan import suited
from advisor.run.workers import dask_client

BUDGETS = (50, 150, 500, 2000, 20_000)
IN_DOUBT = 0.1  # solvers within this of the best get further seeds,
MOST_IN_DOUBT = 8  # but no more than these
LEAST_REPEATED = 3


@dataclass
class Unit:
    case: Case
    budget: int
    seed: int
    solvers: dict[str, SolverFactory]


def build(
    folder: Path,
    cases: Sequence[Case],
    solvers: Mapping[str, SolverFactory],
    budgets: Sequence[int] = BUDGETS,
    seeds: int = 3,
    workers: int | str = 1,
) -> list[str]:
    """Gives a sentence for each failure. What the shipped table has is not measured again.

    `workers` is a number of processes or the address of a Dask scheduler. The first seed runs every
    solver that is meant for the size; later seeds only those that could be the best.
    """
    if len({case.name for case in cases}) < len(cases):
        raise AdvisorError("Two of the problems have the same name; rename one file.")
    loaded = {case.name: case.load() for case in cases}
    stored = {entry.name: entry for place in (SHIPPED, folder) for entry in entries(place)}
    revisions = {name: problem_revision(problem) for name, (problem, _, _) in loaded.items()}
    table = {
        name: stored[name] for name in loaded if name in stored and stored[name].revision == revisions[name]
    }
    failures: list[str] = []

    with ExitStack() as stack:
        if isinstance(workers, str):
            stack.enter_context(stack.enter_context(dask_client(workers)).as_current())
            stack.enter_context(parallel_config("dask"))
        parallel = Parallel(
            -1 if isinstance(workers, str) else workers, return_as="generator_unordered", batch_size=1
        )

        def each(
            what: str, function: Callable[..., Any], jobs: list[tuple[Any, ...]]
        ) -> Iterator[tuple[int, Any]]:
            with progress_bar(what) as progress:
                calls = (delayed(_attempt)(i, function, *job) for i, job in enumerate(jobs))
                for done, (i, value, error) in enumerate(parallel(calls) if jobs else (), 1):
                    progress(done, len(jobs))
                    if error:
                        failures.append(f"{jobs[i][0].name} failed: {error}")
                    else:
                        yield i, value

        new = [case for case in cases if case.name not in table and case.smallest_budget <= max(budgets)]
        for i, extent in each(
            "reference fronts", reference, [(c, int(min(max(budgets), 4 * c.largest_budget))) for c in new]
        ):
            name = new[i].name
            table[name] = Entry(name, *loaded[name][1:], revisions[name], extent)
            table[name].write(folder)
        for seed in range(seeds):
            asked = [
                Unit(case, b, seed, dict(solvers))
                for b in budgets
                for case in cases
                if case.smallest_budget <= b <= case.largest_budget
            ]
            asked = [unit for unit in asked if unit.case.name in table]
            units = [
                u for unit in asked if (u := _lacking(unit, table[unit.case.name], loaded[unit.case.name][0]))
            ]
            units = [
                units[i] for i in np.random.default_rng(0).permutation(len(units))
            ]  # evens out the time left
            jobs = [(u.case, u.budget, u.seed, u.solvers, table[u.case.name].extent) for u in units]
            for i, (features, scores) in each(f"probes, seed {seed + 1} of {seeds}", measure, jobs):
                entry = table[units[i].case.name]
                failures += _enter(entry, units[i], features, scores)
                entry.write(folder)
    return failures


def _attempt(i: int, function: Callable[..., Any], *arguments: Any) -> tuple[int, Any, str]:
    try:
        return i, function(*arguments), ""
    except Exception as error:
        return i, None, describe(error)


def _lacking(unit: Unit, entry: Entry, problem: Problem) -> Unit | None:
    """The part of a unit that is missing, failed, or older than its code."""
    key = f"{unit.budget}/{unit.seed}"
    runs = entry.runs.get(key, {})
    wanted = [name for name, solver in unit.solvers.items() if suited(solver, problem, unit.budget)]
    if unit.seed:
        wanted = [name for name in wanted if name in runs or name in _in_doubt(entry, unit)]
    solvers = {
        name: unit.solvers[name]
        for name in wanted
        if "score" not in runs.get(name, {}) or runs[name]["revision"] != code_revision(unit.solvers[name])
    }
    outdated = key in entry.probes and entry.probes[key]["revision"] != code_revision(advisor.featurizers)
    return replace(unit, solvers=solvers) if solvers or outdated else None


def _in_doubt(entry: Entry, unit: Unit) -> list[str]:
    earlier = [runs for seed, runs in entry.shortfalls(unit.budget).items() if seed < unit.seed]
    means = {name: np.mean([runs[name] for runs in earlier if name in runs]) for name in (earlier or [{}])[0]}
    ordered = sorted(means, key=lambda name: means[name])[:MOST_IN_DOUBT]
    close = [name for name in ordered if means[name] <= means[ordered[0]] + IN_DOUBT]
    if unit.seed == 1:  # one run cannot tell a lead from luck
        return ordered[: max(len(close), LEAST_REPEATED)]
    return close if len(close) > 1 else []


def _enter(entry: Entry, unit: Unit, features: dict[str, float], scores: dict[str, Any]) -> list[str]:
    key = f"{unit.budget}/{unit.seed}"
    entry.probes[key] = {"revision": code_revision(advisor.featurizers), "features": features}
    for name, score in scores.items():
        run = {
            "revision": code_revision(unit.solvers[name]),
            "error" if isinstance(score, str) else "score": score,
        }
        entry.runs.setdefault(key, {})[name] = run
    return [
        f"{name} failed on {entry.name}: {score}" for name, score in scores.items() if isinstance(score, str)
    ]
