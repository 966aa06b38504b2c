"""Both methods and their baselines, from training to test scores, on pictures with a planted cue."""

from dataclasses import replace

import numpy as np
import pytest

from metafas.detector.from_pipeline import from_pipeline
from metafas.episodes.fold import Lost
from metafas.episodes.sampler import Episodes, EpisodeShape
from metafas.errors import InputError
from metafas.evaluation.colour import colour_method
from metafas.evaluation.networks import EpisodeRunner, evaluate_baseline, evaluate_meta
from metafas.evaluation.protocol import Protocol
from metafas.learning.engine.checkpoints import TrainingRun
from metafas.learning.engine.compute import Compute
from metafas.learning.maml import meta_train
from metafas.learning.supervised import pretrain
from metafas.models.model import load_model, untrained
from metafas.records.crops import Skip
from metafas.records.results import ScoreRow
from metafas.runtime.metadata import read_metadata
from metafas.runtime.tables import read_table
from metafas.settings.evaluation import EvaluateSettings
from metafas.settings.training import EpisodeSettings, MetaTrainSettings, NetworkSettings, PretrainSettings
from tests.planted import Rows, changing_cue_data, planted_data

PRETRAIN = PretrainSettings(steps=60, batch=16, rate=3e-3, validations=2)
META = MetaTrainSettings(
    tasks=40,
    batch=1,
    queries=5,
    inner_steps=1,
    inner_rate=0.005,
    outer_rate=3e-3,
    validations=2,
    validation_tasks=4,
)
EVALUATE = EvaluateSettings(
    tasks=12, validation_tasks=6, queries=15, inner_steps=2, fine_tune_rates=(1e-3, 1e-2), threshold="midpoint", seed=0
)
BRIEF = {"pre": replace(PRETRAIN, steps=4), "meta": replace(META, tasks=4, batch=2)}
ROWS = ("adapted", "unadapted", "fine-tuned", "colour")
both_networks = pytest.mark.parametrize("name", ["depthnet", "resnet10"])


def run(name, data, compute, folder, pre=PRETRAIN, meta=META):
    folder.mkdir(exist_ok=True)
    start = untrained(NetworkSettings(name=name, width=4), data.crop, 0, synthetic=True)
    plain = pretrain(start, data, pre, 0, TrainingRun("pretrain", compute, folder / "pre"))
    start = plain if name == "depthnet" else start
    learned = meta_train(
        start, data, EpisodeShape(4, 2, meta.queries), meta, 0, TrainingRun("meta_train", compute, folder / "meta")
    )
    protocol = Protocol(data, EpisodeSettings(attack_ways=4), 2, EVALUATE)
    evaluate_meta(learned, protocol, EVALUATE, compute, folder)
    evaluate_baseline(plain, protocol, EVALUATE, compute, folder / "fine-tuned")
    protocol.run(colour_method(data), "colour", folder / "colour")
    return {row: read_metadata(folder / row, "result") for row in ROWS}


def scores(folder, *fields):
    tables = {row: read_table(folder / row / "scores.csv", ScoreRow) for row in ROWS}
    return {row: [[getattr(line, field) for field in fields] for line in table] for row, table in tables.items()}


