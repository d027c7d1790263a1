"""AdamW as a PyTorch optimizer whose step is a compiled Tenon function. It trains a small model
beside PyTorch's own, and prints the losses and the times of a step."""

import statistics
import time
from collections.abc import Callable, Iterable

import tenon as tn
import torch

Tensors = Iterable[torch.Tensor]


@tn.compile
def adamw(state: list[list[tn.Array]], gradients: list[tn.Array], lr: float, t: float) -> None:
    for (p, m, v), g in zip(state, gradients, strict=True):
        m += 0.1 * (g - m)
        v += 0.001 * (g * g - v)
        p -= lr * (0.01 * p + m / (1 - 0.9**t) / (tn.sqrt(v / (1 - 0.999**t)) + 1e-8))


class AdamW(torch.optim.Optimizer):
    def __init__(self, parameters: Tensors, lr: float) -> None:
        super().__init__(parameters, {"lr": lr, "t": 0.0})
        for p in (p for group in self.param_groups for p in group["params"]):
            self.state[p] = {"m": torch.zeros_like(p), "v": torch.zeros_like(p)}

    def step(self) -> None:
        for group in self.param_groups:
            group["t"] += 1
            used = [p for p in group["params"] if p.grad is not None]
            state = [[p, *self.state[p].values()] for p in used]
            adamw(state, [p.grad for p in used], group["lr"], group["t"])


def train(make_optimizer: Callable[[Tensors], torch.optim.Optimizer]) -> tuple[float, float]:
    """The last loss of a deep, narrow network, and the usual seconds of the optimizer's step."""
    torch.manual_seed(0)
    x = torch.randn(64, 16)
    y = x.sin().flip(1)
    layers = torch.nn.ModuleList(torch.nn.Linear(16, 16) for _ in range(50))
    optimizer, seconds = make_optimizer(layers.parameters()), []
    for _ in range(100):
        h = x
        for layer in layers:
            h = h + 0.1 * layer(h).tanh()
        loss = (h - y).square().mean()
        optimizer.zero_grad()
        loss.backward()
        start = time.perf_counter()
        optimizer.step()
        seconds.append(time.perf_counter() - start)
    return loss.item(), statistics.median(seconds)


if __name__ == "__main__":
    ours = train(lambda parameters: AdamW(parameters, lr=3e-3))
    theirs = train(lambda parameters: torch.optim.AdamW(parameters, lr=3e-3, fused=True))
    for name, (loss, step) in {"Tenon": ours, "PyTorch, fused": theirs}.items():
        print(f"{name:15} loss {loss:.6f}, {step * 1e6:.0f} us a step")
    assert abs(ours[0] - theirs[0]) < 1e-4 * theirs[0] and adamw.recordings == 1
