"""`metafas suggest`: of many unlabelled pictures, the few from which a detector would learn most."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from metafas.detector.local import as_local, logit_of
from metafas.detector.results import Result, Suggestion
from metafas.detector.scoring import Scorer, a_file_per_core
from metafas.detector.stored import DetectorState
from metafas.errors import InputError
from metafas.faces.decode import Media
from metafas.models.local import MARGIN, places_of
from metafas.models.network import one_thread
from metafas.runtime.progress import say, track

MAX_FILES = 20_000
NEAR_COPY = 0.1  # a distance, which is 1 less the cosine in the metric that lessons use
SURE_WORTH = 0.1  # of a picture that is far from the threshold, where one right at it has 1
NEAR = 1.0  # of the logit, from the threshold
NEAR_THE_THRESHOLD, UNLIKE = "near the threshold", "unlike anything taught"


def suggest(state: DetectorState, scorer: Scorer, files: Sequence[Media], count: int) -> list[Suggestion]:
    if not state.model.network.classifies_features:
        raise InputError("this network has no features by which to tell pictures apart; suggest with the starter")
    if len(files) > MAX_FILES:
        raise InputError(f"there are {len(files):,} files, and the limit is {MAX_FILES:,}; give a sample of them")
    with one_thread():
        weights = as_local(state).model.weights

    @one_thread()
    def placed(features: torch.Tensor) -> NDArray[np.float32]:
        return places_of(weights, features).numpy()

    def judge(file: Media) -> tuple[Result, float, NDArray[np.float32]] | None:
        result, frame, _ = scorer.judge(file)
        if not frame or result.score is None:
            return None
        return result, result.score, placed(torch.from_numpy(frame.least_live.inputs))[0]

    judged = list(filter(None, track(a_file_per_core(judge, files), "suggest", len(files))))
    if len(judged) < len(files):
        say(f"{len(files) - len(judged):,} of {len(files):,} files have no score, and are passed over.")
    if not judged:
        return []
    results, scores, places = zip(*judged, strict=True)
    margins = (logit_of(scores) - logit_of(state.threshold)).abs().numpy()
    rows = np.stack(places)
    taught = placed(state.lessons.inputs) if state.lessons else rows[:0]
    chosen = most_worth_a_look(rows, margins, taught, count)
    return [Suggestion(results[row], NEAR_THE_THRESHOLD if margins[row] < NEAR else UNLIKE) for row in chosen]


def most_worth_a_look(
    places: NDArray[np.float32], margins: NDArray[np.float64], taught: NDArray[np.float32], count: int
) -> list[int]:
    """Rows of `places`, which are unit vectors. Each in turn has the most doubt times distance from all before it."""
    doubt = np.interp(margins, (0, MARGIN), (1, SURE_WORTH))
    distance = 1 - (places @ taught.T).max(axis=1, initial=0)
    chosen: list[int] = []
    while len(chosen) < count and (distance > NEAR_COPY).any():
        chosen.append(int(np.where(distance > NEAR_COPY, doubt * distance, 0).argmax()))
        distance = np.minimum(distance, 1 - places @ places[chosen[-1]])
    return chosen
