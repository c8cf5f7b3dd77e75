"""The user's problem: names, directions, formulas and constraints, checked once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from advisor.core import limits
from advisor.core.box import Box
from advisor.core.calls import ArrayCaller, Caller, KeywordCaller, NoCaller, array_names
from advisor.core.command import Command, CommandCaller
from advisor.core.constraints import Constraint, excesses, parse_constraint, violations
from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.formulas import Formula
from advisor.core.points import Array, Mask
from advisor.core.variables import Choice, Integer, Real, as_variable, is_number
lazy from advisor.core.problem_file import read_problem_file

CONSTANTS = {"pi": np.pi}
Names = str | Sequence[str]


class Problem:
    """What to vary, what to improve and what must hold.

        Problem(
            simulate,  # keyword arguments in, a dict of named numbers out
            variables={"height": (5, 60), "fins": Integer(4, 40), "alloy": Choice(["Al", "Cu"])},
            minimize=["mass"],
            maximize=["cooling"],
            constraints=["stress <= 200", "height * fins <= 900"],
        )

    function: a Python function, a `Command`, or None where formulas give everything or where you
        evaluate designs yourself. With `vectorized` it takes and returns arrays.
    formulas: names for formulas over variables, outputs and earlier formulas.
    constraints: formulas with <=, >= or ==, as a list or by name. One that needs no output is
        checked before the call and costs no budget.
    tolerance: how far apart the two sides of an equality may be.
    """

    def __init__(
        self,
        function: Callable[..., Any] | Command | None = None,
        *,
        variables: Mapping[str, Any],
        minimize: Names = (),
        maximize: Names = (),
        constraints: Names | Mapping[str, str] = (),
        formulas: Mapping[str, str | float] | None = None,
        vectorized: bool = False,
        tolerance: float = 1e-4,
    ) -> None:
        self._set_variables(variables, tolerance)
        self.function = function
        self.caller = _caller(function, self.box, vectorized)
        self._set_goals(
            _listed(minimize, "minimize"), _listed(maximize, "maximize"), constraints, formulas or {}
        )

    @classmethod
    def from_arrays(
        cls,
        f: Callable[[Array], Any],
        lower: Any,
        upper: Any,
        *,
        objectives: int | None = None,
        constraints: int = 0,
        equalities: int = 0,
        integers: Iterable[int] = (),
        tolerance: float = 1e-4,
    ) -> Problem:
        """`f(X)` gives F or (F, G), one row for each row of X; minimise F, feasible where G <= 0.

        Names are x1, x2, ..., f1, ... and g1, .... The last `equalities` columns of G must be 0
        instead, and are h1, .... `integers` lists positions in X. The numbers of `objectives` and
        `constraints` (columns of G) are learnt from the first call unless given.
        """
        if not callable(f):
            raise AdvisorError(f"from_arrays needs a function, not {f!r}.")
        try:
            low, high = np.broadcast_arrays(
                *(np.atleast_1d(np.asarray(b, dtype=float)) for b in (lower, upper))
            )
        except TypeError, ValueError:
            raise AdvisorError("lower and upper must be lists of numbers of the same length.") from None
        whole = set(integers)
        variables = {
            f"x{j + 1}": (Integer if j in whole else Real)(*bounds)
            for j, bounds in enumerate(zip(low.tolist(), high.tolist(), strict=True))
        }
        problem = cls.unshaped(f, ArrayCaller(f, equalities), variables, tolerance)
        return problem.shaped(array_names(objectives, constraints, equalities)) if objectives else problem

    @classmethod
    def load(cls, path: str | Path) -> Problem:
        """Read a TOML file. It may name a function or a command, which will be run as you."""
        arguments, digest = read_problem_file(Path(path))
        problem = cls(**arguments)
        problem._code = digest
        return problem

    @classmethod
    def unshaped(
        cls, function: Any, caller: Caller, variables: Mapping[str, Any], tolerance: float
    ) -> Problem:
        """A problem on arrays whose objectives and constraints are not known yet."""
        problem = cls.__new__(cls)
        problem._set_variables(variables, tolerance)
        problem.function, problem.caller = function, caller
        problem._set_goals(None, [], (), {})
        return problem

    def shaped(self, outputs: Sequence[str]) -> Problem:
        """This problem on arrays, now that its outputs f1, ..., g1, ... and h1, ... are known."""
        problem = copy(self)
        relations = {"g": "<=", "h": "=="}
        constraints = [f"{name} {relations[name[0]]} 0" for name in outputs if name[0] in relations]
        problem._set_goals([name for name in outputs if name[0] == "f"], [], constraints, {})
        return problem

    def _set_variables(self, variables: Mapping[str, Any], tolerance: float) -> None:
        if not isinstance(variables, Mapping) or not variables:
            raise AdvisorError("variables must give each variable by name, such as {'height': (5, 60)}.")
        limits.check(len(variables), limits.VARIABLES, "The problem", "variables")
        if not (is_number(tolerance) and 0 < tolerance < np.inf):
            raise AdvisorError(f"tolerance must be a number above 0, not {tolerance!r}.")
        self.variables = {
            name: as_variable(name, variables[name]) for name in _listed(variables, "variables")
        }
        self.labels = {
            n: v.values for n, v in self.variables.items() if isinstance(v, Choice) and not v.numeric
        }
        self.box = Box(self.variables)
        if not self.box.space.size:
            raise AdvisorError("Every variable is fixed, so there is nothing to optimise.")
        self.tolerance = float(tolerance)
        self._code = ""

    def _set_goals(
        self, minimize: list[str] | None, maximize: list[str], constraints: Any, formulas: Any
    ) -> None:
        self.objectives = (*(minimize or ()), *maximize)
        self.signs = np.array([1.0] * len(minimize or ()) + [-1.0] * len(maximize))
        if minimize is not None:
            self._check_objectives()
        self.formulas = self._parse_formulas(formulas)
        named = constraints.items() if isinstance(constraints, Mapping) else None
        pairs = list(named or ((None, text) for text in _listed(constraints, "constraints")))
        limits.check(len(pairs), limits.CONSTRAINTS, "The problem", "constraints")
        self.constraints = [c for name, text in pairs for c in parse_constraint(name, text, self.labels)]

        parsed = [*self.formulas.values(), *(c.formula for c in self.constraints)]
        used = dict.fromkeys([*self.objectives, *(name for formula in parsed for name in formula.names)])
        defined = {*self.variables, *self.formulas, *CONSTANTS}
        self.outputs = tuple(name for name in used if name not in defined)
        self._used_variables = [name for name in used if name in self.variables]

        self._costly = set(self.outputs)
        for name, formula in self.formulas.items():
            if not self._costly.isdisjoint(formula.names):
                self._costly.add(name)
        ordered = sorted(self.constraints, key=lambda c: c.equality)
        self.input_constraints = [c for c in ordered if self._costly.isdisjoint(c.formula.names)]
        self.output_constraints = [c for c in ordered if not self._costly.isdisjoint(c.formula.names)]
        self.equalities = sum(c.equality for c in self.output_constraints)

    def _check_objectives(self) -> None:
        if not self.objectives:
            raise AdvisorError("The problem has no objective: name one in minimize or maximize.")
        limits.check(len(self.objectives), limits.OBJECTIVES, "The problem", "objectives")
        for name in self.objectives:
            if self.objectives.count(name) > 1:
                raise AdvisorError(f"The objective {name!r} is listed twice in minimize and maximize.")
            if name in self.labels:
                raise AdvisorError(f"The objective {name!r} is a choice among labels, not a number.")

    def _parse_formulas(self, formulas: Any) -> dict[str, Formula]:
        if not isinstance(formulas, Mapping):
            raise AdvisorError("formulas must give each formula by name, such as {'area': 'width * height'}.")
        parsed: dict[str, Formula] = {}
        for name in _listed(formulas, "formulas"):
            if name in self.variables:
                raise AdvisorError(f"The name {name!r} is both a variable and a formula.")
            text = formulas[name]
            formula = Formula(str(text) if is_number(text) else text, self.labels)
            if late := [used for used in formula.names if used in formulas and used not in parsed]:
                raise AdvisorError(f"The formula for {name!r} uses {late[0]!r} before it is defined.")
            parsed[name] = formula
        return parsed

    def require_function(self) -> None:
        """Refuse a problem that cannot be evaluated here."""
        if self.function is None and self.outputs:
            hint = did_you_mean(self.outputs[0], [*self.variables, *self.formulas])
            raise AdvisorError(
                f"{self.outputs[0]!r} is neither a variable nor a formula{hint}, and the problem has no "
                "function or command to give it; to evaluate designs by hand, use suggest."
            )

    def values(self, designs: Array, outputs: Mapping[str, Array] | None) -> dict[str, Any]:
        """Every column that formulas can use. Without `outputs`, those that need none."""
        values = {**CONSTANTS, **(outputs or {}), **self.box.columns(designs, self._used_variables)}
        with np.errstate(all="ignore"):
            for name, formula in self.formulas.items():
                if outputs is not None or name not in self._costly:
                    values[name] = formula(values)
        return values

    def score(self, designs: Array, outputs: Mapping[str, Array]) -> tuple[Array, Array]:
        """F and G as `Points` has them, but for rows that are not finite."""
        values: dict[str, Any] = (
            self.values(designs, outputs)
            if self.formulas or self._used_variables
            else {**CONSTANTS, **outputs}
        )
        F = np.empty((len(designs), len(self.objectives)))
        for m, name in enumerate(self.objectives):
            F[:, m] = values[name]
        F *= self.signs
        if not self.output_constraints:
            return F, F[:, :0]
        G = excesses(self.output_constraints, values, len(designs))
        if self.equalities:
            with np.errstate(over="ignore"):
                residuals = G[:, -self.equalities :] / self.tolerance
            G = np.hstack([G[:, : -self.equalities], residuals - 1, -residuals - 1])
        return F, G

    def input_excess(self, designs: Array) -> Array:
        return excesses(self.input_constraints, self.values(designs, None), len(designs))

    def admits(self, designs: Array) -> Mask:
        """Which designs meet the constraints on inputs alone."""
        broken = violations(self.input_constraints, self.input_excess(designs), self.tolerance)
        return np.asarray((broken <= 0).all(axis=1))

    def variables_in(self, constraints: Iterable[Constraint]) -> set[str]:
        """The variables that these constraints name, directly or through formulas."""
        names = {name for constraint in constraints for name in constraint.formula.names}
        for name, formula in reversed(self.formulas.items()):
            if name in names:
                names.update(formula.names)
        return names.intersection(self.variables)

    def definition(self) -> dict[str, Any]:
        """What a journal keeps to recognise its problem, ready for JSON."""
        return {
            "variables": [
                {"name": name, "kind": type(v).__name__.lower()}
                | (
                    {"values": [x if is_number(x) else str(x) for x in v.values]}
                    if isinstance(v, Choice)
                    else asdict(v)
                )
                for name, v in self.variables.items()
            ],
            "objectives": [[name, int(sign)] for name, sign in zip(self.objectives, self.signs, strict=True)],
            "constraints": ["".join(c.formula.text.split()) for c in self.constraints],
            "formulas": {name: "".join(formula.text.split()) for name, formula in self.formulas.items()},
            "tolerance": self.tolerance,
            "function": self.caller.identity() + self._code,
        }

    def __repr__(self) -> str:
        sizes = len(self.variables), len(self.objectives) or "?", len(self.constraints)
        return "<Problem: {} variables, {} objectives, {} constraints>".format(*sizes)


def _listed(given: Any, argument: str) -> list[str]:
    items = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for item in items:
        if not isinstance(item, str) or not item.strip():
            raise AdvisorError(f"{argument} must hold text that is not empty, not {item!r}.")
    return items


def _caller(function: Any, box: Box, vectorized: bool) -> Caller:
    if function is None:
        return NoCaller()
    if isinstance(function, Command):
        return CommandCaller(function, box)
    if not callable(function):
        raise AdvisorError(f"The function must be a Python function or a Command, not {function!r}.")
    return KeywordCaller(function, box, vectorized)
