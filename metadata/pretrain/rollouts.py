"""Runs of the solver on lessons, turned into training examples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array, Points
from advisor.core.solver import Algorithm, Task
from advisor.core.space import Space
from advisor.metadata.pretrain.problems import Lesson
from advisor.solvers.nsga2 import Nsga2
from advisor.solvers.ppm import PpmNsga2
from advisor.solvers.ppm.breeder import Breeder
from advisor.solvers.ppm.inputs import PER_DRAFT, PER_VARIABLE, Inputs
from advisor.solvers.ppm.model import PopulationModel

SAMPLED_VARIABLES = 40  # the network treats each variable alone, so an example needs only some
SAMPLED_DRAFTS = 4


class Episode:
    """The least that a solver needs of a run: a budget, a history and the recall of outcomes."""

    def __init__(self, lesson: Lesson, rng: np.random.Generator) -> None:
        self.lesson, self.rng, self.left = lesson, rng, 0
        self.space = Space.cube(lesson.variables)
        self._outcomes: dict[bytes, tuple[Array, Array]] = {}
        self.history = [self.evaluate(self.space.sample(1, rng)).take(slice(0))]

    def evaluate(self, X: Array) -> Points:
        F, G = self.lesson.evaluate(X)
        self._outcomes.update({x.tobytes(): (f, g) for x, f, g in zip(X, F, G, strict=True)})
        return Points(X, F, G)

    def recall(self, X: Array) -> Points:
        F, G = zip(*(self._outcomes[x.tobytes()] for x in X), strict=True)
        return Points(X, np.array(F), np.array(G))

    def task(self, budget: int) -> Task:
        self.left = budget
        history = Points.join(*self.history)
        return Task(self.space, history, 0, budget, 1, self.rng, lambda: self.left, None, self.recall)

    def play(self, solver: Algorithm) -> Iterator[None]:
        """Spend the budget, pausing after each batch."""
        while self.left > 0:
            self.history.append(self.evaluate(solver.ask()))
            self.left -= self.history[-1].size
            solver.tell(self.history[-1])
            yield


def rollout(model: PopulationModel, lesson: Lesson, rng: np.random.Generator) -> list[Inputs]:
    """One example for each generation of a run with the model as it is now."""

    @dataclass
    class Pupil(PpmNsga2):
        def load(self) -> PopulationModel:
            return model

    episode = Episode(lesson, rng)
    _warm_up(episode)
    size = int(rng.choice([32, 24, 48, 96], p=[0.8, 0.07, 0.08, 0.05]))
    generations = int(rng.integers(10, 40))
    generations = min(generations, 6 + lesson.variables)  # small problems are solved by then
    solver = Pupil(episode.task(size * generations), population_size=size)
    examples = [_example(solver.breeder, lesson, rng)] if solver.breeder.plan else []
    return examples + [
        _example(solver.breeder, lesson, rng) for _ in episode.play(solver) if episode.left > 0
    ]


def _warm_up(episode: Episode) -> None:
    """Sometimes start from a sample, from another solver's run, or from designs that are already good."""
    rng, lesson = episode.rng, episode.lesson
    kind = rng.choice(["cold", "sample", "evolved", "good"], p=[0.55, 0.25, 0.1, 0.1])
    X = episode.space.sample(int(rng.integers(20, 200)), rng)
    if kind == "sample":
        episode.history.append(episode.evaluate(X))
    elif kind == "evolved":
        list(episode.play(Nsga2(episode.task(int(rng.integers(200, 1500))))))
    elif kind == "good":
        common, own = np.exp(rng.uniform(-4.5, -1.5, 2))
        errors = common * rng.normal(size=X.shape[1]) + own * rng.normal(size=X.shape)
        near = np.where(lesson.positions, X, np.clip(lesson.nearest(X) + errors, 0.0, 1.0))
        episode.history.append(episode.evaluate(np.vstack([X, near[: rng.integers(1, len(X))]])))


def _example(breeder: Breeder, lesson: Lesson, rng: np.random.Generator) -> Inputs:
    """The last generation's inputs with the right answers, for a sample of its variables and drafts."""
    plan = breeder.plan
    assert plan is not None
    importance = np.sqrt(lesson.weights) / np.sqrt(lesson.weights).sum()
    suspects = lesson.positions + breeder.memory.role + 1e-6
    chance = 0.6 * importance + 0.15 / lesson.variables + 0.25 * suspects / suspects.sum()
    columns = rng.choice(lesson.variables, SAMPLED_VARIABLES, p=chance)
    rows = rng.permutation(len(plan.centres))[:SAMPLED_DRAFTS]
    represents = 1 / (SAMPLED_VARIABLES * chance[columns])

    drafts = np.where(lesson.positions, plan.centres, plan.drafts.places + plan.drafts.trades)[rows]
    example = {name: x[rows] if name in PER_DRAFT else x for name, x in plan.inputs.items()}
    example = {name: x[..., columns] if name in PER_VARIABLE else x for name, x in example.items()}
    return example | {
        "errors": (lesson.nearest(plan.checked) - plan.checked)[:, columns],
        "targets": lesson.nearest(drafts)[:, columns] - 0.5,
        "weights": (importance[columns] * represents)[None],
        "roles": lesson.positions[None, columns].astype(float),
        "role_weights": represents[None] / (lesson.positions.sum() + 3),
    }
