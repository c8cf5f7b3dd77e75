"""Objective reduction: what it gains on DTLZ5(I,M), and what it risks and costs elsewhere.

python -m benchmarks.reduction reducible|peers|irreducible|table [--solver NAME] [--seeds N]
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import advisor
from advisor.core.indicators import igd
from advisor.problems import Benchmark, get
from advisor.problems.shapes import simplex_front
from advisor.reduction import Guarded
from benchmarks.reduction_problems import bent, held_out, mapped, tuned

BUDGET = 30_000
SIZES = [(2, 5), (2, 10), (2, 20), (2, 50), (3, 5), (3, 20), (5, 10), (5, 20)]
FIRST_SEED = 1000  # the settings were chosen on lower ones


class Stopwatch:
    seconds = 0.0

    def timed(self, call: Callable, sign: int) -> Callable:
        """`call`, with its CPU time added or taken off."""

        def counted(*arguments):
            start = time.process_time()
            call(*arguments)
            self.seconds += sign * (time.process_time() - start)

        return counted


def run(benchmark: Benchmark, solver: str | None, seed: int, reduce: bool, budget: int = BUDGET) -> dict:
    """One run in disguise. All that the guard does counts as its time, starting the solvers included."""
    watch, begin = Stopwatch(), Guarded.__post_init__

    def begin_timed(guard: Guarded) -> None:
        factory = guard.solver

        def make(task):
            inner = factory(task)
            inner.tell = watch.timed(inner.tell, -1)
            return inner

        guard.solver, guard.tell = make, watch.timed(guard.tell, 1)
        watch.timed(begin, 1)(guard)

    disguised = benchmark.disguised(seed)
    unit = disguised.front(50).max(axis=0) / benchmark.front(50).max(axis=0)
    with patch.object(Guarded, "__post_init__", begin_timed):
        start = time.process_time()
        result = advisor.solve(disguised.problem(), budget, solver=solver, seed=seed, reduce=reduce)
        groups, population = result.objective_groups, result.population_points
        seconds = time.process_time() - start
    return {
        "F": population.F[population.feasible] / unit,
        "groups": sorted(sorted(int(name[1:]) - 1 for name in group) for group in groups),
        "guard": watch.seconds / seconds,
        "seconds": seconds,
    }


def reducible(solver: str | None, seeds: range, budget: int) -> Iterator[dict]:
    for essential, count in SIZES:
        plain = get("dtlz5im", objectives=count, essential=essential)
        alike = count - essential + 1
        truth, front = [list(range(alike)), *([i] for i in range(alike, count))], plain.front(500)
        runs = [run(plain, solver, seed, True, budget) for seed in seeds]
        curved = [run(mapped(plain, "bent", bent), solver, seed, True, budget) for seed in seeds[::2]]
        yield {
            "I, M": f"{essential}, {count}",
            "IGD": np.median([igd(r["F"], front) for r in runs]),
            "right groups": f"{sum(r['groups'] == truth for r in runs)}/{len(runs)}",
            "if curved": f"{sum(r['groups'] == truth for r in curved)}/{len(curved)}",
            "guard's CPU": np.median([r["guard"] for r in runs]),
            "CPU s": np.median([r["seconds"] for r in runs]),
        }


def pymoo_population(benchmark: Benchmark, mixed: bool, seed: int, budget: int) -> np.ndarray:
    """NSGA-III, or NSGA-II on (f + mean f) / 2; both with about 100 members, on the undisguised problem."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.moo.nsga3 import NSGA3
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Posed(Problem):
        def _evaluate(self, X, out):
            F, out["G"] = benchmark.evaluate(X)
            out["F"] = (F + F.mean(axis=1, keepdims=True)) / 2 if mixed else F

    problem = Posed(
        len(benchmark.lower),
        benchmark.objectives,
        benchmark.constraints,
        xl=benchmark.lower,
        xu=benchmark.upper,
    )
    algorithm = NSGA2(100) if mixed else NSGA3(simplex_front(benchmark.objectives, 126))
    F, G = benchmark.evaluate(minimize(problem, algorithm, ("n_eval", budget), seed=seed).pop.get("X"))
    return F[(G <= 0).all(axis=1)]


def peers(solver: str | None, seeds: range, budget: int) -> Iterator[dict]:
    for essential, count in SIZES:
        plain = get("dtlz5im", objectives=count, essential=essential)
        populations = {
            "no reduction": [run(plain, solver, seed, False, budget)["F"] for seed in seeds],
            "pymoo NSGA-III": [pymoo_population(plain, False, seed, budget) for seed in seeds],
            "mixed": [pymoo_population(plain, True, seed, budget) for seed in seeds],
        }
        scores = {
            name: np.median([igd(F, plain.front(500)) for F in each]) for name, each in populations.items()
        }
        yield {"I, M": f"{essential}, {count}", **scores}


def irreducible(solver: str | None, seeds: range, budget: int) -> Iterator[dict]:
    for family in (tuned, held_out):
        for benchmark in family():
            front = benchmark.front(500)
            benchmark = replace(benchmark, front=lambda _, front=front: front)
            guarded, plain = (
                [run(benchmark, solver, seed, on, budget) for seed in seeds] for on in (True, False)
            )
            ours, theirs = (np.median([igd(r["F"], front) for r in runs]) for runs in (guarded, plain))
            yield {
                "problem": f"{benchmark.name} ({benchmark.objectives})",
                "set": family.__name__,
                "runs": len(seeds),
                "false merges": sum(len(r["groups"]) < benchmark.objectives for r in guarded),
                "undisturbed": sum(
                    np.array_equal(a["F"], b["F"]) for a, b in zip(guarded, plain, strict=True)
                ),
                "IGD": ours,
                "IGD ratio": f"{ours / theirs:.3f}" if np.isfinite(theirs) else "infeasible",
                "guard's CPU": np.median([r["guard"] for r in guarded]),
            }


def table(*_: object) -> Iterator[dict]:
    rng = np.random.default_rng(0)
    front = get("dtlz5im", objectives=50, essential=3)
    X = rng.random((100_000, len(front.lower)))
    tables = {"random numbers": rng.random((100_000, 50)), "random designs": front.evaluate(X)[0]}
    X[:, 49:] = 0.5
    for name, F in (tables | {"a front": front.evaluate(X)[0]}).items():
        start = time.process_time()
        reduction = advisor.reduce_objectives(F)
        reduction.explain()
        yield {
            "100,000 rows of": name,
            "kept of 50": len(reduction.kept),
            "CPU s": time.process_time() - start,
        }


if __name__ == "__main__":
    parts = {part.__name__: part for part in (reducible, peers, irreducible, table)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--solver", default="nsga3", help="a solver's name, or 'advice'")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--budget", type=int, default=BUDGET)
    given = parser.parse_args()
    solver = None if given.solver == "advice" else given.solver
    with threadpool_limits(1):
        rows = parts[given.part](solver, range(FIRST_SEED, FIRST_SEED + given.seeds), given.budget)
        print(pd.DataFrame(rows).to_string(index=False, float_format="{:.3g}".format))
