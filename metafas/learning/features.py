"""A frozen backbone's features of every crop."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from metafas.learning.engine.compute import Compute, upload
from metafas.models.backbone import quick_backbone
from metafas.models.network import as_inputs
from metafas.records.crops import CROPS, CropRow
from metafas.runtime.metadata import read_metadata
from metafas.runtime.parallel import in_order
from metafas.runtime.shards import Shards, shard_writer
from metafas.runtime.tables import read_table
from metafas.settings.training import NetworkSettings

Track = Callable[[Iterable[Any], str, int], Iterable[Any]]  # shows progress


def build_features(crops: Path, network: NetworkSettings, compute: Compute, folder: Path, track: Track) -> None:
    """Row n is of row n of the crops."""
    read_metadata(crops, "crops")
    rows, batch = range(len(read_table(crops / CROPS, CropRow))), 16 if compute.device.type == "cpu" else 256
    backbone, pixels = quick_backbone(network, compute.device, network.precision), Shards(crops, "pixels", len(rows))

    @torch.no_grad()
    def features(first: int) -> NDArray[np.float32]:
        return np.asarray(backbone(as_inputs(upload(pixels.take(rows[first : first + batch]), compute.device))).cpu())

    firsts = rows[::batch]
    with shard_writer(folder, "features") as add:
        for block in track(in_order(features, firsts, compute.lanes), "features", len(firsts)):
            for row in block:
                add(row)
