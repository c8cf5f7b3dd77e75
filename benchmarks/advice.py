"""`solve(problem, budget)` with the shipped selector, on problems that are not in its table.

python -m benchmarks.advice large|wide|cost [--runs FOLDER]
"""

import argparse
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

import advisor
from advisor.core.indicators import hypervolume
from advisor.core.points import Array, nondominated
from advisor.problems import Benchmark, get
from benchmarks import ppm
from benchmarks.ppm_problems import HELD_OUT, cases, shifted
from benchmarks.yardstick.cases import PARTS, Case
from benchmarks.yardstick.peers import pymoo

BUDGET, SEEDS = 20_000, 3
PEERS = "NSGA-II", "GDE3", "C-TAEA"
UNSEEN = "cf8 cf9 lircmop13 lircmop14 mw4 mw8 mw14 dascmop7 dascmop9 ctp2 ctp6 wfg2"


@dataclass(frozen=True, eq=False)
class Published(Case):
    """A benchmark by name, with the interface of a yardstick case."""

    design: str
    labels = frozenset()

    @property
    def name(self) -> str:
        return self.design

    @cached_property
    def benchmark(self) -> Benchmark:
        return get(self.design).disguised(0)


def peer_front(case: Case, peer: str, folder: Path) -> Array:
    path = folder / f"{case.name}-{peer}.npy"
    if not path.exists():
        F = pymoo(case, 2 * BUDGET, 0, name=peer)[:, 1:]
        np.save(path, F[nondominated(F)])
    return np.load(path)


def large(folder: Path) -> None:
    """Hypervolume of all feasible evaluations, as a share of that of all runs together."""
    designs = [case for case in PARTS["held-out"] if case.benchmark.objectives <= 3]
    rows = {}
    for case in [*designs, *map(Published, UNSEEN.split())]:
        fronts = [peer_front(case, peer, folder) for peer in PEERS]
        results = [advisor.solve(case.problem(), BUDGET, seed=seed, store=False) for seed in range(SEEDS)]
        fronts += [result.F for result in results]
        known = np.vstack(fronts)
        known = known[nondominated(known)]
        box = known.min(axis=0), known.max(axis=0)
        shares = np.array([hypervolume(F, *box) for F in fronts]) / hypervolume(known, *box)
        advised = ", ".join(dict.fromkeys(result.solver for result in results))
        rows[case.name] = [*shares[: len(PEERS)], np.median(shares[len(PEERS) :]), advised]
    table = pd.DataFrame.from_dict(rows, "index", columns=[*PEERS, "advisor", "solvers"])
    print(table.to_string(float_format="{:.2%}".format))
    best = table[list(PEERS)].max(axis=1)
    for slack in (0, 0.001, 0.01):
        print(f"Within {slack:.1%} of the best peer: {(table.advisor >= best - slack).sum()} of {len(table)}")
    for peer in PEERS:
        print(f"At least {peer}'s: {(table.advisor >= table[peer]).sum()} of {len(table)}")


def wide(_: Path) -> None:
    """The choice at 1,000 evaluations and hundreds of variables, beside each solver's IGD without a probe."""
    chosen = cases(HELD_OUT, (100, 300))
    table = ppm.scores(chosen, ["ppm-nsga2", "nsga2", "dgea", "wof", "lmocso", "cmocso"])
    advised = np.array(
        [
            advisor.recommend(shifted(*c).problem(), ppm.BUDGET, seed=c.seed, store=False).solver
            for c in chosen
        ]
    )
    best = (table.idxmin(axis=1) == "ppm-nsga2").to_numpy()
    for words, rows in (("is the best", best), ("is not the best", ~best)):
        print(f"Where ppm-nsga2 {words}, advised in {(advised[rows] == 'ppm-nsga2').sum()} of {rows.sum()}")


def cost(_: Path) -> None:
    """The function's own time is left in."""
    problem, seconds = get("lircmop13", 10).problem(), []
    for seed in range(6):
        start = time.process_time()
        advisor.recommend(problem, BUDGET, seed=seed, store=False).explain()
        seconds.append(time.process_time() - start)
    print(f"recommend and explain, once loaded: {np.median(seconds[1:]):.3f} s of CPU")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, wide, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--runs", type=Path, help="keep the peers' fronts in this folder, and reuse them")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[given.part](given.runs or Path(scratch))
