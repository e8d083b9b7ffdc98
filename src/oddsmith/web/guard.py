"""Keeps other web sites, which the user's browser may be showing, away from this server."""

import re

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from oddsmith.web.policy import POLICY

# Any port, so that the page still works through a forwarded one.
_LOOPBACK = re.compile(rb"(localhost|127\.0\.0\.1|\[::1\])(:\d{1,5})?", re.IGNORECASE)

_HEADERS = [
    (b"content-security-policy", f"{POLICY}; frame-ancestors 'none'".encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),  # After an upgrade, no old script may meet a new one.
]


def objection(path: str, headers: dict[bytes, bytes]) -> str | None:
    """Why a request is refused, if it is.

    >>> objection("/", {b"host": b"localhost:8765"})
    >>> objection("/", {b"host": b"localhost.example.com"})
    'Oddsmith answers only at localhost or 127.0.0.1.'
    """
    host = headers.get(b"host", b"")
    if not _LOOPBACK.fullmatch(host):
        return "Oddsmith answers only at localhost or 127.0.0.1."
    own_origin = b"http://" + host
    # An image tag sends no Origin, but browsers still mark it. A link to the page itself is fine.
    embedded = path != "/" and headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
    if embedded or headers.get(b"origin", own_origin) != own_origin:
        return "Oddsmith does not answer requests from other web sites."
    return None


class Guard:
    """Refuses requests and websockets with a foreign Host or Origin, and marks every response."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        is_request = scope["type"] != "lifespan"
        if is_request and (why := objection(scope["path"], dict(scope["headers"]))):
            refusal = JSONResponse({"error": {"kind": "forbidden", "message": why}}, 403)
            await refusal(scope, receive, send_marked)
        else:
            await self.app(scope, receive, send_marked)
