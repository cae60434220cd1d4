#!/usr/bin/env python3
"""RunPod under /runpod/v2 and DigitalOcean under /do/v2, on loopback, in the shapes that their descriptions give.

It writes its port to the file named and logs each request to requests.ndjson. It reads cloud.json for every request
and writes it back, so a test may set and inspect it:

    pods, droplets, ssh_keys   as the APIs give them; `owner` on one shows it to that token alone
    tokens                     those that each provider accepts
    ssh                        the `ssh.direct` of a new pod
    polls                      how often a new machine is asked for before it runs
    faults                     each spoils up to `times` requests whose "METHOD PATH?QUERY" matches `on`:
        act       do the work first          drop    close the connection without a reply
        stall     never reply                status, body, headers   reply with these; TOKEN in a body is the token
        flood     reply without end          until   wait for a request that matches this, or a file of that name
"""

import json
import re
import sys
import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

PAGE = 2
CLOUD = Path("cloud.json")
LOG = Path("requests.ndjson")
LOCK = threading.Lock()


class Api:
    """One request to one provider. Methods return a status and a body."""

    def __init__(self, cloud, token, query, host):
        self.cloud, self.token, self.query, self.host = cloud, token, query, host
        self.machines = cloud.setdefault(self.collection, [])

    def serve(self, method, path, body):
        if self.token not in self.cloud["tokens"][self.collection]:
            return self.error(401, "bad key")
        if path == "account/keys":
            return self.keys()
        collection, _, wanted = path.partition("/")
        if collection == self.collection and not wanted:
            return self.create(body) if method == "POST" else self.list()
        machine = next((m for m in self.visible() if collection == self.collection and str(m["id"]) == wanted), None)
        if not machine:
            return self.error(404, "no such machine")
        if method == "DELETE":
            self.machines.remove(machine)
            return 204, None
        if machine["status"] == self.first_status:
            machine["polled"] = machine.get("polled", 0) + 1
            if machine["polled"] > self.cloud.get("polls", 1):
                self.start(machine)
        return 200, self.wrap(machine)

    def visible(self):
        return [m for m in self.machines if m.get("owner", self.token) == self.token]

    def next_number(self):
        self.cloud["made"] = self.cloud.get("made", 0) + 1
        return self.cloud["made"]


class RunPod(Api):
    collection, first_status = "pods", "PROVISIONING"
    allowed = {"name", "image", "templateId", "gpu", "cloud", "disk", "ports", "startSsh", "env"}

    def error(self, status, detail, **more):
        return status, {"title": HTTPStatus(status).phrase, "status": status, "detail": detail, **more}

    def wrap(self, pod):
        return pod

    def list(self):
        cursor = self.query.get("cursor", "a+b/0=")
        if not re.fullmatch(r"a\+b/\d+=", cursor):
            return self.error(400, "bad cursor")
        start = int(cursor[4:-1])
        more = start + PAGE < len(self.visible())
        pods = [{**pod, "runtime": None, "ssh": {"proxy": None, "direct": None}} for pod in self.visible()]
        return 200, {"pods": pods[start:start + PAGE],
                     "pagination": {"nextCursor": f"a+b/{start + PAGE}=" if more else None, "hasNextPage": more}}

    def create(self, body):
        wrong = sorted(set(body) - self.allowed) + [key for key in ("name", "gpu") if key not in body]
        if wrong or not {"image", "templateId"} & set(body) or not isinstance(body["gpu"].get("count"), int):
            return self.error(422, "body failed validation", errors=[f"$.{key}: wrong" for key in wrong])
        self.machines.append({**body, "id": f"pod{self.next_number()}", "status": self.first_status, "cost": 2.5,
                              "ssh": {"proxy": None, "direct": None}, "runtime": None,
                              "createdAt": "2026-01-02T03:04:05Z"})
        return 201, self.machines[-1]

    def start(self, pod):
        pod["status"] = self.cloud.get("becomes", "RUNNING")
        if pod.get("startSsh") and "22/tcp" in pod.get("ports", []):
            pod["ssh"]["direct"] = self.cloud.get("ssh")


