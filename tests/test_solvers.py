"""What must hold for every solver, through `advisor.solve`."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from loky import ProcessPoolExecutor

import advisor
from advisor import SOLVERS, Choice, Integer, Problem
from advisor.core.indicators import igd
from advisor.core.points import nondominated

NAMES = [name for name in SOLVERS if "ppm" not in name or find_spec("torch")]
MODELLED = {"surrogate", "ppm-nsga2"}  # far slower, so they get one seed
FRONT = np.column_stack([np.linspace(0, 1, 500), 1 - np.sqrt(np.linspace(0, 1, 500))])
CUBE = dict.fromkeys(["x1", "x2", "x3"], (0, 1))


@pytest.fixture(params=NAMES)
def name(request):
    return request.param


def solve(problem, budget, solver, seed=0, **settings):
    return advisor.solve(problem, budget, solver=solver, seed=seed, store=False, reduce=False, **settings)


def seeds(name):
    return range(1 if name in MODELLED else 5)


def base(X):
    return np.column_stack([X[:, 0], 1 - np.sqrt(X[:, 0]) + ((X[:, 1:] - 0.5) ** 2).sum(axis=1)])


def on_cube(function, variables=3, **sizes):
    return Problem.from_arrays(function, np.zeros(variables), np.ones(variables), **sizes)


def recorded(function, calls):
    def record(X):
        calls.append(X.copy())
        return function(X)

    return record


def test_the_units_of_objectives_do_not_matter(name):
    def distance(unit):
        runs = (solve(on_cube(lambda X: base(X) * unit), 2000, name, seed) for seed in seeds(name))
        return np.median([igd(result.F / unit, FRONT) for result in runs])

    plain = distance(np.ones(2))
    assert plain < 0.03
    assert distance(np.array([1e-6, 1e9])) <= 1.5 * plain


def test_exact_changes_of_unit_give_the_same_designs(name):
    def designs(f_unit, g_unit):
        def function(X):
            G = np.column_stack([X[:, 1] + X[:, 2] - 0.7, 0.2 - X[:, 0] * X[:, 1]])
            return base(X) * f_unit, G * g_unit

        return solve(on_cube(function), 60 if name in MODELLED else 600, name).points.X

    assert designs(1, 1) == pytest.approx(designs([2.0**-40, 2.0**30], [2.0**35, 2.0**-45]), abs=1e-6)


def test_a_fixed_variable_stays_fixed(name):
    calls = []
    result = solve(Problem.from_arrays(recorded(base, calls), [0, 0.5, 0], [1, 0.5, 1]), 500, name)
    assert (np.concatenate(calls)[:, 1] == 0.5).all() and (result.front["x2"] == 0.5).all()
    assert np.isfinite(result.F).all()


@pytest.mark.parametrize("budget", [1, 7, 130, 1001])
def test_the_budget_is_spent_exactly(name, budget):
    calls = []
    result = solve(on_cube(recorded(base, calls), objectives=2), budget, name)
    X = np.concatenate(calls)
    assert len(X) == len(np.unique(X, axis=0)) == result.evaluations == budget
    assert len(result.F) == nondominated(base(X)).sum()
    assert result.population_points.size and result.population_points.valid.all()


def digests(workers):
    def passes(x1, x2, x3):
        return {"f1": x1, "f2": 1 - x1**0.5 + (x2 - 0.5) ** 2 + (x3 - 0.5) ** 2, "ok": float(x2 < 0.6)}

    problem = Problem(passes, variables=CUBE, minimize=["f1", "f2"], constraints=["ok >= 1"])
    with ProcessPoolExecutor(workers) as pool:  # started once, for all the solvers
        settings = {"seed": 7, "batch": 4, "workers": pool if workers > 1 else 1}
        results = {name: solve(problem, 400, name, **settings) for name in NAMES}
    return {name: [r.points.X.tolist(), r.F.tolist()] for name, r in results.items()}


def test_a_seed_repeats_in_fresh_processes_whatever_the_workers():
    script = "import json, tests.test_solvers as t; print(json.dumps(t.digests({})))"
    root = Path(__file__).parents[1]
    one, four = (
        json.loads(subprocess.check_output([sys.executable, "-c", script.format(workers)], cwd=root))
        for workers in (1, 4)
    )
    assert [name for name in NAMES if one[name] != four[name] or len(one[name][0]) != 400] == []


def test_a_warm_start_goes_on_from_the_good_designs(name):
    X = np.random.default_rng(0).random((3000, 12))
    X[::10, 1:] = 0.5 + 0.02 * (X[::10, 1:] - 0.5)
    data = pd.DataFrame(np.hstack([X, base(X)]), columns=[*(f"x{j + 1}" for j in range(12)), "f1", "f2"])
    problem = Problem.from_arrays(base, np.zeros(12), np.ones(12), objectives=2)
    new = solve(problem, 60, name, data=data).points.F[3000:]
    assert len(new) == 60
    assert np.median(new[:, 1] - 1 + np.sqrt(new[:, 0])) < 0.2  # 0.9 for random designs


def test_mixed_variables_reach_their_best_values(name):
    def function(x, n, m, label):
        return {"f1": x, "f2": 1 - x + 0.1 * abs(n - 7) + 0.1 * abs(m - 13) + (label != "e")}

    variables = {"x": (0, 1), "n": Integer(0, 20), "m": Integer(0, 20), "label": Choice(list("abcdefg"))}
    problem = Problem(function, variables=variables, minimize=["f1", "f2"])
    front = solve(problem, 200 if name in MODELLED else 1000, name).front
    assert ((front["n"] == 7) & (front["m"] == 13) & (front["label"] == "e")).mean() > 0.5


def test_it_learns_to_keep_away_from_failures(name):
    def function(X):  # fails on 36% of the cube
        return np.where(((X[:, 1] > 0.8) | (X[:, 2] < 0.2))[:, None], np.nan, base(X))

    results = [solve(on_cube(function), 300, name, seed) for seed in seeds(name)]
    assert np.median([1 - result.points.valid.mean() for result in results]) <= 0.25
    assert all(np.isfinite(result.F).all() and result.population_points.valid.all() for result in results)


def test_it_finds_its_way_after_a_history_of_failures(name):
    calls = []
    function = recorded(lambda X: base(X) + (np.nan if sum(map(len, calls)) <= 60 else 0), calls)
    assert len(solve(on_cube(function), 160, name).F) >= 5


def test_it_survives_when_nothing_is_feasible_and_nothing_varies(name):
    result = solve(on_cube(lambda X: (np.ones((len(X), 2)), np.ones((len(X), 1)))), 150, name)
    assert result.evaluations == 150 and not len(result.F)


def test_it_meets_an_equality(name):
    def function(X):
        return ((X[:, None] - np.eye(3)[:2]) ** 2).sum(axis=2), X.sum(axis=1, keepdims=True) - 1

    problem = Problem.from_arrays(
        function, np.zeros(3), np.ones(3), objectives=2, constraints=1, equalities=1
    )
    result, u = solve(problem, 200 if name in MODELLED else 2000, name), np.linspace(0, 1, 500)
    assert len(result.X) >= 20 and np.abs(result.X.sum(axis=1) - 1).max() <= 1e-4
    assert igd(result.F, 2 * np.column_stack([1 - u, u]) ** 2) <= 0.05


@pytest.mark.parametrize(("variables", "objectives"), [(1, 1), (1, 2), (4, 1), (4, 5), (4, 50)])
def test_it_converges_at_any_number_of_objectives(name, variables, objectives):
    centres = 0.2 + 0.1 * np.random.default_rng(0).random((objectives, variables))
    problem = on_cube(lambda X: ((X[:, None] - centres) ** 2).sum(axis=2), variables)
    result = solve(problem, 100 if name in MODELLED else 1500, name)
    assert result.F.min(axis=0).max() < 0.02
    assert np.median(np.linalg.norm(result.population_points.X - 0.25, axis=1)) < 0.4


def test_it_proposes_at_least_a_batch(name):
    sizes = []

    class Watched(SOLVERS[name]):
        def ask(self):
            sizes.append(len(super().ask()))
            return super().ask()

    solve(on_cube(base), 600, Watched, batch=37)
    assert len(sizes) > 3 and min(sizes) >= 37


def test_every_solver_states_a_scope_and_every_size_has_a_solver(name):
    scope = SOLVERS[name].scope
    assert scope.covers(*(max(low, 2) for low, _ in (scope.variables, scope.objectives, scope.budget)))
    assert SOLVERS["nsga2"].scope.covers(1, 1, 1) and SOLVERS["nsga2"].scope.covers(10_000, 50, 10**7)


def test_a_user_can_bring_a_solver():
    class Sampler:
        def __init__(self, task, count=1):
            self.task, self.count, self.population = task, count, task.history.X

        def ask(self):
            return self.task.rng.random((self.count, self.task.space.size))

        def tell(self, points):
            self.population = points.X[points.valid]

    calls = []
    result = solve(on_cube(recorded(base, calls), objectives=2), 60, Sampler, options={"count": 15})
    assert [len(X) for X in calls] == [15] * 4
    assert np.array_equal(result.population_points.X, calls[-1])
