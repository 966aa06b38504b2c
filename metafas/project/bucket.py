"""Point a project at an S3-compatible bucket, once it is known to work."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import boto3
from botocore import exceptions
from botocore.config import Config
from dvc.config import Config as DvcConfig

from metafas.errors import InputError
from metafas.runtime.progress import say

REMOTE = "bucket"
_KEYS = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or run `aws configure`"
_WRONG_KEYS = {"InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken"}
_WRONG_CHECKSUM = {"SignatureDoesNotMatch", "XAmzContentSHA256Mismatch", "MissingContentLength"}
_WRONG_REGION = {"PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException"}


def use_bucket(url: str | None = None, endpoint: str | None = None, region: str | None = None) -> str:
    """Check `s3://BUCKET/PREFIX`, and make it the DVC remote of the project in this folder. Returns its address.

    With no `url`, check the present remote. Keys come from the environment or AWS's own files, and are never stored.
    """
    if not Path(".dvc").is_dir():
        raise InputError("there is no DVC project here; run this in a project made by `metafas init`")
    config = DvcConfig(".dvc")
    given = {name: value for name, value in (("url", url), ("endpointurl", endpoint), ("region", region)) if value}
    remote = given if url else config["remote"].get(config["core"].get("remote"), {}) | given
    if "url" not in remote:
        raise InputError("this project has no bucket yet; give one, such as s3://my-bucket/my-project")
    _check(remote)
    if url:
        with config.edit("repo") as stored:
            stored["remote"][REMOTE], stored["core"]["remote"] = given, REMOTE
    return str(remote["url"])


def _check(remote: dict[str, Any]) -> None:
    url, endpoint = remote["url"], remote.get("endpointurl")
    if any("@" in address or "?" in address for address in (url, endpoint or "")):
        raise InputError(f"an address must not hold keys, since it goes into git; {_KEYS}")
    if not re.fullmatch(r"s3://[\w.-]+(/[\w./-]*)?", url):
        raise InputError(f"the bucket is {url}; write s3://BUCKET/PREFIX, and give a server's address as --endpoint")
    if endpoint and not re.fullmatch(r"https?://[^\s/]+/?", endpoint):
        raise InputError(f"the endpoint is {endpoint}; write it as https://HOST or http://HOST:PORT")
    bucket, prefix, server = urlsplit(url).netloc, urlsplit(url).path.strip("/"), endpoint or "Amazon S3"
    probe = {"Bucket": bucket, "Key": f"{prefix}/metafas/probe-{uuid.uuid4()}".lstrip("/")}
    with _explained("read", url, server):
        keys = (remote.get(name) for name in ("access_key_id", "secret_access_key", "session_token", "region"))
        session = boto3.Session(*keys, profile_name=remote.get("profile"))
        brief = Config(connect_timeout=5, read_timeout=15, retries={"total_max_attempts": 1})
        s3 = session.client("s3", endpoint_url=endpoint, config=brief)
        if "KeyCount" not in s3.list_objects_v2(Bucket=bucket, Prefix=prefix, MaxKeys=1):
            raise InputError(f"{server} answers, but not as S3 does; is that the address of its console?")
    with _explained("write to", url, server):
        s3.put_object(**probe, Body=b"metafas", IfNoneMatch="*")
    with _explained("read", url, server):
        s3.get_object(**probe)
    with _explained("write to", url, server), suppress(exceptions.ClientError):
        s3.put_object(**probe, Body=b"again", IfNoneMatch="*")
        say(f"{server} ignores If-None-Match, so two runs at once may each keep a result of their own for one stage.")
    with suppress(exceptions.ClientError):  # only `purge` must delete
        s3.delete_object(**probe)


@contextmanager
def _explained(action: str, url: str, server: str) -> Iterator[None]:
    """No message quotes the server's own, which can hold a key."""
    try:
        yield
    except exceptions.NoCredentialsError, exceptions.PartialCredentialsError:
        raise InputError(f"no keys were found; {_KEYS}") from None
    except exceptions.SSLError:
        raise InputError(
            f"{server} has no trusted certificate; name its authority in AWS_CA_BUNDLE, or try http"
        ) from None
    except exceptions.ConnectionError, exceptions.HTTPClientError:
        raise InputError(f"{server} cannot be reached; check --endpoint and the network") from None
    except exceptions.BotoCoreError as error:
        raise InputError(str(error)) from None
    except exceptions.ClientError as error:
        code = error.response["Error"].get("Code")
        if code == "NoSuchBucket":
            raise InputError(f"{server} has no bucket named {urlsplit(url).netloc}; create it first") from None
        if code in _WRONG_CHECKSUM and action == "write to":  # the same keys have just read
            raise InputError(
                f"{server} refuses the checksums that Amazon's library adds; for this command and for `dvc push`, set "
                "AWS_REQUEST_CHECKSUM_CALCULATION and AWS_RESPONSE_CHECKSUM_VALIDATION to when_required"
            ) from None
        if code in _WRONG_KEYS:
            raise InputError(f"{server} does not accept these keys; {_KEYS}") from None
        if code in _WRONG_REGION:
            raise InputError(f"{url} is in another region; give it as --region") from None
        if code in ("AccessDenied", "403"):
            raise InputError(f"these keys may not {action} {url}; ask for that right") from None
        raise InputError(f"{server} would not {action} {url} ({code}); is that an S3 endpoint?") from None
