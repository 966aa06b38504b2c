"""Train a method's network with plain supervision."""

from components.inputs import pool_for
from components.stage import run
from components.training import data_of, training
from metafas.models.stored import untrained
from metafas.settings.load import load
from metafas.settings.network import NetworkSettings
from metafas.settings.pretrain import PretrainSettings
from metafas.storage.outputs import output
from metafas.training.pretrain import pretrain


def main(method: str, fold: int, seed: int) -> None:
    key = f"pretrain.{method}"
    settings, network = load(PretrainSettings, key), load(NetworkSettings, f"network.{method}")
    pool = pool_for(method, network, fold)
    start = untrained(network, pool.crop, seed, synthetic=pool.synthetic)
    target = output("pretrain", method, fold=fold, seed=seed)
    with training(key, target, (settings, network), data_of(method, network)) as this_run:
        pretrain(start, pool, settings, seed, this_run)


if __name__ == "__main__":
    run(main)
