"""A one-node Kubernetes cluster and a MinIO. run.sh starts this in namespaces of its own, which end with it."""

import json
import os
import secrets
import socket
import subprocess
import time
from pathlib import Path

import pytest

API, STORE = "10.96.0.1", "10.96.0.2"  # the first is the address that pods are told for the API
ENDPOINT = f"http://{STORE}:9000"
SETTINGS = {
    "namespace": "metafas",
    "image": "localhost/metafas:test",
    "resources": {"*": {"cpu": 0.7, "memory": "2Gi", "pods": 2}},
}
WRITTEN_BY_KUBELET = {
    "vm/overcommit_memory": 1,
    "vm/panic_on_oom": 0,
    "kernel/panic": 10,
    "kernel/panic_on_oops": 1,
    "kernel/keys/root_maxkeys": 1000000,
    "kernel/keys/root_maxbytes": 25000000,
}


def sh(command, **options):
    return subprocess.run(command, shell=True, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.3)
    return result


def works(command):
    return lambda: not subprocess.run(command, shell=True, capture_output=True, check=False).returncode


@pytest.fixture(scope="session")
def cluster():
    """The folder of its state, in which `datasets` is the datasets' volume."""
    assert "CLUSTER_STATE" in os.environ and os.getpid() < 100, "run `make test-cluster`"
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], "there is a link out"
    state = Path(os.environ["CLUSTER_STATE"])

    def write(name, content):
        (state / name).parent.mkdir(parents=True, exist_ok=True)
        (state / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return state / name

    def serve(name, arguments, **environment):
        with (state / f"{name}.log").open("w") as log:
            subprocess.Popen(
                [name, *arguments.split()], stdout=log, stderr=log, env=os.environ | environment, cwd=state
            )

    _seal(write)
    token, secret = secrets.token_hex(), secrets.token_hex(20)
    for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
        del os.environ[name]
    os.environ.update(
        AWS_ACCESS_KEY_ID="throwaway",
        AWS_SECRET_ACCESS_KEY=secret,
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=str(write("aws", "")),
        AWS_SHARED_CREDENTIALS_FILE=str(state / "aws"),
        DVC_SITE_CACHE_DIR=str(state / "dvc"),
        KUBECONFIG=str(write("kubeconfig", _kubeconfig(state, token))),
    )
    (state / "minio/bucket").mkdir(parents=True)
    keys = {
        "MINIO_ROOT_USER": "throwaway",
        "MINIO_ROOT_PASSWORD": secret,
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    serve("minio", f"server --certs-dir certs --address {STORE}:9000 --console-address 127.0.0.1:9001 minio", **keys)
    _start_control_plane(state, token, write, serve)
    _start_node(state, write, serve)
    (state / "datasets").mkdir()
    sh("kubectl apply -k infra/base")
    sh(f"kubectl apply -f {write('volume.json', _volume(state))}")
    env_file = write(
        "keys.env", f"AWS_ACCESS_KEY_ID=throwaway\nAWS_SECRET_ACCESS_KEY={secret}\nAWS_EC2_METADATA_DISABLED=true\n"
    )
    sh(f"kubectl -n metafas create secret generic metafas-bucket --from-env-file={env_file}")
    return state


def _seal(write):
    """Make the network, and keep the kubelet from changing the host."""
    sh(f"ip link set lo up && ip address add {API}/32 dev lo && ip address add {STORE}/32 dev lo && hostname node")
    for folder in ("/run", "/var/log", "/var/lib"):
        sh(f"mount -t tmpfs none {folder}")
    for line in Path("/proc/mounts").read_text().splitlines():
        if line.split()[2].startswith("cgroup"):
            sh(f"mount -o remount,bind,ro {line.split()[1]}")
    for name, value in WRITTEN_BY_KUBELET.items():
        sh(f"mount --bind {write(f'sysctl/{name}', str(value))} /proc/sys/{name}")


def _kubeconfig(state, token):
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [
            {"name": "test", "cluster": {"server": f"https://{API}", "certificate-authority": f"{state}/api.crt"}}
        ],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }


def _start_control_plane(state, token, write, serve):
    sh(
        f"openssl req -x509 -newkey rsa:2048 -nodes -keyout api.key -out api.crt -subj /CN=test "
        f"-addext subjectAltName=IP:{API}",
        cwd=state,
        stderr=subprocess.DEVNULL,
    )
    write("tokens.csv", f"{token},admin,admin,system:masters\n")
    serve(
        "etcd",
        "--data-dir etcd --unsafe-no-fsync --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379",
    )
    serve(
        "kube-apiserver",
        f"--etcd-servers http://127.0.0.1:2379 --bind-address {API} --advertise-address {API} --secure-port 443 "
        "--tls-cert-file api.crt --tls-private-key-file api.key --token-auth-file tokens.csv --authorization-mode RBAC "
        "--service-account-key-file api.key --service-account-signing-key-file api.key --service-account-issuer test "
        "--service-cluster-ip-range 10.96.0.0/24 --kubelet-preferred-address-types InternalIP",
    )
    until(works("kubectl get --raw /readyz"))
    shared = "--kubeconfig kubeconfig --leader-elect=false --secure-port 0"
    serve("kube-controller-manager", f"{shared} --root-ca-file api.crt --flex-volume-plugin-dir plugins")
    serve("kube-scheduler", shared)


def _start_node(state, write, serve):
    ipam = {"type": "host-local", "subnet": "10.88.0.0/24", "routes": [{"dst": "10.96.0.0/24"}]}
    write("cni/10.conflist", {"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "ptp", "ipam": ipam}]})
    write("runc", '#!/bin/sh\nexec runc --rootless=true "$@"\n').chmod(0o755)
    write(
        "containerd.toml",
        f"""version = 2
root = "{state}/containerd"
[plugins."io.containerd.internal.v1.opt"]
path = "{state}/opt"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:test"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni = {{bin_dir = "/usr/lib/cni", conf_dir = "{state}/cni"}}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {{BinaryName = "{state}/runc"}}
""",
    )
    serve("containerd", "--config containerd.toml")
    until(works("ctr version"))
    sh(f"ctr --namespace k8s.io images import {os.environ['CLUSTER_IMAGES']}")
    settings = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "address": API,
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "failSwapOn": False,
        "oomScoreAdj": 0,
        "maxOpenFiles": 20000,
        "makeIPTablesUtilChains": False,
        "resolvConf": "",
        "evictionHard": {"nodefs.available": "0%", "imagefs.available": "0%"},
        "imageGCHighThresholdPercent": 100,
        "volumePluginDir": f"{state}/plugins",
    }
    write("kubelet.json", settings)
    serve(
        "kubelet",
        f"--kubeconfig kubeconfig --config kubelet.json --root-dir {state}/kubelet --node-ip {API}",
    )
    until(works("kubectl wait --for condition=Ready node/node --timeout 1s"))


def _volume(state):
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": "datasets", "labels": {"metafas/datasets": "true"}},
        "spec": {
            "capacity": {"storage": "1Gi"},
            "accessModes": ["ReadOnlyMany"],
            "hostPath": {"path": f"{state}/datasets"},
        },
    }
