"""Our calls to Argo and Kubeflow, through their real clients, against a server that answers as their APIs say."""

import base64
import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hera.workflows.models import WorkflowStatus

from metafas.errors import InputError
from pipelines.cluster import Cluster, Resources
from pipelines.engines import api, argo, kfp
from pipelines.engines.state import STUCK, State
from pipelines.tasks import Submission, Task

WORKFLOWS = "/apis/argoproj.io/v1alpha1/namespaces/team/workflows"


@pytest.fixture
def server(tmp_path, monkeypatch):
    answers, bodies = {}, {}

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            request = f"{self.command} {self.path.partition('?')[0]}"
            bodies[request] = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
            bodies["headers"], reply = self.headers, answers.get(request, 404)
            status, reply = (reply, {"message": "not found"}) if isinstance(reply, int) else (200, reply)
            body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_DELETE = answer

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{http.server_port}"
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setattr(api, "_client", lambda: api.client.ApiClient(api.client.Configuration(address)))
        task = Task("crop", [], "image", [], Resources(cpu=1, memory="1Gi", disk="1Gi", gpu=0), False)
        cluster = Cluster(namespace="team", image="image", kubeflow=address)
        yield Submission("metafas-1", "s3://bucket/a.tar", {}, [task], cluster), answers, bodies
        http.shutdown()


def test_argo(server):
    submission, answers, bodies = server
    with pytest.raises(InputError, match="the cluster refused: not found"):
        argo.start(submission)
    answers[f"POST {WORKFLOWS}"] = {}
    run = argo.start(submission)
    assert [bodies[f"POST {WORKFLOWS}"]] == argo.definition(submission) and argo.state(submission.cluster, run).ended
    pod = {"metadata": {"labels": {"metafas/stage": "crop"}}, "status": {"phase": "Running"}}
    node = {"id": "a", "name": "a", "type": "Pod", "displayName": "depth(0)", "message": "exceeded quota"}
    status = WorkflowStatus(phase="Running", nodes={"a": node}).model_dump(by_alias=True, exclude_none=True)
    answers |= {f"GET {WORKFLOWS}/{run}": {"status": status}, "GET /api/v1/namespaces/team/pods": {"items": [pod]}}
    assert argo.state(submission.cluster, run) == State(False, ["crop"], ["depth: exceeded quota"])
    status["compressedNodes"] = base64.b64encode(gzip.compress(json.dumps(status.pop("nodes")).encode())).decode()
    unbound = {"reason": "Unschedulable", "message": "pod has unbound immediate PersistentVolumeClaims"}
    pod["status"] = {"phase": "Pending", "conditions": [unbound]}
    problems = [f"crop: {STUCK}: {unbound['message']}", "depth: exceeded quota"]
    assert argo.state(submission.cluster, run) == State(False, [], problems)
    status["phase"] = "Failed"
    assert argo.state(submission.cluster, run).ended


@pytest.mark.parametrize(
    ("variable", "header", "value"),
    [
        (kfp.TOKEN, "Authorization", "Bearer a=b"),
        (kfp.COOKIE, "Cookie", "a=b"),
        ("KF_PIPELINES_SA_TOKEN_PATH", "Authorization", "Bearer from a file"),
    ],
)
def test_signing_in_to_kubeflow(server, variable, header, value, tmp_path, monkeypatch):
    submission, answers, bodies = server
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a=b").write_text("from a file")
    monkeypatch.setenv(variable, "a=b")
    answers["GET /apis/v2beta1/runs/r1"] = {"run_id": "r1", "state": "SUCCEEDED"}
    assert kfp.state(submission.cluster, "r1").ended and bodies["headers"][header] == value


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        (503, api.UnreachableError, "not answering"),
        (401, InputError, "sign in"),
        (b"<html>Log in</html>", InputError, "sign in"),
    ],
)
def test_kubeflow_that_is_away_or_wants_a_sign_in(server, reply, error, message):
    submission, answers, _ = server
    answers["GET /apis/v2beta1/runs/r1"] = reply
    with pytest.raises(error, match=message):
        kfp.state(submission.cluster, "r1")


def test_kubeflow(server):
    submission, answers, bodies = server
    answers["GET /apis/v2beta1/healthz"] = {"multi_user": True}
    answers["GET /apis/v2beta1/experiments"] = {"experiments": [{"experiment_id": "e1", "display_name": "metafas"}]}
    answers["POST /apis/v2beta1/runs"] = {"run_id": "r1"}
    assert kfp.start(submission) == "r1"
    sent = bodies["POST /apis/v2beta1/runs"]
    assert "metafas-1" not in str(sent["pipeline_spec"]) and sent["experiment_id"] == "e1"
    assert list(sent["pipeline_spec"].values()) == kfp.definition(submission)
    details = {"task_details": [{"display_name": "crop", "state": "RUNNING"}]}
    answers["GET /apis/v2beta1/runs/r1"] = {"run_id": "r1", "state": "RUNNING", "run_details": details}
    assert kfp.state(submission.cluster, "r1") == State(False, ["crop"], [])
    answers["GET /apis/v2beta1/runs/r1"] = {"run_id": "r1", "state": "FAILED", "error": {"message": "no"}}
    assert kfp.state(submission.cluster, "r1") == State(True, [], ["no"])
