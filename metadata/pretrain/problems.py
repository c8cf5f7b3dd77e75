"""Random problems whose optimal designs are known, to pretrain on.

A problem has position variables, which choose a place on the front, and a distance from the optimal
design of that place, which worsens the objectives. Everything else is drawn at random.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.fft import dct

from advisor.core.points import Array, Mask

Map = Callable[[Array], Array]
VARIABLES = (2, 5000)
OBJECTIVES = (2, 2, 2, 2, 3, 3, 3, 4, 5, 7, 10)


@dataclass(frozen=True)
class Lesson:
    """A problem on the unit cube, with the answers that a solver is never told."""

    evaluate: Callable[[Array], tuple[Array, Array]]
    nearest: Map  # the optimal design that each design should become
    positions: Mask
    weights: Array  # how much each of the other variables matters

    @property
    def variables(self) -> int:
        return len(self.positions)


def draw_lesson(rng: np.random.Generator) -> Lesson:
    low, high = np.log(VARIABLES)
    variables = round(np.exp(low + (high - low) * rng.beta(2.8, 2.8)))
    objectives = min(int(rng.choice(OBJECTIVES)), max(variables // 3, 2))
    positions, spots, optimum = _pareto_set(rng, variables, objectives - 1)
    weights = _weights(rng, ~positions)
    distance = _distance(rng, weights, objectives)
    shape = _front(rng, objectives)
    warp = _warp(rng, objectives - 1)
    kind = rng.choice(["none", "active", "floor", "other"], p=[0.6, 0.14, 0.1, 0.16])

    # An active constraint holds the optimum where the objectives would still fall.
    normals = rng.normal(size=(variables, rng.integers(1, 4))) * np.sqrt(weights)[:, None]
    normals *= rng.uniform(1, 4) / np.linalg.norm(normals, axis=0)
    typical = float(distance(rng.random((8, variables)) - optimum(rng.random((8, objectives - 1)))).mean())
    floor = min(typical * _log_uniform(rng, 0.02, 0.7), 2.0)
    others = _constraints(rng, objectives - 1, typical)

    def evaluate(X: Array) -> tuple[Array, Array]:
        place = spots(X).mean(axis=0)
        offset = X - optimum(place)
        g = distance(offset)
        G = np.zeros((len(X), 0))
        if kind == "active":
            G = -offset @ normals
            g = g - min(0.3 * typical, 0.9) * np.tanh(G.mean(axis=1, keepdims=True))
        elif kind == "floor":
            G = floor - g.mean(axis=1, keepdims=True)
        elif kind == "other":
            G = others(place, g.mean(axis=1))
        return shape(warp(spots(X)).mean(axis=0), g), G

    def nearest(X: Array) -> Array:
        best = optimum(spots(X).mean(axis=0))
        if kind == "floor":
            scales = np.geomspace(0.01, 3, 14)
            offsets = scales[:, None, None] * (X - best)
            heights = distance(offsets.reshape(-1, variables)).mean(axis=1).reshape(len(scales), -1)
            stops = [np.interp(1.05 * floor, np.maximum.accumulate(h), scales) for h in heights.T]
            best = best + np.array(stops)[:, None] * (X - best)
        return np.clip(best, 0.0, 1.0)

    return Lesson(evaluate, nearest, positions, weights)


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _pareto_set(rng: np.random.Generator, variables: int, axes: int) -> tuple[Mask, Map, Map]:
    """The position variables, their values (group, designs, axes), and the optimal design of a place.

    A design's place is the mean over each group.
    """
    shift = 0.5 + rng.uniform(0.3, 0.5) * rng.uniform(-1, 1, variables)
    if rng.random() < 0.15:
        shift = np.where(rng.random(variables) < rng.uniform(0.1, 0.8), shift.round(), shift)
    room = np.minimum(shift, 1 - shift)
    positions = np.zeros(variables, dtype=bool)
    if rng.random() < 0.15:  # every variable takes part in the trade-off
        slopes = rng.uniform(-2, 2, (axes, variables)) * room / np.sqrt(axes)
        inverse = np.linalg.pinv(slopes)
        return (
            positions,
            lambda X: np.clip(0.5 + (X - shift) @ inverse, 0.0, 1.0)[None],
            lambda place: shift + (place - 0.5) @ slopes,
        )
    group = min(int(rng.choice([1, 1, 1, 2, 2, 4])), max(variables // (2 * axes), 1))
    columns = rng.permutation(variables)[: axes * group].reshape(axes, group)
    positions[columns] = True
    linked = rng.random() < 0.55
    leader = rng.integers(axes if rng.random() < 0.5 else 1, size=variables)
    reach = linked * rng.uniform(0.5, 1) * rng.choice([-1, 1], variables) * rng.uniform(0.4, 1, variables)
    turns = rng.uniform(1, 5) if rng.random() < 0.35 else 0.1
    phase = rng.uniform(0, 2 * np.pi, variables) * (turns > 1)

    def optimum(place: Array) -> Array:
        bend = np.sin(turns * (2 * place[:, leader] - 1) / 2 + phase) / np.sin(min(turns / 2, np.pi / 2))
        bend = bend * reach
        return shift + bend * np.where(bend > 0, 1 - shift, shift)

    return positions, lambda X: X[:, columns].transpose(2, 0, 1), optimum


def _weights(rng: np.random.Generator, free: Mask) -> Array:
    """How much each variable matters: alike, very unequally, or only a few at all."""
    weights = np.exp(rng.choice([0, 0, 0.5, 1, 2]) * rng.normal(size=len(free))) * free
    if rng.random() < 0.15:
        idle = rng.permutation(np.flatnonzero(free))[max(2, int(free.sum() * _log_uniform(rng, 0.02, 0.5))) :]
        weights[idle] = 0.0
    return weights


def _distance(rng: np.random.Generator, weights: Array, objectives: int) -> Map:
    """From offsets to how much each objective suffers; zero at zero."""
    used = np.flatnonzero(weights)
    apart = rng.random() < 0.3 and len(used) >= 2 * objectives
    owner = rng.permutation(len(used)) % objectives if apart else np.zeros(len(used), dtype=int)
    shares = (owner[:, None] == np.arange(owner.max() + 1)) * weights[used, None]
    shares /= shares.sum(axis=0)
    mixing = rng.choice(["none", "rotated", "chain", "valley"], p=[0.55, 0.17, 0.14, 0.14])
    signs = rng.choice([-1.0, 1.0], len(used))
    coupling = rng.uniform(0.3, 0.9)
    power = rng.choice([0.7, 1, 1, 2, 2, 2, 2, 2, 3, 5])
    lopsided = np.exp(rng.normal(size=len(used)) * rng.choice([0, 0.3, 0.7]))
    ripple = _log_uniform(rng, 0.1, 3) * (rng.random() < 0.3)
    waves = _log_uniform(rng, 3, 25)
    root = rng.choice([0.25, 0.5, 1, 1, 1]) * min(3 / power, 1)
    height = _log_uniform(rng, 0.05, 300)

    def distance(offset: Array) -> Array:
        z = 3 * offset[:, used] * signs
        if mixing == "rotated":
            z = dct(z, norm="ortho")
        elif mixing == "chain":
            z = z + coupling * np.roll(z, 1, axis=1)
        elif mixing == "valley":
            z = z + coupling * np.roll(z + z * z, 1, axis=1) / 2
        terms = np.maximum(z * lopsided, -z / lopsided) ** power
        if ripple:
            terms = terms + ripple * np.sin(waves * z) ** 2
        return height * (terms @ shares) ** root * np.ones(objectives)

    return distance


def _warp(rng: np.random.Generator, axes: int) -> Map:
    """A map of the places onto themselves: plain, crowded to one end, folded or wavy."""
    kind = rng.choice(["plain", "biased", "folded", "wavy"], p=[0.5, 0.18, 0.14, 0.18])
    flipped = rng.random(axes) < 0.5
    power = _log_uniform(rng, 0.1, 60)
    crease = rng.uniform(0.2, 0.8, axes)
    waves, depth = _log_uniform(rng, 4, 60), rng.uniform(0.1, 0.7)

    def warp(place: Array) -> Array:
        place = np.where(flipped, 1 - place, place)
        if kind == "biased":
            return place**power
        if kind == "folded":
            return np.abs(place - crease) / np.maximum(crease, 1 - crease)
        if kind == "wavy":
            return (1 - depth) * place + depth * np.sin(waves * place) ** 2
        return place

    return warp


def _front(rng: np.random.Generator, objectives: int) -> Callable[[Array, Array], Array]:
    """From places and distances to objectives."""
    bulge = _log_uniform(rng, 0.4, 2.5)
    kind = rng.choice(["scaled", "added", "graph"], p=[0.45, 0.3, 0.25])
    ripple = rng.uniform(0, 0.3) * (rng.random() < 0.3)

    def shape(place: Array, g: Array) -> Array:
        if kind == "graph":
            fall = (place**bulge + ripple * place * np.sin(20 * place)).mean(axis=1)
            return np.column_stack([place, 2 + g.mean(axis=1) - fall])
        ones = np.ones((len(place), 1))
        if bulge < 1:
            place = np.sin(place * np.pi / 2) ** 2
        simplex = np.cumprod(np.hstack([ones, place]), axis=1) * np.hstack([1 - place, ones])
        return simplex**bulge * (1 + g) if kind == "scaled" else simplex**bulge + g

    return shape


def _constraints(rng: np.random.Generator, axes: int, typical: float) -> Callable[[Array, Array], Array]:
    """Some of: holes in the front, a wall on the way to it, and a limit on the distance."""
    chosen = rng.permutation(3)[: rng.integers(1, 4)]
    waves, cut = rng.uniform(3, 20, axes), rng.uniform(-0.5, 0.7)
    wall, limit = typical * _log_uniform(rng, 0.03, 0.7), typical * _log_uniform(rng, 0.02, 1)

    def constraints(place: Array, g: Array) -> Array:
        return np.column_stack([np.sin(place @ waves) - cut, 0.3 * wall - np.abs(g - wall), g - limit])[
            :, chosen
        ]

    return constraints
