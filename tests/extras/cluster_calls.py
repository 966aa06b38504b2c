"""Run in a project: calls to a stand-in for Kubernetes, and to the bucket, through whichever clients are installed."""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

sys.path.insert(0, ".")


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(201 if self.headers["Authorization"] == "Bearer throwaway" else 401)
        self.end_headers()
        self.wfile.write(body)


with HTTPServer(("127.0.0.1", 0), Echo) as server:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    settings = {
        "clusters": [{"name": "a", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
        "users": [{"name": "a", "user": {"token": "throwaway"}}],
        "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
        "current-context": "a",
    }
    Path(os.environ["KUBECONFIG"] + ".json").write_text(json.dumps(settings))
    os.environ["KUBECONFIG"] += ".json"  # before the client is imported, which is when it reads this
    from pipelines.bucket import Bucket
    from pipelines.engines.api import call
    from pipelines.graph import Graph

    assert call("POST", "/apis/batch/v1/jobs", {"a": 1}) == {"a": 1}

bucket = Bucket(Graph().repo)
assert (bucket.write_first("a", 1), bucket.write_first("a", 2)) == (1, 1)
bucket.put(Path("dvc.yaml"), "b"), bucket.get("b", Path("copy"))
assert Path("copy").read_bytes() == Path("dvc.yaml").read_bytes()
