"""What a probe tells about single outputs: how well a model predicts each, and which constraints bind."""

import numpy as np

from advisor.core.points import Array, Points
from advisor.core.rbf import RBF
from advisor.featurizers.landscape import CEILING
from advisor.featurizers.statistics import linear_fit, ranks, ratio, standardised, thinned

LEAST_MODELLED, MOST_MODELLED = 6, 300  # designs; a fit takes time cubic in their number
MOST_VARIABLES = 200
EXACT = 1e-4  # a smaller relative error is round-off and regularisation, not a property of the problem


def model_features(points: Points, F: Array) -> dict[str, float]:
    """Leave-one-out quality of a surrogate on the normalised objectives F (_f) and the constraints (_g)."""
    rows = thinned(points.size, MOST_MODELLED)
    X, Y = points.X[rows], np.hstack([F, points.G])[rows]
    varies = np.ptp(Y, axis=0) > 0
    if len(X) < LEAST_MODELLED or not 0 < X.shape[1] <= MOST_VARIABLES or not varies.any():
        return {}
    is_objective, Y = (np.arange(Y.shape[1]) < F.shape[1])[varies], Y[:, varies]

    # Each output is modelled as it is and with its tails drawn in; the better fit counts.
    typical = np.maximum(np.median(np.abs(Y), axis=0), np.abs(Y).max(axis=0) / CEILING)
    Z = standardised(np.hstack([Y, np.arcsinh(Y / typical)]))
    residuals = RBF(X, Z).loo
    order = standardised(ranks(Y))
    agreement = (np.tile(order, 2) * standardised(ranks(Z - residuals))).mean(axis=0)
    error = np.log10(np.maximum(np.sqrt((residuals**2).mean(axis=0)), EXACT))
    scores = {
        "model_rank": agreement.reshape(2, -1).max(axis=0),
        "model_error": error.reshape(2, -1).min(axis=0),
    }

    found = {}
    if len(X) > X.shape[1] + 1:
        scores["monotone"], slopes = linear_fit(X, order)
        weights = (slopes**2).sum(axis=1)
        found["active_variables"] = float(ratio(weights.sum() ** 2, len(weights) * (weights**2).sum()))
    for stem, score in scores.items():
        for kind, values in (("f", score[is_objective]), ("g", score[~is_objective])):
            if len(values):
                worst = values.max() if stem == "model_error" else values.min()
                found |= {f"{stem}_{kind}_avg": values.mean(), f"{stem}_{kind}_worst": worst}
    return found


def outcome_features(points: Points) -> dict[str, float]:
    """Plateaus in the objectives, and how the constraints share the blame for infeasibility."""
    met = (points.G <= 0).mean(axis=0)
    repeats = (np.diff(np.sort(points.F, axis=0), axis=0) == 0).mean(axis=0)
    return {
        "plateau_share": repeats.max(),
        "tightest_constraint": met.min(initial=1.0),
        "violated_constraints": (met < 1).sum(),
    }
