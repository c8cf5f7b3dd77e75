"""What a run keeps of its past, in memory and in its journal."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from advisor.core.calls import Outcome
from advisor.core.points import Array

Placed = tuple[int, Outcome]  # the row of a call's first design, and what the call gave


class Call(NamedTuple):
    """A finished call. `position` counts designs from the start of its segment."""

    position: int
    X: Array
    designs: Array
    outcome: Outcome


@dataclass
class Segment:
    """A stretch of a run under one plan. `summary` is None until it has ended."""

    settings: dict[str, Any]
    summary: dict[str, Any] | None = None
    calls: list[Call] = field(default_factory=list)


class Known(NamedTuple):
    """The user's own table: designs with their outcomes, and `starts` that are yet to be evaluated."""

    designs: Array
    outcomes: list[Placed]
    starts: Array
    notes: list[str]


def output_columns(
    outcomes: Iterable[Placed], names: Iterable[str], first: int, count: int
) -> dict[str, Array]:
    """The named outputs of `count` rows from `first` on; NaN where a call did not give one."""
    alike: dict[tuple[str, ...], tuple[list[int], list[Array]]] = {}
    for row, outcome in outcomes:
        rows, values = alike.setdefault(outcome.names, ([], []))
        rows += range(row - first, row - first + len(outcome.values))
        values.append(outcome.values)
    columns = {name: np.full(count, np.nan) for name in names}
    for given, (rows, values) in alike.items():
        places = np.array(rows, dtype=np.int64)
        for name, column in zip(given, np.concatenate(values).T, strict=True):
            if name in columns:
                columns[name][places] = column
    return columns
