"""python -m starters FOLDER: make both starters from the listed sources, and put them into the package."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import metafas
from metafas.detector import stored
from metafas.detector.crop_model import STARTERS
from metafas.detector.from_pipeline import from_pipeline
from metafas.detector.seen import as_rows
from metafas.errors import plain_errors
from metafas.runtime.outputs import atomic_file
from metafas.runtime.progress import say
from starters.sources import gather

PARAMS, SESSIONS = Path(__file__).with_name("params.yaml"), 1500


def main(
    folder: Annotated[
        Path, typer.Argument(help="For the pictures and the DVC project. A second run goes on from them.")
    ],
    clones: Annotated[
        Path | None, typer.Option(help="Where the repositories are kept. Default: FOLDER/clones.")
    ] = None,
) -> None:
    sources, sessions, project = (folder.resolve() / name for name in ("sources", "sessions", "project"))
    if _unfinished(sources):
        gather(clones or folder / "clones", sources)
    if _unfinished(sessions):
        metafas.simulate(sources, sessions, SESSIONS)
    if project.exists():
        metafas.update(project)
    else:
        metafas.init(project, {"folder": sessions})
    shutil.copyfile(PARAMS, project / "params.yaml")
    subprocess.run(["dvc", "repro"], cwd=project, check=True)
    for name, file in STARTERS.items():
        state = from_pipeline(project / f"outputs/meta_train/{name}-1shot-fold1-seed0")
        # Nobody will check a starter on simulated sessions, so it need not recognise them.
        state = replace(state, thumbnails=dict.fromkeys(state.thumbnails, as_rows([])))
        with atomic_file(file) as stream:
            stream.write(stored.as_bytes(state))
        say(f"Wrote {file}")


def _unfinished(dataset: Path) -> bool:
    """Its manifest is written last. What an interrupted run left is removed."""
    if (dataset / "manifest.csv").exists():
        return False
    shutil.rmtree(dataset, ignore_errors=True)
    return True


with plain_errors():
    typer.run(main)
