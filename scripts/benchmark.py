#!/usr/bin/env python3
"""Times shaders by both paths, and one shader's films, and prints Markdown tables.

    benchmark.py [SHADER...] [--baseline FILE] [--film SHADER] [--seconds 20] [--bin HALFSHADE] [--size 1920x1080]

A baseline is another viewer's figures from the same machine: one JSON object a line, with `file` and `frame_ms`.
With no ffmpeg on the PATH, that of PyPI's imageio-ffmpeg is used.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

FPS = 60
# Of any one process. A GPU that stalls must not be given more work.
TIMEOUT_SECONDS = 300
# What halfshade asks of ffmpeg for an MP4 of the usual quality.
X264 = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-crf", "14", "-aq-mode", "3", "-aq-strength", "0.3"]
COPY = "void mainImage(out vec4 color, in vec2 pixel) { color = texture(iChannel0, pixel / iResolution.xy); }"


def by_name(lines: str) -> dict[str, dict[str, Any]]:
    return {Path(row["file"]).stem: row for row in map(json.loads, lines.splitlines()) if "frame_ms" in row}


def print_table(rows: list[dict[str, str]]) -> None:
    columns = list(rows[0])
    for cells in [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in rows)]:
        print("|", " | ".join(cells), "|", flush=True)


def time_drawing(given: argparse.Namespace) -> None:
    def bench(path: str) -> dict[str, dict[str, Any]]:
        command = [given.bin, "bench", "--size", given.size, "--path", path, "--json", *given.shaders]
        # A shader that fails is left out of the table.
        run = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True, timeout=TIMEOUT_SECONDS)
        return by_name(run.stdout)

    default, fragment = bench("auto"), bench("fragment")
    baseline = by_name(given.baseline.read_text()) if given.baseline else {}
    rows = []
    for name, figures in default.items():
        row = {"Shader": name}
        if baseline:
            row["Baseline"] = f"{baseline[name]['frame_ms']:.3f}" if name in baseline else ""
        row["Default"], row["Fragment"] = f"{figures['frame_ms']:.3f}", f"{fragment[name]['frame_ms']:.3f}"
        row["Compile"], row["Pipeline"] = f"{figures['compile_ms']:.1f}", f"{figures['pipeline_ms']:.0f}"
        rows.append(row)

    first = next(iter(default.values()))
    print(f"Milliseconds at {given.size} on {first['adapter']}, where the default is the {first['path']} path.\n")
    print_table(rows)
    if compared := [name for name in default if name in baseline]:
        gains = {name: baseline[name]["frame_ms"] / default[name]["frame_ms"] for name in compared}
        costs = {name: fragment[name]["frame_ms"] / baseline[name]["frame_ms"] for name in compared}
        dearest = max(costs, key=lambda name: costs[name])
        print(
            f"\nOver {len(compared)} shaders, the default is {statistics.geometric_mean(gains.values()):.1f} times as"
            f" fast as the baseline. Fragments take {statistics.geometric_mean(costs.values()):.3f} of its time, and"
            f" at most {costs[dearest]:.2f}, on {dearest}.\n"
        )


def time_films(given: argparse.Namespace, folder: Path) -> None:
    """Every figure is from the start of a process to its end."""
    if not shutil.which("ffmpeg"):
        import imageio_ffmpeg

        (folder / "ffmpeg").symlink_to(imageio_ffmpeg.get_ffmpeg_exe())
        os.environ["PATH"] += os.pathsep + str(folder)
    frames: int = round(given.seconds * FPS)

    def rate(*command: str | Path) -> float:
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        subprocess.run(command, check=True, stdin=quiet, stdout=quiet, stderr=quiet, timeout=TIMEOUT_SECONDS)
        return frames / (time.perf_counter() - start)

    def render(output: str | Path) -> float:
        return rate(given.bin, "render", given.film, "--size", given.size, "--frames", f"0..{frames}", "-o", output)

    rows = []

    def report(output: str, ours: float, theirs: float | None = None) -> None:
        alone = "" if theirs is None else f"{ours / theirs:.0%} of {theirs:.0f}"
        rows.append({"Output": output, "Frames a second": f"{ours:.0f}", "Against ffmpeg alone": alone})

    report("`-o -` into nothing", render("-"))
    for extension in ("png", "jpg", "exr"):
        report(f"A sequence of .{extension}", render(folder / f"frames/%05d.{extension}"))
        shutil.rmtree(folder / "frames")

    clip, planes, copy, other = (folder / name for name in ("clip.mp4", "planes.yuv", "copy.glsl", "other.mp4"))
    ours = render(clip)
    # A clip that has been encoded once is easier to encode, so ffmpeg alone gets the very frames that were drawn.
    raw = ["--encoder", "c:v=rawvideo", "--encoder", "f=rawvideo"]
    rate(given.bin, "render", given.film, "--size", given.size, "--frames", f"0..{frames}", "-o", other, *raw)
    other.rename(planes)
    as_planes = ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-video_size", given.size, "-framerate", str(FPS)]
    report("MP4", ours, rate("ffmpeg", *as_planes, "-i", planes, *X264, other))
    planes.unlink()
    copy.write_text(COPY)
    ours = rate(given.bin, "render", copy, "--input", clip, "-o", other)
    report("That MP4 through a filter that copies it", ours, rate("ffmpeg", "-y", "-i", clip, *X264, other))
    print(f"{frames} frames of {Path(given.film).stem} at {given.size}, on {os.cpu_count()} cores.\n")
    print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shaders", nargs="*")
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--film", metavar="SHADER", help="also time this shader's exports")
    parser.add_argument("--seconds", type=float, default=20, help="of film; EXR needs some 1.3 GB of disk for each")
    given = parser.parse_args()
    if given.shaders:
        time_drawing(given)
    if given.film:
        with tempfile.TemporaryDirectory() as folder:
            time_films(given, Path(folder))


if __name__ == "__main__":
    main()
