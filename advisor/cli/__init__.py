"""The command line. It imports the numerical libraries only once a command runs."""

import signal
import sys

import typer

from advisor.cli import metadata, runs, tools
from advisor.core.errors import AdvisorError

app = typer.Typer(
    help="Probe a constrained multi-objective problem, get a solver recommended, and solve it.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    runs.recommend,
    runs.solve,
    tools.suggest,
    tools.reduce,
    tools.dashboard,
    tools.examples,
    tools.solvers,
):
    app.command()(command)
app.add_typer(metadata.app, name="metadata")


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a job scheduler's stop is as clean as Ctrl-C
    try:
        app(prog_name="advisor")
    except AdvisorError as error:
        print(f"advisor: {error}", file=sys.stderr)
        sys.exit(1)
