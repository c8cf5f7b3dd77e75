"""The metadata table: a folder with one JSON file for each problem. docs/formats.md describes it."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from advisor.core import limits
from advisor.core.errors import AdvisorError
from advisor.core.files import read_bytes, replacing
from advisor.featurizers import UNINFORMATIVE
from advisor.selection.evidence import Evidence

FORMAT = 1
SHIPPED = Path(__file__).parent / "shipped" / "table"
TELLING = 0.1  # the hypervolume below which runs are also compared by their distance from the front

Extent = dict[str, list[Any]]


@dataclass
class Entry:
    """One problem. `probes` and `runs` are keyed by "budget/seed", and `runs` then by solver."""

    name: str
    family: str
    suite: str
    revision: str
    extent: Extent
    probes: dict[str, dict[str, Any]] = field(default_factory=dict)
    runs: dict[str, dict[str, dict[str, Any]]] = field(default_factory=dict)
    format: int = FORMAT

    @classmethod
    def read(cls, path: Path) -> Entry:
        try:
            content = json.loads(read_bytes(path, limits.TABLE_FILE_BYTES))
            if content["format"] > FORMAT:
                raise AdvisorError(f"{path} has format {content['format']}, which needs a newer advisor.")
            return cls(**content)
        except (ValueError, KeyError, TypeError) as error:
            raise AdvisorError(f"{path} is not part of a metadata table: {error!r}.") from None

    def write(self, folder: Path) -> None:
        with replacing(folder / f"{self.name}.json") as draft:
            draft.write_text(json.dumps(asdict(self), separators=(",", ":")).replace("},", "},\n") + "\n")

    def shortfalls(self, budget: int) -> dict[int, dict[str, float]]:
        """By seed and solver, how far each run fell short of the solver that is best on average.

        Empty where no run found a feasible design. A run that raised falls short by all.
        """
        seeds = {seed: self.runs[f"{budget}/{seed}"] for b, seed in self.measured() if b == budget}
        scores: dict[str, dict[int, Any]] = {}
        for seed, runs in seeds.items():
            for solver, run in runs.items():
                volume, distance, _ = run.get("score", (0.0, None, 0))
                scores.setdefault(solver, {})[seed] = np.array(
                    [volume, 0 if distance is None else 1 / max(distance, 0.1)]
                )
        best = np.max(
            [np.mean(list(runs.values()), axis=0) for runs in scores.values()] or [np.zeros(2)], axis=0
        )
        if not best[1]:
            return {}
        share = min(best[0] / TELLING, 1.0) if len(self.extent["ideal"]) <= 3 else float(best[0] > 0)
        weights = np.array([share / (best[0] or 1.0), (1 - share) / best[1]])
        return {seed: {s: float(1 - scores[s][seed] @ weights) for s in runs} for seed, runs in seeds.items()}

    def measured(self) -> list[tuple[int, int]]:
        return sorted((int(budget), int(seed)) for budget, seed in (key.split("/") for key in self.runs))


def entries(folder: Path) -> Iterator[Entry]:
    return map(Entry.read, sorted(folder.glob("[!.]*.json")))


def read_evidence(folders: list[Path]) -> Evidence:
    """One row for each problem, budget and seed. A later folder adds its runs to an earlier one's."""
    merged: dict[str, Entry] = {}
    for entry in (entry for folder in folders for entry in entries(folder)):
        earlier = merged.setdefault(entry.name, entry)
        if (earlier.revision, earlier.extent) != (entry.revision, entry.extent):
            merged[entry.name] = entry
        elif earlier is not entry:
            earlier.probes |= entry.probes
            earlier.runs |= {key: earlier.runs.get(key, {}) | runs for key, runs in entry.runs.items()}
    rows = [
        (entry, budget, entry.probes[f"{budget}/{seed}"]["features"], shortfalls)
        for entry in merged.values()
        for budget in sorted({budget for budget, _ in entry.measured()})
        for seed, shortfalls in entry.shortfalls(budget).items()
    ]
    if not rows:
        raise AdvisorError(
            f"There are no measured runs in {folders[-1]}; make them with advisor metadata build."
        )
    features = sorted({name for row in rows for name in row[2]} - UNINFORMATIVE)
    solvers = sorted({name for row in rows for name in row[3]})
    return Evidence(
        features=np.array(features),
        solvers=np.array(solvers),
        X=np.array([[row[2].get(name, np.nan) for name in features] for row in rows]),
        runs=np.array([[row[3].get(name, np.nan) for name in solvers] for row in rows]),
        problem=np.array([row[0].name for row in rows]),
        family=np.array([row[0].family for row in rows]),
        suite=np.array([row[0].suite for row in rows]),
        budget=np.array([row[1] for row in rows]),
    )
