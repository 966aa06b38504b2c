"""Bring a stage its inputs: small files before it starts, and shards and backbones when it asks for them."""

import json
import os
import re
import socketserver
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from metafas.runtime.on_demand import DEFERRED, SOCKET_VARIABLE, SUPPLIED
from metafas.runtime.progress import say
from metafas.runtime.sorting import grouped
from pipelines.backbones import BACKBONES, LISTED
from pipelines.bucket import Bucket
from pipelines.graph import Stage

_LARGE = re.compile(r".*/(pixels|landmarks|features)-[0-9]{5}\.npy")


@contextmanager
def supplied(bucket: Bucket, stage: Stage, inputs: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """`inputs` are digests by path. It yields the variables that the stage's command needs.

    Only a stage with `on_demand` in its `meta` is known to read shards through `Shards`, which asks for them.
    """
    deferred = {path: d for path, d in inputs.items() if stage.meta.get("on_demand") and _LARGE.fullmatch(path)}
    bucket.download({path: digest for path, digest in inputs.items() if path not in deferred})
    for folder, paths in grouped(sorted(deferred), lambda path: Path(path).parent).items():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / DEFERRED).write_text(" ".join(deferred[path] for path in paths))  # a checkpoint's key covers this
    backbones: list[str] = json.loads(LISTED.read_text())

    class Supplier(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            start = os.fsdecode(self.rfile.read())

            def is_wanted(file: Path) -> bool:
                return str(file.resolve()).startswith(start) and not file.exists()

            try:
                if shards := {path: digest for path, digest in deferred.items() if is_wanted(Path(path))}:
                    say(f"Fetching {os.path.relpath(start)}*")
                    bucket.download(shards)
                for name in (name for name in backbones if is_wanted(hub / name)):
                    say(f"Fetching {name}")
                    bucket.get(f"{BACKBONES}/{name}", hub / name)
            except Exception as error:  # the stage fails with it, and the pod then tells why
                faults.append(error)
                self.wfile.write(str(error).encode())
            else:
                self.wfile.write(SUPPLIED)

    faults: list[Exception] = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        socketserver.UnixStreamServer(address := f"{scratch}/s", Supplier) as server,
    ):
        hub = Path(scratch, "hub")
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield {SOCKET_VARIABLE: address} | ({"HF_HUB_CACHE": str(hub), "HF_HUB_OFFLINE": "1"} if backbones else {})
        finally:
            server.shutdown()
            if faults:  # a bucket that was away is worth another try, which a failed command is not
                raise faults[0]
