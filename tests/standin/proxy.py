"""An HTTPS proxy on loopback that answers every tunnel itself. It has no code that connects anywhere."""

import contextlib
import json
import ssl
import traceback
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import trustme

from .cloud import ApiError
from .dispatch import HOSTS, Refusal


@cache
def authority():
    """A throw-away authority's certificate, and a server context signed by it. Made once in each process."""
    issuer = trustme.CA()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer.issue_cert("*.googleapis.com").configure_cert(context)
    return issuer.cert_pem, context


class Proxy(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, dispatcher, lock):
        super().__init__(("127.0.0.1", 0), Handler)
        self.dispatcher = dispatcher
        self.lock = lock


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    host = None  # set once a tunnel is open

    def handle(self):
        # Terraform ends its providers without closing their connections.
        with contextlib.suppress(ConnectionError, ssl.SSLError):
            super().handle()

    def finish(self):
        super().finish()
        self.connection.close()

    def log_message(self, *args):
        pass

    def do_CONNECT(self):
        host = self.path.rpartition(":")[0]
        if host not in HOSTS:
            self.refuse()
            return
        self.send_response(200)
        self.end_headers()
        self.rfile.close()
        self.request = authority()[1].wrap_socket(self.connection, server_side=True)
        self.setup()
        self.host = host
        self.close_connection = False

    def serve(self):
        if self.path.startswith("/computeMetadata/"):
            # The provider asks for a default project unprompted, which is no mistake of the configuration.
            self.reply(404, {}, b"")
            return
        if self.host is None:
            self.refuse()
            return
        url, payload = f"https://{self.host}{self.path}", self.read_payload()
        with self.server.lock:
            try:
                reply = self.server.dispatcher.answer(self.command, url, self.headers, payload)
            except Exception:
                # The provider would retry a dropped connection or a 500 for minutes, and so hide the fault.
                reply = self.error(ApiError(501, f"The stand-in failed: {traceback.format_exc()}"))
        self.reply(*reply)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve  # noqa: N815 (http.server names them)

    def read_payload(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def refuse(self):
        self.close_connection = True
        self.reply(*self.error(ApiError(403, f"The stand-in does not serve {self.path}", "forbidden")))

    def error(self, error):
        self.server.dispatcher.refusals.append(Refusal(self.command, self.path, error.code, error.message))
        return error.code, {"Content-Type": "application/json"}, json.dumps(error.reply()).encode()

    def reply(self, status, headers, body):
        self.send_response(status)
        for key, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body)
