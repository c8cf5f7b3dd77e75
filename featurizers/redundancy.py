"""L-PCA and NL-MVU-PCA (Saxena, Duro, Tiwari, Deb and Zhang 2013): which objectives look redundant.

Both only propose. `advisor.reduction` decides whether a proposal holds.

NL-MVU-PCA needs no semidefinite solver: with the paper's M - 1 neighbours every distance is
fixed, so the doubly centred correlation matrix is the only kernel that meets its constraints.
"""

from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array, Indices, Mask, Points
from advisor.featurizers.landscape import fronts
from advisor.featurizers.statistics import pearson, ratio

METHODS = {"l-pca": "lpca", "nl-mvu-pca": "nlpca"}  # each with the prefix of its features
THREE_SIGMA, TWO_SIGMA = 0.997, 0.954
DIGITS = 9  # values that agree to this many decimals are ties
LEAST_FRONT = 10  # correlations over a smaller front are noise
AGREEMENT = 0.99  # the least rank correlation, on a front, of two objectives that count as one


@dataclass(frozen=True)
class Proposal:
    """One pass of a method over objectives that are not constant.

    spectrum: each principal component's share of the variance; `components` of them hold 99.7%.
    preference: all objectives, from the one most worth keeping to the least.
    variance: each objective's share of the variance.
    """

    kept: Mask
    spectrum: Array
    components: int
    preference: Indices
    variance: Array
    correlation: Array
    alike: Mask

    def errors(self, kept: Mask) -> Array:
        """Each objective's share of the variance, less what a kept one that is like it explains."""
        explained = np.where(self.alike & kept, self.correlation, 0.0).max(axis=1, initial=0.0)
        return self.variance * np.where(kept, 1.0, 1.0 - explained)

    def error(self, kept: Mask) -> float:
        """The share of the variance that is lost by keeping only these. It is no measure of safety."""
        return float(self.errors(kept)[~kept].sum())

    def ranked_errors(self) -> tuple[Indices, Array]:
        """Objectives from the cheapest to drop to the dearest, and the error share up to each."""
        errors = self.errors(self.kept)
        order = self.preference[::-1][np.argsort(errors[self.preference[::-1]].round(DIGITS), kind="stable")]
        return order, np.cumsum(ratio(errors[order], errors.sum()))

    def delta_moss(self, delta: float) -> Indices:
        """The fewest objectives whose error share is at most `delta`; 0 gives the proposal itself."""
        order, lost = self.ranked_errors()
        return np.sort(order[lost.round(DIGITS) >= delta]) if delta else np.flatnonzero(self.kept)

    def k_emoss(self, k: int) -> Indices:
        """The k objectives with the least error share."""
        return np.sort(self.ranked_errors()[0][-k:])


def propose(F: Array, method: str = "l-pca") -> Proposal:
    """Analyse the rows of F, which should be a front. With under three rows or columns all is kept."""
    count = F.shape[1]
    R = pearson(F)
    np.fill_diagonal(R, 1.0)
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(R if method == "l-pca" else centring @ R @ centring)
    values, vectors = values[::-1].clip(0).round(DIGITS), vectors[:, ::-1]
    if not values.any():  # all objectives are one, and centring has left nothing
        return propose(F)
    spectrum = values / values.sum()
    components, main = np.searchsorted(spectrum.cumsum(), [THREE_SIGMA, TWO_SIGMA], side="right") + 1

    conflicting, width = np.zeros(count, dtype=bool), np.ptp(F, axis=0)  # of equals, the wider counts
    for vector in vectors.T[:components].round(DIGITS):
        order = np.lexsort((-width, -np.abs(vector)))
        opposed = vector * vector[order[0]] < 0
        conflicting |= opposed
        conflicting[order[: 1 if opposed.any() else 2]] = True

    threshold = 1 - spectrum[0] * (1 - main / count)
    signs = R.round(DIGITS) >= 0
    alike = (R.round(DIGITS) >= threshold) & (signs[:, None] == signs).all(axis=2)
    score = np.abs(vectors[:, :components]) @ spectrum[:components]
    preference = np.lexsort((-width, -score.round(DIGITS)))

    # Each conflicting objective names the best of those like it. Likeness is not transitive.
    kept = np.full(count, min(F.shape) < 3)
    kept[preference[(alike & conflicting)[conflicting][:, preference].argmax(axis=1)]] = True
    preference = preference[np.argsort(~kept[preference], kind="stable")]
    return Proposal(kept, spectrum, int(components), preference, vectors**2 @ spectrum, R, alike)


def best_rows(points: Points) -> Array:
    """The objectives that a probe's redundancy is judged on: its front, or all where that is too small."""
    for rows in (points.feasible, points.valid):
        F = points.F[rows]
        if len(F) >= LEAST_FRONT and len(front := F[fronts(F) == 1]) >= LEAST_FRONT:
            return front
    return points.F[points.valid]


def redundancy_features(points: Points) -> dict[str, float]:
    F = best_rows(points)
    varying = F[:, np.ptp(F, axis=0) > 0]
    if varying.shape[1] < 2:
        return {}
    found: dict[str, float] = {}
    for method, prefix in METHODS.items():
        proposal = propose(varying, method)
        found |= {
            f"{prefix}_kept": proposal.kept.sum() / F.shape[1],
            f"{prefix}_first": proposal.spectrum[0],
            f"{prefix}_components": proposal.components,
            f"{prefix}_error": proposal.error(proposal.kept),
        }
    return found
