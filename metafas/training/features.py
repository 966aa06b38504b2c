"""A frozen backbone's features of every crop."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from metafas.data.crops import CROPS, CropRow
from metafas.data.parallel import in_order
from metafas.learn.batches import upload
from metafas.learn.compute import Compute
from metafas.models.backbone import Backbone
from metafas.models.network import as_inputs
from metafas.progress import track
from metafas.settings.network import NetworkSettings
from metafas.storage.shards import Shards, shard_writer
from metafas.storage.stamp import read_stamp, write_stamp
from metafas.storage.tables import read_table


def build_features(crops: Path, network: NetworkSettings, compute: Compute, folder: Path) -> None:
    """Row n is of row n of the crops."""
    read_stamp(crops, "crops")
    rows, batch = range(len(read_table(crops / CROPS, CropRow))), 16 if compute.device.type == "cpu" else 256
    backbone, pixels = Backbone(network.views).on(compute.device, network.precision), Shards(crops, "pixels", len(rows))

    @torch.no_grad()
    def features(first: int) -> NDArray[np.float32]:
        return np.asarray(backbone(as_inputs(upload(pixels.take(rows[first : first + batch]), compute.device))).cpu())

    with shard_writer(folder, "features") as add:
        for own in track(in_order(features, rows[::batch], compute.lanes), "features", len(rows[::batch])):
            for row in own:
                add(row)
    write_stamp(folder, "features")
