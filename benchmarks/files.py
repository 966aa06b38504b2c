"""The rows that start from users' files: preparing, features, and commands with nothing to do."""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import metafas
from benchmarks.commands import ROOT, Command, alone, commands, run
from benchmarks.media import CODECS, frames, write_dataset, write_pictures, write_tiny_videos, write_video
from benchmarks.race import OURS, Row, Side, race, row
from metafas.settings.loading import write_settings
from metafas.settings.machine import Machine

PYTHON, FRAMES = [sys.executable, "-m"], 6
PREPARE = [[*PYTHON, f"components.{stage}"] for stage in ("index", "split", "crop", "depth")]


def _project(folder: Path, root: Path) -> Path:
    """With the demo's small networks and crop."""
    shutil.copy(ROOT / "params.yaml", project := metafas.init(folder, {"folder": root}))
    write_settings(project / "params.yaml", {"index.datasets": ["folder"], "split.benchmark": "default"})
    return project


def preparing(folder: Path) -> Iterator[Row]:
    videos = [write_video(folder / name, name, frames(person, 1920, 1080, 150)) for person, name in enumerate(CODECS)]
    for count in (6, 30):
        root = write_dataset(folder / f"videos-{count}", videos, count)
        project = _project(folder / f"prepare-{count}", root)
        write_settings(project / "params.yaml", {"crop.size": 256, "split.frames": FRAMES})
        script: Command = [*PYTHON, "benchmarks.peers.prepare", root, folder / "png", str(FRAMES)]
        sides: dict[str, Side] = {
            OURS: partial(commands, project, *PREPARE, afresh=[project / ".work", project / "outputs"]),
            "OpenCV script": partial(commands, ROOT, [*script, "1"]),
            "OpenCV, a process per core": partial(commands, ROOT, [*script, str(Machine().cores)]),
        }
        yield row("prepare", f"{count} videos of 5 s at 1080p", race(sides, warm_up=False))
    write_dataset(root, videos, count + 1)
    yield alone("prepare", "the same, after one more is added", project, *PREPARE, turns=1)


def features(folder: Path) -> Iterator[Row]:
    for person, label in enumerate(("live", "attack")):
        write_pictures(folder / "featured" / label, 50, [person])
    project = metafas.init(folder / "features", {"folder": folder / "featured"})
    write_settings(project / "params.yaml", {"split.cameras": 0})
    for line in PREPARE[:3]:
        run(project, line)
    stage = [*PYTHON, "components.features", "--method=starter"]
    yield alone("features", "100 pictures, float32", project, stage, afresh=[project / ".work/kept/features"])


def idling(folder: Path) -> Iterator[Row]:
    yield alone("help", "metafas --help", folder, ["metafas", "--help"], turns=9)
    root = write_tiny_videos(folder / "many", 5000)
    project = _project(folder / "idle", root)
    brief = {f"pretrain.{method}.steps": 1 for method in ("dr", "cs")}
    brief |= {f"meta_train.{method}.{key}": 1 for method in ("dr", "cs") for key in ("tasks", "validation_tasks")}
    write_settings(
        project / "params.yaml", brief | {f"evaluate.{key}": 1 for key in ("tasks", "validation_tasks", "inner_steps")}
    )
    run(project, ["dvc", "repro"])
    yield alone("repro", "nothing to do, beside 5,000 videos", project, ["dvc", "repro"])
    yield alone("report", "of those 5,000 videos", project, [*PYTHON, "components.report"])
    shutil.rmtree(project)
