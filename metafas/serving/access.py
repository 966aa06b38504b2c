"""Who may call the service: whoever has its token, and never another site's page."""

import hmac
import ipaddress
from contextlib import suppress
from urllib.parse import urlsplit

from fastapi import HTTPException, Request

TOKEN_VARIABLE = "METAFAS_TOKEN"


def refuse_other_sites(request: Request) -> None:
    """Any page can make a browser post a form to us. Browsers say where it came from, and other programs need not."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    own = site in ("same-origin", "none") if site else not origin or origin.partition("://")[2] == _host(request)
    if not own:
        raise HTTPException(403, "another site's page may not call this service")


def refuse_other_names(request: Request) -> None:
    """A site can point its own name at 127.0.0.1, and its page would then count as ours."""
    with suppress(ValueError):
        name = urlsplit(f"//{_host(request)}").hostname or ""
        if name == "localhost" or ipaddress.ip_address(name).is_loopback:
            return
    raise HTTPException(403, f"call this service as localhost or 127.0.0.1; behind a proxy, set {TOKEN_VARIABLE}")


def refuse_without(token: str, given: str) -> None:
    if not hmac.compare_digest(given.encode(), token.encode()):
        raise HTTPException(401, "give the token, as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"})


def _host(request: Request) -> str:
    return request.headers.get("host", "")
