"""What a run's history says, in sentences."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import moocore
import numpy as np

from advisor.api.history import History
from advisor.core.constraints import excesses, violations
from advisor.core.points import Array, Indices, nondominated

LAST_SHARE = 0.2
IMPROVING = 0.002  # mean gain of the front's points, in units of its extent
MOST_COMPARED = 500
NAMED = 8


def shown(values: Mapping[str, Any]) -> str:
    pairs = [f"{name} = {v:.6g}" if isinstance(v, float) else f"{name} = {v}" for name, v in values.items()]
    return ", ".join(pairs[: 3 * NAMED]) + (", ..." if len(pairs) > 3 * NAMED else "")


def excess_table(history: History, rows: Indices) -> Array:
    """By how much each constraint is broken in these rows; 0 or less where it is met."""
    problem = history.problem
    values = problem.values(history.designs(rows), {n: history.outputs[n][rows] for n in problem.outputs})
    return violations(
        problem.constraints, excesses(problem.constraints, values, len(rows)), problem.tolerance
    )


def typical(excess: Array) -> Array:
    """The usual size of each column, which makes constraints comparable."""
    return np.array([np.median(c[np.isfinite(c) & (c != 0)].tolist() or [1.0]) for c in np.abs(excess).T])


def failures(history: History) -> Iterator[str]:
    if history.points.valid.all():
        return
    flags = history.flags
    reasons = flags["reason"][(flags["status"] == "failed") & (flags["source"] != "data")]
    if len(reasons):
        kinds = [re.sub(r"\d+\.\d+", "#", reason)[:120] for reason in reasons]
        example = reasons[kinds.index(Counter(kinds).most_common(1)[0][0])]
        calls = len(history.rows) - history.given
        example = " ".join(example.split())[:300]
        yield f"{len(reasons):,} of {calls:,} calls failed, most often with: {example}"


def infeasibility(names: list[str], excess: Array, closest: Mapping[str, Any], row: int) -> Iterator[str]:
    """`excess` holds every design that was judged, and `row` is the closest."""
    never = [
        repr(name) for name, met in zip(names, np.asarray((excess <= 0).any(axis=0)), strict=True) if not met
    ]
    cause = (
        f"Never met: {', '.join(never[:NAMED])}"
        if never
        else "Each constraint was met, but never all at once"
    )
    yield f"No feasible design was found. {cause}."
    short = [f"{name!r} by {by:.4g}" for name, by in zip(names, excess[row], strict=True) if not by <= 0]
    yield f"The closest design is infeasible, and misses {', '.join(short[:NAMED])}: {shown(closest)}."


def improvement(history: History) -> float:
    """How far the last fifth of the evaluations moved the front (IGD+), in units of its extent."""
    points, spent = history.points, len(history.rows) - history.given
    end = len(history.rows) - max(1, round(LAST_SHARE * spent))
    before, now = points.F[:end][points.feasible[:end]], points.F[history.front]
    if not len(before):
        return np.inf
    before, now = before[nondominated(before)], now[:: len(now) // MOST_COMPARED + 1]
    extent = np.ptp(np.vstack([now, before]) if len(now) > 1 else points.F[points.feasible], axis=0)
    extent[extent == 0] = 1.0
    if now.shape[1] > 31 or now.shape[1] == 1:  # outside what moocore takes
        return float(np.mean([np.linalg.norm(np.maximum(before - f, 0) / extent, axis=1).min() for f in now]))
    return float(moocore.igd_plus(before / extent, ref=now / extent))
