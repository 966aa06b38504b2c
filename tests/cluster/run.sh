#!/bin/sh
# Install the tools, build the image, and run this folder's tests on a one-node cluster that lives and dies with them.
# Everything is fetched first. The cluster, its MinIO and the tests then run in namespaces with no link to the outside.
set -eu
cd "$(dirname "$0")/../.."
[ "$(id -u)" = 0 ] || { echo "error: the test cluster needs root, on Debian" >&2; exit 1; }
command -v micromamba > /dev/null || { echo "error: install micromamba, which fetches Kubernetes and MinIO" >&2; exit 1; }
build=$PWD/build
mkdir -p "$build"

packages="containerd containernetworking-plugins debootstrap iproute2 openssl podman runc"
dpkg -s $packages > /dev/null 2>&1 || { apt-get update -qq && apt-get install -y -qq $packages; }
[ -x "$build/tools/bin/kubelet" ] || micromamba create -q -y -p "$build/tools" -c conda-forge \
    etcd minio-server kubernetes-server=1.34 kubernetes-node=1.34 kubernetes-client=1.34

# Its own store, so that the machine's images are left alone. The base is Debian with conda-forge's Python, so no
# registry is needed.
podman="podman --root $build/images --runroot $build/images-run --runtime runc --cgroup-manager cgroupfs"
python=$(cat .python-version)
base=localhost/metafas-base:$python
if ! $podman image exists "$base"; then
    rm -rf "$build/base"
    debootstrap --variant=minbase --include=ca-certificates bookworm "$build/base"
    micromamba create -q -y -p "$build/base/opt/python" --relocate-prefix /opt/python -c conda-forge "python=$python"
    tar -C "$build/base" -c . | $podman import --change ENV=PATH=/opt/python/bin:/usr/sbin:/usr/bin:/sbin:/bin - "$base"
    rm -rf "$build/base"
fi
# The build sees packages as this machine does: its certificates, and any folder of wheels.
shared="--volume /etc/ssl/certs:/etc/ssl/certs:ro"
echo '[global]
cert = /etc/ssl/certs/ca-certificates.crt' > "$build/pip.conf"
if [ -d "${PIP_FIND_LINKS:-}" ]; then
    echo "find-links = $PIP_FIND_LINKS" >> "$build/pip.conf"
    shared="$shared --volume $PIP_FIND_LINKS:$PIP_FIND_LINKS:ro"
fi
image() {
    $podman build --network host --isolation chroot --layers $shared --volume "$build/pip.conf:/etc/pip.conf:ro" \
        --build-arg "BASE=$base" "$@" .
}
image --build-arg "TORCH_INDEX=${TORCH_INDEX:-}" --file infra/Dockerfile --target cpu --tag localhost/metafas:test
image --file infra/serving/Dockerfile --tag localhost/metafas:serving
printf 'FROM %s\nENTRYPOINT ["sleep", "infinity"]\n' "$base" |
    $podman build --isolation chroot --layers --file - --tag localhost/pause:test tests/cluster
rm -f "$build/images.tar"
$podman save --multi-image-archive --output "$build/images.tar" \
    localhost/metafas:test localhost/metafas:serving localhost/pause:test

.venv/bin/python -c "import metafas; metafas.load('starter'), metafas.load('fast')"    # their backbones

state=$(mktemp -d)
trap 'rm -rf "$state" "$build/images.tar"' EXIT
env -u KUBECONFIG PATH="$build/tools/bin:$PATH" CLUSTER_STATE="$state" CLUSTER_IMAGES="$build/images.tar" \
    unshare --net --mount --pid --uts --fork --kill-child --mount-proc \
    sh -c '.venv/bin/pytest tests/cluster/test_*.py --basetemp "$CLUSTER_STATE/tests" "$@"; exit $?' sh "$@"
