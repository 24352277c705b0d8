#!/usr/bin/env python3
"""Times the language server as one types in each shader, or with --errors lists those in which it finds an error."""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

KEYSTROKES = 60
ERROR = 1


class Server:
    def __init__(self, binary: str) -> None:
        process = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        self.request("initialize", {"capabilities": {}})

    def send(self, message: dict[str, Any]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def receive(self) -> Any:
        length = int(self.output.readline().split(b":")[1])
        self.output.readline()
        return json.loads(self.output.read(length))

    def request(self, method: str, params: Any) -> Any:
        self.send({"id": 1, "method": method, "params": params})
        return next(message for message in iter(self.receive, None) if "id" in message)["result"]

    def errors(self, method: str, uri: str, version: int, text: str) -> list[str]:
        """Opens or changes a document, and waits for its diagnostics."""
        document = {"uri": uri, "version": version, "text": text}
        self.send({"method": method, "params": {"textDocument": document, "contentChanges": [{"text": text}]}})
        notices = (message["params"] for message in iter(self.receive, None))
        published = next(one for one in notices if (one["uri"], one.get("version")) == (uri, version))
        return [one["message"] for one in published["diagnostics"] if one["severity"] == ERROR]


def time_typing(server: Server, uri: str, text: str) -> str:
    """Types a statement at the start of mainImage, again and again. Most of its prefixes are mistakes."""
    start = text.index("{", text.rindex("mainImage")) + 1
    line = text.count("\n", 0, start) + 1
    statement = ("let" if uri.endswith(".wgsl") else "float") + " typed = sin(iTime);"
    diagnostics, completions = [], []
    for version in range(1, KEYSTROKES + 1):
        typed = statement[: version % len(statement) + 1]
        began = time.perf_counter()
        server.errors("textDocument/didChange", uri, version, f"{text[:start]}\n{typed}\n{text[start:]}")
        checked = time.perf_counter()
        position = {"line": line, "character": len(typed)}
        server.request("textDocument/completion", {"textDocument": {"uri": uri}, "position": position})
        diagnostics.append(1000 * (checked - began))
        completions.append(1000 * (time.perf_counter() - checked))
    return " | ".join(f"{statistics.median(times):.1f} | {max(times):.1f}" for times in (completions, diagnostics))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shaders", nargs="+", type=Path)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--errors", action="store_true")
    given = parser.parse_args()

    server = Server(given.bin)
    if not given.errors:
        print("| Shader | Lines | Completion, median ms | Slowest | Diagnostics, median ms | Slowest |")
        print("|---|---|---|---|---|---|")
    for path in given.shaders:
        uri, text = path.resolve().as_uri(), path.read_text()
        errors = server.errors("textDocument/didOpen", uri, 0, text)
        if errors:
            print(f"{path}: {errors[0]}")
        elif not given.errors:
            print(f"| {path.name} | {len(text.splitlines())} | {time_typing(server, uri, text)} |")
        server.send({"method": "textDocument/didClose", "params": {"textDocument": {"uri": uri}}})
    server.request("shutdown", None)
    server.send({"method": "exit"})


if __name__ == "__main__":
    main()
