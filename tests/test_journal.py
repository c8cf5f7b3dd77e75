"""No evaluation is lost, repeated or mixed with another problem's."""

import shutil
import signal
import sqlite3
import time
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from advisor import AdvisorError, Choice, Problem, Run, recommend, solve
from advisor.run import course, keeper
from tests.support import BOX, ROOT, Counted, base, finished, problem, python, write


class Interrupting(Counted):
    def __init__(self, at=None, function=base):
        super().__init__(function)
        self.at = at

    def __call__(self, **design):
        if len(self.calls) + 1 == self.at:
            raise KeyboardInterrupt
        return super().__call__(**design)


def interrupted(at, *arguments, function=base, **settings):
    with pytest.raises(KeyboardInterrupt):
        solve(problem(stopping := Interrupting(at, function)), *arguments, **settings)
    return stopping.calls


@pytest.mark.parametrize("at", [1, 5, 47])
def test_resuming_gives_the_unbroken_run_and_more_budget_adds_to_it(at, tmp_path):
    store, later = tmp_path / "run.db", Interrupting()
    earlier = interrupted(at, 80, seed=3, store=store)
    resumed = solve(problem(later), 80, store=store)
    assert len(earlier + later.calls) == 80 and resumed.seed == 3
    pd.testing.assert_frame_equal(resumed.history, solve(problem(), 80, seed=3).history, check_exact=True)
    again = solve(problem(later), 80, store=store)
    pd.testing.assert_frame_equal(again.population, resumed.population)
    assert again.advice.solver == resumed.advice.solver and len(earlier + later.calls) == 80
    assert solve(problem(later), 110, store=store).evaluations == 110
    assert len(pd.DataFrame(earlier + later.calls).drop_duplicates()) == len(earlier + later.calls) == 110


@pytest.mark.parametrize("change", ["version", "solver", "batch", "data", "less budget"])
def test_a_replay_that_cannot_be_exact_keeps_every_evaluation(change, tmp_path, monkeypatch):
    settings = {"budget": 200, "solver": "nsga2", "seed": 0, "store": tmp_path / "run.db"}
    earlier = interrupted(75, **settings)
    monkeypatch.setattr(course, "_version", (lambda: "9") if change == "version" else course._version)
    given = pd.DataFrame([{"x1": 0.2, "x2": 0.5, "x3": 0.5, **base(0.2, 0.5, 0.5)}])
    changes = {
        "solver": {"solver": "ccmo"},
        "batch": {"batch": 50},
        "data": {"data": given},
        "less budget": {"budget": 50},
    }
    result = solve(problem(later := Interrupting()), **settings | changes.get(change, {}))
    called = result.history[result.history.source != "data"]
    assert called[list(BOX)].to_dict("records") == earlier + later.calls
    assert len(called) == result.evaluations == (74 if change == "less budget" else 200)


def test_a_look_at_a_journal_leaves_it_resumable(tmp_path):
    settings = {"solver": "nsga2", "seed": 0, "store": tmp_path / "run.db"}
    interrupted(75, 200, **settings)
    assert solve(problem(Interrupting()), 0, store=settings["store"]).evaluations == 74
    unbroken = solve(problem(), 200, solver="nsga2", seed=0)
    pd.testing.assert_frame_equal(solve(problem(Interrupting()), 200, **settings).history, unbroken.history)


def test_fifty_kills_lose_and_repeat_nothing(tmp_path):
    script = write(
        tmp_path / "kills.py",
        """
        import os, random, signal, sys, time
        from advisor import solve
        from tests.support import base, problem

        def slow(x1, x2, x3):
            os.write(log, f"{x1!r} {x2!r} {x3!r}\\n".encode())
            os.write(tell, b"x")
            time.sleep(0.002)
            return base(x1, x2, x3)

        def run():
            return solve(problem(slow), 1500, solver="nsga2", seed=1, store="run.db")

        solve(problem(), 100, solver="nsga2")
        log, moments = os.open("log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), random.Random(0)
        for _ in range(50):
            hear, tell = os.pipe()
            if not (child := os.fork()):
                run()
                os._exit(0)
            os.read(hear, 1)
            time.sleep(moments.uniform(0, 0.02))
            os.kill(child, signal.SIGKILL)
            assert os.waitpid(child, 0)[1] == signal.SIGKILL
            os.write(log, b"killed\\n")
        run().save("run.csv")
        """,
    )
    code, _, err = finished(python(script, cwd=tmp_path))
    assert code == 0, err
    lives = [life.split("\n")[:-1] for life in (tmp_path / "log").read_text().split("killed\n")]
    calls = lives[0]
    for life in lives[1:]:  # only the call that a kill cut short may be made again
        calls += life[life[0] == calls[-1] :]
    history = pd.read_csv(tmp_path / "run.csv")[list(BOX)]
    assert (
        len(lives) == 51
        and [[float(x) for x in call.split()] for call in calls] == history.to_numpy().tolist()
    )
    assert history.equals(solve(problem(), 1500, solver="nsga2", seed=1).history[list(BOX)])


