#!/usr/bin/env python3
"""Serves the current folder on loopback, well and badly. It writes its port to the file named."""

import base64
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlparse


class Handler(BaseHTTPRequestHandler):
    """A path is /MANNER/FILE."""

    def do_GET(self):
        _, manner, name = urlparse(self.path).path.split("/", 2)
        redirects = {"moved": f"/plain/{name}", "loop": self.path, "local": f"file://{Path(name).resolve()}"}
        signed_in = self.headers["Authorization"] == "Basic " + base64.b64encode(b"me:made-up-secret").decode()
        if manner in redirects:
            self.answer(302, Location=redirects[manner])
        elif manner == "private" and not signed_in:
            self.answer(401)
        elif not Path(name).is_file():
            self.answer(404)
        else:
            self.send_file(manner, Path(name).read_bytes())

    def answer(self, status, length=0, **headers):
        self.send_response(status)
        for key, value in {"Content-Length": length, **headers}.items():
            self.send_header(key, str(value))
        self.end_headers()

    def send_file(self, manner, data):
        self.answer(200, len(data))
        self.wfile.write(data[: len(data) // 2] if manner in ("cut", "stalled") else data)
        self.wfile.flush()
        if manner == "stalled":
            time.sleep(30)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Path(sys.argv[1]).write_text(f"{server.server_port}\n")
    server.serve_forever()
