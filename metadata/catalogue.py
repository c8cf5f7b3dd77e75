"""The problems that the selector learns from."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from advisor.core.errors import AdvisorError
from advisor.core.points import Points
from advisor.core.problem import Problem
from advisor.problems import get
from advisor.problems.engineering import DESIGNS
from advisor.run.record import Record

SETS = ("none", "small", "standard", "full")
SIZES = (2, 5, 10)
PAPER = [  # the 46 problems of Alsouly, Kirley and Muñoz, all with two objectives
    *(f"cf{i}" for i in range(1, 8)),
    *("c1dtlz1", "c1dtlz3", "c2dtlz2", "c3dtlz4"),
    *(f"dc{c}dtlz{i}" for c in (1, 2, 3) for i in (1, 3)),
    *(f"lircmop{i}" for i in range(1, 13)),
    *(f"mw{i}" for i in range(1, 15) if i not in (4, 8, 14)),
    *(f"dascmop{i}" for i in range(1, 7)),
]
LARGE = 100  # variables from which on the largest budgets are left out
LARGE_BUDGET = 2000
WIDE_BUDGET = 5000  # below it the wider instances are left out
MOST_SAMPLED = 300


@dataclass(frozen=True)
class Case:
    """A benchmark by name with its arguments, which is disguised, or a user's TOML file."""

    source: str | Path
    arguments: dict[str, Any] = field(default_factory=dict)
    smallest_budget: int = 0

    @property
    def name(self) -> str:
        if isinstance(self.source, Path):
            return self.source.stem
        return "-".join([self.source, *(f"{key[0]}{value}" for key, value in self.arguments.items())])

    @property
    def largest_budget(self) -> float:
        return LARGE_BUDGET if self.arguments.get("variables", 0) >= LARGE else inf

    def load(self) -> tuple[Problem, str, str]:
        """The problem, its family and its suite."""
        if isinstance(self.source, Path):
            problem = Problem.load(self.source)
            problem.require_function()
            return problem, self.name, "user"
        benchmark = get(self.source, **self.arguments)
        return benchmark.disguised(0).problem(), benchmark.family, benchmark.suite


def catalogue(size: str) -> list[Case]:
    """`small` has each of the paper's problems at one size, `standard` at all, `full` all 383 instances."""
    if size not in SETS:
        raise AdvisorError(f"There is no problem set {size!r}; the sets are {', '.join(SETS)}.")
    wider = (Case(name, arguments, WIDE_BUDGET) for name, arguments in _wider() if size != "small")
    return [] if size == "none" else [*_like_users(), *_paper(size), *wider]


def sample_of(name: str, size: int) -> Points | None:
    """An even sample of a benchmark; None for a user's problem, or one whose library is not installed."""
    for case in catalogue("full"):
        if case.name == name:
            with suppress(AdvisorError):
                problem = case.load()[0]
                X = problem.box.space.sample(min(size, MOST_SAMPLED), np.random.default_rng(0))
                record, designs = Record(problem, len(X)), problem.box.decode(X)
                record.add(X, designs, [(0, problem.caller(designs))])
                return record.history()
    return None


def _paper(size: str) -> Iterator[Case]:
    for i, name in enumerate(PAPER):
        sizes = SIZES[1:] if name.startswith("cf") else SIZES
        for variables in [sizes[-1 - i % len(sizes)]] if size == "small" else sizes:
            if name.startswith("dascmop"):
                levels = range(1, 16) if size == "full" else [1 + (5 * i + variables) % 15]
                yield from (Case(name, {"variables": variables, "difficulty": level}) for level in levels)
            else:
                yield Case(name, {"variables": variables, "objectives": 2})


def _like_users() -> Iterator[Case]:
    yield from map(Case, DESIGNS)
    designs = [
        *[{}] * 6,
        *({"variables": n, "integers": k} for n, k in ((4, 4), (7, 3), (12, 6))),
        *({"variables": n, "equalities": k} for n, k in ((4, 1), (7, 2), (12, 1))),
        *({"variables": n, "objectives": m} for n, m in ((5, 4), (8, 6), (12, 10))),
        *({"variables": n, "objectives": 2} for n in (40, 120)),
    ]
    yield from (Case("design", {"seed": seed, **arguments}) for seed, arguments in enumerate(designs))
    for seed, (n, m) in enumerate(
        [(3, 2), (4, 3), (5, 5), (7, 3), (9, 2), (8, 8), (10, 15), (16, 2), (200, 2)]
    ):
        yield Case("surface", {"seed": seed, "variables": n, "objectives": m})
    for number, n in zip(range(2, 56, 6), cycle((5, 3, 10, 2, 20)), strict=False):
        yield Case("bbob", {"number": number, "variables": n})
    for i, n, m in ((1, 100, 2), (2, 300, 3), (4, 60, 2), (5, 1000, 2), (6, 200, 2), (8, 500, 3)):
        yield Case(f"shifted-lsmop{i}", {"variables": n, "objectives": m})
    yield from (Case("dtlz5im", {"objectives": m, "essential": i}) for m, i in ((5, 2), (8, 3), (12, 5)))
    yield Case("dtlz2", {"variables": 15, "objectives": 6})
    yield Case("wfg4", {"variables": 12, "objectives": 4})
    yield from (Case(name) for name in ("zdt1", "zdt3", "osy", "tnk"))


def _wider() -> Iterator[tuple[str, dict[str, int]]]:
    """The same families with more variables or objectives, where other solvers win."""
    for i, name in enumerate(PAPER):
        if name.startswith("dascmop"):
            yield name, {"variables": 30, "difficulty": 1 + 4 * i % 15}
        elif "dtlz" in name:
            yield name, {"variables": 12, "objectives": 3 + 2 * (i % 2)}
        else:
            yield name, {"variables": 15 if name.startswith("mw") and i % 2 else 30, "objectives": 2}
    for m, i in ((16, 2), (24, 4), (30, 3), (40, 2)):
        yield "dtlz5im", {"objectives": m, "essential": i}
    for m in (10, 20):
        yield "dtlz2", {"variables": m + 9, "objectives": m}
    for seed, (n, m) in enumerate([(30, 3), (60, 2), (35, 6), (25, 20)], 20):
        yield "design", {"seed": seed, "variables": n, "objectives": m}
        yield "surface", {"seed": seed, "variables": n, "objectives": m}
