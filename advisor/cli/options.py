"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from advisor.core.errors import AdvisorError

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
    from advisor.core.problem_file import imported

    return imported(reference, Path.cwd())[0] if ".py:" in reference else reference.lower()


def check_outputs(paths: list[Path], suffixes: tuple[str, ...], *inputs: Path | None) -> None:
    """Refuse now what could not be written after hours of work, or would replace an input."""
    from advisor.api.saving import check_destination
    from advisor.core.files import check_writable

    for path in paths:
        check_destination(path, suffixes)
        if any(other and other.resolve() == path.resolve() for other in inputs):
            raise AdvisorError(
                f"--out would replace {path.name}, which this command reads; name another file."
            )
        check_writable(path)
