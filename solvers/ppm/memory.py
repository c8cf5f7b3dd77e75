"""What a run has learnt about each variable, summed over its whole history.

Offspring come in families: a centre, and siblings that differ from it by plus or minus one step in
each probed variable. Any separable function is exactly linear in those signs, so a family measures
a slope along as many directions as it has siblings, less one, and one curvature.

Every summary is free of the objectives' units, and is either *even* (unchanged when a variable is
reflected) or *odd* (it changes sign).
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from advisor.core.points import Array, Points

SIBLINGS = 6
FAMILIES = 16  # how many of the latest families the network reads
TRAITS = 8
HINTS = 5
FIRST_SPREAD = 0.25
RIDGE = 0.03
NEAR_LIMIT = 2.0  # a constraint counts within this many standard deviations of the siblings' values
TINY = 1e-12
ROUNDING = 1e-6


class Brood(NamedTuple):
    """A family as it comes back from evaluation."""

    points: Points  # the centre, then those of its siblings that have an outcome
    aim: Array  # the centre before rounding
    probe: Array  # the step in each variable; 0 where the siblings are alike


class Family(NamedTuple):
    """A centre and what its siblings showed. Vectors are steps in the unit cube."""

    centre: Points  # one row
    base: Array  # plus the memory's drift, the centre with all corrections made since
    generation: int
    descent: Array  # lowers all objectives
    relief: Array  # lowers the constraints that are broken or nearly so
    reach: float  # the multiple of `descent` that Newton's method would take
    traits: Array


def unit_columns(A: Array) -> Array:
    """Each column centred and of length one; zero where it is constant up to rounding."""
    A = A / np.maximum(np.abs(A).max(axis=0), np.finfo(float).tiny)
    A = A - A.mean(axis=0)
    length = np.sqrt((A * A).sum(axis=0))
    return A * ((length > TINY) / np.maximum(length, TINY))


def ranks(F: Array) -> Array:
    """For each value, the share of its column that is smaller."""
    return (F[:, None] > F[None]).mean(axis=1)


def direction(signs: Array, response: Array) -> Array:
    """The shortest slopes that explain each column of `response`, downhill and of length one."""
    gram = signs @ signs.T
    gram += np.eye(len(gram)) * (RIDGE * gram.trace() / len(gram) + TINY)
    slopes = np.linalg.solve(gram, response).T @ signs
    return -slopes / np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), TINY)


def _above_centre(values: Array, centre: Array) -> Array:
    """How far the mean of each column lies above `centre`, in the column's standard deviations."""
    rise = values.mean(axis=0) - centre
    deviation = (unit_columns(values) * (values - values[0])).sum(axis=0) / np.sqrt(len(values))
    return np.divide(rise, deviation, out=np.zeros_like(rise), where=deviation > TINY * np.abs(rise))


