"""Commands, workers, and loops that the user owns."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from advisor import AdvisorError, Choice, Command, Run, recommend, solve
from advisor.core.command import parse_results
from tests.support import BOX, Counted, base, problem, write

SETTINGS = {"budget": 48, "solver": "nsga2", "seed": 0, "batch": 4}


def test_a_label_stays_one_argument(tmp_path):
    labels = ["two words", "; touch owned", "$(id)", "{x1}", "it's"]
    write(
        tmp_path / "my sim.py",
        f"import sys; _, label, x = sys.argv; print('f1 =', {labels}.index(label), chr(10) + 'f2 =', x)",
    )
    command = Command(f"{sys.executable} -S 'my sim.py' {{label}} {{x1:.2f}}", here=tmp_path)
    result = solve(
        problem(command, variables={"label": Choice(labels), "x1": (0, 1)}), 10, solver="nsga2", seed=0
    )
    assert result.history.f1.tolist() == [labels.index(label) for label in result.history.label]
    np.testing.assert_allclose(result.history.f2, result.history.x1.round(2))


@pytest.mark.parametrize(
    "template, cause",
    [
        ("no-such-program {x1}", "not found"),
        ("echo {x9}", "not a variable"),
        ("echo {x1} > out", "without a shell"),
    ],
)
def test_a_wrong_command_is_refused(template, cause):
    with pytest.raises(AdvisorError, match=cause):
        problem(Command(template))


def test_results_are_found_among_other_output():
    assert parse_results("step 1\nmass = 3\nmass = 2.5D+01 kg\nnote = fine\n") == {"mass": 25}
    assert parse_results("mass: 3 kg\nstart: 12:30\nsag : 1e-2") == {"mass": 3, "sag": 0.01}
    assert parse_results("mass = 2\nmass: 3\nstep: 4") == {"mass": 2}
    assert parse_results('starting {mesh}\n{"mass": 1,\n "parts": {"a": 2}}\ndone') == {
        "mass": 1,
        "parts": {"a": 2},
    }


def test_the_designs_do_not_depend_on_the_workers():
    alone = solve(problem(), **SETTINGS).history
    with ThreadPoolExecutor(3) as threads:
        for workers in (2, threads):
            pd.testing.assert_frame_equal(
                solve(problem(lambda **x: base(**x)), workers=workers, **SETTINGS).history, alone
            )


def test_a_dask_cluster_by_client_and_by_address():
    distributed = pytest.importorskip("distributed")
    alone = solve(problem(), **SETTINGS).history
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False, "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=2, **options) as cluster, distributed.Client(cluster) as client:
        for workers in (client, cluster.scheduler_address):
            pd.testing.assert_frame_equal(solve(problem(), workers=workers, **SETTINGS).history, alone)


def test_a_crashed_worker_costs_one_evaluation(tmp_path):
    def crashing(x1, x2, x3):
        try:
            (tmp_path / "crashed").touch(exist_ok=False)
        except FileExistsError:
            return {"f1": x1, "f2": 1 - x1}
        os._exit(139)

    history = solve(problem(crashing), workers=2, **SETTINGS).history
    assert history.status.value_counts().to_dict() == {"ok": 47, "failed": 1}
    assert "crashed" in history.reason.max()


def test_advice_is_continued_as_solve_would_have():
    function = Counted()
    advice = recommend(problem(function), 60, seed=2)
    assert len(function.calls) == advice.evaluations == 12
    result = solve(advice)
    assert len(function.calls) == 60 and result.advice.solver == advice.solver
    pd.testing.assert_frame_equal(result.history, solve(problem(), 60, seed=2).history)
    other = solve(advice, solver="ccmo")
    assert len(function.calls) == 108 and other.history.head(12)[list(BOX)].equals(
        result.history.head(12)[list(BOX)]
    )


def test_a_run_of_ones_own_is_the_same_run():
    run = Run(problem(None), 40, seed=1)
    while not run.done:
        run.tell([base(**design) for design in run.ask().to_dict("records")])
    pd.testing.assert_frame_equal(run.result().history, solve(problem(), 40, seed=1).history)
    assert run.ask().empty


def test_results_can_be_told_in_parts_and_across_restarts(tmp_path):
    settings = SETTINGS | {"store": tmp_path / "run.db"}
    run = Run(problem(None), **settings)
    asked = run.ask()
    with pytest.raises(AdvisorError, match="did you mean 'F2'"):
        run.tell(asked.assign(f1=1.0, F2=2.0))
    with pytest.raises(AdvisorError, match="wait for a result"):
        run.tell([None])
    run.tell(asked.assign(**base(**asked)).iloc[[3, 1]])
    assert run.result().history.x1.tolist() == asked.x1.iloc[[1, 3]].tolist()
    run.close()
    run = Run(problem(None), **settings)
    assert run.ask().equals(asked.drop(index=[1, 3]))
    run.tell([OSError("rig broke")] * len(run.ask()))
    assert run.result().history.reason[0] == "OSError: rig broke" and len(run.result().front)
    run.close()


def test_progress_and_watch_follow_the_run():
    counts, sizes = [], []
    solve(
        problem(),
        30,
        progress=lambda *told: counts.append(told),
        watch=lambda r: sizes.append(len(r.history)),
        seed=0,
    )
    assert counts == [(done, 30) for done in range(1, 31)] and sizes and 0 < sizes[0] <= 30


def test_the_result_says_what_binds_and_whether_it_was_still_improving():
    held = problem(
        lambda **x: base(**x) | {"a": x["x2"], "b": x["x3"]},
        constraints={"tight": "a <= 0.3", "loose": "b <= 0.9"},
    )
    result = solve(held, 4000, solver="nsga2", seed=0)
    assert result.pick().attrs["binding"] == ["tight"] and not result.improving
    assert "x1 at its lower bound" in result.pick(best="f1").attrs["binding"]
    assert result.pick(weights=[5, 1]).f1 < result.pick().f1 < result.pick(weights=[1, 5]).f1
    wide = {f"v{i}": (0, 1) for i in range(30)}
    slow = problem(lambda v0, **rest: {"f1": v0, "f2": sum(rest.values()) - v0}, variables=wide)
    assert solve(slow, 300, solver="nsga2", seed=0).improving
