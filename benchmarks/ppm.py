"""`ppm-nsga2` beside its controls and peers, on shifted problems at 1,000 evaluations.

python -m benchmarks.ppm [corner] [targets] [peers] [operator] [tuning] [cost]

Each run's IGD is kept in ppm.csv and is not measured again: delete the file to start anew.
"""

import csv
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import advisor
from advisor.core.indicators import igd
from advisor.core.points import Array, Points
from advisor.problems import Benchmark, get
from advisor.solvers.nsga3 import Nsga3
from advisor.solvers.ppm import Pretrained
from advisor.solvers.ppm.model import save_model, untrained
from benchmarks.ppm_problems import HELD_OUT, SIZES, TUNING, Case, cases, shifted
from benchmarks.process import measured

BUDGET = 1000
RESULTS = Path(__file__).with_suffix(".csv")
POINTS = {"lower corner": 0.0, "centre": 0.5}
CONTROLS = [*POINTS, "untrained", "nsga2, population 20"]
CLEARLY = 1.05  # a ratio of IGD below this is a tie
COST = """
import advisor
from benchmarks.ppm_problems import shifted
advisor.solve(shifted("dtlz2", {}, 3, 0).problem(), 1000, solver="ppm-nsga2", seed=0, store=False)
"""


@dataclass
class PpmNsga3(Pretrained, Nsga3):
    pass


VARIANTS = {  # solver, budget, options
    "nsga2, 4,000 evaluations": ("nsga2", 4 * BUDGET, {}),
    "nsga2, population 20": ("nsga2", BUDGET, {"population_size": 20}),
    "fine-tuned": ("ppm-nsga2", BUDGET, {"fine_tune": True}),
    "nsga3 with the model": (PpmNsga3, BUDGET, {}),
}


def front_igd(benchmark: Benchmark, points: Points) -> float:
    return igd(points.F[points.front()], benchmark.front(1000))


def solved(benchmark: Benchmark, solver, budget: int, seed: int, options: dict) -> float:
    """IGD of all the feasible designs that a run evaluates."""
    settings = {"options": options, "seed": seed, "reduce": False, "store": False}
    return front_igd(benchmark, advisor.solve(benchmark.problem(), budget, solver=solver, **settings).points)


def single(benchmark: Benchmark, x: Array) -> float:
    return front_igd(benchmark, Points(x[None], *benchmark.evaluate(x[None])))


def measure(case: Case, method: str) -> float:
    benchmark = shifted(*case)
    if method in POINTS:
        return single(benchmark, np.full(case.variables, POINTS[method]))
    if method == "untrained":
        with tempfile.TemporaryDirectory() as folder:
            save_model(untrained(0), weights := Path(folder) / "untrained", {})
            return solved(benchmark, "ppm-nsga2", BUDGET, case.seed, {"weights": str(weights)})
    solver, budget, options = VARIANTS.get(method, (method, BUDGET, {}))
    return solved(benchmark, solver, budget, case.seed, options)


@cache
def known() -> dict[tuple[str, ...], float]:
    rows = csv.reader(RESULTS.read_text().splitlines()[1:]) if RESULTS.exists() else []
    return {tuple(row[:-1]): float(row[-1]) for row in rows}


def score(case: Case, method: str) -> float:
    key = (*map(str, case), method)
    if key not in known():
        header = [] if known() else [[*Case._fields, "method", "igd"]]
        known()[key] = float(f"{measure(case, method):.5g}")
        with RESULTS.open("a", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([*header, [*key, known()[key]]])
    return known()[key]


def scores(chosen: list[Case], methods: Iterable[str]) -> pd.DataFrame:
    table = {method: [score(case, method) for case in chosen] for method in methods}
    return pd.DataFrame(table, pd.MultiIndex.from_tuples(chosen, names=Case._fields))


def tally(title: str, holds: pd.Series, by: str = "variables") -> None:
    parts = ", ".join(f"{key}: {part.sum()}/{len(part)}" for key, part in holds.groupby(by))
    print(f"{title}: {holds.sum()}/{len(holds)} = {holds.mean():.0%} ({parts})")


def compare(ours: str, theirs: str, chosen: list[Case]) -> None:
    table = scores(chosen, [ours, theirs])
    ratio = (table[ours] / table[theirs]).fillna(1.0)  # where neither found a feasible design
    print(f"{ours} against {theirs}: wins-ties-losses and the median ratio of IGD")
    for key, part in [*ratio.groupby("variables"), ("all", ratio)]:
        wins, losses = (part < 1 / CLEARLY).sum(), (part > CLEARLY).sum()
        print(f"  {key:>5}: {wins}-{len(part) - wins - losses}-{losses}, {part.median():.2f}")
    print("  losses:", dict(ratio[ratio > CLEARLY].groupby("name").size().items()))


def corner() -> None:
    """One evaluation, at x = 0, gives the paper's figures for its model."""
    for name, published in (("zdt6", 0.655), ("lsmop8", 0.742), ("lsmop9", 0.810)):
        for variables in (250, 5000):
            plain = get(name, variables, 2)
            value, moved = (single(b, b.lower) for b in (plain, shifted(name, variables, 2, 0)))
            print(f"{name}, {variables} variables: paper {published}, x = 0 {value:.3f}, shifted {moved:.3g}")


def targets() -> None:
    table = scores(cases(HELD_OUT, SIZES), ["ppm-nsga2", "nsga2, 4,000 evaluations", "centre"])
    print(table.to_string(float_format="{:.3g}".format))
    for by in ("variables", "objectives", "name"):
        tally("No worse than nsga2 at 4,000", table["ppm-nsga2"] <= table["nsga2, 4,000 evaluations"], by)
    largest = table.xs(SIZES[-1], level="variables")
    print(f"Worst ratio to the centre at {SIZES[-1]}: {(largest['ppm-nsga2'] / largest['centre']).max():.2f}")
    table = scores(cases(HELD_OUT, SIZES[:-1]), ["ppm-nsga2", *CONTROLS])
    for control in CONTROLS:
        tally(f"Better than {control}", table["ppm-nsga2"] < table[control])
    for by in ("variables", "name"):
        tally("Better than every control", table["ppm-nsga2"] < table[CONTROLS].min(axis=1), by)


def peers() -> None:
    for peer in ("nsga2", "dgea", "wof", "lmocso", "cmocso"):
        compare("ppm-nsga2", peer, cases(HELD_OUT, SIZES))
    compare("ppm-nsga2", "surrogate", cases(HELD_OUT, SIZES[:2]))


def operator() -> None:
    for other in ("nsga3", "ppm-nsga2"):
        compare("nsga3 with the model", other, cases(HELD_OUT, SIZES[:-1]))


def tuning() -> None:
    compare("fine-tuned", "ppm-nsga2", cases(TUNING, SIZES[:-1]))


def cost() -> None:
    """A whole process on DTLZ2, imports included."""
    for variables in SIZES[-2:]:
        seconds, megabytes = measured("-c", COST.format(variables))
        print(f"{variables} variables: {seconds:.1f} s of CPU, {megabytes:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (corner, targets, peers, operator, tuning, cost)}
    for name in sys.argv[1:] or parts:
        parts[name]()
