"""An external simulator as the problem's function."""

import hashlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from time import perf_counter
from typing import Any

lazy import psutil

from advisor.core.box import Box
from advisor.core.calls import REASON_CHARACTERS, Caller, Outcome, named_numbers
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.points import Array
from advisor.core.variables import is_number

SCRIPTS = {".py", ".sh", ".jl", ".r", ".m", ".js", ".pl", ".rb", ".lua", ".tcl", ".jar", ".ps1"}
SHELL_WORDS = {"|", "||", "&&", ";", "<", ">", ">>", "2>", "2>&1"}
OUTPUT_TAIL_BYTES = 4_000_000
FULL_DISK_BYTES = 100_000

_PLACEHOLDER = re.compile(r"\{([^{}:\n]+)(?::([^{}\s]*))?\}")
_ASSIGNMENT = re.compile(
    r"^[ \t]*([^=\n]+?)[ \t]*(=|:(?=[ \t]))[ \t]*"
    r"([-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[ed][-+]?\d+)?|nan|inf(?:inity)?))"
    r"[,;]?(?:[ \t]+[^\d\s].*)?[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)
_running: dict[subprocess.Popen[bytes], Path] = {}


@dataclass(frozen=True)
class Command:
    """A program that is run once for each design, without a shell, in a folder of its own.

        Command("./sim {height} {alloy}", timeout=600, retries=1)

    template: the command line. `{name}` or `{name:.3f}` is a variable's value, and never more than
        one argument; `{here}` is the folder `here`, in which the program and its script are found.
    timeout: seconds after which the program and all that it started are ended.
    retries: how often a failed design is run again. Each try counts against the budget.
    inputs: files to write into the call's folder, as {file name: path of a template}.
    copy: files or folders to copy there unchanged.
    output: the file that holds the results; by default, what the program prints. Either way they
        are one JSON object or `name = value` lines.
    """

    template: str | Sequence[str]
    timeout: float | None = None
    retries: int = 0
    _: KW_ONLY
    inputs: Mapping[str, str | Path] = field(default_factory=dict)
    copy: Sequence[str | Path] = ()
    output: str | None = None
    here: str | Path = field(default_factory=Path.cwd)


class CommandCaller(Caller):
    def __init__(self, command: Command, box: Box) -> None:
        if command.timeout is not None and not (is_number(command.timeout) and command.timeout > 0):
            raise AdvisorError(f"timeout must be a number of seconds above 0, not {command.timeout!r}.")
        if not isinstance(command.retries, int) or command.retries < 0:
            raise AdvisorError(f"retries must be a whole number from 0, not {command.retries!r}.")
        if not isinstance(command.inputs, Mapping) or isinstance(command.copy, str | Path):
            raise AdvisorError("inputs must map file names to templates, and copy must be a list of paths.")
        for name in [*command.inputs, command.output or ""]:
            if not isinstance(name, str) or Path(name).is_absolute() or ".." in Path(name).parts:
                raise AdvisorError(f"The file {name!r} must lie inside the call's own folder.")
        self.command, self.box, self.retries = command, box, command.retries
        self.here = Path(command.here).absolute()
        self.words = self._split(command.template)
        self.local = {i: path for i, word in enumerate(self.words) if (path := self._located(i, word))}
        self.copies = [self._existing(path) for path in command.copy]
        self.inputs = {
            name: self._existing(path).read_bytes().decode(errors="surrogateescape")
            for name, path in command.inputs.items()
        }
        self._check()

    def _split(self, template: Any) -> list[str]:
        try:
            words = shlex.split(template) if isinstance(template, str) else [str(word) for word in template]
        except (ValueError, TypeError) as error:
            raise AdvisorError(f"The command {template!r} cannot be split into words: {error}.") from None
        if not words:
            raise AdvisorError("The command is empty.")
        if shell := SHELL_WORDS.intersection(words):
            raise AdvisorError(f"The command runs without a shell, so put {min(shell)!r} in a script.")
        return words

    def _located(self, position: int, word: str) -> Path | None:
        """The program and its scripts are found in `here`, though the call runs elsewhere."""
        is_program = position == 0 and "/" in word
        if _PLACEHOLDER.search(word) or word in self.command.inputs or word == self.command.output:
            return None
        is_script = re.fullmatch(r"[^-][^=]*", word) and Path(word).suffix.lower() in SCRIPTS
        may_be_code = re.search(r"\s", word) and not os.path.isfile(self.here / word)  # noqa: PTH113
        return self._existing(word) if is_program or is_script and not may_be_code else None

    def _existing(self, path: str | Path) -> Path:
        found = self.here / Path(path).expanduser()
        if not found.exists():
            raise AdvisorError(f"The command needs {str(path)!r}, which is not in {self.here}.")
        return found

    def _check(self) -> None:
        known = [*self.box.variables, "here"]
        for word in self.words:
            for match in _PLACEHOLDER.finditer(word):
                if match[1] not in known and match[1].isidentifier() and not re.search(r"\s", word):
                    hint = did_you_mean(match[1], known)
                    raise AdvisorError(f"The command uses {match[0]}, which is not a variable{hint}.")
        values = self.box.arguments(self.box.low)
        try:
            program, *_ = self._arguments(values)
            for text in self.inputs.values():
                self._fill(text, values)
        except (ValueError, TypeError) as error:
            raise AdvisorError(f"A placeholder of the command has a wrong format: {error}.") from None
        if not shutil.which(program):
            raise AdvisorError(f"The program {program!r} was not found, or is not executable.")

    def _fill(self, text: str, values: Mapping[str, Any]) -> str:
        """Braces around anything but a variable are left alone: many input formats use them."""
        values = {"here": str(self.here), **values}
        return _PLACEHOLDER.sub(lambda m: format(values[m[1]], m[2] or "") if m[1] in values else m[0], text)

    def _arguments(self, values: Mapping[str, Any]) -> list[str]:
        return [str(self.local.get(i) or self._fill(word, values)) for i, word in enumerate(self.words)]

    def __call__(self, designs: Array, folder: Path | None = None) -> Outcome:
        values = self.box.arguments(designs[0])
        start = perf_counter()
        try:
            folder = self._prepare(folder or Path(tempfile.gettempdir(), "call"), values)
            error = self._run(self._arguments(values), folder)
        except OSError as trouble:
            raise AdvisorError(f"The command could not be started: {trouble}.") from None
        outcome = Outcome.failed(1, error) if error else self._read(folder)
        if outcome.error and shutil.disk_usage(folder).free < FULL_DISK_BYTES:
            raise AdvisorError(f"The disk that holds {folder} is full.")
        return outcome._replace(folder=str(folder), seconds=perf_counter() - start)

    def _prepare(self, stem: Path, values: Mapping[str, Any]) -> Path:
        """A new folder even for a call that is run again: the interrupted one may still be writing."""
        stem.parent.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix=f"{stem.name}-", dir=stem.parent))
        for source in self.copies:
            (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / source.name)
        if self.command.output:
            (folder / self.command.output).unlink(missing_ok=True)
        for name, text in self.inputs.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(self._fill(text, values).encode(errors="surrogateescape"))
        return folder

    def _run(self, arguments: list[str], folder: Path) -> str:
        """The reason for which the program failed, if it did."""
        with (folder / "stdout.txt").open("wb") as out, (folder / "stderr.txt").open("wb") as err:
            process = subprocess.Popen(
                arguments,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        _running[process] = folder
        try:
            code = process.wait(self.command.timeout)
            reason = f"exit code {code}" if code > 0 else f"killed by signal {-code}" if code else ""
        except subprocess.TimeoutExpired:
            reason = f"timeout after {self.command.timeout:g} s"
        finally:
            end_process_tree(process.pid, running=process.poll() is None)
            process.wait()
            del _running[process]
        if not reason:
            return ""
        said = _tail(folder / "stderr.txt").strip() or _tail(folder / "stdout.txt").strip()
        return f"{reason}: {said[100 - REASON_CHARACTERS :]}" if said else reason

    def _read(self, folder: Path) -> Outcome:
        source = folder / (self.command.output or "stdout.txt")
        if not source.is_file():
            return Outcome.failed(1, f"the command wrote no {self.command.output}")
        text = _tail(source)
        names, values = named_numbers(parse_results(text), 1)
        if not names:
            return Outcome.failed(1, f"no JSON object or 'name = value' line in {text.strip()[-200:]!r}")
        return Outcome(names, values)

    def identity(self) -> str:
        """The command, its templates and the user's own scripts; not where they lie."""
        digest = hashlib.sha256(ascii((self.words, self.inputs, self.command.output)).encode())
        for i, path in self.local.items():
            if i > 0 or not Path(self.words[0]).is_absolute():
                digest.update(path.read_bytes())
        return digest.hexdigest()


def parse_results(text: str) -> dict[str, Any]:
    """The `name = value` lines, the last of each name, and over them the last JSON object.

    `name: value` counts only where there is neither, as logs are full of such lines.
    """
    lines = "\n".join(line for line in text.splitlines() if len(line) < 1_000)
    found: dict[str, dict[str, Any]] = {"=": {}, ":": {}}
    for name, sign, value in _ASSIGNMENT.findall(lines):
        found[sign][name] = float(value.lower().replace("d", "e"))
    last: dict[str, Any] = {}
    end = 0
    for brace in re.finditer(r'\{\s*"', text):
        if brace.start() >= end:
            with suppress(ValueError, RecursionError):
                last, end = json.JSONDecoder().raw_decode(text, brace.start())
    return found["="] | last or found[":"]


def _tail(path: Path) -> str:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - OUTPUT_TAIL_BYTES))
        return file.read().decode("utf-8-sig", errors="replace")


def end_process_tree(pid: int, running: bool = True) -> None:
    """Kill a process that leads a session, with its descendants, also those that left its group."""
    family = []
    if running:
        with suppress(psutil.Error):
            family = [leader := psutil.Process(pid), *leader.children(recursive=True)]
    if os.name == "posix":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def end_commands(folder: Path) -> None:
    """End the programs that other threads are running under `folder`."""
    for process, place in list(_running.items()):
        if place.is_relative_to(folder):
            end_process_tree(process.pid)
