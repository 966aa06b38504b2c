"""If a method has a frozen backbone, run it over every crop, once for all the stages that learn from it."""

from metafas.runtime.metadata import write_metadata
from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.program import run_stage
from metafas.runtime.progress import track
from metafas.settings.loading import load
from metafas.settings.machine import this_machine
from metafas.settings.training import NetworkSettings


def main(method: str) -> None:
    network, machine = load(NetworkSettings, f"network.{method}"), this_machine()
    with atomic_folder(output("features", method)) as folder:
        if network.views:
            # Here, so that other methods start without torch.
            from metafas.learning.engine.compute import Compute
            from metafas.learning.features import build_features

            build_features(output("crop"), network, Compute(machine.device, machine.cores), folder, track)
        write_metadata(folder, "features")


if __name__ == "__main__":
    run_stage(main)
