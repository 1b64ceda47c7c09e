"""`hanafuda serve` as a process on loopback, for serving.py and the tests."""

import json
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any


class Served:
    def __init__(self, data: Path, *options: str) -> None:
        self._command = [sys.executable, "-m", "hanafuda_app", "serve", "--data", str(data), *options]
        self.port, self._errors = 0, data.with_suffix(".log")
        self.start()

    def start(self) -> None:
        """On the port that it had before, if any."""
        with self._errors.open("a") as errors:
            command = [*self._command, "--port", str(self.port)]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        assert self.process.stdout
        with self.process.stdout as out:
            words = out.readline().split()
        if not words:
            raise RuntimeError(f"The server did not start: {self.errors()}")
        self.url = words[4]
        self.port = int(self.url.rpartition(":")[2])
        while call(self.url, "status")["preparing"]:
            time.sleep(0.1)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def errors(self) -> str:
        return self._errors.read_text()


def call(url: str, path: str, body: object = None, **headers: str) -> Any:
    """A body makes it a POST. A refusal raises urllib's HTTPError."""
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(f"{url}/api/{path}", data, headers), timeout=60) as answer:
        return json.load(answer)


def socket_of(url: str, table: str) -> str:
    return f"{url.replace('http', 'ws')}/api/tables/{table}/socket"
