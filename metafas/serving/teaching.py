"""Lessons that are given on the page. The detectors of the last few stay in memory, to be tried and downloaded."""

from collections import deque
from collections.abc import Sequence
from typing import Any

from fastapi import HTTPException

from metafas.detector.api import Detector
from metafas.detector.outcome import outcome_of
from metafas.detector.scoring import Limits
from metafas.errors import DoubtfulLabelsError, InputError
from metafas.records.labels import ATTACK, LIVE

MOST_EXAMPLES = 40
KEPT = 8  # detectors, so that a lesson in one tab does not undo that in another


class Classroom:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._taught = limits, deque[Detector](maxlen=KEPT)

    def teach(self, detector: Detector, examples: Sequence[tuple[str, bytes]], *, force: bool) -> dict[str, Any]:
        """Each example comes with its label."""
        if {label for label, _ in examples} - {LIVE, ATTACK}:
            raise HTTPException(400, "send a form whose files are named live or attack")
        before = [detector.scorer.judge(upload, limits=self._limits).result for _, upload in examples]
        live, attack = ([upload for label, upload in examples if label == wanted] for wanted in (LIVE, ATTACK))
        try:
            taught = detector.adapt(live=live, attack=attack, force=force)
        except DoubtfulLabelsError as error:
            raise HTTPException(409, error.args[0]) from None
        except InputError as error:
            raise HTTPException(400, str(error)) from None
        self._taught.append(taught)
        return {
            "detector": taught.digest,
            "before": [result.as_dict() for result in before],
            "after": [taught.score(upload).as_dict() for _, upload in examples],
            "outcome": outcome_of(taught.provenance[-1]),
        }

    def taught(self, digest: str) -> Detector:
        for detector in list(self._taught):
            if detector.digest == digest:
                return detector
        raise HTTPException(404, "that lesson is no longer kept; teach it again")
