"""Each extra alone in a new environment, at the newest versions that its ranges allow and at their floors.

torch stays at the tested version, since each other one is gigabytes. `make test-extras` runs this, with a network.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pillow_heif
import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.projects import TINY, configure, with_small_networks, write_face, write_faces

pillow_heif.register_heif_opener()
ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SCORE = "metafas score --exit-zero --format csv --detector {} a.jpg a.heic a.mp4 | grep -c -v unreadable | grep -x 4"
BUCKET = "cd project && metafas bucket s3://$BUCKET --endpoint $ENDPOINT && "
USES = {
    "": SCORE.format("fast") + " && metafas adapt --from fast --force --attack a.jpg --out d && metafas info d",
    "pipeline": "cd project && dvc repro && metafas purge --yes",
    "demo": "python -c 'from metafas.synthetic.demo import PORTRAITS; [each.load() for each in PORTRAITS]'",
    "s3": BUCKET + "dvc repro index && dvc push index",
    "cluster": BUCKET + "python -m pipelines compile --upload && python $TESTS/cluster_calls.py",
    "kfp": "cd project && python -m pipelines compile --engine kfp",
    "onnx": "metafas export fast a.onnx && " + SCORE.format("a.onnx"),
    "serve": "python $TESTS/service_calls.py",
    "hub": "python $TESTS/hub_calls.py",
}


def requirements(extra):
    for line in PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]:
        inner = re.fullmatch(r"metafas\[(.*)\]", line)
        yield from (each for name in inner[1].split(",") for each in requirements(name)) if inner else [line]


def uv(*words, **variables):
    links = ["--find-links", os.environ["PIP_FIND_LINKS"]] if os.environ.get("PIP_FIND_LINKS") else []
    done = subprocess.run(["uv", "pip", *words, *links], env=os.environ | variables, capture_output=True, text=True)
    assert not done.returncode, done.stderr


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path_factory.mktemp("wheel"))))


def test_every_extra_is_tried():
    assert USES.keys() == {"", *PROJECT["optional-dependencies"]} - {"all", "dev"}


@pytest.mark.parametrize("resolution", ["highest", "lowest-direct"])
@pytest.mark.parametrize("extra", USES)
def test_an_extra_alone(extra, resolution, wheel, portraits, write_video, s3, s3_server, tmp_path):
    (torch,) = re.findall("(?m)^torch==.*", (ROOT / "constraints.txt").read_text())
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment := tmp_path / "env"], check=True)
    wanted = {torch, *requirements(""), *requirements(extra)}
    uv(
        "install",
        "--python",
        environment,
        "--resolution",
        resolution,
        "--only-binary",
        "av,numpy,scipy",
        wheel,
        *wanted,
    )
    write_face(tmp_path / "a.jpg", portraits[0], "a"), write_face(tmp_path / "a.heic", portraits[0], "a")
    write_video(tmp_path / "a.mp4", [portraits[0], portraits[0][::-1]])
    configure(with_small_networks(tmp_path / "project", write_faces(tmp_path / "data", portraits[0])), **TINY)
    variables = {"BUCKET": s3.bucket, "ENDPOINT": s3_server, "TESTS": str(Path(__file__).parent)}
    variables["PATH"] = f"{environment / 'bin'}:/usr/bin:/bin"
    try:
        subprocess.run(USES[extra], shell=True, cwd=tmp_path, env=os.environ | variables, check=True, timeout=900)
    finally:
        shutil.rmtree(environment)


@pytest.mark.parametrize("platform", ["aarch64-apple-darwin", "aarch64-manylinux_2_28", "x86_64-manylinux_2_28"])
def test_each_platform_has_wheels_of_the_base_and_the_service(platform, tmp_path):
    (listed := tmp_path / "wanted.txt").write_text("\n".join(r for e in ("", "onnx", "serve") for r in requirements(e)))
    pins = ["--constraints", ROOT / "constraints.txt"]
    uv(
        "compile",
        listed,
        *pins,
        "--python-platform",
        platform,
        "--only-binary",
        ":all:",
        MACOSX_DEPLOYMENT_TARGET="14.0",
    )
