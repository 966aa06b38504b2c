"""Start the service, and send it a.jpg as a form."""

import json
import re
import subprocess
from pathlib import Path
from urllib.request import Request, urlopen

with subprocess.Popen(["metafas", "serve", "--detector=fast", "--port=0"], stderr=subprocess.PIPE, text=True) as server:
    try:
        address = re.search(r"http://\S+", server.stderr.readline())[0]
        head = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n'
        form = head + Path("a.jpg").read_bytes() + b"\r\n--x--\r\n"
        request = Request(f"{address}/v1/score", form, {"Content-Type": "multipart/form-data; boundary=x"})
        assert json.load(urlopen(request))["verdict"] in ("live", "attack", "retake")
        assert all(urlopen(f"{address}/{route}").read() for route in ("", "metrics", "healthz", "openapi.json"))
    finally:
        server.terminate()
