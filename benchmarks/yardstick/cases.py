"""The yardstick's problems, disguised, and the outcomes that are stored for each."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from advisor import Choice, Problem
from advisor.core.points import Array, Mask, nondominated
from advisor.problems import Benchmark, engineering
from advisor.problems.calibrated import KINDS, Design
from benchmarks.yardstick.held_out import rough, smooth

STORE = Path(__file__).with_name("stored")
TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False)
class Case:
    design: Design

    @property
    def name(self) -> str:
        return self.design.name

    @property
    def kind(self) -> str:
        return self.design.kind

    @cached_property
    def benchmark(self) -> Benchmark:
        return self.design().disguised(0)

    @cached_property
    def labels(self) -> set[int]:
        """The variables whose values have no order."""
        return {j for j, label in zip(self.benchmark.integers, self.design.unordered, strict=True) if label}

    def problem(self) -> Problem:
        """As a user would state it, with labels as choices."""
        if not self.labels:
            return self.benchmark.problem()
        plain = self.benchmark.problem()
        variables = dict(plain.variables)
        for j in self.labels:
            variables[f"x{j + 1}"] = Choice([f"kind {k}" for k in range(int(self.benchmark.upper[j]) + 1)])

        def function(**columns: Array) -> dict[str, Array]:
            X = [
                [int(label.split()[1]) for label in columns[name]] if j in self.labels else columns[name]
                for j, name in enumerate(variables)
            ]
            outputs = np.hstack(self.benchmark.evaluate(np.array(X, dtype=float).T))
            return dict(zip(plain.outputs, outputs.T, strict=True))

        constraints = [f"{name} <= 0" for name in plain.outputs[self.benchmark.objectives :]]
        return Problem(
            function, variables=variables, minimize=plain.objectives, constraints=constraints, vectorized=True
        )

    def outcomes(self, X: Array) -> tuple[Array, Array]:
        """F and G, with each equality as an inequality."""
        F, G = self.benchmark.evaluate(X)
        split = self.benchmark.constraints - self.benchmark.equalities
        G[:, split:] = abs(G[:, split:]) - TOLERANCE
        return F, G

    def stored(self) -> dict[str, Array]:
        path = STORE / f"{self.name}.npz"
        return dict(np.load(path)) if path.exists() else {}

    def store(self, key: str, values: Array) -> None:
        STORE.mkdir(exist_ok=True)
        np.savez_compressed(STORE / f"{self.name}.npz", **self.stored() | {key: values.astype(np.float32)})


def advances(F: Array, feasible: Mask) -> Array:
    """The evaluations that joined the front when they were made: their number, then their objectives."""
    rows = np.column_stack([np.arange(1, len(F) + 1), F])[feasible]
    return rows[nondominated(rows)]


def _cases(*modules: object) -> list[Case]:
    designs = [value for module in modules for value in vars(module).values() if isinstance(value, Design)]
    return [Case(design) for design in sorted(designs, key=lambda design: KINDS.index(design.kind))]


PARTS = {"held-out": _cases(smooth, rough), "tuning": _cases(engineering)}
