"""From a metadata table to a model, and to a page that reports on it."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from advisor.core.errors import AdvisorError
from advisor.metadata import validation
from advisor.metadata.study import Study
from advisor.selection.evidence import GOOD, Evidence
from advisor.selection.instance_space import Goal
from advisor.selection.model import Model
from advisor.selection.selector import Selector

GOAL = Goal(maximize=False, relative=False, epsilon=GOOD)
LEAST_FAMILIES = 4


def train(evidence: Evidence) -> tuple[Model, pd.DataFrame]:
    """The model uses whichever learner does better on held-out families; the table says how well."""
    if len(set(evidence.family)) < LEAST_FAMILIES:
        raise AdvisorError(f"Training needs at least {LEAST_FAMILIES} different problems.")
    results = validation.held_out(evidence, evidence.family)
    selector = Selector.fit(evidence)
    selector.method = validation.better_method(results)
    selector.validation = validation.hit_rates(results, selector.method)
    planes: dict[str, np.ndarray] = {}
    for budget in np.unique(evidence.budget):
        with suppress(AdvisorError):  # too few problems at this budget for a plane; advice needs none
            planes |= {
                f"{budget}/{name}": a for name, a in study(evidence, budget).analyse(GOAL).to_arrays().items()
            }
    return Model(selector, planes), validation.summary(results, selector.method)


def study(evidence: Evidence, budget: int) -> Study:
    """The problems at one budget, with each solver's shortfall as its performance."""
    if budget not in evidence.budget:
        raise AdvisorError(f"The table has the budgets {np.unique(evidence.budget).tolist()}, not {budget}.")
    part = evidence.at(budget)
    features = pd.DataFrame(part.X, index=part.problem, columns=part.features.tolist())
    performance = pd.DataFrame(part.runs.clip(0), index=part.problem, columns=part.solvers.tolist())
    return Study(features, performance.dropna(axis=1, how="all"), part.suite.tolist())


def report(evidence: Evidence, budget: int, path: Path) -> dict[str, pd.DataFrame]:
    """Write the instance space at `budget` with the selector's validation, and give the latter."""
    instances = study(evidence, budget)
    splits = {"Problems held out": evidence.family, "Whole suites held out": evidence.suite}
    results = {
        title: validation.held_out(evidence, groups)
        for title, groups in splits.items()
        if len(set(groups)) > 1
    }
    method = validation.better_method(next(iter(results.values()))) if results else ""
    tables = {f"{title} ({method})": validation.summary(part, method) for title, part in results.items()}
    instances.report(path, GOAL, tables=tables)
    return tables
