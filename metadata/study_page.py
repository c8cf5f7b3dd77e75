"""An instance space as one HTML page, with its plots as inline SVG and no script."""

from collections.abc import Iterable, Mapping
from html import escape

import numpy as np
import pandas as pd

from advisor.core.points import Array
from advisor.featurizers import MEANINGS
from advisor.featurizers.statistics import ranks
from advisor.selection.instance_space import Goal, InstanceSpace

SIDE, MARGIN = 1000, 25
GOOD, BEST, POOR = "#2166ac", "#e08214", "#b8b8b8"
GOLDEN_ANGLE = 137.5  # hues this far apart stay distinct for any number of suites
LOW_TO_HIGH = ("#fde725", "#5ec962", "#21918c", "#3b528b", "#440154")
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse }
th, td { padding: .2em .8em; text-align: right; border-bottom: 1px solid #ddd }
th:first-child, td:first-child { text-align: left }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(200px, 1fr)); gap: 1em }
figure { margin: 0; overflow-wrap: anywhere } figure.large { max-width: 560px } svg { border: 1px solid #ddd }
path { fill: none; fill-rule: evenodd; stroke-linecap: round; stroke-linejoin: round }
"""


class _Canvas:
    """Draws in a square that just holds the points `extent`."""

    def __init__(self, extent: Array) -> None:
        self._low, self._span = extent.min(axis=0), np.ptp(extent, axis=0)

    def places(self, Z: Array) -> list[str]:
        """As text; empty for a row of NaN."""
        x, y = (MARGIN + (Z - self._low) / self._span * (SIDE - 2 * MARGIN)).T
        return ["" if np.isnan(a) else f"{a:.0f} {SIDE - b:.0f}" for a, b in zip(x, y, strict=True)]

    def dots(self, Z: Array, colour: str, title: str = "", size: int = 16) -> str:
        steps = "".join(f"M{place}h0" for place in dict.fromkeys(self.places(Z)))
        hint = f"<title>{escape(title)}</title>" if title else ""
        return f'<path d="{steps}" stroke="{colour}" stroke-width="{size}">{hint}</path>'

    def region(self, outline: Array, colour: str, opacity: float) -> str:
        rings = ",".join(self.places(outline)).split(",,")
        steps = "".join(f"M{ring.strip(',')}Z" for ring in rings if ring)
        style = f"stroke:{colour};stroke-width:3;fill:{colour};fill-opacity:{opacity}"
        return f'<path d="{steps}" style="{style}"/>'


def page(
    space: InstanceSpace,
    goal: Goal,
    names: list[str],
    sources: np.ndarray,
    values: Array,
    tables: Mapping[str, pd.DataFrame],
) -> str:
    """`names`, `sources` and the chosen features' `values` have a row for each instance in the space."""
    canvas = _Canvas(space.coordinates)
    order = sorted(space.algorithms, key=lambda name: -space.footprints[name].area)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>Instance space</title><style>{STYLE}</style><h1>Instance space</h1>",
        f"<p>{len(names):,} instances and {len(order)} algorithms. A performance is good if it is {goal}.",
        _headline(space, order[0]),
        "<h2>Instances</h2><p>Instances with like features lie close together. The outer line bounds all "
        "combinations of the features' values, an inner one those that strong correlations allow. "
        "Hover over an instance for its name.</p>",
        _instances(space, names, sources),
        f"<h2>Footprints</h2><p>{_key('good', GOOD)} {_key('not good', POOR)}. In the blue region "
        "most instances are good; in the orange one the algorithm is mostly the best.</p>",
        _grid(_footprint(space, name, canvas) for name in order),
        "<p>Area and density are relative to the region of all instances. Purity is the share of the "
        "instances inside that are good, or best. "
        "R² is the share of performance that the plane explains.</p>",
        _table(_footprint_table(space).loc[order]),
        "<h2>Features</h2><p>From the lowest fifth to the highest:",
        *(_key("", colour) for colour in LOW_TO_HIGH),
        "</p>",
        _grid(
            _feature(space, name, column, canvas)
            for name, column in zip(space.features, values.T, strict=True)
        ),
        "<p>The coordinates are these sums of the scaled features.",
        f"The mean squared error is {space.loss:.4f}.</p>",
        _table(_feature_table(space)),
        *(f"<h2>{escape(title)}</h2>{_table(table)}" for title, table in tables.items()),
    ]
    return "\n".join(parts)


