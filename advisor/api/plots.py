"""Plotly figures of fronts."""

from collections.abc import Sequence
from html import escape
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go
lazy import pandas as pd

from advisor.core.errors import AdvisorError, did_you_mean
from advisor.core.indicators import hypervolume
from advisor.core.points import Indices, nondominated
lazy from advisor.api.history import History
lazy from advisor.api.result import Result
lazy from advisor.core.problem import Problem

BLUE, ORANGE, GREY, RED = "#2f6fde", "#f08c00", "#9aa3ad", "#d9776f"
MOST_DRAWN = 1500  # points of a front
MARGIN = 0.12  # around a front, as a share of its extent
MOST_HOVERED = 14  # columns


def text(name: object) -> str:
    """A user's name or label, which plotly would otherwise read as markup, a template or TeX."""
    return escape(str(name), quote=False).replace("%", "&#37;").replace("$", "&#36;")


def blank(height: int = 500) -> go.Figure:
    legend = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "itemsizing": "constant"}
    margin = {"t": 50, "l": 70, "r": 40, "b": 60}
    return go.Figure(
        layout={"template": "plotly_white", "legend": legend, "margin": margin, "height": height}
    )


def front_plot(
    history: History,
    columns: Sequence[str] | None,
    shown: Indices,
    marked: int | None,
    parallel: bool | None,
) -> go.Figure:
    """`shown` are the rows of the front that meet the user's limits."""
    names, known = list(columns or history.problem.objectives), history.values(shown[:0])
    for name in names:
        if name not in known:
            raise AdvisorError(f"There is no column {name!r} to plot{did_you_mean(name, known)}.")
    titles = [_title(history.problem, name) for name in names]
    if len(shown) and (len(names) > 3 if parallel is None else parallel):
        return _parallel(history.table(_thinned(shown))[names], titles)
    figure, names, points = blank(), names[:3], history.points
    if not len(history.front):
        figure.update_layout(title={"text": "No feasible design was found", "y": 0.98}, margin={"t": 80})
    beaten = points.feasible
    beaten[history.front] = False
    layers: list[tuple[str, Any, dict[str, Any]]] = [
        (
            "infeasible",
            np.flatnonzero(points.valid & ~points.feasible),
            {"color": RED, "size": 5, "opacity": 0.4},
        ),
        ("beaten", np.flatnonzero(beaten), {"color": GREY, "size": 5, "opacity": 0.5}),
        (
            "outside the limits",
            np.setdiff1d(history.front, shown),
            {"color": BLUE, "size": 6, "opacity": 0.25},
        ),
        ("front", shown, {"color": BLUE, "size": 8}),
        (
            "pick",
            np.array([] if marked is None else [marked]),
            {"color": ORANGE, "size": 14, "symbol": "diamond"},
        ),
    ]
    for label, rows, marker in layers:
        if len(rows):
            behind = label in ("infeasible", "beaten") and len(history.front) > 0
            trace = _scatter(history.table(_thinned(rows, 1 + 2 * behind)), names, label, marker)
            figure.add_trace(trace.update(visible="legendonly" if behind and len(names) == 3 else True))
    if len(names) == 3:
        scene = {f"{axis}axis_title": title for axis, title in zip("xyz", titles, strict=False)}
        return figure.update_layout(scene={"aspectmode": "cube", **scene}, margin={"l": 0, "r": 0, "b": 0})
    figure.update_layout(
        xaxis_title=titles[0] if len(names) == 2 else "evaluation", yaxis_title=titles[len(names) - 1]
    )
    if len(names) == 2 and len(history.front) > 1:  # far-off designs would flatten the front
        front = history.values(history.front)
        for axis, name in zip(("xaxis", "yaxis"), names, strict=True):
            if name in history.problem.objectives and (room := MARGIN * np.ptp(front[name])):
                figure.update_layout({axis: {"range": [front[name].min() - room, front[name].max() + room]}})
    return figure


def comparison_plot(results: Sequence[Result]) -> go.Figure:
    """The fronts in their first two objectives, each with its hypervolume as a share of the best one's."""
    problem, fronts = results[0].problem, [result.F * result.problem.signs for result in results]
    if any(result.problem.objectives != problem.objectives for result in results):
        raise AdvisorError("Only results with the same objectives can be compared.")
    together = np.concatenate(fronts)
    if not len(together):
        raise AdvisorError("No run found a feasible design, so there are no fronts to compare.")
    together = together[nondominated(together)]
    volumes = np.array([hypervolume(_thinned(F), together.min(axis=0), together.max(axis=0)) for F in fronts])
    figure, names = blank(), [problem.objectives[0], problem.objectives[min(1, len(problem.objectives) - 1)]]
    for result, volume, colour in zip(results, volumes / volumes.max(), cycle((BLUE, ORANGE, GREY, RED))):
        label = f"{text(result.solver)}, {result.evaluations:,} evaluations: hypervolume {volume:.1%}"
        figure.add_trace(_scatter(_thinned(result.front), names, label, {"color": colour, "size": 7}))
    return figure.update_layout(xaxis_title=_title(problem, names[0]), yaxis_title=_title(problem, names[1]))


def _title(problem: Problem, name: str) -> str:
    if name not in problem.objectives:
        return text(name)
    return f"{text(name)} ({'min' if problem.signs[problem.objectives.index(name)] > 0 else 'max'})"


def _parallel(table: pd.DataFrame, titles: list[str]) -> go.Figure:
    axes = []
    for (_, column), title in zip(table.items(), titles, strict=True):
        axes.append({"label": title, "values": column})
        if column.dtype.kind not in "fi":
            codes, labels = column.map(text).factorize()
            axes[-1] |= {"values": codes, "tickvals": list(range(len(labels))), "ticktext": list(labels)}
    line = {"color": axes[0]["values"], "colorscale": "Viridis"}
    figure = blank().add_parcoords(
        dimensions=axes, line=line, labelangle=-45 * (len(axes) > 8), labelfont_size=13
    )
    return figure.update_layout(margin={"t": 110 if len(axes) > 8 else 70, "l": 80, "r": 80})


def _scatter(table: pd.DataFrame, names: list[str], label: str, marker: dict[str, Any]) -> Any:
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
        customdata=table.index.tolist(),
    )


def _thinned(rows: Any, times: int = 1) -> Any:
    return rows[:: times * len(rows) // MOST_DRAWN + 1]
