import errno
from types import SimpleNamespace

import pytest

import metafas
from metafas.errors import InputError
from metafas.models import published
from metafas.settings.loading import load
from metafas.settings.params import Params
from pipelines.backbones import upload_backbones
from pipelines.bucket import Bucket
from pipelines.graph import Graph
from tests.projects import configure

EMPTY = "d41d8cd98f00b204e9800998ecf8427e"  # the digest of no bytes


@pytest.fixture
def bucket(s3, s3_server, tmp_path, monkeypatch):
    monkeypatch.chdir(metafas.init(tmp_path / "project"))
    metafas.use_bucket(f"s3://{s3.bucket}/study", s3_server)
    return Bucket(Graph().repo)


def test_a_busy_server_is_not_taken_for_lost_data(bucket, monkeypatch):
    entry = {"outs": [{"path": "a", "md5": EMPTY}]}
    assert bucket.lacking(entry) == [EMPTY]

    async def busy(*_, **__):
        raise OSError(errno.EBUSY, "SlowDown")

    monkeypatch.setattr(bucket._s3, "_call_s3", busy)
    with pytest.raises(OSError, match="SlowDown"):
        bucket.lacking(entry)


def test_a_damaged_object_or_a_full_disk_leaves_no_file(bucket, s3, tmp_path, monkeypatch):
    s3.put_object(Bucket=s3.bucket, Key=f"study/files/md5/{EMPTY[:2]}/{EMPTY[2:]}", Body=b"other")
    with pytest.raises(InputError, match="does not match its digest"):
        bucket.download({"fetched/a": EMPTY})
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=4))
    with pytest.raises(InputError, match="raise `disk`"):
        bucket.download({"fetched/a": EMPTY})
    assert not list((tmp_path / "project/fetched").iterdir())


def test_no_request_has_the_checksums_that_some_servers_refuse(bucket, monkeypatch):
    sent = []
    bucket._s3.s3.meta.events.register("before-send", lambda request, **_: sent.extend(map(str.lower, request.headers)))
    bucket.write("a", 1)
    assert "authorization" in sent and not [name for name in sent if "checksum" in name or "trailer" in name]


def test_a_backbone_is_uploaded_once(bucket, tmp_path, monkeypatch):
    assert upload_backbones(load(Params), bucket) == []
    configure(tmp_path / "project", compare={"baselines": ["dr", "cs", "starter", "tuned"]})
    monkeypatch.setenv(published.FOLDER_VARIABLE, str(tmp_path))
    assert upload_backbones(load(Params), bucket) == []  # the image may have it
    (tmp_path / published.FILE).write_text("weights")
    (listed,) = upload_backbones(load(Params), bucket)
    (tmp_path / published.FILE).unlink()
    assert upload_backbones(load(Params), bucket) == [listed] and bucket.size(bucket.url(f"backbones/{listed}")) == 7
