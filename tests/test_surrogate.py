"""The surrogate solver, as users meet it."""

import numpy as np
import pandas as pd
import pytest

import advisor
from advisor import Choice, Integer, Problem
from advisor.core.indicators import hypervolume, igd
from advisor.problems import get

CUBE = {"x1": (0, 1), "x2": (0, 1), "x3": (0, 1)}
FIRST = np.linspace(0, 1, 500)
FRONT = np.column_stack([FIRST, 1 - np.sqrt(FIRST)])


def base(x1, x2, x3):
    return {"f1": x1, "f2": 1 - np.sqrt(x1) + (x2 - 0.5) ** 2 + (x3 - 0.5) ** 2}


def problem(function=base, **settings):
    return Problem(function, **{"variables": CUBE, "minimize": ["f1", "f2"]} | settings)


def solve(problem, budget, **settings):
    return advisor.solve(problem, budget, **{"solver": "surrogate", "seed": 0, "store": False} | settings)


def test_sixty_evaluations_beat_a_thousand_of_nsga2():
    drone = get("drone").disguised(1).problem()
    ours, theirs = solve(drone, 60).F, solve(drone, 1000, solver="nsga2").F
    box = ours.min(axis=0), ours.max(axis=0)
    assert hypervolume(ours, *box) > hypervolume(theirs, *box)


def test_finds_a_feasible_share_of_one_in_twenty_thousand():
    assert len(solve(get("amplifier").disguised(1).problem(), 35).F) >= 8


def test_units_do_not_matter():
    def scaled(**x):
        return {
            name: value * unit for (name, value), unit in zip(base(**x).items(), (1e-6, 1e9), strict=True)
        }

    assert igd(solve(problem(scaled), 50).F / [1e-6, 1e9], FRONT) < 0.02


def test_learns_to_avoid_failures():
    def fragile(x1, x2, x3):
        if x2 > 0.55:
            raise ValueError("no mesh")
        return base(x1, x2, x3) | ({"f2": np.nan} if x3 < 0.2 else {})

    result = solve(problem(fragile), 120)
    assert (~result.points.valid).mean() < 0.25
    assert igd(result.F, FRONT) < 0.02


@pytest.mark.parametrize("reading", [lambda gap: float(gap > 0), lambda gap: max(gap, 0.0)])
def test_closes_in_on_a_limit_that_hides_its_margin(reading):
    limited = problem(lambda **x: base(**x) | {"bad": reading(0.6 - x["x2"])}, constraints=["bad <= 0"])
    result = solve(limited, 100)
    assert result.points.feasible.mean() > 0.6
    assert igd(result.F, FRONT + [0, 0.01]) < 0.02


def test_the_same_seed_gives_the_same_run():
    first, again, other = (solve(problem(), 20, seed=seed).points.X for seed in (7, 7, 8))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("unit", [1, 1000])
def test_meets_an_equality(unit):
    def plane(x1, x2, x3):
        rest = x3**2
        return {
            "f1": (x1 - 1) ** 2 + x2**2 + rest,
            "f2": x1**2 + (x2 - 1) ** 2 + rest,
            "h": unit * (x1 + x2 + x3),
        }

    result = solve(problem(plane, constraints=[f"h == {unit}"]), 70)
    assert len(result.F) >= 20
    assert igd(result.F, np.column_stack([2 * (1 - FIRST) ** 2, 2 * FIRST**2])) < 0.05


def test_mixed_variables_reach_the_front_in_half_the_designs_and_none_twice():
    def plate(n, t, material):
        density, stiffness = {"A": (1, 1), "B": (2, 3), "C": (4, 4)}[material]
        return {"f1": density * n * t, "f2": 100 / (stiffness * n * t**2)}

    variables = {"n": Integer(1, 6), "t": Choice([2, 4, 6, 8]), "material": Choice(["A", "B", "C"])}
    whole = solve(problem(plate, variables=variables), 200)
    assert whole.evaluations == 72
    assert len(whole.F) == 14
    box = whole.F.min(axis=0), whole.F.max(axis=0)
    assert hypervolume(whole.points.F[:36], *box) > 0.9999 * hypervolume(whole.F, *box)


def test_grows_a_front_round_one_known_design():
    known = {"x1": 0.30, "x2": 0.71, "x3": 0.12}

    def near(**x):
        return base(**x) | {"away": np.sqrt(sum((x[name] - known[name]) ** 2 for name in known))}

    result = solve(problem(near, constraints=["away <= 0.02"]), 80, data=pd.DataFrame([known]))
    assert len(result.F) >= 8
    assert (list(base(**known).values()) >= result.F).all(axis=1).any()


def test_follows_a_constraint_on_the_inputs():
    result = solve(problem(constraints=["x2 + x3 <= 0.6"]), 60)
    assert igd(result.F, FRONT + [0, 0.08]) < 0.02


def test_comes_closest_when_nothing_is_feasible():
    result = solve(
        problem(lambda **x: base(**x) | {"g": 2.5 - x["x1"] - x["x2"]}, constraints=["g <= 0"]), 25
    )
    assert result.points.G.min() < 0.55


def test_leaves_the_corner_that_a_table_covers():
    table = pd.DataFrame(0.1 * np.random.default_rng(0).random((30, 3)), columns=list(CUBE))
    assert igd(solve(problem(), 40, data=table.assign(**base(**table))).F, FRONT) < 0.03


def test_suggests_a_batch_from_a_long_table():
    table = pd.DataFrame(np.random.default_rng(0).random((100_000, 3)), columns=list(CUBE))
    result = solve(problem(), 5, batch=5, data=table.assign(**base(**table)))
    new = result.points.take(slice(-5, None))
    assert len(np.unique(new.X, axis=0)) == 5
    assert np.median(new.F[:, 1] - 1 + np.sqrt(new.F[:, 0])) < 0.005


@pytest.mark.parametrize(
    ("variables", "objectives", "constraints"), [(1, 1, 0), (4, 50, 0), (3, 2, 100), (1000, 2, 1)]
)
def test_any_size_spends_its_budget_and_improves(variables, objectives, constraints):
    targets = np.random.default_rng(0).uniform(0.2, 0.3, (objectives + constraints, variables))

    def distances(X):
        D = ((X[:, None] - targets) ** 2).mean(axis=2)
        return D[:, :objectives], D[:, objectives:] - 0.15

    result = solve(Problem.from_arrays(distances, np.zeros(variables), 1), 40)
    assert result.evaluations == 40
    assert result.points.F[20:].min() < result.points.F[:4].min()


@pytest.mark.parametrize(
    "function",
    [
        lambda **x: {"f1": 1.0, "f2": 0.0},
        lambda **x: {"f1": x["x1"], "f2": 3.0},
        lambda **x: {"f1": 1e300 * x["x1"], "f2": -1e-300 * x["x1"]},
        lambda **x: {"f1": x["x1"], "f2": 1 / (x["x1"] + 1e-30) ** 4},
        lambda **x: {"f1": float(x["x1"] > 0.5), "f2": 1e30 if x["x2"] > 0.7 else x["x3"]},
    ],
)
def test_odd_outputs_raise_no_warning(function):
    assert solve(problem(function), 25).evaluations == 25


def test_a_large_budget_goes_to_evolution_and_loses_nothing():
    ours, theirs = (solve(problem(), 8000, solver=name) for name in ("surrogate", "nsga2"))
    assert ours.evaluations == 8000
    assert len(ours.population) < len(ours.F) / 5  # a population, no longer the whole front
    assert igd(ours.F, FRONT) <= igd(theirs.F, FRONT)
