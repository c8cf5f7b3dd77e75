"""advisor metadata: retraining."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from advisor.cli.options import Workers, check_outputs, parsed, solver_named
lazy from advisor.core.errors import AdvisorError
lazy from advisor.metadata import build as building
lazy from advisor.metadata import pretrain as pretraining
lazy from advisor.metadata import train as training
lazy from advisor.metadata.catalogue import Case, catalogue
lazy from advisor.metadata.study import Study
lazy from advisor.metadata.table import SHIPPED, read_evidence
lazy from advisor.run.plan import Plan
lazy from advisor.selection.evidence import Evidence
lazy from advisor.selection.instance_space import Goal
lazy from advisor.solvers import SOLVERS

app = Typer(
    help="Measure solvers, retrain the selector, and report on it.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
Added = Annotated[
    Path | None, Argument(metavar="[TABLE]", help="Your table's folder, which adds to the shipped one.")
]


@app.command()
def build(
    table: Annotated[
        Path, Argument(help="The folder to fill. What it or the shipped table has is not run again.")
    ],
    problem: Annotated[list[Path] | None, Option(help="A TOML problem of your own.")] = None,
    problems: Annotated[str, Option("--set", help="Benchmarks: none, small, standard or full.")] = "small",
    solver: Annotated[list[str] | None, Option(help="A name or 'file.py:Class'; by default all.")] = None,
    budget: Annotated[
        list[int] | None, Option(min=1, help="By default 50, 150, 500, 2000 and 20000.")
    ] = None,
    seeds: Annotated[int, Option(min=1)] = 3,
    workers: Workers = "1",
) -> None:
    """Run solvers on problems at several budgets. After an interruption, the same command resumes."""
    plans = [Plan(solver_named(name)) for name in solver or SOLVERS]
    cases = [*catalogue(problems), *(Case(path.absolute()) for path in problem or ())]
    failures = building.build(
        table,
        cases,
        {plan.name: plan.factory for plan in plans},
        budget or building.BUDGETS,
        seeds,
        parsed(workers),
    )
    if failures:
        print(*failures, sep="\n", file=sys.stderr)
        raise Exit(1)


@app.command()
def train(
    table: Added = None, out: Annotated[Path, Option(help="For --model and model=.")] = Path("model.npz")
) -> None:
    """Fit a selector, and say how it does on problems held out."""
    check_outputs([out], (".npz",))
    model, validation = training.train(_evidence(table))
    model.save(out)
    print(validation.to_string(), f"Wrote {out}, which chooses by the {model.selector.method}.", sep="\n")


@app.command()
def report(
    table: Annotated[
        Path | None, Argument(metavar="[TABLE]", help="A table's folder, or a MATILDA metadata.csv.")
    ] = None,
    out: Annotated[Path, Option(help="A page as .html, or the table for MATILDA as .csv.")] = Path(
        "report.html"
    ),
    budget: Annotated[int, Option(help="Of a table: the budget to show.")] = 20_000,
    maximize: Annotated[bool, Option(help="Of a MATILDA file: more is better.")] = False,
    relative: Annotated[bool, Option(help="Of a MATILDA file: epsilon is a share of the best.")] = False,
    epsilon: Annotated[float, Option(help="Of a MATILDA file: the limit of a good performance.")] = 0.2,
) -> None:
    """Write one page with the instance space, the footprints and the selector's validation."""
    if table is not None and not table.is_dir():
        check_outputs([out], (".html",), table)
        Study.read(table).report(out, Goal(maximize=maximize, relative=relative, epsilon=epsilon))
    elif out.suffix.lower() == ".csv":
        training.study(_evidence(table), budget).write(out)
    else:
        check_outputs([out], (".html", ".csv"))
        for title, validation in training.report(_evidence(table), budget, out).items():
            print(title, validation.to_string(), sep="\n", end="\n\n")
    print(f"Wrote {out}.")


@app.command()
def pretrain(
    out: Annotated[Path, Argument(help="The weights, as .safetensors.")] = Path("ppm.safetensors"),
    steps: Annotated[int | None, Option(min=1, help="By default as many as the shipped weights had.")] = None,
    seed: Annotated[int, Option(min=0)] = 0,
    device: Annotated[str, Option(help="cpu or cuda.")] = "cpu",
) -> None:
    """Train the population model of ppm-nsga2. After an interruption, the same command resumes."""
    pretraining.pretrain(out, seed=seed, device=device, **({"steps": steps} if steps else {}))


def _evidence(table: Path | None) -> Evidence:
    if table is not None and not any(table.glob("*.json")):
        raise AdvisorError(f"{table} holds no metadata table; make one with advisor metadata build.")
    return read_evidence([SHIPPED, table] if table else [SHIPPED])
