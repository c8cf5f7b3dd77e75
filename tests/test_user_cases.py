"""What users report again and again. The cases for every solver are in test_solvers.py."""

import itertools
import sys

import numpy as np
import pandas as pd
import psutil
import pytest

from advisor import AdvisorError, Choice, Command, Integer, Problem, recommend, solve, suggest
from tests.support import BASE_SOURCE, BOX, Counted, base, distance, problem, write


def test_failing_region_is_logged_and_avoided():
    def fragile(x1, x2, x3):
        if x2 > 0.8:
            raise RuntimeError("mesh broke")
        return base(x1, x2, x3) | ({"f2": np.nan} if x3 < 0.2 else {})

    function = Counted(fragile)
    result = solve(problem(function), 300, seed=0)
    history = result.history
    failed = history[history.status == "failed"]
    assert len(function.calls) == len(history) == result.evaluations == 300
    assert set(failed.reason) == {"RuntimeError: mesh broke", "f2 is NaN or missing"}
    assert failed.index.equals(history.index[(history.x2 > 0.8) | (history.x3 < 0.2)])
    assert len(failed) <= 75 and not failed.on_front.any() and not failed.feasible.any()
    assert distance(result) <= 0.03


def test_flaky_and_stuck_command(tmp_path):
    write(
        tmp_path / "sim.py",
        f"""
        import os, subprocess, sys
        here = os.path.dirname(__file__)
        with open(here + "/launches", "a") as file:
            file.write("x")
            launch = file.tell()
        if launch == 3:
            child = subprocess.Popen(["sleep", "60"], start_new_session=True)
            print(child.pid, file=open(here + "/child", "w"), flush=True)
            child.wait()
        if launch % 10 == 0:
            print("licence server busy", file=sys.stderr)
            sys.exit(3)
        x1, x2, x3 = map(float, sys.argv[1:])
        {BASE_SOURCE}
        print("f1 =", f1, "\\nf2 =", f2)
        """,
    )
    command = Command(
        [sys.executable, "-S", "sim.py", "{x1}", "{x2}", "{x3}"], timeout=2, retries=1, here=tmp_path
    )
    history = solve(problem(command), 60, seed=0).history
    assert len(history) == len((tmp_path / "launches").read_text()) == 60
    failed = history[history.status == "failed"]
    assert failed.reason.iloc[0] == "timeout after 2 s"
    assert set(failed.reason.iloc[1:]) == {"exit code 3: licence server busy"}
    tries = history.groupby(list(BOX)).status.transform("size")
    assert (tries[failed.index[:-1]] == 2).all() and tries.max() == 2
    child = int((tmp_path / "child").read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize("reach, cap", [("x1 + x2", "x3"), ("total", "height")])
def test_nothing_feasible(reach, cap):
    def function(x1, x2, x3):
        return base(x1, x2, x3) | {"total": x1 + x2, "height": x3}

    constraints = {"reach": f"{reach} >= 2.5", "cap": f"{cap} <= 0.9"}
    result = solve(problem(function, constraints=constraints), 150, seed=0)
    notes = " ".join(result.notes)
    assert result.front.empty and result.F.shape == (0, 2) and not result.closest["feasible"]
    assert "No feasible design" in notes and "Never met: 'reach'." in notes and "cap" not in notes
    assert 2.5 - result.closest["x1"] - result.closest["x2"] <= 0.55
    with pytest.raises(AdvisorError, match="no feasible design"):
        result.pick()


@pytest.mark.parametrize(
    "side, solver, budget", [("x1 + x2 + x3", "nsga2", 2000), ("total", "nsga2", 2000), ("total", None, 200)]
)
def test_equality_is_really_met(side, solver, budget):
    def function(x1, x2, x3):
        return {
            "f1": (x1 - 1) ** 2 + x2**2 + x3**2,
            "f2": x1**2 + (x2 - 1) ** 2 + x3**2,
            "total": x1 + x2 + x3,
        }

    result = solve(problem(function, constraints=f"{side} == 1"), budget, solver=solver, seed=0)
    u = np.linspace(0, 1, 500)
    assert len(result.front.drop_duplicates()) >= 20 and (result.front.total - 1).abs().max() <= 1e-4
    assert distance(result, np.column_stack([2 * (1 - u) ** 2, 2 * u**2])) <= 0.05
    assert any("0.0001" in note for note in result.notes)


@pytest.mark.parametrize("solver", [None, "nsga2"])
def test_mixed_variables_are_never_repeated(solver):
    materials = {"A": (1, 1), "B": (2, 3), "C": (4, 4)}

    def plate(n, t, material):
        density, stiffness = materials[material]
        return {"f1": density * n * t, "f2": 100 / (stiffness * n * t**2)}

    function = Counted(plate)
    variables = {"n": Integer(1, 6), "t": Choice([2, 4, 6, 8]), "material": Choice(list(materials))}
    result = solve(problem(function, variables=variables), 200, solver=solver, seed=0)
    every = {d: tuple(plate(*d).values()) for d in itertools.product(range(1, 7), (2, 4, 6, 8), materials)}
    true = {
        d
        for d, f in every.items()
        if not any(g != f and g[0] <= f[0] and g[1] <= f[1] for g in every.values())
    }
    assert sorted(tuple(call.values()) for call in function.calls) == sorted(every)
    assert all(type(call["n"]) is int and type(call["t"]) is int for call in function.calls)
    assert set(map(tuple, result.X)) == true and len(true) == 14
    assert "exhausted" in result.notes[0]


@pytest.mark.parametrize("unit", [1, 1000])
def test_maximise_and_pick(unit, tmp_path):
    rows = [(1000, 0.60), (1200, 0.80), (1500, 0.90), (2500, 0.94), (5000, 0.95)]
    pumps = Problem(
        lambda model: {"cost": rows[model][0] / unit, "efficiency": rows[model][1]},
        variables={"model": Integer(0, 4)},
        minimize=["cost"],
        maximize=["efficiency"],
    )
    result = solve(pumps, 20, seed=0)
    result.save(tmp_path / "pumps.csv")
    plotted = result.plot().data[0].y
    for column in (
        result.F[:, 1],
        result.history.efficiency,
        pd.read_csv(tmp_path / "pumps.csv").efficiency,
        plotted,
    ):
        assert sorted(column) == [efficiency for _, efficiency in rows]
    assert result.pick()["model"] == result.pick(weights={"cost": 1, "efficiency": 1})["model"] == 2
    assert result.pick(f"cost <= {1300 / unit}", best="efficiency")["model"] == 1
    with pytest.raises(AdvisorError, match="No design qualifies"):
        result.pick(where=f"cost <= {900 / unit}")


def test_units_do_not_change_the_advice():
    def scaled(**design):
        return {"f1": base(**design)["f1"] * 1e-6, "f2": base(**design)["f2"] * 1e9}

    plain, other = (recommend(problem(function), 2000, seed=0) for function in (base, scaled))
    assert plain.solver == other.solver and not other.redundancy.dropped
    np.testing.assert_allclose(plain.features, other.features, rtol=1e-5, atol=1e-7)


def test_fixed_variable_goes_through_the_analysis():
    function = Counted()
    result = solve(problem(function, variables=BOX | {"x2": (0.5, 0.5)}), 80, seed=0)
    assert {call["x2"] for call in function.calls} == {0.5} == set(result.front.x2)
    assert np.isfinite(result.advice.features).all()


def test_an_unseeded_run_records_its_seed():
    first = solve(problem(), 40)
    pd.testing.assert_frame_equal(first.history, solve(problem(), 40, seed=first.seed).history)


def test_parallel_commands_have_a_folder_each(tmp_path):
    write(tmp_path / "in.template", "{x1} {x2} {x3}")
    write(
        tmp_path / "sim.py",
        f"""
        import json, time
        start = time.time()
        time.sleep(0.2)
        x1, x2, x3 = map(float, open("in.txt").read().split())
        {BASE_SOURCE}
        json.dump(dict(f1=f1, f2=f2, start=start, end=time.time()), open("out.txt", "w"))
        """,
    )
    command = Command(
        [sys.executable, "-S", "sim.py"], inputs={"in.txt": "in.template"}, output="out.txt", here=tmp_path
    )
    history = solve(problem(command), 40, workers=4, seed=0).history.sort_values("start")
    assert history.folder.nunique() == 40
    np.testing.assert_allclose(history.f2, base(history.x1, history.x2, history.x3)["f2"], rtol=1e-12)
    assert (history.start.to_numpy()[1:] < history.end.to_numpy()[:-1]).any()


@pytest.mark.parametrize("budget", [1, 7, 130])
def test_the_probe_counts_against_the_budget(budget):
    function = Counted()
    result = solve(problem(function), budget, seed=0)
    assert len(function.calls) == result.evaluations == budget and len(result.front)
    assert any("too little for an analysis" in note for note in result.notes) == (budget <= 7)


def test_known_design_is_evaluated_first_and_improved():
    current = {"x1": 0.30, "x2": 0.71, "x3": 0.12}
    function = Counted(
        lambda **x: base(**x) | {"away": np.linalg.norm(np.subtract([*x.values()], [*current.values()]))}
    )
    result = solve(problem(function, constraints="away <= 0.02"), 300, data=pd.DataFrame([current]), seed=0)
    assert function.calls[0] == current == result.history.loc[0, list(BOX)].to_dict()
    assert len(result.front) >= 8 and (result.F <= [*base(**current).values()]).all(axis=1).any()
    assert any("starting design" in note for note in result.notes)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_saved_history_is_whole_and_exact(suffix, tmp_path):
    stressed = problem(lambda **x: base(**x) | {"stress": x["x1"] + x["x2"]})
    result, path = solve(stressed, 2000, solver="nsga2", seed=0), tmp_path / f"run{suffix}"
    result.save(path)
    table = pd.read_csv(path) if suffix == ".csv" else pd.read_excel(path, engine="openpyxl")
    numbers = [*BOX, "f1", "f2", "stress"]
    assert len(table) == 2000 and {"status", "feasible", "on_front"} < set(table)
    assert (table[numbers].to_numpy() == result.history[numbers].to_numpy()).all()
    F = table[["f1", "f2"]].to_numpy()
    beaten = ((F[:, None] <= F).all(axis=2) & (F[:, None] < F).any(axis=2)).any(axis=0)
    assert (table.on_front == ~beaten).all() and table.on_front.sum() == len(result.front)
    pd.testing.assert_frame_equal(solve(stressed, 0, data=path).front, result.front, check_exact=True)


def test_cheap_constraint_costs_no_budget():
    function = Counted()
    solve(problem(function, constraints="x2 + x3 <= 0.6"), 150, seed=0)
    assert len(function.calls) == 150 and all(call["x2"] + call["x3"] <= 0.6 for call in function.calls)


def test_table_only(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((40, 3)), columns=list(BOX))
    table = table.assign(**base(**table), notes="fine, really; see log")
    table.loc[[4, 17, 30], "f2"] = np.nan
    table.to_csv(path := tmp_path / "lab.csv", index=False)
    first = suggest(problem(None), path, 5, seed=0)
    assert first.attrs["notes"] == ["lab.csv: rows 6, 19, 32 are not used, as an output has no value."]
    assert solve(problem(None), 0, data=path).history.status.value_counts().to_dict() == {
        "ok": 37,
        "incomplete": 3,
    }
    pd.concat([table, first.assign(**base(**first))]).to_csv(path, index=False)
    every = pd.concat([table[list(BOX)], first, suggest(problem(None), path, 5, seed=0)])
    assert len(every.drop_duplicates()) == 50 and every.stack().between(0, 1).all()
