"""Run a method's frozen backbone over every crop, once for all the stages that learn from it."""

from components.inputs import compute_here
from components.stage import run
from metafas.settings.load import load
from metafas.settings.network import NetworkSettings
from metafas.storage.outputs import building, output
from metafas.training.features import build_features


def main(method: str) -> None:
    network = load(NetworkSettings, f"network.{method}")
    with building(output("features", method)) as folder:
        build_features(output("crop"), network, compute_here(), folder)


if __name__ == "__main__":
    run(main)
