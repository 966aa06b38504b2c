"""Make a detector of a network that the pipeline trained and evaluated."""

import re
from dataclasses import replace
from pathlib import Path

import torch

from metafas.detector.operating_point import DEFAULT_POINT
from metafas.detector.remembered import Examples
from metafas.detector.runner import Runner
from metafas.detector.seen import as_rows
from metafas.detector.stored import DetectorState
from metafas.episodes.fold import FoldData, load_fold
from metafas.episodes.inputs import crops_for
from metafas.errors import InputError
from metafas.models.model import WEIGHTS, Model, load_model
from metafas.models.network import one_thread
from metafas.records.labels import ATTACK, LIVE
from metafas.records.split import TRAIN, VALIDATION
from metafas.runtime.on_demand import DEFERRED
from metafas.runtime.shards import Shards
from metafas.runtime.sorting import natural_order

GUARD_FEATURES, GUARD_CROPS = 800, 200
_CELL = re.compile(r"(?P<method>.+?)(-\d+shot)?-fold(?P<fold>\d+)-seed(?P<seed>\d+)")
# By a cell's stage: how far below outputs/ it lies, the stage that evaluates it, and the model's folder there.
_STAGES = {
    "meta_train": (1, "meta", "adapted/model"),
    "meta": (2, "meta", "adapted/model"),
    "pretrain": (1, "baseline", "model"),
    "baseline": (2, "baseline", "model"),
}


@one_thread()
def from_pipeline(folder: Path) -> DetectorState:
    """`folder` is a cell of pretrain, meta_train or their evaluation, a folder in one, or a copy of its model."""
    folder = folder.resolve()
    cell = next(
        (f for f in (folder, *folder.parents[:2]) if _CELL.fullmatch(f.name) and f.parent.name in _STAGES), None
    )
    if cell:
        folder = _evaluated(cell, folder)
    if not (folder / WEIGHTS).is_file():
        raise InputError(
            f"{folder} holds no model; give a detector, or a folder such as outputs/meta_train/dr-5shot-fold1-seed0"
        )
    model = load_model(folder)
    if model.threshold is None or (unadapted := model.unadapted_threshold) is None:
        raise InputError(f"{folder} has not been evaluated as a detector, so it has no threshold; run `dvc repro`")
    if model.two_way_threshold is not None:
        model = replace(model, threshold=model.two_way_threshold)
    guard, thumbnails = None, {label: as_rows([]) for label in (LIVE, ATTACK)}
    if cell and (outputs := _outputs(cell)).joinpath("crop").is_dir() and (named := _CELL.fullmatch(cell.name)):
        crops = crops_for(outputs / "crop", outputs / "inputs" / named["method"])
        data = load_fold(outputs / "split", crops, None, int(named["fold"]))
        if data.crop != model.crop:
            raise InputError(f"the crops in {outputs} have changed since this model was trained; run `dvc repro`")
        guard = _validation_set(model, data, outputs / "features" / named["method"])
        shards = Shards(crops, "thumbnails", len(data.digests))
        learned = {picture.file: picture.crop for picture in data.real if picture.file.set in (TRAIN, VALIDATION)}
        for label in thumbnails:
            if rows := [crop for file, crop in learned.items() if file.label == label]:
                thumbnails[label] = as_rows(shards.take(rows))
    return DetectorState(
        model=model,
        threshold=unadapted,
        default_threshold=unadapted,
        operating_point=DEFAULT_POINT,
        guard=guard,
        thumbnails=thumbnails,
        provenance=[{"meta_learner": cell.name if cell else folder.name, "synthetic": model.synthetic}],
    )


def _outputs(cell: Path) -> Path:
    return cell.parents[_STAGES[cell.parent.name][0]]


def _evaluated(cell: Path, folder: Path) -> Path:
    """The model that has this cell's weights and its thresholds. Of a baseline's several, that with the most shots."""
    _, stage, inside = _STAGES[cell.parent.name]
    pattern = cell.name.replace("-fold", "-*shot-fold") if cell.parent.name == "pretrain" else cell.name
    cells = sorted((_outputs(cell) / "evaluate" / stage).glob(pattern), key=lambda path: natural_order(path.name))
    models, weights = [each / inside for each in cells if (each / inside).is_dir()], folder / WEIGHTS
    if not models:
        return folder
    if weights.exists():
        models = [model for model in models if (model / WEIGHTS).read_bytes() == weights.read_bytes()]
    if not models:
        raise InputError(f"{folder} is not the model that was last evaluated; run `dvc repro`")
    return models[-1]


def _validation_set(model: Model, data: FoldData, features: Path) -> Examples:
    """An even spread of it, with at most one picture of each class in a recording if it has enough of them."""
    most, pictures = GUARD_FEATURES if model.network.classifies_features else GUARD_CROPS, data.of(VALIDATION)
    groups = {picture: f"{picture.file.way}/{picture.file.subject or picture.file.group}" for picture in pictures}
    if len(distinct := list({group: picture for picture, group in groups.items()}.values())) >= most / 2:
        pictures = distinct
    pictures = [pictures[n * len(pictures) // most] for n in range(most)] if len(pictures) > most else pictures
    numbers = {group: f"guard {number}" for number, group in enumerate(dict.fromkeys(groups.values()))}
    kinds = tuple(picture.file.attack_type or LIVE for picture in pictures)
    # The pipeline's features save running the backbone again, unless they have been made anew since.
    runner = Runner(model)
    inputs = runner.inputs(list(data.pixels(pictures[:1])))
    if any(features.glob("*.npy")) or (features / DEFERRED).exists():
        kept = torch.from_numpy(Shards(features, "features", len(data.digests)).take([p.crop for p in pictures]))
        if kept.shape[1:] == inputs.shape[1:] and torch.cosine_similarity(kept[:1], inputs) > 0.999:
            inputs = kept
    if len(inputs) < len(pictures):
        inputs = runner.inputs(list(data.pixels(pictures)))
    return Examples(inputs, kinds, tuple(numbers[groups[picture]] for picture in pictures))
