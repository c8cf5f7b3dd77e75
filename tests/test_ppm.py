"""The population model and the solvers that breed with it."""

import json
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

import advisor
from advisor import AdvisorError, Choice, Integer, Problem
from advisor.core.indicators import igd
from advisor.problems.shapes import shape, simplex_front
from advisor.solvers.ccmo import Ccmo
from advisor.solvers.nsga3 import Nsga3

torch = pytest.importorskip("torch")

from advisor.metadata.pretrain import STEPS  # noqa: E402
from advisor.metadata.pretrain.problems import Lesson  # noqa: E402
from advisor.metadata.pretrain.rollouts import Episode  # noqa: E402
from advisor.solvers import ppm  # noqa: E402
from advisor.solvers.ppm import model  # noqa: E402
from advisor.solvers.ppm.breeder import Breeder  # noqa: E402
from advisor.solvers.ppm.network import Network  # noqa: E402


def bowl(variables, objectives=2, constrained=False):
    """The first variables choose a place on a linear front; the others have a random optimum."""
    optimum = np.random.default_rng(99).uniform(0.1, 0.9, variables)

    def evaluate(X):
        place, offset = X[:, : objectives - 1], (X - optimum)[:, objectives - 1 :]
        F = shape(place, 1 - place) * (1 + (offset**2).sum(axis=1, keepdims=True))
        return F, (0.01 - offset.mean(axis=1, keepdims=True))[:, : int(constrained)]

    return evaluate


def solve(function, variables, budget, solver="ppm-nsga2", **options):
    problem = Problem.from_arrays(function, np.zeros(variables), np.ones(variables))
    return advisor.solve(problem, budget, solver=solver, options=options, seed=0, reduce=False, store=False)


def distance(result):
    return igd(result.F, simplex_front(result.F.shape[1], 300))


class Mirror:
    """A generator whose numbers follow the variables when those are reordered and reflected."""

    def __init__(self, order, signs):
        self.rng, self.order, self.signs = np.random.default_rng(1), order, signs

    def __getattr__(self, name):
        return getattr(self.rng, name)

    def random(self, size):
        values = self.rng.random(size)
        return values[..., self.order] if size[-1] == len(self.order) else values

    def standard_normal(self, size):
        return self.rng.standard_normal(size)[..., self.order] * self.signs


def proposals(network, order, signs):
    """Five generations on a reordered and reflected problem, in the original's coordinates."""
    original = bowl(len(order), 3, constrained=True)

    def hide(X):
        return 0.5 + (X[:, order] - 0.5) * signs

    def reveal(X):
        return 0.5 + ((X - 0.5) * signs)[:, np.argsort(order)]

    lesson = Lesson(lambda X: original(reveal(X)), None, np.zeros(len(order), dtype=bool), None)
    episode, start = Episode(lesson, Mirror(order, signs)), np.random.default_rng(2).random((32, len(order)))
    episode.history.append(points := episode.evaluate(hide(start)))
    breeder, designs = Breeder(episode.task(1000), Network(network)), []
    for _ in range(5):
        X = breeder.breed(points.X, np.arange(32), 32, lambda count: hide(start))
        breeder.observe(X, points := episode.evaluate(X))
        designs.append(reveal(X))
    return np.array(designs)


@pytest.mark.parametrize("trained", [True, False])
@pytest.mark.parametrize(("reorder", "reflect"), [(True, False), (False, True), (True, True)])
def test_reordering_or_reflecting_the_variables_does_the_same_to_the_proposals(trained, reorder, reflect):
    network, rng = model.load_model(ppm.WEIGHTS) if trained else model.untrained(3), np.random.default_rng(0)
    order = rng.permutation(41) if reorder else np.arange(41)
    signs = rng.choice([-1, 1], 41) if reflect else np.ones(41)
    plain = proposals(network, np.arange(41), np.ones(41))
    assert np.abs(plain[-1, 0] - 0.5).mean() > 0.01
    assert proposals(network, order, signs) == pytest.approx(plain, abs=1e-3)


