"""Two short pretrainings on the same problems, with different teachers, judged on the tuning problems.

python -m benchmarks.ppm_teacher

The paper learns from later populations of NSGA-II, DGEA and WOF; we learn from the known optimum.
Both are told which variables set the position on the front.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import advisor
from advisor.core.points import Array
from advisor.metadata.pretrain.problems import Lesson, draw_lesson
from advisor.metadata.pretrain.training import train
from advisor.solvers.ppm.breeder import nearest
from benchmarks.ppm import BUDGET, score, solved
from benchmarks.ppm_problems import SIZES, TUNING, cases, shifted

STEPS = 1000
LATER = 10_000  # evaluations behind the teacher's population


def taught_by_evolution(rng: np.random.Generator) -> Lesson:
    """The answer for a design is the member of the teacher's last population that is nearest on the front."""
    lesson = draw_lesson(rng)
    (own,) = rng.spawn(1)
    problem = advisor.Problem.from_arrays(
        lesson.evaluate, np.zeros(lesson.variables), np.ones(lesson.variables)
    )
    solver, seed = str(own.choice(["nsga2", "dgea", "wof"])), int(own.integers(2**31))
    later = advisor.solve(
        problem, LATER, solver=solver, seed=seed, reduce=False, store=False
    ).population_points
    axes = lesson.positions | ~lesson.positions.any()

    def answer(X: Array) -> Array:
        return later.X[nearest(X[:, axes], later.X[:, axes])]

    return replace(lesson, nearest=answer)


def main() -> None:
    chosen, results = cases(TUNING, SIZES[:3]), []
    control = np.array([score(case, "nsga2") for case in chosen])
    for name, draw in (("known optimum", draw_lesson), ("later populations", taught_by_evolution)):
        with tempfile.TemporaryDirectory() as folder:
            train(weights := Path(folder) / "weights", STEPS, 0, "cpu", draw)
            options = {"weights": str(weights)}
            results.append(
                np.array([solved(shifted(*c), "ppm-nsga2", BUDGET, c.seed, options) for c in chosen])
            )
        print(f"{name}: median IGD {np.median(results[-1] / control):.2f} of nsga2's at the same budget")
    print(f"The known optimum teaches better in {(results[0] < results[1]).sum()} of {len(chosen)} cases.")


if __name__ == "__main__":
    main()