class DigitalOcean(Api):
    collection, first_status = "droplets", "new"

    def error(self, status, message):
        return status, {"id": HTTPStatus(status).name.lower(), "message": message}

    def wrap(self, droplet):
        return {"droplet": droplet}

    def page(self, key, items):
        page = int(self.query.get("page", 1))
        links = {"pages": {"next": f"http://{self.host}/not-to-be-followed"}} if page * PAGE < len(items) else {}
        return 200, {key: items[(page - 1) * PAGE:page * PAGE], "links": links, "meta": {"total": len(items)}}

    def list(self):
        return self.page("droplets", self.visible() if self.query.get("type") == "gpus" else [])

    def keys(self):
        return self.page("ssh_keys", self.cloud.get("ssh_keys", []))

    def create(self, body):
        if not re.fullmatch(r"[A-Za-z0-9.-]*[A-Za-z0-9]", body.get("name", "")) or not {"size", "image"} <= set(body):
            return self.error(422, "invalid name, size or image")
        self.machines.append({"id": 500 + self.next_number(), "name": body["name"], "status": self.first_status,
                              "owner": self.token, "size_slug": body["size"], "size": {"price_hourly": 1.99},
                              "created_at": "2026-01-02T03:04:05Z", "networks": {"v4": [], "v6": []}})
        return 202, {**self.wrap(self.machines[-1]), "links": {}}

    def start(self, droplet):
        droplet.update(status="active", networks={"v4": [{"ip_address": "127.0.0.1", "type": "public"}]})


def take_fault(cloud, line):
    for fault in cloud.get("faults", []):
        if re.search(fault["on"], line) and fault.get("times") != 0:
            fault["times"] = fault.get("times", -1) - 1
            return fault
    return {"act": True}


def wait_for(sign):
    for _ in range(600):
        if Path(sign).exists() or sign in LOG.read_text():
            return True
        time.sleep(0.05)
    return False


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def handle_any(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        token = (self.headers["Authorization"] or "").removeprefix("Bearer ")
        with LOCK:
            fault, status, body = self.work(token, json.loads(sent) if sent else None)
        if fault.get("stall"):
            time.sleep(30)
        if fault.get("drop") or fault.get("stall") or ("until" in fault and not wait_for(fault["until"])):
            self.close_connection = True
        elif fault.get("flood"):
            self.flood()
        else:
            self.reply(fault.get("status", status), fault.get("body", body), fault.get("headers", {}), token)

    do_GET = do_POST = do_DELETE = handle_any

    def work(self, token, sent):
        url = urlparse(self.path)
        with LOG.open("a") as log:
            print(json.dumps({"method": self.command, "path": url.path, "query": url.query, "token": token,
                              "body": sent, "at": time.monotonic(), "agent": self.headers["User-Agent"]}), file=log)
        cloud = json.loads(CLOUD.read_text())
        fault = take_fault(cloud, f"{self.command} {self.path}")
        provider, _, path = url.path[1:].partition("/v2/")
        api = {"runpod": RunPod, "do": DigitalOcean}.get(provider)
        status, body = 404, "<html>Not Found</html>"
        if api and fault.get("act"):
            query = {key: values[0] for key, values in parse_qs(url.query).items()}
            status, body = api(cloud, token, query, self.headers["Host"]).serve(self.command, path, sent)
        Path("cloud.new").write_text(json.dumps(cloud))
        Path("cloud.new").replace(CLOUD)
        return fault, status, body

    def reply(self, status, body, headers, token):
        text = body if isinstance(body, str) else "" if body is None else json.dumps(body)
        escaped = "".join(f"\\u{ord(c):04x}" for c in token)
        data = text.replace("ESCAPED_TOKEN", escaped).replace("TOKEN", token).encode()
        self.send_response(status)
        for key, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(key, str(value))
        self.end_headers()
        self.wfile.write(data)

    def flood(self):
        self.send_response(200)
        self.end_headers()
        while True:
            self.wfile.write(b" " * 2**20)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    LOG.touch()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    Path(sys.argv[1]).write_text(f"{server.server_port}\n")
    server.serve_forever()
