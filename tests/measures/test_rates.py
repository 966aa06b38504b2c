import numpy as np
import pytest

import metafas
from metafas.errors import InputError
from metafas.measures.intervals import Draws
from metafas.measures.rates import Rates, Scores, acer_with_rejections, error_rates
from metafas.measures.thresholds import equal_error_threshold, midpoint_threshold

DEV = {"": [0.9, 0.8, 0.7, 0.3], "print": [0.1, 0.2], "replay": [0.4, 0.6]}
EVAL = {"": [0.9, 0.8, 0.5, 0.4], "print": [0.1, 0.2, 0.3, 0.4], "replay": [0.5, 0.1]}


def write(file, scores, column="label", words=("live", "attack")):
    rows = [f"{words[bool(kind)]},{kind},{score}" for kind, values in scores.items() for score in values]
    file.write_text("\n".join([f"{column},attack_type,score", *rows]))
    return file


@pytest.mark.parametrize("style", [(), ("is_bonafide", ("TRUE", "False"))])
@pytest.mark.parametrize(("scores", "hter"), [(DEV, 25.0), (EVAL, 20.833)])
def test_the_worked_example(tmp_path, scores, hter, style):
    result = metafas.metrics(write(tmp_path / "a.csv", scores, *style), dev=write(tmp_path / "dev.csv", DEV, *style))
    assert result["threshold"] == pytest.approx(0.5)
    assert result["apcer_by_type"] == {"print": 0, "replay": 50}
    assert (result["apcer"], result["bpcer"], result["acer"]) == (50, 25, 37.5)
    assert result["hter"] == pytest.approx(hter, abs=1e-3)


def test_decimal_commas_and_letter_case_change_nothing(tmp_path):
    file = write(tmp_path / "a.csv", EVAL)
    clean = metafas.metrics(file, threshold=0.5)
    file.write_text(file.read_text().replace(",", ";").replace(".", ",").replace("replay", "Replay ", 1))
    assert metafas.metrics(file, threshold=0.5) == clean


def test_episodes_are_averaged_only_if_each_has_both_classes(tmp_path):
    (file := tmp_path / "a.csv").write_text("label,score,episode\nlive,1,a\nattack,0,a\nlive,1,b\nattack,1,b\n")
    assert metafas.metrics(file, threshold=0.5)["episodes"]["acer"] == 25
    file.write_text(file.read_text() + "live,1,c")
    assert "episodes" not in metafas.metrics(file, threshold=0.5)


def test_a_threshold_from_the_scores_own_labels_is_called_an_oracle(tmp_path):
    assert metafas.metrics(write(tmp_path / "a.csv", EVAL))["threshold_rule"].startswith("oracle")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,score\nlive,nan\nattack,0", "line 2: the score is 'nan'"),
        ("label,score\nlive,1\nattack,", "line 3: the score is ''"),
        ("label,score\nlive,1", "only live rows"),
        ("label,score\n", "no rows"),
        ("is_bonafide,score\n1,0.9\n0,0.1", "write True or False"),
    ],
)
def test_bad_scores_are_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        metafas.metrics(tmp_path / "a.csv", threshold=0.5)


def test_no_threshold_is_closer_to_equal_errors():
    generator = np.random.default_rng(0)
    for _ in range(100):
        scores = Scores(generator.integers(0, 6, 12) / 5, np.arange(12) < generator.integers(1, 12), np.full(12, "x"))
        rates = [error_rates(scores, t) for t in (equal_error_threshold(scores), *scores.score)]
        gaps = [abs(each.pooled_apcer - each.bpcer) for each in rates]
        assert gaps[0] == pytest.approx(min(gaps))


def test_the_midpoint_ignores_the_class_sizes():
    scores = Scores(np.array([0.9, 0.0, 0.1, 0.2]), np.array([True, False, False, False]), np.full(4, "x"))
    assert midpoint_threshold(scores) == pytest.approx(0.5)


def test_the_interval_is_the_papers():
    assert Draws([0, 0, 10, 10], False).interval == pytest.approx(1.96 * 5 / 2)


def test_pictures_without_a_face_count_as_rejected():
    # A fifth of live faces lost: 20 + 0.8 × 10 = 28. Half of prints lost: 40 becomes 20, so replay's 30 is the worst.
    assert acer_with_rejections(Rates({"print": 40, "replay": 30}, 35, 10), 0.2, {"print": 0.5}) == pytest.approx(29)
