"""What lets a stage go on after a kill, or do only what is new: files keyed by all that made them."""

import hashlib
import sys
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metafas.errors import InputError
from metafas.runtime.outputs import OUTPUTS, WORK, atomic_file

KEPT = WORK / "kept"
INTERVAL = 20.0  # seconds of work that a kill can cost
_LIBRARIES = ("ai-edge-litert", "av", "numpy", "opencv-python-headless", "pillow", "pillow-heif", "torch")
Arrays = Mapping[str, NDArray[Any]]


class WorkFolder:
    def __init__(self, folder: Path, key: str) -> None:
        self._folder, self.key = folder, key

    def names(self) -> list[str]:
        return sorted(file.stem.removeprefix(f"{self.key}-") for file in self._folder.glob(f"{self.key}-*.npz"))

    def save(self, name: str, arrays: Arrays) -> None:
        with atomic_file(self._file(name)) as stream:
            np.savez(stream, allow_pickle=False, **arrays)

    @contextmanager
    def opened(self, name: str) -> Iterator[Arrays]:
        """Arrays are read, and their checksums tested, as they are asked for; do that within `refusing_damage`."""
        with self.refusing_damage(name):
            arrays = np.load(self._file(name))
        with arrays:
            yield arrays

    @contextmanager
    def refusing_damage(self, name: str) -> Iterator[None]:
        try:
            yield
        except zipfile.BadZipFile, ValueError, KeyError, EOFError, TypeError:
            raise InputError(f"{self._file(name)} is damaged; delete it, and its work will be done again") from None

    def keep_only(self, names: Iterable[str]) -> None:
        """Once the stage has succeeded. This also removes what other code, settings or data left."""
        for file in set(self._folder.glob("*")) - set(map(self._file, names)):
            file.unlink()

    def _file(self, name: str) -> Path:
        return self._folder / f"{self.key}-{name}.npz"


def work_folder_for(target: Path, settings: object, inputs: Iterable[Path] = ()) -> WorkFolder:
    """Keyed by the settings, the files in these folders, the libraries, and all of our code that has been imported."""
    ours = ("__main__", "components", "metafas")
    code = [Path(module.__file__ or "") for name, module in sorted(sys.modules.items()) if name.split(".")[0] in ours]
    files = [file for folder in inputs for file in sorted(folder.rglob("*")) if "__pycache__" not in file.parts]
    versions = [library.version for name in _LIBRARIES for library in distributions(name=name)]
    key = hashlib.sha256(repr((settings, versions)).encode())
    for file in filter(Path.is_file, code + files):
        with file.open("rb") as stream:
            key.update(hashlib.file_digest(stream, "sha256").digest())
    return WorkFolder(KEPT / target.relative_to(OUTPUTS), key.hexdigest()[:20])
