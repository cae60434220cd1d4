#!/usr/bin/env python3
"""The shared service of baselines, on loopback. It writes its port to the file named, and its requests to `requests`.

A path may start with /broken or /garbled, for a server that fails or that answers with something else.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

KEY = ("op", "inputs", "kwargs", "pytorch_version", "runtime_version", "gpu_arch")
STORED = {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with open("requests", "a") as log:
            print(json.dumps({"path": self.path, "body": body}), file=log)
        key = json.dumps([body[name] for name in KEY], sort_keys=True)
        if self.path.startswith("/broken/"):
            self.answer(500, {}, {"Retry-After": "3600"})
        elif self.path.startswith("/garbled/"):
            self.answer(200, {"found": True, "kernels": [{"name": "no_time"}]})
        elif self.headers["Authorization"] != "Bearer made-up-token":
            self.answer(401, {"detail": self.headers["Authorization"]})
        elif self.path == "/v1/baselines/lookup":
            self.answer(200, {"found": key in STORED, **STORED.get(key, {})})
        elif self.path == "/v1/baselines/store":
            created = key not in STORED
            STORED[key] = {name: body[name] for name in ("kernels", "primary_kernel")}
            self.answer(200, {"created": created})
        else:
            self.answer(404, {})

    def answer(self, status, reply, headers=None):
        data = json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {"Content-Length": str(len(data)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Handler)
    Path(sys.argv[1]).write_text(f"{server.server_port}\n")
    server.serve_forever()