@pytest.mark.parametrize("room", [300_000, 450_000])
def test_a_full_disk_stops_the_run_before_a_call_is_lost(room, tmp_path):
    resource = pytest.importorskip("resource")
    settings = {"solver": "nsga2", "seed": 0, "store": tmp_path / "run.db", "options": {"population_size": 4}}
    unbroken, function = solve(problem(), 3000, **settings | {"store": False}), Counted()
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(AdvisorError, match="run.db"):
            solve(problem(function), 3000, **settings)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert 0 < len(function.calls) < 3000
    pd.testing.assert_frame_equal(solve(problem(function), 3000, **settings).history, unbroken.history)
    assert len(function.calls) == 3000


@pytest.mark.parametrize(
    "part, changes",
    [
        ("variables", {"variables": BOX | {"x3": (0, 2)}}),
        ("objectives", {"minimize": ["f1"], "maximize": ["f2"]}),
        ("constraints", {"constraints": ["f1 <= 0.5"]}),
        ("function", {"function": lambda x1, x2, x3: base(x2, x1, x3)}),
    ],
)
def test_another_problems_journal_is_refused_but_serves_as_data(part, changes, tmp_path):
    solve(problem(), 30, solver="nsga2", store=(store := tmp_path / "run.db"))
    before = store.read_bytes()
    with pytest.raises(AdvisorError, match=f"different problem .the {part} changed"):
        solve(problem(**changes), 30, store=store)
    assert store.read_bytes() == before
    assert len(solve(problem(**changes), 0, data=store).history) == 30


def test_files_that_are_no_usable_journal_are_left_alone(tmp_path):
    notes = write(tmp_path / "notes.txt", "my thesis " * 100)
    with closing(sqlite3.connect(other := tmp_path / "other.db")) as database:
        database.execute("CREATE TABLE mine (a)")
    solve(problem(), 5, store=(newer := tmp_path / "newer.db"))
    with closing(sqlite3.connect(newer)) as database:
        database.execute("PRAGMA user_version = 99")
    for path, cause in ((notes, "not a journal"), (other, "another program"), (newer, "newer advisor")):
        before = path.read_bytes()
        with pytest.raises(AdvisorError, match=cause):
            solve(problem(), 5, store=path)
        assert path.read_bytes() == before


def test_two_runs_cannot_share_a_journal(tmp_path):
    run = Run(problem(), 10, store=tmp_path / "run.db")
    with pytest.raises(AdvisorError, match="in use"):
        solve(problem(), 10, store=tmp_path / "run.db")
    run.close()
    assert solve(problem(), 10, store=tmp_path / "run.db").evaluations == 10


def test_a_slow_run_journals_by_itself_and_says_where(tmp_path, monkeypatch, capsys):
    def slow(**design):
        time.sleep(0.002)
        return base(**design)

    assert solve(problem(), 60, solver="nsga2").store is None and not (tmp_path / "home").exists()
    monkeypatch.setattr(keeper, "PATIENCE_SECONDS", 0.02)
    earlier = interrupted(40, 60, function=slow, solver="nsga2", seed=0)
    (store,) = (tmp_path / "home" / "runs").glob("*.sqlite")
    assert str(store) in capsys.readouterr().err
    solve(problem(later := Interrupting()), 60, solver="nsga2", store=store)
    assert (len(earlier), len(later.calls)) == (39, 21)

    advice = recommend(problem(slow), 200, seed=0)
    assert solve(advice, solver="nsga2").store == advice.probe.store is not None
    assert len(solve(problem(slow), 0, store=advice.probe.store).history) == 200


def test_a_saved_history_given_back_with_its_store_is_not_doubled(tmp_path):
    solve(problem(), 50, solver="nsga2", store=tmp_path / "run.db").save(tmp_path / "run.csv")
    assert (
        len(
            solve(problem(), 60, solver="nsga2", store=tmp_path / "run.db", data=tmp_path / "run.csv").history
        )
        == 60
    )


def test_vectorised_failures_and_unknown_shapes_resume_exactly(tmp_path):
    rows = []

    def f(X):
        if len(rows) >= stop:
            raise KeyboardInterrupt
        rows.extend(X.tolist())
        if (X[:, 0] > 0.8).any():
            raise ValueError("diverged")
        return X, X[:, :1] - 0.7

    settings = {"budget": 120, "solver": "nsga2", "seed": 0}
    arrays, stop = Problem.from_arrays(f, [0, 0], [1, 1]), np.inf
    unbroken = solve(arrays, **settings).history
    assert len(rows) == 120 and (unbroken.query("reason == 'ValueError: diverged'").x1 > 0.8).all()
    rows, stop = [], 20
    with pytest.raises(KeyboardInterrupt):
        solve(arrays, **settings, store=tmp_path / "run.db")
    stop = np.inf
    pd.testing.assert_frame_equal(solve(arrays, **settings, store=tmp_path / "run.db").history, unbroken)
    assert len(rows) == 120


def test_a_journal_of_format_1_opens_whole(tmp_path):
    """The stored file must never be made again: it stands for what users already have."""
    stored = ROOT / "tests" / "stored"
    shutil.copy(stored / "journal-1.sqlite", store := tmp_path / "run.db")
    kept = Problem(variables={"x": (0, 1), "kind": Choice(["a", "b"])}, minimize=["cost"], maximize=["gain"])
    expected = pd.read_csv(stored / "journal-1.csv", keep_default_na=False, na_values="")
    columns = ["x", "kind", "cost", "gain", "status"]
    for history in (solve(kept, 0, store=store).history, solve(kept, 0, data=store).history):
        pd.testing.assert_frame_equal(history[columns], expected[columns], check_exact=True)
