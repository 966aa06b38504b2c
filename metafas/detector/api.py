"""The detector as users meet it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from metafas.data.labels import ATTACK, LIVE
from metafas.detector import adapting, stored
from metafas.detector.checking import error_counts, labelled, read_guard
from metafas.detector.drawing import drawn
from metafas.detector.examples import joined
from metafas.detector.files import Channels, Source, expanded
from metafas.detector.from_pipeline import from_pipeline
from metafas.detector.runner import Runner, a_file_per_core
from metafas.detector.scoring import Box, Result, Scorer
from metafas.errors import InputError, needing, refuse_unless_new
from metafas.faces.recording import Pixels
from metafas.progress import say, track

File = str | os.PathLike[str]
Sources = Source | Iterable[Source]


class Detector:
    """It never changes: adapting makes a new one. Threads may share one."""

    def __init__(self, contents: stored.Contents, runner: Runner | None = None) -> None:
        self._contents, self._runner = contents, runner or Runner(contents.model)
        self.threshold, self.operating_point = contents.threshold, contents.operating_point
        self.provenance = contents.provenance

    @cached_property
    def _scorer(self) -> Scorer:
        return Scorer(self._contents, self._runner)

    def score(self, source: Source, *, channels: Channels | None = None, box: Sequence[int] | None = None) -> Result:
        """The verdict on one picture, video or array. `box` is x, y, width and height of the face to score."""
        if isinstance(source, str | os.PathLike) and Path(source).is_dir():
            raise InputError(f"{source} is a folder; use score_all")
        return self._judge(next(expanded(source, channels)), box, None)

    def score_all(
        self,
        sources: Sources,
        *,
        channels: Channels | None = None,
        box: Sequence[int] | None = None,
        pictures: File | None = None,
    ) -> Iterator[Result]:
        """A verdict for each file, in order. With `pictures`, a new folder, each is also drawn there."""
        files, folder = list(expanded(sources, channels)), Path(pictures) if pictures else None
        if folder:
            refuse_unless_new(folder)

        def judge(number: int) -> Result:
            name = file.stem[:100] if isinstance(file := files[number], Path) else "array"
            return self._judge(file, box, folder / f"{number + 1}-{name}.jpg" if folder else None)

        return a_file_per_core(judge, range(len(files)))

    def _judge(self, source: Path | Pixels, box: Sequence[int] | None, picture: Path | None) -> Result:
        if box is not None and (len(box) != 4 or min(box[2:]) <= 0):
            raise InputError(f"a box is x, y and a positive width and height, and not {box}")
        result, look = self._scorer.judge(source, None if box is None else Box(*box))
        if picture and look:
            model, depth = self._contents.model, None
            if look.crop and model.network.predicts_depth:
                depth = self._runner.outputs(model.weights, self._runner.inputs([look.crop.pixels]))[0].numpy()
            picture.parent.mkdir(parents=True, exist_ok=True)
            drawn(look.frame, result, depth).save(picture, quality=90)
        return result

    def adapt(
        self,
        *,
        attack: Sources,
        live: Sources = (),
        channels: Channels | None = None,
        guard: File | None = None,
        max_apcer: float | None = None,
        max_bpcer: float | None = None,
    ) -> "Detector":
        """A detector that has learned these examples too. The last entry of its `provenance` says how that went."""
        targets = [target for target in (max_apcer, max_bpcer) if target is not None]
        if len(targets) > 1 or not all(0 < target < 100 for target in targets):
            raise InputError("give a target for APCER or for BPCER but not both, in percent, between 0 and 100")
        sources = {LIVE: list(expanded(live, channels)), ATTACK: list(expanded(attack, channels))}
        if not sources[ATTACK]:
            raise InputError("give at least one example of the attack")
        guarding = joined(self._contents.guard, read_guard(Path(guard), self._runner, self._scorer) if guard else None)
        if not guarding:
            raise InputError(
                "nothing here can show that adapting does no harm: this network keeps no features of earlier pictures. "
                "Give --guard, a labelled folder of other people and of every earlier attack"
            )
        taught = adapting.adapt(
            self._contents, self._runner, self._scorer, sources, guarding, max_apcer=max_apcer, max_bpcer=max_bpcer
        )
        return Detector(taught, self._runner)

    def check(self, folder: File) -> dict[str, Any]:
        """Error rates on a labelled folder or manifest."""
        files = labelled(Path(folder).expanduser())
        return error_counts(list(files.values()), list(track(self.score_all(files), "check", len(files))))

    def save(self, file: File, *, overwrite: bool = False) -> None:
        stored.write(self._contents, Path(file).expanduser(), overwrite=overwrite)

    def export(self, file: File, *, overwrite: bool = False) -> None:
        """Write it as ONNX."""
        stored.refuse_to_replace(target := Path(file).expanduser(), overwrite=overwrite)
        with needing("onnx"):
            from metafas.detector.exporting import as_onnx
        stored.write_whole(target, as_onnx(self._contents), overwrite=overwrite)


def load(detector: File | None = None) -> Detector:
    """A detector's file, a folder in which the pipeline left a meta-learner, or by default the starter."""
    path = stored.STARTER if detector in (None, "starter") else Path(detector or "").expanduser()
    contents = from_pipeline(path) if path.is_dir() else stored.read(path)
    if contents.model.synthetic:
        say("This detector was trained on the synthetic demo, and knows nothing of real attacks.")
    return Detector(contents)


def score(source: Source, *, detector: File | None = None, **options: Any) -> Result:
    return load(detector).score(source, **options)


def adapt(*, out: File | None = None, start: File | None = None, overwrite: bool = False, **examples: Any) -> Detector:
    if out:
        stored.refuse_to_replace(Path(out).expanduser(), overwrite=overwrite)
    detector = load(start).adapt(**examples)
    if out:
        detector.save(out, overwrite=overwrite)
    return detector


def check(folder: File, *, detector: File | None = None) -> dict[str, Any]:
    return load(detector).check(folder)


def export(detector: File | None, out: File, *, overwrite: bool = False) -> None:
    load(detector).export(out, overwrite=overwrite)
