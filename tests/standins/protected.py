"""An archive on loopback that wants a password, and a token in its path."""

import base64
import functools
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

NAME, PASSWORD, TOKEN = "reader", "Sesame#1@x", "t0k3n"
# Every form of them has one of these.
TRACES = ("Sesame", TOKEN)


class Protected:
    """Use it in a `with` block. `file` gives the bytes of a path below the token, or None."""

    def __init__(self, file, token=TOKEN):
        self.file = file
        self.prefix = f"/{token}/" if token else "/"

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Handler, self))
        self.url = f"http://{NAME}:{quote(PASSWORD, safe='')}@127.0.0.1:{self._server.server_port}{self.prefix[:-1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


def passed_on_to(address):
    """A `file` that asks another server."""

    def file(path):
        try:
            with urllib.request.urlopen(f"{address}/{quote(path.removeprefix('debian/'))}") as answer:
                return answer.read()
        except urllib.error.HTTPError:
            return None

    return file


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def __init__(self, archive, *connection):
        self.archive = archive
        super().__init__(*connection)

    def do_GET(self):
        is_admitted = (
            self.headers["Authorization"] == f"Basic {base64.b64encode(f'{NAME}:{PASSWORD}'.encode()).decode()}"
        )
        path = unquote(self.path)
        has_token = path.startswith(self.archive.prefix)
        body = self.archive.file(path.removeprefix(self.archive.prefix)) if is_admitted and has_token else None
        self.send_response(401 if not is_admitted else 404 if body is None else 200)
        self.send_header("WWW-Authenticate", 'Basic realm="archive"')
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("Content-Type", "text/html" if path.endswith("/") else "application/octet-stream")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass
