"""The one way to an evaluation: budget, repeats, retries, the journal and progress."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from advisor.core.calls import Outcome
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.points import Array, Indices, Points
from advisor.core.problem import Problem
from advisor.run.keeper import Keeper
from advisor.run.record import Record
from advisor.run.repair import Repair
from advisor.run.segments import Call, Known, Segment

SHARED = "in one call with other designs: "
MISTAKES_ALLOWED = 3  # before the first success; more means that the definition is wrong
GAPS_ALLOWED = 10  # calls without some output, likewise
CALL_BYTES, ROW_BYTES = 8192, 512  # set aside in the journal, beside the design itself
NO_ROWS = np.zeros(0, dtype=np.int64)


@dataclass
class Batch:
    """Designs for the rows from `first` on. Each row in `waiting` needs a `Ledger.receive`."""

    first: int
    designs: Array
    waiting: range | list[int]


T = TypeVar("T")
Calls = Generator[Batch, None, T]
Progress = Callable[[int, int], None]


class Diverged(Exception):
    """A replay proposed other designs than the journal holds."""


class Ledger:
    """Rows are the user's table, then each segment's evaluations in the order proposed."""

    def __init__(self, problem: Problem, budget: int, batch: int, known: Known, keeper: Keeper) -> None:
        self.budget, self.batch, self.keeper = budget, batch, keeper
        self.record = Record(problem, budget + len(known.designs))
        self.space, self._box = problem.box.space, problem.box
        given = np.concatenate([known.designs, known.starts])
        self.repair = Repair(problem, problem.box.encode(given)) if problem.input_constraints else None
        self.together = problem.caller.vectorized  # until one such call raises
        self.progress: Progress | None = None
        self.given = self.done = 0
        self.segments: list[Segment] = []
        self.bounds: list[tuple[int, int]] = []  # each segment's first row and first outcome
        self._retries = problem.caller.retries
        self._interrupted: Segment | None = None
        self._replay: dict[int, Call] = {}
        self._batch = Batch(0, given[:0], [])
        self._settled = 0  # outcomes before the current batch
        self._seconds = self._doubt = 0.0
        self._trusted = False

    @property
    def spent(self) -> int:
        return self.record.size - self.given

    def left(self) -> int:
        return max(self.budget + self.given - self.record.seen.size, 0)

    def restore(self, known: Known, past: list[Segment]) -> None:
        """Take in the user's table and the ended segments; an interrupted one waits for `begin`."""
        self.record.add_table(known, [call.X for segment in past for call in segment.calls])
        self.given = self.record.size
        for segment in past:
            if segment.summary is None:
                self._interrupted = segment
            else:
                self._open(replace(segment, calls=[]))
                self._absorb(segment.calls)

    def begin(self, settings: dict[str, Any]) -> None:
        """Start a segment, or replay the interrupted one if it had the same settings."""
        if self._interrupted is not None and self._interrupted.settings == settings:
            self._replay = {call.position: call for call in self._interrupted.calls}
            self._interrupted = None
        self.abandon()
        self._open(Segment(settings))
        self._write_segment()

    def abandon(self) -> None:
        """End the interrupted segment where it stands, keeping its evaluations."""
        if (segment := self._interrupted) is not None:
            self._interrupted = None
            self._open(Segment(segment.settings))
            self._absorb(segment.calls)
            self.end({})

    def end(self, summary: dict[str, Any]) -> None:
        self._absorb(list(self._replay.values()))
        self._replay = {}
        self.segments[-1].summary = summary
        self._write_segment()

    def export(self) -> list[Segment]:
        ends = [start for _, start in self.bounds[1:]] + [len(self.record.outcomes)]
        return [
            replace(segment, calls=[self._call(first, *placed) for placed in self.record.outcomes[start:end]])
            for segment, (first, start), end in zip(self.segments, self.bounds, ends, strict=False)
        ]

    def evaluate(self, X: Array, exact: Array | None = None) -> Calls[Points]:
        """One point for each row of X. Only designs that are new and admissible are called.

        `exact` gives the same designs in the user's own numbers; they are distinct, new and admissible.
        """
        X, record = self.space.snap(X), self.record
        todo, first, rows = X, record.size, NO_ROWS
        if self.repair is not None and exact is None:
            X, admitted = self.repair(X)
            todo = X[admitted]
        plain = len(todo) == len(X)
        while len(todo) and (left := self.left()):
            size = max(self.batch, left // (self._retries + 1)) if self._retries else len(todo)
            start = record.size
            rows = record.seen.enter(todo[:size], left)
            todo = todo[size:]
            if record.size == start:
                continue
            if exact is None:
                designs = self._box.decode(record.seen.X[start : record.size])
            else:
                designs, exact = exact[: record.size - start], exact[size:]
            together = self.together
            yield from self._run(start, designs, exact is not None)
            if tries := self._retries or together != self.together:
                plain = False
                yield from self._retry(np.arange(start, record.size), tries)
        if plain and record.size - first == len(X):
            return record.span(first, record.size)
        return record.at(rows, X) if plain and len(rows) == len(X) else record.recall(X)

    def _retry(self, rows: Indices, tries: int) -> Calls[None]:
        record = self.record
        for _ in range(tries):
            rows, start = record.failed(rows)[: self.left()], record.size
            if not len(rows):
                return
            record.seen.enter(record.seen.X[rows], len(rows), again=True)
            yield from self._run(start, record.designs(rows), True)
            rows = np.arange(start, record.size)

    def _run(self, first: int, designs: Array, exact: bool) -> Calls[None]:
        record = self.record
        batch = self._batch = Batch(first, designs, range(first, first + len(designs)))
        self._settled = len(record.outcomes)
        if self._replay:
            self._replay_into(batch)
        if exact:
            record.keep_exact(first, designs)
        if batch.waiting:
            if self.keeper.journal is not None:
                each = 16 * designs.shape[1] + 8 * len(record.problem.outputs) + ROW_BYTES
                calls = 1 if self.together else len(batch.waiting)
                self.keeper.journal.reserve(each * len(batch.waiting) + CALL_BYTES * calls)
            yield batch
        self.settle()

    def settle(self) -> None:
        """Score the current batch, as far as its outcomes are in."""
        if len(self._batch.designs):
            self.record.score(self._batch.first, self._batch.designs, self.record.outcomes[self._settled :])

    def receive(self, row: int, outcome: Outcome, checked: bool = False) -> None:
        """Take the outcome of one call on the current batch, and write it down at once."""
        count = len(outcome.values)
        if outcome.error and count > 1:
            outcome = outcome._replace(error=SHARED + outcome.error)
        self._note(row, outcome)
        if self.keeper.journal is not None:
            self.keeper.journal.write_call(
                len(self.segments) - 1, self._call(self.bounds[-1][0], row, outcome)
            )
        elif self.keeper.is_due(self._seconds, self.done):
            self.keeper.begin(self.export())
        if self.progress is not None:
            self.progress(self.done, self.budget)
        if not (self._trusted or checked):
            self._check_definition(outcome)

    def _note(self, row: int, outcome: Outcome) -> None:
        self.record.outcomes.append((row, outcome))
        self._count(outcome)

    def _count(self, outcome: Outcome) -> None:
        self.done += len(outcome.values)
        self._seconds += outcome.seconds
        if outcome.error.startswith(SHARED):
            self.together = False

    def _check_definition(self, outcome: Outcome) -> None:
        """Stop early where no call can ever succeed, instead of spending the budget on it."""
        needed = self.record.problem.outputs
        missing = [name for name in needed if name not in outcome.names]
        if not outcome.error and not missing:
            self._trusted = True
        elif outcome.mistake:
            self._doubt += len(outcome.values) / MISTAKES_ALLOWED
            if self._doubt > 0.99:
                raise AdvisorError(
                    f"The function cannot work as it is: {outcome.error.removeprefix(SHARED)}."
                )
        elif outcome.names:
            hint = did_you_mean(missing[0], [name for name in outcome.names if name not in needed])
            self._doubt += 1 if hint else len(outcome.values) / GAPS_ALLOWED
            if self._doubt > 0.99:
                given = ", ".join(outcome.names[:12])
                raise AdvisorError(
                    f"The problem needs a number {missing[0]!r}{hint}, but a call gives {given}."
                )

    def _replay_into(self, batch: Batch) -> None:
        offset, X = self.bounds[-1][0], self.record.seen.X[: self.record.size]
        found = {row: self._replay[row - offset] for row in batch.waiting if row - offset in self._replay}
        answered = {row + i for row, call in found.items() for i in range(len(call.X))}
        skipped = len(answered) < len(batch.waiting) and len(found) < len(self._replay)
        if skipped or not all(
            np.array_equal(call.X, X[row : row + len(call.X)]) for row, call in found.items()
        ):
            self.record.seen.truncate(batch.first)
            self._batch = Batch(0, batch.designs[:0], [])
            raise Diverged
        for row, call in found.items():
            self._note(row, self._replay.pop(call.position).outcome)
        batch.waiting = [row for row in batch.waiting if row not in answered]

    def _absorb(self, calls: list[Call]) -> None:
        if calls:
            calls = sorted(calls, key=lambda call: call.position)
            rows = np.cumsum([0] + [len(call.X) for call in calls]).tolist()
            X, designs = np.concatenate([c.X for c in calls]), np.concatenate([c.designs for c in calls])
            self.record.add(X, designs, [(row, call.outcome) for row, call in zip(rows, calls, strict=False)])
            for call in calls:
                self._count(call.outcome)

    def _open(self, segment: Segment) -> None:
        self.segments.append(segment)
        self.bounds.append((self.record.size, len(self.record.outcomes)))

    def _write_segment(self) -> None:
        if self.keeper.journal is not None:
            self.keeper.journal.write_segment(len(self.segments) - 1, self.segments[-1])

    def _call(self, first: int, row: int, outcome: Outcome) -> Call:
        rows = np.arange(row, row + len(outcome.values))
        return Call(row - first, self.record.seen.X[rows], self.record.designs(rows), outcome)
