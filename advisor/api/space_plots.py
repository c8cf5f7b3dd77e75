"""Plotly figures of advice: the ranking, the instance space and the landscapes."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
from plotly.colors import qualitative
from plotly.subplots import make_subplots
lazy import pandas as pd

from advisor.api.plots import BLUE, GREY, ORANGE, RED, blank, text
from advisor.core.errors import AdvisorError
from advisor.core.points import Array, Points
from advisor.featurizers.landscape import fronts, normalised
lazy from advisor.selection.instance_space import InstanceSpace

RANKED, MOST_DRAWN = 8, 300


def ranking_plot(ranking: pd.DataFrame) -> go.Figure:
    top = ranking.head(RANKED)
    figure = blank(height=120 + 30 * len(top)).add_bar(
        x=top["shortfall"],
        y=top["solver"].map(text),
        orientation="h",
        marker_color=[BLUE] + [GREY] * (len(top) - 1),
        error_x={
            "array": top["uncertainty"],
            "arrayminus": np.minimum(top["uncertainty"], top["shortfall"]),
            "color": GREY,
        },
        hovertemplate="%{y}: %{x:.1%}<extra></extra>",
    )
    axis = {"title": "expected shortfall from the best solver (less is better)", "tickformat": ".1~%"}
    return figure.update_layout(xaxis=axis, yaxis={"autorange": "reversed"}, margin={"t": 20})


def space_plot(
    space: InstanceSpace, names: Sequence[str], solver: str, own: Array | None = None
) -> go.Figure:
    """Known problems, by whether `solver` is good on them, and its footprint."""
    figure = _plane(space)
    if solver in space.algorithms:
        x, y = space.footprints[solver].outline.T
        style = {
            "fill": "toself",
            "fillcolor": "rgba(47, 111, 222, 0.16)",
            "line_width": 0,
            "hoverinfo": "skip",
        }
        figure.add_scatter(x=x, y=y, mode="lines", name=f"footprint of {text(solver)}", **style)
    good = (
        space.good[:, space.algorithms.index(solver)]
        if solver in space.algorithms
        else np.zeros(len(names), bool)
    )
    for rows, label, colour in ((~good, "not good", GREY), (good, "good", BLUE)):
        _add_points(figure, space, names, rows, label, {"color": colour})
    if own is not None:
        marker = {"color": ORANGE, "size": 18, "symbol": "star"}
        figure.add_scatter(
            x=own[:1], y=own[1:], mode="markers", name="your problem", marker=marker, hoverinfo="name"
        )
    return figure


def coloured_space_plot(
    space: InstanceSpace, names: Sequence[str], values: Array | Sequence[str]
) -> go.Figure:
    """Known problems by a feature's value, or by a label such as their suite."""
    figure, column = _plane(space), np.asarray(values)
    if column.dtype.kind == "f":
        marker = {"color": column[np.isfinite(column)], "colorscale": "Viridis", "showscale": True}
        _add_points(figure, space, names, np.isfinite(column), "", marker)
        return figure.update_layout(showlegend=False)
    for label, colour in zip(np.unique(column), qualitative.Dark24 * len(column), strict=False):
        _add_points(figure, space, names, column == label, text(label), {"color": colour})
    return figure


def _plane(space: InstanceSpace) -> go.Figure:
    axes = {
        f"{axis}axis": {"title": f"z{i}", "zeroline": False, "showgrid": False}
        for i, axis in enumerate("xy", 1)
    }
    return blank(height=440).update_layout(axes)


def _add_points(
    figure: go.Figure,
    space: InstanceSpace,
    names: Sequence[str],
    rows: np.ndarray,
    label: str,
    marker: Mapping[str, object],
) -> None:
    x, y = space.coordinates[rows].T
    hover = [text(name) for name in np.array(names)[rows]]
    figure.add_scatter(
        x=x, y=y, mode="markers", name=label, marker={"size": 7, **marker}, hovertext=hover, hoverinfo="text"
    )


def landscape_plot(samples: Mapping[str, Points]) -> go.Figure:
    """For each named sample, a row with its objective, violation and combined landscapes, free of units."""
    if not next(iter(samples.values())).valid.sum() > 2:
        raise AdvisorError("The probe has too few results for a picture of the landscape.")
    titles = ["objectives", "violation", "objectives and violation"]
    figure = make_subplots(
        len(samples),
        3,
        figure=blank(height=70 + 230 * len(samples)),
        column_titles=titles,
        row_titles=[text(name) for name in samples],
        horizontal_spacing=0.09,
    )
    axes = (
        ("first objective", "last objective"),
        ("distance from the best design", "violation"),
        ("fronts behind", "violation"),
    )
    for row, points in enumerate(samples.values(), 1):
        landscape = normalised(points.take(np.flatnonzero(points.valid)[:MOST_DRAWN]))
        X, F, violation = landscape
        distance = np.linalg.norm(X - X[landscape.constrained_fronts().argmin()], axis=1)
        panels = (F[:, 0], F[:, -1]), (distance, violation), (fronts(F) - 1, violation)
        for column, ((x, y), (across, up)) in enumerate(zip(panels, axes, strict=True), 1):
            for rows, label, colour in (
                (violation > 0, "infeasible", RED),
                (violation == 0, "feasible", BLUE),
            ):
                style = {"marker_color": colour, "legendgroup": label, "showlegend": False}
                figure.add_scatter(
                    x=x[rows], y=y[rows], mode="markers", name=label, row=row, col=column, **style
                )
            figure.update_xaxes(title=across if row == len(samples) else None, row=row, col=column)
            figure.update_yaxes(title=up, range=None if y.any() else [-0.05, 1], row=row, col=column)
    for label, colour in (("feasible", BLUE), ("infeasible", RED)):
        figure.add_scatter(
            x=[None], y=[None], mode="markers", name=label, marker_color=colour, legendgroup=label
        )
    return figure.update_layout(legend={"y": 1.07}, margin={"t": 80})
