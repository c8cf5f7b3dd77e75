"""A run's SQLite journal. docs/formats.md describes the file."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from advisor.core.calls import Outcome
from advisor.core.errors import AdvisorError
from advisor.core.points import Array
from advisor.run.segments import Call, Segment

FORMAT = 1
APPLICATION = 0x41445652  # "ADVR"
PAGE_BYTES = 4096
SPARE_PAGES = 16
SLOW_SECONDS = 0.05  # a call that took longer is worth waiting for the disk
SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE problem (definition TEXT NOT NULL);
CREATE TABLE segments (number INTEGER PRIMARY KEY, settings TEXT NOT NULL, summary TEXT);
CREATE TABLE calls (
    segment INTEGER NOT NULL, position INTEGER NOT NULL, count INTEGER NOT NULL,
    cube BLOB NOT NULL, designs BLOB NOT NULL, names TEXT NOT NULL, outputs BLOB NOT NULL,
    error TEXT NOT NULL, folder TEXT NOT NULL, seconds REAL NOT NULL
);
CREATE TABLE padding (bytes BLOB);
COMMIT;
"""


def is_journal(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


class Journal:
    """While it is open, no other run can use the file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._synced: bool | None = None
        with self._explained():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=2, isolation_level=None, check_same_thread=False)
        try:
            self._open()
        except BaseException:
            self._db.close()
            raise

    def _open(self) -> None:
        with self._explained():
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if not self._one("SELECT count(*) FROM sqlite_master"):
                self._db.executescript(SCHEMA)
            if self._one("PRAGMA application_id") != APPLICATION:
                raise AdvisorError(f"{self.path} is a database of another program, not a journal.")
            if (version := self._one("PRAGMA user_version")) > FORMAT:
                raise AdvisorError(f"{self.path} has format {version}, which needs a newer advisor.")
            self._db.executescript("PRAGMA journal_mode = PERSIST; PRAGMA secure_delete = OFF")

    @property
    def definition(self) -> dict[str, Any] | None:
        with self._explained():
            return json.loads(self._one("SELECT coalesce(max(definition), 'null') FROM problem"))

    def claim(self, definition: dict[str, Any]) -> None:
        """Tie the journal to its problem. One that holds another problem's results is refused."""
        text, stored = json.dumps(definition), self.definition
        if stored == (definition := json.loads(text)):
            return
        with self._explained():
            if stored and self._one("SELECT count(*) FROM calls WHERE error = ''"):
                part = next(key for key in definition if stored.get(key) != definition[key])
                raise AdvisorError(
                    f"{self.path} is the journal of a different problem (the {part} changed); name another "
                    "store, and give this one as data if its results still hold."
                )
            self._db.executescript(
                "BEGIN; DELETE FROM calls; DELETE FROM segments; DELETE FROM problem; COMMIT"
            )
            self._db.execute("INSERT INTO problem VALUES (?)", [text])

    def load(self) -> list[Segment]:
        with self._explained():
            rows = self._db.execute(
                "SELECT settings, coalesce(summary, 'null') FROM segments ORDER BY number"
            )
            segments = [Segment(json.loads(settings), json.loads(summary)) for settings, summary in rows]
            calls = self._db.execute("SELECT * FROM calls ORDER BY segment, position")
            for number, position, count, cube, designs, names, outputs, error, folder, seconds in calls:
                names, error, folder = map(json.loads, (names, error or '""', folder))
                outcome = Outcome(tuple(names), _unpacked(outputs, count), error, False, folder, seconds)
                call = Call(position, _unpacked(cube, count), _unpacked(designs, count), outcome)
                segments[number].calls.append(call)
        return segments

    def write_segment(self, number: int, segment: Segment) -> None:
        summary = None if segment.summary is None else json.dumps(segment.summary)
        with self._explained():
            self._db.execute(
                "REPLACE INTO segments VALUES (?, ?, ?)", [number, json.dumps(segment.settings), summary]
            )

    def write_call(self, segment: int, call: Call) -> None:
        outcome = call.outcome
        arrays = [
            np.ascontiguousarray(a, dtype="<f8").tobytes() for a in (call.X, call.designs, outcome.values)
        ]
        names, error, folder = map(json.dumps, (outcome.names, outcome.error, outcome.folder))
        row = [
            segment,
            call.position,
            len(call.X),
            *arrays[:2],
            names,
            arrays[2],
            outcome.error and error,
            folder,
        ]
        with self._explained():
            if (slow := outcome.seconds > SLOW_SECONDS) != self._synced and not self._db.in_transaction:
                self._db.execute(f"PRAGMA synchronous = {'FULL' if slow else 'OFF'}")
                self._synced = slow
            self._db.execute(
                "INSERT INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", [*row, outcome.seconds]
            )

    def write_all(self, segments: list[Segment]) -> None:
        with self._explained():
            self._db.execute("BEGIN")
            for number, segment in enumerate(segments):
                self.write_segment(number, segment)
                for call in segment.calls:
                    self.write_call(number, call)
            self._db.execute("COMMIT")

    def reserve(self, size: int) -> None:
        """Hold `size` free bytes inside the file, so that a full disk stops a run before its next calls.

        Deleting the padding row by row also grows SQLite's rollback file, which then keeps its size.
        """
        pages = size // PAGE_BYTES + SPARE_PAGES
        with self._explained():
            if self._one("PRAGMA freelist_count") < pages:
                small = [[PAGE_BYTES // 2 + 1]] * SPARE_PAGES
                self._db.execute("BEGIN")
                self._db.executemany("INSERT INTO padding VALUES (zeroblob(?))", small)
                self._db.executemany(
                    "INSERT INTO padding VALUES (zeroblob(?))", [[pages * PAGE_BYTES // 2]] * 4
                )
                self._db.executescript("DELETE FROM padding WHERE rowid > 0")  # commits first

    def close(self) -> None:
        try:
            self._db.execute("PRAGMA journal_mode = DELETE")  # removes the rollback file
        except sqlite3.Error:
            pass
        finally:
            self._db.close()

    def _one(self, query: str) -> Any:
        return self._db.execute(query).fetchone()[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            causes = {
                "SQLITE_BUSY": "is in use by another run",
                "SQLITE_NOTADB": "is not a journal, and was left as it is",
                "SQLITE_FULL": "has no room, as the disk is full; make room, and the same call resumes",
            }
            cause = causes.get(getattr(error, "sqlite_errorname", ""), f"cannot be used: {error}")
            raise AdvisorError(f"The store {self.path} {cause}.") from None


def _unpacked(blob: bytes, count: int) -> Array:
    return np.frombuffer(blob, dtype="<f8").reshape(count, len(blob) // 8 // count).astype(float)
