"""Render a depth label for every crop that is learned from."""

from pathlib import Path

from components.stage import run
from metafas.data.labelling import Source, build_depth, frame_source, mesh_source
from metafas.settings.depth import DepthSettings
from metafas.settings.load import load
from metafas.settings.machine import Machine, this_machine
from metafas.storage.outputs import building, output
from metafas.storage.work import work_for


def main() -> None:
    machine = this_machine()
    source = _prnet(machine) if load(DepthSettings, "depth").source == "prnet" else mesh_source()
    work = work_for(output("depth"), (output("index") / "prnet.txt").read_text(), [Path("metafas/faces")])
    with building(output("depth")) as folder:
        build_depth(output("split"), output("crop"), source, machine.cores, work, folder)


def _prnet(machine: Machine) -> Source:
    # Here, so that the mesh starts without torch.
    from metafas.faces.prnet.depth import PRNetDepth
    from metafas.learn.compute import Compute

    device = Compute(machine.device, machine.cores).device
    return frame_source("PRNet", PRNetDepth(machine.prnet_folder(), device), machine)


if __name__ == "__main__":
    run(main)
