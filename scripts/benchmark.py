#!/usr/bin/env python3
"""Times shaders on the GPU by both paths, and prints a Markdown table.

    benchmark.py SHADER... [--bin HALFSHADE] [--size 1920x1080] [--baseline FILE] [--export SECONDS]

A baseline is another viewer's figures from the same machine: one JSON object a line, with `file` and `frame_ms`.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

FPS = 60


def by_name(lines: str) -> dict[str, dict[str, Any]]:
    return {Path(row["file"]).stem: row for row in map(json.loads, lines.splitlines())}


def bench(command: list[str], shaders: list[str]) -> dict[str, dict[str, Any]]:
    return by_name(subprocess.run([*command, "--json", *shaders], check=True, stdout=subprocess.PIPE, text=True).stdout)


def export_rate(command: list[str], shader: str, seconds: float) -> float:
    """Frames a second of a PNG sequence, from the start of the process to its end."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        options = ["--duration", str(seconds), "--fps", str(FPS), "-o", f"{folder}/%05d.png"]
        subprocess.run([*command, shader, *options], check=True, capture_output=True)
        return seconds * FPS / (time.perf_counter() - start)


def print_table(rows: list[dict[str, str]]) -> None:
    columns = list(rows[0])
    for cells in [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in rows)]:
        print("|", " | ".join(cells), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shaders", nargs="+")
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--export", type=float, metavar="SECONDS", help="also time a PNG sequence of this length")
    given = parser.parse_args()

    size = ["--size", given.size]
    default, fragment = (
        bench([given.bin, "bench", *size, "--path", path], given.shaders) for path in ("auto", "fragment")
    )
    baseline = by_name(given.baseline.read_text()) if given.baseline else {}
    rows = []
    for name, figures in default.items():
        row = {"Shader": name}
        if name in baseline:
            row["Baseline"] = f"{baseline[name]['frame_ms']:.3f}"
        row["Default"], row["Fragment"] = f"{figures['frame_ms']:.3f}", f"{fragment[name]['frame_ms']:.3f}"
        row["Compile"], row["Pipeline"] = f"{figures['compile_ms']:.1f}", f"{figures['pipeline_ms']:.0f}"
        if given.export:
            row["PNGs a second"] = f"{export_rate([given.bin, 'render', *size], figures['file'], given.export):.0f}"
        rows.append(row)

    first = next(iter(default.values()))
    print(f"Milliseconds at {given.size} on {first['adapter']}, where the default is the {first['path']} path.\n")
    print_table(rows)
    if compared := [name for name in default if name in baseline]:
        gain, cost = (
            statistics.geometric_mean(ours[name]["frame_ms"] / baseline[name]["frame_ms"] for name in compared)
            for ours in (default, fragment)
        )
        print(f"\nThe default is {1 / gain:.1f} times as fast as the baseline; fragments take {cost:.3f} of its time.")


if __name__ == "__main__":
    main()
