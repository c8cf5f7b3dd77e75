"""The selector, its table, and retraining."""

from dataclasses import replace

import numpy as np
import pytest

from advisor import SOLVERS, AdvisorError, recommend, solve
from advisor.api.advice import load_model
from advisor.metadata import build as building
from advisor.metadata import validation
from advisor.metadata.catalogue import PAPER, Case, catalogue
from advisor.metadata.measure import reference, score
from advisor.metadata.table import SHIPPED, Entry, entries, read_evidence
from advisor.metadata.train import report, train
from advisor.problems import get
from advisor.selection.evidence import Evidence
from advisor.selection.learners import SVM_C, Forest, Machines
from advisor.selection.model import Model
from advisor.selection.selector import Selector
from tests.support import FORMULAS_TOML, problem, write

FEW = {name: SOLVERS[name] for name in ("nsga2", "ccmo")}
CASES = [Case("design", {"seed": 100 + i, "variables": 3, "feasible": 0.5}) for i in range(4)]


def invented(signal=True, count=80):
    """Solver a wins where the feature "clue" is low, and b elsewhere."""
    rng = np.random.default_rng(0)
    X = np.column_stack([np.tile([2.0, 1.0, 2.0], (count, 1)), rng.random((count, 6))])
    low = (X[:, 3] if signal else rng.random(count)) < 0.5
    names = np.array([f"p{i}" for i in range(count)])
    features = np.array(["log_budget", "log_variables", "objectives", "clue", *"vwxyz"])
    runs = np.column_stack([0.3 * ~low, 0.3 * low, np.full(count, 0.5)])
    one = Evidence(features, np.array(["a", "b", "c"]), X, runs, names, names, names, np.full(count, 100))
    return one.take(np.arange(count).repeat(2))


def test_the_exported_models_agree_with_scikit_learn():
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.svm import SVC

    rng = np.random.default_rng(0)
    Z, Y, new = rng.normal(size=(60, 5)), rng.random((60, 2)), rng.normal(size=(20, 5))
    model = RandomForestRegressor(
        10, min_samples_leaf=3, max_features=2, bootstrap=False, random_state=0
    ).fit(Z, Y)
    forest = Forest.exported(model, Z)
    np.testing.assert_allclose([forest.neighbours(z, np.ones(60)) @ Y for z in new], model.predict(new))
    machines = Machines.fit(Z, Y < 0.5, np.ones((60, 2), dtype=bool), np.ones(60))
    expected = SVC(C=SVM_C, gamma=1 / 5).fit(Z, Y[:, 1] < 0.5).decision_function(new)
    np.testing.assert_allclose([machines.margins(z, Z)[1] for z in new], expected, atol=1e-2)


def test_it_follows_the_evidence_and_names_the_deciding_feature():
    selector = Selector.fit(invented(), trees=30)
    for clue, best in ((0.1, "a"), (0.9, "b")):
        x = np.array([2, 1, 2, clue, *[0.5] * 5])
        verdict = selector.rank(x, ["a", "b", "c"])
        assert (verdict.solvers[0], verdict.solvers[-1], verdict.far) == (best, "c", False)
        assert selector.deciding(x, verdict, 1)[0][0] == "clue"
    assert selector.rank(x, ["a", "c"]).solvers == ["a", "c"]


def test_far_from_all_evidence_it_falls_back_and_says_so():
    evidence = invented()
    alike = replace(evidence, X=np.column_stack([evidence.X[:, :4], evidence.X[:, [3] * 5]]))
    verdict = Selector.fit(alike, trees=10).rank(np.array([2, 1, 2, 0, 1, 0, 1, 0, 1.0]), ["a", "b"])
    assert verdict.far and verdict.confidence == "low"


def test_validation_rewards_a_signal_and_not_memory():
    for signal, (low, high) in ((True, (0, 0.04)), (False, (0.1, 1))):
        evidence = invented(signal)
        results = validation.held_out(evidence, evidence.family)
        assert (
            low <= results.forest.mean() <= high and results.oracle.max() == 0 and results.single.mean() > 0.1
        )


def test_a_run_with_no_feasible_design_comes_last():
    runs = {"a": [0.5, 0.4, 0], "b": [0.0, 9.0, 0], "c": [0.0, None, 0]}
    entry = Entry(
        "p", "p", "s", "", {"ideal": [0, 0]}, runs={"50/0": {s: {"score": v} for s, v in runs.items()}}
    )
    assert entry.shortfalls(50) == {0: {"a": 0, "b": 1, "c": 1}}
    entry.runs["50/0"]["a"]["score"] = [0.0, 3.0, 0]
    assert list(entry.shortfalls(50)[0].values()) == pytest.approx([0, 2 / 3, 1])


