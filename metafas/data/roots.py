"""Where an indexed file is on this machine."""

from pathlib import Path

from metafas.data.entries import DEMO, base_of
from metafas.settings.machine import Machine
from metafas.storage.outputs import output


def root_of(dataset: str, machine: Machine) -> Path:
    return output("demo") if dataset == DEMO else machine.root(dataset)


def folder_of(dataset: str, machine: Machine) -> Path:
    return base_of(root_of(dataset, machine))
