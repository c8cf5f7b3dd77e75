import numpy as np
import pytest

from advisor.core.rbf import RBF


def outputs(X):
    return np.column_stack([np.sin(3 * X).sum(axis=1), 1e6 * X[:, 0] * X[:, 1]])


def test_interpolates_and_recovers_a_quadratic():
    X, fresh = np.random.default_rng(0).random((2, 40, 3))
    model = RBF(X, outputs(X))
    assert model.predict(X) == pytest.approx(outputs(X), rel=1e-4)
    assert model.predict(fresh)[:, 1] == pytest.approx(outputs(fresh)[:, 1], abs=100)


def test_residuals_are_those_of_refitting_without_the_row():
    X = np.random.default_rng(1).random((30, 3))
    y = outputs(X)[:, 0]
    refitted = [y[i] - RBF(np.delete(X, i, 0), np.delete(y, i)).predict(X[[i]])[0] for i in range(30)]
    assert RBF(X, y).loo == pytest.approx(refitted, abs=1e-5)


@pytest.mark.parametrize("count", [2, 5, 11])
def test_copes_with_repeats_and_fewer_designs_than_variables(count):
    X = np.random.default_rng(2).random((count, 10))
    X[-1] = X[0]
    model = RBF(X, outputs(X))
    assert np.isfinite(model.loo).all()
    assert model.predict(X) == pytest.approx(outputs(X), rel=1e-3)
