from dataclasses import replace

import numpy as np
import pytest

import advisor
from advisor.core.indicators import igd
from advisor.core.points import Points
from advisor.problems import get
from advisor.reduction.evidence import Witnesses
from advisor.reduction.grouping import Grouping
from benchmarks.reduction import run
from benchmarks.reduction_problems import bent, convex, mapped, trap, turned_trap


def singles(count):
    return [[i] for i in range(count)]


def with_curved_copy(benchmark):
    return mapped(benchmark, "copied", lambda F: np.column_stack([F, np.exp(4 * F[:, 0])]))


@pytest.mark.parametrize(
    ("essential", "objectives", "target"), [(2, 10, 0.006), (2, 50, 0.006), (3, 5, 0.06), (5, 10, 0.24)]
)
def test_dtlz5im_is_solved_on_its_true_groups(essential, objectives, target):
    benchmark = get("dtlz5im", objectives=objectives, essential=essential)
    outcome, alike = run(benchmark, "nsga3", 0, True), objectives - essential + 1
    assert outcome["groups"] == [list(range(alike)), *singles(objectives)[alike:]]
    assert igd(outcome["F"], benchmark.front(500)) <= target


def test_curves_do_not_hide_a_group():
    outcome = run(mapped(get("dtlz5im", objectives=6), "bent", bent), "nsga2", 0, True, 20_000)
    assert outcome["groups"] == [[0, 1, 2, 3, 4], [5]]


@pytest.mark.parametrize("objectives", [2, 3, 8])
def test_a_copy_is_merged_among_any_number_of_objectives(objectives):
    outcome = run(with_curved_copy(get("dtlz2", objectives=objectives)), "nsga3", 0, True, 3000)
    assert outcome["groups"] == [[0, objectives], *singles(objectives)[1:]]


def test_a_copy_is_merged_beside_a_trap():
    assert run(with_curved_copy(trap(0.1)), "nsga3", 0, True, 15_000)["groups"] == [[0, 3], [1], [2]]


@pytest.mark.parametrize("benchmark", [trap(0.05), trap(0.3), turned_trap(0.2)], ids=lambda b: b.name)
def test_a_wrong_merge_is_undone_in_time_to_recover_the_front(benchmark):
    guarded, plain = (run(benchmark, "nsga3", 0, reduce, 15_000) for reduce in (True, False))
    assert guarded["groups"] == singles(benchmark.objectives)
    assert not np.array_equal(guarded["F"], plain["F"])  # a trial did take place
    front = benchmark.front(500)
    assert igd(guarded["F"], front) < 1.2 * igd(plain["F"], front)
    assert np.ptp(guarded["F"][:, 0] - guarded["F"][:, 1]) > 0.8 * np.ptp(front[:, 0] - front[:, 1])


@pytest.mark.parametrize(
    ("benchmark", "budget"), [(get("dtlz2"), 8000), (convex(3), 8000), (get("dtlz5im"), 900)], ids=range(3)
)
def test_without_grounds_or_budget_the_run_is_the_solvers_own(benchmark, budget):
    guarded, plain = (run(benchmark, "nsga3", 0, reduce, budget) for reduce in (True, False))
    assert guarded["groups"] == singles(benchmark.objectives)
    np.testing.assert_array_equal(guarded["F"], plain["F"])


@pytest.mark.parametrize(("turn", "warned"), [(2500, False), (5700, True)])
def test_a_confirmed_merge_is_revoked_when_the_evidence_turns(turn, warned):
    """The copy parts from its original only after `turn` evaluations, as if a new region were reached."""
    base, calls = with_curved_copy(get("dtlz2", objectives=2)), []

    def evaluate(X):
        F, G = base.evaluate(X)
        calls.extend(X)
        F[:, 2] += 30 * np.sin(1e4 * X[:, 0]) * (len(calls) > turn)
        return F, G

    result = advisor.solve(
        replace(base, evaluate=evaluate).problem(), 6000, solver="nsga2", seed=0, reduce=True
    )
    assert result.objective_groups == [["f1"], ["f2"], ["f3"]]
    assert any("may be incomplete" in note for note in result.notes) == warned


def test_a_users_solver_needs_no_code_for_it_and_every_objective_is_returned():
    seen = set()

    class Guessing:
        def __init__(self, task):
            self.task = task

        def ask(self):
            return self.task.rng.random((25, self.task.space.size))

        def tell(self, points):
            seen.add((self.task.objectives, points.F.shape[1], self.task.recall(points.X).F.shape[1]))

    problem = with_curved_copy(get("dtlz2", 3, 2)).problem()
    result = advisor.solve(problem, 2000, solver=Guessing, seed=0, reduce=True)
    assert seen == {(3, 3, 3), (2, 2, 2)}
    assert result.objective_groups == [["f1", "f3"], ["f2"]]
    assert result.points.F.shape == (2000, 3)


@pytest.mark.parametrize("kind", ["failures", "constant", "infeasible", "integers", "equality"])
def test_awkward_problems_run_to_their_budget(kind):
    def f(X):
        x, y, z = (X / 20).T
        F = np.column_stack(
            [x + z, (x + z) ** 3, 1 - x + y, np.zeros(len(X)) if kind == "constant" else 1 - y]
        )
        F[(y > 0.6) & (kind == "failures")] = np.nan
        return F, {"infeasible": 1 + z, "equality": z - x * y / 4}.get(kind, -z)[:, None]

    problem = advisor.Problem.from_arrays(
        f, [0] * 3, [20] * 3, equalities=int(kind == "equality"), integers=range(3 * (kind == "integers"))
    )
    result = advisor.solve(problem, 3000, solver="nsga2", seed=0, reduce=True)
    assert result.evaluations == 3000
    assert result.objective_groups[0] == (["f1"] if kind == "infeasible" else ["f1", "f2"])


def test_each_measure_catches_what_the_other_misses():
    t, s = np.random.default_rng(0).random((2, 400))
    curve = np.column_stack([t, t, 1 - t])
    grouping = Grouping((0, 0, 1))

    def verdict(population, others):
        witnesses = Witnesses(Points(np.zeros((len(others), 1)), others, np.zeros((len(others), 0))))
        return witnesses.judge(grouping, grouping.members, population, settled=False)

    assert verdict(curve, curve + 0.1).holds()
    rival = verdict(curve, np.array([[0.4, 0.7, 0.5]]))
    assert rival.agreement == pytest.approx(1) and rival.loss == pytest.approx(0.05, abs=0.01)
    flat = verdict(np.column_stack([t * s, t * (1 - s), 1 - t]), curve + 1)
    assert flat.loss <= flat.tolerance and not flat.holds()
