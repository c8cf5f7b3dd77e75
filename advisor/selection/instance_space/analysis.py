"""The stages in order, and their result as plain data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from advisor.core.errors import AdvisorError
from advisor.core.points import Array, Indices, Mask
from advisor.selection.instance_space.footprints import Footprint, Mesh
from advisor.selection.instance_space.plane import MOST_FEATURES, boundaries, pilot
from advisor.selection.instance_space.prelim import Goal, Scaling
from advisor.selection.instance_space.sifted import sift

MOST_MISSING = 0.2  # the share of instances from which on a missing feature is left out
LEAST_INSTANCES = 10
_ARRAYS = ("matrix", "explained", "rows", "coordinates", "good", "boundary", "pruned_boundary")


@dataclass(frozen=True, eq=False)
class InstanceSpace:
    """features: those chosen. `matrix` (2, features) projects them, once scaled, to the plane.

    loss: PILOT's mean squared error. explained: R^2 of each feature, then each algorithm, from the plane.
    rows: the instances that had data; `coordinates` (rows, 2) and `good` (rows, algorithms) follow them.
    boundary, pruned_boundary: closed outlines of where instances could lie.
    footprints, best_footprints: for each algorithm, where it is good and where it is the best.
    """

    features: list[str]
    algorithms: list[str]
    scaling: Scaling
    loss: float
    footprints: dict[str, Footprint]
    best_footprints: dict[str, Footprint]
    matrix: Array
    explained: Array
    rows: Indices
    coordinates: Array
    good: Mask
    boundary: Array
    pruned_boundary: Array

    def project(self, features: Mapping[str, float]) -> Array:
        """The place of a new instance. A feature that it lacks counts as average."""
        return self.matrix @ self.scaling(np.array([features.get(name, np.nan) for name in self.features]))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Numbers and text only, for `numpy.savez`."""
        arrays = {
            name: np.array(getattr(self, name)) for name in ("features", "algorithms", "scaling", "loss")
        }
        arrays |= {name: getattr(self, name) for name in _ARRAYS}
        both = [*self.footprints.values(), *self.best_footprints.values()]
        arrays["outlines"] = np.vstack([footprint.outline for footprint in both])
        arrays["footprints"] = np.array([[len(footprint.outline), *footprint[1:]] for footprint in both])
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> InstanceSpace:
        algorithms, table = arrays["algorithms"].tolist(), arrays["footprints"]
        outlines = np.split(arrays["outlines"], table[:-1, 0].cumsum().astype(int))
        both = [Footprint(outline, *row[1:]) for outline, row in zip(outlines, table.tolist(), strict=True)]
        return cls(
            arrays["features"].tolist(),
            algorithms,
            Scaling(*arrays["scaling"]),
            float(arrays["loss"]),
            dict(zip(algorithms, both[: len(algorithms)], strict=True)),
            dict(zip(algorithms, both[len(algorithms) :], strict=True)),
            **{name: arrays[name] for name in _ARRAYS},
        )


def analyse(
    X: Array, Y: Array, features: Sequence[str], algorithms: Sequence[str], goal: Goal, count: int = 6
) -> InstanceSpace:
    """The plane of `count` features, from X (instances, features) and performances Y (instances, algorithms).

    A value that is not finite counts as missing, and a missing performance is never good.
    """
    if not 2 <= count <= MOST_FEATURES:
        raise AdvisorError(f"The plane is made from 2 to {MOST_FEATURES} features, not {count}.")
    X, Y = (np.where(np.isfinite(values), values, np.nan) for values in (X, Y))
    rows = np.flatnonzero(~np.isnan(X).all(axis=1) & ~np.isnan(Y).all(axis=1))
    if len(rows) < LEAST_INSTANCES:
        raise AdvisorError(f"The analysis needs {LEAST_INSTANCES} instances with data, and has {len(rows)}.")
    X, Y = X[rows], Y[rows]
    good, costs = goal.good(Y), goal.costs(Y)
    if not good.any():
        raise AdvisorError(f"No performance is good, which means {goal}; choose another epsilon.")

    columns = np.flatnonzero(np.isnan(X).mean(axis=0) < MOST_MISSING)
    scaling = Scaling.of_features(X[:, columns])
    scaled = scaling(X[:, columns])
    _require_plane(scaled)
    # An algorithm that is never good has no say in the plane.
    useful = good.any(axis=0)
    performance = Scaling.of_performance(costs[:, useful])(costs[:, useful])
    varying = np.flatnonzero(scaling.deviation)
    chosen = varying[sift(scaled[:, varying], performance, good[:, useful], count)]
    projection = pilot(scaled[:, chosen], performance)
    coordinates = scaled[:, chosen] @ projection.matrix.T
    _require_plane(coordinates)
    explained = np.zeros(len(chosen) + len(algorithms))
    explained[np.concatenate([np.ones(len(chosen), dtype=bool), useful])] = projection.explained

    best = (costs == np.nanmin(costs, axis=1, keepdims=True)) & (good | (not goal.relative))
    shares = best / np.maximum(best.sum(axis=1, keepdims=True), 1)
    mesh = Mesh(coordinates)
    return InstanceSpace(
        [features[column] for column in columns[chosen]],
        list(algorithms),
        scaling.take(chosen),
        projection.loss,
        dict(zip(algorithms, map(mesh.footprint, good.T), strict=True)),
        dict(zip(algorithms, map(mesh.footprint, shares.T), strict=True)),
        projection.matrix,
        explained,
        rows,
        coordinates,
        good,
        *boundaries(scaled[:, chosen], projection.matrix),
    )


def _require_plane(Z: Array) -> None:
    if Z.shape[1] < 2 or np.linalg.matrix_rank(Z, rtol=1e-6) < 2:
        raise AdvisorError("The analysis needs 2 features that vary independently and are rarely missing.")
