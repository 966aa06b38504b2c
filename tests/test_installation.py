"""Installed elsewhere, without an extra, and without a network."""

import os
import socket
import subprocess
import sys
import sysconfig
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import metafas
from metafas.errors import InputError
from metafas.faces import model_files
from tests.projects import TINY, configure, write_face

ROOT = Path(__file__).parents[1]


@pytest.fixture
def offline():
    """The environment of a machine whose hub and package index do not answer."""
    metafas.load("fast")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield os.environ | {"HF_ENDPOINT": nowhere, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}


def test_scoring_needs_no_network_after_the_first_run(offline, portraits, tmp_path):
    write_face(tmp_path / "a.jpg", portraits[0], "a")
    table = subprocess.check_output(
        ["metafas", "score", "--detector=fast", "--exit-zero", "--format=csv", tmp_path], env=offline, text=True
    )
    assert table.splitlines()[1].split(",")[1] in ("live", "attack")


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_environment_runs_everything_offline(source, offline, portraits, tmp_path):
    """It borrows this environment's dependencies, but not its metafas."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    (site,) = (tmp_path / "env/lib").glob("*/site-packages")
    what = f"git+{ROOT.as_uri()}" if source == "git" else next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path)))
    subprocess.run([tmp_path / "env/bin/pip", "install", "--no-deps", what], check=True)
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    environment = offline | {"PATH": f"{tmp_path / 'env/bin'}{os.pathsep}{os.environ['PATH']}"}

    def run(command, folder=tmp_path):
        return subprocess.check_output(command, shell=True, cwd=folder, env=environment, text=True)

    assert str(site) in run("python -c 'import metafas; print(metafas.__file__)'")
    run("metafas init project")
    configure(tmp_path / "project", **TINY)
    assert "The report is" in run("python -m dvc repro", tmp_path / "project")
    write_face(tmp_path / "live.jpg", portraits[0], "live")
    write_face(tmp_path / "attack.jpg", portraits[0][..., ::-1], "attack")
    run("metafas adapt --from fast --force --live live.jpg --attack attack.jpg --out door")
    assert "attack.jpg,attack" in run("metafas score --exit-zero --detector door --format csv attack.jpg")


@pytest.mark.parametrize(
    ("missing", "words", "extra"),
    [
        ("onnx", ["metafas.cli.main", "export", "fast", "a.onnx"], "onnx"),
        ("jinja2", ["components.report"], "pipeline"),
        ("dvc", ["metafas.cli.main", "bucket"], "s3"),
        ("dvc", ["pipelines", "compile"], "cluster"),
    ],
)
def test_a_missing_extra_is_named(missing, words, extra, tmp_path):
    script = (
        f"import runpy, sys; sys.modules[{missing!r}] = None; sys.argv = {words}; "
        "runpy.run_module(sys.argv[0], run_name='__main__')['main']()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode and f'pip install ".[{extra}]"' in done.stderr and "Traceback" not in done.stderr


def test_an_interrupted_download_of_the_face_models_is_never_used(tmp_path, monkeypatch):
    whole, cut = {file.name: file.read_bytes() for file in model_files.face_models().glob("*.*")}, [999, None]

    def pip(command, **_):
        with zipfile.ZipFile(Path(command[-1], "a.whl"), "w") as wheel:
            length = cut.pop(0)
            for name, data in whole.items():
                wheel.writestr(name, data[:length])
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setenv(model_files.FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(model_files.subprocess, "run", pip)
    with pytest.raises(InputError, match="wrong digest"):
        model_files.face_models()
    assert (model_files.face_models() / model_files.DETECTOR).read_bytes() == whole[model_files.DETECTOR]


def test_a_proxy_that_refuses_the_hub_gives_a_message(tmp_path):
    class Refusing(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            self.send_error(403)

    with HTTPServer(("127.0.0.1", 0), Refusing) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        environment |= {"HTTPS_PROXY": f"http://127.0.0.1:{proxy.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        done = subprocess.run(["metafas", "info", "fast"], env=environment, capture_output=True, text=True)
        proxy.shutdown()
    assert "could not be downloaded" in done.stderr and "Traceback" not in done.stderr


def test_git_changes_no_line_ending_in_a_project(tmp_path):
    told = subprocess.check_output(["git", "check-attr", "text", "dvc.yaml"], cwd=metafas.init(tmp_path / "project"))
    assert told.endswith(b"unset\n")
