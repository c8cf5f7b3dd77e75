"""The population transformer, after Hong et al., "Enhancing Generalization and Scalability for
Multi-Objective Optimization with Population Pre-Training".

The encoder attends over a population and the latest families. One small network, shared by all
variables, then says which variables move designs along the front and how to correct the others. The
decoder attends from each draft of an offspring to the encoded tokens and says where the nearest
optimal design lies, and how sure that is.

Signed inputs reach the hidden layers only through absolute values, and every output position is a
combination of signed inputs. So reflecting a variable reflects the output, whatever the weights.

Shapes: b states, t tokens, f families, q drafts, n variables, w width.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention, silu

from advisor.core.errors import AdvisorError
from advisor.solvers.ppm.memory import FAMILIES, HINTS, TRAITS

TOKEN, OVERALL, EVEN, ODD = 15 + TRAITS, 20 + 3 * HINTS, 26, 13
QUERY, PAIR, ANCHORS, NUDGES = TOKEN + 5, 4, 4, 7
POOLS = 2  # learnt means of the designs, and learnt sums of each kind of step
FINEST = 3e-4  # no error is taken to be smaller, so that solved problems do not rule the loss
TAILS = 8.0  # degrees of freedom of the Student's t error

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class Config:
    width: int = 32
    heads: int = 2
    layers: int = 2
    hidden: int = 64


class Encoded(NamedTuple):
    tokens: Tensor  # (b, t, w)
    variables: Tensor  # (b, n, hidden)
    shift: Tensor  # (b, 1, n), a correction for all designs
    gains: Tensor  # (b, 2, n), how much of each bend to add to it
    log_spread: Tensor  # (b, 1, n), the error that is left after it
    role: Tensor  # (b, 1, n), log odds of being a position variable


class Block(nn.Module):
    """Self-attention and a perceptron, equations 5 and 6."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(nn.LayerNorm(width), _perceptron(width, 2 * width, width))

    def forward(self, x: Tensor) -> Tensor:
        q, k, v = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        x = x + self.out(scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class PopulationModel(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        width, hidden = config.width, config.hidden
        self.embed = _perceptron(TOKEN, width, width)
        self.embed_overall = _perceptron(OVERALL, width, width)
        self.encoder = nn.Sequential(*(Block(width, config.heads) for _ in range(config.layers)))
        self.gates = nn.Linear(width, 2 * POOLS)
        signed = ODD + 2 * POOLS
        self.fold = nn.Linear(signed, width, bias=False)
        self.context = nn.Linear(width + OVERALL, hidden)
        self.read = nn.Linear(EVEN + width, hidden)
        self.refine = _perceptron(hidden, hidden, hidden)
        self.verdict = _perceptron(hidden, hidden, signed + 5)

        self.embed_query = _perceptron(QUERY, width, width)
        self.key = nn.Linear(width, width)
        self.pair = nn.Linear(PAIR, width)
        self.attend = nn.Linear(width, 3 * POOLS + 1)
        self.anchors, self.nudges = ANCHORS + POOLS, NUDGES + 2 * POOLS
        self.fold_draft = nn.Linear(self.anchors + self.nudges, width, bias=False)
        self.from_query = _perceptron(3 * width, hidden, width + self.anchors + self.nudges + 1)
        self.from_variable = nn.Linear(hidden, width)
        self.from_draft = nn.Linear(width, width)
        self.propose = _perceptron(width, width, self.anchors + self.nudges + 1)
        with torch.no_grad():
            for head in (self.verdict, self.from_query, self.propose):
                head[-1].weight *= 0.1
                head[-1].bias.zero_()

    def encode(self, batch: Batch) -> Encoded:
        overall, spread = batch["overall"], batch["spread"]
        tokens = torch.cat([self.embed_overall(overall)[:, None], self.embed(batch["tokens"])], dim=1)
        tokens = self.encoder(tokens + tokens[:, :1])
        unit = spread * batch["pace"][..., None]
        sums = _gated_sums(self.gates(tokens[:, None, -FAMILIES:]), batch["steps"])[:, 0]
        signed = torch.cat([batch["odd"], _squash(sums / unit)], dim=1).mT  # (b, n, signed)
        hidden = self.read(torch.cat([batch["even"].mT, self.fold(signed).abs()], dim=-1))
        hidden = silu(hidden + self.context(torch.cat([tokens[:, 0], overall], dim=-1))[:, None])
        hidden = hidden + self.refine(hidden)
        out = self.verdict(hidden)
        gain, gains, log_spread, role = out[..., -5:].mT.split([1, 2, 1, 1], dim=1)
        shift = 0.2 * unit * torch.exp(3 * torch.tanh(gain / 3)) * (out[..., :-5] * signed).sum(-1)[:, None]
        return Encoded(
            tokens, hidden, shift, 0.2 + 0.5 * gains, _floor(spread.log() + log_spread), 4 * role - 3
        )

    def decode(self, batch: Batch, encoded: Encoded) -> tuple[Tensor, Tensor]:
        """The nearest optimal design of each draft, and the log of its error, both (b, q, n).

        Designs are measured from the centre of the cube.
        """
        query, summary, tokens = (
            self.embed_query(batch["queries"]),
            encoded.tokens[:, :1],
            encoded.tokens[:, 1:],
        )
        meeting = silu(query[:, :, None] + self.key(tokens)[:, None] + self.pair(batch["pairs"]))
        scores = self.attend(meeting)  # (b, q, t, heads)
        attention = torch.softmax(3 * scores[..., : POOLS + 1], dim=2).mT
        seen = (attention[:, :, -1:] @ meeting)[:, :, 0]
        base = batch["anchors"][:, :, :1]
        pooled = base + attention[:, :, :POOLS] @ batch["residuals"][:, None]
        anchors = torch.cat([batch["anchors"], pooled], dim=2)
        sums = _gated_sums(scores[:, :, -FAMILIES:, POOLS + 1 :], batch["steps"])
        nudges = torch.cat([batch["nudges"], sums], dim=2)  # (b, q, nudges, n)

        signed = _squash(torch.cat([anchors - base, nudges], dim=2) / batch["spread"][:, None]).mT
        context = self.from_query(torch.cat([query, seen, summary.expand_as(query)], dim=-1))
        context, common = context[:, :, None].tensor_split([self.config.width], dim=-1)
        hidden = self.from_draft(self.fold_draft(signed).abs()) + context
        out = (common + self.propose(silu(hidden + self.from_variable(encoded.variables)[:, None]))).mT
        choice, amounts, log_spread = out.split([self.anchors, self.nudges, 1], dim=2)
        mean = (torch.softmax(3 * choice, dim=2) * anchors).sum(2) + 0.3 * (amounts * nudges).sum(2)
        return mean, _floor(batch["spread"].log() + log_spread[:, :, 0])


def surprise(error: Tensor, log_spread: Tensor) -> Tensor:
    """The negative log likelihood of an error, up to a constant."""
    return log_spread + (TAILS + 1) / 2 * torch.log1p((error * torch.exp(-log_spread)) ** 2 / TAILS)


def untrained(seed: int, config: Config | None = None) -> PopulationModel:
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return PopulationModel(config or Config())


def save_model(model: PopulationModel, path: Path, training: dict[str, Any]) -> None:
    """Write the weights, with the network's and the training's settings in the header."""
    settings = json.dumps({"model": asdict(model.config), "training": training})
    path.write_bytes(save({k: v.cpu() for k, v in model.state_dict().items()}, {"settings": settings}))


def load_model(path: Path) -> PopulationModel:
    try:
        with safe_open(path, framework="pt") as file:
            model = untrained(0, Config(**json.loads(file.metadata()["settings"])["model"]))
            model.load_state_dict({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
    except (OSError, SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise AdvisorError(f"{path} does not hold weights from `advisor metadata pretrain`.") from error
    return model


def _perceptron(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


def _floor(log_spread: Tensor) -> Tensor:
    return 0.5 * torch.log(torch.exp(2 * log_spread.clamp(max=0.0)) + FINEST**2)


def _squash(x: Tensor) -> Tensor:
    """Linear near zero and like a square root far from it."""
    return x * torch.rsqrt(1 + x.abs() / 2)


def _gated_sums(gates: Tensor, steps: Tensor) -> Tensor:
    """Sums of the families' steps (b, 2, f, n) with weights from gates (b, q, f, 2 * POOLS)."""
    weights = torch.sigmoid(2 * gates - 1).unflatten(-1, (2, POOLS))
    return torch.einsum("bqfkp,bkfn->bqkpn", weights, steps).flatten(2, 3)
