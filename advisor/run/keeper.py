"""Where a run's journal and call folders go, and when a run that was given no journal gets one."""

import os
import sys
from functools import cached_property
from pathlib import Path
from typing import Literal

from advisor.core.errors import AdvisorError
from advisor.core.files import data_folder, new_run_name
from advisor.core.problem import Problem
from advisor.run.journal import Journal
from advisor.run.segments import Segment

Store = str | os.PathLike[str] | Literal[False] | None
PATIENCE_SECONDS = 3.0
CHEAP_SECONDS = 2e-5  # below this, writing an evaluation down costs about as much as making it again


class Keeper:
    """`store` is a path, None for a journal once the evaluations are worth one, or False for none."""

    def __init__(self, problem: Problem, store: Store) -> None:
        if not (store is None or store is False or isinstance(store, str | os.PathLike) and store):
            raise AdvisorError(f"store must be the path of a journal, not {store!r}.")
        self.problem = problem
        self.journal: Journal | None = None
        self.path = Path(store).expanduser().absolute() if store else None
        self.watching = store is None
        self.notes: list[str] = []

    def open(self) -> list[Segment]:
        """The past of a named store."""
        if self.path is None:
            return []
        self.journal = Journal(self.path)
        try:
            self.journal.claim(self.problem.definition())
            return self.journal.load()
        except BaseException:
            self.close()
            raise

    def is_due(self, seconds: float, evaluations: int) -> bool:
        return self.watching and seconds > max(PATIENCE_SECONDS, CHEAP_SECONDS * evaluations)

    def begin(self, segments: list[Segment]) -> None:
        """Start a journal in the data folder. If that fails the run goes on, as stopping would lose it."""
        self.watching, self.path = False, self._stem.with_suffix(".sqlite")
        try:
            self.open()
            assert self.journal is not None
            self.journal.write_all(segments)
            note = f"Evaluations are kept in {self.path}; give that as store= to resume this run."
        except AdvisorError as error:
            self.close()
            self.path, note = None, f"This run has no journal, so save its result. {error}"
        self.notes.append(note)
        print(f"advisor: {note}", file=sys.stderr)

    @cached_property
    def _stem(self) -> Path:
        return data_folder() / "runs" / new_run_name()

    @cached_property
    def calls(self) -> Path:
        """The folder that holds a command's own folders."""
        place = self.path or self._stem
        return place.with_name(f"{place.stem}-calls")

    def close(self) -> None:
        if self.journal is not None:
            self.journal.close()
            self.journal = None
