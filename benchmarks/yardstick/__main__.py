"""Prints the yardstick's tables. See docs/benchmarks.md."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from advisor.problems.calibrated import KINDS, MANY, SIMULATOR, SMOOTH, TIGHT
from benchmarks.yardstick.cases import PARTS, Case
from benchmarks.yardstick.plot import draw
from benchmarks.yardstick.runs import Runs
from benchmarks.yardstick.scoring import Scale

BUDGETS = 50, 100, 500
LARGE = 20_000
BATCH = 8


class Report:
    def __init__(self, cases: list[Case], runs: Runs, seeds: int, budgets: list[int]) -> None:
        self.cases, self.runs, self.seeds, self.budgets = cases, runs, seeds, budgets
        self.ours = {
            budget: {case: [runs.of(case, budget, seed).advances for seed in range(seeds)] for case in cases}
            for budget in budgets
        }
        self.scales = {
            case: Scale(case, [run for b in budgets for run in self.ours[b][case]]) for case in cases
        }
        self.share = {
            (case, b): self.scales[case].median(self.ours[b][case]) for case in cases for b in budgets
        }

    def of_kind(self, *kinds: str) -> list[Case]:
        return [case for case in self.cases if case.kind in kinds]

    def matches(self, case: Case, budget: int, theirs: int, family: str = "") -> bool:
        scale = self.scales[case]
        return scale.matches(self.share[case, budget], budget, scale.best_peer(theirs, family))

    def tally(self, cases: list[Case], budget: int, theirs: int, family: str = "") -> str:
        return f"{sum(self.matches(case, budget, theirs, family) for case in cases)} of {len(cases)}"

    def problems(self) -> None:
        """Shares of the best known hypervolume, ours before the best peer's with twice the budget."""
        rows = [
            ["problem", "class", "variables", *(f"{b} / {2 * b:,}" for b in self.budgets), "NSGA-II, 1,000"]
        ]
        for case, scale in self.scales.items():
            cells = [
                f"{100 * self.share[case, b]:.1f} / {100 * scale.best_peer(2 * b):.1f}" for b in self.budgets
            ]
            cells = [
                c if self.matches(case, b, 2 * b) else f"**{c}**"
                for c, b in zip(cells, self.budgets, strict=True)
            ]
            evolved = f"{100 * scale.best_peer(1000, 'NSGA'):.1f}"
            rows.append([case.name, case.kind, str(len(case.benchmark.lower)), *cells, evolved])
        table(rows)

    def classes(self) -> None:
        groups = {kind: self.of_kind(kind) for kind in KINDS} | {"all": self.cases}
        rows = [
            [name, *(self.tally(cases, b, 2 * b) for b in self.budgets)] for name, cases in groups.items()
        ]
        table([["matches the best peer with twice the budget", *map(str, self.budgets)], *rows])

    def claims(self) -> None:
        smooth, small, simulators = (
            self.of_kind(SMOOTH),
            self.of_kind(SMOOTH, TIGHT, MANY),
            self.of_kind(SIMULATOR),
        )
        if 50 in self.budgets:
            print("smooth, 50 match NSGA-II's 1,000:", self.tally(smooth, 50, 1000, "NSGA"))
        if 100 in self.budgets:
            print(f"smooth, median share at 100: {np.median([self.share[case, 100] for case in smooth]):.2%}")
            print(
                "smooth, tight and many objectives, 100 match NSGA-II's 1,000:",
                self.tally(small, 100, 1000, "NSGA"),
            )
        if 500 in self.budgets:
            print("simulator, 500 match the best peer's 2,000:", self.tally(simulators, 500, 2000))
            for case in self.cases:
                if (size := len(case.benchmark.lower)) >= 9:
                    seconds = np.median([self.runs.of(case, 500, seed).seconds for seed in range(self.seeds)])
                    print(
                        f"CPU for an evaluation at 500, {case.name}, {size} variables: {2 * seconds:.1f} ms"
                    )

    def batches(self) -> None:
        for budget in self.budgets[:2]:
            ratios = [
                np.median([self._batched(case, budget, seed) for seed in range(self.seeds)]) / budget
                for case in self.cases
            ]
            within = f"at most 1.3 on {sum(ratio <= 1.3 for ratio in ratios)} of {len(ratios)}"
            print(f"batches of {BATCH} against {budget} singly: {np.median(ratios):.2f} times; {within}")

    def _batched(self, case: Case, budget: int, seed: int) -> float:
        """The evaluations that batches need, in whole batches."""
        run = self.runs.of(case, round(1.6 * budget), seed, BATCH).advances
        return BATCH * np.ceil(self.scales[case].evaluations_to(run, self.share[case, budget]) / BATCH)

    def large(self) -> None:
        rows = [["problem", f"surrogate, {LARGE:,}", f"nsga2, {LARGE:,}"]]
        for case in self.cases:
            both = [self.runs.of(case, LARGE, 0, solver=name).advances for name in ("surrogate", "nsga2")]
            scale = Scale(case, both)
            rows.append([case.name, *(f"{100 * scale.share(run):.2f}" for run in both)])
        table(rows)


def table(rows: list[list[str]]) -> None:
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("|", " | ".join(row), "|")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS, default="held-out")
    parser.add_argument("--advice", action="store_true", help="run plain solve(problem, budget)")
    parser.add_argument("--budgets", type=int, nargs="+", default=BUDGETS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--batches", action="store_true", help=f"also measure batches of {BATCH}")
    parser.add_argument("--large", action="store_true", help=f"also compare with nsga2 at {LARGE:,}")
    parser.add_argument("--plot", type=Path, help="where to save the convergence plots")
    parser.add_argument("--runs", type=Path, help="keep the runs in this folder, and reuse those in it")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs = Runs(given.runs or Path(scratch), given.advice)
        report = Report(PARTS[given.part], runs, given.seeds, list(given.budgets))
        report.problems()
        report.classes()
        report.claims()
        if given.plot:
            draw(report.scales, report.ours, given.plot)
        if given.batches:
            report.batches()
        if given.large:
            report.large()


if __name__ == "__main__":
    main()
