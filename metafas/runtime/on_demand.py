"""In a pod, large inputs stay in the bucket until a stage asks for them. Anywhere else they are there already."""

import os
import socket
from pathlib import Path

from metafas.errors import InputError

SOCKET_VARIABLE = "METAFAS_SUPPLIER"
DEFERRED = ".deferred"  # in a folder whose shards have not been fetched: their digests
SUPPLIED = b"ok"


def demand(start: Path) -> None:
    """Wait for the files whose paths start so. The pod fetches them, since a stage has no keys to the bucket."""
    if not (address := os.environ.get(SOCKET_VARIABLE)):
        return
    with socket.socket(socket.AF_UNIX) as supplier, supplier.makefile("rb") as replies:
        supplier.connect(address)
        supplier.sendall(os.fsencode(start.resolve()))
        supplier.shutdown(socket.SHUT_WR)
        if (reply := replies.read()) != SUPPLIED:
            raise InputError(f"{start}* could not be fetched: {reply.decode()}")


def demand_from_hub(name: str) -> None:
    """A model's files, which then lie where `huggingface_hub` keeps its downloads."""
    if cache := os.environ.get("HF_HUB_CACHE"):
        demand(Path(cache, hub_folder(name), "snapshots"))


def hub_folder(name: str) -> str:
    return f"models--{name.replace('/', '--')}"
