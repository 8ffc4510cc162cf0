"""What every request must pass before it is routed: Host, Origin, token, and the body's size."""

import json
import re
from collections.abc import Collection
from ipaddress import ip_address
from itertools import islice
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stilltrue.adapters.entrypoints.http.access import Tokens
from stilltrue.adapters.entrypoints.http.problems import Refused, problem

MAX_BODY = 16 * 2**20
MAX_VALUES = 200_000
"""The most JSON names and values in a body. Parsing each costs far more than its few bytes."""

# One name or value of JSON: a string, the start of a list or an object, or a bare word or number.
_VALUE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{]|[^\s"\[\]{},:]++')
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    """Whether a host name or address can only mean this machine."""
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def needs_token(path: str) -> bool:
    """Whether a URL path gives access to the store's data, and so needs a token."""
    return path.startswith("/v1/") or path == "/metrics"


class Guard:
    """ASGI middleware that refuses a request with a bad host, origin, token or body.

    It leaves what the token may do in `request.state.grant`.
    """

    def __init__(self, app: ASGIApp, tokens: Tokens, hosts: Collection[str]) -> None:
        self._app = app
        self._tokens = tokens
        self._hosts = {host.lower() for host in hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope, receive)
        unread: list[Message] = []  # The body is read here, and handed on to the application.
        try:
            self._check_host(request.headers.get("host", ""))
            if needs_token(scope["path"]):
                self._check_origin(request)
                request.state.grant = self._tokens.grant(request.headers.get("authorization", ""))
                unread.append({"type": "http.request", "body": await _body(request)})
        except Refused as error:
            return await problem(error)(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)

    def _answers_to(self, header: str) -> bool:
        """Whether a host is loopback, a known name, or, if tokens are needed, any IP address."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            name = ""
        return is_loopback(name) or name in self._hosts or bool(self._tokens and _is_address(name))

    def _check_host(self, header: str) -> None:
        """Refuse an unknown Host, since a web page could point its own name at this server."""
        if not self._answers_to(header):
            raise Refused(
                403,
                "forbidden",
                f"This server doesn't answer to the host {header!r:.80}. "
                "To add a name, start it with a token and --allow-host NAME.",
            )

    def _check_origin(self, request: Request) -> None:
        """Refuse a request that another site's page had a browser send.

        A browser sends no Origin for an image or a link, so Sec-Fetch-Site is checked too. A proxy
        may rewrite Host, so that it differs from Origin. Then Origin must be a known name, and the
        browser must say that the page is this server's own.
        """
        origin, host = request.headers.get("origin"), request.headers["host"]
        site = request.headers.get("sec-fetch-site")
        proxied = site == "same-origin" and self._answers_to((origin or "").partition("://")[2])
        foreign = origin not in (None, f"http://{host}", f"https://{host}") and not proxied
        if foreign or site in ("cross-site", "same-site"):
            raise Refused(403, "forbidden", "Requests from other web pages are refused.")


async def _body(request: Request) -> bytes:
    too_large = Refused(413, "too_large", f"The body is over the limit of {MAX_BODY >> 20} MiB.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY:
            raise too_large
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if body and kind != "application/json":
        raise Refused(415, "not_json", "Send the body as Content-Type: application/json.")
    values = _VALUE.finditer(body.decode(json.detect_encoding(body), "replace"))
    one_too_many = next(islice(values, MAX_VALUES, None), None)
    if one_too_many:
        raise Refused(413, "too_large", f"The body has over {MAX_VALUES:,} names and values.")
    return bytes(body)


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
