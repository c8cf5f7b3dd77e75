"""Partitions of the objectives, and the ways in which one is proposed. All work on ranks."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from advisor.core.points import Array, Indices, Mask, Points, nondominated
from advisor.featurizers.redundancy import propose
from advisor.featurizers.statistics import linear_fit, pearson, ranks, spearman, standardised

MOST_GROUPS = 5  # a front of more dimensions is sampled too thinly to show what a merge loses
TWINS = 0.9999  # rank correlation, over all designs, of objectives that rise and fall together everywhere
CLOSE, ROUNDED = 0.95, 0.8
CLEAR_GAP = 2.0  # how much less alike groups must be than their members, for a trial on a mere sample
LEAST_FRONT = 30
LEANING = 0.7  # the share of a group's weight that follows steadiness


def spread(F: Array) -> Array:
    """Each column's range without its outer 5% at either end; the whole range where that is 0, else 1."""
    ordered, tail = np.sort(F, axis=0), len(F) // 20
    inner, whole = ordered[-1 - tail] - ordered[tail], ordered[-1] - ordered[0]
    return np.where(inner > 0, inner, np.where(whole > 0, whole, 1.0))


def balanced(F: Array, mixing: float) -> Mask:
    """The front without far-off rows that survive on one objective: each is mixed with the mean of all."""
    Z = F / spread(F)
    return nondominated(Z + mixing * Z.mean(axis=1, keepdims=True))


@dataclass(frozen=True)
class Grouping:
    """`labels` gives each objective's group, numbered in the order of their first members."""

    labels: tuple[int, ...]

    @classmethod
    def of(cls, labels: Indices) -> Grouping:
        numbers: dict[int, int] = {}
        return cls(tuple(numbers.setdefault(label, len(numbers)) for label in labels.tolist()))

    @property
    def size(self) -> int:
        return max(self.labels) + 1

    @property
    def merges(self) -> bool:
        return self.size < len(self.labels)

    @property
    def members(self) -> Array:
        """(objectives, groups): 1 where the objective belongs to the group."""
        return np.eye(self.size)[list(self.labels)]

    @property
    def groups(self) -> list[list[int]]:
        return [np.flatnonzero(column).tolist() for column in self.members.T]

    def joined(self, labels: Indices) -> Grouping:
        """With those groups made one that have the same label."""
        return Grouping.of(labels[list(self.labels)])

    def contains(self, other: Grouping) -> bool:
        """Whether all that `other` merges is merged here too."""
        return len(set(zip(self.labels, other.labels, strict=True))) == other.size

    def means(self, F: Array) -> Array:
        """A matrix that turns objectives into each group's mean, in units of their spread in F."""
        members = self.members
        counts = members.sum(axis=0)
        return np.where(counts > 1, members / counts / spread(F)[:, None], members)

    def weights(self, F: Array) -> Array:
        """As `means`, but a group leans on those of its members that the other groups predict best.

        Members that are one on the front scatter away from it, and the steadiest are the surest guides.
        """
        weights = self.means(F)
        merged_ranks = standardised(ranks(F @ weights))
        for place, members in enumerate(self.groups):
            others = np.delete(merged_ranks, place, axis=1)
            if len(members) > 1 and len(F) >= LEAST_FRONT + 2 * self.size:
                fit = linear_fit(np.hstack([others, others**2]), ranks(F[:, members]))[0]
                favour = np.exp(2 * standardised(fit))
                weights[members, place] *= 1 - LEANING + LEANING * favour / favour.mean()
        return weights


def merged(points: Points, weights: Array) -> Points:
    return Points(points.X, points.F @ weights, points.G)


def proposals(current: Grouping, sample: Array, recent: Array) -> Iterator[Grouping]:
    """Coarser groupings, the best founded first, from a spread of designs and the latest feasible ones."""
    if len(recent) < LEAST_FRONT:
        return
    yield current.joined(_twins(current, np.concatenate([sample, recent[::4]])))
    for labels in _guesses(current, sample, recent):
        if (grouping := current.joined(labels)).size <= MOST_GROUPS:
            yield grouping


def _twins(current: Grouping, F: Array) -> Indices:
    """Rounding gives a copy ties that lower its correlation, so close pairs are also compared in order."""
    order = ranks(F @ current.means(F))
    R = pearson(order) - np.eye(current.size)
    for one, other in enumerate(R.argmax(axis=1)):
        if R[one, other] >= ROUNDED and in_step(order[:, [one, other]]):
            R[one, other] = R[other, one] = 1.0
    return _alike(R, TWINS)


def in_step(F: Array) -> bool:
    """Whether no column ever falls where another rises."""
    ordered = F[np.lexsort(F.T)]
    return bool((ordered[1:] >= ordered[:-1]).all())


def _guesses(current: Grouping, sample: Array, recent: Array) -> Iterator[Indices]:
    yield _clearest_cut(spearman(sample @ current.means(sample)))
    front = recent[balanced(recent, 1.0)]
    if len(front) >= LEAST_FRONT:
        order = ranks(front @ current.means(front))
        proposal = propose(order)
        yield np.where(proposal.kept, proposal.correlation, -np.inf).argmax(axis=1)
        yield _alike(proposal.correlation, CLOSE)


def _linkage(R: Array) -> Iterator[tuple[float, Indices]]:
    """Average linkage: at each step the correlation of the two groups joined, and the labels."""
    R, labels, sizes = R.copy(), np.arange(len(R)), np.ones(len(R))
    np.fill_diagonal(R, -np.inf)
    for _ in range(len(R) - 1):
        first, second = divmod(int(R.argmax()), len(R))
        labels = np.where(labels == second, first, labels)
        yield R[first, second], labels
        R[first] = R[:, first] = (sizes[first] * R[first] + sizes[second] * R[second]) / (
            sizes[first] + sizes[second]
        )
        R[second] = R[:, second] = -np.inf
        sizes[first] += sizes[second]


def _alike(R: Array, least: float) -> Indices:
    labels = np.arange(len(R))
    for correlation, joined in _linkage(R):
        if correlation < least:
            break
        labels = joined
    return labels


def _clearest_cut(R: Array) -> Indices:
    """The cut into a few groups at which the distance 1 - R jumps most, if it jumps clearly."""
    steps = list(_linkage(R))[-MOST_GROUPS:]
    distances = np.maximum([1 - correlation for correlation, _ in steps], 1 - TWINS)
    jumps = distances[1:] / distances[:-1]
    return steps[jumps.argmax()][1] if jumps.max(initial=0) >= CLEAR_GAP else np.arange(len(R))
