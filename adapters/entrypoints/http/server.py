"""Binds an address, and serves a store there."""

import socket
from collections.abc import Callable, Sequence

import uvicorn

from stilltrue.adapters.entrypoints.http.access import Tokens
from stilltrue.adapters.entrypoints.http.app import create_app
from stilltrue.adapters.entrypoints.http.guard import is_loopback
from stilltrue.application.store import Store
from stilltrue.domain.errors import Error, InvalidInput

LOOPBACK = "127.0.0.1"
GRACE_SECONDS = 30
"""How long requests in progress get to finish, once the server is told to stop."""


class Server(uvicorn.Server):
    """A server whose port is bound as soon as it is made. Port 0 takes any free one."""

    def __init__(
        self,
        store: Store,
        *,
        host: str = LOOPBACK,
        port: int = 0,
        tokens: Tokens | None = None,
        names: Sequence[str] = (),
        warm: Callable[[], object] | None = None,
    ) -> None:
        check_exposure(host, names, tokens)
        app = create_app(store, tokens or Tokens(), [host, *names], warm)
        super().__init__(
            uvicorn.Config(
                app,
                lifespan="on",
                ws="none",
                log_level="warning",
                server_header=False,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
        )
        self._stopping = app.state.service.work.stopping
        self._socket = _listen(host, port)
        shown = f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}"

    def serve_until_stopped(self) -> None:
        """Serve until a signal comes, or `should_exit` is set."""
        with self._socket:
            self.run([self._socket])

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stopping.set()  # Ends the feeds, which would otherwise be waited for.
        await super().shutdown(sockets)


def check_exposure(host: str, names: Sequence[str], tokens: Tokens | None) -> None:
    """Refuse to be reached from other machines without a token."""
    exposed = [name for name in (host, *names) if not is_loopback(name)]
    if exposed and not tokens:
        raise InvalidInput(
            f"Other machines could reach the server at {exposed[0]!r}, so it needs a token. "
            "Set STILLTRUE_TOKEN, or name a file with --tokens."
        )


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise Error(
            f"Can't listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from error
    # Connections inherit this. Without it, a reply's body waits 40 ms for its head to be acked.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
