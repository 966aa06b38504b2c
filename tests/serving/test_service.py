import asyncio
import http.client
import io
import json
import os
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import numpy as np
import pytest
import requests
from fastapi import HTTPException, Request
from fastapi.testclient import TestClient
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families

import metafas
from metafas.detector.scoring import Limits
from metafas.errors import InputError
from metafas.serving import uploads
from metafas.serving.app import Settings, service
from metafas.serving.watching import WatchedDetector

pytestmark = pytest.mark.xdist_group("detector")
TOKEN = "a-throwaway-token-for-tests"


def encoded(pixels, kind="PNG", **options):
    Image.fromarray(pixels).save(stream := io.BytesIO(), kind, **options)
    return stream.getvalue()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def figures(address):
    families = text_string_to_metric_families(requests.get(f"{address}/metrics").text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


@pytest.fixture(scope="module")
def live(frames):
    return encoded(frames[1]["live"])


@pytest.fixture(scope="module")
def file(starter, tmp_path_factory):
    starter.save(made := tmp_path_factory.mktemp("served") / "door")
    return made


@pytest.fixture(scope="module")
def address(serve, file):
    return serve("--detector", file, "--max-megabytes", 3, "--max-megapixels", 2, "--workers", 1, "--queue", 3)


@pytest.fixture
def client(file):
    """The same service inside this process."""

    def make(token=None, limits=Limits(10**7, 100, 10**8, 100)):  # noqa: B008
        watched = WatchedDetector(file)
        app = service(watched, Settings(token, False, 1, 0, 10**7, limits))
        return TestClient(app, "http://127.0.0.1", raise_server_exceptions=False), watched

    return make


def test_a_body_a_form_and_a_video_get_the_librarys_verdict(address, starter, frames, live, write_video, tmp_path):
    url, expected = f"{address}/v1/score", starter.score(live).as_dict()
    del expected["path"]
    assert (expected["verdict"], expected["detector"]) == ("live", starter.digest)
    as_curl_sends = {"Content-Type": "application/x-www-form-urlencoded"}
    assert requests.post(url, live, headers=as_curl_sends).json() == expected
    assert requests.post(url, {"note": "x"}, files={"any name": ("../x.txt", live)}).json() == expected
    assert requests.post(url, live, params={"box": "0,0,20,20"}).json()["verdict"] == "no_face"
    clip = write_video(tmp_path / "a.mp4", [frames[0]["phone"], frames[1]["phone"]])
    assert requests.post(url, clip.read_bytes()).json()["verdict"] == "attack"


def test_a_bad_upload_is_never_live_and_never_names_a_file(address, live, tmp_path):
    url = f"{address}/v1/score"
    (picture := tmp_path / "a.png").write_bytes(live)
    for body in (b"", live[:900], b"\xff\xd8\xff" + bytes(99), bytes(picture), f"file '{picture}'".encode()):
        assert requests.post(url, body).json()["verdict"] == "unreadable"
    form = {"Content-Type": "multipart/form-data; boundary=x"}
    refusals = [
        requests.post(url, json={"path": str(picture)}),
        requests.post(url, files={"path": (None, str(picture))}),
        requests.post(url, files=[("a", live), ("b", live)]),
        requests.post(url, b"no form", headers=form),
        requests.post(url, live, params={"box": "1,2,0,0"}),
        requests.post(url, {"box": "0,0,20,20"}, files={"file": live}),
    ]
    assert [(reply.status_code, list(reply.json())) for reply in refusals] == [(415, ["detail"])] + 5 * [
        (400, ["detail"])
    ]
    assert requests.post(url, live).json()["verdict"] == "live"


def test_too_much_is_refused_before_it_is_read(address):
    url = f"{address}/v1/score"
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=30)
    connection.request("POST", "/v1/score", headers={"Content-Length": "3000001"})  # and no body ever comes
    assert connection.getresponse().status == 413
    assert requests.post(url, iter([bytes(10**6)] * 4)).status_code == 413
    reply = requests.post(url, encoded(np.zeros((1500, 1500), np.uint8))[:99])
    assert reply.status_code == 413 and "2,250,000 pixels, and the limit is 2,000,000" in reply.text


def test_frames_and_faces_have_limits(client, frames):
    web, _ = client(limits=Limits(10**7, 3, 10**8, 1))
    later = [Image.fromarray(np.full((9, 9), value, np.uint8)) for value in range(1, 4)]
    animation = encoded(np.zeros((9, 9), np.uint8), save_all=True, append_images=later)
    pair = encoded(np.hstack([frames[0]["live"], frames[1]["live"]]))
    for upload, told in ((animation, "4 frames"), (pair, "2 faces")):
        reply = web.post("/v1/score", content=upload)
        assert reply.status_code == 413 and told in reply.text


