"""The dashboard's runs: a folder each, and a process of their own, so that no page has to stay open."""

import json
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import psutil

from advisor.core.errors import AdvisorError
from advisor.core.files import data_folder, examples_folder, new_run_name, replacing
from advisor.dashboard.launch import launched_problem
lazy from advisor.core.problem import Problem
lazy from advisor.core.problem_file import parse_problem
lazy from advisor.problems import get

FORMAT = 1


@dataclass
class Request:
    """The problem is `toml`, which cannot name a program, or a trusted `file`, or a `benchmark`."""

    title: str
    toml: str = ""
    file: str = ""
    benchmark: dict[str, Any] = field(default_factory=dict)
    data: str = ""  # the name of an uploaded table in the run's folder
    budget: int = 0
    seed: int = 0
    workers: int = 1
    solver: str | None = None
    rivals: list[str] = field(default_factory=list)  # runs made for comparison
    format: int = FORMAT

    def problem(self) -> Problem:
        if self.benchmark:
            return get(**self.benchmark).problem()
        if not self.file:
            return Problem(**parse_problem(self.toml, "The problem")[0])
        if Path(self.file) != launched_problem() and Path(self.file).parent != examples_folder():
            raise AdvisorError(f"This problem runs a program, so open it with: advisor dashboard {self.file}")
        return Problem.load(self.file)


@dataclass(frozen=True)
class StoredRun:
    name: str

    @classmethod
    def create(cls, request: Request, data: bytes = b"") -> StoredRun:
        run = cls(new_run_name())
        if request.data:
            with replacing(run.folder / request.data) as draft:
                draft.write_bytes(data)
        run.update(request)
        return run

    @classmethod
    def named(cls, name: str) -> StoredRun:
        if not (re.fullmatch(r"[\w-]{1,40}", name) and (cls(name).folder / "request.json").is_file()):
            raise AdvisorError("There is no such run on this computer.")
        return cls(name)

    @classmethod
    def latest(cls, count: int) -> list[StoredRun]:
        paths = sorted((data_folder() / "dashboard").glob("*/request.json"), reverse=True)
        return [cls(path.parent.name) for path in paths[:count]]

    @property
    def folder(self) -> Path:
        return data_folder() / "dashboard" / self.name

    @property
    def journal(self) -> Path:
        return self.folder / "journal.sqlite"

    @property
    def request(self) -> Request:
        stored = self.read("request")
        if stored.get("format") != FORMAT:
            raise AdvisorError(f"The run {self.name} is damaged, or needs a newer advisor.")
        return Request(**stored)

    @property
    def data(self) -> Path | None:
        return self.folder / name if (name := self.request.data) else None

    def update(self, request: Request) -> None:
        self.write("request", asdict(request))

    def start(self, job: str) -> None:
        """`job` is "recommend" or "solve"."""
        if self.process() is None:
            self.write("status", {"job": job})
            with (self.folder / "log.txt").open("ab") as log:
                command = [sys.executable, "-m", "advisor.dashboard.worker", self.name, job]
                process = psutil.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
                )
            self.write("process", {"pid": process.pid, "started": process.create_time()})

    def stop(self) -> None:
        if (process := self.process()) is not None:
            with suppress(psutil.NoSuchProcess):
                process.terminate()

    def process(self) -> psutil.Process | None:
        """The process that is working on this run now."""
        stored = self.read("process")
        with suppress(psutil.NoSuchProcess, KeyError):
            process = psutil.Process(stored["pid"])
            same = abs(process.create_time() - stored["started"]) < 5
            if same and process.status() != psutil.STATUS_ZOMBIE and "ended" not in self.read("status"):
                return process
        return None

    def read(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.folder / f"{name}.json").read_bytes())
        except FileNotFoundError, ValueError:
            return {}

    def write(self, name: str, content: dict[str, Any]) -> None:
        with replacing(self.folder / f"{name}.json") as draft:
            draft.write_text(json.dumps(content))