def test_it_beats_four_times_the_budget_and_owes_that_to_its_weights(tmp_path):
    model.save_model(model.untrained(0), tmp_path / "untrained", {})
    ours = distance(solve(bowl(100), 100, 1000))
    assert ours < 0.3 * distance(solve(bowl(100), 100, 4000, "nsga2"))
    assert ours < 0.3 * distance(solve(bowl(100), 100, 1000, weights=tmp_path / "untrained"))


@pytest.mark.parametrize(("variables", "objectives"), [(2, 2), (40, 10), (5000, 3)])
def test_one_set_of_weights_serves_all_sizes_with_constraints(variables, objectives):
    function = bowl(variables, objectives, constrained=True)
    points = solve(function, variables, 256).points
    first, last = points.take(slice(16)), points.take(slice(-16, None))
    assert np.median(last.F.sum(axis=1)) < np.median(first.F.sum(axis=1))
    assert last.feasible.any()


def test_it_follows_an_optimum_that_moves_along_the_front():
    slopes = np.random.default_rng(0).uniform(-0.7, 0.7, 29)

    def linked(X):
        g = ((X[:, 1:] - 0.5 - slopes * (X[:, :1] - 0.5)) ** 2).sum(axis=1)
        return np.column_stack([X[:, 0] + g, 1 - X[:, 0] + g])

    assert distance(solve(linked, 30, 1000)) < 0.5 * distance(solve(linked, 30, 1000, "nsga2"))


def test_it_improves_integers_beside_a_choice():
    best = np.random.default_rng(0).integers(0, 11, 60)
    variables = {"x": (0, 1), "label": Choice(list("abc"))} | {f"n{j}": Integer(0, 10) for j in range(60)}

    def function(x, label, **counts):
        g = ((np.array([counts[f"n{j}"] for j in range(60)]) - best) ** 2).mean() + (label != "c")
        return {"f1": x + g, "f2": 1 - x + g}

    problem = Problem(function, variables=variables, minimize=["f1", "f2"])
    ours, plain = (advisor.solve(problem, 800, solver=s, seed=0, store=False) for s in ("ppm-nsga2", "nsga2"))
    assert distance(ours) < 0.6 * distance(plain)


@pytest.mark.parametrize("host", [Nsga3, Ccmo])
def test_other_solvers_can_breed_with_it(host):
    @dataclass
    class Guest(ppm.Pretrained, host):
        pass

    assert distance(solve(bowl(100, 3), 100, 800, Guest)) < 0.6 * distance(
        solve(bowl(100, 3), 100, 800, host)
    )


def test_fine_tuning_changes_the_run_and_nothing_else():
    shipped, threads = ppm.WEIGHTS.read_bytes(), torch.get_num_threads()
    torch.set_num_threads(2)
    state = torch.get_rng_state()
    before, tuned, after = (solve(bowl(30), 30, 200, fine_tune=on).points.X for on in (False, True, False))
    assert torch.get_num_threads() == 2 and torch.equal(state, torch.get_rng_state())
    torch.set_num_threads(threads)
    assert np.array_equal(before, after) and not np.array_equal(before, tuned)
    assert ppm.WEIGHTS.read_bytes() == shipped


def test_the_shipped_weights_are_small_and_state_the_default_settings():
    with model.safe_open(ppm.WEIGHTS, framework="pt") as file:
        settings = json.loads(file.metadata()["settings"])
    assert settings["training"] == {"steps": STEPS, "seed": 0, "device": "cpu"}
    assert model.Config(**settings["model"]) == model.Config()
    assert ppm.WEIGHTS.stat().st_size < 3e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "absent.safetensors"}, "does not hold weights"),
        ({"weights": __file__}, "does not hold weights"),
        ({"weights": 3}, "a file's path"),
        ({"fine_tune": "yes"}, "True or False"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(AdvisorError, match=message):
        solve(bowl(5), 5, 50, **options)


def test_without_torch_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(AdvisorError, match=r'pip install "\.\[ppm\]"'):
        solve(bowl(5), 5, 50)


def test_listing_the_solvers_does_not_load_torch():
    script = "import sys, advisor.solvers, advisor.metadata.pretrain; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
