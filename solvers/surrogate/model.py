"""One Gaussian process for each output, on scales that are learnt with it."""

import numpy as np
from scipy.linalg import lapack
from scipy.special import log_ndtr

from advisor.core.points import Array, Indices
from advisor.core.space import Space
from advisor.solvers.surrogate.readings import Readings
from advisor.solvers.surrogate.warps import LARGEST_BEND, Inputs, Outputs, carried_over

MISSING = 1e8  # the variance of a reading that is absent
JITTER = 1e-11
NUDGE = 1e-5
KINDS = 3


class Model:
    def __init__(self, space: Space, outputs: int) -> None:
        self.inputs = Inputs(space)
        size, bends = space.size, len(self.inputs.ordered)
        self._owned = 1.0 * (self.inputs.owner[:, None] == np.arange(size))
        # name: shape, prior mean, prior deviation, limit of the distance from the mean
        layout: dict[str, tuple] = {
            "level": (
                (outputs, KINDS, 1),
                np.log([[2 / size], [6 / size], [0.3 / size]]),
                np.array([[1.0], [2.0], [3.0]]),
                12,
            ),
            "relevance": ((outputs, 1, size), 0.0, 2.0, 14),
            "detail": ((outputs, KINDS, size), 0.0, 1.5, 14),
            "amplitude": ((outputs,), -1.0, 3.0, 16),
            "noise": ((outputs,), -12.0, 5.0, 12),
            "shape": (
                (outputs, 2),
                np.array([0.0, -1.0]),
                np.array([5.0, 1.5]),
                np.array([LARGEST_BEND, 12]),
            ),
            "bends": ((bends,), 0.0, 2.0, 9),
        }
        self._mean, self._deviation, self._limit = (
            np.concatenate([np.broadcast_to(entry[i], entry[0]).ravel() for entry in layout.values()])
            for i in (1, 2, 3)
        )
        self._values, self._gradient = self._mean.copy(), np.zeros(len(self._mean))
        self._step = np.full(len(self._mean), 0.3)
        ends = np.cumsum([np.prod(entry[0]) for entry in layout.values()])[:-1]
        self.p, self._d = (
            {
                name: part.reshape(layout[name][0])
                for name, part in zip(layout, np.split(flat, ends), strict=True)
            }
            for flat in (self._values, self._gradient)
        )
        self._readings: Readings | None = None
        self._rows = np.zeros(0, dtype=np.int64)
        self._sites = np.zeros((2, outputs, 0))

    def fit(self, rows: Indices, X: Array, readings: Readings, steps: int) -> None:
        """Go on from the last fit, by `steps` of resilient backpropagation. `rows` name the designs."""
        self._load(rows, X, readings)
        step = np.clip(self._step * 2, 0.003, 0.5)
        previous = np.zeros(len(step))
        for _ in range(steps):
            self._condition(learn=True)
            self._differentiate()
            sign = np.sign(self._gradient + (self._values - self._mean) / self._deviation**2)
            agreement = sign * previous
            step = np.minimum(step * np.where(agreement > 0, 1.3, np.where(agreement < 0, 0.5, 1.0)), 1.0)
            previous = np.where(agreement < 0, 0.0, sign)
            np.clip(
                self._values - step * previous,
                self._mean - self._limit,
                self._mean + self._limit,
                out=self._values,
            )
        self._step = step
        self._condition(learn=False)

    def _load(self, rows: Indices, X: Array, readings: Readings) -> None:
        shape, last = self.p["shape"], self._readings
        if last is None:
            Y = np.where(readings.exact > 0, readings.Y, readings.centre)
            middle = np.median(Y, axis=1, keepdims=True)
            tiny = 1e-20 * (readings.high - readings.low)
            shape[:, :1] = np.log(
                (readings.high - middle + tiny) / (middle - readings.low + tiny)
            ) * readings.exact.all(axis=1, keepdims=True)
        else:
            shape[:, :1] = carried_over(shape[:, :1], (last.low, last.high), (readings.low, readings.high))
        sites = np.stack([0.5 * readings.side, np.ones(readings.side.shape)])
        _, new, old = np.intersect1d(rows, self._rows, return_indices=True)
        if last is not None:
            same = readings.side[:, new] == last.side[:, old]
            sites[:, :, new] = np.where(same, self._sites[:, :, old], sites[:, :, new])
        self._rows, self._X, self._readings, self._sites = rows, X, readings, sites
        self.active = np.flatnonzero(readings.varies)
        self._r = Readings._make(part[self.active] for part in readings)

    def _features(self, X: Array) -> tuple[Array, Array]:
        W = self.inputs.columns(X, self.p["bends"])
        raw = W.copy()
        raw[:, : len(self.inputs.ordered)] = X[:, self.inputs.ordered] - 0.5
        return W, np.hstack([W, raw])

    def _scaled(self, shape: Array) -> Outputs:
        r = self._r
        return Outputs(r.Y, r.exact, r.low, r.high, r.centre, shape)

    def _condition(self, learn: bool) -> None:
        p, r, active = self.p, self._r, self.active
        weights = np.exp(p["level"] + p["relevance"] + p["detail"])[active][:, :, self.inputs.owner]
        self._rates, self._slopes = weights[:, 0], weights[:, 1:].reshape(len(active), -1)
        self._amplitude = np.exp(p["amplitude"][active])
        self._W, self._linear = W, linear = self._features(self._X)
        scaled = W * self._rates[:, None]
        self._right = (
            np.concatenate(
                [
                    -2 * scaled,
                    self._rates[:, None] + 0 * W[:1, :1].repeat(len(W), 0),
                    1 + (scaled * W).sum(axis=2, keepdims=True),
                ],
                axis=2,
            )
            .transpose(0, 2, 1)
            .copy()
        )
        self._R = R = self._correlation(W, slice(None))
        K = (linear * self._slopes[:, None]) @ linear.T
        K += self._amplitude[:, None, None] * R
        K += 4.0
        diagonal = np.einsum("kii->ki", K)
        offset, variance = self._sites[:, active]
        extra = np.where(r.side != 0, variance, MISSING * (1 - r.exact))
        self.noise = np.exp(p["noise"][active])
        diagonal += self.noise[:, None] + JITTER * diagonal + extra
        shape = p["shape"][active]
        self._outputs = self._scaled(
            shape + NUDGE * np.array([[0, 0], [1, 0], [0, 1]])[:, None] if learn else shape
        )
        Z = (self._outputs.Z[0] if learn else self._outputs.Z) + offset * (r.side != 0)
        self._root = root = np.empty_like(K)
        for k in range(len(K)):
            root[k] = _inverse_root(K[k])
        self._alpha = alpha = ((root @ Z[:, :, None]).transpose(0, 2, 1) @ root)[:, 0]
        self._beta = (alpha @ linear) * self._slopes
        if learn and r.side.any():
            precision = np.einsum("kij,kij->kj", root, root)
            spread = np.sqrt(np.maximum(1 / precision - extra, self.noise[:, None]))
            mean = offset - alpha / precision
            h = np.clip(r.side * mean / spread, -8, 4)
            ratio = np.exp(-0.5 * h**2 - 0.9189385332 - log_ndtr(h))
            new = spread**2 * (1 / (ratio * (ratio + h)) - 1)
            at = r.side * spread * (h + 1 / (ratio + h))
            blended = 2 / (1 / new + 1 / variance)
            self._sites[:, active] = 0.5 * blended * (at / new + offset / variance), blended

    def _correlation(self, W: Array, outputs: slice) -> Array:
        R = np.hstack([W, W * W, np.ones((len(W), 1))]) @ self._right[outputs]
        return np.reciprocal(R, out=R)

    def _differentiate(self) -> None:
        d, active, alpha, W, R = self._d, self.active, self._alpha, self._W, self._R
        self._gradient[:] = 0
        M = self._root.transpose(0, 2, 1) @ self._root
        M -= alpha[:, :, None] * alpha[:, None]
        d["noise"][active] = 0.5 * np.einsum("kii->k", M) * self.noise
        pulled = M @ self._linear
        linear = 0.5 * np.einsum("kij,ij->kj", pulled, self._linear) * self._slopes
        M *= R
        d["amplitude"][active] = 0.5 * M.sum(axis=(1, 2)) * self._amplitude
        M *= R
        E = (M @ W - M.sum(axis=2)[:, :, None] * W) * (self._amplitude[:, None] * self._rates)[:, None]
        each = np.hstack([np.einsum("kij,ij->kj", E, W), linear]).reshape(len(M), KINDS, -1) @ self._owned
        d["detail"][active], d["level"][active, :, 0], d["relevance"][active, 0] = (
            each,
            each.sum(axis=2),
            each.sum(axis=1),
        )
        size = W.shape[1]
        moves = (2 * E + pulled[:, :, :size] * self._slopes[:, None, :size]).sum(axis=0)
        change = (self.inputs.columns(self._X, self.p["bends"] + 1e-3) - W) / 1e-3
        d["bends"][:] = (moves * change).sum(axis=0)[: len(d["bends"])]
        out = self._outputs
        d["shape"][active] = (
            ((out.Z[1:] - out.Z[0]) * alpha).sum(axis=2) - (out.log_slope[1:] - out.log_slope[0])
        ).T / NUDGE

    @property
    def outputs(self) -> Outputs:
        return self._outputs

    def mean(self, X: Array, outputs: slice = slice(None)) -> Array:
        """(active outputs, designs), standardised."""
        W, linear = self._features(X)
        alpha = self._alpha[outputs]
        curved = (self._correlation(W, outputs) @ alpha[:, :, None])[:, :, 0] * self._amplitude[outputs, None]
        return curved + self._beta[outputs] @ linear.T + 4.0 * alpha.sum(axis=1, keepdims=True)

    def deviation(self, X: Array) -> Array:
        W, linear = self._features(X)
        weighted = linear * self._slopes[:, None]
        K = (
            self._correlation(W, slice(None)) * self._amplitude[:, None, None]
            + weighted @ self._linear.T
            + 4.0
        )
        explained = K @ self._root.transpose(0, 2, 1)
        prior = (weighted * linear).sum(axis=2) + self._amplitude[:, None] + 4.0
        return np.sqrt(
            np.maximum(prior - np.einsum("kij,kij->ki", explained, explained), 0) + self.noise[:, None]
        )


def _inverse_root(K: Array) -> Array:
    """The inverse of the lower Cholesky factor, with more on the diagonal where round-off demands it."""
    boost = JITTER
    while True:
        factor, failed = lapack.dpotrf(K.T, lower=0)
        if not failed:
            return lapack.dtrtri(factor, lower=0, overwrite_c=1)[0].T
        boost *= 100
        K = K + np.diag(boost * K.diagonal())
