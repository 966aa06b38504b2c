"""Set apart what a method needs beside the crops: depth labels, and the digests of the code in custom/."""

from metafas.episodes.inputs import write_inputs
from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.program import run_stage
from metafas.settings.loading import load
from metafas.settings.training import NetworkSettings


def main(method: str) -> None:
    with atomic_folder(output("inputs", method)) as folder:
        write_inputs(load(NetworkSettings, f"network.{method}"), output("depth"), folder)


if __name__ == "__main__":
    run_stage(main)
