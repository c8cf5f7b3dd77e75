"""pymoo problems, taken as they are. pymoo itself is never imported here."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from advisor.core.box import Box
from advisor.core.calls import Caller, array_names, source_digest
from advisor.core.errors import AdvisorError
from advisor.core.points import Array
from advisor.core.problem import Problem
from advisor.core.variables import Choice, Integer, Real, Variable, as_variable


def as_problem(given: Any) -> Problem:
    """A Problem from itself, from the path of a TOML file or from a pymoo problem."""
    if isinstance(given, Problem):
        return given
    if isinstance(given, str | Path):
        return Problem.load(given)
    if not (hasattr(given, "n_ieq_constr") and hasattr(given, "evaluate")):
        kind = type(given).__name__
        raise AdvisorError(f"Expected a Problem, a TOML file's path or a pymoo problem, not a {kind}.")
    variables = {name: as_variable(name, variable) for name, variable in _variables(given).items()}
    caller = PymooCaller(given, Box(variables), vectorized=not given.elementwise)
    return Problem.unshaped(given, caller, variables, tolerance=1e-4).shaped(caller.names)


@dataclass
class PymooCaller(Caller):
    problem: Any
    box: Box
    vectorized: bool = True

    @property
    def names(self) -> tuple[str, ...]:
        problem = self.problem
        return array_names(problem.n_obj, problem.n_ieq_constr + problem.n_eq_constr, problem.n_eq_constr)

    def outputs(self, designs: Array) -> tuple[tuple[str, ...], Array]:
        if getattr(self.problem, "vars", None):
            X = np.array([self.box.arguments(design) for design in designs], dtype=object)
        else:
            X = designs.astype(float if self.problem.vtype not in (int, bool) else self.problem.vtype)
        parts = self.problem.evaluate(X, return_values_of=["F", "G", "H"])
        return self.names, np.concatenate(
            [np.reshape(part, (len(X), -1)) for part in parts], axis=1, dtype=float
        )

    def identity(self) -> str:
        """Its class alone: pymoo problems often count their calls in an attribute."""
        return source_digest(self.problem)


def _variables(problem: Any) -> dict[str, Variable]:
    if getattr(problem, "vars", None):
        return {name: _mixed(variable) for name, variable in problem.vars.items()}
    if problem.xl is None or problem.xu is None or problem.n_var < 1:
        raise AdvisorError("The pymoo problem needs n_var and the bounds xl and xu.")
    low, high = (
        np.broadcast_to(bound, problem.n_var).astype(float).tolist() for bound in (problem.xl, problem.xu)
    )
    kind: Any = Integer if problem.vtype in (int, bool) else Real
    return {f"x{j + 1}": kind(low[j], high[j]) for j in range(problem.n_var)}


def _mixed(variable: Any) -> Variable:
    if hasattr(variable, "options"):
        return Choice(variable.options)
    if variable.vtype is bool:
        return Choice([False, True])
    return (Integer if variable.vtype is int else Real)(*variable.bounds)
