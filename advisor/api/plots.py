"""Plotly figures of a front and of a ranking."""

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go

from advisor.core.errors import AdvisorError, did_you_mean

if TYPE_CHECKING:
    import pandas as pd

    from advisor.api.result import Result

BLUE, ORANGE, GREY, RED = "#2f6fde", "#f08c00", "#9aa3ad", "#d9776f"
MOST_DRAWN = 3000  # of each kind of point
MOST_HOVERED = 14  # columns


def text(name: object) -> str:
    """A user's name or label, which plotly would otherwise read as markup, a template or TeX."""
    return escape(str(name), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def front_plot(result: "Result", objectives: Sequence[str] | None) -> go.Figure:
    problem, history = result.problem, result._history
    names = list(objectives or problem.objectives)
    for name in names:
        if name not in result.front.columns:
            raise AdvisorError(
                f"There is no column {name!r} to plot{did_you_mean(name, result.front.columns)}."
            )
    direction = {
        name: "min" if sign > 0 else "max"
        for name, sign in zip(problem.objectives, problem.signs, strict=True)
    }
    titles = [text(name) + (f" ({direction[name]})" if name in direction else "") for name in names]
    figure = go.Figure(layout={"template": "plotly_white", "margin": {"t": 60, "l": 70, "r": 40, "b": 60}})
    figure.update_layout(
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom", "itemsizing": "constant"}
    )
    if not len(history.front):
        figure.update_layout(title={"text": "No feasible design was found", "y": 0.98})
    if len(names) > 3 and len(history.front):
        front = history.table(_thinned(history.front))
        axes = [{"label": title, "values": front[name]} for name, title in zip(names, titles, strict=True)]
        line = {"color": front[names[0]], "colorscale": "Viridis"}
        figure.add_parcoords(dimensions=axes, line=line, labelangle=-45 * (len(names) > 8))
        return figure.update_layout(margin={"t": 110, "l": 80, "r": 80})

    names, titles, points = names[:3], titles[:3], history.points
    layers: list[tuple[str, Any, dict[str, Any]]] = [
        (
            "infeasible",
            np.flatnonzero(points.valid & ~points.feasible),
            {"color": RED, "size": 5, "opacity": 0.4},
        ),
        (
            "beaten",
            np.setdiff1d(np.flatnonzero(points.feasible), history.front),
            {"color": GREY, "size": 5, "opacity": 0.5},
        ),
        ("front", history.front, {"color": BLUE, "size": 7}),
    ]
    if len(history.front):
        layers.append(
            (
                "balanced pick",
                np.array([result.pick().name]),
                {"color": ORANGE, "size": 13, "symbol": "diamond"},
            )
        )
    for label, rows, marker in layers:
        if len(rows):
            trace = _scatter(history.table(_thinned(rows)), names, label, marker)
            hidden = len(names) == 3 and len(history.front) and label in ("infeasible", "beaten")
            figure.add_trace(trace.update(visible="legendonly" if hidden else True))
    if len(names) == 3:
        scene = {f"{axis}axis_title": title for axis, title in zip("xyz", titles, strict=True)}
        return figure.update_layout(
            scene={"aspectmode": "cube", **scene}, margin={"l": 0, "r": 0, "b": 0}, height=560
        )
    figure.update_layout(xaxis_title=titles[0] if len(names) == 2 else "evaluation", yaxis_title=titles[-1])
    if len(names) == 2 and len(history.front) > 1:  # far-off designs would flatten the front
        for axis, name in zip(("xaxis", "yaxis"), names, strict=True):
            if name in direction and (extent := np.ptp(values := result.front[name].to_numpy())):
                figure.update_layout(
                    {axis: {"range": [values.min() - 0.12 * extent, values.max() + 0.12 * extent]}}
                )
    return figure


def _scatter(table: "pd.DataFrame", names: list[str], label: str, marker: dict[str, Any]) -> Any:
    shown = list(dict.fromkeys([*names, *table.columns]))[:MOST_HOVERED]
    cells = [
        [f"{text(n)}: {f'{v:.5g}' if isinstance(v, float) else text(v)}" for v in table[n]] for n in shown
    ]
    hover = [f"row {row}<br>" + "<br>".join(lines) for row, *lines in zip(table.index, *cells, strict=True)]
    columns = [table[name].map(text) if table[name].dtype.kind == "O" else table[name] for name in names]
    axes = dict(zip("xyz", [table.index, *columns] if len(names) == 1 else columns, strict=False))
    kind = go.Scatter3d if len(names) == 3 else go.Scatter
    marker = marker | {"size": marker["size"] * (0.55 if len(names) == 3 else 1)}
    return kind(
        **axes,
        mode="markers",
        name=label,
        marker=marker,
        hovertext=hover,
        hoverinfo="text",
        customdata=table.index,
    )


def _thinned(rows: Any) -> Any:
    return rows[:: len(rows) // MOST_DRAWN + 1]
