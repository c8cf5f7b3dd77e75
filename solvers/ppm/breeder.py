"""The variation operator: from a population to offspring, through the network.

A generation is a few families (see `memory`) and some scouts, which are centres without siblings.
Selection and mutation decide where on the front each centre lies. The network decides which
variables that concerns, and sets all the others.

Random numbers that belong to a variable are uniform where they must not change when it is reflected,
and normal where they must change sign.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from advisor.core.points import Array, Indices, Mask, Points
from advisor.core.solver import Task
from advisor.solvers.ppm.inputs import Drafts, Inputs, Scene
from advisor.solvers.ppm.memory import SIBLINGS, TINY, Brood, Family, Memory

if TYPE_CHECKING:
    from advisor.solvers.ppm.network import Network

GENERATION = 32  # four families and four scouts
SMALLEST_GENERATION = 24
LARGEST_POOL = 64  # of a larger population, only the best are read and bred from
LARGEST_SURVEY = 300
PROBE = (0.6, 2.4)  # the range of a sibling's step, in units of the error that the network expects
MUTATION = (0.06, 0.6)  # the range of the scale of a position variable's step
TRADE = (0.3, 3.0)  # the range of a step between objectives, in units of the error
FINAL = 0.8  # over the root of the number of variables, the last share of the budget: only scouts
HEALTHY = 0.4  # while this share of the centres survives, the network proposes all offspring


class Plan(NamedTuple):
    """A generation that has been proposed, and what the network read to propose it."""

    designs: Array  # the centres, then the siblings of each family in turn
    probes: Array  # one row for each family
    inputs: Inputs
    checked: Array  # the designs that the encoder's correction was for
    drafts: Drafts

    @property
    def centres(self) -> Array:
        return self.designs[: len(self.drafts.parents)]


class Breeder:
    """Call `observe` with every evaluation, and `breed` for offspring."""

    def __init__(self, task: Task, network: Network, fine_tune: bool = False) -> None:
        self.task, self.network, self.fine_tune = task, network, fine_tune
        self.rng, self.space = task.rng, task.space
        self.memory = Memory(task.space.size, task.objectives)
        self.plan: Plan | None = None
        self._survival = 1.0
        self._waiting = np.zeros((0, task.space.size))
        self._observed = [task.history.take(np.flatnonzero(task.history.valid)[-LARGEST_SURVEY:])]
        self._proposed: list[int] = [0] * self._observed[0].size
        self._origins: dict[int, Family] = {}

    def observe(self, proposed: Array, points: Points) -> None:
        self._proposed += _keys(proposed)
        self._observed.append(points)

    def breed(self, X: Array, key: Array, count: int, ordinary: Callable[[int], Array]) -> Array:
        """Offspring of the rows of X, where a smaller key is better.

        `ordinary(count)` is the solver's own variation. It sets the choices, which have no order for the
        network to read, and takes over up to three quarters of a generation when the network's fail.
        """
        if len(self._waiting) < count:
            if self.plan and not self._proposed:  # a second population in the same generation
                return ordinary(count)
            pool = self.task.recall(X[np.argsort(key, kind="stable")[:LARGEST_POOL]])
            pool = pool.take(pool.valid)
            if not pool.size or self.space.unordered.all():
                self._observed, self._proposed = self._observed[:1], self._proposed[: self._observed[0].size]
                return ordinary(count)
            self._learn(pool, set(_keys(X)))
            usual = ordinary(count * -(-SMALLEST_GENERATION // count))
            self.plan = self._propose(pool, usual)
            self._waiting = np.vstack([self.plan.designs, usual[len(self.plan.designs) :]])
        children, self._waiting = self._waiting[:count], self._waiting[count:]
        return children

    def _learn(self, pool: Points, survivors: set[int]) -> None:
        memory, plan = self.memory, self.plan
        seen = Points.join(*self._observed)
        rows = {key: row for row, key in enumerate(self._proposed) if not np.isnan(seen.F[row, 0])}
        self._observed, self._proposed = [seen.take(slice(0))], []
        if plan is None:
            memory.survey(seen.take(np.flatnonzero(seen.valid)[-LARGEST_SURVEY:]))
            return
        found = np.array([rows.get(key, -1) for key in _keys(plan.designs)])
        count = len(plan.centres)
        siblings = found[count:].reshape(-1, SIBLINGS)
        rounding = plan.centres - self.space.snap(plan.centres)
        broods = []
        for i in np.flatnonzero(found[:count] >= 0):
            others, probe = (
                (siblings[i], plan.probes[i]) if i < len(siblings) else (found[:0], 0 * rounding[i])
            )
            points = seen.take(np.append(found[i], others[others >= 0]))
            broods.append(Brood(points, points.X[0] + rounding[i], probe))
        for brood, family in zip(broods, memory.learn(broods), strict=True):
            self._origins.update(dict.fromkeys(_keys(brood.points.X), family))
        alive = sum(_keys(brood.points.X[:1])[0] in survivors for brood in broods)
        self._survival += 0.3 * (alive / count - self._survival)
        if self.fine_tune:
            self.network.tune(pool.X[nearest(plan.centres, pool.X)], 1 - memory.role)

    def _propose(self, pool: Points, usual: Array) -> Plan:
        memory, labels = self.memory, self.space.unordered
        for row, key in enumerate(_keys(pool.X)):
            if key not in self._origins:
                self._origins[key] = memory.bare(pool.take(slice(row, row + 1)), pool.X[row])
        scene = Scene(memory, pool, [self._origins[key] for key in _keys(pool.X)])
        inputs, checked = scene.encoder_inputs(), scene.checked
        shift, gains, spread, odds = self.network.encode(inputs)
        role = (1 + np.tanh(odds / 2)) / 2 * ~labels
        sure = role**2 / (role**2 + (1 - role) ** 2)  # or a few of many variables would move by chance
        scene.correct(shift * (1 - sure), gains * (1 - sure), role)

        families, scouts = self._counts(len(usual))
        centres = families + scouts
        moves = self.rng.random((centres, len(role))) < np.repeat([sure, role], [families, scouts], axis=0)
        drafts = self._draft(scene.current[: pool.size], moves, sure)
        inputs |= scene.decoder_inputs(drafts)
        mean, error = self.network.decode(inputs)
        memory.spread = spread
        X = np.clip(np.where(moves, drafts.places, mean), 0.0, 1.0)
        X[:, labels] = usual[:centres, labels]
        probes = self._probes(error[:families]) * ~(moves[:families] | labels)
        noise = self.rng.standard_normal((families, SIBLINGS, len(role)))
        signs = np.sign(noise - np.median(noise, axis=1, keepdims=True))  # as many up as down
        siblings = np.clip(X[:families, None] + signs * probes[:, None], 0.0, 1.0)
        return Plan(np.vstack([X, *siblings]), probes, inputs, checked, drafts)

    def _counts(self, count: int) -> tuple[int, int]:
        """Families and scouts. The end of the budget is better spent on filling in the front."""
        slots = count // (SIBLINGS + 2)
        ceded = min(round(slots * max(1 - self._survival / HEALTHY, 0)), slots * 3 // 4)
        final = max(min(FINAL / np.sqrt(self.space.size), 0.2) * self.task.budget, count / 2)
        families = int(np.clip((self.task.left() - final) // (SIBLINGS + 1), 0, slots - ceded))
        return families, count - (families + ceded) * (SIBLINGS + 1)

    def _draft(self, pool: Array, moves: Mask, role: Array) -> Drafts:
        """`pool` is in order of merit, so the smaller of two random rows wins a tournament."""
        rng, count = self.rng, len(moves)
        parents, mates = rng.integers(len(pool), size=(2, 2, count)).min(axis=0)
        along = rng.uniform(-0.5, 0.5, (count, 1)) * (rng.random((count, 1)) < 0.5)
        lines = np.clip(pool[parents] + along * (pool[mates] - pool[parents]), 0.0, 1.0)
        share = np.maximum(rng.random((count, 1)), 1.5 / (role.sum() + TINY))
        mutated = moves & (rng.random(moves.shape) < share)
        places = lines + mutated * rng.standard_normal(moves.shape) * self._scales(MUTATION, count)

        effects = self.memory.effects[0] / np.sqrt(self.memory.trials[0] + 0.5) * (1 - role)
        tastes = rng.dirichlet(np.ones(len(effects)), count) - 1 / len(effects)
        trades = tastes @ effects
        trades /= np.sqrt((trades**2).mean(axis=1, keepdims=True)) + 1e-6
        trades *= self.memory.spread * self._scales(TRADE, count) * (rng.random((count, 1)) < 0.5)
        return Drafts(parents, lines, np.clip(places, 0.0, 1.0), trades)

    def _scales(self, limits: tuple[float, float], count: int) -> Array:
        low, high = np.log(limits)
        return np.exp(self.rng.uniform(low, high, (count, 1)))

    def _probes(self, error: Array) -> Array:
        """Steps of uneven size, so that ripples average out. An integer moves a whole value or not at all."""
        probes = np.minimum(error * self._scales(PROBE, len(error)), 0.45)
        probes *= (1 + self.rng.random(error.shape)) / 2
        levels = self.space.levels
        if levels.any():
            whole = np.floor(np.maximum(probes * levels, 0.2) + self.rng.random(error.shape))
            probes = np.where(levels > 0, whole / np.maximum(levels, 1), probes)
        return probes


def nearest(X: Array, candidates: Array) -> Indices:
    """For each row of X, the nearest row of `candidates`."""
    return ((candidates**2).sum(axis=1) - 2 * X @ candidates.T).argmin(axis=1)


def _keys(X: Array) -> list[int]:
    return [hash(row.tobytes()) for row in X]
