"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from advisor.core.errors import AdvisorError
lazy from advisor.api.saving import check_destination
lazy from advisor.core.files import check_writable
lazy from advisor.core.problem_file import imported

ProblemFile = Annotated[Path, Argument(metavar="PROBLEM.toml", help="Variables, objectives and constraints.")]
Budget = Annotated[int, Option(help="The most evaluations to make, the probe's included.")]
Seed = Annotated[int | None, Option(help="The same seed gives the same run.")]
Data = Annotated[Path | None, Option(help="Past results or starting designs: CSV, Excel or a journal.")]
Workers = Annotated[str, Option(help="Calls at once, or the address of a Dask scheduler.")]
Batch = Annotated[int | None, Option(help="The least number of designs proposed at once.")]
Store = Annotated[Path | None, Option(help="The journal to keep, or to go on from.")]
ModelFile = Annotated[Path | None, Option(help="A selector from 'advisor metadata train'.")]


def parsed(text: str) -> Any:
    """A number or truth value where the text spells one."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def solver_named(reference: str) -> Any:
    """A name in SOLVERS, or the class that 'file.py:Class' refers to."""
    return imported(reference, Path.cwd())[0] if ".py:" in reference else reference.lower()


def check_outputs(paths: list[Path], suffixes: tuple[str, ...], *inputs: Path | None) -> None:
    """Refuse now what could not be written after hours of work, or would replace an input."""
    for path in paths:
        check_destination(path, suffixes)
        if any(other and other.resolve() == path.resolve() for other in inputs):
            raise AdvisorError(
                f"--out would replace {path.name}, which this command reads; name another file."
            )
        check_writable(path)
