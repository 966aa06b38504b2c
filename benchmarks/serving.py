"""The service under load on loopback, with a swap of detector midway. Every reply must be right, or a 503."""

import http.client
import json
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import metafas
from benchmarks.media import write_pictures
from benchmarks.race import OURS, Row, Timing, peak_of, row

CLIENTS, SECONDS, PICTURES = 32, 60, 40


def serving(folder: Path) -> Iterator[Row]:
    uploads = [file.read_bytes() for file in sorted(write_pictures(folder / "uploads", PICTURES).iterdir())]
    old = metafas.load()
    new = old.adapt(attack=uploads[0], force=True)
    expected, paces = {}, []
    for detector in (old, new):
        expected[detector.digest] = [(result.verdict, result.score) for result in detector.score_all(uploads)]
    paces.append(_pace(old, uploads))
    old.save(file := folder / "served")
    with subprocess.Popen(["metafas", "serve", "--port=0", "--detector", file], stderr=subprocess.PIPE) as server:
        try:
            assert server.stderr
            (address,) = re.findall(r"http://(\S+)", server.stderr.readline().decode())
            start, memory = time.monotonic(), []
            with ThreadPoolExecutor(CLIENTS) as pool:
                clients = [pool.submit(_client, address, uploads, expected, start, first) for first in range(CLIENTS)]
                for quarter in range(4):
                    time.sleep(SECONDS / 4)
                    memory.append(_resident(server.pid))
                    if quarter == 1:
                        new.save(file, overwrite=True)
            seconds, peak = time.monotonic() - start, peak_of(server.pid)
        finally:
            server.terminate()
    paces.append(_pace(old, uploads))
    replies = sum((client.result() for client in clients), Counter[str]())
    if not replies.keys() >= expected.keys():
        raise RuntimeError(f"both detectors should have answered: {replies}")
    ours, theirs = seconds / (replies.total() - replies["503"]), statistics.fmean(paces)
    work = f"a picture, among {CLIENTS} clients for {SECONDS} s"
    timed = row("serve", work, {OURS: Timing([ours], peak, ours), "score_all": Timing([theirs], 0, theirs)})
    yield timed | {"replies": dict(replies), "bytes_by_quarter": memory}


def _pace(detector: metafas.Detector, uploads: list[bytes]) -> float:
    start = time.monotonic()
    results = list(detector.score_all(uploads * 4))
    return (time.monotonic() - start) / len(results)


def _client(
    address: str, uploads: list[bytes], expected: dict[str, list[tuple[str, float | None]]], start: float, number: int
) -> Counter[str]:
    """Counts the replies of each detector, and the refusals."""
    connection, replies = http.client.HTTPConnection(address), Counter[str]()
    while time.monotonic() - start < SECONDS:
        number = (number + 1) % len(uploads)
        connection.request("POST", "/v1/score", uploads[number])
        result = json.load(reply := connection.getresponse())
        if reply.status == 503:
            replies["503"] += 1
            time.sleep(float(reply.headers["Retry-After"]))
        elif reply.status == 200 and (result["verdict"], result["score"]) == expected[result["detector"]][number]:
            replies[result["detector"]] += 1
        else:
            raise RuntimeError(f"a wrong reply: {reply.status} {result}")
    return replies


def _resident(process: int) -> int:
    return 1024 * int(Path(f"/proc/{process}/status").read_text().partition("VmRSS:")[2].split()[0])
