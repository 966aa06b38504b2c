"""The rows of using a detector: scoring beside its peers, and the commands that have none."""

import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import metafas
from benchmarks.commands import ROOT, alone, commands
from benchmarks.media import write_pictures
from benchmarks.peers.backbones import write_onnx
from benchmarks.race import OURS, Job, Row, Side, race, row
from metafas.detector.runner import PRECISION

NAMES, FOLDER = ("starter", "fast"), 48


def _runtimes(name: str, folder: Path) -> dict[str, str]:
    """The peers, each with its argument for peers/score.py."""
    if not (file := folder / f"peer-{name}.onnx").exists():
        write_onnx(name, file)
    return {f"transformers, {each}": each for each in ("float32", PRECISION)} | {"ONNX Runtime, float32": str(file)}


def _ours(name: str, batches: list[list[Path]]) -> Job:
    detector, queue = metafas.load(name), cycle(batches)
    return lambda: list(detector.score_all(next(queue)))


def _theirs(name: str, runtime: str, batches: list[list[Path]]) -> Job:
    from benchmarks.peers.score import Scorer

    scorer, queue = Scorer(name, runtime), cycle(batches)
    return lambda: scorer(next(queue))


def _in_python(name: str, folder: Path, batches: list[list[Path]]) -> dict[str, Side]:
    peers = {peer: partial(_theirs, name, runtime, batches) for peer, runtime in _runtimes(name, folder).items()}
    return {OURS: partial(_ours, name, batches), **peers}


def _as_commands(name: str, detector: str | Path, runtimes: dict[str, str], path: Path) -> dict[str, Side]:
    script = [sys.executable, "-m", "benchmarks.peers.score", name]
    peers = {peer: partial(commands, ROOT, [*script, runtime, path]) for peer, runtime in runtimes.items()}
    return {OURS: partial(commands, ROOT, ["metafas", "score", "--detector", detector, "--exit-zero", path]), **peers}


def scoring(folder: Path) -> Iterator[Row]:
    files = sorted(write_pictures(folder / "pictures", FOLDER).iterdir())
    for name in NAMES:
        ours = f"{name} in {PRECISION}"
        yield row("score", f"{ours}, one picture", race(_in_python(name, folder, [[file] for file in files]), 30))
        yield row("score", f"{ours}, {FOLDER} pictures", race(_in_python(name, folder, [files])))
        sides = _as_commands(name, name, _runtimes(name, folder), files[0])
        yield row("score", f"{ours}, one picture, as a command", race(sides, warm_up=False))
    metafas.export("fast", export := folder / "fast.onnx")
    onnx_peer = {peer: runtime for peer, runtime in _runtimes("fast", folder).items() if runtime.endswith(".onnx")}
    sides = _as_commands("fast", export, onnx_peer, files[0])
    yield row("score", "the export of fast, one picture, as a command", race(sides, 9))


def scoring_many(folder: Path) -> Iterator[Row]:
    pictures = write_pictures(folder / "many-pictures", 1000)
    sides = _as_commands("starter", "starter", _runtimes("starter", folder), pictures)
    yield row("score", f"starter in {PRECISION}, 1,000 pictures, as a command", race(sides, warm_up=False))


def teaching(folder: Path) -> Iterator[Row]:
    for count in (10, 80):
        labelled, work = folder / f"labelled-{count}", f"{count} pictures"
        for person, label in enumerate(("live", "attack")):
            write_pictures(labelled / label, count // 2, [person])
        examples, out = [f"--{label}={labelled / label}" for label in ("live", "attack")], ["--out=out/d"]
        lines = {
            "adapt": ["adapt", *examples, "--force", *out],
            "check": ["check", str(labelled)],
            "calibrate": ["calibrate", "starter", str(labelled), "--max-bpcer=99", *out],
        }
        for name, line in lines.items():
            yield alone(name, work, folder, ["metafas", *line], afresh=[folder / "out"])
    yield alone("export", "the starter", folder, ["metafas", "export", "starter", "d.onnx", "--overwrite"])