def _headline(space: InstanceSpace, widest: str) -> str:
    area = space.footprints[widest].area
    if not area:
        return "No algorithm is good throughout any region.</p>"
    return f"<b>{escape(widest)}</b> has the largest footprint, {area:.0%} of the space.</p>"


def _instances(space: InstanceSpace, names: list[str], sources: np.ndarray) -> str:
    canvas = _Canvas(space.boundary)
    colours = {
        source: f"hsl({(210 + GOLDEN_ANGLE * i) % 360:.0f} 70% {(42, 60, 28)[i // 5 % 3]}%)"
        for i, source in enumerate(np.unique(sources))
    }
    marks = [canvas.region(outline, POOR, 0.1) for outline in (space.boundary, space.pruned_boundary)]
    for place, name, source in zip(space.coordinates, names, sources, strict=True):
        marks.append(canvas.dots(place[None], colours[source], f"{name} ({source})", 9))
    return _figure(marks, " ".join(_key(source, colour) for source, colour in colours.items()), "large")


def _footprint(space: InstanceSpace, name: str, canvas: _Canvas) -> str:
    good = space.good[:, space.algorithms.index(name)]
    marks = [
        canvas.region(space.footprints[name].outline, GOOD, 0.2),
        canvas.region(space.best_footprints[name].outline, BEST, 0.5),
        canvas.dots(space.coordinates[~good], POOR),
        canvas.dots(space.coordinates[good], GOOD),
    ]
    return _figure(marks, f"<b>{escape(name)}</b>: good on {good.mean():.0%}")


def _feature(space: InstanceSpace, name: str, values: Array, canvas: _Canvas) -> str:
    known = np.isfinite(values)
    fifth = ranks(values[known, None])[:, 0] * len(LOW_TO_HIGH) // known.sum()
    marks = [
        canvas.dots(space.coordinates[known][fifth == i], colour) for i, colour in enumerate(LOW_TO_HIGH)
    ]
    return _figure(marks, f"<b>{escape(name)}</b>" + (f": {MEANINGS[name]}" if name in MEANINGS else ""))


def _footprint_table(space: InstanceSpace) -> pd.DataFrame:
    rows = [
        [*space.footprints[name][1:], *space.best_footprints[name][1:], explained]
        for name, explained in zip(space.algorithms, space.explained[len(space.features) :], strict=True)
    ]
    columns = [f"{kind}: {measure}" for kind in ("Good", "Best") for measure in ("area", "density", "purity")]
    return pd.DataFrame(rows, index=space.algorithms, columns=[*columns, "R²"])


def _feature_table(space: InstanceSpace) -> pd.DataFrame:
    columns = {"Across": space.matrix[0], "Up": space.matrix[1], "R²": space.explained[: len(space.features)]}
    return pd.DataFrame(columns, index=space.features)


def _table(table: pd.DataFrame) -> str:
    return table.to_html(border=0, float_format="{:.3f}".format, na_rep="")


def _key(label: str, colour: str) -> str:
    return f'<span style="color:{colour}">●</span>&nbsp;{escape(label)}'


def _figure(marks: list[str], caption: str, kind: str = "") -> str:
    return (
        f'<figure class="{kind}"><svg viewBox="0 0 {SIDE} {SIDE}" role="img">{"".join(marks)}</svg>'
        f"<figcaption>{caption}</figcaption></figure>"
    )


def _grid(figures: Iterable[str]) -> str:
    return f'<div class="grid">{"".join(figures)}</div>'
