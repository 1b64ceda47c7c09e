"""Who may talk to the server at all, and the headers of every answer."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hanafuda_app.web import limits
from hanafuda_app.web.limits import RateLimit, Refusal
from hanafuda_env.support.errors import HanafudaError, brief

HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' blob:; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}


def read_origin(text: str) -> str:
    """As a browser states it."""
    try:
        parts = urlsplit(text.strip().lower())
        is_origin = parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/")
        usual = parts.port == {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        is_origin = False
    if not is_origin:
        raise HanafudaError(f"An origin is written as in https://cards.example.org, not {brief(text)}.")
    return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if usual else parts.netloc}"


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def address_of(connection: HTTPConnection) -> str:
    return connection.client.host if connection.client else ""


class SecurityMiddleware:
    """Checks a request's host, origin and rate, and adds HEADERS to the response.

    A page of another site can open a socket here, or point a name of its own at this address.
    """

    def __init__(self, app: ASGIApp, host: str, origins: Iterable[str]) -> None:
        self._app, self._origins = app, set(origins)
        self._names = {"localhost", host.lower(), *(urlsplit(origin).hostname for origin in self._origins)}
        self._rate = RateLimit("requests", *limits.REQUESTS)

    def _check(self, connection: HTTPConnection) -> None:
        host, origin = connection.headers.get("host", "").lower(), connection.headers.get("origin")
        if not (_name_in(host) in self._names or _is_address(_name_in(host))):
            raise Refusal(
                f"This server does not answer to {brief(host)}. Its --origin option adds a name.", 403
            )
        if origin is not None and origin not in {*self._origins, f"http://{host}", f"https://{host}"}:
            raise Refusal(f"A page from {brief(origin)} may not use this server.", 403)
        if connection.scope["path"].startswith("/api/"):
            self._rate.spend(address_of(connection))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        try:
            if scope["type"] != "lifespan":
                self._check(HTTPConnection(scope))
        except Refusal as refusal:
            if scope["type"] == "websocket":
                await send({"type": "websocket.close"})
            else:
                await JSONResponse({"message": str(refusal)}, refusal.status)(scope, receive, with_headers)
            return
        await self._app(scope, receive, with_headers if scope["type"] == "http" else send)
