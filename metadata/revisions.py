"""Digests that tell when a stored measurement no longer holds."""

import hashlib
import json
import sys
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from advisor.core.calls import ArrayCaller, source_digest
from advisor.core.problem import Problem

DIGITS = 8


def code_revision(thing: Any) -> str:
    """Changes with the code of a class or module, and of what it imports from its own package."""
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
    if module is None or not module.__name__.startswith("advisor."):
        return source_digest(thing)[:DIGITS]
    return _package_revision(module.__name__)


@cache
def _package_revision(name: str) -> str:
    package, names, found = ".".join(name.split(".")[:2]), [name], {}
    for name in names:
        if name not in found:
            found[name] = source_digest(sys.modules[name])
            for value in vars(sys.modules[name]).values():
                home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
                if str(home).startswith(f"{package}."):
                    names.append(home)
    return _digest(sorted(found.values()))


def problem_revision(problem: Problem) -> str:
    """A benchmark is known by its values at a few designs, a user's problem by its definition."""
    if not isinstance(problem.caller, ArrayCaller):
        return _digest(problem.definition())
    designs = problem.box.decode(problem.box.space.sample(3, np.random.default_rng(0)))
    return _digest([f"{value:.6g}" for value in problem.caller(designs).values.ravel()])


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:DIGITS]
