"""Kills, Ctrl-C, a second run and a full disk, on real processes. None may change a byte of the result."""

import os
import re
import resource
import shutil
import signal
import subprocess
import time
from functools import partial

import pytest

from tests.projects import TINY, configure, dvc, with_small_networks, write_faces

pytestmark = pytest.mark.xdist_group("interruptions")
CELL = ["--method", "dr", "--fold", "1", "--seed", "0"]
STAGES = {"crop": [], "depth": [], "inputs": CELL[:2], "pretrain": CELL, "meta_train": [*CELL, "--shots", "1"]}


def start(project, stage, **options):
    command = ["python", "-m", f"components.{stage}", *STAGES.get(stage, [])]
    return subprocess.Popen(command, cwd=project, stderr=subprocess.PIPE, text=True, **options)


def finish(project, stage, *, fails=False, **options):
    said = (process := start(project, stage, **options)).communicate()[1]
    assert bool(process.returncode) == fails and "Traceback" not in said, said
    return said


def made(project, stage):
    files = [file for file in (project / "outputs" / stage).rglob("*") if file.is_file()]
    return {file.relative_to(project): file.read_bytes() for file in files}


def kept(project, stage):
    return list((project / ".work/kept" / stage).rglob("*.npz"))


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.005)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, portraits):
    """Its own copy of the code keeps its progress after every step."""
    root = write_faces(tmp_path_factory.mktemp("faces"), portraits[0])
    project = with_small_networks(tmp_path_factory.mktemp("project"), root)
    configure(project, **TINY)
    configure(project, pretrain={"dr": {"steps": 30}}, meta_train={"dr": {"tasks": 24, "validations": 4}})
    code = project / "metafas/runtime/resuming.py"
    code.write_text(re.sub(r"INTERVAL = \S+", "INTERVAL = 0", code.read_text()))
    for stage in ("index", "split", *STAGES):
        finish(project, stage)
    shutil.rmtree(project / ".work")
    return project


@pytest.fixture
def project(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "project")


@pytest.mark.parametrize(
    ("stage", "how"),
    [("crop", signal.SIGKILL), ("crop", signal.SIGINT), ("pretrain", signal.SIGINT), ("meta_train", signal.SIGKILL)],
)
def test_a_stopped_stage_leaves_no_output_and_goes_on_to_the_same_bytes(unbroken, project, stage, how):
    shutil.rmtree(project / "outputs" / stage)
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # which a shell's background jobs ignore
    wait_until(lambda: kept(project, stage), process := start(project, stage, preexec_fn=heed_ctrl_c))
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1] and process.returncode and not made(project, stage)
    assert re.search("going on after step|were done before", finish(project, stage))
    assert made(project, stage) == made(unbroken, stage)


def test_a_damaged_checkpoint_is_refused_and_one_of_other_settings_or_data_is_passed_over(project):
    finish(project, "pretrain")
    (file,) = kept(project, "pretrain")
    file.write_bytes(file.read_bytes()[:999])
    assert f"{file.name} is damaged" in finish(project, "pretrain", fails=True)
    labels = project / "outputs/inputs/dr/depth/depth-00000.npy"
    labels.write_bytes(labels.read_bytes()[:-4] + b"\0\0\0\x3f")
    assert "going on" not in finish(project, "pretrain")
    configure(project, pretrain={"dr": {"rate": 2e-3}})
    assert "going on" not in finish(project, "pretrain") and len(kept(project, "pretrain")) == 1


def test_a_second_run_at_once_is_refused_and_the_first_is_unharmed(unbroken, project):
    wait_until(lambda: kept(project, "crop"), first := start(project, "crop"))
    first.send_signal(signal.SIGSTOP)
    said = finish(project, "crop", fails=True)
    first.send_signal(signal.SIGCONT)
    first.communicate()
    assert "another process is making" in said and made(project, "crop") == made(unbroken, "crop")


def test_a_full_disk_is_an_error_that_leaves_the_old_output(unbroken, project):
    """A limit on each file's size stands in for it."""
    for size in (1000, 30_000):
        said = finish(
            project, "crop", fails=True, preexec_fn=lambda n=size: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n))
        )
        assert "error:" in said and made(project, "crop") == made(unbroken, "crop")
    finish(project, "crop")
    assert made(project, "crop") == made(unbroken, "crop")


def test_two_processes_on_loopback_give_the_bytes_of_one(unbroken, project):
    shutil.rmtree(project / "outputs/meta_train")
    with (project / "machine.yaml").open("a") as machine:
        machine.write("processes: 2\ndevice: cpu\n")
    assert "2 processes" in finish(project, "meta_train")
    assert made(project, "meta_train") == made(unbroken, "meta_train")


@pytest.mark.slow
def test_a_stage_that_outlives_a_killed_dvc_is_not_done_again(unbroken, project):
    shutil.rmtree(project / "outputs")
    process = subprocess.Popen(["dvc", "repro", "pretrain@dr-1-0"], cwd=project, start_new_session=True)
    wait_until(lambda: kept(project, "pretrain"), process)
    os.kill(process.pid, signal.SIGKILL)
    process.wait()
    while not made(project, "pretrain"):
        time.sleep(0.1)
    assert "going on after step 30" in dvc(project, "repro", "pretrain@dr-1-0")
    assert made(project, "pretrain") == made(unbroken, "pretrain")


@pytest.mark.slow
def test_a_lock_file_that_dvc_left_half_written_can_be_deleted_at_no_cost(unbroken, project):
    dvc(project, "repro", "pretrain@dr-1-0")
    (lock := project / "dvc.lock").write_text((whole := lock.read_text())[: whole.rindex("md5:") + 2])
    assert "dvc.lock" in dvc(project, "repro", "pretrain@dr-1-0", fails=True)
    lock.unlink()
    assert re.findall(r"python -m (\S+)", dvc(project, "repro", "pretrain@dr-1-0")) == ["components.index"]
    assert made(project, "pretrain") == made(unbroken, "pretrain")
