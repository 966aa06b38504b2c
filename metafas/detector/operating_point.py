"""Choose a threshold that meets a user's target, as far as the data can show."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from metafas.errors import InputError
from metafas.measures.intervals import Count, fewest_to_show, most_wrong
from metafas.measures.thresholds import allowing_attacks, rejecting_lives
from metafas.records.labels import ATTACK, LIVE

DEFAULT_POINT = "the default threshold, which was set when the meta-learner was trained"
USELESS = 50  # percent of the other error
HOW_TO_CHANGE = "give another --max-apcer or --max-bpcer, or --default-threshold"


class Target(NamedTuple):
    rate: str  # APCER or BPCER
    percent: float
    guarded: bool  # whether it was met on a guard set of the user's, which the detector does not keep
    calibrated: bool = False  # whether `calibrate` met it. Later lessons then keep the threshold, and do not fit it

    @property
    def label(self) -> str:
        """Of the files on which that rate is counted."""
        return ATTACK if self.rate == "APCER" else LIVE

    def __str__(self) -> str:
        return f"{self.rate} below {self.percent:g}%"

    @property
    def as_kept(self) -> str:
        """The operating point of a calibrated detector whose examples have changed since."""
        return f"the threshold that was calibrated for {self} before its examples changed; calibrate it again"


def given_target(max_apcer: float | None, max_bpcer: float | None) -> Target | None:
    rates = {"APCER": max_apcer, "BPCER": max_bpcer}
    given = [Target(rate, float(percent), False) for rate, percent in rates.items() if percent is not None]
    if len(given) > 1:
        raise InputError("give only one of --max-apcer and --max-bpcer")
    if given and not 0 < given[0].percent < 100:
        raise InputError(f"the target is {given[0].percent:g}; give it in percent, between 0 and 100")
    return given[0] if given else None


def chosen_target(earlier: Target | None, given: Target | None, default: bool, *, guarded: bool) -> Target | None:
    """The target of a lesson: the one that it gives, or else the earlier one."""
    if given and default:
        raise InputError("give only one of --max-apcer, --max-bpcer and --default-threshold")
    if given and earlier and earlier.calibrated and not guarded:
        raise InputError(
            f"this detector was calibrated for {earlier} on files of yours, and a new target here would not be. "
            "Leave the target out, and run `metafas calibrate` afterwards"
        )
    if given or default or not earlier:
        return given and given._replace(guarded=guarded)
    if earlier.guarded and not guarded:
        raise InputError(
            f"this detector keeps its {earlier} on a guard set of yours; give that --guard again, or {HOW_TO_CHANGE}"
        )
    return earlier if earlier.calibrated else earlier._replace(guarded=guarded)


class Evidence(NamedTuple):
    """The files of one class. Each recording counts once, and its files share that count."""

    scores: NDArray[np.float64]
    recordings: Sequence[Hashable]  # of each file
    types: Sequence[str] = ()  # of each file, if the target must hold for each type of attack too

    @property
    def independent(self) -> int:
        return len(set(self.recordings))

    def allowed(self, target: Target) -> Iterator[tuple[NDArray[np.float64], int]]:
        """Sets of scores, with how many of the worst of each may be wrong."""
        sizes, budget = Counter(self.recordings), most_wrong(self.independent, target.percent)
        worst_first = np.argsort(-self.scores if target.label == ATTACK else self.scores)
        shares = np.cumsum([1 / sizes[self.recordings[row]] for row in worst_first])
        yield self.scores, int((shares <= budget + 1e-9).sum())
        types = np.array(self.types)
        for scores in [self.scores[types == kind] for kind in np.unique(types)] or [self.scores]:
            yield scores, math.floor(len(scores) * target.percent / 100)


def refuse_if_too_few(count: int, target: Target, advice: str) -> None:
    if count < (needed := fewest_to_show(target.percent)):
        raise InputError(
            f"{count:,} independent {target.label} examples cannot show that {target.rate} is below "
            f"{target.percent:g}%: even with none wrong it could be {Count(0, count).upper():.3g}%. "
            f"It takes at least {needed:,}, so {advice}"
        )


def threshold_for(lives: Evidence, attacks: Evidence, target: Target, advice: str) -> tuple[float, str]:
    """The threshold, and its errors in words. The target holds for the upper bound, and for each type's plain count.

    Thresholds that meet it, at the same cost to the other class, form a range. Its middle leaves both classes room.
    """
    of_attacks = target.label == ATTACK
    bound, other = (attacks, lives) if of_attacks else (lives, attacks)
    refuse_if_too_few(bound.independent, target, advice)
    allowed, others = list(bound.allowed(target)), other.scores
    if of_attacks:
        limit = max(allowing_attacks(*each) for each in allowed)
        threshold = (limit + min(others[others >= limit], default=limit)) / 2
    else:
        limit = min(rejecting_lives(*each) for each in allowed)
        if limit == -math.inf:
            raise InputError(
                f"no threshold gives {target}: {np.isinf(lives.scores).sum():,} of {len(lives.scores):,} live "
                f"examples have no face or need a retake whatever it is. See which with `metafas check`, or {advice}"
            )
        threshold = (limit + max(others[(others < limit) & np.isfinite(others)], default=limit)) / 2
    accepted = Count(int((attacks.scores >= threshold).sum()), len(attacks.scores))
    rejected = Count(int((lives.scores < threshold).sum()), len(lives.scores))
    counts = f"{accepted} attacks accepted and {rejected} live faces rejected"
    if any(100 * count.wrong > USELESS * count.total for count in (accepted, rejected)):
        raise InputError(f"keeping the {target} would leave the detector useless, with {counts}; {advice}")
    return float(threshold), counts
