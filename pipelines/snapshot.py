"""The project's code and settings as one archive, which every pod unpacks. No edit can so be left behind."""

import hashlib
import io
import json
import tarfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from dvc.utils.serialize import load_yaml

from metafas.errors import InputError
from metafas.records.index import DEMO
from metafas.report.commit import COMMIT_FILE, commit
from metafas.settings.data import IndexSettings
from metafas.settings.loading import load
from metafas.settings.machine import MACHINE_FILE
from metafas.settings.params import Params
from pipelines.backbones import LISTED, upload_backbones
from pipelines.bucket import Bucket
from pipelines.cluster import MOUNT, Cluster
from pipelines.graph import Graph

MAX_BYTES = 512 * 2**20
# Beside the stages' dependencies: what runs them, and what the image must have been built from.
_ALWAYS = ("dvc.yaml", ".dvcignore", "constraints.txt", "infra/Dockerfile", "infra/requirements.txt", "infra/start.py")
_PACKAGES = ("components", "metafas", "pipelines")
# The options of DVC's remote that are no secret and hold anywhere.
_OPTIONS = ("url", "endpointurl", "region", "use_ssl", "sse", "sse_kms_key_id", "acl", "listobjects")


def datasets() -> list[str]:
    """Those whose raw files the pods need."""
    return [name for name in load(IndexSettings, "index").datasets if name != DEMO]


def upload_snapshot(graph: Graph, cluster: Cluster, bucket: Bucket) -> str:
    """Returns its address, which ends in its digest."""
    files = sorted(set(_files(graph)))
    if sum(file.stat().st_size for file in files) > MAX_BYTES:
        largest = max(files, key=lambda file: file.stat().st_size)
        raise InputError(
            f"the stages depend on more than {MAX_BYTES >> 20} MB of files that no stage makes, such as {largest}. "
            "Raw data belongs on the datasets' volume"
        )
    contents = {file.as_posix(): (file.read_bytes(), file.stat().st_mode & 0o111) for file in files}
    contents |= {name: (text.encode(), 0) for name, text in _written(cluster, bucket).items()}
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        for name, (data, executable) in contents.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(data), 0o644 | executable
            tar.addfile(member, io.BytesIO(data))
    name = f"snapshots/{hashlib.sha256(archive.getvalue()).hexdigest()}.tar"
    bucket.write_bytes(name, archive.getvalue())
    return bucket.url(name)


def _files(graph: Graph) -> Iterator[Path]:
    """Only what is named: whatever else lies in the project, such as keys or pictures, stays there."""
    for package in _PACKAGES:
        yield from Path(package).rglob("*.py")
    variables = [
        source.partition(":")[0] for source in load_yaml("dvc.yaml").get("vars", []) if isinstance(source, str)
    ]
    for path in map(Path, {*_ALWAYS, *variables, *(path for stage in graph.stages.values() for path in stage.files)}):
        if not path.exists():
            raise InputError(f"{path} is missing, and the cluster needs it")
        yield from (
            [path]
            if path.is_file()
            else (
                Path(f).relative_to(Path.cwd())
                for f in graph.repo.dvcignore.find(graph.repo.fs, str(Path.cwd() / path))
            )
        )


def _written(cluster: Cluster, bucket: Bucket) -> dict[str, str]:
    """The files that differ between this machine and a pod."""
    options = bucket.config | ({"endpointurl": cluster.endpoint} if cluster.endpoint else {})
    remote = "".join(f"    {name} = {options[name]}\n" for name in _OPTIONS if name in options)
    core = "no_scm = true", "analytics = false", "check_update = false", "remote = bucket"
    machine = {
        "datasets": {name: str(PurePosixPath(MOUNT, cluster.datasets.get(name, name))) for name in datasets()},
        "prnet": cluster.prnet and str(PurePosixPath(MOUNT, cluster.prnet)),
    }
    return {
        ".dvc/config": '[core]\n    {}\n[cache]\n    type = "hardlink,copy"\n[\'remote "bucket"\']\n{}'.format(
            "\n    ".join(core), remote
        ),
        MACHINE_FILE: json.dumps(machine),
        COMMIT_FILE: commit(),
        str(LISTED): json.dumps(upload_backbones(load(Params), bucket)),
    }
