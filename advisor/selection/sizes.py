"""The features that are known before any evaluation."""

from math import log10

from advisor.core.problem import Problem

MEANINGS = {
    "log_budget": "the budget",
    "log_variables": "the number of variables",
    "log_budget_per_variable": "the budget for each variable",
    "objectives": "the number of objectives",
    "constraints": "the number of constraints on outputs",
    "equalities": "the number of equalities on outputs",
    "discrete_share": "the share of variables that are integers or choices",
}


def size_features(problem: Problem, budget: int) -> dict[str, float]:
    space, budget = problem.box.space, max(budget, 1)
    values = (
        *(log10(size) for size in (budget, space.size, budget / space.size)),
        *(len(problem.objectives), len(problem.output_constraints), problem.equalities),
        len(space.discrete) / space.size,
    )
    return dict(zip(MEANINGS, map(float, values), strict=True))
