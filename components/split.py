"""Give every file its set, role and way in each fold of the benchmark."""

from metafas.runtime.outputs import atomic_folder, output
from metafas.runtime.program import run_stage
from metafas.settings.data import SplitSettings
from metafas.settings.loading import load
from metafas.splits.split import build_split


def main() -> None:
    with atomic_folder(output("split")) as folder, atomic_folder(output("notes")) as notes:
        build_split(output("index"), load(SplitSettings, "split"), folder, notes)


if __name__ == "__main__":
    run_stage(main)
