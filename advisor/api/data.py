"""The user's table of past results and starting designs, checked against the problem."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from advisor.api.history import FLAGS, flag_name
from advisor.core.calls import Outcome
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.points import Array, Mask
from advisor.core.problem import Problem
from advisor.core.tables import Table, folded
from advisor.core.variables import Choice, Integer, Real
from advisor.run.journal import Journal, is_journal
from advisor.run.segments import Known, Placed, output_columns

ROUND_OFF = 1e-9  # of a variable's range: a spreadsheet keeps 15 digits
NAMED_ROWS = 10


def read_data(problem: Problem, data: Any) -> tuple[Problem, Known]:
    """A row with its outputs is a result, and one with none is a design to evaluate first.

    The problem comes back too, as a table can tell the outputs of a function on arrays.
    """
    if isinstance(data, str | Path) and is_journal(Path(data).expanduser()):
        data = _journal_table(Path(data).expanduser())
    table = Table.read(_framed(problem, data), [list(problem.variables)[j] for j in problem.box.free])
    titles = [title.strip().lower() for title in table.header]
    if not problem.objectives and "f1" in titles:
        names = [title for title in titles if re.fullmatch(r"[fgh]\d+", title)]
        problem = problem.shaped(sorted(names, key=lambda name: (name[0], int(name[1:]))))
    places = table.columns([*problem.variables, *problem.outputs, *problem.formulas])
    flags = table.columns([flag_name(flag, table.header) for flag in FLAGS])
    notes: list[str] = []

    def leave_out(rows: Any, why: str) -> Mask:
        if rows.any():
            notes.append(f"{table.name}: {_listed(table, rows)} left out, {why}.")
        return ~rows

    designs = _designs(problem, table, places)
    kept = leave_out(np.isnan(designs).any(axis=1), "as a variable has no value")
    slack = ROUND_OFF * np.maximum(problem.box.high - problem.box.low, np.abs(problem.box.high))
    outside = ((designs < problem.box.low - slack) | (designs > problem.box.high + slack)) & kept[:, None]
    for j in np.flatnonzero(outside.any(axis=0)):
        name, variable = list(problem.variables.items())[j]
        why = "is outside its range" if isinstance(variable, Real) else "has none of its allowed values"
        kept &= leave_out(outside[:, j] & kept, f"as {name!r} {why}")
    if len(kept) and not kept.any():
        raise AdvisorError(f"{notes[-1]} That leaves no row.")
    designs = np.where(kept[:, None], designs.clip(problem.box.low, problem.box.high), problem.box.low)

    outputs = _outputs(problem, table, places, [*places.values(), *flags.values()], notes)
    needed = [name for name in problem.outputs or problem.objectives if name not in problem.variables]
    filled = np.zeros((len(designs), len(needed)), dtype=bool)
    for k, name in enumerate(needed):
        if name in places:
            filled[:, k] = np.isfinite(outputs[name] if name in outputs else table.numbers(places[name]))
    reasons = _failures(table, flags, [places[name] for name in needed if name in places], filled)
    failed = reasons != ""
    start = kept & ~failed & ~filled.any(axis=1)
    if (partial := kept & ~failed & ~start & ~filled.all(axis=1)).any() and problem.outputs:
        notes.append(f"{table.name}: {_listed(table, partial)} not used, as an output has no value.")
    if problem.input_constraints:
        kept &= leave_out(start & ~problem.admits(designs), "as a constraint on the inputs is broken")

    result = kept & ~start
    values = np.array(list(outputs.values())).reshape(len(outputs), len(designs)).T[result]
    outcomes: list[Placed] = [(0, Outcome(tuple(outputs), values))]
    outcomes += [(int(i), Outcome.failed(1, reasons[result][i])) for i in np.flatnonzero(failed[result])]
    return problem, Known(designs[result], outcomes, designs[kept & start], notes)


def _framed(problem: Problem, data: Any) -> Any:
    """Dicts, lists of them and arrays of designs, as a DataFrame."""
    if isinstance(data, pd.Series) or isinstance(data, dict) and all(np.ndim(v) == 0 for v in data.values()):
        data = [dict(data)]
    if not isinstance(data, dict | list | np.ndarray):
        return data
    try:
        if isinstance(data, dict) or len(data) and isinstance(data[0], dict):
            return pd.DataFrame(data)
        return pd.DataFrame(np.atleast_2d(data), columns=list(problem.variables))
    except ValueError as error:
        raise AdvisorError(f"The data are not a table with one column for each variable: {error}.") from None


def _designs(problem: Problem, table: Table, places: dict[str, int]) -> Array:
    """NaN where a cell is blank, and infinite where it is none of a variable's values."""
    designs = np.tile(problem.box.low, (len(table.cells), 1))
    for j, (name, variable) in enumerate(problem.variables.items()):
        if name not in places:
            continue
        if name in problem.labels:
            labels = [str(label) for label in problem.labels[name]]
            loose = {folded(label): k for k, label in enumerate(labels)}
            index = (loose if len(loose) == len(labels) else {}) | {
                label: k for k, label in enumerate(labels)
            }
            texts = table.texts(places[name])
            designs[:, j] = [
                index.get(t, index.get(folded(t), np.inf if t.strip() else np.nan)) for t in texts
            ]
            continue
        column = designs[:, j] = table.numbers(places[name])
        if isinstance(variable, Choice):
            same = np.isclose(column[:, None], np.array(variable.values, dtype=float), rtol=ROUND_OFF, atol=0)
            designs[:, j] = np.where(same.any(axis=1), same.argmax(axis=1), np.abs(column) + np.inf)
        elif isinstance(variable, Integer):
            designs[np.isfinite(column) & (column != np.rint(column)), j] = np.inf
    return designs


