"""A small editor, which talks to `animc lsp`. In the text that it is given, ‸ marks the cursor."""

import json
import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

CURSOR = "‸"


class Refused(Exception):
    """The server answered with an error. The arguments are its message and its code."""


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def position_after(text: str) -> dict[str, int]:
    lines = re.split(r"\r\n|\r|\n", text)
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def offset_of(text: str, position: Mapping[str, int]) -> int:
    start = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))][position["line"]]
    return start + len(text[start:].encode("utf-16-le")[:2 * position["character"]].decode("utf-16-le"))


def text_in(text: str, span: Mapping[str, Any]) -> str:
    return text[offset_of(text, span["start"]):offset_of(text, span["end"])]


def edited(text: str, edits: list[Any]) -> str:
    for edit in sorted(edits, key=lambda edit: -offset_of(text, edit["range"]["start"])):
        start, end = (offset_of(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text


class Editor:
    def __init__(self, animc: Path, folder: Path, *flags: str, initialize: bool = True) -> None:
        self.folder = folder
        self.process = subprocess.Popen([animc, "lsp", *flags], cwd=folder, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        env={**os.environ, "XDG_CACHE_HOME": str(folder / ".cache")})
        self.texts: dict[str, str] = {}
        self.notices: list[Any] = []
        self.place: dict[str, Any] = {}
        self.count = 0
        if initialize:
            self.request("initialize", {"rootUri": folder.as_uri(), "capabilities": {}})
            self.notify("initialized", {})

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def read(self) -> Any:
        assert self.process.stdout and self.process.stderr
        header = self.process.stdout.readline()
        assert header, self.process.stderr.read().decode()
        assert self.process.stdout.readline() == b"\r\n"
        return json.loads(self.process.stdout.read(int(header.removeprefix(b"Content-Length: "))))

    def notify(self, method: str, params: Any = None, **more: Any) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        self.write(framed(json.dumps(message).encode()))

    def answer(self) -> Any:
        while "method" in (message := self.read()):
            self.notices.append(message)
        if "error" in message:
            raise Refused(message["error"]["message"], message["error"]["code"])
        return message["result"]

    def request(self, method: str, params: Any = None) -> Any:
        self.count += 1
        self.notify(method, params, id=self.count)
        return self.answer()

    def uri(self, name: str) -> str:
        return (self.folder / name).as_uri()

    def name_of(self, uri: str) -> str:
        return os.path.relpath(unquote(uri.removeprefix("file://")), self.folder)

    def text_of(self, name: str) -> str:
        return self.texts[name] if name in self.texts else (self.folder / name).read_bytes().decode()

    def type(self, marked: str, name: str = "scene.anim") -> None:
        """Opens or changes a file, and saves nothing."""
        text = marked.replace(CURSOR, "")
        self.count += 1
        document = {"uri": self.uri(name), "version": self.count}
        if name in self.texts:
            self.notify("textDocument/didChange", {"textDocument": document,
                                                   "contentChanges": [{"text": text}]})
        else:
            self.notify("textDocument/didOpen", {"textDocument": {**document, "text": text}})
        self.texts[name] = text
        self.place = {"textDocument": {"uri": self.uri(name)},
                      "position": position_after(marked.split(CURSOR)[0])}

    def close(self, name: str) -> None:
        del self.texts[name]
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(name)}})

    def ask(self, question: str, marked: str | None = None, **more: Any) -> Any:
        if marked is not None:
            self.type(marked)
        return self.request(f"textDocument/{question}", {**self.place, **more})

    def rename(self, marked: str | None, name: str) -> dict[str, str]:
        """The new text of each file that changes."""
        changes = self.ask("rename", marked, newName=name)["changes"]
        return {self.name_of(uri): edited(self.text_of(self.name_of(uri)), edits)
                for uri, edits in changes.items()}

    def diagnostics(self, *names: str) -> dict[str, list[Any]]:
        """Waits until each of the files has been sent some, or none."""
        found: dict[str, list[Any]] = {}
        while not found.keys() >= set(names):
            message = self.read()
            if message["method"] == "textDocument/publishDiagnostics":
                found[self.name_of(message["params"]["uri"])] = message["params"]["diagnostics"]
        return found

    def wait(self) -> tuple[int, str]:
        """Ends the input, and gives the exit status and standard error."""
        errors = self.process.communicate(timeout=100)[1]
        return self.process.returncode, errors.decode()

    def quit(self) -> None:
        assert self.request("shutdown") is None
        self.notify("exit")
        assert self.wait() == (0, "")
