"""A server on loopback that records each request and answers as it is told."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        headers = [self.headers[name] for name in ("Authorization", "Content-Type", "Accept")]
        self.server.requests.append((self.path, headers, content))
        self.server.headers.append(self.headers)
        self.server.bodies.append(body := json.loads(content))
        reply = self.server.queue.pop(0) if self.server.queue else self.server.reply(body)
        if reply is None:
            return
        status, payload, headers = reply
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


def without_proxy():
    return mock.patch.dict(os.environ, no_proxy="127.0.0.1")


@contextmanager
def serving(reply, tls=None):
    """`reply` turns a body into a status, a payload and headers, or into None to hang up.

    Replies put in the server's `queue` go first.
    """
    with Server(("127.0.0.1", 0), Handler) as server, without_proxy():
        server.requests, server.bodies, server.queue, server.reply = [], [], [], reply
        server.headers = []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
