import pytest

import metafas
from metafas.paper.settings import differences
from metafas.settings.loading import load
from metafas.settings.params import Params
from tests.public_datasets import TOY, write_names


def project(tmp_path, dataset, benchmark):
    root = write_names(tmp_path / "data", dict(TOY[dataset]()))
    return metafas.init(tmp_path / "project", {dataset: root}, benchmark) / "params.yaml"


def test_a_benchmark_brings_the_papers_settings(tmp_path):
    params = load(Params, file=(file := project(tmp_path, "oulu-npu", "minioulu-2")))
    for method, alpha, beta, batch in (("dr", 1e-3, 1e-4, 4), ("cs", 1e-2, 1e-3, 5)):
        settings = params.meta_train[method]
        assert (settings.inner_rate, settings.outer_rate, settings.batch) == (alpha, beta, batch)
        assert (settings.tasks, settings.queries, settings.inner_steps, settings.first_order, settings.pretrained) == (
            20_000,
            15,
            5,
            False,
            None,
        )
    assert (params.evaluate.tasks, params.evaluate.queries, params.evaluate.inner_steps) == (100, 15, 20)
    assert (params.episode.attack_ways, params.compare.shots, params.crop.size) == (4, (1, 5), 256)
    assert [params.network[name].width for name in ("dr", "cs")] == [16, 64]
    assert {"alexnet", "cs", "fas_td_sf"} <= set(params.compare.baselines)
    assert [each.key for each in differences(params)] == ["depth.source", "network.cs.fixed_ways"]
    assert "size: 256               # pixels" in file.read_text()


@pytest.mark.parametrize(("benchmark", "folds"), [("siw-1", (1,)), ("siw-2", (1, 2, 3, 4)), ("siw-3", (1, 2))])
def test_a_benchmark_brings_its_folds(tmp_path, benchmark, folds):
    params = load(Params, file=project(tmp_path, "siw", benchmark))
    assert (params.compare.folds, params.split.frames) == (folds, 30)