class Memory:
    """Running summaries with one entry per variable, and the latest families."""

    def __init__(self, variables: int, objectives: int) -> None:
        self._zero = np.zeros(variables)
        self.generation = 0
        self.measured = 0  # slopes measured so far
        self.fresh = 20  # and in the last generation; at first, the usual number
        self.families: deque[Family] = deque(maxlen=FAMILIES)
        self.spread = np.full(variables, FIRST_SPREAD)  # the model's last guess of its own error
        self.role = np.zeros(variables)  # the chance that a variable moves designs along the front
        self.drift = np.zeros(variables)  # the sum of the corrections that applied to all designs
        self.moves = np.zeros((3, variables))  # those corrections: the last, and two running means
        self.slopes = np.zeros((3, variables))  # the same for the descent direction
        self.reliefs = np.zeros((3, variables))  # and for the constraints
        self.hints = np.zeros((3, HINTS))  # and for the signs of linkage, which concern all variables
        self.power = np.ones(variables)  # running mean square of the descent direction
        # Sums over the whole history (first row) and over its recent part (second row):
        self.trials = np.zeros((2, variables))  # times probed
        self.effects = np.zeros((2, objectives, variables))  # z-scores of the effect on each objective
        self.peaks = np.zeros((2, objectives, variables))  # excess of strong effects of either sign
        self.conflicts = np.zeros((2, variables))  # gains in one objective at the cost of another

    def survey(self, points: Points) -> None:
        """Learn from valid designs that did not come in families."""
        if points.size > SIBLINGS:
            weight = points.size / (2 * SIBLINGS)
            self._weigh(unit_columns(points.X), unit_columns(ranks(points.F)), weight)

    def correct(self, shift: Array, role: Array) -> None:
        """Take the model's verdict on the variables."""
        self.role = role
        self.drift = self.drift + shift
        _smooth(self.moves, shift)

    def note(self, hints: Array) -> None:
        _smooth(self.hints, hints)

    def learn(self, broods: list[Brood]) -> list[Family]:
        """Take one generation."""
        before = self.measured
        for sums in (self.trials, self.effects, self.peaks, self.conflicts):
            sums[1] *= 0.7
        families, all_signs, all_responses = [], [], []
        for brood in broods:
            family, signs, response = self._read(brood)
            families.append(family)
            all_signs.append(signs)
            all_responses.append(response)
        descent = relief = np.zeros_like(self.drift)
        if sum(map(len, all_signs)):
            joint = direction(np.concatenate(all_signs), np.concatenate(all_responses))
            descent, relief = joint * np.sqrt(len(descent))
            self.power += 0.15 * (descent**2 - self.power)
        _smooth(self.slopes, descent)
        _smooth(self.reliefs, relief)
        self.families.extend(family for family in families if family.traits[0])
        self.fresh = self.measured - before
        self.generation += 1
        return families

    def bare(self, centre: Points, aim: Array) -> Family:
        """A family of one."""
        return Family(
            centre, aim - self.drift, self.generation, self._zero, self._zero, 0.0, np.zeros(TRAITS)
        )

    def _read(self, brood: Brood) -> tuple[Family, Array, Array]:
        points, aim, probe = brood
        centre, siblings = points.take(slice(1)), points.take(slice(1, None))
        probed = probe > 0
        if siblings.size < 3 or not probed.any():
            return self.bare(centre, aim), np.zeros((0, len(probe))), np.zeros((0, 2))
        rank = min(siblings.size - 1, int(probed.sum()))
        self.measured += rank
        signs = (siblings.X - siblings.X.mean(axis=0)) * (probed / np.maximum(probe, TINY))
        signs[np.abs(signs) < ROUNDING] = 0.0
        responses = unit_columns(siblings.F)
        self._weigh(unit_columns(signs), responses, 1.0)

        # Each objective counts alike, so their mean points between their gradients.
        responding = max(int(responses.any(axis=0).sum()), 1)
        gain = responses.sum(axis=1) / responding
        agreement = float(np.linalg.norm(gain))
        rise = _above_centre(siblings.F, centre.F[0]).sum() / responding
        scale = np.exp(np.log(probe[probed] / self.spread[probed]).mean())
        curvature = 2 * rise * np.sqrt(rank / siblings.size / probed.sum()) / scale
        reach = agreement / max(curvature, 0.25)

        limits = unit_columns(siblings.G)
        slack = np.where(limits.any(axis=0), _above_centre(siblings.G, np.zeros(limits.shape[1])), -np.inf)
        near = slack > -NEAR_LIMIT
        response = np.column_stack([gain, limits[:, near].sum(axis=1) / max(int(near.sum()), 1)])
        descent, relief = direction(signs, response) * probe * (np.sqrt(rank) / scale)
        traits = [
            1.0,
            agreement,
            np.arcsinh(3 * curvature) / 2,
            np.log(reach + 0.1),
            np.arcsinh(slack.max()) / 2 if near.any() else -1.0,
            near.any(),
            gain @ response[:, 1],
            2 * np.log(scale),
        ]
        family = Family(centre, aim - self.drift, self.generation, descent, relief, reach, np.array(traits))
        return family, signs, response

    def _weigh(self, inputs: Array, responses: Array, weight: float) -> None:
        """Add the correlations of unit columns to the sums, as `weight` families' worth."""
        freedom = len(inputs) - 1
        probed = inputs.any(axis=0)
        correlation = responses.T @ inputs
        square = correlation * correlation
        by_chance = np.outer(responses.any(axis=0), probed) * 3 / (freedom * (freedom + 2))
        self.trials += weight * probed
        self.effects += np.sqrt(weight * freedom) * correlation
        self.peaks += 6 * (square * square - by_chance)
        self.conflicts += np.maximum(-correlation.max(axis=0) * correlation.min(axis=0), 0) * 3


def _smooth(means: Array, latest: Array) -> None:
    means += np.array([[1.0], [0.35], [0.1]]) * (latest - means)