def _outputs(
    problem: Problem, table: Table, places: dict[str, int], used: list[int], notes: list[str]
) -> dict[str, Array]:
    """The outputs that the problem needs, all or none, and any other column of numbers."""
    try:
        others = {table.header[j].strip(): column for j, column in table.numeric_columns(used).items()}
    except AdvisorError:  # a column that the problem does not need is no reason to refuse the table
        others = {}
    others = {name: column for name, column in others.items() if name not in places}
    if any(name in places or did_you_mean(name, others) for name in problem.outputs):
        table.require(problem.outputs)
    elif others and problem.outputs:
        notes.append(
            f"{table.name} has no column {problem.outputs[0]!r}, so its rows count as starting designs."
        )
    return {name: table.numbers(places[name]) for name in problem.outputs if name in places} | others


def _failures(table: Table, flags: dict[str, int], outputs: list[int], filled: Mask) -> Any:
    """Why each row's call failed: as a saved history flags it, or as a word in place of its outputs."""
    reasons = np.full(len(table.cells), "", dtype=object)
    status, reason = (flags.get(flag_name(flag, table.header)) for flag in ("status", "reason"))
    why = table.texts(reason) if reason is not None else [""] * len(reasons)
    rows = np.flatnonzero(~filled.all(axis=1))
    for j in [*outputs, status] if len(rows) else []:
        texts = table.texts(j) if j is not None else []
        for i in rows if texts else []:
            if re.match(r"fail|crash|error|time ?out|diverge", folded(texts[i])):
                reasons[i] = why[i] or texts[i]
    return reasons


def _listed(table: Table, rows: Mask) -> str:
    names = [str(name) for name in table.cells.index[rows]]
    more = f" and {len(names) - NAMED_ROWS:,} more" if len(names) > NAMED_ROWS else ""
    return f"row {names[0]} is" if len(names) == 1 else f"rows {', '.join(names[:NAMED_ROWS])}{more} are"


def _journal_table(path: Path) -> pd.DataFrame:
    journal = Journal(path)
    try:
        variables = (journal.definition or {}).get("variables", [])
        calls = [call for segment in journal.load() for call in segment.calls]
    finally:
        journal.close()
    if not calls:
        raise AdvisorError(f"The journal {path.name} holds no evaluation.")
    designs = np.concatenate([call.designs for call in calls])
    columns: dict[str, Any] = {
        v["name"]: [v["values"][int(k)] for k in column] if "values" in v else column
        for v, column in zip(variables, designs.T, strict=True)
    }
    sizes = [len(call.X) for call in calls]
    placed = list(zip(np.cumsum([0, *sizes]).tolist(), (call.outcome for call in calls), strict=False))
    names = dict.fromkeys(name for call in calls for name in call.outcome.names if name not in columns)
    columns |= output_columns(placed, names, 0, len(designs))
    errors = np.repeat([call.outcome.error for call in calls], sizes)
    flags = {"status": np.where(errors == "", "ok", "failed"), "reason": errors}
    suffix = "_" if any(flag in columns for flag in FLAGS) else ""
    return pd.DataFrame(columns | {flag + suffix: column for flag, column in flags.items()})
