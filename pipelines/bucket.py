"""The project's DVC remote: its data, in DVC's own layout, and our records beside it."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from dvc.config import NoRemoteError
from dvc.repo import Repo

from metafas.errors import InputError

Entry = dict[str, Any]  # a stage's part of dvc.lock
TRANSFERS = 8  # files at once
_IN_PIECES = {"chunksize": 16 * 2**20, "max_concurrency": 1}  # by default, s3fs holds 500 MB of each file in memory


class Bucket:
    def __init__(self, repo: Repo) -> None:
        # Some S3 servers refuse the checksums that boto3 adds by default. We check each file's digest ourselves.
        os.environ.setdefault("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required")
        os.environ.setdefault("AWS_RESPONSE_CHECKSUM_VALIDATION", "when_required")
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
            return json.loads(self._get(self.url(name)))
        except FileNotFoundError:
            return None

    def remove(self, name: str) -> None:
        self._s3.rm_file(self.url(name))

    def write(self, name: str, value: object) -> None:
        self.write_bytes(name, json.dumps(value).encode())

    def write_bytes(self, name: str, data: bytes) -> None:
        self._s3.pipe_file(self.url(name), data)

    def put(self, file: Path, name: str) -> None:
        self._s3.put_file(str(file), self.url(name), **_IN_PIECES)

    def get(self, name: str, file: Path) -> None:
        self._fetch(self.url(name), file)

    def size(self, url: str) -> int | None:
        """None only if the object is not there. s3fs's `isfile` would say the same of a server that is busy."""
        try:
            return int(self._s3.info(url)["size"])
        except FileNotFoundError:
            return None

    def sizes(self, digests: Iterable[str]) -> dict[str, int | None]:
        distinct = list(dict.fromkeys(digests))
        return dict(zip(distinct, _each(self.size, map(self._remote.oid_to_path, distinct)), strict=True))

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
        return [digest for digest, size in self.sizes(digests).items() if size is None]

    def cached(self, digests: Iterable[str]) -> bool:
        return all(Path(self._cache.oid_to_path(digest)).is_file() for digest in digests)

    def upload(self, digests: list[str]) -> None:
        """From the local cache."""

        def send(digest: str) -> None:
            self._s3.put_file(self._cache.oid_to_path(digest), self._remote.oid_to_path(digest), **_IN_PIECES)

        for listings in (False, True):
            _each(send, [digest for digest in digests if digest.endswith(".dir") == listings])

    def download(self, files: Mapping[str, str]) -> None:
        """Digests by their paths in the project."""
        sizes = self.sizes(files.values())
        if (needed := sum(sizes[digest] or 0 for digest in files.values())) > (free := shutil.disk_usage(".").free):
            raise InputError(
                f"{needed / 1e9:.1f} GB must be fetched, and {free / 1e9:.1f} GB of disk is free; "
                "for a pod, raise `disk` under `resources` in infra/cluster.yaml"
            )
        _each(lambda path: self._fetch(self._remote.oid_to_path(files[path]), Path(path), files[path]), files)

    def _fetch(self, url: str, file: Path, digest: str | None = None) -> None:
        """The file appears whole or not at all."""
        file.parent.mkdir(parents=True, exist_ok=True)
        partial = file.with_name(f".{file.name}.partial")
        try:
            self._s3.get_file(url, str(partial), **_IN_PIECES)
            with partial.open("rb") as stream:
                if digest and hashlib.file_digest(stream, _md5).hexdigest() != digest:
                    raise InputError(f"{url}, which is {file}, does not match its digest; delete it and submit again")
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)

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


def _md5() -> Any:
    return hashlib.md5(usedforsecurity=False)


def _each[R](work: Callable[[str], R], items: Iterable[str]) -> list[R]:
    with ThreadPoolExecutor(TRANSFERS) as executor:
        return list(executor.map(work, items))
