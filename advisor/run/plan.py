"""Which solver runs, with which options and inside which wrappers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from inspect import Parameter, signature
from typing import Any

import numpy as np

from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.points import Array, Points
from advisor.core.problem import Problem
from advisor.core.solver import Scope, Solver, SolverFactory, Task
from advisor.core.steering import Steered
from advisor.reduction import Guarded
from advisor.solvers import SOLVERS
from advisor.solvers.blocks.options import check

REDUCIBLE = 3  # objectives


def suited(solver: SolverFactory, problem: Problem, budget: int) -> bool:
    """Whether a solver is meant for this size and budget, and what it needs is installed."""
    needs = getattr(solver, "needs", None)
    covered = getattr(solver, "scope", Scope()).covers(
        problem.box.space.size, len(problem.objectives), budget
    )
    return covered and not (needs and find_spec(needs) is None)


def summary(solver: SolverFactory) -> str:
    """How a solver works: the first paragraph of its docstring."""
    return " ".join((solver.__doc__ or "").split("\n\n")[0].split())


@dataclass(frozen=True)
class Plan:
    """`solver` is a name in `SOLVERS`, or a user's class. `reduce` None leaves it to the advice."""

    solver: str | SolverFactory | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    reduce: bool | None = None

    def __post_init__(self) -> None:
        if self.solver is None:
            if self.options:
                raise AdvisorError("Options belong to a solver, so name one with solver=.")
            return
        if isinstance(self.solver, str) and self.solver not in SOLVERS:
            hint = did_you_mean(self.solver, SOLVERS) or f"; the solvers are {', '.join(SOLVERS)}"
            raise AdvisorError(f"There is no solver {self.solver!r}{hint}.")
        if not callable(self.factory):
            raise AdvisorError(f"solver must be a name or a class with ask and tell, not {self.solver!r}.")
        if self.options:
            check(self.factory, self.options)
            _, *known = signature(self.factory).parameters.values()
            names = [parameter.name for parameter in known]
            for name in self.options:
                if name not in names and all(p.kind != Parameter.VAR_KEYWORD for p in known):
                    raise AdvisorError(
                        f"{self.name} has no option {name!r}; it has {', '.join(names) or 'none'}."
                    )

    @property
    def name(self) -> str:
        return self.solver if isinstance(self.solver, str) else getattr(self.solver, "__name__", "custom")

    @property
    def factory(self) -> Any:
        return SOLVERS[self.solver] if isinstance(self.solver, str) else self.solver

    def advised(self, solver: str) -> Plan:
        return replace(self, solver=solver, reduce=self.reduce is not False)

    def settings(self) -> dict[str, Any]:
        """What must be the same for a replay."""
        options = {name: repr(value) for name, value in self.options.items()}
        return {"solver": self.name, "options": options, "reduce": bool(self.reduce)}

    def build(self, task: Task) -> Solver:
        if self.reduce and task.objectives >= REDUCIBLE:
            return Guarded(task, self._steered)
        return self._steered(task)

    def _steered(self, task: Task) -> Solver:
        solver = self.factory(task, **self.options)
        if not type(solver).__module__.startswith("advisor."):
            solver = Checked(solver, task)
        steer = task.equalities and not getattr(self.factory, "meets_equalities", False)
        return Steered(task, solver) if steer else solver


@dataclass
class Checked:
    """Stands between the run and a user's solver, which then cannot harm the history."""

    solver: Any
    task: Task

    def __post_init__(self) -> None:
        if not (hasattr(self.solver, "ask") and hasattr(self.solver, "tell")):
            raise AdvisorError(f"The solver {type(self.solver).__name__} needs the methods ask and tell.")

    def ask(self) -> Array:
        X, size = np.array(self.solver.ask(), dtype=float), self.task.space.size
        if X.ndim != 2 or X.shape[1] != size or not len(X) or not np.isfinite(X).all():
            raise AdvisorError(
                f"A solver's ask must give finite designs of shape (count, {size}), not {X.shape}."
            )
        return X

    def tell(self, points: Points) -> None:
        self.solver.tell(Points(*(part.copy() for part in points)))

    @property
    def population(self) -> Array:
        return np.asarray(getattr(self.solver, "population", ()), dtype=float).reshape(
            -1, self.task.space.size
        )
