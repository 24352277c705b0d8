#!/usr/bin/env python3
"""Times the language server under load: a keystroke with 5 and 50 tabs open, and a hover behind cancelled requests.

The shaders are generated. Each keystroke gives a text that has not been seen before, so no answer comes from a cache.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from lsp_client import Server

TAB_COUNTS = (5, 50)
TAB_LINES = 500
LONG_LINES = 2500
KEYSTROKES = 40
HOVERS = 10
CANCELLED = 5
OPEN = "textDocument/didOpen"
CHANGE = "textDocument/didChange"


def include_text(number: int) -> str:
    """Returns the text of the file that all shaders include. `number` makes the text unique."""
    return f"const float GAIN = {number}.0;\n"


def shader(lines: int, number: int) -> str:
    """Returns a shader of about `lines` lines, none of which is dead code. `number` makes the text unique."""
    count = lines // 5
    text = '#include "common.glsl"\nfloat layer0(vec2 p) { return GAIN * iTime; }\n'
    for index in range(1, count):
        text += f"float layer{index}(vec2 p) {{\n    vec2 q = sin(p * {index}.5) + p.yx;\n"
        text += f"    float d = length(q) - 0.5;\n    return min(d, layer{index - 1}(q));\n}}\n"
    return text + f"void mainImage(out vec4 color, vec2 p) {{ color = vec4(layer{count - 1}(p) + {number}.0); }}\n"


def position_params(uri: str, line: int, character: int) -> dict[str, Any]:
    return {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}


def open_file(server: Server, path: Path, text: str) -> str:
    """Writes a file, opens it in the server, checks that it has no errors, and returns its URI."""
    path.write_text(text)
    errors = server.errors(OPEN, path.as_uri(), 0, text)
    assert not errors, errors
    return path.as_uri()


def time_keystrokes(binary: str, folder: Path, tabs: int, in_include: bool) -> tuple[float, float]:
    """Returns the median milliseconds from a keystroke to the answer of a hover request, and to the diagnostics.

    `tabs` files are open. The keystroke is in one shader, or with `in_include` in the file that all of them include.
    """
    (folder / "common.glsl").write_text(include_text(0))
    server = Server(binary, folder)
    uris = [open_file(server, folder / f"tab{tab:02}.glsl", shader(TAB_LINES, tab)) for tab in range(tabs - 1)]
    include = open_file(server, folder / "common.glsl", include_text(0))
    uri = include if in_include else uris[0]
    cursor = position_params(uri, 0, 13) if in_include else position_params(uri, 1, 8)
    hovers = []
    diagnostics = []
    for version in range(1, KEYSTROKES + 1):
        text = include_text(version) if in_include else shader(TAB_LINES, 1000 + version)
        began = time.perf_counter()
        server.set_text(CHANGE, uri, version, text)
        hover = server.start_request("textDocument/hover", cursor)
        answered = published = None
        while answered is None or published is None:
            message = server.receive()
            params = message.get("params", {})
            if message.get("id") == hover:
                assert message["result"], message
                answered = time.perf_counter()
            elif (params.get("uri"), params.get("version")) == (uri, version):
                published = time.perf_counter()
        hovers.append(1000 * (answered - began))
        diagnostics.append(1000 * (published - began))
    server.stop()
    return statistics.median(hovers), statistics.median(diagnostics)


def time_hover(binary: str, folder: Path, cancelled: int) -> float:
    """Returns the median milliseconds from a keystroke to a hover's answer, after `cancelled` cancelled requests."""
    (folder / "common.glsl").write_text(include_text(0))
    server = Server(binary, folder)
    uri = open_file(server, folder / "long.glsl", shader(LONG_LINES, 0))
    cursor = position_params(uri, 1, 8)
    empty_range = {"start": cursor["position"], "end": cursor["position"]}
    action = {**cursor, "range": empty_range, "context": {"diagnostics": []}}
    times = []
    for version in range(1, HOVERS + 1):
        text = shader(LONG_LINES, version)
        began = time.perf_counter()
        server.set_text(CHANGE, uri, version, text)
        for _ in range(cancelled):
            request = server.start_request("textDocument/codeAction", action)
            server.send({"method": "$/cancelRequest", "params": {"id": request}})
        assert server.request("textDocument/hover", cursor)
        times.append(1000 * (time.perf_counter() - began))
        # Waits for the compile, so that each iteration starts with an idle server.
        server.request("textDocument/codeAction", action)
    server.stop()
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", default="target/release/halfshade")
    binary = parser.parse_args().binary

    print(f"| Keystroke in | Tabs of {TAB_LINES} lines | Hover, median ms | Diagnostics, median ms |")
    print("|---|---|---|---|")
    for in_include, where in ((False, "a shader"), (True, "an include of all tabs")):
        for tabs in TAB_COUNTS:
            with tempfile.TemporaryDirectory() as folder:
                hover, diagnostics = time_keystrokes(binary, Path(folder).resolve(), tabs, in_include)
            print(f"| {where} | {tabs} | {hover:.1f} | {diagnostics:.1f} |", flush=True)

    print(f"\n| Cancelled code actions | Hover behind them in {LONG_LINES} lines, median ms |")
    print("|---|---|")
    for cancelled in (0, CANCELLED):
        with tempfile.TemporaryDirectory() as folder:
            print(f"| {cancelled} | {time_hover(binary, Path(folder).resolve(), cancelled):.1f} |", flush=True)


if __name__ == "__main__":
    main()
