"""The training loop: the model runs on new lessons and learns where it should have gone."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress, TextColumn
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from advisor.core.errors import AdvisorError
from advisor.metadata.pretrain.problems import Lesson
from advisor.metadata.pretrain.rollouts import rollout
from advisor.solvers.ppm.inputs import Inputs
from advisor.solvers.ppm.model import Batch, PopulationModel, save_model, surprise, untrained
from advisor.solvers.ppm.network import one_thread

BATCH = 32
REPLAY = 4096  # examples kept
ROUND = 8  # steps of training for each rollout
RATE = 4e-3
CHECKPOINT_ROUNDS = 60


class Trainer:
    """All that changes in training. A round's random numbers depend only on the seed and the step."""

    def __init__(self, steps: int, seed: int, device: str) -> None:
        self.steps, self.seed, self.device = steps, seed, device
        self.step = self.examples = 0
        self.model = untrained(seed).to(device)
        self.actor = untrained(seed)  # rollouts are too small to gain from a GPU
        self.replay: Batch = {}
        matrices = [p for p in self.model.parameters() if p.ndim == 2]
        vectors = [p for p in self.model.parameters() if p.ndim != 2]
        self.optimizers = [
            torch.optim.Muon(matrices, weight_decay=0.02, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            torch.optim.Adam(vectors),
        ]

    def round(self, draw: Callable[[np.random.Generator], Lesson]) -> float:
        """Add a rollout to the replay and train; returns the last loss."""
        rng = np.random.default_rng([self.seed, self.step])
        self.actor.load_state_dict(self.model.state_dict())
        for _ in range(1 if self.step else 4):
            self._remember(rollout(self.actor, draw(rng), rng))
        for _ in range(min(ROUND, self.steps - self.step)):
            self.step += 1
            rows = torch.from_numpy(rng.integers(min(self.examples, REPLAY), size=BATCH))
            loss = lesson_loss(self.model, {name: x[rows].to(self.device) for name, x in self.replay.items()})
            self.model.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0, error_if_nonfinite=True)
            rate = RATE * min(self.step / 50, 1.0, 1.5 * (1 - self.step / self.steps) + 0.01)
            for optimizer in self.optimizers:
                optimizer.param_groups[0]["lr"] = rate
                optimizer.step()
        return loss.item()

    def save(self, path: Path) -> None:
        state = {
            "settings": (self.steps, self.seed),
            "progress": (self.step, self.examples),
            "model": self.model.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "replay": self.replay,
        }
        partial = path.with_name(path.name + ".part")
        torch.save(state, partial)
        partial.replace(path)

    def restore(self, path: Path) -> None:
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
            steps, seed = state["settings"]
        except Exception as error:  # torch raises many kinds
            raise AdvisorError(
                f"{path} is not a checkpoint of pretraining; delete it to start anew."
            ) from error
        if (steps, seed) != (self.steps, self.seed):
            raise AdvisorError(f"{path} is from {steps} steps with seed {seed}; use those, or delete it.")
        self.step, self.examples = state["progress"]
        self.model.load_state_dict(state["model"])
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        self.replay = state["replay"]

    def _remember(self, examples: list[Inputs]) -> None:
        rows = (self.examples + torch.arange(len(examples))) % REPLAY
        for name in examples[0]:
            values = torch.from_numpy(np.array([example[name] for example in examples], dtype=np.float32))
            if name not in self.replay:
                self.replay[name] = values.new_zeros((REPLAY, *values.shape[1:]))
            self.replay[name][rows] = values
        self.examples += len(examples)


def lesson_loss(model: PopulationModel, batch: Batch) -> Tensor:
    """How surprising the optimal designs are to encoder and decoder, and the roles to the encoder."""
    encoded = model.encode(batch)
    mean, log_spread = model.decode(batch, encoded)
    correction = encoded.shift + (encoded.gains[:, :, None] * batch["bends"]).sum(dim=1)
    misses = surprise(batch["errors"] - correction, encoded.log_spread).mean(dim=1, keepdim=True)
    misses = misses + surprise(batch["targets"] - mean, log_spread).mean(dim=1, keepdim=True)
    roles = binary_cross_entropy_with_logits(encoded.role, batch["roles"], reduction="none")
    # With many variables a generation can gain little, so that little must count for more.
    misses = (misses - 2 * batch["spread"].log()) * batch["weights"] / batch["pace"][..., None].sqrt()
    return (misses + 0.5 * roles * batch["role_weights"]).sum() / len(misses)


def train(
    out: Path, steps: int, seed: int, device: str, draw: Callable[[np.random.Generator], Lesson]
) -> None:
    """Train on lessons from `draw`, going on from the checkpoint beside `out` if there is one."""
    checkpoint = out.with_name(out.name + ".checkpoint")
    columns = *Progress.get_default_columns(), TextColumn("{task.fields[loss]}")
    with one_thread(), Progress(*columns) as progress:
        trainer = Trainer(steps, seed, device)
        if checkpoint.exists():
            trainer.restore(checkpoint)
        bar = progress.add_task("Pretraining", total=steps, completed=trainer.step, loss="")
        while trainer.step < steps:
            loss = trainer.round(draw)
            progress.update(bar, completed=trainer.step, loss=f"loss {loss:.2f}")
            if trainer.step % (CHECKPOINT_ROUNDS * ROUND) == 0:
                trainer.save(checkpoint)
    save_model(trainer.model, out, {"steps": steps, "seed": seed, "device": device})
    checkpoint.unlink(missing_ok=True)
