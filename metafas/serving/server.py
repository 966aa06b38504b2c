"""`metafas serve`: check the settings, load the detector and listen."""

import ipaddress
import math
import os
import socket

import uvicorn

from metafas.detector.api import File
from metafas.detector.scoring import Limits
from metafas.errors import InputError
from metafas.runtime.progress import say
from metafas.serving.access import TOKEN_VARIABLE
from metafas.serving.app import Settings, service
from metafas.serving.watching import WatchedDetector
from metafas.settings.machine import Machine

SHORTEST_TOKEN = 16  # characters
# Half a minute of 1080p at 60 frames a second.
MAX_FRAMES, MAX_VIDEO_PIXELS, MAX_FACES = 1900, 4_000_000_000, 128


def serve(
    detector: File | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    teach: bool = False,
    workers: int | None = None,
    queue: int = 32,
    max_megabytes: float = 20,
    max_megapixels: float = 52,
) -> None:
    """Serve a detector until the program is told to stop. If METAFAS_TOKEN is set, requests must bring that token."""
    if not (0 < max_megabytes <= 1000 and 0 < max_megapixels < math.inf):
        raise InputError("--max-megabytes and --max-megapixels must be above 0, and the first at most 1,000")
    family, address = _address(host, port)
    token = _token(loopback=ipaddress.ip_address(address[0]).is_loopback, teach=teach)
    settings = Settings(
        token=token,
        teach=teach,
        workers=workers or Machine().cores,
        queue=queue,
        max_bytes=round(1e6 * max_megabytes),
        limits=Limits(round(1e6 * max_megapixels), MAX_FRAMES, MAX_VIDEO_PIXELS, MAX_FACES),
    )
    watched = WatchedDetector(detector)
    if teach and watched.current.is_export:
        raise InputError("an export cannot be taught; give --teach the detector that it was exported from")
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}") from None
    with listener:
        name = f"[{address[0]}]" if family == socket.AF_INET6 else address[0]
        say(f"Serving detector {watched.current.digest} at http://{name}:{listener.getsockname()[1]}")
        options = uvicorn.Config(service(watched, settings), log_level="warning", server_header=False, ws="none")
        uvicorn.Server(options).run([listener])


def _address(host: str, port: int) -> tuple[socket.AddressFamily, tuple[str, int]]:
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4, if it has both
    except OSError, UnicodeError:
        raise InputError(f"--host is {host!r}, which is no address; try 127.0.0.1 or 0.0.0.0") from None
    return family, (str(address[0]), port)


def _token(*, loopback: bool, teach: bool) -> str | None:
    if teach and not loopback:
        raise InputError("--teach works only on loopback; leave out --host, and use an SSH tunnel from other machines")
    if (token := os.environ.get(TOKEN_VARIABLE)) is None and loopback:
        return None
    token = (token or "").strip()
    if len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        why = "" if loopback else "other machines can reach this address, so "
        raise InputError(
            f"{why}{TOKEN_VARIABLE} must hold a token of at least {SHORTEST_TOKEN} ASCII characters, "
            "such as `openssl rand -hex 24` prints"
        )
    return token
