"""The stages, as DVC reads them from dvc.yaml."""

import hashlib
import os
import re
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path, PurePosixPath
from typing import Any

from dvc.dependency import ParamsDependency
from dvc.repo import Repo
from dvc.stage import PipelineStage

from metafas.errors import InputError
from metafas.runtime.outputs import OUTPUTS


@dataclass(frozen=True)
class Stage:
    dvc: PipelineStage
    after: tuple[str, ...]  # the stages whose outputs it reads
    files: tuple[str, ...]  # its other dependencies: code and settings

    @property
    def name(self) -> str:
        return str(self.dvc.name)

    @property
    def slug(self) -> str:
        """A name that all three engines accept, which leaves room for a run's and a part's. No two stages share one."""
        plain = re.sub("[^a-z0-9]+", "-", self.name.lower())[:24].strip("-")
        if plain == self.name and plain[0].isalpha() and "-" not in plain:
            return plain
        return f"{plain if plain[:1].isalpha() else f's{plain}'}-{hashlib.sha256(self.name.encode()).hexdigest()[:6]}"

    @property
    def always_runs(self) -> bool:
        return bool(self.dvc.always_changed or self.dvc.is_callback)

    @property
    def meta(self) -> dict[str, Any]:
        return self.dvc.meta if isinstance(self.dvc.meta, dict) else {}

    def makes(self, path: str) -> bool:
        return any(within(path, out.def_path) for out in self.dvc.outs)


class Graph:
    """The project in the current folder. Its stages are in an order in which they can run."""

    def __init__(self) -> None:
        if not Path("dvc.yaml").is_file():
            raise InputError("there is no dvc.yaml here; run this in a project made by `metafas init`")
        self.repo = Repo()
        index = self.repo.index
        stages = {stage.name: stage for stage in index.stages if isinstance(stage, PipelineStage)}
        for stage in stages.values():
            _refuse_what_cannot_travel(stage)
        after = {
            name: sorted(other.name for other in index.graph.successors(stage) if isinstance(other, PipelineStage))
            for name, stage in stages.items()
        }
        self.stages: dict[str, Stage] = {}
        for name in TopologicalSorter(after).static_order():
            outs = [out.def_path for other in after[name] for out in stages[other].outs]
            paths = [dep.def_path for dep in stages[name].deps]
            files = [path for path in paths if not any(within(path, out) or within(out, path) for out in outs)]
            # Only outputs travel between pods, and outside this folder other files are likely to lie among them.
            if mixed := [
                p for p in paths if not within(p, str(OUTPUTS)) and any(p != o and within(o, p) for o in outs)
            ]:
                raise InputError(
                    f"{name} depends on {mixed[0]}, which holds an output; name its files and that output apart"
                )
            self.stages[name] = Stage(stages[name], tuple(after[name]), tuple(files))
        self.metrics: list[str] = ["/".join(key) for key in index.metric_keys["repo"]]

    def __getitem__(self, name: str) -> Stage:
        if name not in self.stages:
            raise InputError(f"dvc.yaml has no stage {name}")
        return self.stages[name]

    def reporting(self) -> list[Stage]:
        """The stages that make the project's metrics."""
        return [stage for stage in self.stages.values() if any(map(stage.makes, self.metrics))]


def within(path: str, folder: str) -> bool:
    return PurePosixPath(path).is_relative_to(folder)


def is_settings(dependency: object) -> bool:
    return isinstance(dependency, ParamsDependency)


def _refuse_what_cannot_travel(stage: PipelineStage) -> None:
    if stage.frozen or not os.path.samefile(stage.wdir, ".") or stage.relpath != "dvc.yaml":  # noqa: PTH121
        raise InputError(
            f"{stage.addressing} cannot run on a cluster: it is frozen, or not in the project's own folder"
        )
    for item in (*stage.deps, *stage.outs):
        path = PurePosixPath(item.def_path)
        if item.protocol != "local" or path.is_absolute() or ".." in path.parts:
            raise InputError(f"{stage.name} cannot run on a cluster: {item.def_path} is outside the project")
