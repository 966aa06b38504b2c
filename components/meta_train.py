"""Meta-train a method: by default, a depth network from its pre-trained weights and a classifier from scratch."""

from components.cell import data_folders, data_for, training
from metafas.episodes.sampler import EpisodeShape
from metafas.learning.engine.processes import joined, process_count
from metafas.learning.forgetting import held_back
from metafas.learning.maml import meta_train
from metafas.models.model import load_model, untrained
from metafas.runtime.outputs import output
from metafas.runtime.program import run_stage
from metafas.settings.loading import load
from metafas.settings.machine import this_machine
from metafas.settings.training import EpisodeSettings, MetaTrainSettings, NetworkSettings


def main(method: str, shots: int, fold: int, seed: int) -> None:
    key = f"meta_train.{method}"
    settings, network = load(MetaTrainSettings, key), load(NetworkSettings, f"network.{method}")
    episode = load(EpisodeSettings, "episode")
    shape = EpisodeShape(episode.attack_ways, shots, settings.queries, episode.same_domain)
    data, machine = data_for(method, network, fold), this_machine()
    inputs = [*data_folders(method), pretrained := output("start", method, fold=fold, seed=seed)]
    if network.views or (network.predicts_depth if settings.pretrained is None else settings.pretrained):
        start = load_model(pretrained)
    else:
        start = untrained(network, data.crop, seed, synthetic=data.synthetic)
    target = output("meta_train", method, shots=shots, fold=fold, seed=seed)
    with (
        joined(min(settings.batch, process_count(machine.device, machine.processes))) as rank,
        training(key, target, (settings, network, episode), inputs, rank) as run,
    ):
        trained = meta_train(start, data, shape, settings, seed, run)
        if network.start:
            held_back(trained, start, output("inputs", method) / "start", run)


if __name__ == "__main__":
    run_stage(main)
