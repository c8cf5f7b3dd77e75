"""Pretraining of the population model behind `ppm-nsga2`."""

import os
from pathlib import Path

lazy import torch

from advisor.core.errors import AdvisorError
from advisor.solvers.ppm import require_torch
lazy from advisor.metadata.pretrain.problems import draw_lesson
lazy from advisor.metadata.pretrain.training import train

STEPS = 12_000


def pretrain(out: str | Path, *, steps: int = STEPS, seed: int = 0, device: str = "cpu") -> Path:
    """Train the model and write its weights to `out`. The defaults made the shipped weights.

    An interrupted call goes on from `out` + ".checkpoint" and ends with the same weights.
    """
    require_torch()
    out = Path(out)
    if steps < 1 or seed < 0:
        raise AdvisorError(f"Pretraining needs at least 1 step and a seed from 0, not {steps} and {seed}.")
    if out.is_dir() or not out.parent.is_dir() or not os.access(out.parent, os.W_OK):
        raise AdvisorError(f"The weights cannot be written to {out}: name a file in a writable folder.")
    try:
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise AdvisorError(f"torch cannot use the device {device!r} here; try 'cpu'.") from error
    train(out, steps, seed, device, draw_lesson)
    return out
