import os
import sys
import uuid
from pathlib import Path

import av
import boto3
import numpy as np
import pytest
import torch
from moto.server import ThreadedMotoServer

from metafas.faces.find import FaceFinder
from metafas.faces.model_files import face_models
from metafas.learning.engine.compute import Compute
from metafas.synthetic.demo import PORTRAITS

pytest_plugins = ["tests.detectors"]

# Stages run whichever `python` is on the PATH, and neither DVC nor ONNX Runtime may call home.
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ["DVC_NO_ANALYTICS"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Tests run side by side, and threads that wait for a busy core are very slow.
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def portraits():
    return [portrait.load() for portrait in PORTRAITS]


@pytest.fixture(scope="session")
def find():
    return FaceFinder(face_models())


@pytest.fixture(scope="session")
def compute():
    return Compute("cpu", 1)


@pytest.fixture(scope="session")
def s3_server():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def s3(s3_server, tmp_path, monkeypatch):
    """A client of a local server with an empty bucket, `s3.bucket`. Nothing looks for real keys or a real cloud."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    (tmp_path / "aws").touch()
    files = dict.fromkeys(
        ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG", "KUBECONFIG"], str(tmp_path / "aws")
    )
    keys = {"AWS_ACCESS_KEY_ID": "throwaway", "AWS_SECRET_ACCESS_KEY": "not-to-be-seen"}
    for name, value in (files | keys | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)
    client = boto3.Session().client("s3", endpoint_url=s3_server, region_name="us-east-1")
    client.bucket = f"bucket-{uuid.uuid4().hex}"
    client.create_bucket(Bucket=client.bucket)
    return client


@pytest.fixture
def touch(tmp_path):
    """Make files, each with bytes of its own, and return the folder that holds them."""

    def make(*names):
        for name in names:
            (file := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(name)
        return tmp_path / "data"

    return make


@pytest.fixture
def write_video():
    def write(file, frames, codec="mpeg4", rotation=0):
        with av.open(file, "w") as container:
            stream = container.add_stream(codec, rate=10, bit_rate=4_000_000)
            stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
            if rotation:
                stream.set_display_rotation(rotation)
            for pixels in frames:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")))
            container.mux(stream.encode())
        return file

    return write
