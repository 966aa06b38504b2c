"""The detector as users meet it. Only the methods that need torch import it, so an export is scored without."""

import copy
import os
import pickle
from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, cast

from metafas.detector.crop_model import CropModel
from metafas.detector.exported import ExportedModel
from metafas.detector.operating_point import chosen_target, given_target
from metafas.detector.results import Box, Result, Results, Suggestion
from metafas.detector.scoring import Scorer, a_file_per_core
from metafas.detector.sources import Channels, Source, Sources, every_source, one_source
from metafas.errors import InputError, needing, refuse_unless_new, user_path
from metafas.faces.decode import Media, frame_of, opened
from metafas.records.labels import ATTACK, LIVE

if TYPE_CHECKING:
    from metafas.detector.remembered import Examples
    from metafas.detector.runner import TorchModel
    from metafas.detector.stored import DetectorState

File = str | os.PathLike[str]


class Detector:
    """Tells live faces from attacks. Get one from `metafas.load`.

    It never changes: adapting makes a new one. Threads and forked processes may share one, and it can be pickled.
    """

    scorer: Scorer

    def __init__(self, model: "DetectorState | ExportedModel") -> None:  # noqa: UP037 (`inspect` would evaluate it)
        vars(self)["scorer"] = Scorer(model if isinstance(model, ExportedModel) else _in_torch(model))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        advice = "; for another threshold, use calibrate" if name == "threshold" else ""
        raise AttributeError(f"a detector never changes, so {name} cannot be set{advice}")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a detector never changes, so {name} cannot be deleted")

    def __reduce__(self) -> tuple[Callable[..., Detector], tuple[object, ...]]:
        if isinstance(model := self.scorer.model, ExportedModel):
            return _reopened, (model.file, self.digest)
        # As plain bytes: a process pool would move bare tensors into shared memory, where they need their sender.
        return _unpickled, (pickle.dumps(self._state),)

    @property
    def _state(self) -> DetectorState:
        if isinstance(model := self.scorer.model, ExportedModel):
            raise InputError(
                f"{model.file} is an export, which can only score; give the detector that it was exported from"
            )
        return cast("TorchModel", model).state

    @property
    def is_export(self) -> bool:
        """Whether it was loaded from an ONNX file. It then scores and checks, and cannot be changed or saved."""
        return isinstance(self.scorer.model, ExportedModel)

    @property
    def digest(self) -> str:
        """It names this detector in every result. It changes with the weights or the threshold, and not on export."""
        return self.scorer.description.digest

    @property
    def threshold(self) -> float:
        """A score of at least this is live."""
        return self.scorer.description.threshold

    @property
    def operating_point(self) -> str:
        """How the threshold was chosen, in words."""
        return self.scorer.description.operating_point

    @property
    def provenance(self) -> list[dict[str, Any]]:
        """Where the meta-learner came from, and then a report of each lesson. This is a copy."""
        return copy.deepcopy(self.scorer.description.provenance)

    def info(self) -> dict[str, Any]:
        """What it is, where it came from, and what was done to it since."""
        return self.scorer.description.as_dict()

    def score(self, source: Source, *, channels: Channels | None = None, box: Sequence[int] | None = None) -> Result:
        """The verdict on one picture or video.

        `source` is a path, bytes, a binary file, a Pillow image, or an array whose `channels` are "rgb" or "bgr".
        `box` is x, y, width and height of the one face to judge; without it, every usable face must be live.
        """
        return self.scorer.judge(one_source(source, channels), _checked(box)).result

    def score_all(
        self,
        sources: Sources,
        *,
        channels: Channels | None = None,
        box: Sequence[int] | None = None,
        pictures: File | None = None,
    ) -> Results:
        """A verdict for each source, with folders searched. With `pictures`, a new folder, each is also drawn there."""
        files, face = list(every_source(sources, channels)), _checked(box)
        folder = None if pictures is None else user_path(pictures)
        if folder:
            refuse_unless_new(folder)

        def judge(number: int) -> Result:
            name = file.stem[:100] if isinstance(file := files[number], Path) else "array"
            return self._judge(file, face, folder / f"{number + 1}-{name}.jpg" if folder else None)

        return Results(a_file_per_core(judge, range(len(files))))

    def _judge(self, source: Media, box: Box | None, drawing: Path | None) -> Result:
        result, frame, _ = self.scorer.judge(source, box)
        if drawing and frame:
            from metafas.detector.drawing import drawn

            depth = self.scorer.model.depth(frame.least_live.inputs) if frame.judged else None
            with opened(source) as recording:
                pixels = frame_of(recording, frame.number)
            drawing.parent.mkdir(parents=True, exist_ok=True)
            drawn(pixels, result, depth).save(drawing, quality=90)
        return result

    def adapt(
        self,
        *,
        attack: Sources = (),
        live: Sources = (),
        channels: Channels | None = None,
        guard: File | None = None,
        max_apcer: float | None = None,
        max_bpcer: float | None = None,
        default_threshold: bool = False,
        force: bool = False,
    ) -> Detector:
        """A detector that has learned these examples too. The last entry of its `provenance` says how that went.

        `guard` is a labelled folder on which to look for harm. `max_apcer` or `max_bpcer`, in percent, sets the
        threshold, and holds for later lessons too, until one gives another or asks for the `default_threshold`.
        Examples whose labels look mistaken are refused, unless `force` insists.
        """
        state, given = self._state, given_target(max_apcer, max_bpcer)
        target = chosen_target(state.target, given, default_threshold, guarded=guard is not None)
        sources = {LIVE: list(every_source(live, channels)), ATTACK: list(every_source(attack, channels))}
        if not any(sources.values()):
            raise InputError("give at least one example, with --live or --attack")
        from metafas.detector.lesson import learn_lesson

        return Detector(learn_lesson(state, sources, self._guard(guard), target, force=force))

    def withdraw(
        self,
        *,
        lessons: int | Iterable[int] = (),
        examples: Sources = (),
        channels: Channels | None = None,
        guard: File | None = None,
        max_apcer: float | None = None,
        max_bpcer: float | None = None,
        default_threshold: bool = False,
    ) -> Detector:
        """A detector that never had these examples, or these lessons, which go by their place in `provenance`.

        A target for the threshold holds, and is met anew; see `adapt`.
        """
        state, given = self._state, given_target(max_apcer, max_bpcer)
        target = chosen_target(state.target, given, default_threshold, guarded=guard is not None)
        numbers = {lessons} if isinstance(lessons, int) else set(lessons)
        if not all(isinstance(number, int) for number in numbers):
            raise InputError("give each lesson as a whole number")
        if not (sources := list(every_source(examples, channels))) and not numbers:
            raise InputError("say what to withdraw, with --lesson or --example")
        from metafas.detector.withdrawal import withdraw

        return Detector(withdraw(state, numbers, sources, self._guard(guard), target))

    def _guard(self, folder: File | None) -> Examples | None:
        from metafas.detector.guard import read_guard

        return None if folder is None else read_guard(user_path(folder), self.scorer)

    def calibrate(self, folder: File, *, max_apcer: float | None = None, max_bpcer: float | None = None) -> Detector:
        """The same detector, with a threshold that meets the target, in percent, on a labelled folder or manifest."""
        if not (target := given_target(max_apcer, max_bpcer)):
            raise InputError("give a target in percent, with --max-apcer or --max-bpcer")
        state = self._state
        from metafas.detector.calibration import calibrated

        return Detector(calibrated(state, self.scorer, user_path(folder), target._replace(calibrated=True)))

    def check(self, folder: File) -> dict[str, Any]:
        """Error rates on a labelled folder or manifest, leaving out the pictures that this detector learned from."""
        from metafas.detector.checking import check_folder

        return dict(check_folder(user_path(folder), [self.scorer])["detectors"][0])

    def suggest(self, sources: Sources, *, count: int = 10, channels: Channels | None = None) -> list[Suggestion]:
        """Up to so many of these unlabelled pictures, from the one that is most worth labelling."""
        if count < 1:
            raise InputError(f"the count is {count}; ask for at least one")
        state = self._state
        from metafas.detector.suggesting import suggest

        return suggest(state, self.scorer, list(every_source(sources, channels)), count)

    def save(self, file: File, *, overwrite: bool = False) -> None:
        """Write it as one file. Even with `overwrite`, it replaces no detector whose lessons this one lacks."""
        state = self._state
        from metafas.detector.saving import save_detector

        save_detector(state, user_path(file), overwrite=overwrite)

    def as_bytes(self) -> bytes:
        """The content of that file."""
        state = self._state
        from metafas.detector.stored import as_bytes

        return as_bytes(state)

    def export(self, file: File, *, overwrite: bool = False) -> None:
        """Write it as one ONNX file, with its preprocessing and threshold. This needs the extra `onnx`."""
        state = self._state
        with needing("onnx"):
            from metafas.detector.exporting import as_onnx
        from metafas.detector.saving import save_export

        save_export(lambda: as_onnx(state), user_path(file), overwrite=overwrite)


def _in_torch(state: DetectorState) -> CropModel:
    from metafas.detector.runner import TorchModel

    return TorchModel(state)


def _reopened(file: Path, digest: str) -> Detector:
    if (detector := Detector(ExportedModel(file))).digest != digest:
        raise InputError(f"{file} was replaced after it was loaded; load it again")
    return detector


def _unpickled(state: bytes) -> Detector:
    return Detector(pickle.loads(state))


def _checked(box: Sequence[int] | None) -> Box | None:
    if box is None:
        return None
    if len(box) != 4 or not all(isinstance(value, Real) for value in box) or min(box[2:]) <= 0:
        raise InputError("a box is four numbers: x, y, and a positive width and height")
    return Box(*box)
