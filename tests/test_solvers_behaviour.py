"""What sets the evolutionary solvers apart, and their options."""

import subprocess
import sys

import numpy as np
import pytest

from advisor import SOLVERS, AdvisorError
from advisor.core.indicators import igd
from advisor.problems import get
from advisor.solvers.blocks.evolution import Evolution
from tests.test_solvers import MODELLED, base, on_cube, solve

EVOLUTIONARY = [name for name in SOLVERS if name not in MODELLED]
HUNDRED = {"population_size": 100}


def distance(solver, problem, seeds=3, **sizes):
    benchmark = get(problem, **{"variables": 10, **sizes})
    runs = (solve(benchmark.problem(), 20_000, solver, seed, options=HUNDRED) for seed in range(seeds))
    finals = [result.population_points for result in runs]
    return np.median([igd(final.F[final.front()], benchmark.front(500)) for final in finals])


@pytest.mark.parametrize("name", ["nsga2", "nsga3", "cmoead"])
def test_feasibility_first_stays_behind_an_infeasible_band(name):
    assert distance(name, "lircmop13", seeds=1, variables=30) == pytest.approx(1.32, abs=0.05)


@pytest.mark.parametrize("name", ["ccmo", "ccmo-de", "ctaea", "cmoea-ms", "pps", "urcmo", "cmoes", "cmocso"])
def test_ignoring_constraints_for_a_while_crosses_the_band(name):
    assert distance(name, "lircmop13", seeds=1) < 0.2


@pytest.mark.parametrize(
    ("problem", "name", "rival"),
    [
        ("lircmop1", "ec-nsga2", "nsga2"),
        ("lircmop1", "sr-nsga2", "nsga2"),
        ("lircmop1", "ec-moead", "cmoead"),
        ("lircmop1", "imtcmo", "ccmo"),
        ("lircmop11", "pec-nsga2", "nsga2"),
        ("lircmop11", "pec-moead", "cmoead"),
        ("lircmop11", "moead-dae", "cmoead"),
    ],
)
def test_relaxing_constraints_pays_where_it_should(problem, name, rival):
    assert distance(name, problem) < distance(rival, problem)


def test_large_scale_solvers_lead_at_many_variables():
    median = {
        name: distance(name, "lsmop5", seeds=1, variables=200, objectives=2)
        for name in ("nsga2", "wof", "lmocso", "cmocso", "dgea")
    }
    assert max(median, key=median.get) == "nsga2"


def test_the_push_of_pps_does_not_see_constraints():
    one, other = (solve(get(name).problem(), 4000, "pps").points.X[:150] for name in ("lircmop2", "lircmop4"))
    assert np.array_equal(one, other)


def test_the_first_phase_of_top_moves_every_variable():
    X = solve(get("mw3").problem(), 200, "top", options=HUNDRED).points.X
    assert (X[100:, None] != X[:100]).mean(axis=2).min() > 0.5


def test_ansga3_adds_points_only_where_members_crowd_and_keeps_the_originals():
    solvers = []

    class Kept(SOLVERS["ansga3"]):
        def prepare(self):
            solvers.append((self, self.weights.copy()))
            super().prepare()

    solve(get("c2dtlz2").problem(), 5000, Kept, options=HUNDRED)
    solver, W = solvers[0]
    assert len(solver.weights) > len(W) and np.array_equal(solver.weights[: len(W)], W)
    assert np.array_equal(solver.adapted(W, W), W)


@pytest.mark.parametrize("name", EVOLUTIONARY)
def test_breeding_can_be_replaced(name):
    class Marked(SOLVERS[name]):
        def breed(self, parents, count):
            X = self.vary.mutate(parents.X[self.vary.tournament(parents.key, count)])
            X[:, 0], X[:, 2] = self.rng.random(count), 0.123
            return X

    assert (solve(on_cube(base), 1000, Marked).points.X[:, 2] == 0.123).mean() > 0.05


@pytest.mark.parametrize("name", EVOLUTIONARY)
def test_the_population_follows_the_budget_or_the_option(name):
    def size(budget, **options):
        class Stopped(SOLVERS[name]):
            def ask(self):
                raise StopAsyncIteration(self.size)

        with pytest.raises(StopAsyncIteration) as stop:
            solve(on_cube(base), budget, Stopped, options=options)
        return stop.value.args[0]

    assert size(200) < 20 < 50 < size(50_000)
    assert size(200, population_size=33) == 33
    assert solve(on_cube(base), 300, name, options={"population_size": 4}).evaluations == 300


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("nsga2", {"population_size": 3}, "population_size must be a whole number from 4 to 5,000, not 3"),
        ("ccmo", {"population_size": 20.5}, "whole number"),
        ("pps", {"shrink": float("nan")}, "shrink must be a number from 0 to 1"),
        ("sr-nsga2", {"probability": "high"}, "probability"),
        ("cmoes", {"operator": "de"}, "'genetic' or 'differential'"),
        ("nsga2", {"size": 10}, "size"),
    ],
)
def test_a_wrong_option_is_refused_before_any_call(name, options, message):
    with pytest.raises(AdvisorError, match=message):
        solve(on_cube(lambda X: pytest.fail("called"), objectives=2), 100, name, options=options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cmoead", {"scalarization": "pbi"}),
        ("pps", {"scalarization": "inverse-tchebycheff", "stillness": 0, "shrink": 1, "end": 0}),
        ("sr-nsga2", {"probability": 1}),
        ("cmoes", {"operator": "differential"}),
        ("dgea", {"directions": 3}),
        ("wof", {"variable_groups": 2}),
    ],
)
def test_an_option_changes_the_run(name, options):
    problem = on_cube(lambda X: (base(X), X[:, 1:2] - 0.4))
    usual, other = (solve(problem, 1000, name, options=given) for given in ({}, options))
    assert len(other.F) >= 5 and not np.array_equal(usual.points.X, other.points.X)


def test_each_kernel_compiles_once_for_all_kinds_of_problem():
    for name in EVOLUTIONARY:
        assert issubclass(SOLVERS[name], Evolution)
        for problem in (on_cube(lambda X: X, 1), get("c2dtlz2").problem(), get("mw3").problem()):
            solve(problem, 300, name)
    modules = [module for path, module in sys.modules.items() if path.startswith("advisor.solvers.")]
    kernels = {k for module in modules for k in vars(module).values() if hasattr(k, "nopython_signatures")}
    assert len(kernels) > 20 and [k for k in kernels if len(k.signatures) > 1] == []


def test_importing_the_portfolio_loads_nothing_heavy():
    script = "import sys, advisor.solvers; print({'torch', 'pymoo', 'sklearn', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
