"""A container's first step: unpack the project's snapshot, check that this image fits it, and run its code.

Usage: start.py SNAPSHOT ARGUMENT...
"""

import hashlib
import io
import os
import sys
import tarfile
import tempfile
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import boto3
from botocore.exceptions import BotoCoreError, ClientError

FAILED = 3  # as in pipelines.pod: do not try again
HIDDEN = "METAFAS_POD_"  # as in pipelines.engines.kfp
IMAGE = Path(__file__).parents[1]  # holds copies of the files that the image was built from
BUILT_FROM = ("constraints.txt", "infra/requirements.txt", "infra/Dockerfile", "infra/start.py")


def refuse(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(FAILED)


def main(snapshot: str, *arguments: str) -> None:
    if ours := {name.removeprefix(HIDDEN): os.environ.pop(name) for name in [*os.environ] if name.startswith(HIDDEN)}:
        if "AWS_ACCESS_KEY_ID" in ours:
            os.environ.pop("AWS_SESSION_TOKEN", None)  # it belongs to other keys
        os.environ |= ours
    address = urlsplit(snapshot)
    try:
        data = boto3.client("s3").get_object(Bucket=address.netloc, Key=address.path[1:])["Body"].read()
    except (BotoCoreError, ClientError) as error:
        if isinstance(error, ClientError) and error.response["Error"].get("Code") == "NoSuchKey":
            refuse(f"{snapshot} has been deleted, as `metafas purge` does; submit or compile and upload again")
        sys.exit(f"error: {snapshot} cannot be read: {error}. See the Secret, and infra/cluster.yaml")
    if hashlib.sha256(data).hexdigest() != PurePosixPath(address.path).stem:
        refuse(f"{snapshot} has been changed since it was uploaded; submit again")
    os.chdir(tempfile.mkdtemp())
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        archive.extractall()  # its digest is part of the command, so it is the submitter's own
    if changed := [name for name in BUILT_FROM if Path(name).read_bytes() != (IMAGE / name).read_bytes()]:
        refuse(
            f"the image is stale: the project has another {' and '.join(changed)}. Rebuild it with `docker build -f "
            "infra/Dockerfile --target cpu -t IMAGE:NEW .` (or cuda), push it, and name it in infra/cluster.yaml"
        )
    os.execv(sys.executable, [sys.executable, "-m", "pipelines.inside", *arguments])


if __name__ == "__main__":
    main(*sys.argv[1:])
