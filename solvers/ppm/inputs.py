"""The network's inputs, from the memory and a population.

Names that end in `even` or `odd` tell what happens when a variable is reflected. In every array
listed in `PER_VARIABLE` the last axis runs over the variables; no other array depends on their order.
"""

from typing import NamedTuple

import numpy as np

from advisor.core.points import Array, Indices, Mask, Points
from advisor.solvers.ppm.memory import (
    FAMILIES,
    FIRST_SPREAD,
    HINTS,
    TINY,
    Family,
    Memory,
    ranks,
    unit_columns,
)

MEMBERS = 24  # how many of the population the encoder reads
LATEST = 4  # the families that stand for the present
CHECKED = 8  # the families on which pretraining judges the encoder's correction
MEAN_RANK = 3  # its column among the traits
SMALLEST_FRONT = 0.2  # families that lie closer together say little about the rest of the front
PER_VARIABLE = frozenset({"even", "odd", "spread", "steps", "bends", "residuals", "anchors", "nudges"})
PER_DRAFT = frozenset({"queries", "pairs", "anchors", "nudges"})  # the first axis runs over the drafts

Inputs = dict[str, Array]


class Drafts(NamedTuple):
    """Offspring before the network has seen them."""

    parents: Indices
    lines: Array  # each parent, moved towards or away from a mate
    places: Array  # that, with its position variables mutated
    trades: Array  # a step that should gain in some objectives and lose in others


