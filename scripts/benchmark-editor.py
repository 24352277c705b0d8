#!/usr/bin/env python3
"""Measures how long a keystroke takes in the window's editor, on Linux.

    scripts/benchmark-editor.py [--bin HALFSHADE] [--lines 3000]

It types code into the middle of a generated shader, in a window of 1280x720. A keystroke's time runs from the key event
until its frame is handed to the present thread. That covers the edit, the draft on disk, highlighting, completions,
layout and tessellation. Needs Xvfb and xdotool.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from virtual_screen import start_screen

LINES_PER_FUNCTION = 6
TYPED = "float glow = smoothstep(0.0, 1.0, length(p.xy) * 0.25) + dot(p, p) / 3.0;\r"


def generate_shader(line_count: int) -> str:
    functions = [
        f"// The distance to shape {number}, which is a rounded box.\n"
        f"float shape{number}(vec3 p) {{\n"
        f"    vec3 q = abs(p - vec3({number}.0, 0.5, 0.25)) - vec3(0.4, 0.3, 0.2);\n"
        "    return length(max(q, 0.0)) + min(max(q.x, max(q.y, q.z)), 0.0) - 0.05;\n"
        "}\n\n"
        for number in range(line_count // LINES_PER_FUNCTION)
    ]
    return "".join(functions) + "void mainImage(out vec4 O, vec2 P) { O = vec4(shape0(vec3(P / 500.0, 0))); }\n"


def xdotool(*arguments: str) -> str:
    return subprocess.run(["xdotool", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(binary: str, folder: Path, line_count: int) -> list[float]:
    """Returns the milliseconds of each keystroke."""
    shader = folder / "long.glsl"
    shader.write_text(generate_shader(line_count))
    log = folder / "log"
    environment = os.environ | {"RUST_LOG": "halfshade::keystrokes=debug", "XDG_DATA_HOME": str(folder)}
    command = [binary, str(shader), "--edit", "--size", "1280x720"]
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors, env=environment) as window:
        try:
            xdotool("windowfocus", "--sync", xdotool("search", "--sync", "--name", " - halfshade").strip())
            time.sleep(3)
            xdotool("key", "ctrl+f")
            xdotool("type", "--delay", "50", f"float shape{line_count // LINES_PER_FUNCTION // 2}(")
            xdotool("key", "--delay", "100", "Escape", "End", "Return")
            time.sleep(1)
            typing_starts_at = len(log.read_text())
            xdotool("type", "--delay", "120", TYPED * 3)
            time.sleep(1)
        finally:
            window.kill()
    return [float(found) for found in re.findall(r"drawn in ([\d.]+) ms", log.read_text()[typing_starts_at:])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--lines", type=int, default=3000)
    options = parser.parse_args()
    with start_screen("1280x720"), tempfile.TemporaryDirectory() as folder:
        times = measure(options.bin, Path(folder), options.lines)
    percentiles = statistics.quantiles(times, n=100)
    print(
        f"{len(times)} keystrokes in {options.lines} lines: median {statistics.median(times):.2f} ms, "
        f"95th percentile {percentiles[94]:.2f} ms, slowest {max(times):.2f} ms"
    )


if __name__ == "__main__":
    main()
