"""A minimal client for `halfshade lsp`, for the benchmarks."""

import json
import subprocess
from pathlib import Path
from typing import Any

ERROR = 1


class Server:
    """A running and initialised language server."""
    def __init__(self, binary: str, workspace: Path | None = None) -> None:
        self.process = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input = self.process.stdin
        self.output = self.process.stdout
        self.last_id = 0
        self.request("initialize", {"capabilities": {}, "rootUri": workspace.as_uri() if workspace else None})

    def send(self, message: dict[str, Any]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def receive(self) -> Any:
        length = int(self.output.readline().split(b":")[1])
        self.output.readline()
        return json.loads(self.output.read(length))

    def start_request(self, method: str, params: Any) -> int:
        """Sends a request, and returns its id."""
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.last_id

    def request(self, method: str, params: Any) -> Any:
        """Sends a request, and waits for its result."""
        wanted = self.start_request(method, params)
        return next(message for message in iter(self.receive, None) if message.get("id") == wanted)["result"]

    def set_text(self, method: str, uri: str, version: int, text: str) -> None:
        """Opens or changes a document."""
        document = {"uri": uri, "version": version}
        if method == "textDocument/didOpen":
            self.send({"method": method, "params": {"textDocument": {**document, "text": text}}})
        else:
            self.send({"method": method, "params": {"textDocument": document, "contentChanges": [{"text": text}]}})

    def errors(self, method: str, uri: str, version: int, text: str) -> list[str]:
        """Opens or changes a document, waits for its diagnostics, and returns the messages of the errors."""
        self.set_text(method, uri, version, text)
        notices = (message["params"] for message in iter(self.receive, None) if "params" in message)
        published = next(notice for notice in notices if (notice["uri"], notice.get("version")) == (uri, version))
        return [item["message"] for item in published["diagnostics"] if item["severity"] == ERROR]

    def stop(self) -> None:
        self.request("shutdown", None)
        self.send({"method": "exit"})
        self.process.communicate()
