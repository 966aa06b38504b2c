"""What the stages that run a network all start from."""

from dataclasses import replace

from metafas.data.pool import Pool, load_pool
from metafas.learn.compute import Compute
from metafas.settings.machine import this_machine
from metafas.settings.network import NetworkSettings
from metafas.storage.outputs import output
from metafas.storage.shards import Shards
from metafas.storage.stamp import read_stamp


def pool_for(method: str, network: NetworkSettings, fold: int) -> Pool:
    pool = load_pool(output("split"), output("crop"), output("depth") if network.predicts_depth else None, fold)
    if not network.views:
        return pool
    read_stamp(features := output("features", method), "features")
    return replace(pool, features=Shards(features, "features", len(pool.digests)))


def compute_here() -> Compute:
    machine = this_machine()
    return Compute(machine.device, machine.cores)
