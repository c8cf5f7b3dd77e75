"""Fits the processes and the scales of their inputs and outputs together, round after round."""

import numpy as np
from scipy.special import log_ndtr

from advisor.core.points import Array, Indices
from advisor.core.space import Space
from advisor.solvers.surrogate.process import Process
from advisor.solvers.surrogate.readings import Readings
from advisor.solvers.surrogate.settings import Learner, Settings
from advisor.solvers.surrogate.warps import Inputs, Outputs, carried_over, sharpest_bends

MISSING = 1e8  # the variance of a reading that is absent
NUDGE = 1e-5
NUDGES = NUDGE * np.array([[[0, 0]], [[1, 0]], [[0, 1]]])


class Model:
    """After `fit`, `process` predicts the outputs numbered `active`, on the scales of `outputs`.

    A reading that is only a bound stands in the process as a value with a variance, both found by
    expectation propagation (Minka 2001).
    """

    def __init__(self, space: Space, rows: Indices, readings: Readings) -> None:
        self._inputs = Inputs(space)
        self._learner = Learner(self._inputs, len(readings.Y))
        self._rows, self.readings = rows, readings
        self._beyond, self._doubt = 0.5 * readings.side, np.ones(readings.side.shape)
        middle = np.median(readings.Y, axis=1, keepdims=True)
        above, below = np.array([readings.high - middle, middle - readings.low]) / (
            readings.high - readings.low
        )
        whole = readings.exact.all(axis=1, keepdims=True)
        self._learner.settings.shape[:, :1] = whole * np.log((above + 1e-20) / (below + 1e-20))

    def fit(self, rows: Indices, X: Array, readings: Readings, steps: int) -> None:
        """Go on from the last fit. `rows` are numbers by which designs are known from fit to fit."""
        self._carry_over(rows, readings)
        learner, active = self._learner, np.flatnonzero(readings.varies)
        seen = Readings._make(part[active] for part in readings)
        bend, limits = learner.settings.shape[:, :1], sharpest_bends(readings)
        learner.restart()
        for left in range(steps, -1, -1):
            np.clip(bend, *limits, out=bend)
            *own, bends, offsets = learner.settings
            settings = Settings._make([*(field[active] for field in own), bends.copy(), offsets.copy()])
            outputs = Outputs(seen, settings.shape + NUDGES if left else settings.shape)
            Z = (outputs.Z[0] if left else outputs.Z) + self._beyond[active]
            doubt = np.where(seen.side, self._doubt[active], MISSING * (1 - seen.exact))
            process = Process(self._inputs, settings, X, Z, doubt)
            if left:
                self._learn(process, outputs, active)
                if seen.side.any():
                    self._propagate(process, seen.side, doubt, active)
        self.process, self.outputs, self.active = process, outputs, active

    def _carry_over(self, rows: Indices, readings: Readings) -> None:
        last, bend = self.readings, self._learner.settings.shape[:, :1]
        bend[:] = carried_over(bend, last, readings)
        beyond, doubt = 0.5 * readings.side, np.ones(readings.side.shape)
        _, new, old = np.intersect1d(rows, self._rows, return_indices=True)
        same = readings.side[:, new] == last.side[:, old]
        for fresh, earlier in ((beyond, self._beyond), (doubt, self._doubt)):
            fresh[:, new] = np.where(same, earlier[:, old], fresh[:, new])
        self._rows, self.readings, self._beyond, self._doubt = rows, readings, beyond, doubt

    def _learn(self, process: Process, nudged: Outputs, active: Indices) -> None:
        found = process.gradient()
        misfit = ((nudged.Z[1:] - nudged.Z[0]) * process.alpha).sum(axis=2)
        found.shape[:] = (misfit - (nudged.log_slope[1:] - nudged.log_slope[0])).T / NUDGE
        *own, bends, offsets = self._learner.gradient
        for field, part in zip(own, found, strict=False):
            field[:] = 0
            field[active] = part
        bends[:], offsets[:] = found.bends, found.offsets
        self._learner.descend()

    def _propagate(self, process: Process, side: Array, doubt: Array, active: Indices) -> None:
        """A damped step: each stand-in gives its leave-one-out prediction the moments of the cut-off one."""
        beyond, before = self._beyond[active], self._doubt[active]
        precision = np.einsum("kij,kij->kj", process.root, process.root)
        spread = np.sqrt(np.maximum(1 / precision - doubt, process.noise))
        inside = np.clip(side * (beyond - process.alpha / precision) / spread, -8, 4)
        hazard = np.exp(-0.5 * inside**2 - log_ndtr(inside)) / np.sqrt(2 * np.pi)
        variance = spread**2 * (1 / (hazard * (hazard + inside)) - 1)
        value = side * spread * (inside + 1 / (hazard + inside))
        self._doubt[active] = blended = 2 / (1 / variance + 1 / before)
        self._beyond[active] = 0.5 * blended * (value / variance + beyond / before)
