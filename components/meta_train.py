"""Meta-train a method: by default, a depth network from its pre-trained weights and a classifier from scratch."""

from components.inputs import pool_for
from components.stage import run
from components.training import data_of, training
from metafas.data.episodes import Shape
from metafas.learn.processes import joined, process_count
from metafas.models.stored import load_model, untrained
from metafas.settings.episode import EpisodeSettings
from metafas.settings.load import load
from metafas.settings.machine import this_machine
from metafas.settings.meta_train import MetaTrainSettings
from metafas.settings.network import NetworkSettings
from metafas.storage.outputs import output
from metafas.training.meta_train import meta_train


def main(method: str, shots: int, fold: int, seed: int) -> None:
    key = f"meta_train.{method}"
    settings, network = load(MetaTrainSettings, key), load(NetworkSettings, f"network.{method}")
    episode = load(EpisodeSettings, "episode")
    shape = Shape(episode.attack_ways, shots, settings.queries, episode.same_domain)
    pool, inputs, machine = pool_for(method, network, fold), data_of(method, network), this_machine()
    if network.views or (network.predicts_depth if settings.pretrained is None else settings.pretrained):
        inputs.append(output("pretrain", method, fold=fold, seed=seed))
        start = load_model(inputs[-1])
    else:
        start = untrained(network, pool.crop, seed, synthetic=pool.synthetic)
    target = output("meta_train", method, shots=shots, fold=fold, seed=seed)
    with (
        joined(min(settings.batch, process_count(machine.device, machine.processes))) as rank,
        training(key, target, (settings, network, episode), inputs, rank) as this_run,
    ):
        meta_train(start, pool, shape, settings, seed, this_run)


if __name__ == "__main__":
    run(main)
