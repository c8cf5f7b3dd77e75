"""Conversion between the user's variables and the solvers' unit cube.

A matrix of *designs* has one float column per variable, fixed ones included. It holds the user's
value, or for a choice its position in the list.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.core.points import Array
from advisor.core.space import Space
from advisor.core.variables import Choice, Integer, Real, Variable


class Box:
    def __init__(self, variables: Mapping[str, Variable]) -> None:
        self.variables = dict(variables)
        self.position = {name: j for j, name in enumerate(variables)}
        kinds = list(variables.values())
        bounds = [(0, len(v.values) - 1) if isinstance(v, Choice) else (v.low, v.high) for v in kinds]
        self.low, self.high = np.array(bounds, dtype=float).T.copy()
        self.free = np.flatnonzero(self.low < self.high)
        self._listed = {name: _array(v) for name, v in variables.items() if isinstance(v, Choice)}

        free = [kinds[j] for j in self.free]
        discrete = np.array([not isinstance(v, Real) for v in free], dtype=bool)
        self._log = np.flatnonzero([isinstance(v, Real) and v.log for v in free])
        self._start, end = self.low[self.free] - discrete / 2, self.high[self.free] + discrete / 2
        self._start[self._log], end[self._log] = np.log(self._start[self._log]), np.log(end[self._log])
        self._span = end - self._start
        self._plain = len(free) == len(kinds) and not discrete.any() and not len(self._log)
        self._offset = bool(self._start.any())
        self._overshoots = bool((self._span + self._start > end).any())  # by round-off

        origin = -self._start / self._span
        origin[self._log] = origin[[isinstance(v, Choice) for v in free]] = np.nan
        self.space = Space(
            levels=np.where(discrete, self._span, 0).astype(np.int64),
            unordered=np.array([isinstance(v, Choice) and not v.numeric for v in free], dtype=bool),
            origin=origin,
        )

    def decode(self, X: Array) -> Array:
        """The designs at snapped points of the cube."""
        values = X * self._span
        if self._offset:
            values += self._start
        if self._plain:
            return np.minimum(values, self.high, out=values) if self._overshoots else values
        values[:, self._log] = np.exp(values[:, self._log])
        values[:, self.space.discrete] = np.rint(values[:, self.space.discrete])
        designs = np.tile(self.low, (len(X), 1))
        designs[:, self.free] = values
        return np.clip(designs, self.low, self.high, out=designs)

    def encode(self, designs: Array) -> Array:
        values = np.ascontiguousarray(designs[:, self.free])
        values[:, self._log] = np.log(values[:, self._log])
        return self.space.snap((values - self._start) / self._span)

    def columns(self, designs: Array, names: Iterable[str] | None = None) -> dict[str, NDArray[Any]]:
        """Each variable as the user knows it: floats, ints or the listed values."""
        columns = {}
        for name in self.variables if names is None else names:
            column: NDArray[Any] = designs[:, self.position[name]]
            if name in self._listed:
                column = self._listed[name][column.astype(np.int64)]
            elif isinstance(self.variables[name], Integer):
                column = column.astype(np.int64)
            columns[name] = column
        return columns

    def arguments(self, design: Array) -> dict[str, Any]:
        """One design as plain Python values."""
        values = dict(zip(self.variables, design.tolist(), strict=True))
        if not self._plain:
            for name, variable in self.variables.items():
                if isinstance(variable, Choice):
                    values[name] = variable.values[int(values[name])]
                elif isinstance(variable, Integer):
                    values[name] = int(values[name])
        return values


def _array(choice: Choice) -> NDArray[Any]:
    return np.array(choice.values) if choice.numeric else np.fromiter(choice.values, dtype=object)
