#!/usr/bin/env python3
"""Times the language server as one types in each shader, or with --errors lists those in which it finds an error."""

import argparse
import statistics
import time
from pathlib import Path

from lsp_client import Server

KEYSTROKES = 60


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
    server.stop()


if __name__ == "__main__":
    main()
