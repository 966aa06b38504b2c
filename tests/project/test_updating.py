"""`metafas init --update`, above all on a project as version 0.1 made it."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import metafas
from metafas.errors import InputError
from metafas.project.files import originals
from metafas.settings.loading import load
from metafas.settings.params import Params
from tests.projects import TINY, configure, dvc, stages_run

RELEASED_PARAMS = Path(__file__).parents[1] / "formats/1/params.yaml"
GRAPH = "stages:\n  pretrain_depth: {cmd: old}\n  evaluate_custom_baseline: {cmd: old}\n  report: {cmd: old}\n"


@pytest.fixture
def project(tmp_path):
    """With that version's params.yaml, and stand-ins for its graph and for code that has since moved or changed."""
    project = metafas.init(tmp_path / "project")
    record = json.loads((project / ".metafas.json").read_text())
    old = dict.fromkeys(["metafas/learn/inner_loop.py", "metafas/data/readers/siw.py", "metafas/project.py"], "old")
    for name, text in (old | {"components/crop.py": "old", "dvc.yaml": GRAPH}).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
        record[name] = hashlib.sha256(text.encode()).hexdigest()[:16]
    for folder in ("metafas/learning", "metafas/project", "custom"):
        shutil.rmtree(project / folder)
        record = {name: digest for name, digest in record.items() if not name.startswith(f"{folder}/")}
    (project / ".metafas.json").write_text(json.dumps(record))
    shutil.copyfile(RELEASED_PARAMS, project / "params.yaml")
    return project


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_a_released_project_is_updated_and_runs(project):
    configure(project, **TINY)
    edit(project / "params.yaml", "  margin: 1.4", "  # wider, for our door\n  margin: 1.5")
    (project / "machine.yaml").write_text("workers: 2   # of four\nfloat32: true\n")
    (project / "dvc.lock").write_text("schema: '2.0'\nstages:\n  pretrain_depth@dr-1-0: {cmd: old}\n")
    (project / "metafas/learn/__pycache__").mkdir()
    assert metafas.update(project) == []

    text, params = (project / "params.yaml").read_text(), load(Params, file=project / "params.yaml")
    assert (params.compare.meta, params.compare.baselines, params.crop.margin) == (("dr", "cs"), ("dr", "cs"), 1.5)
    for comment in ("wider, for our door", *RELEASED_PARAMS.read_text().split("#")[1:]):
        assert comment.splitlines()[0] in text
    assert (project / "machine.yaml").read_text() == "workers: 2   # of four\n"
    assert all((project / name).read_bytes() == file.read_bytes() for name, file in originals().items())
    assert not any((project / "metafas" / name).exists() for name in ("learn", "data", "project.py"))
    assert {"meta_train", "report"} <= stages_run(dvc(project, "repro"))
    assert "pretrain_depth" not in (project / "dvc.lock").read_text()


def test_settings_in_another_layout_keep_their_comments_and_gain_what_they_lack(project, capsys):
    file = project / "params.yaml"
    families = ["meta:", "depth: [dr]   # ours", "classifier:", "  - cs", "  - sgd", "backbone: []", "custom: []"]
    block = "\n    ".join(families) + "\n #"
    edit(file, "meta: {depth: [dr], classifier: [cs], backbone: [], custom: []}", block)
    edit(file, "network:\n", "network:\n  sgd: {name: resnet10}\n")
    edit(
        file,
        "  cs: {tasks",
        "  sgd: {tasks: 9, batch: 1, queries: 1, inner_steps: 1, inner_rate: 1, outer_rate: 1}\n  cs: {tasks",
    )
    edit(file, "  most_lost: 0.25", "  {}")
    metafas.update(project)
    params, once = load(Params, file=file), file.read_text()
    assert params.compare.meta == params.compare.baselines == ("dr", "cs", "sgd")
    assert params.pretrain["sgd"] == params.pretrain["cs"] and params.check.most_lost == 0.25
    assert "# ours" in once and "sgd is now a baseline too" in capsys.readouterr().err
    metafas.update(project)
    assert file.read_text() == once


def test_edits_are_kept_and_what_cannot_be_migrated_is_named(project, capsys):
    edited = ["metafas/learn/inner_loop.py", "components/crop.py"]
    for name in (*edited, "components/depth.py", "metafas/data/readers/mine.py"):
        (project / name).write_text("mine")
    (project / "dvc.yaml").write_text(graph := GRAPH + "  notify: {cmd: echo done}\n")
    (project / "infra/cluster.yaml").write_text('resources: {"meta_train_*": {cpu: 8}}')
    assert metafas.update(project) == edited
    said = capsys.readouterr().err
    for name in (*edited, "metafas/data/readers/mine.py", "meta_train_*", "dvc.yaml.before-update", "notify"):
        assert name in said
    assert all((project / name).read_text() == "mine" for name in (*edited, "components/depth.py"))
    stages = YAML(typ="safe").load(project / "dvc.yaml")["stages"]
    assert (
        stages.pop("notify") == {"cmd": "echo done"}
        and stages == YAML(typ="safe").load(originals()["dvc.yaml"])["stages"]
    )
    assert (project / "dvc.yaml.before-update").read_text() == graph
    assert metafas.update(project) == edited and "notify" in (project / "dvc.yaml").read_text()


def test_broken_settings_stop_the_update_before_anything_changes(project):
    (project / "params.yaml").write_text("compare: [")
    with pytest.raises(InputError, match="not valid YAML"):
        metafas.update(project)
    assert (project / "dvc.yaml").read_text() == GRAPH
