"""Find and crop the face in every frame that the split asks for."""

from pathlib import Path

from components.stage import run
from metafas.data.cropping import build_crops
from metafas.settings.crop import CropSettings
from metafas.settings.load import load
from metafas.settings.machine import this_machine
from metafas.storage.outputs import building, output
from metafas.storage.work import work_for


def main() -> None:
    settings, target = load(CropSettings, "crop"), output("crop")
    work = work_for(target, settings, [Path("metafas/faces")])  # the video decoder has not been imported yet
    with building(target) as folder:
        build_crops(output("split"), settings, this_machine(), work, folder)


if __name__ == "__main__":
    run(main)
