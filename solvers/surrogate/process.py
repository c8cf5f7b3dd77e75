"""One Gaussian process for each output, under given settings (Rasmussen and Williams 2006).

The kernel is a constant, plus linear terms, plus amplitude / (1 + weighted squared distance).
Arrays have one leading row for each output.
"""

import numpy as np
from scipy.linalg import lapack

from advisor.core.points import Array
from advisor.solvers.surrogate.settings import Settings
from advisor.solvers.surrogate.warps import Inputs, bent, steepness

CONSTANT = 4.0  # the prior variance of a standardised output's mean
JITTER = 1e-13  # of the diagonal
NUDGE = 1e-3
ALL = slice(None)


class Process:
    """Conditioned on values Z (outputs, designs) at X, whose variances are `doubt` more than the noise."""

    def __init__(self, inputs: Inputs, settings: Settings, X: Array, Z: Array, doubt: Array) -> None:
        self.inputs, self.settings, self.X, self.Z = inputs, settings, X, Z
        self._width = width = len(inputs.owner)
        weights = np.exp(settings.kind + settings.relevance + settings.detail).reshape(len(Z), -1)
        self._rates, self._variances = np.split(weights[:, inputs.weight_index], [width], axis=1)
        self._amplitude, self.noise = np.exp(settings.amplitude)[:, None], np.exp(settings.noise)[:, None]
        self._features = features = self._expanded(X)
        W = features[:, :width]

        # With these, 1 + squared distance is one matrix product.
        self._right = np.empty((len(Z), 2 * width + 1, len(X)))
        self._right[:, :width] = -2 * self._rates[:, :, None] * W.T
        self._right[:, width:-1] = self._rates[:, :, None]
        self._right[:, -1] = 1 + self._rates @ (W * W).T

        self._R = self._correlation(features, ALL)
        K = self._covariance(features, self._R)
        diagonal = np.einsum("kii->ki", K)
        diagonal += JITTER * diagonal + self.noise + doubt
        self.root = np.empty_like(K)
        for output, matrix in enumerate(K):
            self.root[output] = _inverse_root(matrix)
        self.alpha = ((self.root @ Z[:, :, None]).transpose(0, 2, 1) @ self.root)[:, 0]
        self._curved = self.alpha * self._amplitude
        self._linear = (self.alpha @ features) * self._variances
        self._constant = CONSTANT * self.alpha.sum(axis=1, keepdims=True)

    def mean(self, X: Array, outputs: slice = ALL) -> Array:
        features = self._expanded(X)
        return self._mean(features, self._correlation(features, outputs), outputs)

    def moments(self, X: Array) -> tuple[Array, Array]:
        """The mean, and the standard deviation of a new reading."""
        features = self._expanded(X)
        R = self._correlation(features, ALL)
        explained = self._covariance(features, R) @ self.root.transpose(0, 2, 1)
        prior = self._variances @ (features**2).T + self._amplitude + CONSTANT
        variance = np.maximum(prior - np.einsum("kij,kij->ki", explained, explained), 0)
        return self._mean(features, R, ALL), np.sqrt(variance + self.noise)

    def linearised(self, X: Array, outputs: slice = ALL) -> tuple[Array, Array]:
        """The mean, and its slopes (outputs, designs, variables) along the ordered variables."""
        features, ordered, width = self._expanded(X), self.inputs.ordered, self._width
        R, count, linear = self._correlation(features, outputs), len(ordered), self._linear[outputs, None]
        terms, W = R * R * self._curved[outputs, None], features[:, :count]
        pull = terms @ self._features[:, :count] - terms.sum(axis=2, keepdims=True) * W
        along = 2 * self._rates[outputs, None, :count] * pull + linear[:, :, :count]
        slopes = np.zeros((len(R), *X.shape))
        slopes[:, :, ordered] = (
            along * steepness(W + 0.5, self.settings.bends) + linear[:, :, width : width + count]
        )
        return self._mean(features, R, outputs), slopes

    def precision(self) -> Array:
        return self.root.transpose(0, 2, 1) @ self.root

    def gradient(self) -> Settings:
        """Of the negative log likelihood; that of `shape`, which acts through Z, is left at 0."""
        inputs, features, width = self.inputs, self._features, self._width
        W, count = features[:, :width], len(inputs.ordered)
        M = self.precision()
        M -= self.alpha[:, :, None] * self.alpha[:, None]
        noise = 0.5 * np.einsum("kii->k", M) * self.noise[:, 0]
        linear = (M @ features) * self._variances[:, None]
        M *= self._R
        amplitude = 0.5 * M.sum(axis=(1, 2)) * self._amplitude[:, 0]
        M *= self._R
        curved = (M @ W - M.sum(axis=2, keepdims=True) * W) * (self._amplitude * self._rates)[:, None]

        each = np.hstack(
            [np.einsum("kij,ij->kj", curved, W), 0.5 * np.einsum("kij,ij->kj", linear, features)]
        )
        detail = np.zeros(self.settings.detail.shape)
        np.add.at(detail.reshape(len(M), -1).T, inputs.weight_index, each.T)
        columns = (2 * curved[:, :, :count] + linear[:, :, :count]).sum(axis=0)
        plain = self.X[:, inputs.ordered]
        above, below = (bent(plain, 1 - plain, self.settings.bends + nudge) for nudge in (NUDGE, -NUDGE))
        bends = (columns * (above - below)).sum(axis=0) / (2 * NUDGE)
        offsets = ((features[:, width + count :].T @ columns) * inputs.shifts).sum(axis=1)
        sums = detail.sum(axis=2, keepdims=True), detail.sum(axis=1, keepdims=True)
        return Settings(*sums, detail, amplitude, noise, np.zeros((len(M), 2)), bends, offsets)

    def _expanded(self, X: Array) -> Array:
        return self.inputs.features(X, self.settings.bends, self.settings.offsets)

    def _correlation(self, features: Array, outputs: slice) -> Array:
        W = features[:, : self._width]
        R = np.hstack([W, W * W, np.ones((len(W), 1))]) @ self._right[outputs]
        return np.reciprocal(R, out=R)

    def _covariance(self, features: Array, R: Array) -> Array:
        K = (features * self._variances[:, None]) @ self._features.T
        K += self._amplitude[:, None] * R
        K += CONSTANT
        return K

    def _mean(self, features: Array, R: Array, outputs: slice) -> Array:
        curved = (R @ self._curved[outputs, :, None])[:, :, 0]
        return curved + self._linear[outputs] @ features.T + self._constant[outputs]


def _inverse_root(K: Array) -> Array:
    """The inverse of the lower Cholesky factor, with more on the diagonal where round-off demands it."""
    boost = JITTER
    while True:
        factor, failed = lapack.dpotrf(K.T)
        if not failed:
            return lapack.dtrtri(factor, overwrite_c=True)[0].T
        boost *= 100
        K = K + np.diag(boost * K.diagonal())
