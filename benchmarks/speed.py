"""The solvers' CPU time through `advisor.solve`, ledger and function included.

python -m benchmarks.speed [peers] [each] [growth] [compiling]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np

import advisor
from advisor.core.indicators import hypervolume
from advisor.core.points import Array
from advisor.problems import Benchmark, get
from advisor.solvers.blocks.evolution import Evolution
from benchmarks.speed_peers import genoxide, ours, pymoo

EVOLUTIONARY = [
    name for name, cls in advisor.SOLVERS.items() if issubclass(cls, Evolution) and "ppm" not in name
]


def zdt1(variables: int) -> Benchmark:
    """In plain NumPy, so that the function takes little of the time."""

    def evaluate(X: Array) -> tuple[Array, Array]:
        g = 1 + 9 / (variables - 1) * X[:, 1:].sum(axis=1)
        return np.column_stack([X[:, 0], g - np.sqrt(X[:, 0] * g)]), X[:, :0]

    return Benchmark("ZDT1", "", "", np.zeros(variables), np.ones(variables), 2, 0, evaluate)


def dtlz2(objectives: int) -> Benchmark:
    def evaluate(X: Array) -> tuple[Array, Array]:
        angles, F = X[:, : objectives - 1] * (np.pi / 2), np.ones((len(X), objectives))
        F[:, 1:] = np.cos(angles).cumprod(axis=1)
        F[:, :-1] *= np.sin(angles)
        return F * (1 + ((X[:, objectives - 1 :] - 0.5) ** 2).sum(axis=1))[:, None], X[:, :0]

    return Benchmark(
        "DTLZ2", "", "", np.zeros(objectives + 9), np.ones(objectives + 9), objectives, 0, evaluate
    )


def timed(call: Callable[[], Array]) -> tuple[float, Array]:
    start = time.process_time()
    F = call()
    return time.process_time() - start, F


def peers() -> None:
    """Medians over seeds; the two tools take turns."""
    print(
        "| Solver | Peer | Problem | Variables | Population | Evaluations "
        "| Ours, ms | Peer, ms | Ratio | Hypervolume |"
    )
    print("|---" * 10 + "|")
    for solver, peer, benchmark, size, budget, seeds in (
        ("nsga2", genoxide, zdt1(30), 100, 25_000, 11),
        ("nsga2", genoxide, dtlz2(3), 100, 25_000, 11),
        ("nsga2", genoxide, zdt1(1000), 100, 25_000, 3),
        ("nsga2", genoxide, zdt1(30), 1000, 250_000, 3),
        ("nsga2", pymoo, zdt1(30), 100, 25_000, 5),
        ("nsga3", pymoo, dtlz2(3), 91, 25_000, 5),
        ("ctaea", pymoo, dtlz2(3), 91, 10_000, 3),
        ("cmoead", pymoo, dtlz2(3), 91, 10_000, 3),
    ):
        variables, zero = len(benchmark.lower), np.zeros(benchmark.objectives)
        nadir = zero + (1 if variables < 1000 else [1, 5])  # no run is near the front at 1,000 variables
        runs = []
        for tool in (ours, peer):
            tool(solver, benchmark, 3 * size, size, 0)
        for seed in range(seeds):
            both = [timed(partial(tool, solver, benchmark, budget, size, seed)) for tool in (ours, peer)]
            runs.append([(seconds * 1e3, hypervolume(F, zero, nadir)) for seconds, F in both])
        (mine, volume), (theirs, their_volume) = np.median(runs, axis=0)
        print(
            f"| `{solver}` | {peer.__name__} | {benchmark.name} | {variables:,} | {size:,} | {budget:,} "
            f"| {mine:,.0f} | {theirs:,.0f} | {theirs / mine:.1f} | {volume:.4f} against {their_volume:.4f} |"
        )


def each() -> None:
    """Microseconds an evaluation at 10 variables, 2 objectives and population 100."""
    print("| Solver | ZDT1, µs | LIR-CMOP7, µs |\n|---|---|---|")
    for solver in EVOLUTIONARY:
        cells = []
        for benchmark in (zdt1(10), get("lircmop7", variables=10)):
            seconds = [timed(partial(ours, solver, benchmark, 20_000, 100, seed))[0] for seed in range(5)]
            cells.append(f"{np.median(seconds) / 20_000 * 1e6:.1f}")
        print(f"| `{solver}` | {' | '.join(cells)} |")


def growth() -> None:
    """Microseconds an evaluation as runs get longer, with the front of the whole history."""

    def front(solver: str, benchmark: Benchmark, budget: int) -> Array:
        settings = {"options": {"population_size": 100}, "seed": 0, "reduce": False, "store": False}
        return advisor.solve(benchmark.problem(), budget, solver=solver, **settings).F

    print("| Solver | Objectives | 10,000 | 100,000 | 1,000,000 | Last front |\n" + "|---" * 6 + "|")
    for solver, benchmark in (
        ("nsga2", zdt1(30)),
        ("ccmo", zdt1(30)),
        ("nsga3", dtlz2(5)),
        ("nsga3", dtlz2(10)),
    ):
        front(solver, benchmark, 1000)
        runs = {budget: timed(partial(front, solver, benchmark, budget)) for budget in (10**4, 10**5, 10**6)}
        cells = " | ".join(f"{seconds / budget * 1e6:.1f}" for budget, (seconds, _) in runs.items())
        print(f"| `{solver}` | {benchmark.objectives} | {cells} | {len(runs[10**6][1]):,} |")


def compiling() -> None:
    """CPU seconds of a solver's first short run in a process, with an empty cache and with a full one."""
    script = (
        "import sys, time, advisor.problems as p; from benchmarks.speed_peers import ours\n"
        "problem = p.get('lircmop13', variables=5); start = time.process_time()\n"
        "ours(sys.argv[1], problem, 2000, 20, 0); print(f'{time.process_time() - start:.1f}', end='')"
    )
    print("| Solver | First, s | Later, s |\n|---|---|---|")
    for solver in ("nsga2", "nsga3", "ctaea", "moead-dae", "cmoes"):  # the last three need the most kernels
        with tempfile.TemporaryDirectory() as cache:
            command, env = [sys.executable, "-c", script, solver], {**os.environ, "NUMBA_CACHE_DIR": cache}
            first, later = (subprocess.check_output(command, env=env, text=True) for _ in range(2))
        print(f"| `{solver}` | {first} | {later} |")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (peers, each, growth, compiling)}
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
        print(flush=True)
