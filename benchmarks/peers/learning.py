"""MAML with `higher`, fine-tuning with `torch.optim.SGD`, and supervised training from a `DataLoader`."""

import copy
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import higher
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from metafas.models.network import Network

Labelled = tuple[Tensor, Tensor]


def _loss(model: Network, network: Network, batch: Labelled, autocast: bool) -> Tensor:
    with torch.autocast(batch[0].device.type, torch.bfloat16, autocast):
        output = model(batch[0])
    return network.losses(output.float(), batch[1]).mean()


def meta_step(
    network: Network,
    outer: torch.optim.Optimizer,
    tasks: Iterable[tuple[Labelled, Labelled]],
    steps: int,
    rate: float,
    autocast: bool,
) -> None:
    outer.zero_grad()
    for support, query in tasks:
        sgd = torch.optim.SGD(network.parameters(), lr=rate)
        with higher.innerloop_ctx(network, sgd, copy_initial_weights=False) as (model, inner):
            for _ in range(steps):
                inner.step(_loss(model, network, support, autocast))
            _loss(model, network, query, autocast).backward()
    outer.step()


def fine_tuned_scores(
    network: Network, support: Labelled, queries: Tensor, steps: int, rate: float, autocast: bool
) -> Tensor:
    model = copy.deepcopy(network)
    sgd = torch.optim.SGD(model.parameters(), lr=rate)
    for _ in range(steps):
        sgd.zero_grad()
        _loss(model, model, support, autocast).backward()
        sgd.step()
    with torch.no_grad():
        return model.scores(model(queries)).cpu()


class PngFiles(Dataset[Labelled]):
    def __init__(self, files: Sequence[Path]) -> None:
        self._files = files

    def __len__(self) -> int:
        return len(self._files)

    def __getitem__(self, index: int) -> Labelled:
        file = self._files[index]
        pixels, depth = cv2.imread(file, cv2.IMREAD_COLOR_RGB), cv2.imread(file.with_name(f"depth-{file.name}"), 0)
        return (torch.from_numpy(pixels).permute(2, 0, 1) - 127.5) / 128, torch.from_numpy(depth) / 255


def epoch(network: Network, adam: torch.optim.Optimizer, loader: DataLoader[Labelled], autocast: bool) -> None:
    device = next(network.parameters()).device
    for pixels, depth in loader:
        adam.zero_grad()
        batch = pixels.to(device, non_blocking=True), depth.to(device, non_blocking=True)
        _loss(network, network, batch, autocast).backward()
        adam.step()
