"""Probe a constrained multi-objective problem, get a solver recommended, and solve it."""

from pathlib import Path

# Each name loads on first use, so that `advisor --help` loads no numerical library.
lazy from advisor.api.advice import Advice
lazy from advisor.api.jobs import recommend, solve
lazy from advisor.api.reduce import reduce_objectives
lazy from advisor.api.result import Result
lazy from advisor.api.stepwise import Run, suggest
lazy from advisor.core.command import Command
lazy from advisor.core.errors import AdvisorError
lazy from advisor.core.problem import Problem
lazy from advisor.core.variables import Choice, Integer, Real
lazy from advisor.solvers import SOLVERS

if not (Path(__file__).parent / "solvers").is_dir():  # a checkout made without symbolic links
    __path__.append(str(Path(__file__).parent.parent))

__all__ = [
    "Advice",
    "AdvisorError",
    "Choice",
    "Command",
    "Integer",
    "Problem",
    "Real",
    "Result",
    "Run",
    "SOLVERS",
    "recommend",
    "reduce_objectives",
    "solve",
    "suggest",
]