class Scene:
    """One generation as the network sees it: tokens for some members, then for the latest families.

    `origins` holds the family that each of `points` came from.
    """

    def __init__(self, memory: Memory, points: Points, origins: list[Family]) -> None:
        self.memory, self.points = memory, points
        recent = list(reversed(memory.families))
        if not recent:
            middle = Points(
                points.X.mean(axis=0)[None], points.F.max(axis=0)[None], points.G.max(axis=0)[None]
            )
            recent = [memory.bare(middle, middle.X[0])]
        padding = [memory.bare(f.centre, f.base + memory.drift)._replace(generation=-9) for f in recent]
        self.families = (recent + padding * FAMILIES)[:FAMILIES]
        self.everyone = origins + self.families
        self.ages = memory.generation - np.array([family.generation for family in self.everyone])
        self.current = np.clip(np.array([family.base for family in self.everyone]) + memory.drift, 0.0, 1.0)
        self.latest = self.current[-FAMILIES:][:LATEST]
        products, gaps = self._nearness(self.current)
        everyone = points.join(*(family.centre for family in self.families))
        self.traits = np.column_stack([self._traits(everyone), np.log1p(products.diagonal())])
        best = np.argsort(self.traits[: points.size, 0], kind="stable")
        self.rows = np.concatenate([np.resize(best, MEMBERS), points.size + np.arange(FAMILIES)])
        self.steps = np.array([[f.descent for f in self.families], [f.relief for f in self.families]])
        self.newton = self.steps[0] * np.array([[family.reach] for family in self.families])

        # The last generation's steps, spread over the front: once linearly and once locally.
        fresh = self.ages[-FAMILIES:] == 1
        self.bends = np.array([products.clip(-3, 3), np.exp(-3 * gaps)])[..., -FAMILIES:] @ (
            self.newton * fresh[:, None]
        )

        memory.note(self._hints(products[-FAMILIES:, -FAMILIES:], fresh))

    @property
    def checked(self) -> Array:
        return self.current[-FAMILIES:][:CHECKED]

    def correct(self, shift: Array, gains: Array, role: Array) -> None:
        """Move every remembered centre by `shift`, and those in the scene by their bends too."""
        self.current = np.clip(self.current + shift + (gains[:, None] * self.bends).sum(axis=0), 0.0, 1.0)
        self.memory.correct(shift, role)
        for family, design in zip(self.everyone, self.current, strict=True):
            family.base[:] = design - self.memory.drift

    def encoder_inputs(self) -> Inputs:
        memory, points = self.memory, self.points
        variables, spread = len(memory.drift), memory.spread
        pace = np.sqrt(
            min(max(memory.fresh, 5) / variables, 1.0)
        )  # the share of the error that a generation can see
        middle = self.latest.mean(axis=0)

        trials = np.sqrt(memory.trials + 0.5)
        effects = memory.effects / trials[:, None]
        highest, lowest = effects.max(axis=1), effects.min(axis=1)
        peaks = memory.peaks / trials[:, None]
        chosen = points.take(self.rows[:MEMBERS])
        correlation = unit_columns(ranks(chosen.F)).T @ unit_columns(chosen.X)
        log_spread = np.log(spread)
        even = [
            *np.arcsinh(np.maximum(highest, -lowest)),
            *np.arcsinh(np.minimum(highest, -lowest)),
            *np.arcsinh(effects.std(axis=1)),
            *np.arcsinh(peaks.max(axis=1)),
            *np.arcsinh(peaks.mean(axis=1)),
            *np.arcsinh(memory.conflicts / trials),
            *np.log(trials),
            2 * np.abs(correlation).max(axis=0),
            2 * correlation.std(axis=0),
            np.log(memory.power + 0.05),
            log_spread / 2 + 1,
            log_spread - log_spread.mean(),
            np.arcsinh(self.latest.std(axis=0) / spread),
            np.arcsinh(self.current[-FAMILIES:].std(axis=0) / spread),
            np.arcsinh(np.sqrt((self.bends[0, -FAMILIES:] ** 2).mean(axis=0)) / (pace * spread)),
            np.arcsinh(chosen.X.std(axis=0) / spread),
            np.exp(-np.minimum(middle, 1 - middle) / spread),
            memory.role,
            np.log(memory.role + 1e-4) / 4 + 1,
        ]
        odd = [
            *(memory.slopes * [[1], [2], [4]]),
            *(memory.reliefs * [[1], [2], [4]]),
            *(memory.moves * [[1], [2], [4]] / (pace * spread)),
            *effects.mean(axis=1),
            4 * (0.5 - middle),
            (chosen.X.mean(axis=0) - middle) / spread,
        ]
        trends = np.array(odd[:9])
        trends /= np.linalg.norm(trends, axis=1, keepdims=True) + TINY
        alignment = (trends @ trends.T)[[0, 0, 0, 1, 2, 0, 2, 6], [2, 6, 7, 7, 8, 3, 5, 8]]
        overall = [
            *(np.arcsinh(memory.hints) * [[0.5], [1], [2]]).ravel(),
            np.log(pace) + 1,
            np.log(np.mean([family.reach for family in self.families[:LATEST]]) + 0.1),
            np.arcsinh(4 * (self.current[-FAMILIES:].std(axis=0) / spread).mean()) - 1,
            np.log(variables) / 2 - 2.5,
            np.log(points.F.shape[1]) - 1,
            np.log(min(memory.measured / variables, 50) + 0.01) / 2,
            1 / (1 + memory.generation),
            log_spread.mean() / 2 + 1,
            np.log1p(memory.role.sum()),
            memory.role.sum() / (memory.role.sum() + points.F.shape[1] - 1 + TINY),
            memory.role.mean(),
            points.feasible.mean(),
            *(2 * alignment),
        ]
        return {
            "tokens": self.traits[self.rows],
            "overall": np.array(overall),
            "pace": np.array([pace]),
            "even": np.array(even),
            "odd": np.arcsinh(odd),
            "spread": spread[None],
            "steps": self.steps,
            "bends": self.bends[:, -FAMILIES:][:, :CHECKED],
        }

    def decoder_inputs(self, drafts: Drafts) -> Inputs:
        """To be taken after `correct`."""
        parents, lines, moved, trades = drafts
        memory, count = self.memory, len(parents)
        current, ages, tokens = self.current, self.ages, len(self.rows)
        centres = current[-FAMILIES:]
        middle = centres.mean(axis=0)
        products, gaps = self._nearness(
            np.vstack([moved + trades, lines, current[parents], current[self.rows]])
        )

        # Two regressions of the families' centres on their places: a linear one, and one that can curve.
        linear = 1 + products[:, -FAMILIES:]
        noise = np.diag(0.01 * (1 + ages[-FAMILIES:]))
        straight, curved = (
            np.linalg.solve(kernel[-FAMILIES:] + noise, kernel.T).T
            for kernel in (linear, linear + 0.3 * np.exp(-2 * gaps[:, -FAMILIES:]))
        )
        fits = middle + straight @ (centres - middle)
        fit, at_line, at_parent = fits[:-tokens].reshape(3, count, -1)
        anchors = [
            fit,
            middle + curved[:count] @ (centres - middle),
            fit + lines - at_line,
            fit + self.points.X[parents] - at_parent,
        ]
        newton = self.newton * 0.5 ** np.maximum(ages[-FAMILIES:, None] - 1, 0)
        nudges = [
            fit - at_line,
            (0.5 - fit) * np.minimum(memory.spread / FIRST_SPREAD, 1.0) ** 2,
            straight[:count] @ newton,
            curved[:count] @ newton,
            np.array([self.everyone[row].descent * self.everyone[row].reach for row in parents]),
            trades,
            np.broadcast_to(memory.moves[0], lines.shape),
        ]
        near, products = gaps[:count, -tokens:], products[:count]
        newer = ages[self.rows] <= ages[parents, None]
        travel = [
            np.arcsinh(np.sqrt((moved - lines) ** 2 @ self._place_weights()) * 10),
            np.arcsinh(np.sqrt((((lines - current[parents]) / memory.spread) ** 2).mean(axis=1))),
            np.arcsinh(np.sqrt(((trades / memory.spread) ** 2).mean(axis=1))),
            np.log1p(products.diagonal()),
            np.log(near[:, -FAMILIES:].min(axis=1) + 0.01) / 2,
        ]
        return {
            "queries": np.column_stack([self.traits[parents], *travel]),
            "pairs": np.stack(
                [np.log(near + 0.01) / 2, np.exp(-4 * near), np.arcsinh(products[:, -tokens:]), newer],
                axis=-1,
            ),
            "residuals": current[self.rows] - fits[-tokens:],
            "anchors": np.stack(anchors, axis=1) - 0.5,
            "nudges": np.stack(nudges, axis=1),
        }

    def _hints(self, products: Array, fresh: Mask) -> Array:
        """Signs that the optimum moves with the place on the front. Each is about zero if it does not."""
        if fresh.sum() < 2:
            return np.zeros(HINTS)
        memory, centres = self.memory, self.current[-FAMILIES:]
        root = np.sqrt(len(memory.role))
        descents = self.steps[0] / (np.linalg.norm(self.steps[0], axis=1, keepdims=True) + TINY)
        pairs = np.triu(np.ones_like(products), 1) * fresh[:, None]
        agreement = descents @ descents.T * root * pairs
        outward = ((centres - centres.mean(axis=0)) * (1 - memory.role))[fresh]
        remoteness = np.log1p(products.diagonal()[fresh])
        remoteness -= remoteness.mean()
        reach = np.array([family.reach for family in self.families])[fresh]
        return np.array(
            [
                agreement.sum() / np.sqrt(pairs.sum()),  # the descents agree,
                (agreement * products).sum() / (np.linalg.norm(products * pairs) + 0.1),  # most when near
                (descents[fresh] * outward).sum() * root / (np.linalg.norm(outward) + 1e-6),
                3 * remoteness @ np.log(reach + 0.1),  # remote families are further from their optimum
                3 * remoteness @ self.traits[-FAMILIES:][fresh, MEAN_RANK],
            ]
        )

    def _place_weights(self) -> Array:
        weights = self.memory.role**2 + 1e-4 / len(self.memory.role)
        return weights / weights.sum()

    def _nearness(self, X: Array) -> tuple[Array, Array]:
        """Inner products and squared distances between places on the front.

        The last rows of X are the families, which set the origin and the unit.
        """
        places = X - X[-FAMILIES:].mean(axis=0)
        products = (places * self._place_weights()) @ places.T
        products /= products.diagonal()[-FAMILIES:].mean() + SMALLEST_FRONT**2
        squares = products.diagonal()
        return products, np.maximum((squares[:, None] + squares) / 2 - products, 0.0)

    def _traits(self, points: Points) -> Array:
        """One row for each member and family, with its objectives and violations fused in."""
        memory, size = self.memory, self.points.size
        order = ranks(points.F)
        violation = ranks(np.maximum(points.G, 0.0)).sum(axis=1) + ~points.feasible
        no_worse = (order[:, None] >= order[None]).all(axis=2)
        dominated = no_worse & ~no_worse.T
        beaten = (violation[:, None] > violation) | (dominated & (violation[:, None] == violation))
        ages = self.ages
        centres = np.array([family.centre.X[0] for family in self.everyone])
        offsets = (self.current - self.latest.mean(axis=0)) * (1 - memory.role) / memory.spread
        columns = [
            np.sqrt(beaten.mean(axis=1)) * 2,
            np.sqrt(beaten.mean(axis=0)) * 2,
            np.sqrt(dominated.mean(axis=1)) * 2,
            order.mean(axis=1) * 4 - 2,
            order.min(axis=1) * 2,
            order.max(axis=1) * 2 - 1,
            points.feasible,
            ranks(violation[:, None])[:, 0],
            np.arange(points.size) >= size,
            (centres != points.X).any(axis=1),
            ages > memory.generation,  # padding
            ages == 1,
            np.log1p(np.minimum(ages, 30)) - 1,
            np.arcsinh(np.sqrt((offsets**2).mean(axis=1)) * 3) / 2,
        ]
        return np.column_stack([*columns, np.array([family.traits for family in self.everyone])])
