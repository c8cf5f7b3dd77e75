"""Time and peak memory of each feature through each interface, at a usual size and at ten times that.

python -m benchmarks.interfaces [start] [features] [workers] [dashboard]
"""

import os
import shlex
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd

import advisor
from advisor.core.files import examples_folder
from benchmarks.process import measured

USUAL = {"variables": 10, "objectives": 3, "constraints": 3, "budget": 20_000, "rows": 1000}
LOAD = "import advisor; problem = advisor.Problem.load('p.toml'); "
REOPEN = "result = advisor.solve(problem, 0, store='run.sqlite'); "
FEATURES = {  # the sizes that matter, then the job in Python and on the command line
    "recommend": (
        "variables objectives constraints budget",
        "advisor.recommend(problem, {budget}, seed=0).explain()",
        "recommend p.toml --budget {budget} --seed 0",
    ),
    "solve": (
        "variables objectives constraints budget",
        "print(advisor.solve(problem, {budget}, seed=0))",
        "solve p.toml --budget {budget} --seed 0 --store run.sqlite",
    ),
    "resume and pick": (
        "budget",
        REOPEN + "result.pick(weights=dict(f0=1))",
        "solve p.toml --budget {budget} --seed 0 --store run.sqlite",
    ),
    "save as CSV and HTML": (
        "budget",
        REOPEN + "result.save('a.csv'); result.save('a.html')",
        "solve p.toml --budget 0 --store run.sqlite --out a.csv --out a.html",
    ),
    "suggest": (
        "variables objectives constraints rows",
        "advisor.suggest(problem, 'table.csv', 5, seed=0)",
        "suggest p.toml --data table.csv --seed 0",
    ),
    "reduce": ("objectives rows", "advisor.reduce_objectives('outputs.csv').explain()", "reduce outputs.csv"),
}


def write_inputs(variables: int, objectives: int, constraints: int, rows: int, **_: int) -> None:
    """Distances to random places, which a function on arrays gives; and a table of its results."""
    Path("model.py").write_text(
        "import numpy as np\n"
        f"P = np.random.default_rng(0).random(({objectives + constraints}, {variables}))\n"
        "def f(**x):\n"
        "    X = np.column_stack(list(x.values()))\n"
        "    D = ((X * X).sum(1)[:, None] - 2 * X @ P.T + (P * P).sum(1)) / len(x)\n"
        "    return {f'f{i}': d for i, d in enumerate(D.T)}\n"
    )
    names = [f"f{i}" for i in range(objectives + constraints)]
    Path("p.toml").write_text(
        f"function = 'model.py:f'\nvectorized = true\nminimize = {names[:objectives]}\n"
        f"constraints = {[f'{name} <= 0.25' for name in names[objectives:]]}\n[variables]\n"
        + "".join(f"x{j} = [0, 1]\n" for j in range(variables))
    )
    problem = advisor.Problem.load("p.toml")
    table = pd.DataFrame(np.random.default_rng(1).random((rows, variables)), columns=list(problem.variables))
    table = table.assign(**problem.function(**table))
    table.to_csv("table.csv", index=False)
    table[names[:objectives]].to_csv("outputs.csv", index=False)


def start() -> None:
    def least(*arguments: str) -> float:
        return min(measured(*arguments)[0] for _ in range(3))

    solve = ["-m", "advisor", "solve", str(examples_folder() / "heat_sink.toml"), "--budget", "50"]
    imports = least("-c", "import numba, pandas, sklearn.ensemble")
    print(f"advisor --help: {least('-m', 'advisor', '--help'):.2f} s")
    print(f"import numba, pandas and scikit-learn's forests: {imports:.2f} s")
    print(
        f"the same with scikit-learn's top level alone: {least('-c', 'import numba, pandas, sklearn'):.2f} s"
    )
    first = measured(*solve, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir="."))[0]
    for words, seconds in (("small solve", least(*solve)), ("very first solve", first)):
        print(f"{words}: {seconds:.2f} s, {seconds / imports:.1f} times the imports")


def features() -> None:
    cells: dict[str, dict[str, str]] = {}
    for grown in ("usual", *USUAL):
        sizes = {name: size * (10 if name == grown else 1) for name, size in USUAL.items()}
        with chdir(tempfile.mkdtemp(dir=Path.cwd())):
            write_inputs(**sizes)
            for feature, (matter, code, line) in FEATURES.items():
                if grown in ("usual", *matter.split()):
                    ways = {
                        "Python": ["-c", LOAD + code.format(**sizes)],
                        "command": ["-m", "advisor", *shlex.split(line.format(**sizes))],
                    }
                    for way, arguments in ways.items():
                        cell = "{:.1f} s, {:.0f} MB".format(*measured(*arguments))
                        cells.setdefault(f"{feature}, {way}", {})[grown] = cell
    print(f"| | usual | {' | '.join(f'{10 * size:,} {name}' for name, size in USUAL.items())} |")
    print("|---" * (len(USUAL) + 2) + "|")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row.get(size, '') for size in ('usual', *USUAL))} |")


def workers() -> None:
    Path("sim.sh").write_text('sleep 0.5; echo "cost = $1"; echo "gain = $2"')
    command, variables = advisor.Command("sh sim.sh {a} {b}"), {"a": (0, 1), "b": (0, 1)}
    problem, seconds = advisor.Problem(command, variables=variables, minimize="cost", maximize="gain"), []
    for count, budget in ((8, 24), (8, 96), (1, 96)):  # the first only loads the code
        began = time.perf_counter()
        advisor.solve(problem, budget, seed=0, workers=count)
        seconds.append(time.perf_counter() - began)
    _, eight, one = seconds
    print(f"96 calls of 0.5 s: 8 workers {eight:.1f} s, one {one:.1f} s, {one / eight:.1f} times as long")


def dashboard() -> None:
    from tests.browser import browser, fill, press, served

    def wait(words: str, *texts: str) -> None:
        nonlocal began
        for text in texts:
            # A locator looks only every half second.
            page.wait_for_function("text => document.body.textContent.includes(text)", arg=text, polling=30)
        print(f"  {words}: {time.perf_counter() - began:.2f} s")
        time.sleep(2)
        began = time.perf_counter()

    write_inputs(**USUAL | {"objectives": 2})
    with browser() as context:
        for budget in (10_000, 100_000):
            print(f"dashboard, {budget:,} evaluations")
            page, began = context.new_page(), time.perf_counter()
            with served(Path(f"home-{budget}").absolute(), "p.toml") as address:
                page.goto(address)
                wait("from the command to the first page", "Budget: evaluations in all")
                fill(page, "Budget: evaluations in all", str(budget))
                press(page, "Recommend")
                wait("recommend", "The probe took")
                press(page, "Solve")
                wait("solve", "Compare with another solver")
                result = advisor.solve("p.toml", 0, store=next(Path(f"home-{budget}").rglob("*.sqlite")))
                for share in (0.1, 0.2, 0.3):
                    limit = f"f0 <= {result.front.f0.quantile(share)}"
                    row, began = result.pick(limit).name, time.perf_counter()
                    fill(page, "Limits", limit)
                    wait("a new limit", f"Design {row}")
                page.get_by_text("Parallel coordinates").click()
                page.locator(".parcoords-control-view").first.wait_for(state="attached")
                wait("parallel coordinates")
                page.reload()
                wait("reload", "Compare with another solver")


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (start, features, workers, dashboard)}
    os.environ["PYTHONPATH"] = str(Path.cwd())
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["ADVISOR_HOME"] = scratch
        for name in sys.argv[1:] or PARTS:
            PARTS[name]()
