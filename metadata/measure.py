"""Measurements for the table, made as advice is used: the same probe, warm start and loop."""

from collections.abc import Mapping
from time import process_time
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from advisor.core.calls import describe
from advisor.core.indicators import REFERENCE, estimated_volume, hypervolume
from advisor.core.points import Array, Points, nondominated
from advisor.core.problem import Problem
from advisor.core.solver import SolverFactory
from advisor.metadata.catalogue import Case
from advisor.metadata.table import Extent
from advisor.reduction.grouping import Grouping
from advisor.run.course import Course
from advisor.run.plan import Plan
from advisor.run.segments import Segment
from advisor.run.workers import Workers
from advisor.selection.sizes import size_features

PILOTS = ("ccmo-de", "nsga2", "pps")
MERGING_PILOTS = ("nsga3", "ctaea")
EXACT_OBJECTIVES = 3
RAYS, MOST_SCORED = 1024, 4000


def reference(case: Case, budget: int) -> Extent:
    """The extent of the best front that a few solvers find together, by which all runs are scored."""
    problem = case.load()[0]
    for solver in MERGING_PILOTS:
        if merged := _merged_extent(problem, budget, solver):
            return merged
    runs = [_run(problem, budget, 0, [], Plan(solver)) for solver in PILOTS]
    if not any(run.feasible.any() for run in runs):
        runs.append(_run(problem, min(budget, 300), 0, [], Plan("surrogate")))
    fronts = [run.F[run.front()] for run in runs]
    F = np.concatenate(fronts if any(map(len, fronts)) else [run.F[run.valid] for run in runs])
    F = F[nondominated(F)]
    ideal, nadir = F.min(axis=0), _nadir(F)
    spread = np.concatenate([run.F[run.valid] for run in runs]).std(axis=0)
    return {"ideal": ideal.tolist(), "nadir": np.maximum(nadir, ideal + 1e-6 * spread).tolist()}


def measure(
    case: Case,
    budget: int,
    seed: int,
    solvers: Mapping[str, SolverFactory],
    extent: Extent,
) -> tuple[dict[str, float], dict[str, Any]]:
    """The probe's features, and for each solver [hypervolume, distance, seconds] or the text of its error."""
    problem = case.load()[0]
    with threadpool_limits(1), Workers(1) as workers, Course(problem, budget, seed=seed) as course:
        features = size_features(problem, budget) | workers.drive(course.probe(), course.ledger)
        probed = course.ledger.export()
        scores: dict[str, Any] = {}
        for name, solver in solvers.items():
            start = process_time()
            try:
                points = _run(problem, budget, seed, probed, Plan(solver, reduce=True))
            except Exception as error:
                scores[name] = describe(error)
            else:
                seconds = round(process_time() - start, 2)
                scores[name] = [*score(points, extent), seconds]
    return {name: float(f"{value:.4g}") for name, value in features.items()}, scores


def score(points: Points, extent: Extent) -> tuple[float, float | None]:
    """The front's hypervolume, and its distance from the ideal point, which still tells where that is 0."""
    F, ideal, nadir = points.F[points.front()], np.array(extent["ideal"]), np.array(extent["nadir"])
    if not len(F):
        return 0.0, None
    if "weights" in extent:
        F = F @ extent["weights"]
    Z = (F - ideal) / np.where(nadir > ideal, nadir - ideal, 1.0) / REFERENCE
    inside = Z[(Z < 1).all(axis=1)]
    if F.shape[1] <= EXACT_OBJECTIVES or not len(inside):
        volume = hypervolume(F, ideal, nadir)
    else:
        volume = estimated_volume(inside[-MOST_SCORED:], RAYS)
    return float(f"{volume:.5g}"), float(f"{Z.max(axis=1).min():.4g}")


def _run(problem: Problem, budget: int, seed: int, past: list[Segment], plan: Plan) -> Points:
    with Workers(1) as workers, Course(problem, budget, seed=seed, past=past) as course:
        workers.drive(course.solve(plan), course.ledger)
        return course.ledger.record.history()


def _merged_extent(problem: Problem, budget: int, solver: str) -> Extent:
    """Where objectives are confirmed as one, they count once: else they alone decide the hypervolume."""
    with Workers(1) as workers, Course(problem, budget, seed=0) as course:
        workers.drive(course.solve(Plan(solver, reduce=True)), course.ledger)
        groups, points = course.groups(), course.ledger.record.history()
        members = points.take(course.population())
    if len(groups) == points.F.shape[1]:
        return {}
    F = members.F[members.feasible]
    weights = Grouping.of(np.array([min(g) for m in range(F.shape[1]) for g in groups if m in g])).means(F)
    F = (F @ weights)[nondominated(F @ weights)]
    return {"ideal": F.min(axis=0).tolist(), "nadir": _nadir(F).tolist(), "weights": weights.tolist()}


def _nadir(F: Array) -> Array:
    """The worst values, without stray points that survive on a hair's gain in one objective."""
    low, high = np.quantile(F, [0.0, 0.9], axis=0)
    Z = (F - low) / np.where(high > low, high - low, 1.0)
    return F[nondominated(Z + 1e-3 * Z.sum(axis=1, keepdims=True))].max(axis=0)
