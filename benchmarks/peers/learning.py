"""MAML with `higher` and with `torch.func`, fine-tuning with both kinds of loop, and training from a `DataLoader`."""

import copy
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import cv2
import higher
import torch
from torch import Tensor
from torch.func import functional_call, grad, vmap
from torch.utils.data import DataLoader, Dataset

from metafas.models.network import Network, Weights

Labelled = tuple[Tensor, Tensor]


def _loss(model: Callable[[Tensor], Tensor], network: Network, batch: Labelled, autocast: bool) -> Tensor:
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


def _adapted(network: Network, weights: Weights, support: Labelled, steps: int, rate: float, autocast: bool) -> Weights:
    for _ in range(steps):
        gradient = grad(_functional_loss)(weights, network, support, autocast)
        weights = {name: weight - rate * gradient[name] for name, weight in weights.items()}
    return weights


def _functional_loss(weights: Weights, network: Network, batch: Labelled, autocast: bool) -> Tensor:
    return _loss(lambda inputs: functional_call(network, weights, inputs), network, batch, autocast)


def _stacked(batches: Sequence[Labelled]) -> Labelled:
    return torch.stack([inputs for inputs, _ in batches]), torch.stack([target for _, target in batches])


class FunctionalMaml:
    """The tasks go in turn or, if `mapped`, in one pass of `vmap`. `compiled` takes in a task's whole gradient."""

    def __init__(
        self, network: Network, steps: int, rate: float, autocast: bool, *, mapped: bool, compiled: bool
    ) -> None:
        def query_loss(weights: Weights, support: Labelled, query: Labelled) -> Tensor:
            adapted = _adapted(network, weights, support, steps, rate, autocast)
            return _functional_loss(adapted, network, query, autocast)

        def mapped_loss(weights: Weights, support: Labelled, query: Labelled) -> Tensor:
            return vmap(query_loss, (None, 0, 0))(weights, support, query).sum()

        self._network, self._mapped, self._loss = network, mapped, mapped_loss if mapped else query_loss
        self._compiled = torch.compile(grad(self._loss)) if compiled else None

    def step(self, outer: torch.optim.Optimizer, tasks: Sequence[tuple[Labelled, Labelled]]) -> None:
        if self._mapped:
            tasks = [(_stacked([support for support, _ in tasks]), _stacked([query for _, query in tasks]))]
        outer.zero_grad()
        weights: Weights = dict(self._network.named_parameters())
        for support, query in tasks:
            if self._compiled:
                gradient = self._compiled({name: weight.detach() for name, weight in weights.items()}, support, query)
                torch.autograd.backward(list(weights.values()), [gradient[name] for name in weights])
            else:
                self._loss(weights, support, query).backward()
        outer.step()


def mapped_scores(
    network: Network, episodes: Sequence[tuple[Labelled, Labelled]], steps: int, rate: float, autocast: bool
) -> Tensor:
    """All the episodes in one pass of `vmap`."""
    weights = {name: weight.detach() for name, weight in network.named_parameters()}

    def scores(support: Labelled, queries: Tensor) -> Tensor:
        adapted = _adapted(network, weights, support, steps, rate, autocast)
        return network.scores(functional_call(network, adapted, queries))

    supports, queries = zip(*episodes, strict=True)
    return vmap(scores)(_stacked(supports), _stacked(queries)[0]).cpu()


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


def epoch(
    network: Network,
    layout: torch.memory_format,
    adam: torch.optim.Optimizer,
    loader: DataLoader[Labelled],
    autocast: bool,
) -> None:
    device = next(network.parameters()).device
    for pixels, depth in loader:
        adam.zero_grad()
        batch = pixels.to(device, non_blocking=True, memory_format=layout), depth.to(device, non_blocking=True)
        _loss(network, network, batch, autocast).backward()
        adam.step()