def test_a_full_queue_says_so_and_frees_itself(address, live):
    stalled = [socket.create_connection(("127.0.0.1", urlsplit(address).port)) for _ in range(4)]
    for connection in stalled:
        connection.sendall(b"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
    until(lambda: figures(address)["metafas_uploads_in_progress",] == 4)
    reply = requests.post(f"{address}/v1/score", live)
    assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1") and requests.get(f"{address}/healthz").ok
    for connection in stalled:
        connection.close()
    until(lambda: requests.post(f"{address}/v1/score", live).ok)


def test_a_large_form_stays_out_of_the_disk(client, monkeypatch):
    monkeypatch.setattr("tempfile.SpooledTemporaryFile.rollover", lambda _: pytest.fail("it was written"))
    assert client()[0].post("/v1/score", files={"file": bytes(3 * 2**20)}).json()["verdict"] == "unreadable"


def test_a_slow_upload_is_given_up(monkeypatch):
    monkeypatch.setattr(uploads, "UPLOAD_SECONDS", 0.01)
    request = Request({"type": "http", "headers": []}, asyncio.Event().wait)  # its body never comes
    with pytest.raises(HTTPException, match="408"):
        asyncio.run(uploads.read_upload(request, 99, 1))


def test_a_fault_of_ours_is_an_error_and_the_next_request_is_served(client, live, monkeypatch):
    web, watched = client()
    with monkeypatch.context() as patch:
        patch.setattr(watched.current.scorer.model, "score", lambda _: float("nan"))
        reply = web.post("/v1/score", content=live)
    assert (reply.status_code, list(reply.json())) == (500, ["detail"])
    assert web.post("/v1/score", content=live).json()["verdict"] == "live"


def test_metrics_count_verdicts_scores_and_failures(address, frames, starter):
    before = figures(address)
    score = requests.post(f"{address}/v1/score", encoded(frames[0]["phone"])).json()["score"]
    requests.post(f"{address}/v1/score", json={})
    change = {key: value - before[key] for key, value in figures(address).items()}
    assert change["metafas_verdicts_total", "attack"] == change["metafas_latency_seconds_count",] == 1
    assert change["metafas_score_bucket", "0.5"] == change["metafas_failures_total", "415"] == 1
    assert change["metafas_score_sum",] == pytest.approx(score) and before["metafas_detector_info", starter.digest]


def test_other_sites_cannot_call_it(address, live):
    def status(**headers):
        return requests.post(f"{address}/v1/score", live, headers=headers).status_code

    assert status(Origin=address) == status(**{"Sec-Fetch-Site": "same-origin"}) == 200
    assert status(Origin="http://other.example") == status(Origin="null") == 403
    assert status(**{"Sec-Fetch-Site": "same-site"}) == status(Host="rebound.example") == status(Host="[") == 403
    assert "frame-ancestors 'none'" in requests.get(address).headers["Content-Security-Policy"]
    assert requests.post(f"{address}/v1/lessons").status_code == 404


def test_a_token_guards_all_but_the_page_and_the_probe(client, live):
    web, _ = client(TOKEN)
    for given, status in (
        ({}, 401),
        ({"Authorization": "Bearer no"}, 401),
        ({"Authorization": f"Bearer {TOKEN}"}, 200),
    ):
        headers = given | {"Host": "behind-a-proxy.example"}
        assert web.post("/v1/score", content=live, headers=headers).status_code == status
        assert web.get("/metrics", headers=headers).status_code == status
    assert web.get("/healthz").json()["needs_token"] and web.get("/").status_code == 200


@pytest.mark.parametrize(
    ("token", "options", "message"),
    [
        (None, {"host": "0.0.0.0"}, "other machines can reach"),
        ("", {}, "at least 16"),
        ("short", {"host": "0.0.0.0"}, "at least 16"),
        (TOKEN, {"host": "0.0.0.0", "teach": True}, "only on loopback"),
    ],
)
def test_unsafe_settings_are_refused_before_it_listens(token, options, message, monkeypatch):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it listened"))
    monkeypatch.setattr(os, "environ", os.environ | {"METAFAS_TOKEN": token} if token is not None else {})
    with pytest.raises(InputError, match=message):
        metafas.serve("fast", **options)


def test_a_port_that_is_taken_is_named(address):
    command = ["metafas", "serve", "--detector", "fast", "--port", str(urlsplit(address).port)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2 and "already in use" in done.stderr


def test_the_description_has_the_upload_and_every_verdict(address):
    described = requests.get(f"{address}/openapi.json").json()
    route = described["paths"]["/v1/score"]["post"]
    assert len(route["requestBody"]["content"]) == 2 and {"200", "413", "503"} <= route["responses"].keys()
    assert "retake" in json.dumps(described["components"]["schemas"]["Verdict"])


def test_a_new_file_is_taken_up_and_no_request_is_dropped(serve, file, detector, starter, live, tmp_path):
    shutil.copy(file, served := tmp_path / "door")
    address, scores = serve("--detector", served), {each.digest: each.score(live).score for each in (starter, detector)}
    seen = set()

    def call():
        while detector.digest not in seen:
            result = requests.post(f"{address}/v1/score", live).json()
            assert result["score"] == scores[result["detector"]]
            seen.add(result["detector"])

    with ThreadPoolExecutor(2) as clients:
        calls = [clients.submit(call) for _ in range(2)]
        try:
            served.write_bytes(detector.as_bytes()[:9999])
            until(lambda: figures(address)["metafas_detector_stale",])
            assert seen == {starter.digest}
            served.write_bytes(detector.as_bytes())
            until(lambda: detector.digest in seen)
        finally:
            seen.add(detector.digest)
    assert [each.result() for each in calls] == [None, None] and not figures(address)["metafas_detector_stale",]
