"""Both methods and their baselines, from training to test scores, on pictures with a planted cue."""

from dataclasses import replace

import numpy as np
import pytest

from metafas.data.crops import Skip
from metafas.data.episodes import Episodes, Shape
from metafas.data.pool import Lost
from metafas.detector.from_pipeline import from_pipeline
from metafas.errors import InputError
from metafas.evaluation.adapting import Bench
from metafas.evaluation.colour import colour_method
from metafas.evaluation.networks import evaluate_baseline, evaluate_meta
from metafas.evaluation.protocol import Protocol
from metafas.evaluation.scores import ScoreRow
from metafas.learn.compute import Compute
from metafas.models.stored import load_model, untrained
from metafas.settings.episode import EpisodeSettings
from metafas.settings.evaluate import EvaluateSettings
from metafas.settings.meta_train import MetaTrainSettings
from metafas.settings.network import NetworkSettings
from metafas.settings.pretrain import PretrainSettings
from metafas.storage.stamp import read_stamp
from metafas.storage.tables import read_table
from metafas.training.meta_train import meta_train
from metafas.training.pretrain import pretrain
from metafas.training.run import Run
from tests.planted import Rows, planted_pool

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


def run(name, pool, compute, folder, pre=PRETRAIN, meta=META):
    folder.mkdir(exist_ok=True)
    start = untrained(NetworkSettings(name=name, width=4), pool.crop, 0, synthetic=True)
    plain = pretrain(start, pool, pre, 0, Run("pretrain", compute, folder / "pre"))
    start = plain if name == "depthnet" else start
    learned = meta_train(start, pool, Shape(4, 2, meta.queries), meta, 0, Run("meta_train", compute, folder / "meta"))
    protocol = Protocol(pool, EpisodeSettings(attack_ways=4), 2, EVALUATE)
    evaluate_meta(learned, protocol, EVALUATE, compute, folder)
    evaluate_baseline(plain, protocol, EVALUATE, compute, folder / "fine-tuned")
    protocol.run(colour_method(pool), "colour", folder / "colour")
    return {row: read_stamp(folder / row, "result") for row in ROWS}


def scores(folder, *fields):
    tables = {row: read_table(folder / row / "scores.csv", ScoreRow) for row in ROWS}
    return {row: [[getattr(line, field) for field in fields] for line in table] for row, table in tables.items()}


