"""Which solver to use, and the evidence for it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
lazy import pandas as pd
lazy from plotly.graph_objects import Figure

import advisor.featurizers
import advisor.metadata
from advisor.api.result import Result
from advisor.core.points import Points
from advisor.run.course import Course
from advisor.run.plan import suited
from advisor.selection import sizes
from advisor.selection.evidence import GOOD
from advisor.selection.model import Model
from advisor.solvers import SOLVERS
lazy from advisor.api.findings import failures
lazy from advisor.api.job import Job
lazy from advisor.api.reduce import Reduction, probe_redundancy
lazy from advisor.api.space_plots import landscape_plot, ranking_plot, space_plot
lazy from advisor.metadata.catalogue import sample_of

SHIPPED_MODEL = Path(advisor.metadata.__file__).parent / "shipped" / "selector.npz"
MEANINGS = advisor.featurizers.MEANINGS | sizes.MEANINGS
RUNNERS_UP, REASONS, SIMILAR = 3, 4, 4


def load_model(path: str | Path | None = None) -> Model:
    return _shipped() if path is None else Model.load(Path(path).expanduser())


@lru_cache
def _shipped() -> Model:
    return Model.load(SHIPPED_MODEL)


class Advice:
    """`solve(advice)` goes on from the probe.

    solver: the choice. confidence: "low", "medium" or "high". evaluations: what the probe cost.
    """

    def __init__(self, job: Job, course: Course, measured: dict[str, float], model: Model) -> None:
        ledger = course.ledger
        budget = ledger.budget or ledger.segments[-1].settings["budget"]
        self.problem, self.budget, self.seed, self.model = course.problem, budget, course.seed, model
        ends = [row for row, _ in ledger.bounds[1:]] + [ledger.record.size]
        probed = [
            end for end, s in zip(ends, ledger.segments, strict=False) if s.settings["stage"] == "probe"
        ]
        self.evaluations: int = probed[-1] - ledger.given
        self._points: Points = ledger.record.span(0, probed[-1])
        self._features = sizes.size_features(self.problem, self.budget) | measured
        self._probed, self._remarks = bool(measured), [*course.known.notes, *ledger.keeper.notes]
        allowed = [name for name, solver in SOLVERS.items() if suited(solver, self.problem, self.budget)]
        self._vector = model.selector.vector(self._features)
        self._verdict = model.selector.rank(self._vector, allowed)
        self.solver, self.confidence = self._verdict.solvers[0], self._verdict.confidence
        self._job = replace(job, problem=self.problem, seed=self.seed, past=ledger.export())
        self._job.journal = ledger.keeper.path
        self.probe = Result(course, finished=False)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """The solvers meant for this size, best first.

        shortfall: the share of the best solver's hypervolume that each is expected to miss, with its
        standard error as `uncertainty`. chance: of coming within 2% of the best.
        """
        verdict = self._verdict
        columns = {"solver": verdict.solvers, "shortfall": verdict.shortfall, "uncertainty": verdict.error}
        return pd.DataFrame(columns | {"chance": verdict.chance})

    @cached_property
    def features(self) -> pd.Series:
        """What was measured; docs/features.md explains each."""
        return pd.Series(self._features, dtype=float)

    @cached_property
    def redundancy(self) -> Reduction:
        """Which objectives seem to say the same. A probe can only suggest it, and drops nothing."""
        return probe_redundancy(self._points, self.problem.objectives)

    @property
    def warnings(self) -> list[str]:
        """The notes that still hold once the problem is solved."""
        if not self._probed and self._points.valid.all():
            return [
                f"A budget of {self.budget:,} is too little for an analysis, so size alone chose the solver."
            ]
        if self._verdict.far:
            return ["No known problem is like this one, so the most robust solver for its size was chosen."]
        return []

    @cached_property
    def notes(self) -> list[str]:
        return [*self.warnings, *self._observations(), *self._remarks]

    def _observations(self) -> Iterator[str]:
        yield from failures(self.probe._history)
        if self._points.valid.any() and not self._points.feasible.any():
            yield "No design of the probe is feasible, so the solver has to find the feasible region first."
        if self._probed and len(self.problem.objectives) > 2 and (dropped := self.redundancy.dropped):
            yield f"Unconfirmed: {', '.join(map(repr, dropped))} may say the same as other objectives."

    @cached_property
    def similar(self) -> list[str]:
        """The known problems that counted most."""
        names, index = np.unique(self.model.selector.evidence.problem, return_inverse=True)
        return names[np.argsort(-np.bincount(index, self._verdict.weights), kind="stable")[:SIMILAR]].tolist()

    @cached_property
    def reasons(self) -> list[str]:
        """Why this solver, in sentences."""
        verdict, selector = self._verdict, self.model.selector
        rest = zip(verdict.solvers[1 : 1 + RUNNERS_UP], verdict.shortfall[1:], strict=False)
        runners = ", ".join(f"{name} by {shortfall:.1%}" for name, shortfall in rest)
        lines = [
            f"On similar problems {self.solver} fell short of the best solver's hypervolume by "
            f"{verdict.shortfall[0]:.1%} on average{'; ' * bool(runners)}{runners}."
        ]
        if (
            self._probed
            and not verdict.far
            and (deciding := selector.deciding(self._vector, verdict, REASONS))
        ):
            phrases = [f"{MEANINGS.get(name, name)} ({_placed(place)})" for name, place in deciding]
            lines.append(f"What counted most, against known problems: {'; '.join(phrases)}.")
        lines.append(f"The most similar known problems are {', '.join(self.similar)}.")
        if (rate := selector.validation.get(self.confidence)) is not None:
            lines.append(
                f"On problems held out from training, advice of {self.confidence} confidence came within "
                f"{GOOD:.0%} of the best solver {rate:.0%} of the time."
            )
        return lines

    def headline(self) -> str:
        return (
            f"Use {self.solver} ({self.confidence} confidence). The probe took {self.evaluations:,} of "
            f"{self.budget:,} evaluations (seed {self.seed}), and the solver starts from them."
        )

    def explain(self) -> str:
        """The choice, the runners-up, what decided it, and how far to trust it."""
        return "\n".join([self.headline(), "", *self.reasons, *self.notes])

    def plot(self, solver: str | None = None) -> Figure:
        """The problem among known ones, with the region where `solver` (by default the choice) is good."""
        _, space, evidence = self.model.plane(self.budget)
        return space_plot(
            space, evidence.problem.tolist(), solver or self.solver, space.project(self._features)
        )

    def plot_ranking(self) -> Figure:
        return ranking_plot(self.ranking)

    def plot_landscapes(self) -> Figure:
        """The probe's three landscapes, above those of the most similar benchmark."""
        known = ((name, sample_of(name, max(self._points.size, 50))) for name in self.similar)
        other = next(({name: points} for name, points in known if points is not None), {})
        return landscape_plot({"your problem": self._points, **other})

    __str__ = explain

    def __repr__(self) -> str:
        return f"<Advice: {self.solver}, {self.confidence} confidence>"


def _placed(place: float) -> str:
    return ("very low", "low", "middling", "high", "very high")[int(np.digitize(place, [0.1, 0.4, 0.6, 0.9]))]
