"""The history of a run: each design, what its call gave, and its objectives and constraints."""

import numpy as np

from advisor.core.calls import ArrayCaller, Outcome
from advisor.core.points import Array, Indices, Mask, Points
from advisor.core.problem import Problem
from advisor.run.seen import Seen
from advisor.run.segments import Known, Placed, output_columns


class Record:
    """Rows are added in the order proposed, and scored once their outcomes are in.

    exact: designs that the user gave, which the unit cube would change by round-off.
    hidden: rows of the user's table that are incomplete or break a constraint on the inputs.
    """

    def __init__(self, problem: Problem, expected: int) -> None:
        self.seen = Seen(problem.box.space.size, expected)
        self.outcomes: list[Placed] = []
        self.exact: dict[int, Array] = {}
        self.hidden: set[int] = set()
        self._adopt(problem)

    def _adopt(self, problem: Problem) -> None:
        self.problem = problem
        self._on_arrays = (
            isinstance(problem.caller, ArrayCaller) and not problem.equalities
        )  # outputs are F, G
        self._F = np.full((self.size, len(problem.objectives)), np.nan)
        self._G = np.full((self.size, len(problem.output_constraints) + problem.equalities), np.nan)

    @property
    def size(self) -> int:
        return self.seen.size

    def add(self, X: Array, designs: Array, outcomes: list[Placed]) -> None:
        """Append finished rows, repeats included. `outcomes` count rows from the first of them."""
        first, start = self.size, len(self.outcomes)
        self.seen.enter(X, len(X), again=True)
        self.keep_exact(first, designs)
        self.outcomes += [(first + row, outcome) for row, outcome in outcomes]
        self.score(first, designs, self.outcomes[start:])

    def add_table(self, known: Known, journalled: list[Array]) -> None:
        """Start with the user's table, less the designs that the journal will bring."""
        if not len(known.designs):
            return
        X, designs, outcomes = self.problem.box.encode(known.designs), known.designs, known.outcomes
        if journalled:
            past = Seen(X.shape[1], 0)
            past.enter(np.concatenate(journalled), sum(map(len, journalled)))
            X, designs, outcomes = _selected(X, designs, outcomes, past.find(X) < 0)
        self.add(X, designs, outcomes)
        unknown = np.isin(np.arange(len(X)), self.failed(np.arange(len(X))))
        unknown[[row for row, outcome in outcomes if outcome.error]] = False
        self.discard(np.flatnonzero(unknown | ~self.problem.admits(designs)))

    def keep_exact(self, first: int, designs: Array) -> None:
        decoded = self.problem.box.decode(self.seen.X[first : first + len(designs)])
        self.exact |= {first + int(i): designs[i] for i in np.flatnonzero((decoded != designs).any(axis=1))}

    def designs(self, rows: Indices) -> Array:
        designs = self.problem.box.decode(self.seen.X[rows])
        if self.exact:
            for i, row in enumerate(rows.tolist()):
                if row in self.exact:
                    designs[i] = self.exact[row]
        return designs

    def score(self, first: int, designs: Array, outcomes: list[Placed]) -> None:
        """Work out F and G for the rows from `first` on."""
        if not self.problem.objectives and (names := next((o.names for _, o in outcomes if o.names), None)):
            self._adopt(self.problem.shaped(names))
        problem, end = self.problem, first + len(designs)
        if end > len(self._F):
            self._F, self._G = (_extended(part[:first], len(self.seen.X)) for part in (self._F, self._G))
        if len(outcomes) == 1 and _is_whole(outcome := outcomes[0][1], problem, len(designs)):
            if self._on_arrays and outcome.names == problem.outputs:
                F, G = outcome.values[:, : self._F.shape[1]], outcome.values[:, self._F.shape[1] :]
                self._F[first:end], self._G[first:end] = F, G
                return
            F, G = problem.score(designs, dict(zip(outcome.names, outcome.values.T, strict=True)))
            if _finite(F) and _finite(G):
                self._F[first:end], self._G[first:end] = F, G
                return
        outputs = output_columns(outcomes, problem.outputs, first, len(designs))
        F, G = problem.score(designs, outputs)
        valid = np.zeros(len(designs), dtype=bool)
        for row, outcome in outcomes:
            valid[row - first : row - first + len(outcome.values)] = not outcome.error
        valid &= np.isfinite(np.column_stack([F, G, *outputs.values()])).all(axis=1)
        F[~valid] = G[~valid] = np.nan
        self._F[first:end], self._G[first:end] = F, G

    def discard(self, rows: Indices) -> None:
        """Keep these rows from solvers and from the front."""
        self._F[rows] = self._G[rows] = np.nan
        self.hidden.update(rows.tolist())

    def failed(self, rows: Indices) -> Indices:
        return rows[np.isnan(self._F[rows, 0])] if self.problem.objectives else rows

    def span(self, first: int, end: int) -> Points:
        return Points(self.seen.X[first:end], self._F[first:end], self._G[first:end])

    def at(self, rows: Indices, X: Array) -> Points:
        """The points in `rows`; where a row is -1, its design in X without an outcome."""
        known = rows >= 0
        if np.count_nonzero(known) == len(rows):
            return Points(self.seen.X.take(rows, 0), self._F.take(rows, 0), self._G.take(rows, 0))
        F, G = (np.full((len(rows), part.shape[1]), np.nan) for part in (self._F, self._G))
        points = Points(X.copy(), F, G)
        for mine, theirs in zip(points, (self.seen.X, self._F, self._G), strict=True):
            mine[known] = theirs[rows[known]]
        return points

    def recall(self, X: Array) -> Points:
        return self.at(self.seen.find(X), X)

    def history(self) -> Points:
        """What a solver starts from: no hidden row, and no failure that was tried again."""
        points = self.span(0, self.size)
        kept = points.valid
        failed = np.flatnonzero(~kept)
        kept[failed] = self.seen.find(points.X[failed]) == failed
        kept[list(self.hidden)] = False
        return points.take(kept)


def _selected(
    X: Array, designs: Array, outcomes: list[Placed], kept: Mask
) -> tuple[Array, Array, list[Placed]]:
    before: Indices = np.cumsum(kept) - kept
    parts = [(row, o._replace(values=o.values[kept[row : row + len(o.values)]])) for row, o in outcomes]
    return X[kept], designs[kept], [(int(before[row]), o) for row, o in parts if len(o.values)]


def _is_whole(outcome: Outcome, problem: Problem, count: int) -> bool:
    """The usual case for cheap functions, which has a faster path: one call gave every output, all finite."""
    complete = outcome.names == problem.outputs or set(outcome.names).issuperset(problem.outputs)
    return complete and not outcome.error and len(outcome.values) == count and _finite(outcome.values)


def _finite(values: Array) -> bool:
    return bool(np.count_nonzero(np.isfinite(values)) == values.size)


def _extended(part: Array, capacity: int) -> Array:
    larger = np.empty((capacity, part.shape[1]))
    larger[: len(part)] = part
    return larger
