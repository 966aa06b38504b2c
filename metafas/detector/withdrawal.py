"""`metafas withdraw`: take lessons or examples back, and erase all that the detector keeps of them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from metafas.detector.examples import example_frames, name_of
from metafas.detector.guard import threshold_on_guard
from metafas.detector.local import LocalUpdater, as_local
from metafas.detector.operating_point import DEFAULT_POINT, Target
from metafas.detector.remembered import Examples, joined
from metafas.detector.runner import Runner
from metafas.detector.seen import pixel_digest
from metafas.detector.stored import DetectorState
from metafas.detector.update import scores_on
from metafas.errors import InputError, some
from metafas.faces.decode import Media
from metafas.faces.recording import UnreadableError
from metafas.models.network import one_thread
from metafas.runtime.progress import say


@one_thread()
def withdraw(
    state: DetectorState,
    lessons: Collection[int],
    sources: Sequence[Media],
    users_guard: Examples | None,
    target: Target | None,
) -> DetectorState:
    """A picture that a withdrawn lesson shares with another stays in the other. A withdrawn example leaves them all."""
    if not state.model.network.classifies_features:
        raise InputError(
            "this network's lessons are not local, so they are mixed into its weights and cannot be taken out; "
            "adapt the meta-learner again to the examples that you want to keep"
        )
    held = [number for number, lesson in enumerate(state.provenance) if lesson.get("pictures")]
    if unknown := sorted(set(lessons) - set(held)):
        has = f"its lessons are {some(held, 20)}" if held else "it has none"
        raise InputError(f"the detector has no lesson {some(unknown)}; {has}")
    digests = {digest for number, source in enumerate(sources) for digest in _taught_frames(state, source, number)}
    kept = without(as_local(state), lessons, digests)
    update = LocalUpdater(kept, runner := Runner(kept.model)).learn(kept.lessons)
    threshold, point = update.threshold, DEFAULT_POINT
    if target and target.calibrated:
        threshold, point = kept.threshold, target.as_kept
    elif target:  # the old threshold was fitted with what is now withdrawn
        guard = joined(kept.guard, users_guard)
        scored = [(guard, scores_on(runner, update.weights, guard))] if guard else []
        threshold, point = threshold_on_guard(scored, target)
    record = state.entry(withdrawn=len(state.taught) - len(kept.taught))
    return replace(
        kept,
        model=replace(kept.model, weights=update.weights),
        threshold=threshold,
        target=target,
        operating_point=point,
        origin=kept.origin or kept.model.weights,
        provenance=[*kept.provenance, record],
    )


def without(state: DetectorState, lessons: Collection[int], digests: Collection[str]) -> DetectorState:
    """With their features, thumbnails and digests gone. The weights must then be learned again."""
    pictures = state.pictures
    keep = np.array([picture.lesson not in lessons and picture.digest not in digests for picture in pictures], bool)
    thumbnails = {}
    for label, rows in state.thumbnails.items():
        # The examples' thumbnails come last, after any from training. Version 1 of the file kept none.
        flags = keep[[picture.label == label for picture in pictures]][::-1][: len(rows)]
        thumbnails[label] = np.delete(rows, len(rows) - 1 - np.flatnonzero(~flags), axis=0)
    provenance = [lesson | {"pictures": {}} if "pictures" in lesson else lesson for lesson in state.provenance]
    for picture in (picture for picture, kept in zip(pictures, keep, strict=True) if kept):
        provenance[picture.lesson]["pictures"][picture.digest] = picture.label
    features = state.lessons.take(np.flatnonzero(keep)) if state.lessons and keep.any() else None
    gone = {picture.lesson for picture, kept in zip(pictures, keep, strict=True) if not kept}
    if state.untaught and not all(provenance[number].get("local") for number in gone):
        say("These pictures were mixed into a linear head, so all that remain are learned anew. Check the result.")
        state = replace(state, origin=state.untaught, untaught=None)
    return replace(state, lessons=features, thumbnails=thumbnails, provenance=provenance)


def _taught_frames(state: DetectorState, source: Media, number: int) -> set[str]:
    name = name_of(source, "withdrawn", number)
    try:
        digests = set(map(pixel_digest, example_frames(source))) & state.taught.keys()
    except UnreadableError as error:
        raise InputError(f"{name} cannot be read ({error}); withdraw its whole lesson with --lesson") from None
    if not digests:
        raise InputError(
            f"the detector was not taught {name}; give the very file that it learned from, "
            "or withdraw the whole lesson with --lesson"
        )
    return digests