def weights(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.safetensors")}


@both_networks
def test_a_planted_cue_is_learned(name, compute, tmp_path):
    results = run(name, planted_data(), compute, tmp_path)
    assert all(results[row]["acer"] < 15 for row in ("adapted", "fine-tuned", "colour"))
    assert load_model(tmp_path / "adapted" / "model").threshold == results["adapted"]["threshold"]
    first, *others = scores(tmp_path, "episode", "path", "frame").values()
    assert len(first) == 12 * 3 * 15 and all(other == first for other in others)


@pytest.mark.parametrize(
    ("name", "rate", "variant"),
    [
        ("depthnet", 0.02, {}),
        ("resnet10", 0.05, {}),
        ("resnet10", 0.05, {"first_order": True}),
        ("resnet10", 0.05, {"step_size": "meta_sgd"}),
        ("resnet10", 0.05, {"step_size": "aim", "mixed_shots": (1, 2)}),
    ],
)
def test_a_cue_that_changes_sign_is_learned_only_by_adapting(name, rate, variant, compute, tmp_path):
    data, shape = changing_cue_data(), EpisodeShape(1, 2, 5, same_domain=True)
    start = untrained(NetworkSettings(name=name, width=4), data.crop, 0, synthetic=True)
    settings, test = (
        replace(META, inner_rate=rate, inner_steps=2, batch=2, tasks=80, **variant),
        replace(EVALUATE, queries=10),
    )
    learned = meta_train(start, data, shape, settings, 0, TrainingRun("meta_train", compute, None))
    protocol = Protocol(data, EpisodeSettings(attack_ways=1, same_domain=True), 2, replace(test, tasks=40))
    evaluate_meta(learned, protocol, test, compute, tmp_path)
    adapted, unadapted = (read_metadata(tmp_path / row, "result")["acer"] for row in ROWS[:2])
    assert adapted < 5 and unadapted > 30


@pytest.mark.parametrize("name", ["alexnet", "resnet18", "resnet50"])
def test_each_further_baseline_learns_the_cue(name, compute, tmp_path):
    data, brief = planted_data(), replace(EVALUATE, tasks=4, validation_tasks=2, inner_steps=1)
    start = untrained(NetworkSettings(name=name, width=8), data.crop, 0, synthetic=True)
    plain = pretrain(
        start, data, replace(PRETRAIN, steps=120, rate=1e-3), 0, TrainingRun("pretrain", compute, tmp_path / "pre")
    )
    evaluate_baseline(plain, Protocol(data, EpisodeSettings(attack_ways=4), 2, brief), brief, compute, tmp_path)
    assert read_metadata(tmp_path, "result")["acer"] < 15


@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("resnet10", {"first_order": True}),
        ("resnet10", {"step_size": "meta_sgd"}),
        ("resnet10", {"step_size": "aim", "mixed_shots": (1, 3, 5)}),
        ("depthnet", {"step_size": "meta_sgd", "outer_rate": 1e-3}),
    ],
)
def test_each_variant_learns_the_cue_from_scratch(name, variant, compute, tmp_path):
    data, settings = planted_data(), replace(META, **variant)
    start = untrained(
        NetworkSettings(name=name, width=4, loss="mse" if name == "depthnet" else None), data.crop, 0, synthetic=True
    )
    meta_train(start, data, EpisodeShape(4, 2, 5), settings, 0, TrainingRun("meta_train", compute, tmp_path / "meta"))
    learned = load_model(tmp_path / "meta")
    evaluate_meta(learned, Protocol(data, EpisodeSettings(attack_ways=4), 2, EVALUATE), EVALUATE, compute, tmp_path)
    assert read_metadata(tmp_path / "adapted", "result")["acer"] < 15
    sizes = [value for key, value in learned.weights.items() if key.startswith("step")]
    assert bool(sizes) == ("step_size" in variant) and not any((size == META.inner_rate).all() for size in sizes)


def test_mixed_shots_vary_the_training_tasks(compute, tmp_path):
    data, sizes = planted_data(), set()
    start = untrained(NetworkSettings(name="resnet10", width=4), data.crop, 0, synthetic=True)
    for tasks in range(1, 7):
        settings = replace(META, tasks=tasks, mixed_shots=(1, 3), validations=1, validation_tasks=1)
        sizes.add(
            len(
                meta_train(
                    start, data, EpisodeShape(4, 2, 5), settings, 0, TrainingRun("", compute, tmp_path)
                ).last_task
            )
        )
    assert sizes == {3, 9}


def test_zero_shot_adapts_to_the_last_training_task_and_scores_videos(compute, tmp_path):
    data = planted_data()
    data = replace(data, pictures=[p for p in data.pictures if p.file.role != "support"], protocol="zero-shot")
    start = untrained(NetworkSettings(name="resnet10", width=4), data.crop, 0, synthetic=True)
    model = meta_train(
        start, data, EpisodeShape(4, 2, 5), META, 0, TrainingRun("meta_train", compute, tmp_path / "meta")
    )
    protocol = Protocol(data, EpisodeSettings(attack_ways=4), 2, EVALUATE, model.last_task)
    last = Episodes(data, "train", EpisodeShape(4, 2, 5), 0)[META.tasks - 1].support
    assert [episode.support for episode in protocol.episodes] == [last, last]
    evaluate_meta(model, protocol, EVALUATE, compute, tmp_path)
    frames = EpisodeRunner(model, data, compute).method(model, [EVALUATE.inner_steps])(protocol.test[0])
    videos = read_table(tmp_path / "adapted/scores.csv", ScoreRow)
    assert [row.score for row in videos] == pytest.approx(frames.reshape(36, 2).mean(axis=1))
    assert read_metadata(tmp_path / "adapted", "result")["acer"] < 15


