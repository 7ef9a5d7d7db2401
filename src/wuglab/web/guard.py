"""What every request must pass, and the headers of every response."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_NAMES = ("127.0.0.1", "localhost", "::1")
MAX_BODY = 500_000

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Not no-referrer, under which browsers hide the origin of our own forms too.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """Refuses foreign host names (DNS rebinding), writes that another site started, and huge bodies."""

    def __init__(self, app: ASGIApp, address: str):
        self.app = app
        public = urlsplit(address)
        self.names = {public.hostname, *LOOPBACK_NAMES}
        self.origin = f"{public.scheme}://{public.netloc}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (PlainTextResponse(*refusal) if refusal else self.app)(scope, receive, send_with_headers)

    def _refusal(self, method: str, headers: Headers) -> tuple[str, int] | None:
        host = headers.get("host", "").lower()
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        if name.strip("[]") not in self.names:
            return "This study is not served under that name. Its organiser can set one with --url.", 400
        if method in ("GET", "HEAD"):
            return None
        # A request with neither header comes from a script, which has no one else's cookies to abuse.
        own_origins = (self.origin, f"http://{host}")
        if (
            headers.get("sec-fetch-site", "same-origin") != "same-origin"
            or headers.get("origin", self.origin) not in own_origins
        ):
            return "Another site cannot write to this study.", 403
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not (length.isascii() and length.isdigit()):
            return "The request must state its length.", 411
        if len(length) > 9 or int(length) > MAX_BODY:
            return "The request is too large.", 413
        return None
