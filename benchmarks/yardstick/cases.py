"""The yardstick's problems, disguised, and the outcomes that are stored for each."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from advisor.core.points import Array, nondominated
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


def advances(F: Array, G: Array) -> Array:
    """The evaluations that joined the front when they were made: their number, then their objectives."""
    rows = np.column_stack([np.arange(1, len(F) + 1), F])[(G <= 0).all(axis=1)]
    return rows[nondominated(rows)]


def _cases(*modules: object) -> list[Case]:
    designs = [value for module in modules for value in vars(module).values() if isinstance(value, Design)]
    return [Case(design) for design in sorted(designs, key=lambda design: KINDS.index(design.kind))]


PARTS = {"held-out": _cases(smooth, rough), "tuning": _cases(engineering)}
