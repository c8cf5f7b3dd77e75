"""How good the advice is on problems that the selector was not fitted to."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from advisor.core.points import Array, Indices
from advisor.selection.evidence import Evidence, Names
from advisor.selection.selector import METHODS, Selector

FOLDS, TREES, RESAMPLES = 10, 60, 2000


def held_out(evidence: Evidence, groups: Names) -> pd.DataFrame:
    """For each row, the shortfall of each way to choose, with its group left out of all fitting.

    `single` is the solver that is best over the training problems at that budget. `oracle` is the
    problem's own best, chosen on its other seeds; a solver that was run only once is judged by that run.
    """
    outcome = np.where(np.isnan(evidence.runs), evidence.shortfall, evidence.runs)
    sums, counts = evidence.totals()
    own = ~np.isnan(evidence.runs) & (counts > 1)
    elsewhere = np.where(
        counts > 0, (sums - np.where(own, evidence.runs, 0)) / (counts - own).clip(1), np.inf
    )
    rows = []
    for fold in _folds(groups):
        training = evidence.take(np.delete(np.arange(len(groups)), fold))
        selector = Selector.fit(training, TREES)
        overall = {budget: _mean_shortfalls(training, budget) for budget in np.unique(evidence.budget)}
        for i in fold:
            allowed = ~np.isnan(outcome[i])
            row = {
                "row": i,
                "family": evidence.family[i],
                "budget": evidence.budget[i],
                "weight": evidence.weight[i],
            }
            row["single"] = outcome[i, np.where(allowed, overall[evidence.budget[i]], np.inf).argmin()]
            row["oracle"] = outcome[i, elsewhere[i].argmin()]
            for selector.method in METHODS:
                verdict = selector.rank(evidence.X[i], evidence.solvers[allowed].tolist())
                chosen = evidence.solvers.tolist().index(verdict.solvers[0])
                row[selector.method] = outcome[i, chosen]
                row[f"{selector.method} good"] = evidence.good[i, chosen]
                row[f"{selector.method} confidence"] = verdict.confidence
                row[f"{selector.method} choice"] = verdict.solvers[0]
            rows.append(row)
    return pd.DataFrame(rows).set_index("row").sort_index()


def better_method(results: pd.DataFrame) -> str:
    return min(METHODS, key=lambda method: results[method] @ results["weight"])


def hit_rates(results: pd.DataFrame, method: str) -> dict[str, float]:
    """For each confidence, how often the choice was good."""
    levels = results.groupby(f"{method} confidence")
    return {
        str(name): float(np.average(part[f"{method} good"], weights=part["weight"])) for name, part in levels
    }


def summary(results: pd.DataFrame, method: str) -> pd.DataFrame:
    """Mean shortfalls by budget, and the gap that `method` closes, with 95% intervals over families."""
    lines, columns = {}, ["single", *METHODS, "oracle"]
    for budget, part in results.groupby("budget"):
        families = part[columns].mul(part["weight"], axis=0).groupby(part["family"]).sum()
        draws = np.random.default_rng(0).integers(len(families), size=(RESAMPLES, len(families)))
        single, chosen, oracle = (
            families[c].to_numpy()[draws].mean(axis=1) for c in ("single", method, "oracle")
        )
        means = families.mean()
        gap = means["single"] - means["oracle"]
        closed = "no clear gap"
        if np.quantile(single - oracle, 0.025) > 0:
            closed = _interval(
                (means["single"] - means[method]) / gap, (single - chosen) / (single - oracle).clip(1e-9), 0
            )
        lines[budget] = {
            "families": len(families),
            **{name: f"{means[name]:.1%}" for name in columns},
            "gain on single": _interval(means["single"] - means[method], single - chosen, 1),
            "gap closed": closed,
        }
    return pd.DataFrame(lines).T.rename_axis("budget")


def _interval(value: float, draws: Array, digits: int) -> str:
    return "{:.{d}%} ({:.{d}%} to {:.{d}%})".format(value, *np.quantile(draws, [0.025, 0.975]), d=digits)


def _folds(groups: Names) -> Iterator[Indices]:
    index = np.unique(groups, return_inverse=True)[1]
    fold = np.random.default_rng(0).permutation(index.max() + 1)[index] % FOLDS
    return (np.flatnonzero(fold == k) for k in np.unique(fold))


def _mean_shortfalls(evidence: Evidence, budget: int) -> Array:
    weight = (evidence.weight * (evidence.budget == budget))[:, None] * ~np.isnan(evidence.shortfall)
    total = weight.sum(axis=0)
    means = (weight * np.nan_to_num(evidence.shortfall)).sum(axis=0) / total.clip(1e-12)
    return np.where(total > 0, means, 2.0) + (total < total.max() / 2)  # a specialist is no single best
