"""The serving image, as infra/serving deploys it."""

import json
import secrets

import requests

import metafas
from tests.cluster.node import sh, until
from tests.projects import write_face


def test_a_pod_answers_with_no_network_and_takes_up_a_new_export(cluster, portraits, tmp_path):
    write_face(picture := tmp_path / "a.jpg", portraits[0], "a")
    (served := cluster / "served").mkdir()
    (old := metafas.load("fast")).export(served / "current.onnx")
    volume = {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": "detector", "labels": {"metafas/detector": "true"}},
        "spec": {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadOnlyMany"], "hostPath": {"path": str(served)}},
    }
    sh("kubectl apply -f -", input=json.dumps(volume))
    token = secrets.token_hex()
    sh(f"kubectl -n metafas create secret generic metafas-serving --from-literal=token={token}")
    manifests = sh("kubectl kustomize infra/serving").replace("metafas:serving", "localhost/metafas:serving")
    sh("kubectl apply -f -", input=manifests.replace("replicas: 2", "replicas: 1").replace('cpu: "2"', "cpu: 100m"))
    try:
        sh("kubectl -n metafas rollout status deployment/metafas-serving --timeout 180s")
        address = sh("kubectl -n metafas get pods -l app=metafas-serving -o jsonpath='{.items[0].status.podIP}'")

        def score(token):
            headers = {"Authorization": f"Bearer {token}"}
            return requests.post(f"http://{address}:8000/v1/score", picture.read_bytes(), headers=headers)

        assert score("wrong").status_code == 401
        result, expected = score(token).json(), metafas.load(served / "current.onnx").score(picture)
        assert (result["verdict"], result["score"], result["detector"]) == (
            expected.verdict,
            expected.score,
            old.digest,
        )
        (new := old.adapt(attack=picture, force=True)).export(served / "current.onnx", overwrite=True)
        until(lambda: score(token).json()["detector"] == new.digest)
        assert "torch" not in sh("kubectl -n metafas exec deployment/metafas-serving -- pip list")
    finally:
        sh("kubectl -n metafas delete deployment metafas-serving")
