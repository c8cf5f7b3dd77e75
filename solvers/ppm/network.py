"""The model behind an interface of NumPy arrays, which leaves torch's settings as it found them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from advisor.core.points import Array
from advisor.solvers.ppm.inputs import PER_DRAFT, Inputs
from advisor.solvers.ppm.model import Batch, PopulationModel, surprise

TUNING_RATE = 1e-4
CELLS = 8_000  # drafts times variables in one pass of the decoder, which bounds its memory


@contextmanager
def one_thread() -> Iterator[None]:
    """More threads would not speed up so small a network, and would change its rounding."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


class Network:
    """Call `encode` and then `decode` in each generation."""

    def __init__(self, model: PopulationModel) -> None:
        self.model = model
        self._optimizer: torch.optim.Optimizer | None = None

    def encode(self, inputs: Inputs) -> tuple[Array, Array, Array, Array]:
        """For each variable: a shift, two gains, the error that is left, and the log odds of a position."""
        self._batch = _batch(inputs)
        with one_thread(), torch.no_grad():
            out = self._encoded = self.model.encode(self._batch)
            return (
                _array(out.shift)[0],
                _array(out.gains),
                _array(out.log_spread.exp())[0],
                _array(out.role)[0],
            )

    def decode(self, inputs: Inputs) -> tuple[Array, Array]:
        """For each draft: the nearest optimal design, and its error in each variable."""
        self._batch |= _batch(inputs)
        with one_thread(), torch.no_grad():
            parts = [self.model.decode(self._drafts(rows), self._encoded) for rows in self._chunks()]
            mean, log_spread = (torch.cat(part, dim=1) for part in zip(*parts, strict=True))
            return _array(mean) + 0.5, _array(log_spread.exp())

    def tune(self, targets: Array, weights: Array) -> None:
        """One step of training that draws the last decoded designs towards `targets`."""
        self._optimizer = self._optimizer or torch.optim.Adam(self.model.parameters(), lr=TUNING_RATE)
        lesson = _batch({"targets": targets - 0.5, "weights": weights / targets.size})
        with one_thread(), torch.enable_grad():
            self._optimizer.zero_grad()
            for rows in self._chunks():
                mean, log_spread = self.model.decode(self._drafts(rows), self.model.encode(self._batch))
                loss = surprise(lesson["targets"][:, rows] - mean, log_spread.detach())
                (loss * lesson["weights"]).sum().backward()
            self._optimizer.step()

    def _chunks(self) -> list[slice]:
        _, drafts, _, variables = self._batch["anchors"].shape
        size = max(CELLS // variables, 1)
        return [slice(first, first + size) for first in range(0, drafts, size)]

    def _drafts(self, rows: slice) -> Batch:
        return {name: x[:, rows] if name in PER_DRAFT else x for name, x in self._batch.items()}


def _batch(inputs: Inputs) -> Batch:
    return {name: torch.from_numpy(x.astype(np.float32)[None]) for name, x in inputs.items()}


def _array(x: torch.Tensor) -> Array:
    return x[0].numpy().astype(np.float64)
