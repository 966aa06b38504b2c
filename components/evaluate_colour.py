"""Test the colour-statistics classifier on the fixed episodes."""

from metafas.episodes.fold import load_fold
from metafas.evaluation.colour import colour_method
from metafas.evaluation.protocol import Protocol
from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.program import run_stage
from metafas.settings.evaluation import EvaluateSettings
from metafas.settings.loading import load
from metafas.settings.training import EpisodeSettings


def main(shots: int, fold: int) -> None:
    data = load_fold(output("split"), output("crop"), None, fold)
    protocol = Protocol(data, load(EpisodeSettings, "episode"), shots, load(EvaluateSettings, "evaluate"))
    with atomic_folder(output("evaluate/colour", shots=shots, fold=fold)) as folder:
        protocol.run(colour_method(data), "evaluate colour", folder)


if __name__ == "__main__":
    run_stage(main)
