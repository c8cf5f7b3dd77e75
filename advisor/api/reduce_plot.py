"""The picture of a `Reduction`."""

import textwrap

import numpy as np
from plotly import graph_objects as go
from plotly.subplots import make_subplots

from advisor.api.plots import text
from advisor.featurizers.statistics import ratio, thinned
from advisor.reduction.table import Analysis

MOST_LINES = 150
MOST_NUMBERED = 12  # objectives whose correlations are written into the cells


def redundancy_figure(analysis: Analysis, labels: list[str], verdict: str) -> go.Figure:
    """Objectives are ordered by group, and the kept ones are bold."""
    group = analysis.partner.copy()
    group[list(analysis.suspects)] = list(analysis.suspects.values())
    order = np.lexsort((group != np.arange(len(group)), group))
    ticks = [text(labels[i]) if analysis.dropped[i] else f"<b>{text(labels[i])}</b>" for i in order]
    figure = make_subplots(
        cols=2,
        horizontal_spacing=0.17,
        subplot_titles=["Rank correlation", "Designs: crossing lines are conflicts"],
    )
    figure.add_heatmap(
        z=analysis.correlation[np.ix_(order, order)],
        x=ticks,
        y=ticks,
        zmin=-1,
        zmax=1,
        colorscale="RdBu",
        colorbar={"x": 0.42, "thickness": 10, "tickvals": [-1, 0, 1], "ticktext": ["conflict", "0", "agree"]},
        texttemplate="%{z:.2f}" if len(order) <= MOST_NUMBERED else None,
        hovertemplate="%{x} and %{y}: %{z:.3f}<extra></extra>",
        row=1,
        col=1,
    )
    if len(analysis.front):
        F = analysis.front[:, order]
        Z = ratio(F - F.min(axis=0), np.ptp(F, axis=0))[thinned(len(F), MOST_LINES)]
        figure.add_scatter(
            x=[*ticks, None] * len(Z),
            y=np.column_stack([Z, np.full(len(Z), np.nan)]).ravel(),
            mode="lines",
            line={"width": 0.7, "color": "rgba(33, 102, 172, 0.45)"},
            hoverinfo="skip",
            row=1,
            col=2,
        )
    every = {"type": "category", "dtick": 1, "tickfont_size": min(12, max(300 // len(order), 7))}
    figure.update_xaxes(**every)
    figure.update_yaxes(**every, autorange="reversed", col=1)
    figure.update_yaxes(tickvals=[0, 1], ticktext=["best", "worst"], autorange="reversed", col=2)
    title = text(textwrap.shorten(verdict, 100, placeholder=" ..."))
    return figure.update_layout(title=title, template="plotly_white", showlegend=False)
