"""The tools that users would otherwise choose.

`python -m benchmarks.yardstick.peers` runs those whose outcomes are not stored yet.
"""

import time
import warnings
from functools import partial

import numpy as np

import advisor
from advisor.core.points import Array, nondominated
from advisor.problems.calibrated import MANY, SIMULATOR, SMOOTH, TIGHT
from advisor.solvers.blocks.directions import weights
from benchmarks.yardstick.cases import PARTS, Case, advances


class Recorder:
    """Evaluates a case and keeps the outcomes."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.calls: list[tuple[Array, Array]] = []

    def __call__(self, X: Array) -> tuple[Array, Array]:
        self.calls.append(self.case.outcomes(X))
        return self.calls[-1]

    def advances(self) -> Array:
        F, G = map(np.concatenate, zip(*self.calls, strict=True))
        return advances(F, (G <= 0).all(axis=1))


def pymoo(case: Case, budget: int, seed: int, population: int = 100, name: str = "NSGA-II") -> Array:
    from pymoo.algorithms.moo.ctaea import CTAEA
    from pymoo.algorithms.moo.gde3 import GDE3
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.core.repair import Repair
    from pymoo.optimize import minimize

    record, benchmark = Recorder(case), case.benchmark
    whole = np.isin(np.arange(len(benchmark.lower)), benchmark.integers)

    class Wrapped(Problem):
        def _evaluate(self, X: Array, out: dict) -> None:
            out["F"], out["G"] = record(X)

    class Rounding(Repair):
        def _do(self, problem: Problem, X: Array, **_: object) -> Array:
            return np.where(whole, np.round(X), X)

    problem = Wrapped(
        n_var=len(whole),
        n_obj=benchmark.objectives,
        n_ieq_constr=benchmark.constraints,
        xl=benchmark.lower - 0.499 * whole,
        xu=benchmark.upper + 0.499 * whole,
    )
    size = weights(population, benchmark.objectives) if name == "C-TAEA" else population
    algorithm = {"NSGA-II": NSGA2, "GDE3": GDE3, "C-TAEA": CTAEA}[name](size, repair=Rounding())
    with warnings.catch_warnings(action="ignore"):
        minimize(problem, algorithm, ("n_eval", budget), seed=seed)
    return record.advances()


def optuna_sampler(case: Case, budget: int, seed: int, name: str) -> Array:
    import optuna

    record, benchmark = Recorder(case), case.benchmark

    def suggest(trial: optuna.Trial, j: int) -> float:
        low, high = benchmark.lower[j], benchmark.upper[j]
        if j in case.labels:
            return trial.suggest_categorical(f"x{j}", range(int(high) + 1))
        if j in benchmark.integers:
            return trial.suggest_int(f"x{j}", int(low), int(high))
        return trial.suggest_float(f"x{j}", low, high)

    def objective(trial: optuna.Trial) -> list[float]:
        F, G = record(np.array([[suggest(trial, j) for j in range(len(benchmark.lower))]], dtype=float))
        for k, value in enumerate(G[0]):
            trial.set_constraint(f"g{k}", value)
        return F[0].tolist()

    exact = name == "GPSampler" and case.kind in (SMOOTH, TIGHT, MANY)
    settings = {"deterministic_objective": True} if exact else {}
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        sampler = getattr(optuna.samplers, name)(seed=seed, **settings)
        study = optuna.create_study(directions=["minimize"] * benchmark.objectives, sampler=sampler)
        study.optimize(objective, n_trials=budget)
    return record.advances()


PEERS = {
    "NSGA-II 100": pymoo,
    "NSGA-II 20": partial(pymoo, population=20),
    "Optuna TPE": partial(optuna_sampler, name="TPESampler"),
    "Optuna GP": partial(optuna_sampler, name="GPSampler"),
}


def plan(peer: str, case: Case) -> tuple[int, int]:
    """The evaluations in a run, and the number of seeds. Optuna is slow, and skips the tuning part."""
    if peer.startswith("NSGA"):
        return 2000 if case.kind == SIMULATOR else 1000, 3
    budget = 100 if peer == "Optuna GP" else 300 if case.benchmark.objectives > 4 else 1000
    too_slow = peer == "Optuna GP" and case.benchmark.objectives > 4  # 13 minutes at four objectives
    return budget, int(case in PARTS["held-out"] and not too_slow)


def long_runs(case: Case, budget: int = 60_000, most: int = 1000) -> Array:
    """The start of the best known front: at most about `most` designs from long evolutionary runs."""
    runs = [
        advisor.solve(case.problem(), budget, solver=name, seed=0, store=False)
        for name in ("nsga2", "ccmo-de")
    ]
    F = np.vstack([run.points.F[run.points.front()] for run in runs])
    F = F[nondominated(F)]
    spread = F[:, 0].argsort()[:: len(F) // most + 1]
    F = F[np.union1d(spread, F.argmin(axis=0))] if len(F) else F
    return np.column_stack([np.full(len(F), budget), F])


def main() -> None:
    cases = [case for part in PARTS.values() for case in part]
    jobs = [(case, "long runs", partial(long_runs, case)) for case in cases]
    for peer, run in PEERS.items():
        for case in cases:
            budget, seeds = plan(peer, case)
            jobs += [(case, f"{peer}/{seed}", partial(run, case, budget, seed)) for seed in range(seeds)]
    for case, key, job in jobs:
        if key not in case.stored():
            start = time.process_time()
            case.store(key, job())
            print(f"{case.name}, {key}: {time.process_time() - start:.1f} s", flush=True)


if __name__ == "__main__":
    main()
