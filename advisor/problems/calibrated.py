"""Turns a function of named design quantities into a benchmark problem with a chosen feasible share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from advisor.core.points import Array
from advisor.problems.benchmark import Benchmark
from advisor.problems.design import CALIBRATION, limits

KINDS = SMOOTH, TIGHT, DISCRETE, MANY, SIMULATOR, RUGGED = (
    "smooth",
    "tight",
    "discrete",
    "many objectives",
    "simulator",
    "rugged",
)
Axis = tuple[float, float] | range | int
Outputs = tuple[list[Array], list[Array]]


@dataclass(frozen=True, eq=False)
class Design:
    """`function` returns its objectives and the quantities that have an upper limit.

    Each of `arguments` is a real (low, high), an integer range, a number of unordered labels, or a
    list of these, which arrives as one array. The limits are set so that `share` of the box is
    feasible. The first `clipped` constraints read 0 wherever they hold, and the last `equalities`
    quantities must equal their value at a typical feasible design.
    """

    function: Callable[..., Outputs]
    kind: str
    share: float
    arguments: tuple[Axis | list[Axis], ...]
    clipped: int = 0
    equalities: int = 0

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def axes(self) -> list[Axis]:
        return [axis for each in self.arguments for axis in (each if isinstance(each, list) else [each])]

    @property
    def unordered(self) -> list[bool]:
        """For each of the benchmark's integers, whether it stands for a label."""
        return [isinstance(axis, int) for axis in self.axes if not isinstance(axis, tuple)]

    def __call__(self) -> Benchmark:
        return self._benchmark

    @cached_property
    def _benchmark(self) -> Benchmark:
        axes = [range(axis) if isinstance(axis, int) else axis for axis in self.axes]
        lower, upper = np.array([(axis[0], axis[-1]) for axis in axes], dtype=float).T
        whole = np.array([isinstance(axis, range) for axis in axes])
        shape = CALIBRATION + int(20 / self.share), len(axes)
        X = np.random.default_rng(0).uniform(lower, upper + whole, shape)
        F, H = self._outputs(np.where(whole, np.floor(X), X))
        split = H.shape[1] - self.equalities
        limit = limits(H[:, :split], self.share)
        targets = H[(H[:, :split] <= limit).all(axis=1).argmax(), split:]

        def evaluate(X: Array) -> tuple[Array, Array]:
            F, H = self._outputs(X)
            G = np.hstack([H[:, :split] - limit, H[:, split:] / targets - 1])
            G[:, : self.clipped] = np.maximum(G[:, : self.clipped], 0)
            return F, G

        integers = tuple(np.flatnonzero(whole).tolist())
        sizes = F.shape[1], H.shape[1]
        return Benchmark(
            self.name, self.name, "engineering", lower, upper, *sizes, evaluate, self.equalities, integers
        )

    def _outputs(self, X: Array) -> tuple[Array, Array]:
        columns = iter(X.T)
        values = [
            np.array([next(columns) for _ in each]) if isinstance(each, list) else next(columns)
            for each in self.arguments
        ]
        objectives, limited = self.function(*values)
        return np.column_stack(objectives), np.column_stack(limited)


def design(kind: str, share: float, *arguments: Axis | list[Axis], **counts: int) -> Callable[..., Design]:
    return lambda function: Design(function, kind, share, arguments, **counts)


def pick(table: list, position: Array) -> Array:
    """The catalogue's entry at each position, rounded down; a row of a table comes first."""
    entries = np.array(table, dtype=float)
    chosen = entries[np.minimum(position.astype(int), len(entries) - 1)]
    return np.moveaxis(chosen, -1, 0) if entries.ndim > 1 else chosen


def jitter(stream: int, *values: Array) -> Array:
    """Noise of unit variance that repeats for the same design, as a simulator's does."""
    phase = sum((1e4 + 137.3 * stream + 911.7 * i) * np.round(value, 9) for i, value in enumerate(values))
    return np.sqrt(2) * np.sin(phase * (7.1 + stream))
