"""Put the backbones that a run needs into the bucket, so that no pod needs the model hub."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from metafas.errors import InputError
from metafas.models.published import FILE, PUBLISHED, hub_file
from metafas.runtime.on_demand import hub_folder
from metafas.runtime.progress import say
from metafas.settings.params import Params
from pipelines.bucket import Bucket

BACKBONES = "backbones"  # in the bucket, laid out as in huggingface_hub's cache
LISTED = Path("backbones.json")  # in a snapshot: those that its pods may ask for


class HubFile(NamedTuple):
    model: str
    revision: str
    name: str

    @property
    def path(self) -> str:
        return f"{hub_folder(self.model)}/snapshots/{self.revision}/{self.name}"


def upload_backbones(params: Params, bucket: Bucket) -> list[str]:
    """Each is uploaded once. It returns the paths of those that are there."""
    there = []
    for file in sorted(set(_needed(params))):
        if bucket.size(bucket.url(name := f"{BACKBONES}/{file.path}")) is None:
            ours = next((each for each in PUBLISHED.values() if (each.name, each.revision, FILE) == file), None)
            try:
                local = ours.file() if ours else hub_file(*file)
                say(f"Uploading {file.name} of {file.model} for the pods. This happens once.")
                bucket.put(local.resolve(strict=True), name)
            except (InputError, FileNotFoundError) as error:
                say(f"{error}. The pods must find it in their image, or on the hub.")
                continue
        there.append(file.path)
    return there


def _needed(params: Params) -> Iterator[HubFile]:
    for method in params.compare.baselines:
        network = params.network[method]
        if network.revision:
            names = (FILE, "config.json", "preprocessor_config.json")
            yield from (HubFile(network.name, network.revision, name) for name in names)
        elif network.views:
            words = ("config.json", "tokenizer.json") if params.pretrain[method].descriptions else ()
            yield from (HubFile(*PUBLISHED[network.name][:2], name) for name in (FILE, *words))
