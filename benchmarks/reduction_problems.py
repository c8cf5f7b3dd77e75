"""Problems with known groups of objectives, for the benchmark and the tests of objective reduction."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from advisor.core.points import Array, nondominated
from advisor.problems import Benchmark, get
from advisor.problems.shapes import sphere


def mapped(base: Benchmark, name: str, change: Callable[[Array], Array]) -> Benchmark:
    """`base` with its objectives passed through a function that keeps its Pareto set."""

    def evaluate(X: Array) -> tuple[Array, Array]:
        F, G = base.evaluate(X)
        return change(F), G

    count = change(np.ones((1, base.objectives))).shape[1]
    return replace(
        base, name=name, objectives=count, evaluate=evaluate, front=lambda n: change(base.front(n))
    )


def bent(F: Array) -> Array:
    """Each column through one of four rising curves."""
    curves = (lambda f: np.exp(5 * f), lambda f: f**3, np.sqrt, lambda f: np.log(f + 0.01))
    return np.column_stack([curves[i % 4](f) for i, f in enumerate(F.T)])


def _boxed(name: str, size: int, objectives: Callable[[Array], Array], free: int) -> Benchmark:
    """A problem in the unit cube whose optima have all but their first `free` variables at 0.5."""

    def front(count: int) -> Array:
        X = np.full((20 * count, size), 0.5)
        X[:, :free] = np.random.default_rng(0).random((len(X), free))
        F = objectives(X)
        return F[nondominated(F)][:count]

    def evaluate(X: Array) -> tuple[Array, Array]:
        return objectives(X), np.zeros((len(X), 0))

    count = objectives(np.zeros((1, size))).shape[1]
    return Benchmark(name, name, "reduction", np.zeros(size), np.ones(size), count, 0, evaluate, front=front)


def _radius(X: Array, free: int) -> Array:
    return 1 + ((X[:, free:] - 0.5) ** 2).sum(axis=1, keepdims=True)


def trap(conflict: float) -> Benchmark:
    """The first two objectives are almost one, but trade `conflict` of their range along x2."""

    def objectives(X: Array) -> Array:
        c, s = (_radius(X, 2) * sphere(X[:, :1])).T
        return np.column_stack([c + conflict * X[:, 1], c + conflict * (1 - X[:, 1]), s])

    return _boxed(f"trap{conflict}", 12, objectives, 2)


def convex(count: int) -> Benchmark:
    powers = np.array([4] * (count - 1) + [2])
    return mapped(get("dtlz2", objectives=count), "convex-dtlz2", lambda F: F**powers)


def inverted(count: int) -> Benchmark:
    return _boxed(
        "inverted-dtlz2",
        count + 9,
        lambda X: _radius(X, count - 1) * (1 - sphere(X[:, : count - 1])),
        count - 1,
    )


def targets(name: str, angles: list[float]) -> Benchmark:
    """Distances to points on a circle; those that lie close together give objectives that nearly agree."""
    points = 0.5 + 0.4 * np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    return _boxed(name, 8, lambda X: np.linalg.norm(X[:, None, :2] - points, axis=2) + _radius(X, 2) - 1, 2)


def turned_trap(conflict: float) -> Benchmark:
    """A trap with four objectives, in which no single variable moves along the conflict."""
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 8)))[0]

    def objectives(X: Array) -> Array:
        F = _radius(X, 3) * sphere(X[:, :2].clip(0, 1))
        share = conflict * X[:, 2:3].clip(0, 1)
        return np.hstack([F[:, :1] + share, F[:, :1] + conflict - share, F[:, 1:]])

    plain = _boxed(f"turned-trap{conflict}", 8, objectives, 3)
    return replace(plain, evaluate=lambda X: plain.evaluate(0.5 + 2 * (X - 0.5) @ turn))


def tuned() -> list[Benchmark]:
    """Irreducible problems on which the guard's settings were chosen."""
    sizes = {1: (5, 6, 10), 2: (3, 5, 10, 15), 3: (5,), 7: (5, 10)}
    dtlz = [get(f"dtlz{number}", objectives=count) for number, counts in sizes.items() for count in counts]
    return [*dtlz, convex(3), convex(5), trap(0.1), trap(0.3)]


def held_out() -> list[Benchmark]:
    """Irreducible problems of other families."""
    return [
        get("wfg4", objectives=5),
        get("wfg9", objectives=4),
        get("dtlz4", objectives=5),
        get("c2dtlz2", objectives=5),
        get("mw8", objectives=4),
        get("lircmop13"),
        get("cf8"),
        inverted(6),
        targets("octagon", list(range(0, 360, 45))),
        targets("close-targets", [0, 20, 170, 190]),
        turned_trap(0.2),
    ]
