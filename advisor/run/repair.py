"""Moves designs to where the constraints on inputs alone hold. It calls nothing but formulas."""

from collections.abc import Callable

import numpy as np

from advisor.core.constraints import violations
from advisor.core.newton import shortest_step
from advisor.core.points import Array, Indices, Mask
from advisor.core.problem import Problem
from advisor.core.rbf import squared_distances

SURVEYED, ANCHORS = 2000, 200
NEWTON_STEPS, ROUNDED_STEPS, DESCENT_STEPS, HALVINGS = 15, 2, 30, 12
PATIENCE, STALLED = 2, 0.9  # after this many steps, a design that keeps this much violation is given up
OVERSHOOT = 0.1  # Newton's method nears a convex region from outside, and would never quite arrive
DIFFERENCE = 1e-7
INSIDE = 1e-9  # how far past an inequality's boundary to aim, as a share of its usual size
UNDEFINED = 1e6  # the violation of a formula that gives NaN
NUMBERS_AT_ONCE = 4_000_000
LABELS_TRIED = 30


class Repair:
    """A design always gets the same repair. `surveyed` holds trial designs, the least violating first."""

    def __init__(self, problem: Problem, known: Array) -> None:
        self._problem, self._space = problem, problem.box.space
        names = list(problem.variables)
        involved = problem.variables_in(problem.input_constraints)
        self._axes = np.flatnonzero([names[j] in involved for j in problem.box.free])
        self._discrete = self._axes[self._space.levels[self._axes] > 0]
        self._equality = np.array([c.equality for c in problem.input_constraints])

        X = np.concatenate([known[:SURVEYED], self._space.sample(SURVEYED, np.random.default_rng(0))])
        excess = np.abs(self._excess(X))
        self._scale = np.array([np.median(e[np.isfinite(e) & (e > 0)].tolist() or [1.0]) for e in excess.T])
        if (self._violation(X) == 0).sum() < ANCHORS:
            X = np.concatenate([X, self._improve(self._in_order(X)[:ANCHORS])])
        self.surveyed = self._in_order(X)
        self._anchors = self.surveyed[self.admits(self.surveyed)][:ANCHORS]

    def __call__(self, X: Array) -> tuple[Array, Mask]:
        X = self._space.snap(X)
        bad = np.flatnonzero(~self.admits(X))
        for mend in (self._improve, self._retreat):
            if len(bad):
                X[bad] = mend(X[bad])
                bad = bad[~self.admits(X[bad])]
        admitted = np.ones(len(X), dtype=bool)
        admitted[bad] = False
        return X, admitted

    def admits(self, X: Array) -> Mask:
        return self._problem.admits(self._problem.box.decode(X))

    @property
    def excess(self) -> Callable[[Array], Array] | None:
        """See `Task.input_excess`."""
        return None if self._equality.any() else self._scaled_excess

    def _scaled_excess(self, X: Array) -> Array:
        excess = self._excess(self._space.snap(X)) / self._scale
        return np.nan_to_num(excess, nan=UNDEFINED).clip(-UNDEFINED, UNDEFINED)

    def _in_order(self, X: Array) -> Array:
        return X[np.argsort(self._violation(X), kind="stable")]

    def _excess(self, X: Array) -> Array:
        return self._problem.input_excess(self._problem.box.decode(X))

    def _violation(self, X: Array) -> Array:
        return self._total(self._excess(X))

    def _total(self, excess: Array) -> Array:
        broken = violations(self._problem.input_constraints, excess, self._problem.tolerance)
        return np.nan_to_num(np.maximum(broken, 0) / self._scale, nan=UNDEFINED, posinf=UNDEFINED).sum(axis=1)

    def _improve(self, X: Array) -> Array:
        ordered = self._axes[~self._space.unordered[self._axes]]
        real = ordered[self._space.levels[ordered] == 0]
        if not len(self._discrete):
            return self._newton(X, real, NEWTON_STEPS)
        X = self._newton(self._newton(X, ordered, ROUNDED_STEPS), real, NEWTON_STEPS)
        if len(bad := np.flatnonzero(self._violation(X))):
            X[bad] = self._newton(self._descend(X[bad]), real, NEWTON_STEPS)
        return X

    def _newton(self, X: Array, axes: Indices, most: int) -> Array:
        """The best of each design's iterates. An inequality that was broken once stays on its boundary."""
        best, least = X.copy(), np.full(len(X), np.inf)
        rows, X, levels = np.arange(len(X)), X.copy(), self._space.levels[axes]
        active = np.tile(self._equality, (len(X), 1))
        moving = np.ones(len(X), dtype=bool)
        for step in range(most + 1 if len(axes) else 0):
            excess = self._excess(X)
            total = self._total(excess)
            better = total < least[rows]
            gaining = (total < STALLED * least[rows]) | (step <= PATIENCE)
            best[rows[better]], least[rows[better]] = X[better], total[better]
            going = (total > 0) & moving & gaining
            if step == most or not going.any():
                break
            rows, X, excess = rows[going], X[going], excess[going]
            active = active[going] | (excess > 0)
            steps = np.where(levels, 1 / np.maximum(levels, 1), DIFFERENCE) * np.where(
                X[:, axes] > 0.5, -1, 1
            )
            with np.errstate(all="ignore"):
                slopes = (self._nearby(X, axes, steps, self._excess) - excess[:, None]) / steps[:, :, None]
            usable = (active & np.isfinite(excess))[:, None, :] & (np.abs(slopes) < 1e150)
            beyond = INSIDE * self._scale + min(step, 2) * OVERSHOOT * np.maximum(excess, 0)
            residuals = np.where(usable.any(axis=1), excess + beyond * ~self._equality, 0)
            moved = X.copy()
            moved[:, axes] += shortest_step(
                X[:, axes], np.where(usable, slopes, 0).transpose(0, 2, 1), residuals
            )
            moved = self._space.snap(moved)
            X, moving = moved, (moved != X).any(axis=1)
        return best

    def _descend(self, X: Array) -> Array:
        """Change one integer or choice at a time, for as long as that lessens the violation."""
        space = self._space
        reach = np.where(space.unordered, np.minimum(space.levels - 1, LABELS_TRIED), 1)
        moves = [(j, k) for j in self._discrete for k in range(-reach[j], reach[j] + 1) if k]
        axes, counts = np.array(moves).T
        steps, total = counts / space.levels[axes], self._violation(X)
        rows = np.flatnonzero(total)
        for _ in range(DESCENT_STEPS):
            if not len(rows):
                break
            tried = self._nearby(X[rows], axes, np.tile(steps, (len(rows), 1)), self._violation)
            better = tried.min(axis=1) < total[rows]
            rows, tried = rows[better], tried[better]
            X[rows, axes[tried.argmin(axis=1)]] += steps[tried.argmin(axis=1)]
            X, total[rows] = space.snap(X), tried.min(axis=1)
            rows = rows[total[rows] > 0]
        return X

    def _nearby(self, X: Array, axes: Indices, steps: Array, measure: Callable[[Array], Array]) -> Array:
        """`measure` after each single step: (designs, steps, ...)."""
        parts, size = [], max(1, NUMBERS_AT_ONCE // (len(axes) * X.shape[1]))
        for i in range(0, len(X), size):
            near = np.repeat(X[i : i + size, None], len(axes), axis=1)
            near[:, np.arange(len(axes)), axes] += steps[i : i + size]
            parts.append(measure(self._space.snap(near.reshape(-1, X.shape[1]))))
        return np.concatenate(parts).reshape(len(X), len(axes), *parts[0].shape[1:])

    def _retreat(self, X: Array) -> Array:
        """The last resort: from the nearest admissible design, go as far towards X as is allowed."""
        if not len(self._anchors):
            return X
        anchors, safe = self._anchors[:, self._axes], X.copy()
        safe[:, self._axes] = anchors[squared_distances(X[:, self._axes], anchors).argmin(axis=1)]
        for _ in range(HALVINGS):
            middle = self._space.snap((safe + X) / 2)
            good = self.admits(middle)[:, None]
            safe, X = np.where(good, middle, safe), np.where(good, X, middle)
        return safe
