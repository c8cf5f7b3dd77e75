"""A trained selector with its instance spaces, stored as plain arrays. docs/formats.md describes the file."""

import io
import json
import zipfile
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from advisor.core import limits
from advisor.core.errors import AdvisorError
from advisor.core.files import read_bytes, replacing
from advisor.selection.evidence import Evidence
from advisor.selection.learners import Forest, Machines
from advisor.selection.selector import Selector
lazy from advisor.selection.instance_space import InstanceSpace

FORMAT = 1


@dataclass(eq=False)
class Model:
    """`planes` holds the arrays of one instance space for each budget, under "budget/name"."""

    selector: Selector
    planes: dict[str, Any]

    @cached_property
    def budgets(self) -> list[int]:
        """Those that have an instance space."""
        return sorted({int(name.split("/")[0]) for name in self.planes})

    def plane(self, budget: int) -> tuple[int, InstanceSpace, Evidence]:
        """The instance space at the nearest budget, and the evidence of its points."""
        if not self.budgets:
            raise AdvisorError("This model was trained on too few problems for an instance space.")
        nearest = min(self.budgets, key=lambda known: abs(np.log(known / max(budget, 1))))
        space = InstanceSpace.from_arrays(_under(self.planes, str(nearest)))
        return nearest, space, self.selector.evidence.at(nearest).take(space.rows)

    def save(self, path: Path) -> None:
        selector = self.selector
        parts = {
            "evidence": {f.name: getattr(selector.evidence, f.name) for f in fields(Evidence)},
            "forest": selector.forest._asdict(),
            "machines": selector.machines._asdict(),
            "planes": self.planes,
        }
        arrays: dict[str, Any] = {
            f"{part}/{name}": a for part, named in parts.items() for name, a in named.items()
        }
        header = json.dumps({"format": FORMAT, "method": selector.method, "validation": selector.validation})
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, header=np.array(header), **arrays)

    @classmethod
    def load(cls, path: Path) -> Model:
        try:
            with np.load(io.BytesIO(read_bytes(path, limits.TABLE_FILE_BYTES)), allow_pickle=False) as file:
                arrays = dict(file)
            header = json.loads(arrays["header"].item())
            if header["format"] > FORMAT:
                raise AdvisorError(f"{path.name} has format {header['format']}, which needs a newer advisor.")
            evidence = Evidence(**_under(arrays, "evidence"))
            forest, machines = Forest(**_under(arrays, "forest")), Machines(**_under(arrays, "machines"))
            return cls(
                Selector(evidence, forest, machines, header["method"], header["validation"]),
                _under(arrays, "planes"),
            )
        except ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile:
            raise AdvisorError(f"{path.name} is not a model from advisor metadata train.") from None


def _under(arrays: dict[str, Any], part: str) -> dict[str, Any]:
    return {
        name.removeprefix(f"{part}/"): array for name, array in arrays.items() if name.startswith(f"{part}/")
    }
