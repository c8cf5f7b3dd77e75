"""Runs of the product on a case, kept in a folder so that an interrupted benchmark can go on."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import advisor
from advisor.core.points import Array
from advisor.featurizers.sampling import probe_size
from benchmarks.yardstick.cases import Case, advances


class Outcome(NamedTuple):
    advances: Array
    seconds: float  # of CPU


@dataclass(frozen=True)
class Runs:
    """With `advice` the product chooses; without, `surrogate` starts from a probe of the same size."""

    folder: Path
    advice: bool

    def of(self, case: Case, budget: int, seed: int, batch: int = 1, solver: str = "surrogate") -> Outcome:
        advised = self.advice and solver == "surrogate" and budget <= 2000
        path = self.folder / f"{case.name}-{'advice' if advised else solver}-{budget}-{seed}-{batch}.npz"
        if not path.exists():
            problem = case.problem()
            settings: dict = {} if advised else {"solver": solver}
            if not advised and solver == "surrogate":
                settings["data"] = _probe(problem, budget, seed)
            start = time.process_time()
            points = advisor.solve(problem, budget, seed=seed, batch=batch, store=False, **settings).points
            seconds = time.process_time() - start
            self.folder.mkdir(parents=True, exist_ok=True)
            np.savez(path, advances=advances(points.F, points.feasible), seconds=seconds)
        kept = np.load(path)
        return Outcome(kept["advances"], float(kept["seconds"]))


def _probe(problem: advisor.Problem, budget: int, seed: int) -> pd.DataFrame:
    box = problem.box
    X = box.space.sample(probe_size(box.space.size, budget), np.random.default_rng([seed, budget]))
    return pd.DataFrame(box.columns(box.decode(X), problem.variables))
