"""Suites that pymoo defines. Its own `pareto_front` may download a file, so fronts are computed here."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
lazy from pymoo.problems import get_problem
lazy from pymoo.problems.many import cdtlz

from advisor.core.errors import AdvisorError
from advisor.core.points import Array, nondominated
from advisor.problems.benchmark import Benchmark, require_variables
from advisor.problems.dtlz5im import dtlz5im
from advisor.problems.shapes import curve_front, pushed_out, simplex_front, sphere_front, wave_front

Front = Callable[[int], Array]
ZDT3_PIECES = [
    (0, 0.0830015),
    (0.182229, 0.2577623),
    (0.409314, 0.4538821),
    (0.618397, 0.6525117),
    (0.823332, 0.8518328),
]
ZDT_CURVES: dict[int, Front] = {
    1: partial(curve_front, lambda f: 1 - np.sqrt(f)),
    2: partial(curve_front, lambda f: 1 - f**2),
    3: partial(curve_front, lambda f: 1 - np.sqrt(f) - f * np.sin(10 * np.pi * f), pieces=ZDT3_PIECES),
    4: partial(curve_front, lambda f: 1 - np.sqrt(f)),
    6: partial(curve_front, lambda f: 1 - f**2, pieces=[(0.2807753191, 1)]),
}


def _load(name: str, *arguments: Any, **settings: Any) -> Any:
    return get_problem(
        name, *arguments, **{key: value for key, value in settings.items() if value is not None}
    )


def _wrap(name: str, suite: str, problem: Any, front: Front | None = None, variant: str = "") -> Benchmark:
    require_variables(name, problem.n_var, problem.n_obj)

    def evaluate(X: Array) -> tuple[Array, Array]:
        out: dict[str, Any] = {"G": np.zeros((len(X), 0))}
        with np.errstate(all="ignore"):  # several are undefined at points of their box's boundary
            problem._evaluate(X, out)  # `evaluate` adds checks and copies that cost more than most formulas
        F, G = (np.column_stack(out[key]) if isinstance(out[key], list) else out[key] for key in "FG")
        return F, G.reshape(len(X), problem.n_ieq_constr)

    box = np.array(problem.xl, dtype=float), np.array(problem.xu, dtype=float)
    return Benchmark(
        name + variant, name, suite, *box, problem.n_obj, problem.n_ieq_constr, evaluate, front=front
    )


def classic(name: str) -> Benchmark:
    """BNH, SRN, TNK and OSY."""
    problem = _load(name)
    front = (lambda count: problem._calc_pareto_front(n_points=count)) if name == "bnh" else None
    return _wrap(name, "classic", problem, front)


def zdt(number: int, variables: int | None = None) -> Benchmark:
    name = f"zdt{number}"
    return _wrap(name, "zdt", _load(name, n_var=variables), ZDT_CURVES[number])


def ctp(number: int, variables: int = 2, multimodal: bool = False) -> Benchmark:
    name = f"ctp{number}"
    problem = _load(name, n_var=variables, option="multimodal" if multimodal else "linear")
    return _wrap(name, "ctp", problem, variant="-multimodal" if multimodal else "")


def dascmop(number: int, variables: int = 30, difficulty: int = 8) -> Benchmark:
    """`difficulty` picks one of the 16 published triplets; the eighth is (0.5, 0.5, 0.5)."""
    name = f"dascmop{number}"
    if difficulty not in range(1, 17):
        raise AdvisorError(f"The difficulty of {name} must be from 1 to 16, not {difficulty}.")
    problem = _load(name, int(difficulty))
    problem.n_var, problem.xl, problem.xu = variables, np.zeros(variables), np.ones(variables)
    return _wrap(name, "dascmop", problem, variant=f"-{difficulty}")


def mw(number: int, variables: int | None = None, objectives: int | None = None) -> Benchmark:
    name = f"mw{number}"
    problem = _load(name, n_var=variables, n_obj=objectives)

    def line(count: int) -> Array:
        return problem._calc_pareto_front(curve_front(np.zeros_like, count))

    def surface(count: int) -> Array:
        return problem._calc_pareto_front(simplex_front(problem.n_obj, count))

    return _wrap(name, "mw", problem, line if number <= 3 else surface if number in (4, 8) else None)


def wfg(number: int, variables: int | None = None, objectives: int = 3) -> Benchmark:
    name = f"wfg{number}"
    position = max(4, 2 * (objectives - 1))
    size = position + 10 if variables is None else variables
    require_variables(name, size, position + 2)
    if number in (2, 3) and size % 2:
        raise AdvisorError(f"{name} needs an even number of variables, not {size}.")
    problem = _load(name, n_var=size, n_obj=objectives)
    front = (lambda count: sphere_front(objectives, count) * problem.S) if number >= 4 else None
    return _wrap(name, "wfg", problem, front)


def dtlz(prefix: str, number: int, variables: int | None = None, objectives: int = 3) -> Benchmark:
    """DTLZ1-7 (no prefix), C-DTLZ ("c1" to "c3") and DC-DTLZ ("dc1" to "dc3")."""
    name = f"{prefix}dtlz{number}"
    size = objectives + {1: 4, 7: 19}.get(number, 9) if variables is None else variables
    problem = _load(name, n_var=size, n_obj=objectives)
    suite = prefix[:-1] + "dtlz"
    return _wrap(name, suite, problem, _dtlz_front(prefix, number, problem))


def _dtlz_front(prefix: str, number: int, problem: Any) -> Front | None:
    objectives = problem.n_obj
    if number in (5, 6):  # with more objectives the front is no longer this curve alone
        return dtlz5im(objectives=objectives).front if objectives <= 3 else None
    if number == 7:
        return partial(wave_front, objectives)
    if prefix in ("dc1", "dc3"):
        return None

    def front(count: int) -> Array:
        F = simplex_front(objectives, count) / 2 if number == 1 else sphere_front(objectives, count)
        if prefix == "c2":
            return F[cdtlz.constraint_c2(F, problem.r).ravel() <= 0]
        if prefix == "c3":
            F = pushed_out(F, cdtlz.constraint_c3_linear if number == 1 else cdtlz.constraint_c3_spherical)
        return F[nondominated(F)]

    return front
