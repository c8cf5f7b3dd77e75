"""Convergence plots: one panel for each class of problem."""

from pathlib import Path

import numpy as np

from advisor.core.points import Array
from advisor.problems.calibrated import KINDS
from benchmarks.yardstick.cases import Case
from benchmarks.yardstick.peers import PEERS, plan
from benchmarks.yardstick.scoring import Scale

EVALUATIONS = np.unique(np.geomspace(10, 2000, 36).round())
COLOURS = "#999999", "#333333", "#009e73", "#0072b2"
SMALLEST_LOSS = 1e-4


def draw(scales: dict[Case, Scale], ours: dict[int, dict[Case, list[Array]]], path: Path) -> None:
    """`ours` holds the runs at each budget. A line is the median over a class's problems."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 6.6), layout="constrained")
    for kind, axes in zip(KINDS, figure.subplots(2, 3, sharex=True, sharey=True).flat, strict=True):
        cases = [case for case in scales if case.kind == kind]
        lines = [
            (
                peer,
                {case: scales[case].peers[peer] for case in cases},
                max(plan(peer, c)[0] for c in cases),
                colour,
            )
            for peer, colour in zip(PEERS, COLOURS, strict=True)
            if all(peer in scales[case].peers for case in cases)
        ]
        lines += [("advisor", runs, budget, "#d55e00") for budget, runs in ours.items()]
        for name, runs, budget, colour in lines:
            steps = np.append(EVALUATIONS[budget > EVALUATIONS], budget)
            shares = np.median(
                [[scales[case].median(runs[case], step) for step in steps] for case in cases], axis=0
            )
            loss = 100 * np.maximum(1 - shares, SMALLEST_LOSS)
            axes.loglog(steps, loss, "o-", color=colour, label=name, markevery=[-1], markersize=4)
        axes.set_title(f"{kind} ({len(cases)} problems)", fontsize=11)
        axes.grid(alpha=0.25)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
    handles, names = figure.axes[0].get_legend_handles_labels()
    legend = dict(zip(names, handles, strict=True))
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=5, frameon=False)
    figure.supxlabel("evaluations")
    figure.supylabel("hypervolume still missing, % of the best known")
    figure.savefig(path, dpi=110)
