"""Objective reduction: a guard that merges objectives during a run, and a rule for tables of results."""

from advisor.reduction.guard import Guarded

__all__ = ["Guarded"]
