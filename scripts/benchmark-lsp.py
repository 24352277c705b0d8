#!/usr/bin/env python3
"""Times the language server as one types in each shader, or with --errors lists those in which it finds an error."""

import argparse
import statistics
import time
from pathlib import Path

from lsp_client import Server

KEYSTROKES = 60


def time_typing(server: Server, uri: str, text: str) -> str:
    """Types a statement at the start of mainImage repeatedly, so that the code is usually incomplete.

    Returns table cells with the median and the slowest time, in milliseconds, of completion and of diagnostics.
    """
    start = text.index("{", text.rindex("mainImage")) + 1
    line = text.count("\n", 0, start) + 1
    statement = ("let" if uri.endswith(".wgsl") else "float") + " typed = sin(iTime);"
    diagnostics = []
    completions = []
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
    options = parser.parse_args()

    server = Server(options.bin)
    if not options.errors:
        print("| Shader | Lines | Completion, median ms | Slowest | Diagnostics, median ms | Slowest |")
        print("|---|---|---|---|---|---|")
    for path in options.shaders:
        uri = path.resolve().as_uri()
        text = path.read_text()
        errors = server.errors("textDocument/didOpen", uri, 0, text)
        if errors:
            print(f"{path}: {errors[0]}")
        elif not options.errors:
            print(f"| {path.name} | {len(text.splitlines())} | {time_typing(server, uri, text)} |")
        server.send({"method": "textDocument/didClose", "params": {"textDocument": {"uri": uri}}})
    server.stop()


if __name__ == "__main__":
    main()
