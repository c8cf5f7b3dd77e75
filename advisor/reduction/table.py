"""Which objectives of a table are redundant, where nothing more can be evaluated to find out."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from advisor.core.points import Array, Indices, Mask, nondominated
from advisor.featurizers.redundancy import AGREEMENT, Proposal, propose
from advisor.featurizers.statistics import ratio, spearman
lazy from advisor.reduction.dominance import front_sample, shortfall

LEAST_ROWS = 50  # on the front; fewer can agree by chance
LEAST_SAMPLED, MOST_COMPARISONS = 1000, 10**8


def front_rows(F: Array) -> tuple[Array, bool]:
    """The non-dominated rows, and whether they are only a sample of those that a long table has."""
    most = max(LEAST_SAMPLED, MOST_COMPARISONS // len(F))
    visits = np.random.default_rng(0).permutation(len(F))
    rows = front_sample(np.array(F, order="C"), visits, min(most, len(F)))
    return F[np.sort(rows)], len(rows) == most < len(F)


@dataclass(frozen=True, eq=False)
class Analysis:
    """A method proposes; an objective is dropped only on the evidence of its rank correlation.

    front: the rows that are judged, minimised. constant: the columns with one value in the whole table.
    trusted: whether the rows can confirm anything.
    """

    front: Array
    constant: Mask
    method: str
    trusted: bool

    @cached_property
    def varying(self) -> Indices:
        return np.flatnonzero((self.front != self.front[:1]).any(axis=0))

    @cached_property
    def correlation(self) -> Array:
        """Spearman's, between all columns; 0 for one that does not vary."""
        return spearman(self.front) if len(self.front) else np.zeros((len(self.constant),) * 2)

    @cached_property
    def proposal(self) -> Proposal | None:
        """Over the `varying` columns."""
        return propose(self.front[:, self.varying], self.method) if len(self.varying) else None

    @cached_property
    def partner(self) -> Indices:
        """For each column, the one that stands for it by the rule: itself unless it is redundant.

        Ranks also match the curved copies that the methods' linear correlations miss.
        """
        partner = np.arange(len(self.constant))
        kept: list[int] = []
        for column in self.varying[self.proposal.preference] if self.proposal and self.trusted else ():
            agreement = self.correlation[column, kept]
            if agreement.max(initial=0) >= AGREEMENT:
                partner[column] = kept[agreement.argmax()]
            else:
                kept.append(column)
        return partner

    @cached_property
    def dropped(self) -> Mask:
        return (self.partner != np.arange(len(self.partner))) | (self.constant & self.trusted)

    @cached_property
    def suspects(self) -> dict[int, int]:
        """The columns that the method would drop but the rule keeps, each with the kept one most like it."""
        if self.proposal is None:
            return {}
        proposed = self.varying[self.proposal.kept]
        doubtful = self.varying[~self.proposal.kept & ~self.dropped[self.varying]]
        return {int(i): int(self.partner[proposed[self.correlation[i, proposed].argmax()]]) for i in doubtful}

    @property
    def error(self) -> float:
        """The paper's error measure for the columns that are dropped."""
        if self.proposal is None:
            return 0.0
        partner = self.partner[self.varying]
        proposal = replace(self.proposal, alike=self.proposal.alike | (partner[:, None] == partner))
        return proposal.error(~self.dropped[self.varying])

    @property
    def loss(self) -> float:
        """The most that a row gains on the front of the kept columns, as a share of a column's range."""
        Z = np.ascontiguousarray(ratio(self.front - self.front[0], np.ptp(self.front, axis=0)))
        kept = Z[nondominated(self.front[:, ~self.dropped])]
        return shortfall(kept, Z, 0.0)[0]
