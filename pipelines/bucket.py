"""The project's DVC remote: its data, in DVC's own layout, and our records beside it."""

import json
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from dvc.config import NoRemoteError
from dvc.repo import Repo

from metafas.errors import InputError

Entry = dict[str, Any]  # a stage's part of dvc.lock
TRANSFERS = 8


class Bucket:
    def __init__(self, repo: Repo) -> None:
        try:
            remote = repo.cloud.get_remote()
        except NoRemoteError:
            raise InputError("a cluster needs a bucket; set one with `metafas bucket s3://BUCKET/PREFIX`") from None
        self.config: dict[str, Any] = repo.config["remote"][remote.name]
        if not self.config["url"].startswith("s3://") or self.config.get("version_aware"):
            raise InputError(f"a cluster needs a plain s3:// remote, which DVC's default, {remote.name}, is not")
        self._remote, self._cache, self._s3 = remote.odb, repo.cache.local, remote.fs.fs
        self._s3.dircache.use_listings_cache = False  # others write here too
        self._listings: dict[str, dict[str, str]] = {}

    def url(self, name: str) -> str:
        return f"{self.config['url'].rstrip('/')}/metafas/v1/{name}"

    def read(self, name: str) -> Any:
        """What `write` stored, or None."""
        try:
            return json.loads(self.read_bytes(name))
        except FileNotFoundError:
            return None

    def read_bytes(self, name: str) -> bytes:
        return self._get(self.url(name))

    def remove(self, name: str) -> None:
        self._s3.rm_file(self.url(name))

    def write(self, name: str, value: object) -> None:
        self.write_bytes(name, json.dumps(value).encode())

    def write_bytes(self, name: str, data: bytes) -> None:
        self._s3.pipe_file(self.url(name), data)

    def write_first(self, name: str, value: object) -> Any:
        """Store the value unless another writer was first, and return the one that stands."""
        try:
            self._s3.pipe_file(self.url(name), json.dumps(value).encode(), mode="create")
        except OSError:  # not always FileExistsError: servers word a failed condition differently
            if (standing := self.read(name)) is None:
                raise
            return standing
        return value

    def names(self, folder: str) -> list[str]:
        try:
            return [path.rpartition("/")[2] for path in self._s3.ls(self.url(folder), refresh=True)]
        except FileNotFoundError:
            return []

    def files(self, outs: Iterable[Mapping[str, Any]]) -> dict[str, str]:
        """The digest of each file of these outputs, by its path in the project."""
        return {
            "/".join(filter(None, [out["path"], name])): digest
            for out in outs
            for name, digest in self._listing(out["md5"]).items()
        }

    def lacking(self, entry: Entry) -> list[str]:
        """The objects of a stage's outputs that the bucket does not have. Folders' listings come last.

        Each is looked up: `dvc push` trusts a listing to mean that its files are there too.
        """
        digests = [out["md5"] for out in entry.get("outs", [])]
        try:
            digests = list(dict.fromkeys([*self.files(entry.get("outs", [])).values(), *digests]))
        except FileNotFoundError:
            return digests
        with ThreadPoolExecutor(TRANSFERS) as executor:
            there = executor.map(lambda digest: self._s3.isfile(self._remote.oid_to_path(digest)), digests)
            return [digest for digest, found in zip(digests, there, strict=True) if not found]

    def cached(self, digests: Iterable[str]) -> bool:
        return all(Path(self._cache.oid_to_path(digest)).is_file() for digest in digests)

    def upload(self, digests: list[str]) -> None:
        """From the local cache."""
        for listings in (False, True):
            if chosen := [digest for digest in digests if digest.endswith(".dir") == listings]:
                self._s3.put(
                    [self._cache.oid_to_path(d) for d in chosen], [self._remote.oid_to_path(d) for d in chosen]
                )

    def download(self, files: Mapping[str, str]) -> None:
        """To their paths in the project."""

        def fetch(path: str) -> None:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            self._s3.get_file(self._remote.oid_to_path(files[path]), path)

        with ThreadPoolExecutor(TRANSFERS) as executor:
            list(executor.map(fetch, files))

    def _get(self, path: str) -> bytes:
        return bytes(self._s3.cat_file(path, max_concurrency=1))  # one request, and none for the size

    def _listing(self, digest: str) -> dict[str, str]:
        if not digest.endswith(".dir"):
            return {"": digest}
        if digest not in self._listings:
            local = Path(self._cache.oid_to_path(digest))
            text = local.read_bytes() if local.is_file() else self._get(self._remote.oid_to_path(digest))
            self._listings[digest] = {row["relpath"]: row["md5"] for row in json.loads(text)}
        return self._listings[digest]
