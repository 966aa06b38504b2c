"""Settings of one machine, which neither git nor DVC tracks."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from metafas.errors import InputError, is_missing
from metafas.settings.loading import load
from metafas.settings.section import Section, limited

MACHINE_FILE = "machine.yaml"


@dataclass(frozen=True, kw_only=True)
class Machine(Section):
    datasets: dict[str, str] = field(default_factory=dict)
    prnet: str | None = None
    device: str = "auto"
    workers: int | None = limited(None, ge=1)
    processes: int | None = limited(None, ge=1, le=64)  # that share meta-training; by default one for each GPU

    @property
    def cores(self) -> int:
        return self.workers or os.process_cpu_count() or 1

    def root(self, dataset: str) -> Path:
        """Where a dataset's raw files are. A relative root starts at the project."""
        if dataset not in self.datasets:
            raise InputError(f"{dataset} has no root; put `datasets: {{{dataset}: PATH}}` in {MACHINE_FILE}")
        root = _project() / Path(self.datasets[dataset]).expanduser()
        if is_missing(root.resolve()):
            raise InputError(f"{root} does not exist; mount it, or correct datasets.{dataset} in {MACHINE_FILE}")
        return root

    def prnet_folder(self) -> Path:
        if not self.prnet:
            raise InputError(
                f"depth.source is prnet, so put `prnet: PATH` in {MACHINE_FILE}: a clone of github.com/YadiraF/PRNet, "
                "with the weights that its README links to in Data/net-data"
            )
        return _project() / Path(self.prnet).expanduser()


def _project() -> Path:
    # An experiment runs in a snapshot without untracked files; DVC_ROOT names the project that it came from.
    return Path(os.environ.get("DVC_ROOT", "."))


def this_machine() -> Machine:
    file = _project() / MACHINE_FILE
    return load(Machine, file=file) if file.exists() else Machine()
