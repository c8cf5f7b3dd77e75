"""A cubic radial-basis interpolant with leave-one-out residuals (Rippa, 1999)."""

import numpy as np

from advisor.core.points import Array

NUGGET = 1e-8  # lets designs repeat
RIDGE = 1e-6  # lets the polynomial have more terms than the designs can tell apart
POINTS_PER_TERM = 1.5


def squared_distances(A: Array, B: Array) -> Array:
    """From each row of A to each row of B."""
    return np.maximum((A * A).sum(axis=1)[:, None] + (B * B).sum(axis=1) - 2.0 * A @ B.T, 0.0)


class RBF:
    """Interpolates finite Y, (count,) or (count, outputs), at two or more X in the unit cube.

    Its polynomial grows from linear to fully quadratic as the designs allow. `loo`, shaped like Y,
    is each value less its prediction from all other rows. Fitting takes time cubic in `count`.
    """

    def __init__(self, X: Array, Y: Array) -> None:
        count, size = X.shape
        affordable = count / POINTS_PER_TERM
        self._squares = affordable >= 2 * size + 1
        self._products = affordable >= (size + 1) * (size + 2) / 2
        self._X, self._mean = X, Y.mean(axis=0)
        rows = self._basis(X)
        terms = rows.shape[1] - count
        system = np.block([[rows], [rows[:, count:].T, -RIDGE * np.eye(terms)]])
        system[range(count), range(count)] = NUGGET
        inverse = np.linalg.inv(system)
        self._weights = inverse[:, :count] @ (Y - self._mean)
        self.loo: Array = (self._weights[:count].T / inverse.diagonal()[:count]).T

    def predict(self, X: Array) -> Array:
        return self._basis(X) @ self._weights + self._mean

    def _basis(self, X: Array) -> Array:
        centred = X - 0.5
        columns = [squared_distances(X, self._X) ** 1.5, np.ones((len(X), 1)), centred]
        if self._squares:
            columns.append(centred**2)
        if self._products:
            first, second = np.triu_indices(X.shape[1], 1)
            columns.append(centred[:, first] * centred[:, second])
        return np.hstack(columns)
