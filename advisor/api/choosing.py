"""Choosing one design from a front."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from advisor.api.findings import excess_table, typical
from advisor.api.history import History
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.formulas import Formula
from advisor.core.points import Array, Indices
from advisor.core.problem import CONSTANTS
from advisor.core.variables import is_number

BULGE = 0.05  # a front that is flatter than this has no knee
BINDING = 0.01  # of a constraint's usual slack, or of a variable's range
SAMPLED = 2000
EXPLORING = 20  # the first designs, whose slack is usual; later ones hug the constraints
Weights = Mapping[str, float] | Sequence[float]


def choose(history: History, where: str | Sequence[str], weights: Weights | None, best: str | None) -> int:
    if not len(history.front):
        raise AdvisorError("There is no design to pick, as no feasible design was found.")
    if best is not None and weights is not None:
        raise AdvisorError("Give weights or best, not both.")
    rows = within(history, history.front, where)
    if not len(rows):  # a limit on something else than an objective can lead off the front
        rows = within(history, np.flatnonzero(history.points.feasible), where)
    if not len(rows):
        raise AdvisorError(f"No design qualifies: none of the feasible ones meets {where!r}.")
    front = history.points.F[history.front]
    extent = np.ptp(front, axis=0)
    loss = (history.points.F[rows] - front.min(axis=0)) / np.where(extent > 0, extent, 1.0)
    total = loss.sum(axis=1)
    if weights is None and best is None and total.min() < 1 - BULGE:
        return int(rows[total.argmin()])
    weighted = loss * _weights(history.problem.objectives, {best: 1} if best is not None else weights)
    return int(rows[np.lexsort((total, weighted.max(axis=1)))[0]])


def binding(history: History, row: int) -> list[str]:
    """The constraints and bounds that a design is at, or within 1% of."""
    problem, rows = history.problem, np.array([row])
    valid = np.flatnonzero(history.points.valid)
    scale = typical(excess_table(history, valid[:EXPLORING]))
    excess = excess_table(history, rows)[0]
    never_slack = ~(excess_table(history, valid[:: len(valid) // SAMPLED + 1]) < 0).any(axis=0)
    near = (
        excess >= -BINDING * scale
    ) & ~never_slack  # one that is reported as 0 whenever it holds says nothing
    found = [c.name for c, close in zip(problem.constraints, near, strict=True) if close or c.equality]
    box, X, design = problem.box, history.points.X[row], history.designs(rows)[0]
    for axis, j in enumerate(box.free):
        if not box.space.unordered[axis]:
            name = list(problem.variables)[j]
            if design[j] == box.low[j] or X[axis] < BINDING:
                found.append(f"{name} at its lower bound")
            elif design[j] == box.high[j] or X[axis] > 1 - BINDING:
                found.append(f"{name} at its upper bound")
    return found


def within(history: History, rows: Indices, where: str | Sequence[str]) -> Indices:
    if not where:
        return rows
    values: dict[str, Any] = CONSTANTS | history.values(rows)
    met = np.ones(len(rows), dtype=bool)
    for text in [where] if isinstance(where, str) else where:
        formula = Formula(text, history.problem.labels)
        for name in formula.names:
            if name not in values:
                raise formula.error(f"uses {name!r}, which is not a column{did_you_mean(name, values)}")
        if not formula.is_test:
            raise formula.error("is not a limit: it needs a comparison such as <= or >=")
        with np.errstate(all="ignore"):
            met &= formula(values) == 1
    return rows[met]


def _weights(objectives: Sequence[str], weights: Weights | None) -> Array:
    if weights is None:
        return np.ones(len(objectives))
    if isinstance(weights, Mapping):
        for name in weights.keys() - set(objectives):
            raise AdvisorError(f"{name!r} is not an objective{did_you_mean(str(name), objectives)}.")
        weights = [weights.get(name, 0) for name in objectives]
    if np.shape(weights) != (len(objectives),):
        raise AdvisorError(f"weights needs one number for each of {', '.join(objectives)}.")
    if not (all(is_number(w) and 0 <= w < np.inf for w in weights) and any(weights)):
        raise AdvisorError("Weights must be numbers from 0, and not all 0.")
    return np.array(weights, dtype=float)
