import os
import re
import subprocess
from contextlib import ExitStack, contextmanager

import pytest


@contextmanager
def serving(*options, token=None, **variables):
    """Yields the address of a real server on loopback."""
    environment = {name: value for name, value in os.environ.items() if name != "METAFAS_TOKEN"} | variables
    environment |= {"METAFAS_TOKEN": token} if token else {}
    command = ["metafas", "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            first = server.stderr.readline()
            assert "Serving" in first, first + server.stderr.read()
            yield re.search(r"http://\S+", first)[0]
        finally:
            server.terminate()
        assert "Traceback" not in (log := server.stderr.read()), log


@pytest.fixture(scope="module")
def serve():
    """Starts a server that lasts for the module."""
    with ExitStack() as servers:
        yield lambda *options, **more: servers.enter_context(serving(*options, **more))