@both_networks
def test_shuffled_labels_give_chance(name, compute, tmp_path):
    for result in run(name, planted_data(shuffled=True, per_video=8), compute, tmp_path).values():
        assert (result["pooled_apcer"] + result["bpcer"]) / 2 == pytest.approx(50, abs=10)


@both_networks
def test_the_test_queries_labels_change_no_score_threshold_or_model(name, compute, tmp_path):
    data = planted_data()
    queries = [p.crop for p in data.of("test") if p.file.role == "query"]
    pictures, depth = list(data.pictures), data.depth_shards.array.copy()
    for row, donor in zip(queries, np.random.default_rng(0).permutation(queries), strict=True):
        labels = {field: getattr(data.pictures[donor].file, field) for field in ("label", "attack_type")}
        pictures[row] = pictures[row]._replace(file=pictures[row].file._replace(**labels))
        depth[row] = data.depth_shards.array[donor]
    run(name, data, compute, true := tmp_path / "true", **BRIEF)
    run(name, replace(data, pictures=pictures, depth_shards=Rows(depth)), compute, mixed := tmp_path / "mixed", **BRIEF)
    assert scores(true, "path", "score", "threshold") == scores(mixed, "path", "score", "threshold")
    assert weights(true) == weights(mixed)
    assert scores(true, "label") != scores(mixed, "label")


@both_networks
def test_two_workers_give_the_bytes_of_one(name, compute, tmp_path):
    run(name, planted_data(), compute, one := tmp_path / "one", **BRIEF)
    run(name, planted_data(), Compute("cpu", 2), two := tmp_path / "two", **BRIEF)
    assert weights(one) == weights(two) and scores(one, "score") == scores(two, "score")


def test_an_unreadable_live_video_counts_as_a_whole_rejected_video(tmp_path):
    data = planted_data()
    file = next(p.file for p in data.of("test") if (p.file.role, p.file.label) == ("query", "live"))
    data = replace(data, lost=[Lost(Skip("folder", "x.avi", "all", -1, "unreadable", ""), file._replace(path="x.avi"))])
    Protocol(data, EpisodeSettings(attack_ways=4), 2, EVALUATE).run(colour_method(data), "colour", tmp_path)
    result = read_metadata(tmp_path, "result")
    assert result["acer_with_rejections"] - result["acer"] == pytest.approx((100 - result["bpcer"]) / 13 / 2)


def test_divergence_is_an_error_and_no_model(compute, tmp_path):
    with pytest.raises(InputError, match="lower the rates under meta_train"):
        run("depthnet", planted_data(), compute, tmp_path, BRIEF["pre"], replace(META, tasks=2, inner_rate=1e30))
    assert not (tmp_path / "meta").exists()


def test_a_meta_learner_and_its_baseline_give_live_faces_the_same_share_of_the_loss(compute, tmp_path):
    run("resnet10", planted_data(), compute, tmp_path, **BRIEF)
    assert [load_model(tmp_path / row / "model").live_share for row in ("adapted", "fine-tuned")] == [0.5, 0.5]


def test_a_detectors_thresholds_are_fitted_on_episodes_of_two_ways(compute, tmp_path):
    data, network = planted_data(), NetworkSettings(name="resnet10", width=4, fixed_ways=5)
    start = untrained(network, data.crop, 0, synthetic=True)
    model = meta_train(start, data, EpisodeShape(4, 2, 5), BRIEF["meta"], 0, TrainingRun("", compute, None))
    for ways in (1, 4):
        (folder := tmp_path / str(ways)).mkdir()
        evaluate_meta(model, Protocol(data, EpisodeSettings(attack_ways=ways), 2, EVALUATE), EVALUATE, compute, folder)
    two, more = (
        {row: read_metadata(tmp_path / ways / row, "result")["threshold"] for row in ROWS[:2]} for ways in ("1", "4")
    )
    detector = from_pipeline(tmp_path / "4/adapted/model")
    assert {"adapted": detector.model.threshold, "unadapted": detector.threshold} == two != more
