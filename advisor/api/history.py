"""A run's record as tables in the user's names, units and signs."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import moocore
import numpy as np
lazy import pandas as pd

from advisor.core.points import Array, Indices
from advisor.run.ledger import Ledger
from advisor.run.segments import output_columns

FLAGS = ("status", "feasible", "on_front", "source", "reason", "folder")


def flag_name(flag: str, header: Collection[str]) -> str:
    """In a saved history every flag ends in an underscore if the user has a name like one of them."""
    return f"{flag}_" if "status_" in header else flag


class History:
    """The finished rows at the moment it is made. Tables are built when first asked for."""

    def __init__(self, ledger: Ledger) -> None:
        self._record, self.problem = ledger.record, ledger.record.problem
        self._outcomes = list(ledger.record.outcomes)
        self._count = ledger.record.size
        self._sources = [(0, "data")]
        self._sources += [
            (row, s.settings["stage"]) for s, (row, _) in zip(ledger.segments, ledger.bounds, strict=True)
        ]
        self.given = ledger.given
        self.rows: Indices = np.arange(self._count)
        self.points = ledger.record.span(0, self._count)
        if ledger.done < ledger.spent:
            done = [np.arange(row, row + len(outcome.values)) for row, outcome in self._outcomes]
            self.rows = np.unique(np.concatenate([self.rows[:0], *done]))
            self.points = self.points.take(self.rows)

    @cached_property
    def front(self) -> Indices:
        """Feasible rows that none dominates, by the first objective. Designs that tie are all kept."""
        rows = np.flatnonzero(self.points.feasible)
        if len(rows):
            rows = rows[moocore.is_nondominated(self.points.F[rows], keep_weakly=True)]
        if self.given:  # a table may list a design twice
            both = np.hstack([self.points.X[rows], self.points.F[rows]])
            rows = rows[np.sort(np.unique(both, axis=0, return_index=True)[1])]
        return rows[np.argsort(self.points.F[rows, 0] * self.problem.signs[0], kind="stable")]

    def designs(self, rows: Indices) -> Array:
        return self._record.designs(self.rows[rows])

    @cached_property
    def outputs(self) -> dict[str, Array]:
        given = (name for names in dict.fromkeys(o.names for _, o in self._outcomes) for name in names)
        names = dict.fromkeys([*self.problem.outputs, *given])
        own = [
            name for name in names if name not in self.problem.variables and name not in self.problem.formulas
        ]
        return {name: c[self.rows] for name, c in output_columns(self._outcomes, own, 0, self._count).items()}

    def values(self, rows: Indices) -> dict[str, Any]:
        """Variables, then objectives, then other outputs and formulas."""
        designs, outputs = self.designs(rows), {name: column[rows] for name, column in self.outputs.items()}
        values = (
            self.problem.values(designs, {name: outputs[name] for name in self.problem.outputs}) | outputs
        )
        variables = self.problem.box.columns(designs)
        names = [
            name
            for name in [*self.problem.objectives, *outputs, *self.problem.formulas]
            if name not in variables
        ]
        return variables | {name: np.broadcast_to(values[name], len(rows)) for name in names}

    def table(self, rows: Indices) -> pd.DataFrame:
        return pd.DataFrame(self.values(rows), index=rows)

    @cached_property
    def flags(self) -> dict[str, Any]:
        reason, folder = (np.full(self._count, "", dtype=object) for _ in range(2))
        for row, outcome in self._outcomes:
            reason[row : row + len(outcome.values)] = outcome.error
            folder[row : row + len(outcome.values)] = outcome.folder
        reason, folder = reason[self.rows], folder[self.rows]
        status = np.where(reason == "", "ok", "failed").astype(object)
        unsaid = np.flatnonzero(~self.points.valid & (reason == ""))
        reason[unsaid] = self._causes(unsaid)
        status[unsaid] = np.where(self.rows[unsaid] < self.given, "incomplete", "failed")
        refused = unsaid[~self.problem.admits(self.designs(unsaid))]
        status[refused], reason[refused] = "ok", "it breaks a constraint on the inputs"
        starts, stages = zip(*self._sources, strict=True)
        flags = {
            "status": status,
            "feasible": self.points.feasible,
            "on_front": np.isin(np.arange(len(self.rows)), self.front),
            "source": np.array(stages, dtype=object)[np.searchsorted(starts, self.rows, side="right") - 1],
            "reason": reason,
        }
        return flags | ({"folder": folder} if folder.any() else {})

    def _causes(self, rows: Indices) -> Any:
        causes = np.full(len(rows), "a constraint is not finite", dtype=object)
        values = self.values(rows)
        for name in reversed([*self.problem.outputs, *self.problem.objectives]):
            causes[np.isinf(values[name])] = f"{name} is infinite"
            causes[np.isnan(values[name])] = f"{name} is NaN or missing"
        return causes

    def whole(self) -> pd.DataFrame:
        values = self.values(np.arange(len(self.rows)))
        suffix = "_" if any(name.casefold() in FLAGS for name in values) else ""
        return pd.DataFrame(values | {flag + suffix: column for flag, column in self.flags.items()})
