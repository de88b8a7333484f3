"""A client of `animc serve`, for the tests and the benchmark."""

import contextlib
import http.client
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

TIMEOUT = 60  # seconds; only a failing test waits this long
SANITIZER_STATUS = 99
Json = dict[str, Any]


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdout
        self.process = process
        self.address = process.stdout.readline().decode().removesuffix("\n")
        parts = urlsplit(self.address)
        assert parts.hostname == "127.0.0.1" and parts.port, f"no address: {self.address!r}"
        self.port, self.root = parts.port, parts.path

    def send(self, path: str, method: str = "GET", headers: dict[str, str] | None = None,
             body: bytes | None = None) -> http.client.HTTPResponse:
        """Closing the response closes the connection."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        connection.request(method, path, body, {"Connection": "close", **(headers or {})})
        assert connection.sock
        response = connection.getresponse()
        if connection.sock:
            connection.sock.close()
        return response

    def begin(self, name: str, **query: object) -> http.client.HTTPResponse:
        fields = {key.replace("_", "-"): value for key, value in query.items()}
        response = self.send(f"{self.root}{name}?{urlencode(fields, doseq=True)}")
        assert response.status == 200, response.read()
        return response

    def ask(self, name: str, **query: object) -> tuple[Json, bytes]:
        """The result, and the bytes that follow it."""
        with self.begin(name, **query) as response:
            return next_result(response), b"" if name == "watch" else response.read()


def next_line(response: http.client.HTTPResponse) -> Json:
    while (line := response.readline()) == b"\n":
        pass
    message: Json = json.loads(line.decode(errors="replace"))
    return message


def next_result(response: http.client.HTTPResponse) -> Json:
    while "ok" not in (message := next_line(response)):
        pass
    return message


@contextlib.contextmanager
def serving(animc: Path, *args: object, **options: Any) -> Iterator[Server]:
    with subprocess.Popen([animc, "serve", "-q", *map(str, args)], stdout=subprocess.PIPE,
                          **options) as process:
        try:
            yield Server(process)
        finally:
            process.kill()
    assert process.returncode != SANITIZER_STATUS, "a sanitizer stopped the server"
