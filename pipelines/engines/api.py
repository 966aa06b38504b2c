"""The Kubernetes API, found as kubectl finds it."""

import json
from functools import cache
from typing import Any
from urllib.parse import urlencode

from kubernetes import client, config
from urllib3.exceptions import HTTPError

from metafas.errors import InputError

TIMEOUT = 30


class UnreachableError(InputError):
    """Asking again may help."""


@cache
def _client() -> client.ApiClient:
    try:
        config.load_kube_config()
    except config.ConfigException:
        try:
            config.load_incluster_config()
        except config.ConfigException:
            raise InputError("no cluster is configured; see that `kubectl get nodes` works") from None
    return client.ApiClient()


def call(method: str, path: str, body: object = None, **query: str) -> Any:
    """Returns None for an object that is not there, unless it is being created.

    The client gives only the address, the connection and the token, since its own `call_api` differs between versions.
    """
    api = _client()
    headers = {setting["key"]: setting["value"] for setting in api.configuration.auth_settings().values()}
    headers["Content-Type"] = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
    try:
        response = api.rest_client.pool_manager.request(
            method,
            f"{api.configuration.host}{path}?{urlencode(query)}",
            body=None if body is None else json.dumps(body),
            headers={name: value for name, value in headers.items() if value},
            timeout=TIMEOUT,
        )
    except HTTPError as error:
        raise UnreachableError(f"the cluster cannot be reached: {getattr(error, 'reason', error)}") from None
    if response.status < 300:
        return json.loads(response.data)
    if response.status == 404 and method != "POST":
        return None
    try:
        message = json.loads(response.data)["message"]
    except TypeError, ValueError, KeyError:
        message = response.reason
    if response.status == 429 or response.status >= 500:
        raise UnreachableError(f"the cluster is not answering: {message}")
    raise InputError(f"the cluster refused: {message}. Has `kubectl apply -k infra/base` been run?")
