"""The commands that use a detector, as functions: each loads one, uses it and writes any result."""

import os
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from metafas.detector.api import Detector, File
from metafas.detector.crop_model import STARTERS
from metafas.detector.exported import ExportedModel, is_export
from metafas.detector.results import Result, Suggestion
from metafas.detector.sources import Channels, Source, Sources
from metafas.errors import InputError, user_path
from metafas.runtime.progress import say


def path_of(detector: File | None) -> Path:
    path = STARTERS["starter"] if detector is None else user_path(detector)
    return STARTERS.get(detector, path) if isinstance(detector, str) and not path.is_file() else path


def load(detector: File | None = None) -> Detector:
    """Open a detector's file, its export, or a folder in which the pipeline left a trained network.

    The default is "starter", and "fast" names the smaller starter.
    """
    if (path := path_of(detector)).is_file() and is_export(path):
        loaded = Detector(ExportedModel(path))
    elif not path.exists():
        missing = os.path.realpath(path) if path.is_symlink() else path
        raise InputError(f"{missing} does not exist; give a detector that metafas wrote")
    elif not find_spec("torch"):
        raise InputError(f"{path} needs torch, which is missing here; give the file that `metafas export` makes of it")
    elif path.is_dir():
        from metafas.detector.from_pipeline import from_pipeline

        loaded = Detector(from_pipeline(path))
    else:
        from metafas.detector.stored import read

        loaded = Detector(read(path))
    if loaded.provenance[0]["synthetic"]:
        say("This detector was trained on the synthetic demo, and knows nothing of real attacks.")
    return loaded


def score(
    source: Source, *, detector: File | None = None, channels: Channels | None = None, box: Sequence[int] | None = None
) -> Result:
    """Load a detector and give its verdict on one picture or video; see `Detector.score`."""
    return load(detector).score(source, channels=channels, box=box)


def adapt(
    *,
    attack: Sources = (),
    live: Sources = (),
    out: File | None = None,
    start: File | None = None,
    overwrite: bool = False,
    channels: Channels | None = None,
    guard: File | None = None,
    max_apcer: float | None = None,
    max_bpcer: float | None = None,
    default_threshold: bool = False,
    force: bool = False,
) -> Detector:
    """Teach the detector `start`, by default the starter, and write the result to `out`; see `Detector.adapt`."""
    return _made_and_saved(
        lambda: load(start).adapt(
            attack=attack,
            live=live,
            channels=channels,
            guard=guard,
            max_apcer=max_apcer,
            max_bpcer=max_bpcer,
            default_threshold=default_threshold,
            force=force,
        ),
        out,
        overwrite=overwrite,
    )


def withdraw(
    detector: File,
    *,
    lessons: int | Iterable[int] = (),
    examples: Sources = (),
    out: File | None = None,
    overwrite: bool = False,
    channels: Channels | None = None,
    guard: File | None = None,
    max_apcer: float | None = None,
    max_bpcer: float | None = None,
    default_threshold: bool = False,
) -> Detector:
    """Take lessons or examples out of a detector, and write the result to `out`; see `Detector.withdraw`."""
    return _made_and_saved(
        lambda: load(detector).withdraw(
            lessons=lessons,
            examples=examples,
            channels=channels,
            guard=guard,
            max_apcer=max_apcer,
            max_bpcer=max_bpcer,
            default_threshold=default_threshold,
        ),
        out,
        overwrite=overwrite,
    )


def calibrate(
    detector: File | None,
    folder: File,
    *,
    max_apcer: float | None = None,
    max_bpcer: float | None = None,
    out: File | None = None,
    overwrite: bool = False,
) -> Detector:
    """Set a detector's threshold on labelled files, and write the result to `out`; see `Detector.calibrate`."""
    return _made_and_saved(
        lambda: load(detector).calibrate(folder, max_apcer=max_apcer, max_bpcer=max_bpcer), out, overwrite=overwrite
    )


def _made_and_saved(make: Callable[[], Detector], out: File | None, *, overwrite: bool) -> Detector:
    """Changes to one file take turns, so that each starts from what the last one wrote."""
    if out is None:
        return make()
    from metafas.detector.saving import claimed

    with claimed(user_path(out), overwrite=overwrite):
        detector = make()
        detector.save(out, overwrite=overwrite)
    return detector


def check(folder: File, *, detector: File | None = None) -> dict[str, Any]:
    """Load a detector and count its errors on labelled files; see `Detector.check`."""
    return load(detector).check(folder)


def compare(folder: File, detectors: Sequence[File | Detector]) -> dict[str, Any]:
    """Check several detectors on the same files, and give each one's difference from the first."""
    from metafas.detector.checking import check_folder

    if isinstance(detectors, str | Path | Detector) or len(detectors) < 2:
        raise InputError("give a list of at least two detectors to compare")
    scorers = [(each if isinstance(each, Detector) else load(each)).scorer for each in detectors]
    return check_folder(user_path(folder), scorers)


def info(detector: File | None = None) -> dict[str, Any]:
    """Load a detector and describe it; see `Detector.info`."""
    return load(detector).info()


def suggest(
    sources: Sources, *, detector: File | None = None, count: int = 10, channels: Channels | None = None
) -> list[Suggestion]:
    """Load a detector and choose the pictures that are most worth labelling; see `Detector.suggest`."""
    return load(detector).suggest(sources, count=count, channels=channels)


def export(detector: File | None, out: File, *, overwrite: bool = False) -> None:
    """Load a detector and write it as ONNX; see `Detector.export`."""
    load(detector).export(out, overwrite=overwrite)
