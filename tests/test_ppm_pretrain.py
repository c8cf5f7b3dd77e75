"""Pretraining, its lessons, and the problems that judge it."""

import numpy as np
import pytest

from advisor import AdvisorError
from advisor.metadata.pretrain import pretrain, problems
from advisor.problems import get
from benchmarks.ppm_problems import HELD_OUT, TUNING, shifted

torch = pytest.importorskip("torch")

from advisor.metadata.pretrain import training  # noqa: E402
from advisor.solvers.ppm.model import load_model, untrained  # noqa: E402


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(problems, "VARIABLES", (4, 12))
    monkeypatch.setattr(training, "REPLAY", 64)
    monkeypatch.setattr(training, "BATCH", 8)
    monkeypatch.setattr(training, "CHECKPOINT_ROUNDS", 1)


def test_an_interrupted_pretraining_ends_with_the_same_weights(small, tmp_path, monkeypatch):
    whole, resumed, rounds = pretrain(tmp_path / "whole", steps=20, seed=4), tmp_path / "resumed", []
    train = training.Trainer.round

    def interrupted(trainer, draw):
        rounds.append(trainer.step)
        if len(rounds) == 2:
            raise KeyboardInterrupt
        return train(trainer, draw)

    monkeypatch.setattr(training.Trainer, "round", interrupted)
    with pytest.raises(KeyboardInterrupt):
        pretrain(resumed, steps=20, seed=4)
    with pytest.raises(AdvisorError, match="20 steps with seed 4"):
        pretrain(resumed, steps=20, seed=5)
    pretrain(resumed, steps=20, seed=4)
    assert rounds == [0, 8, 8, 16]
    assert resumed.read_bytes() == whole.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed", "whole"]
    assert not torch.equal(load_model(whole).read.weight, untrained(4).read.weight)


def test_training_lowers_the_loss(small):
    trainer = training.Trainer(160, 0, "cpu")
    with training.one_thread():
        while trainer.step < trainer.steps:
            trainer.round(problems.draw_lesson)
        before, after = (
            training.lesson_loss(m, trainer.replay).item() for m in (untrained(0), trainer.model)
        )
    assert after < before - 0.15  # five seeds gain 0.46 to 0.93


@pytest.mark.parametrize(
    ("out", "settings", "message"),
    [
        ("weights", {"steps": 0}, "at least 1 step"),
        ("weights", {"seed": -1}, "a seed from 0"),
        ("weights", {"device": "abacus"}, "abacus"),
        ("absent/weights", {}, "cannot be written"),
        ("broken", {}, "not a checkpoint"),
    ],
)
def test_bad_settings_are_refused_before_training(tmp_path, out, settings, message):
    (tmp_path / "broken.checkpoint").write_text("text")
    with pytest.raises(AdvisorError, match=message):
        pretrain(tmp_path / out, **settings)


def test_a_lesson_s_answer_is_no_worse_than_the_design_it_is_for():
    rng, checked = np.random.default_rng(0), 0
    for _ in range(60):
        lesson = problems.draw_lesson(rng)
        X = rng.random((5, lesson.variables))
        (F, G), answers = lesson.evaluate(X), np.where(lesson.positions, X, lesson.nearest(X))
        assert np.isfinite(F).all() and np.isfinite(G).all() and 0 <= answers.min() <= answers.max() <= 1
        if lesson.positions.any() and not G.size:
            assert (lesson.evaluate(answers)[0] <= F + 1e-12).all()
            checked += 1
    assert checked > 20


def test_a_shifted_problem_keeps_its_front_but_not_at_a_corner_or_the_centre():
    problem, x = shifted("zdt1", 6, 2, 0), np.full(6, 0.5)

    def g(X):
        f1, f2 = problem.evaluate(X)[0].T
        return ((np.sqrt(f1) + np.sqrt(f1 + 4 * f2)) / 2) ** 2

    assert g(np.array([x, 0 * x, 2 * x])).min() > 1.2
    for j in range(6):
        line = np.tile(x, (2001, 1))
        line[:, j] = np.linspace(0, 1, 2001)
        x = line[g(line).argmin()]
    assert g(x[None])[0] == pytest.approx(1, abs=0.01)


def test_no_held_out_family_is_tuned_on():
    assert not {get(name).family for name in HELD_OUT} & {get(name).family for name in TUNING}