def weights(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.safetensors")}


@both_networks
def test_a_planted_cue_is_learned(name, compute, tmp_path):
    results = run(name, planted_pool(), compute, tmp_path)
    assert all(results[row]["acer"] < 15 for row in ("adapted", "fine-tuned", "colour"))
    assert load_model(tmp_path / "adapted" / "model").threshold == results["adapted"]["threshold"]
    first, *others = scores(tmp_path, "episode", "path", "frame").values()
    assert len(first) == 12 * 3 * 15 and all(other == first for other in others)


@pytest.mark.parametrize("name", ["alexnet", "resnet18", "resnet50"])
def test_each_further_baseline_learns_the_cue(name, compute, tmp_path):
    pool, brief = planted_pool(), replace(EVALUATE, tasks=4, validation_tasks=2, inner_steps=1)
    start = untrained(NetworkSettings(name=name, width=8), pool.crop, 0, synthetic=True)
    plain = pretrain(
        start, pool, replace(PRETRAIN, steps=120, rate=1e-3), 0, Run("pretrain", compute, tmp_path / "pre")
    )
    evaluate_baseline(plain, Protocol(pool, EpisodeSettings(attack_ways=4), 2, brief), brief, compute, tmp_path)
    assert read_stamp(tmp_path, "result")["acer"] < 15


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
    pool, settings = planted_pool(), replace(META, **variant)
    start = untrained(
        NetworkSettings(name=name, width=4, loss="mse" if name == "depthnet" else None), pool.crop, 0, synthetic=True
    )
    meta_train(start, pool, Shape(4, 2, 5), settings, 0, Run("meta_train", compute, tmp_path / "meta"))
    learned = load_model(tmp_path / "meta")
    evaluate_meta(learned, Protocol(pool, EpisodeSettings(attack_ways=4), 2, EVALUATE), EVALUATE, compute, tmp_path)
    assert read_stamp(tmp_path / "adapted", "result")["acer"] < 15
    sizes = [value for key, value in learned.weights.items() if key.startswith("step")]
    assert bool(sizes) == ("step_size" in variant) and not any((size == META.inner_rate).all() for size in sizes)


def test_mixed_shots_vary_the_training_tasks(compute, tmp_path):
    pool, sizes = planted_pool(), set()
    start = untrained(NetworkSettings(name="resnet10", width=4), pool.crop, 0, synthetic=True)
    for tasks in range(1, 7):
        settings = replace(META, tasks=tasks, mixed_shots=(1, 3), validations=1, validation_tasks=1)
        sizes.add(len(meta_train(start, pool, Shape(4, 2, 5), settings, 0, Run("", compute, tmp_path)).last_task))
    assert sizes == {3, 9}


def test_zero_shot_adapts_to_the_last_training_task_and_scores_videos(compute, tmp_path):
    pool = planted_pool()
    pool = replace(pool, pictures=[p for p in pool.pictures if p.file.role != "support"], protocol="zero-shot")
    start = untrained(NetworkSettings(name="resnet10", width=4), pool.crop, 0, synthetic=True)
    model = meta_train(start, pool, Shape(4, 2, 5), META, 0, Run("meta_train", compute, tmp_path / "meta"))
    protocol = Protocol(pool, EpisodeSettings(attack_ways=4), 2, EVALUATE, model.last_task)
    last = Episodes(pool, "train", Shape(4, 2, 5), 0)[META.tasks - 1].support
    assert [episode.support for episode in protocol.episodes] == [last, last]
    evaluate_meta(model, protocol, EVALUATE, compute, tmp_path)
    frames = Bench(model.network, pool, compute).method(model, [EVALUATE.inner_steps])(protocol.test[0])
    videos = read_table(tmp_path / "adapted/scores.csv", ScoreRow)
    assert [row.score for row in videos] == pytest.approx(frames.reshape(36, 2).mean(axis=1))
    assert read_stamp(tmp_path / "adapted", "result")["acer"] < 15


@both_networks
def test_shuffled_labels_give_chance(name, compute, tmp_path):
    for result in run(name, planted_pool(shuffled=True, per_video=8), compute, tmp_path).values():
        assert (result["pooled_apcer"] + result["bpcer"]) / 2 == pytest.approx(50, abs=10)


@both_networks
def test_the_test_queries_labels_change_no_score_threshold_or_model(name, compute, tmp_path):
    pool = planted_pool()
    queries = [p.crop for p in pool.of("test") if p.file.role == "query"]
    pictures, depth = list(pool.pictures), pool.depth_shards.array.copy()
    for row, donor in zip(queries, np.random.default_rng(0).permutation(queries), strict=True):
        labels = {field: getattr(pool.pictures[donor].file, field) for field in ("label", "attack_type")}
        pictures[row] = pictures[row]._replace(file=pictures[row].file._replace(**labels))
        depth[row] = pool.depth_shards.array[donor]
    run(name, pool, compute, true := tmp_path / "true", **BRIEF)
    run(name, replace(pool, pictures=pictures, depth_shards=Rows(depth)), compute, mixed := tmp_path / "mixed", **BRIEF)
    assert scores(true, "path", "score", "threshold") == scores(mixed, "path", "score", "threshold")
    assert weights(true) == weights(mixed)
    assert scores(true, "label") != scores(mixed, "label")


@both_networks
def test_two_workers_give_the_bytes_of_one(name, compute, tmp_path):
    run(name, planted_pool(), compute, one := tmp_path / "one", **BRIEF)
    run(name, planted_pool(), Compute("cpu", 2), two := tmp_path / "two", **BRIEF)
    assert weights(one) == weights(two) and scores(one, "score") == scores(two, "score")


def test_an_unreadable_live_video_counts_as_a_whole_rejected_video(tmp_path):
    pool = planted_pool()
    file = next(p.file for p in pool.of("test") if (p.file.role, p.file.label) == ("query", "live"))
    pool = replace(pool, lost=[Lost(Skip("folder", "x.avi", "all", -1, "unreadable", ""), file._replace(path="x.avi"))])
    Protocol(pool, EpisodeSettings(attack_ways=4), 2, EVALUATE).run(colour_method(pool), "colour", tmp_path)
    result = read_stamp(tmp_path, "result")
    assert result["acer_with_rejections"] - result["acer"] == pytest.approx((100 - result["bpcer"]) / 13 / 2)


def test_divergence_is_an_error_and_no_model(compute, tmp_path):
    with pytest.raises(InputError, match="lower the rates under meta_train"):
        run("depthnet", planted_pool(), compute, tmp_path, BRIEF["pre"], replace(META, tasks=2, inner_rate=1e30))
    assert not (tmp_path / "meta").exists()


def test_a_meta_learner_and_its_baseline_give_live_faces_the_same_share_of_the_loss(compute, tmp_path):
    run("resnet10", planted_pool(), compute, tmp_path, **BRIEF)
    assert [load_model(tmp_path / row / "model").live_share for row in ("adapted", "fine-tuned")] == [0.5, 0.5]


def test_a_detectors_thresholds_are_fitted_on_episodes_of_two_ways(compute, tmp_path):
    pool, network = planted_pool(), NetworkSettings(name="resnet10", width=4, fixed_ways=5)
    start = untrained(network, pool.crop, 0, synthetic=True)
    model = meta_train(start, pool, Shape(4, 2, 5), BRIEF["meta"], 0, Run("", compute, None))
    for ways in (1, 4):
        (folder := tmp_path / str(ways)).mkdir()
        evaluate_meta(model, Protocol(pool, EpisodeSettings(attack_ways=ways), 2, EVALUATE), EVALUATE, compute, folder)
    two, more = (
        {row: read_stamp(tmp_path / ways / row, "result")["threshold"] for row in ROWS[:2]} for ways in ("1", "4")
    )
    detector = from_pipeline(tmp_path / "4/adapted/model")
    assert {"adapted": detector.model.threshold, "unadapted": detector.threshold} == two != more
