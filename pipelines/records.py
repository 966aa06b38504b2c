"""Which stage has been computed already, by anyone. A record is a stage's lock entry, filed under its inputs."""

import hashlib
import json
import posixpath
from collections.abc import Iterable, Mapping
from typing import Any

from dvc_data.hashfile.hash_info import HashInfo
from dvc_data.hashfile.meta import Meta
from dvc_data.hashfile.tree import Tree

from metafas.errors import InputError
from pipelines.bucket import Bucket, Entry
from pipelines.graph import Stage, is_settings, within


def key_of(entry: Entry) -> str:
    """A digest of all that DVC would compare: the command, the settings, the code and the data."""
    inputs = {
        "cmd": entry["cmd"],
        "params": entry.get("params", {}),
        "deps": {dep["path"]: dep.get("md5") for dep in entry.get("deps", [])},
        "outs": sorted(out["path"] for out in entry.get("outs", [])),
    }
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()


class Records:
    def __init__(self, bucket: Bucket) -> None:
        self._bucket = bucket

    def inputs(self, stage: Stage, upstream: Iterable[Entry]) -> dict[str, str]:
        """The digest of each file that the stage reads of those entries' outputs."""
        files = self._bucket.files(out for entry in upstream for out in entry.get("outs", []))
        data = [dep.def_path for dep in stage.dvc.deps if dep.def_path not in stage.files]
        return {path: digest for path, digest in files.items() if any(within(path, folder) for folder in data)}

    def key(self, stage: Stage, upstream: Iterable[Entry]) -> str:
        """The key that the stage's entry will have, worked out without fetching any data."""
        files = self.inputs(stage, upstream)
        entry: Entry = {"cmd": stage.dvc.cmd, "params": {}, "deps": []}
        for dep in stage.dvc.deps:
            if is_settings(dep):
                entry["params"][dep.def_path] = dep.get_hash().value
            elif dep.def_path not in stage.files:
                entry["deps"].append({"path": dep.def_path, "md5": _digest(dep.def_path, files)})
            elif dep.exists:
                entry["deps"].append({"path": dep.def_path, "md5": dep.get_hash().value})
            else:
                raise InputError(f"{stage.name} depends on {dep.def_path}, which does not exist")
        return key_of(entry | {"outs": [{"path": out.def_path} for out in stage.dvc.outs]})

    def describe_inputs(self, stage: Stage, files: Mapping[str, str]) -> None:
        """Tell DVC the digests of the stage's dependencies, as it would find them if these files were all here."""
        sizes = self._bucket.sizes(files.values())
        for dep in stage.dvc.deps:
            if is_settings(dep) or dep.def_path in stage.files:
                dep.save()
                continue
            inside = [sizes[digest] or 0 for path, digest in files.items() if within(path, dep.def_path)]
            dep.hash_info = HashInfo("md5", _digest(dep.def_path, files))
            dep.meta = Meta(size=sum(inside), nfiles=None if dep.def_path in files else len(inside))

    def find(self, key: str) -> Entry | None:
        """The recorded result, if all its data is still there."""
        entry: Entry | None = self._bucket.read(f"records/{key}.json")
        return entry if entry and not self._bucket.lacking(entry) else None

    def add(self, entry: Entry) -> Entry:
        """Record a result whose data is in the bucket. If another came first, that one stands, and is returned."""
        name = f"records/{key_of(entry)}.json"
        standing: Entry = self._bucket.write_first(name, entry)
        if standing != entry and self._bucket.lacking(standing):
            self._bucket.write(name, standing := entry)
        return standing


def _digest(path: str, files: Mapping[str, str]) -> str:
    """Of a file, or of the folder that these files would make."""
    if path in files:
        return files[path]
    rows: list[dict[str, Any]] = [
        {"relpath": posixpath.relpath(file, path), "md5": digest}
        for file, digest in files.items()
        if within(file, path)
    ]
    tree = Tree.from_list(rows)
    tree.digest()
    return str(tree.oid)
