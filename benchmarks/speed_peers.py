"""Our solvers and their peers under one signature. Each gives its final feasible objectives."""

import warnings

import numpy as np

import advisor
from advisor.core.points import Array
from advisor.problems import Benchmark
from advisor.solvers.blocks.directions import weights


def ours(solver: str, benchmark: Benchmark, budget: int, size: int, seed: int, **options: object) -> Array:
    options["population_size"] = size
    problem = benchmark.problem()
    result = advisor.solve(
        problem, budget, solver=solver, options=options, seed=seed, reduce=False, store=False
    )
    final = result.population_points
    return final.F[final.feasible]


def pymoo(solver: str, benchmark: Benchmark, budget: int, size: int, seed: int) -> Array:
    from pymoo.algorithms.moo.ctaea import CTAEA
    from pymoo.algorithms.moo.moead import MOEAD
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.algorithms.moo.nsga3 import NSGA3
    from pymoo.core.problem import Problem
    from pymoo.decomposition.tchebicheff import Tchebicheff
    from pymoo.optimize import minimize

    class Wrapped(Problem):
        def _evaluate(self, X: Array, out: dict) -> None:
            out["F"], out["G"] = benchmark.evaluate(X)

    W = weights(size, benchmark.objectives)
    algorithm = {
        "nsga2": lambda: NSGA2(pop_size=size),
        "nsga3": lambda: NSGA3(W),
        "ctaea": lambda: CTAEA(W),
        "cmoead": lambda: MOEAD(W, n_neighbors=size // 10, decomposition=Tchebicheff()),
    }[solver]()
    problem = Wrapped(
        n_var=len(benchmark.lower),
        n_obj=benchmark.objectives,
        n_ieq_constr=benchmark.constraints,
        xl=benchmark.lower,
        xu=benchmark.upper,
    )
    with warnings.catch_warnings(action="ignore"):
        final = minimize(problem, algorithm, ("n_eval", budget), seed=seed, copy_algorithm=False).pop
    return final.get("F")[final.get("feas")]


def genoxide(solver: str, benchmark: Benchmark, budget: int, size: int, seed: int) -> Array:
    """NSGA-II on the unit cube without constraints. It does not look for repeats, which is its faster way."""
    import genoxide as gx

    assert solver == "nsga2" and not benchmark.constraints
    variables = len(benchmark.lower)
    algorithm = gx.Nsga2(
        gx.Real((0, 1), length=variables),
        objectives=["minimize"] * benchmark.objectives,
        population_size=size,
        crossover=gx.SimulatedBinaryCrossover(20),
        mutation=gx.PolynomialMutation(20, rate=1 / variables),
        eliminate_duplicates=False,
        seed=seed,
    )
    result = algorithm.run(lambda X: benchmark.evaluate(X)[0], evaluations=budget, batch=True)
    return np.asarray(result.front_objectives)
