"""Problems written in TOML."""

import sys
import tomllib
from collections.abc import Iterable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import cloudpickle

from advisor.core import limits
from advisor.core.calls import describe, source_digest
from advisor.core.command import Command
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.files import read_text
from advisor.core.variables import Choice, Integer, Real

PROBLEM_KEYS = ("variables", "minimize", "maximize", "constraints", "formulas", "vectorized", "tolerance")
COMMAND_KEYS = ("timeout", "retries", "inputs", "copy", "output")
KEYS = (*PROBLEM_KEYS, *COMMAND_KEYS, "function", "command")


def read_problem_file(path: Path) -> tuple[dict[str, Any], str]:
    """The arguments of `Problem`, and a digest of the Python file that holds its function."""
    return parse_problem(read_text(path, limits.PROBLEM_FILE_BYTES), path.name, path.absolute().parent)


def parse_problem(text: str, title: str, here: Path | None = None) -> tuple[dict[str, Any], str]:
    """Without the folder `here`, the text is not trusted to name a function or a command."""
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise AdvisorError(f"{title} is not valid TOML: {error}.") from None
    table = _known_keys(document, KEYS, title)
    if not isinstance(table.get("variables"), dict):
        raise AdvisorError(f"{title} needs a [variables] table, with lines such as height = [5, 60].")
    _check_placement(table)
    arguments = {key: table[key] for key in PROBLEM_KEYS if key in table}
    arguments["variables"] = {name: _variable(name, given) for name, given in table["variables"].items()}
    settings = {key: table[key] for key in COMMAND_KEYS if key in table}
    digest = ""
    if here is None:
        if "command" in table or "function" in table:
            raise AdvisorError(f"{title} names a program, so open it with: advisor dashboard PROBLEM.toml")
        return arguments, digest
    if "command" in table and "function" in table:
        raise AdvisorError(f"{title} has both a command and a function; keep one.")
    if "command" in table:
        arguments["function"] = Command(table["command"], here=here, **settings)
    elif settings:
        raise AdvisorError(f"{title} sets {next(iter(settings))}, which applies only to a command.")
    elif "function" in table:
        arguments["function"], digest = imported(str(table["function"]), here)
    return arguments, digest


def _spelt(key: str) -> str:
    return key.lower().replace("imise", "imize").replace("rised", "rized")


def _known_keys(table: dict[str, Any], keys: Iterable[str], place: str) -> dict[str, Any]:
    known = {}
    for key, value in table.items():
        spelt = _spelt(key)
        if spelt not in keys:
            raise AdvisorError(f"{place} has the unknown key {key!r}{did_you_mean(key, keys)}.")
        if spelt in known:
            raise AdvisorError(f"{place} has the key {spelt!r} twice.")
        known[spelt] = value
    return known


def _check_placement(table: dict[str, Any]) -> None:
    """In TOML a key below a [header] belongs to that table, which surprises many."""
    for header, entries in table.items():
        for key in entries if isinstance(entries, dict) else ():
            setting = key in ("timeout", "retries", "tolerance") and isinstance(entries[key], int | float)
            if setting or _spelt(key) in ("minimize", "maximize", "constraints", "command", "function"):
                raise AdvisorError(f"The line '{key} = ...' stands under [{header}]; move it to the top.")


def _variable(name: str, given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    match _known_keys(given, ("real", "log", "integer", "choice"), f"Variable {name!r}"):
        case {"real": [low, high], **rest} if set(rest) <= {"log"} and isinstance(
            rest.get("log", False), bool
        ):
            return Real(low, high, **rest)
        case {"integer": [low, high], **rest} if not rest:
            return Integer(low, high)
        case {"choice": values, **rest} if not rest:
            return Choice(values)
    raise AdvisorError(
        f"Variable {name!r} must be [low, high], {{real = [low, high], log = true}}, "
        "{integer = [low, high]} or {choice = [...]}."
    )


def imported(reference: str, here: Path) -> tuple[Any, str]:
    file, _, name = reference.rpartition(":")
    path = here / file
    spec = spec_from_file_location(f"_advisor_user_{path.stem}", path)
    if spec is None or spec.loader is None:
        raise AdvisorError(f"Python code is named as 'file.py:name', not {reference!r}.")
    if not path.is_file():
        raise AdvisorError(f"The file {file!r} is not in {here}.")
    module = sys.modules[spec.name] = module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the modules beside it
    try:
        spec.loader.exec_module(module)
    except Exception as error:
        raise AdvisorError(f"{file} could not be loaded: {describe(error)}.") from error
    if not hasattr(module, name):
        raise AdvisorError(f"{file} has no {name!r}{did_you_mean(name, vars(module))}.")
    cloudpickle.register_pickle_by_value(module)  # workers cannot import it by this name
    return getattr(module, name), source_digest(module)
