from pathlib import Path

import pytest

from metafas.errors import InputError
from metafas.settings.loading import load
from metafas.settings.machine import this_machine
from metafas.settings.params import Params

DEFAULTS = Path(__file__).parents[2] / "params.yaml"


def edited(tmp_path, old, new):
    text = DEFAULTS.read_text()
    assert old in text
    (tmp_path / "params.yaml").write_text(text.replace(old, new, 1))
    return tmp_path / "params.yaml"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  tasks: 50", "  taks: 100", "evaluate.taks is not a setting"),
        ("report:", "colour: red\nreport:", "colour is not a setting"),
        ("  tasks: 50", "  tasks: 0", "evaluate.tasks is 0"),
        ("  tasks: 50", "  tasks: true", "evaluate.tasks is true"),
        ("  tasks: 50", "  tasks: many", 'evaluate.tasks is "many"'),
        ("size: 32", "size: 36", "crop.size is 36, but it should be a multiple of 8"),
        ("margin: 1.4", "margin: .nan", "crop.margin is NaN"),
        ("frames: 6", "frames: [int]", "split.frames"),
        ("margin: 1.4", "margin: 1,4", 'crop.margin is "1,4"'),
        ("shots: [1, 5]", "shots: [0]", "compare.shots must"),
        ("shots: [1, 5]", "shots: [5, 5]", "compare.shots must not repeat"),
        ("meta: [dr", "meta: ['dr; ls'", "compare.meta takes"),
        ("baselines: [dr, cs", "baselines: [dr, cs, other", "network.other is missing"),
        ("baselines: [dr, ", "baselines: [", "compare.baselines must list dr"),
        ("meta: [dr, cs]", "meta: {depth: [dr]}", "`metafas init . --update` converts it"),
        ("cs: {tasks", "cs: {pretrained: true, tasks", "classifiers start from scratch"),
        ("name: depthnet", "name: 'os:system', output: depth", "network.dr.name is os:system"),
        ("name: resnet10", "name: resnet10, loss: mse", "network.cs.loss is mse"),
        ("frames: 6", "frames: some", "split.frames is some"),
        ("name: depthnet", "name: vgg", "network.dr.name"),
        ("datasets: [demo]", "datasets: [demo, folder]", "index.datasets mixes"),
        ("crop:", "report: 1\ncrop:", "duplicate key"),
    ],
)
def test_a_fault_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError) as error:
        load(Params, file=edited(tmp_path, old, new))
    assert message in str(error.value)


def test_windows_files_and_exponents_read_the_same(tmp_path):
    file = edited(tmp_path, "margin: 1.4", "margin: 14e-1")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert load(Params, file=file) == load(Params, file=DEFAULTS)


@pytest.mark.parametrize(
    ("old", "new"),
    [(": mesh", ": Mesh"), ("resnet10,", "ResNet10,"), (": 1.4", ': "14e-1"'), ("[0]", "['0']"), (": 6 ", ': "6" ')],
)
def test_the_case_of_a_choice_and_quotes_around_a_number_do_not_matter(tmp_path, old, new):
    text = DEFAULTS.read_text()
    assert old in text
    for name, content in (("plain", text), ("typed", text.replace(old, new))):
        (tmp_path / name).mkdir()
        (tmp_path / name / "params.yaml").write_text(content)
    assert load(Params, file=tmp_path / "typed/params.yaml") == load(Params, file=tmp_path / "plain/params.yaml")


def test_quotes_stay_where_text_is_wanted(tmp_path, monkeypatch):
    (tmp_path / "machine.yaml").write_text('{datasets: {folder: "2024"}, workers: "3"}')
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    assert (this_machine().datasets, this_machine().workers) == ({"folder": "2024"}, 3)


def test_an_experiment_finds_the_roots_of_its_project(tmp_path, monkeypatch):
    (tmp_path / "pictures").mkdir()
    (tmp_path / "machine.yaml").write_text("datasets: {folder: pictures, oulu-npu: gone}")
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    assert this_machine().root("folder") == tmp_path / "pictures"
    with pytest.raises(InputError, match="gone does not exist"):
        this_machine().root("oulu-npu")
