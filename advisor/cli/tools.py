"""The commands that evaluate nothing."""

import shutil
import sys
from pathlib import Path
from textwrap import fill
from typing import Annotated

from typer import Argument, Option

from advisor.cli.options import Data, ProblemFile, Seed, check_outputs
from advisor.core.errors import AdvisorError
from advisor.core.files import examples_folder, replacing
lazy from advisor.api import stepwise
lazy from advisor.api.jobs import solve
lazy from advisor.api.reduce import reduce_objectives
lazy from advisor.api.saving import TABLES, csv_text, write_table
lazy from advisor.core.problem import Problem
lazy from advisor.dashboard.launch import launch
lazy from advisor.run.plan import summary
lazy from advisor.solvers import SOLVERS

Names = list[str] | None


def suggest(
    problem: ProblemFile,
    data: Data = None,
    count: Annotated[int, Option(help="How many designs.")] = 5,
    seed: Seed = None,
    out: Annotated[Path | None, Option(help="Write them as .csv or .xlsx instead of printing CSV.")] = None,
) -> None:
    """Propose the next designs to try by hand, from a table of results."""
    loaded = Problem.load(problem)
    check_outputs([out] if out else [], TABLES, data)
    designs = stepwise.suggest(loaded, data, count, seed=seed)
    if data and len(front := solve(loaded, 0, data=data).front):
        print(f"The best designs so far:\n{front.to_string(index=False, max_rows=20)}\n", file=sys.stderr)
    for note in designs.attrs["notes"]:
        print(note, file=sys.stderr)
    if out:
        write_table(out, designs=designs)
    print(f"Wrote {len(designs)} designs to {out}." if out else csv_text(designs).rstrip("\r\n"))


def reduce(
    table: Annotated[Path, Argument(help="A CSV or Excel file with one column for each objective.")],
    minimize: Annotated[
        Names, Option(help="A column to minimise; by default all that are not maximised.")
    ] = None,
    maximize: Annotated[Names, Option(help="A column in which more is better.")] = None,
    method: Annotated[str | None, Option(help="l-pca or nl-mvu-pca.")] = None,
    out: Annotated[Path | None, Option(help="Write a plot as .html.")] = None,
) -> None:
    """Say which objectives in a table of results are redundant."""
    check_outputs([out] if out else [], (".html",), table)
    given = {"minimize": minimize, "maximize": maximize, "method": method}
    reduction = reduce_objectives(table, **{name: value for name, value in given.items() if value})  # type: ignore[arg-type]
    print(reduction.explain())
    if out:
        with replacing(out) as draft:
            reduction.plot().write_html(draft)


def dashboard(
    problem: Annotated[
        Path | None, Argument(metavar="[PROBLEM.toml]", help="Your own function or simulator.")
    ] = None,
    port: Annotated[int, Option(min=1, max=65535)] = 8501,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
) -> None:
    """Open the dashboard, on this computer alone."""
    launch(problem, port, browser)


def examples(folder: Annotated[Path, Argument()] = Path("examples")) -> None:
    """Copy the example problems to a new folder."""
    try:
        shutil.copytree(examples_folder(), folder, ignore=shutil.ignore_patterns("__pycache__"))
    except OSError as error:
        raise AdvisorError(f"{folder} cannot be made: {error.strerror}.") from None
    print(*sorted(folder.glob("*.toml")), sep="\n")


def solvers() -> None:
    """List the solvers."""
    for name, solver in SOLVERS.items():
        print(fill(summary(solver), 100, initial_indent=f"{name:11}", subsequent_indent=" " * 11))
