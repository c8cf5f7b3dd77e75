"""Probe a constrained multi-objective problem, get a solver recommended, and solve it."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if not (Path(__file__).parent / "solvers").is_dir():  # a checkout made without symbolic links
    __path__.append(str(Path(__file__).parent.parent))

if TYPE_CHECKING:
    from advisor.api.advice import Advice as Advice
    from advisor.api.jobs import recommend as recommend
    from advisor.api.jobs import solve as solve
    from advisor.api.reduce import reduce_objectives as reduce_objectives
    from advisor.api.result import Result as Result
    from advisor.api.stepwise import Run as Run
    from advisor.api.stepwise import suggest as suggest
    from advisor.core.command import Command as Command
    from advisor.core.errors import AdvisorError as AdvisorError
    from advisor.core.problem import Problem as Problem
    from advisor.core.variables import Choice as Choice
    from advisor.core.variables import Integer as Integer
    from advisor.core.variables import Real as Real
    from advisor.solvers import SOLVERS as SOLVERS

_HOMES = {
    "Advice": "api.advice",
    "AdvisorError": "core.errors",
    "Choice": "core.variables",
    "Command": "core.command",
    "Integer": "core.variables",
    "Problem": "core.problem",
    "Real": "core.variables",
    "Result": "api.result",
    "Run": "api.stepwise",
    "SOLVERS": "solvers",
    "recommend": "api.jobs",
    "reduce_objectives": "api.reduce",
    "solve": "api.jobs",
    "suggest": "api.stepwise",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    """Import each public name on first use, so that `advisor --help` loads no numerical library."""
    if name not in _HOMES:
        raise AttributeError(f"module 'advisor' has no attribute {name!r}")
    return getattr(import_module(f"advisor.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
