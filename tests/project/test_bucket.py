import socket
import threading
from contextlib import contextmanager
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


LISTING = 200, "<ListBucketResult><KeyCount>0</KeyCount></ListBucketResult>"


def refusal(code):
    return 403, f"<Error><Code>{code}</Code><Message>not-to-be-seen</Message></Error>"


@contextmanager
def server_that_answers(reading, writing):
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            status, body = writing if self.command == "PUT" else reading
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body.encode())

        do_GET = do_PUT = do_DELETE = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("reading", "writing", "message"),
    [
        (LISTING, refusal("AccessDenied"), "may not write to s3://bucket"),
        (LISTING, refusal("SignatureDoesNotMatch"), "to when_required"),
        (refusal("InvalidAccessKeyId"), None, "does not accept"),
        ((200, "<html><body>A console</body></html>"), None, "not as S3 does"),
    ],
)
def test_a_server_that_says_no(reading, writing, message):
    with server_that_answers(reading, writing) as address:
        refused(message, "s3://bucket", address)


def test_a_server_that_lets_the_last_writer_win_is_named(s3, s3_server, capsys):
    metafas.use_bucket(f"s3://{s3.bucket}", s3_server)
    assert "If-None-Match" not in capsys.readouterr().err
    with server_that_answers(LISTING, (200, "")) as address:
        metafas.use_bucket("s3://bucket", address)
    assert "ignores If-None-Match" in capsys.readouterr().err
