import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import metafas
from metafas.errors import InputError

CONFIG = Path(".dvc/config")


@pytest.fixture(autouse=True)
def project(s3, tmp_path, monkeypatch):
    monkeypatch.chdir(metafas.init(tmp_path / "project"))


def refused(message, *arguments):
    before = CONFIG.read_text()
    with pytest.raises(InputError, match=message) as error:
        metafas.use_bucket(*arguments)
    assert CONFIG.read_text() == before and "not-to-be-seen" not in str(error.value)


def test_a_good_bucket_is_stored_without_keys_and_left_empty(s3, s3_server):
    refused("has no bucket yet")
    assert metafas.use_bucket(url := f"s3://{s3.bucket}/study", s3_server) == metafas.use_bucket() == url
    config = CONFIG.read_text()
    assert url in config and s3_server in config and "remote = bucket" in config and "analytics = false" in config
    assert "throwaway" not in config and not s3.list_objects_v2(Bucket=s3.bucket)["KeyCount"]


def test_each_fault_has_its_own_message(s3, s3_server, monkeypatch):
    refused("has no bucket named gone", "s3://gone", s3_server)
    refused("write s3://BUCKET/PREFIX", f"{s3_server}/bucket")
    refused("write it as https://HOST", "s3://bucket", "127.0.0.1:9000")
    refused("must not hold keys", "s3://bucket", s3_server.replace("//", "//me:not-to-be-seen@"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refused("cannot be reached", "s3://bucket", f"http://127.0.0.1:{closed.getsockname()[1]}")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    refused("no keys were found", f"s3://{s3.bucket}", s3_server)


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        ((200, "<ListBucketResult><KeyCount>0</KeyCount></ListBucketResult>"), "may not write to s3://bucket"),
        ((403, "<Error><Code>InvalidAccessKeyId</Code><Message>not-to-be-seen</Message></Error>"), "does not accept"),
        ((200, "<html><body>A console</body></html>"), "not as S3 does"),
    ],
)
def test_a_server_that_says_no(listing, message):
    class Handler(BaseHTTPRequestHandler):
        def answer(self, status, body):
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body.encode())

        def do_GET(self):
            self.answer(*listing)

        def do_PUT(self):
            self.answer(403, "<Error><Code>AccessDenied</Code></Error>")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        refused(message, "s3://bucket", f"http://127.0.0.1:{server.server_port}")
        server.shutdown()
