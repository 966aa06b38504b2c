"""What the two training stages share."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from components.inputs import compute_here
from metafas.settings.network import NetworkSettings
from metafas.storage.outputs import building, output
from metafas.storage.work import work_for
from metafas.training.run import CHECKPOINT, Run


@contextmanager
def training(title: str, target: Path, settings: object, inputs: list[Path], rank: int = 0) -> Iterator[Run]:
    """A run that goes on from its checkpoint, if these settings and inputs left one."""
    compute = compute_here()
    work = work_for(target, (settings, compute.device.type), inputs)
    with nullcontext() if rank else building(target) as folder:
        yield Run(title, compute, folder, work)
    if not rank:  # the last checkpoint stays, since a `dvc` that was killed has not recorded the result
        work.keep_only([CHECKPOINT])


def data_of(method: str, network: NetworkSettings) -> list[Path]:
    """The folders that training this network reads."""
    used = {
        output("features", method): bool(network.views),
        output("depth"): network.predicts_depth,
        Path("custom"): network.family == "custom",
    }
    return [output("split"), output("crop"), *(folder for folder in used if used[folder])]
