"""Evolution with a pretrained population model as its variation operator (Hong et al., Algorithm 1).

Any solver that breeds from a population can use it:

    class PpmNsga3(Pretrained, Nsga3):
        pass

torch is imported when such a solver is made.
"""

import os
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from advisor.core.errors import AdvisorError
from advisor.core.points import Array, Points
from advisor.core.solver import Scope
from advisor.solvers.blocks import options
from advisor.solvers.blocks.evolution import Evolution
from advisor.solvers.blocks.members import Members
from advisor.solvers.nsga2 import Nsga2
from advisor.solvers.ppm.breeder import GENERATION, SMALLEST_GENERATION, Breeder

if TYPE_CHECKING:
    from advisor.solvers.ppm.model import PopulationModel

WEIGHTS = Path(__file__).with_name("weights.safetensors")
_A_PATH = {"allows": lambda x: x is None or isinstance(x, str | os.PathLike), "expected": "a file's path"}
_A_SWITCH = {"allows": lambda x: isinstance(x, bool), "expected": "True or False"}


def require_torch() -> None:
    if find_spec("torch") is None:
        raise AdvisorError('The pretrained population model needs torch: run `pip install ".[ppm]"`.')


@dataclass
class Pretrained(Evolution):
    """Replaces the breeding step of the solver that follows it among the base classes.

    weights: a file from `advisor metadata pretrain`, in place of the shipped one.
    fine_tune: after each generation, train a copy of the weights on the survivors.
    """

    weights: str | Path | None = field(default=None, metadata=_A_PATH)
    fine_tune: bool = field(default=False, metadata=_A_SWITCH)
    needs: ClassVar[str] = "torch"
    scope: ClassVar[Scope] = Scope(variables=(20, 5000), objectives=(2, 10), budget=(200, 5000))

    def __post_init__(self) -> None:
        options.check(self)
        require_torch()
        from advisor.solvers.ppm.network import Network

        self.breeder = Breeder(self.task, Network(self.load()), self.fine_tune)
        super().__post_init__()

    def load(self) -> PopulationModel:
        from advisor.solvers.ppm.model import load_model

        return load_model(Path(self.weights or WEIGHTS))

    def default_size(self) -> int:
        return GENERATION if self.task.budget >= 500 else SMALLEST_GENERATION

    def breed(self, parents: Members, count: int) -> Array:
        return self.breeder.breed(parents.X, parents.key, count, partial(super().breed, parents))

    def tell(self, points: Points) -> None:
        self.breeder.observe(self.ask(), points)
        super().tell(points)


@dataclass
class PpmNsga2(Pretrained, Nsga2):
    """NSGA-II's selection, with offspring from the pretrained model."""
