"""Redundant objectives in a table of results, in the user's names."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from plotly.graph_objects import Figure

from advisor.core import limits
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.points import Array, Indices, Mask, Points
from advisor.featurizers.redundancy import AGREEMENT, METHODS, best_rows
from advisor.reduction.table import LEAST_ROWS, Analysis, front_rows
lazy from advisor.api.reduce_plot import redundancy_figure
lazy from advisor.core.tables import Table, folded

CONFLICT = -0.3  # the rank correlation below which two objectives are said to conflict
MOST_LISTED = 8
LARGEST = 1e300  # of a value whose differences are still numbers
COUNTERS = {"#", "id", "index", "no", "nr", "row", "run", "sample", "trial", "experiment"}  # never objectives
Columns = Hashable | Iterable[Hashable]


@dataclass(frozen=True, eq=False)
class Reduction:
    """Which objectives a front needs. They go by name, or by column index where the table was an array.

    `dropped` holds only what the rows confirm; `proposed` is what the method alone would keep.
    """

    names: list[Any]
    _analysis: Analysis
    _basis: list[str]

    @property
    def kept(self) -> list[Any]:
        return self._named(~self._analysis.dropped)

    @property
    def dropped(self) -> list[Any]:
        return self._named(self._analysis.dropped)

    @property
    def constant(self) -> list[Any]:
        return self._named(self._analysis.constant)

    @property
    def groups(self) -> list[list[Any]]:
        """Each kept objective, followed by the dropped ones that it stands for."""
        analysis = self._analysis
        return [
            [self.names[i], *self._named((analysis.partner == i) & analysis.dropped)]
            for i in np.flatnonzero(~analysis.dropped)
        ]

    @property
    def proposed(self) -> list[Any]:
        return self.delta_moss(0.0)

    @property
    def confirmed(self) -> bool:
        """Whether the rows are evidence enough, and bear out all that the method proposes."""
        return self._analysis.trusted and not self._analysis.suspects

    @property
    def error(self) -> float:
        """The share of the variance that is lost with `dropped`."""
        return self._analysis.error

    def delta_moss(self, delta: float) -> list[Any]:
        """The fewest objectives that lose at most the share `delta` of the variance. It is not checked."""
        if not (isinstance(delta, Real) and 0 <= delta <= 1):
            raise AdvisorError(f"delta must be a number from 0 to 1, not {delta!r}.")
        proposal, varying = self._analysis.proposal, self._analysis.varying
        return self._named(varying[proposal.delta_moss(delta)]) if proposal else self.kept

    def k_emoss(self, k: int) -> list[Any]:
        """The k objectives that lose the least variance. It is not checked."""
        proposal, varying = self._analysis.proposal, self._analysis.varying
        if not (proposal and isinstance(k, Integral) and 1 <= k <= len(varying)):
            raise AdvisorError(
                f"k must be a whole number from 1 to {len(varying)}, the objectives that vary, not {k!r}."
            )
        return self._named(varying[proposal.k_emoss(k)])

    def explain(self) -> str:
        """Which objectives move together, which conflict, which are constant, and on what evidence."""
        analysis, count = self._analysis, len(self.names)
        if self.dropped:
            verdict = f"{len(self.kept)} of the {count} objectives are enough: {_listed(self.kept)}."
        elif analysis.trusted:
            verdict = f"No objective is confirmed as redundant, so all {count} are kept."
        elif not analysis.suspects:
            verdict = f"Unconfirmed: no objective looks redundant in these rows, and all {count} are kept."
        else:
            verdict = "Unconfirmed: these rows can only suggest, so every objective is kept."
        return "\n".join([verdict, *self._together(), *self._conflicts(), *self._flat(), *self._basis])

    def plot(self) -> Figure:
        """The rank correlations, and each row of the front as a line across the objectives."""
        return redundancy_figure(self._analysis, self._labels(), self.explain().partition("\n")[0])

    def __str__(self) -> str:
        return self.explain()

    def __repr__(self) -> str:
        return f"Reduction(kept={self.kept}, dropped={self.dropped}, confirmed={self.confirmed})"

    def _named(self, columns: Mask | Indices) -> list[Any]:
        return [self.names[i] for i in np.arange(len(self.names))[columns]]

    def _labels(self) -> list[str]:
        return [_label(name) for name in self.names]

    def _together(self) -> Iterable[str]:
        analysis, labels = self._analysis, self._labels()
        R = analysis.correlation
        for i in np.flatnonzero(~analysis.dropped):
            if (copies := (analysis.partner == i) & analysis.dropped).any():
                yield (
                    f"Moving together with {labels[i]}: {_listed(self._named(copies))} "
                    f"(rank correlation {R[i, copies].min():.3f} or more)."
                )
        if (analysis.dropped & ~analysis.constant).any():
            yield (
                f"Choosing among these rows by the kept objectives alone gives up at most "
                f"{analysis.loss:.1%} of any objective's range; the variance lost is {self.error:.2%}."
            )
        for kept in dict.fromkeys(analysis.suspects.values()):
            suspects = np.array([column for column, partner in analysis.suspects.items() if partner == kept])
            yield (
                f"Unconfirmed: {analysis.method.upper()} would let {labels[kept]} stand for "
                f"{_listed(self._named(suspects))} (rank correlation {R[kept, suspects].min():.3f} or more"
                + (f"; dropping needs {AGREEMENT})." if analysis.trusted else ").")
            )

    def _conflicts(self) -> Iterable[str]:
        analysis, labels = self._analysis, self._labels()
        R = np.triu(analysis.correlation * np.outer(~analysis.dropped, ~analysis.dropped))
        pairs = sorted(zip(*np.nonzero(R <= CONFLICT), strict=True), key=lambda pair: R[pair])
        if pairs and len(analysis.front) > 2:
            listed = "; ".join(f"{labels[i]} and {labels[j]} ({R[i, j]:.2f})" for i, j in pairs[:MOST_LISTED])
            more = f"; and {len(pairs) - MOST_LISTED} more pairs" if len(pairs) > MOST_LISTED else ""
            yield f"In conflict: {listed}{more}."

    def _flat(self) -> Iterable[str]:
        flat = ~self._analysis.constant
        flat[self._analysis.varying] = False
        if self.constant:
            yield f"Constant: {_listed(self.constant)}."
        if flat.any() and len(self._analysis.front) > 1:
            names = _listed(self._named(flat))
            yield f"Constant on the front only, and kept to rule out the other rows: {names}."


def reduce_objectives(
    F: Any, method: str = "l-pca", *, minimize: Columns | None = None, maximize: Columns = ()
) -> Reduction:
    """Find the objectives that a table of results does not need.

    F: an array, a DataFrame, or the path of a CSV or Excel file; one row for each design.
    method: "l-pca" or "nl-mvu-pca".
    maximize: the columns in which more is better.
    minimize: the other objectives; by default all other columns of numbers.

    Rows with a missing value are left out, and so are those that a column `feasible` marks as false.
    """
    if not isinstance(method, str) or method.lower() not in METHODS:
        raise AdvisorError(f"method must be {' or '.join(map(repr, METHODS))}, not {method!r}.")
    table = _table(F)
    rising = _columns(maximize, table, "maximize")
    names = _objectives(table, rising, minimize)
    values = table[names].to_numpy(dtype=float, na_value=np.nan) * [-1 if n in rising else 1 for n in names]

    complete = (np.abs(values) < LARGEST).all(axis=1)
    feasible = _feasible(table)
    rows = values[complete & feasible]
    if not len(rows):
        raise AdvisorError("The table has no feasible row with a finite number for every objective.")
    front, sampled = front_rows(rows)
    trusted = len(front) >= LEAST_ROWS

    counted = f"{len(front):,} non-dominated row{'s' * (len(front) > 1)}"
    needed = "" if trusted else f"; confirming needs {LEAST_ROWS}"
    basis = [f"Evidence: {'a sample of ' * sampled}{counted} of {len(rows):,}{needed}."]
    basis.append("It holds for this table only; designs that are not in it may show other conflicts.")
    left_out = {"incomplete": (~complete).sum(), "infeasible": (complete & ~feasible).sum()}
    basis += [f"Rows left out as {why}: {count:,}." for why, count in left_out.items() if count]
    if rising:
        basis.append(f"Taken as better when larger: {_listed(rising)}; all others when smaller.")
    else:
        basis.append("Every objective was taken as better when smaller.")
    return Reduction(names, Analysis(front, _constant(rows), method.lower(), trusted), basis)


def probe_redundancy(points: Points, names: Sequence[str]) -> Reduction:
    """What a probe suggests. Its designs are far from the front, so it confirms and drops nothing."""
    rows = best_rows(points)
    basis = f"Evidence: {len(rows):,} designs of the probe. Only a run that reaches the front can confirm it."
    return Reduction(list(names), Analysis(rows, _constant(points.F[points.valid]), "l-pca", False), [basis])


def _constant(F: Array) -> Mask:
    return (F[:1] == F).all(axis=0) & (len(F) > 1)


def _table(source: Any) -> pd.DataFrame:
    if isinstance(source, str | PathLike):
        file = Table.read(Path(source))
        columns = file.numeric_columns()
        names = [file.header[j].strip() for j in columns]
        file.columns(names)  # refuses a name that is there twice
        flags = {name: file.texts(j) for name, j in file.columns(["feasible"]).items()}
        return pd.DataFrame(dict(zip(names, columns.values(), strict=True)) | flags)
    if isinstance(source, pd.DataFrame):
        table = source.infer_objects()
        for name in table.columns[table.columns.duplicated()]:
            raise AdvisorError(f"The table has two columns named {name!r}.")
        return table
    try:
        values = np.asarray(source, dtype=float)
    except TypeError, ValueError:
        values = np.zeros(0)
    if values.ndim != 2:
        raise AdvisorError(
            "F must be a table of numbers: a row for each design, a column for each objective."
        )
    return pd.DataFrame(values)


def _columns(given: Columns, table: pd.DataFrame, argument: str) -> list[Any]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    for k, name in enumerate(names):
        if isinstance(name, str) and len(alike := [c for c in table if folded(str(c)) == folded(name)]) == 1:
            names[k] = alike[0]
        elif isinstance(name, bool | np.bool_) or not isinstance(name, Hashable) or name not in table.columns:
            hint = did_you_mean(str(name), map(str, table.columns))
            raise AdvisorError(f"{argument} names {name!r}, which is not a column of the table{hint}.")
    return names


def _objectives(table: pd.DataFrame, rising: list[Any], minimize: Columns | None) -> list[Any]:
    numeric = list(table.select_dtypes("number", exclude="timedelta"))
    if minimize is None:
        falling = [n for n in numeric if n not in rising and n != "feasible" and table[n].notna().any()]
        falling = [n for n in falling if not (folded(str(n)) in COUNTERS and table[n].is_unique)]
    else:
        falling = _columns(minimize, table, "minimize")
    for name in [*falling, *rising]:
        if name in falling and name in rising:
            raise AdvisorError(f"The column {name!r} is in both minimize and maximize.")
        if name not in numeric:
            raise AdvisorError(f"The column {name!r} does not hold numbers only.")
    names = [name for name in numeric if name in falling or name in rising]
    if len(names) < 2:
        raise AdvisorError(f"The table needs at least 2 objectives with numbers, and has {len(names)}.")
    limits.check(len(names), limits.OBJECTIVES, "The table", "objectives")
    return names


def _feasible(table: pd.DataFrame) -> Mask:
    if "feasible" not in table:
        return np.ones(len(table), dtype=bool)
    return ~table["feasible"].astype(str).str.lower().isin(["false", "0", "0.0", "no"]).to_numpy()


def _label(name: Any) -> str:
    return f"column {name}" if isinstance(name, int) else str(name)


def _listed(names: Sequence[Any]) -> str:
    labels = [_label(name) for name in names]
    return " and ".join(filter(None, [", ".join(labels[:-1]), labels[-1]]))
