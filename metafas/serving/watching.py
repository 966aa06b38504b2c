"""The detector that is being served, which follows its file."""

from pathlib import Path

import numpy as np

from metafas.detector.api import Detector, File
from metafas.detector.verbs import load, path_of
from metafas.errors import InputError
from metafas.runtime.progress import say

FileState = tuple[int, ...] | None


class WatchedDetector:
    """A request keeps the detector that it started with, so replacing `current` drops none."""

    def __init__(self, detector: File | None) -> None:
        self._path = path_of(detector).absolute()
        self._loaded = self._last_seen = _state_of(self._path)
        self.current, self.stale = _ready(self._path), False

    def refresh(self) -> None:
        """Take up a changed file, once it has stayed the same since the last call, so that a copy has finished."""
        before, self._last_seen = self._last_seen, _state_of(self._path)
        if before != self._last_seen or before == self._loaded:
            return
        self._loaded = before
        try:
            self.current, self.stale = _ready(self._path), False
        except Exception as error:  # whatever is wrong with the new file, the old detector still works
            self.stale = True
            say(f"Still serving detector {self.current.digest}: {error}")
        else:
            say(f"Now serving detector {self.current.digest}")


def _state_of(file: Path) -> FileState:
    """Of a link's target, so that pointing the link elsewhere is a change, as Kubernetes does with its volumes."""
    try:
        facts = file.stat()
    except OSError:
        return None
    return facts.st_dev, facts.st_ino, facts.st_size, facts.st_ctime_ns


def _ready(file: Path) -> Detector:
    """It has scored once, which shows that it can, and spares the first request the setting up."""
    detector = load(file)
    model, size = detector.scorer.model, detector.scorer.description.crop.size
    if not np.isfinite(model.score(model.inputs(np.zeros((size, size, 3), np.uint8)))):
        raise InputError(f"{file} gives scores that are no numbers; it is damaged")
    return detector
