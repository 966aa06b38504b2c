import numpy as np
import pytest

from metafas.episodes.trials import Trial
from metafas.evaluation.summary import draws_of
from metafas.measures.intervals import Draws
from metafas.measures.rates import auc, bpcer_at, scores_of
from tests.planted import planted_data


def test_auc_and_bpcer_at_a_fixed_apcer_by_hand():
    scores = scores_of([("live", "", s) for s in (0.9, 0.8, 0.5, 0.2)] + [("attack", "a", s) for s in (0.1, 0.5)])
    assert auc(scores) == pytest.approx(100 * (4 + 2 + 0.5) / 8)
    assert (bpcer_at(scores, 49), bpcer_at(scores, 50)) == (50, 0)


def test_pairing_takes_out_what_the_episodes_share():
    one, other = Draws([0, 10, 20, 30], False), Draws([1, 11, 21, 31], False)
    assert one.interval > 10 and one.minus(other).interval == 0


def test_resampling_one_test_set_goes_by_recordings_and_not_by_frames():
    def interval(per_video):
        pictures = planted_data(per_video=per_video).of("train")
        wrong = np.array([int(p.file.video.split("/")[-1]) < 6 and p.file.label == "live" for p in pictures])
        return draws_of(
            [Trial(pictures, np.array([p.file.label == "live" for p in pictures]) - 1.0 * wrong)], 0.5
        ).interval

    binomial = 1.96 * 100 * (0.25 * 0.75 / 24) ** 0.5 / 2  # of a BPCER of 6 in 24, which is half of the ACER
    assert interval(1) == interval(8) == pytest.approx(binomial, rel=0.2)