def test_the_shipped_table_has_every_solver_and_the_model_is_made_from_it():
    evidence, model = read_evidence([SHIPPED]), load_model()
    assert set(evidence.solvers) == set(SOLVERS)
    assert set(PAPER) <= set(evidence.family) and len(PAPER) == 46
    assert 2 * len(set(evidence.family) - set(PAPER)) >= len(set(evidence.family))
    np.testing.assert_array_equal(model.selector.evidence.runs, evidence.runs)
    assert sum(case.source in PAPER and not case.smallest_budget for case in catalogue("full")) == 383


def test_advice_explains_itself():
    advice = recommend(get("solenoid").problem(), 500, seed=0)
    assert (
        advice.evaluations == 50
        and advice.ranking.solver[0] == advice.solver
        and np.isfinite(advice.features).all()
    )
    for words in (advice.solver, advice.ranking.solver[1], advice.similar[0], "of the time", "counted most"):
        assert words in advice.explain()
    assert advice.plot().data[-1].name == "your problem" and len(advice.plot_landscapes().data) > 6


def test_building_adds_only_what_is_missing_and_survives_a_failing_solver(tmp_path, monkeypatch):
    class Broken:
        def __init__(self, task):
            raise RuntimeError("unfinished")

    asked, measure = [], building.measure
    monkeypatch.setattr(building, "measure", lambda *job: asked.append(set(job[3])) or measure(*job))
    assert not building.build(tmp_path, CASES[:2], FEW, [100], seeds=1)
    assert not building.build(tmp_path, CASES[:2], FEW, [100], seeds=1) and asked == [set(FEW)] * 2
    failures = building.build(tmp_path, CASES[:3], FEW | {"broken": Broken}, [100], seeds=1)
    assert sorted(map(sorted, asked[2:])) == [["broken"], ["broken"], ["broken", "ccmo", "nsga2"]]
    assert len(failures) == 3 and "unfinished" in failures[0]
    changed = next(entries(tmp_path))
    changed.runs["100/0"]["ccmo"]["revision"] = "older"
    changed.write(tmp_path)
    building.build(tmp_path, CASES[:3], FEW, [100], seeds=1)
    assert asked[5:] == [{"ccmo"}]


def test_the_table_measures_what_advice_would_do(tmp_path):
    building.build(tmp_path, CASES[:1], FEW, [100], seeds=1)
    (entry,) = entries(tmp_path)
    result = solve(recommend(CASES[0].load()[0], 100, seed=0), solver="ccmo")
    assert list(score(result.points, entry.extent)) == entry.runs["100/0"]["ccmo"]["score"][:2]


def test_a_cluster_builds_the_same_table(tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False, "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        assert not building.build(tmp_path / "a", CASES[:2], FEW, [100], 1, cluster.scheduler_address)
    building.build(tmp_path / "b", CASES[:2], FEW, [100], 1)
    np.testing.assert_array_equal(*(read_evidence([tmp_path / name]).runs for name in "ab"))


def test_a_users_own_problem_and_solver_reach_the_advice(tmp_path, monkeypatch):
    class Random:
        def __init__(self, task):
            self.task = task

        def ask(self):
            return self.task.space.sample(10, self.task.rng)

        def tell(self, points):
            pass

    own = Case(write(tmp_path / "mine.toml", FORMULAS_TOML))
    assert not building.build(tmp_path, [own, *CASES], FEW | {"random": Random}, [100], seeds=2)
    train(read_evidence([tmp_path]))[0].save(path := tmp_path / "model.npz")
    assert set(recommend(problem(), 100, model=path).ranking.solver) == set(FEW)
    monkeypatch.setitem(SOLVERS, "random", Random)
    advice = recommend(problem(), 100, model=path, seed=0)
    assert set(advice.ranking.solver) == {*FEW, "random"} and "mine" in advice.similar


def test_a_newer_model_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("advisor.selection.model.FORMAT", 99)
        Model(Selector.fit(invented(), trees=2), {}).save(tmp_path / "model.npz")
    with pytest.raises(AdvisorError, match="newer advisor"):
        Model.load(tmp_path / "model.npz")


def test_the_report_has_the_validation(tmp_path):
    evidence = invented(count=30)
    tables = report(
        replace(evidence, suite=np.array(["s", "t"] * 15).repeat(2)), 100, tmp_path / "report.html"
    )
    assert len(tables) == 2 and all(title in (tmp_path / "report.html").read_text() for title in tables)


def test_redundant_objectives_count_once_in_a_score():
    case = Case("dtlz5im", {"objectives": 16, "essential": 2})
    extent = reference(case, 20_000)
    points = solve(case.load()[0], 20_000, solver="nsga3", reduce=True, seed=1).points
    upper_half = points.take(points.F[:, 0] > np.median(points.F[points.front(), 0]))
    lower_half = points.take(points.F[:, 0] < np.median(points.F[points.front(), 0]))
    assert len(extent["ideal"]) == 2
    assert score(points, extent)[0] == pytest.approx(1 - np.pi / 4 / 1.1**2, abs=0.02)  # a quarter circle
    assert max(score(half, extent)[0] for half in (upper_half, lower_half)) < 0.9 * score(points, extent)[0]
