"""advisor recommend and advisor solve. Both always keep a journal."""

import hashlib
import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from advisor.cli import options as shared
from advisor.cli.options import Batch, Budget, Data, ModelFile, ProblemFile, Seed, Store, Workers
from advisor.core.errors import AdvisorError
from advisor.core.files import data_folder, new_run_name, replacing
lazy from advisor.api import jobs
lazy from advisor.api.saving import REPORTS, TABLES, write_table
lazy from advisor.core.problem import Problem

RANKED = 8


def recommend(
    problem: ProblemFile,
    budget: Budget,
    seed: Seed = None,
    data: Data = None,
    workers: Workers = "1",
    batch: Batch = None,
    store: Store = None,
    model: ModelFile = None,
    out: Annotated[Path | None, Option(help="Write the ranking as .csv or .xlsx.")] = None,
) -> None:
    """Probe the problem, and say which solver suits it and why."""
    loaded, settings = Problem.load(problem), {"seed": seed, "data": data, "batch": batch, "model": model}
    shared.check_outputs([out] if out else [], TABLES, data, store)
    with _journal(store, problem, ["recommend", loaded.definition(), budget, settings]) as store:
        advice = jobs.recommend(
            loaded,
            budget,
            seed=seed,
            data=data,
            batch=batch,
            model=model,
            workers=shared.parsed(workers),
            store=store,
            progress=True,
        )
        print(
            advice,
            advice.ranking.head(RANKED).to_string(index=False, float_format="{:.1%}".format),
            sep="\n\n",
        )
        if out:
            write_table(out, ranking=advice.ranking)
    given = settings | {"workers": None if workers == "1" else workers, "store": store}
    flags = [str(word) for name, value in given.items() if value is not None for word in (f"--{name}", value)]
    print(
        "\nTo go on from this probe:\n ",
        shlex.join(["advisor", "solve", str(problem), "--budget", str(budget), *flags]),
    )


def solve(
    problem: ProblemFile,
    budget: Budget,
    seed: Seed = None,
    data: Data = None,
    workers: Workers = "1",
    solver: Annotated[
        str | None, Option(help="Skip the probe, and use this solver or 'file.py:Class'.")
    ] = None,
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="A setting of that solver.")
    ] = None,
    out: Annotated[
        list[Path] | None, Option(help="Write the history as .csv or .xlsx, or a report as .html.")
    ] = None,
    batch: Batch = None,
    store: Store = None,
    reduce: Annotated[bool | None, Option(help="Merge redundant objectives for the search.")] = None,
    model: ModelFile = None,
) -> None:
    """Find the Pareto front. After an interruption, the same command resumes."""
    loaded = Problem.load(problem)
    shared.check_outputs(out or [], REPORTS, data, store)
    settings: dict[str, Any] = {"seed": seed, "data": data, "batch": batch, "reduce": reduce, "model": model}
    if malformed := [text for text in option or () if "=" not in text]:
        raise AdvisorError(f"--option takes NAME=VALUE, not {malformed[0]!r}.")
    settings["options"] = {
        name: shared.parsed(value) for name, value in (text.split("=", 1) for text in option or ())
    }
    with _journal(store, problem, ["solve", loaded.definition(), budget, solver, settings]) as store:
        chosen = solver and shared.solver_named(solver)
        result = jobs.solve(
            loaded,
            budget,
            solver=chosen,
            workers=shared.parsed(workers),
            store=store,
            progress=True,
            **settings,
        )
        if result.advice:
            print(result.advice.headline())
        print(result)
        for path in out or ():
            result.save(path)
            print(f"Wrote {path}.")
    print(f"To add evaluations or save again, repeat the command with --store {shlex.quote(str(store))}")


@contextmanager
def _journal(store: Path | None, problem: Path, call: list[Any]) -> Iterator[Path]:
    """The named store, or the journal that this same call left unfinished, or a new one."""
    key = hashlib.sha256(json.dumps([problem.resolve(), *call], default=str).encode()).hexdigest()[:20]
    marker = data_folder() / "unfinished" / key
    if store is None:
        if not marker.exists():
            with replacing(marker) as draft:
                draft.write_text(f"{new_run_name()}.sqlite")
        path = data_folder() / "runs" / marker.read_text()
    else:
        path = store
    try:
        yield path
    except KeyboardInterrupt:
        print(
            f"advisor: stopped. Every finished evaluation is in {path}; the same command resumes.",
            file=sys.stderr,
        )
        raise Exit(130) from None
    if store is None:
        marker.unlink(missing_ok=True)
