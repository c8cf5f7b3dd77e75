"""Footprints: the regions of the plane in which an algorithm is good, or best.

The original TRACE clusters each algorithm's good instances and wraps them in hulls, which small changes
can make vanish. Here all footprints are cut from one triangulation of all instances, so none exceeds the
whole, and the regions of two best algorithms never overlap.
"""

from typing import Any, NamedTuple

import numpy as np
lazy import shapely
lazy from scipy.spatial import Delaunay, KDTree

from advisor.core.points import Array

PURITY = 0.55
LEAST_INSTANCES = 5  # in a region
LEAST_AREA = 0.002  # of a region, as a share of the whole
LONGEST_EDGE = 0.25  # of the instances' extent; a longer one spans space about which nothing is known


class Footprint(NamedTuple):
    """outline: closed rings (points, 2), each followed by a row of NaN; holes run the other way round.

    area and density (instances per area) are relative to the region of all instances.
    purity: the share of the instances inside that are good.
    """

    outline: Array
    area: float
    density: float
    purity: float


class Mesh:
    """Triangles between neighbouring instances, with the coordinates Z."""

    def __init__(self, Z: Array) -> None:
        self._points = shapely.points(Z)
        even = (Z - Z.mean(axis=0)) / Z.std(axis=0)
        corners = Delaunay(even).simplices
        edges = np.linalg.norm(even[corners] - even[np.roll(corners, 1, axis=1)], axis=2).max(axis=1)
        longest = max(LONGEST_EDGE * np.ptp(even, axis=0).mean(), 2 * np.median(edges))
        self._corners = corners[edges <= longest]
        self._triangles = shapely.polygons(Z[self._corners])

        # Instances at one spot all count, in whatever order they come.
        tree = KDTree(even)
        reach = tree.query(even, [max(LEAST_INSTANCES, round(len(Z) ** 0.5 / 2))])[0][:, 0]
        self._near = tree.query_ball_point(even, reach + 1e-9)
        self._whole = shapely.coverage_union_all(self._triangles)
        self._density = self._inside(self._whole).sum() / self._whole.area

    def footprint(self, good: Array) -> Footprint:
        """The region in which most neighbours are good. `good` is 1 or 0, or a share where there is a tie."""
        local = np.array([good[near].mean() for near in self._near])
        region = shapely.union_all(self._triangles[local[self._corners].mean(axis=1) >= PURITY])
        parts = [
            part
            for part in shapely.get_parts(region)
            if part.area >= LEAST_AREA * self._whole.area
            and (inside := self._inside(part)).sum() >= LEAST_INSTANCES
            and good[inside].mean() >= PURITY
        ]
        if not parts:
            return Footprint(np.zeros((0, 2)), 0.0, 0.0, 0.0)
        region = shapely.multipolygons(shapely.orient_polygons(parts))
        inside = self._inside(region)
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(region))]
        return Footprint(
            np.vstack([part for ring in rings for part in (ring, np.full((1, 2), np.nan))]),
            region.area / self._whole.area,
            float(inside.sum() / region.area / self._density),
            float(good[inside].mean()),
        )

    def _inside(self, region: Any) -> np.ndarray:
        shapely.prepare(region)
        return shapely.intersects(region, self._points)
