"""What a run found."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
lazy import pandas as pd
lazy from plotly.graph_objects import Figure

from advisor.api import findings
from advisor.api.choosing import Weights, binding, choose, within
from advisor.api.history import History
from advisor.core.constraints import violations
from advisor.core.errors import AdvisorError
from advisor.core.points import Array, Points
from advisor.run.course import Course
lazy from advisor.api.advice import Advice
lazy from advisor.api.plots import comparison_plot, front_plot
lazy from advisor.api.saving import save

SHOWN_ROWS = 10
LEAST_FOR_A_TREND = 20


class Result:
    """Tables are in your names, units and signs, and share one index: the row of `history`.

    evaluations: the calls that were made, failed ones included. seed: repeats this run.
    solver: its name. advice: why it was chosen, if you did not name it. store: the journal, if any.
    objective_groups: lists of objectives that were confirmed as one; singletons otherwise.
    """

    def __init__(self, course: Course, advice: Advice | None = None, finished: bool = True) -> None:
        ledger, solved = course.ledger, [s for s in course.ledger.segments if "solver" in s.settings]
        self.problem, self.advice, self.seed = course.problem, advice, course.seed
        self.solver: str | None = solved[-1].settings["solver"] if solved else getattr(advice, "solver", None)
        self.evaluations, self.budget, self.store = ledger.done, ledger.budget, ledger.keeper.path
        self.objective_groups = [[self.problem.objectives[m] for m in group] for group in course.groups()]
        self._history = History(ledger)
        self._population = np.flatnonzero(np.isin(self._history.rows, course.population(), kind="table"))
        self._repair, self._starts = ledger.repair, course.known.starts
        self._finished, self._resumed = finished, course.resumed
        self._remarks = [*course.known.notes, *getattr(course.solver, "notes", ()), *ledger.keeper.notes]

    @cached_property
    def front(self) -> pd.DataFrame:
        """The feasible designs that no other evaluated design beats."""
        return self._history.table(self._history.front)

    @cached_property
    def history(self) -> pd.DataFrame:
        """Every row of your data and every call, with status, feasible, on_front, source and reason."""
        return self._history.whole()

    @cached_property
    def population(self) -> pd.DataFrame:
        """The designs that the solver held at its end."""
        return self._history.table(self._population)

    @property
    def X(self) -> Any:
        """The front's variables, as an array."""
        return self.front[list(self.problem.variables)].to_numpy()

    @property
    def F(self) -> Array:
        """The front's objectives, as an array."""
        return self.points.F[self._history.front] * self.problem.signs

    @property
    def points(self) -> Points:
        """The history as solvers see it: in the unit cube, with every objective minimised."""
        return self._history.points

    @property
    def population_points(self) -> Points:
        return self.points.take(self._population)

    @cached_property
    def improving(self) -> bool:
        """Whether the last fifth of the evaluations still moved the front."""
        return bool(len(self._history.front)) and findings.improvement(self._history) > findings.IMPROVING

    @property
    def closest(self) -> pd.Series | None:
        """Where nothing is feasible, the design that came nearest."""
        return None if self._shortfall is None else pd.Series(self._shortfall[2] | {"feasible": False})

    def pick(
        self, where: str | Sequence[str] = (), *, weights: Weights | None = None, best: str | None = None
    ) -> pd.Series:
        """One design: at the knee of the front, by `weights`, or the `best` in one objective.

        `where` holds limits such as "mass <= 0.3". Weights are free of units, as each objective is
        scaled to its range on the front. `attrs["binding"]` names what holds the design back.
        """
        return self.design(choose(self._history, where, weights, best))

    def design(self, row: int) -> pd.Series:
        """One row of the history, as `pick` gives it."""
        if not 0 <= row < self.points.size:
            raise AdvisorError(f"The history has the rows 0 to {self.points.size - 1}, not {row}.")
        table = self._history.table(np.array([row]))
        real = all(dtype.kind == "f" for dtype in table.dtypes)
        design = (table if real else table.astype(object)).iloc[0]
        design.attrs["binding"] = binding(self._history, row)
        return design

    def within(self, where: str | Sequence[str]) -> pd.DataFrame:
        """The part of the front that meets these limits."""
        return self.front.loc[within(self._history, self._history.front, where)]

    def plot(
        self,
        columns: Sequence[str] | None = None,
        *,
        where: str | Sequence[str] = (),
        mark: int | None = None,
        parallel: bool | None = None,
    ) -> Figure:
        """The front as a plotly figure: a scatter plot, or parallel coordinates from four columns on.

        It shows the objectives unless `columns` are named, and marks the balanced pick or the row `mark`.
        """
        shown = within(self._history, self._history.front, where)
        if mark is None and len(shown):
            mark = choose(self._history, where, None, None)
        return front_plot(self._history, columns, shown, mark, parallel)

    def compare(self, *others: Result) -> Figure:
        """This front and others of the same problem in one figure, with their hypervolumes."""
        return comparison_plot([self, *others])

    def save(self, path: str | Path) -> None:
        """Write the history as .csv or .xlsx, which `data=` reads back, or a report as .html."""
        save(self, Path(path).expanduser())

    @cached_property
    def notes(self) -> list[str]:
        """What you should know about this result, in sentences."""
        advised = self.advice.warnings if self.advice is not None else []
        return [*self._verdict(), *findings.failures(self._history), *advised, *self._remarks]

    def _verdict(self) -> Iterator[str]:
        history, problem = self._history, self.problem
        if self._shortfall is not None:
            yield from findings.infeasibility(*self._shortfall)
        elif not len(history.front):
            yield "No feasible design was found, as no design has a result."
        elif self._finished and self.evaluations < self.budget:
            if problem.box.space.designs <= 10**6:
                yield "The space is exhausted: every allowed design was tried, so the front is complete."
            else:
                yield "The run ended early: it found no new design that the constraints on inputs allow."
        elif self.evaluations >= LEAST_FOR_A_TREND:
            yield (
                "The front was still improving in the last fifth of the run, so more budget should help."
                if self.improving
                else "The front barely moved in the last fifth of the run."
            )
        if any(constraint.equality for constraint in problem.constraints):
            yield f"An equality counts as met within {problem.tolerance:g}."
        if len(self._starts) and len(history.front):
            yield from self._comparison()
        if self._resumed:
            yield f"{self._resumed:,} evaluations came from the journal {self.store}."

    def _comparison(self) -> Iterator[str]:
        start = self.problem.box.encode(self._starts[:1])
        rows = np.flatnonzero((self.points.X == start).all(axis=1) & self.points.valid)
        if len(rows):
            names, pick = self.problem.objectives, self.pick()
            before = self.points.F[rows[0]] * self.problem.signs
            changes = ", ".join(
                f"{n} {was:.6g} to {pick[n]:.6g}" for n, was in zip(names, before, strict=True)
            )
            kind = "" if self.points.feasible[rows[0]] else ", which is infeasible,"
            yield f"From your starting design{kind} to the pick: {changes}."

    @cached_property
    def _shortfall(self) -> tuple[list[str], Array, dict[str, Any], int] | None:
        history, problem = self._history, self.problem
        if len(history.front):
            return None
        if len(rows := np.flatnonzero(self.points.valid)):
            constraints, excess = problem.constraints, findings.excess_table(history, rows)
            row = int((np.maximum(excess, 0) / findings.typical(excess)).sum(axis=1).argmin())
            design = {name: column.tolist()[0] for name, column in history.values(rows[[row]]).items()}
        elif self._repair is not None and not self._repair.admits(self._repair.surveyed).any():
            constraints, designs, row = (
                problem.input_constraints,
                problem.box.decode(self._repair.surveyed),
                0,
            )
            excess = violations(constraints, problem.input_excess(designs), problem.tolerance)
            design = problem.box.arguments(designs[0])
        else:
            return None
        return [constraint.name for constraint in constraints], excess, design, row

    @property
    def _main_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.problem.objectives, *self.problem.variables]))

    def summary(self) -> list[str]:
        """The run and its pick in a few sentences, then the notes."""
        by = f" with {self.solver}" if self.solver else ""
        size = len(self._history.front)
        designs = f"{size:,} design{'s' * (size != 1)}"
        run = f"after {self.evaluations:,} evaluations{by} (seed {self.seed})"
        lines = [f"{designs} on the front {run if self.evaluations or self.solver else 'of the data'}."]
        if size:
            pick = self.pick()
            lines.append(
                f"A balanced pick is row {pick.name}: {findings.shown(pick[self._main_columns].to_dict())}."
            )
            if held := pick.attrs["binding"]:
                lines.append(f"Binding there: {'; '.join(held[: findings.NAMED])}.")
        return lines + self.notes

    def __str__(self) -> str:
        first, *rest = self.summary()
        front = self.front.iloc[
            np.unique(
                np.linspace(0, len(self.front) - 1, SHOWN_ROWS * bool(len(self.front))).round().astype(int)
            )
        ]
        table = (
            [front[self._main_columns].to_string(max_cols=14, float_format="{:.5g}".format), ""]
            if len(front)
            else []
        )
        return "\n".join([first, "", *table, *rest])

    def __repr__(self) -> str:
        return f"<Result: {len(self._history.front):,} on the front, {self.evaluations:,} evaluations>"
