"""Evaluate the scores that another program gave the fixed episodes."""

from pathlib import Path

from metafas.episodes.fold import load_fold
from metafas.evaluation.external import external_method
from metafas.evaluation.protocol import Protocol
from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.program import run_stage
from metafas.settings.evaluation import EvaluateSettings
from metafas.settings.loading import load
from metafas.settings.training import EpisodeSettings


def main(method: str, shots: int, fold: int) -> None:
    data = load_fold(output("split"), output("crop"), None, fold)
    protocol = Protocol(data, load(EpisodeSettings, "episode"), shots, load(EvaluateSettings, "evaluate"))
    target = output("evaluate/external", method, shots=shots, fold=fold)
    with atomic_folder(target) as folder:
        protocol.run(external_method(Path("external", f"{target.name}.csv"), protocol), f"evaluate {method}", folder)


if __name__ == "__main__":
    run_stage(main)
