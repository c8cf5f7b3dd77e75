"""Each solver's final population beside published values, known behaviour and pymoo.

python -m benchmarks.faithful [TABLE ...] [behaviour] [peers]

The values in faithful.csv are IGD; docs/faithfulness.md gives their sources. A cell reads "ours / theirs".
"""

import csv
import sys
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from advisor.core.indicators import igd
from advisor.core.points import Array, nondominated
from advisor.problems import Benchmark, get
from advisor.solvers.blocks.strength import truncated
from benchmarks.speed_peers import ours, pymoo

SEEDS = 11


class Setting(NamedTuple):
    budget: int
    size: int = 100
    variables: int | None = None
    objectives: int | None = None
    options: tuple[tuple[str, str, object], ...] = ()  # solver, option, value
    slack: float = 1.3  # how far outside a range of runs a median may lie


PPS_PAPER = {"stillness": 1e-3, "shrink": 0.9, "end": 0.8, "scalarization": "inverse-tchebycheff"}
SMALL, LONG = Setting(20_000, variables=10), Setting(100_000, variables=30)
TABLES = {
    "lircmop": Setting(20_000, variables=30, options=(("cmoead", "scalarization", "pbi"),)),
    "pps": Setting(300_000, 300, 30, options=tuple(("pps", *option) for option in PPS_PAPER.items())),
    "ccmo": Setting(100_000),
    "cdtlz": Setting(30_000, 91),
    "platemo": SMALL,
    "prototype": SMALL,
    "lsmop": Setting(20_000, variables=200, objectives=2, slack=2.0),
}
BEHAVIOUR = (  # setting, problems, solvers that must have the smaller median IGD, than these or this number
    (Setting(30_000, variables=30), "lircmop13 lircmop14", "ctaea cmoea-ms", 0.5),
    (Setting(30_000, 91), "dc2dtlz1", "ctaea", 0.05),
    (SMALL, "lircmop1 lircmop7", "pps", "ccmo"),
    (SMALL, "mw9", "ccmo", "pps"),
    (SMALL, "mw9 lircmop11", "moead-dae pec-nsga2 pec-moead", "cmoead nsga2"),
    (SMALL, "lircmop1", "ec-nsga2 sr-nsga2", "nsga2"),
    (SMALL, "lircmop1", "ec-moead sr-moead", "cmoead"),
    (SMALL, "mw3", "top", 0.01),
    (SMALL, "lircmop1 lircmop7 cf6", "imtcmo", "ccmo"),
    (LONG, "lircmop7 dascmop1", "urcmo", "ccmo"),
    (LONG, "dascmop4", "ccmo", "urcmo"),
    (TABLES["lsmop"], "lsmop1 lsmop5", "wof lmocso cmocso", "nsga2"),
    (TABLES["lsmop"], "lsmop1", "dgea", "nsga2"),
    (TABLES["lsmop"], "shifted-lsmop1 shifted-lsmop5", "wof lmocso cmocso dgea", "nsga2"),
)


@cache
def problem(name: str, variables: int | None, objectives: int | None) -> tuple[Benchmark, Array]:
    """With its front. Where no formula gives one, it is an even sample of the best of three long runs."""
    benchmark = get(name, variables, objectives)
    if benchmark.front:
        return benchmark, benchmark.front(5000)
    F = np.concatenate(
        [ours(solver, benchmark, 300_000, 300, SEEDS) for solver in ("ccmo", "imtcmo", "urcmo")]
    )
    F = F[nondominated(F)]
    return benchmark, F[truncated(F, 400)]


@cache
def scores(solver: str, name: str, setting: Setting, tool=ours, seeds: int = SEEDS) -> Array:
    benchmark, front = problem(name, setting.variables, setting.objectives)
    options = {option: value for owner, option, value in setting.options if owner == solver}
    finals = (tool(solver, benchmark, setting.budget, setting.size, seed, **options) for seed in range(seeds))
    return np.array([igd(F[nondominated(F)], front) for F in finals])


def judged(row: dict[str, str], setting: Setting) -> tuple[float, str]:
    """Our figure, and whether it agrees, is better, is worse, or meets a value too scattered to judge by."""
    runs, value = scores(row["solver"], row["problem"], setting), float(row["value"])
    if row["low"]:
        figure, low, high = np.median(runs), float(row["low"]), float(row["high"])
        scattered, low, high = high >= 5 * low, low / setting.slack, high * setting.slack
    elif row["deviation"]:
        figure, margin = runs.mean(), max(2 * float(row["deviation"]), 0.15 * value)
        scattered, low, high = float(row["deviation"]) >= value / 2, value - margin, value + margin
    else:
        figure, scattered, low, high = np.median(runs), False, value / 1.5, value * 1.5
    return (
        figure,
        "scattered" if scattered else "better" if figure < low else "worse" if figure > high else "agrees",
    )


def table(name: str) -> None:
    with Path(__file__).with_suffix(".csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["table"] == name]
    cells, tally = defaultdict(dict), defaultdict(int)
    marks = {"agrees": "{}", "scattered": "({})", "better": "*{}*", "worse": "**{}**"}
    for row in rows:
        figure, verdict = judged(row, TABLES[name])
        cells[row["solver"]][row["problem"]] = marks[verdict].format(f"{figure:.3g} / {row['value']}")
        tally[verdict] += 1
    problems = list(cells[rows[0]["solver"]])
    print(f"| Solver | {' | '.join(problems)} |\n{'|---' * (len(problems) + 1)}|")
    for solver, line in cells.items():
        print(f"| `{solver}` | {' | '.join(line.values())} |")
    print(f"\n{name}: {dict(tally)}")


def behaviour() -> None:
    print("| Problem | Expected ahead | Of | Holds |\n|---|---|---|---|")
    for setting, names, leaders, rivals in BEHAVIOUR:
        for name in names.split():
            solvers = f"{leaders} {rivals if isinstance(rivals, str) else ''}".split()
            median = {solver: np.median(scores(solver, name, setting)) for solver in solvers}
            ahead, behind = leaders.split(), solvers[len(leaders.split()) :]
            bar = min(median[solver] for solver in behind) if behind else rivals
            late = [f"`{solver}`" for solver in ahead if not median[solver] < bar]
            left, right = (", ".join(f"`{s}` {median[s]:.3g}" for s in side) for side in (ahead, behind))
            print(f"| {name} | {left} | {right or bar} | {'**not** ' + ', '.join(late) if late else 'yes'} |")


def peers() -> None:
    """Medians of 5 seeds at 15,000 evaluations. pymoo's MOEA/D takes no constraints."""
    print("| Solver | Problem | Ours | pymoo |\n|---|---|---|---|")
    for solver, names in (
        ("nsga2", "zdt1 mw3 c2dtlz2"),
        ("nsga3", "dtlz2 mw3 c2dtlz2"),
        ("ctaea", "mw3 c2dtlz2"),
        ("cmoead", "zdt1 dtlz2"),
    ):
        for name in names.split():
            mine, theirs = (
                np.median(scores(solver, name, Setting(15_000), tool, 5)) for tool in (ours, pymoo)
            )
            print(f"| `{solver}` | {name} | {mine:.3g} | {theirs:.3g} |")


if __name__ == "__main__":
    PARTS = {**{name: partial(table, name) for name in TABLES}, "behaviour": behaviour, "peers": peers}
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
        print(flush=True)
