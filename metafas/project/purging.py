"""`metafas purge`: delete the derived data that no current result uses, such as the crops of a person who has left."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from dvc.config import NoRemoteError
from dvc.exceptions import DvcException
from dvc.repo import Repo, lock_repo

from metafas.errors import InputError, some
from metafas.records.index import DEMO, folder_of, load_index
from metafas.runtime.outputs import OUTPUTS, WORK, output
from metafas.runtime.progress import say
from metafas.runtime.resuming import KEPT
from metafas.settings.data import IndexSettings
from metafas.settings.loading import load
from metafas.settings.machine import this_machine

# What clusters leave in a bucket beside DVC's own files, but for records and backbones, which tell of nobody.
_OF_CLUSTERS = ("work", "runs", "snapshots")


class Leftovers(NamedTuple):
    place: str
    holds: str
    files: int
    bytes: int


def purge(*, delete: bool = False, bucket: bool = False) -> list[Leftovers]:
    """What the project in this folder no longer uses. With `delete`, it is then gone, for earlier commits too.

    Without the raw data, this clone's results may be out of date, so the bucket is left alone unless `bucket` insists.
    """
    if not Path("dvc.lock").is_file():
        raise InputError("there is no dvc.lock here, so no result is current; run this in a project, after `dvc repro`")
    try:
        with Repo() as repo, lock_repo(repo):
            _refuse_unless_current(repo)
            return _purge(repo, delete=delete, bucket=_matches_the_raw_data() or bucket)
    except DvcException as error:
        raise InputError(str(error)) from None


def _purge(repo: Repo, *, delete: bool, bucket: bool) -> list[Leftovers]:
    try:
        remote = repo.cloud.get_remote()
    except NoRemoteError:
        remote = None
    if remote and not bucket:
        remote = None
        if not delete:
            say("The raw data is not here, so the bucket is left alone. If this dvc.lock is the newest, add --bucket.")
    used = {each.value for objects in repo.used_objs().values() for each in objects}
    found = [_earlier("the cache", repo.cache.local, set(repo.cache.local.all()) - used)]
    local = {"work in progress, and work kept for reruns": list(_work()), "no current stage's output": _strays(repo)}
    for holds, paths in local.items():
        found += [_on_disk(path, holds) for path in paths]
    theirs: list[str] = []
    if remote:
        stored = set(remote.odb.all())
        if stored - used and used - stored:
            raise InputError(
                "the bucket lacks some current results; run `dvc push`, or `git pull` if it has newer ones"
            )
        folders = filter(remote.fs.exists, (f"{remote.path}/metafas/v1/{name}" for name in _OF_CLUSTERS))
        theirs = [file for folder in folders for file in remote.fs.find(folder)]
        found.append(_earlier("the bucket", remote.odb, stored - used))
        found.append(Leftovers("the bucket", "clusters' work and logs", len(theirs), sum(map(remote.fs.size, theirs))))
    if delete:
        repo.gc(workspace=True, cloud=bool(remote))
        if remote and theirs:
            remote.fs.remove(theirs)
        for path in (path for paths in local.values() for path in paths):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    return [each for each in found if each.files]


def _matches_the_raw_data() -> bool:
    """False if that cannot be seen here. Results from before a person's files were removed still hold that person."""
    machine, names = this_machine(), set(load(IndexSettings, "index").datasets) - {DEMO}
    listings = load_index(output("index")) if output("index").is_dir() else {}
    for name in (visible := names & listings.keys() & machine.datasets.keys()):
        root = folder_of(name, machine)
        if gone := [entry.path for entry in listings[name].entries if not (root / entry.path).exists()]:
            raise InputError(f"the current results still hold {some(gone)}; run `dvc repro` first")
    return visible == names


def _refuse_unless_current(repo: Repo) -> None:
    for out in repo.index.outs:
        if not out.hash_info:
            raise InputError(f"dvc.lock has no result for {out.def_path}; run `dvc repro` first")
        if out.exists and out.changed_checksum():
            raise InputError(f"{out.def_path} is not the one in dvc.lock; run `dvc pull` or `dvc repro` first")
    made = {out.def_path: out.hash_info.value for out in repo.index.outs}
    for stage in repo.index.stages:
        for dep in stage.deps:
            if dep.hash_info.value and made.get(dep.def_path, dep.hash_info.value) != dep.hash_info.value:
                raise InputError(f"{stage.addressing} was made from an earlier {dep.def_path}; run `dvc repro` first")


def _earlier(place: str, store: Any, digests: set[str]) -> Leftovers:
    paths = list(map(store.oid_to_path, digests))
    return Leftovers(place, "earlier versions of outputs", len(paths), sum(map(store.fs.size, paths)))


def _work() -> Iterator[Path]:
    """Not all of the work folder, where `infra/minio.sh` keeps a bucket."""
    unfinished = [lock.with_name(name) for lock in WORK.rglob("lock") for name in ("new", "old")]
    return filter(Path.exists, [KEPT, *unfinished, Path(".dvc/tmp/exps/standalone")])


def _strays(repo: Repo) -> list[Path]:
    """DVC leaves the outputs of a method or fold that is no longer compared. Curves tell of nobody."""
    kept = {Path(out.def_path) for out in repo.index.outs} | {output("live")}
    above = {parent for path in kept for parent in path.parents if parent.is_relative_to(OUTPUTS) and parent.is_dir()}
    return sorted(child for folder in above for child in folder.iterdir() if child not in kept | above)


def _on_disk(path: Path, holds: str) -> Leftovers:
    files = [file for file in [path, *path.rglob("*")] if file.is_file()]
    return Leftovers(str(path), holds, len(files), sum(file.stat().st_size for file in files))
