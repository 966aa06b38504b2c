"""The two backbones that metafas knows, and where their files are. It loads no torch."""

import errno
import os
import sys
from pathlib import Path
from typing import NamedTuple

from metafas.errors import InputError, refuse_unless_writable
from metafas.runtime.on_demand import demand_from_hub

FILE, FOLDER_VARIABLE = "model.safetensors", "METAFAS_BACKBONE"


class Published(NamedTuple):
    name: str  # on the model hub
    revision: str
    megabytes: int
    checksum: str  # of the tensors that are used
    credit: str

    def file(self) -> Path:
        """The user's folder holds this one's file, or a subfolder for each backbone. Without one, it is downloaded."""
        subfolder = self._subfolder
        if folder := os.environ.get(FOLDER_VARIABLE):
            return Path(folder, subfolder, FILE) if Path(folder, subfolder).is_dir() else Path(folder, FILE)
        advice = (
            f"Without a network, copy its {FILE} from another machine into a folder named {subfolder}, "
            f"and name the folder above that in {FOLDER_VARIABLE}"
        )
        return hub_file(self.name, self.revision, FILE, f"{self.name} ({self.megabytes} MB)", advice)

    def wrong_file(self) -> InputError:
        """A file in the user's folder may be the other backbone's, so that one is not to be deleted."""
        remedy = "delete it, and it will be downloaded again"
        if folder := os.environ.get(FOLDER_VARIABLE):
            remedy = f"put the right one into {Path(folder, self._subfolder)}, or correct {FOLDER_VARIABLE}"
        return InputError(f"{self.file()} is missing, or is not the {FILE} of {self.name}; {remedy}")

    @property
    def _subfolder(self) -> str:
        return self.name.partition("/")[2]


PUBLISHED = {
    "dinov2": Published(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        88,
        "3a697b872089933d345fd71087af86e85ff31886cf1e2654763dc1884ef2af27",
        "DINOv2 by Meta",
    ),
    "siglip": Published(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        813,
        "392511d1eb50c26785a6d0028d4266fe6cd50de407bc4479025126bd0eae9020",
        "SigLIP by Google",
    ),
}


def hub_file(
    model: str, revision: str, name: str, title: str = "", advice: str = "Check its name, its revision and the network"
) -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    demand_from_hub(model)
    if isinstance(cached := try_to_load_from_cache(model, name, revision=revision), str):
        return Path(cached)
    title = title or f"{name} of {model}"
    refuse_unless_writable(Path(constants.HF_HUB_CACHE), title, "HF_HOME")
    print(f"Downloading {title} into {constants.HF_HUB_CACHE}. This happens once.", file=sys.stderr)
    try:
        return Path(hf_hub_download(model, name, revision=revision))
    except Exception as error:  # its HTTP library's errors, such as a proxy's refusal, are no OSError
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES):
            raise InputError(
                f"{title} could not be stored ({error.strerror}); name another folder in HF_HOME"
            ) from None
        raise InputError(f"{title} could not be downloaded ({type(error).__name__}). {advice}") from None
