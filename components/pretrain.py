"""Train a method's network with plain supervision."""

from dataclasses import replace

from components.cell import data_folders, data_for, training
from metafas.learning.forgetting import held_back
from metafas.learning.supervised import pretrain
from metafas.models.model import load_model, save_model, untrained
from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.program import run_stage
from metafas.settings.loading import load
from metafas.settings.training import NetworkSettings, PretrainSettings


def main(method: str, fold: int, seed: int) -> None:
    key = f"pretrain.{method}"
    settings, network = load(PretrainSettings, key), load(NetworkSettings, f"network.{method}")
    data = data_for(method, network, fold)
    if network.start:
        start = replace(load_model(output("inputs", method) / "start"), synthetic=data.synthetic)
    else:
        start = untrained(network, data.crop, seed, synthetic=data.synthetic)
    target = output("pretrain", method, fold=fold, seed=seed)
    with training(key, target, (settings, network), data_folders(method)) as run:
        trained = pretrain(start, data, settings, seed, run)
        if network.start:
            trained = held_back(trained, start, output("inputs", method) / "start", run)
    with atomic_folder(output("start", method, fold=fold, seed=seed)) as folder:
        save_model(start if network.starts_from_scratch else trained, folder)


if __name__ == "__main__":
    run_stage(main)
