"""Ranks solvers for a problem from its features."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from advisor.core.errors import AdvisorError
from advisor.core.points import Array, Indices
from advisor.core.rbf import squared_distances
from advisor.selection.evidence import Evidence
from advisor.selection.learners import TREES, Forest, Machines

METHODS = ("forest", "svm")
CONFIDENCE = {
    "high": 0.8,
    "medium": 0.55,
    "low": 0.0,
}  # the least share of similar problems where the choice is good
BUDGET_WIDTH, VARIABLES_WIDTH, OBJECTIVES_WIDTH = 0.35, 0.35, 0.3  # in decades: what counts as a like size
PRIOR = 0.3  # the weight of all problems of a like size, beside the forest's neighbours
SIZE_POWER = 0.25  # among those neighbours size counts too, but less
FAR = 1.25  # times the distance within which 99% of known problems have one of another family


class Verdict(NamedTuple):
    """Solvers, best first, with their expected shortfall, its standard error and their chance to be good.

    weights: how much each training row counted. far: no known problem is like this one.
    """

    solvers: list[str]
    shortfall: Array
    error: Array
    chance: Array
    confidence: str
    far: bool
    weights: Array


@dataclass(eq=False)
class Selector:
    """`validation` holds, for each confidence, the share of held-out advice that was good."""

    evidence: Evidence
    forest: Forest
    machines: Machines
    method: str = "forest"
    validation: dict[str, float] = field(default_factory=dict)

    @classmethod
    def fit(cls, evidence: Evidence, trees: int = TREES) -> Selector:
        Z, measured = _Scale.of(evidence)(evidence.X), ~np.isnan(evidence.shortfall)
        Y = np.sqrt(
            evidence.shortfall.clip(0)
        )  # so that the trees also tell good solvers from very good ones
        for budget in np.unique(evidence.budget):
            rows = evidence.budget == budget
            typical = np.nansum(Y[rows], axis=0) / measured[rows].sum(axis=0).clip(1)
            Y[rows] = np.where(measured[rows], Y[rows], np.where(measured[rows].any(axis=0), typical, 1.0))
        forest = Forest.fit(Z, Y, evidence.weight, trees)
        return cls(evidence, forest, Machines.fit(Z, evidence.good, measured, evidence.weight))

    def vector(self, features: Mapping[str, float]) -> Array:
        return np.array([features.get(name, np.nan) for name in self.evidence.features.tolist()])

    def rank(self, x: Array, allowed: Collection[str]) -> Verdict:
        """`x` is NaN where not measured. Without a probe, or far from all evidence, size alone decides."""
        evidence, z = self.evidence, self._scale(x)
        probed = bool(np.isfinite(x).mean() > 0.2)
        far = probed and bool(squared_distances(z[None], self._Z).min() > FAR**2 * self._reach)
        weights = self._weights(x, z if probed and not far else None)
        columns = np.flatnonzero(np.isin(evidence.solvers, list(allowed)) & (weights @ self._measured > 0))
        if not len(columns):
            raise AdvisorError(
                "The selector knows no solver for a problem of this size; name one with solver=."
            )
        values = self._values[:, columns]
        expected = weights @ values
        families = 1 / (np.bincount(self._family, weights) ** 2).sum()
        error = np.sqrt(weights @ (values - expected) ** 2 / families)
        chance = weights @ evidence.good[:, columns]
        order = np.argsort(expected, kind="stable")
        if self.method == "svm" and probed and not far:
            said = self.machines.margins(z, self._Z)[columns] > 0
            order = np.lexsort((expected, -self.machines.precision[columns] * said))
        level = next(name for name, least in CONFIDENCE.items() if chance[order[0]] >= least)
        names = evidence.solvers[columns[order]].tolist()
        confidence = level if probed and not far else "low"
        return Verdict(names, expected[order].clip(0), error[order], chance[order], confidence, far, weights)

    def deciding(self, x: Array, verdict: Verdict, count: int) -> list[tuple[str, float]]:
        """The features that the choice's lead rests on, each with its place among known problems, 0 to 1."""
        columns = [self.evidence.solvers.tolist().index(name) for name in verdict.solvers]
        values = self._values[:, columns]
        z = self._scale(x)

        def lead(z: Array) -> float:
            expected = self._weights(x, z) @ values
            return float(expected[1:4].mean() - expected[0]) if len(expected) > 1 else 0.0

        whole = lead(z)
        lost = np.array(
            [whole - lead(np.where(np.arange(len(z)) == j, 0, z)) if z[j] else 0 for j in range(len(z))]
        )
        chosen = [j for j in np.argsort(-lost)[:count] if lost[j] > 0]
        return [(str(self.evidence.features[j]), float(z[j] / np.sqrt(12) + 0.5)) for j in chosen]

    def _weights(self, x: Array, z: Array | None) -> Array:
        own = dict(zip(self.evidence.features.tolist(), x, strict=True))
        column = self.evidence.column
        budget = _closeness(column("log_budget"), own["log_budget"], BUDGET_WIDTH)
        size = _closeness(column("log_variables"), own["log_variables"], VARIABLES_WIDTH)
        size *= _closeness(np.log10(column("objectives")), np.log10(own["objectives"]), OBJECTIVES_WIDTH)
        weights = self.evidence.weight * budget * size
        if z is not None:
            near = self.forest.neighbours(z, self.evidence.weight) * budget * size**SIZE_POWER
            weights = PRIOR * weights / weights.sum() + (1 - PRIOR) * near / near.sum()
        return weights / weights.sum()

    @cached_property
    def _scale(self) -> _Scale:
        return _Scale.of(self.evidence)

    @cached_property
    def _Z(self) -> Array:
        return self._scale(self.evidence.X)

    @cached_property
    def _measured(self) -> Array:
        return 1.0 - np.isnan(self.evidence.shortfall)

    @cached_property
    def _values(self) -> Array:
        """A solver that was not run counts as a middling one, so that all are judged on the same problems."""
        shortfall = self.evidence.shortfall
        return np.where(np.isnan(shortfall), np.nanmedian(shortfall, axis=1, keepdims=True), shortfall)

    @cached_property
    def _family(self) -> Indices:
        return np.unique(self.evidence.family, return_inverse=True)[1]

    @cached_property
    def _reach(self) -> float:
        rows = slice(None, None, len(self._Z) // 300 + 1)
        distances = squared_distances(self._Z[rows], self._Z)
        distances[self._family[rows, None] == self._family] = np.inf
        return float(np.quantile(distances.min(axis=1), 0.99, method="lower"))


class _Scale(NamedTuple):
    """Each feature as its rank among the training rows, centred, with variance 1; 0 where it is missing."""

    knots: list[tuple[Array, Array]]

    @classmethod
    def of(cls, evidence: Evidence) -> _Scale:
        knots = []
        for column in evidence.X.T:
            values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
            knots.append(
                (values, (counts.cumsum() - counts / 2) / counts.sum())
                if len(values)
                else (np.zeros(1), np.full(1, 0.5))
            )
        return cls(knots)

    def __call__(self, X: Array) -> Array:
        ranks = np.array([np.interp(column, *knots) for column, knots in zip(X.T, self.knots, strict=True)]).T
        return np.where(np.isnan(X), 0, ranks - 0.5) * np.sqrt(12)


def _closeness(known: Array, own: float, width: float) -> Array:
    """1 for the nearest known size, falling with the distance, and never quite 0."""
    distance = ((known - np.clip(own, known.min(), known.max())) / width) ** 2
    return np.exp(-0.5 * (distance - distance.min())) + 1e-9
