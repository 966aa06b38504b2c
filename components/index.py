"""Check params.yaml, and list the datasets' files with their labels and digests."""

from pathlib import Path

from metafas.datasets.catalogue import check_dataset
from metafas.datasets.indexing import build_index
from metafas.depth.prnet.folder import fingerprint
from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.program import run_stage
from metafas.settings.loading import load
from metafas.settings.machine import Machine, this_machine
from metafas.settings.params import Params
from metafas.splits.catalogue import check_benchmark

PRNET, UNUSED = "prnet.txt", "unused"


def main() -> None:
    params = load(Params)
    check_benchmark(params.split.benchmark, "params.yaml: split.benchmark")
    for name in params.index.datasets:
        check_dataset(name, "params.yaml: index.datasets")
    with atomic_folder(output("index")) as folder:
        build_index(params.index.datasets, this_machine(), output("index"), folder)
        _note_prnet(params.depth.source == "prnet", this_machine(), folder)


def _note_prnet(used: bool, machine: Machine, folder: Path) -> None:
    """Check PRNet's files before the long stages, and keep their digest, on which the depth labels depend."""
    kept, digest = output("index") / PRNET, UNUSED
    if used:
        pulled = kept.read_text() if kept.exists() and not machine.prnet else UNUSED
        digest = fingerprint(machine.prnet_folder()) if pulled == UNUSED else pulled
    (folder / PRNET).write_text(digest)


if __name__ == "__main__":
    run_stage(main)
