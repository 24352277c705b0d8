#!/usr/bin/env python3
"""Times shaders on the default and the fragment path, times one shader's video exports, and prints Markdown tables.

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
# The time limit for each process. A GPU that stalls must not be given more work.
TIMEOUT_SECONDS = 300
# What halfshade asks of ffmpeg for an MP4 of the usual quality.
X264 = ["-c:v", "libx264", "-pix_fmt", "yuv420p", "-crf", "14", "-aq-mode", "3", "-aq-strength", "0.3"]
COPY = "void mainImage(out vec4 color, in vec2 pixel) { color = texture(iChannel0, pixel / iResolution.xy); }"


def parse_results(lines: str) -> dict[str, dict[str, Any]]:
    """Parses benchmark results, one JSON object per line, keyed by shader name. Rows without a time are dropped."""
    return {Path(row["file"]).stem: row for row in map(json.loads, lines.splitlines()) if "frame_ms" in row}


def print_table(rows: list[dict[str, str]]) -> None:
    """Prints rows as a Markdown table, whose columns are the keys of the first row."""
    columns = list(rows[0])
    for cells in [columns, ["---"] * len(columns), *([row.get(column, "") for column in columns] for row in rows)]:
        print("|", " | ".join(cells), "|", flush=True)


def time_rendering(options: argparse.Namespace) -> None:
    """Runs `halfshade bench` on the default and the fragment path, and prints the times next to any baseline."""
    def bench(path: str) -> dict[str, dict[str, Any]]:
        command = [options.bin, "bench", "--size", options.size, "--path", path, "--json", *options.shaders]
        # A shader that fails is left out of the table.
        run = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True, timeout=TIMEOUT_SECONDS)
        return parse_results(run.stdout)

    default = bench("auto")
    fragment = bench("fragment")
    baseline = parse_results(options.baseline.read_text()) if options.baseline else {}
    rows = []
    for name, figures in default.items():
        row = {"Shader": name}
        if baseline:
            row["Baseline"] = f"{baseline[name]['frame_ms']:.3f}" if name in baseline else ""
        row["Default"] = f"{figures['frame_ms']:.3f}"
        row["Fragment"] = f"{fragment[name]['frame_ms']:.3f}"
        row["Compile"] = f"{figures['compile_ms']:.1f}"
        row["Pipeline"] = f"{figures['pipeline_ms']:.0f}"
        rows.append(row)

    first = next(iter(default.values()))
    print(f"Milliseconds at {options.size} on {first['adapter']}, where the default is the {first['path']} path.\n")
    print_table(rows)
    if compared := [name for name in default if name in baseline]:
        gains = {name: baseline[name]["frame_ms"] / default[name]["frame_ms"] for name in compared}
        costs = {name: fragment[name]["frame_ms"] / baseline[name]["frame_ms"] for name in compared}
        slowest = max(costs, key=lambda name: costs[name])
        print(
            f"\nOver {len(compared)} shaders, the default is {statistics.geometric_mean(gains.values()):.1f} times as"
            f" fast as the baseline. Fragments take {statistics.geometric_mean(costs.values()):.3f} of its time, and"
            f" at most {costs[slowest]:.2f}, on {slowest}.\n"
        )


def time_exports(options: argparse.Namespace, folder: Path) -> None:
    """Prints the frames per second of exporting to each format, and of ffmpeg alone for comparison with MP4.

    Each figure covers a whole process, from its start to its exit.
    """
    if not shutil.which("ffmpeg"):
        import imageio_ffmpeg

        (folder / "ffmpeg").symlink_to(imageio_ffmpeg.get_ffmpeg_exe())
        os.environ["PATH"] += os.pathsep + str(folder)
    frames: int = round(options.seconds * FPS)

    def measure_fps(*command: str | Path) -> float:
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        subprocess.run(command, check=True, stdin=quiet, stdout=quiet, stderr=quiet, timeout=TIMEOUT_SECONDS)
        return frames / (time.perf_counter() - start)

    def render(output: str | Path, *extra: str) -> float:
        size_and_range = ["--size", options.size, "--frames", f"0..{frames}"]
        return measure_fps(options.bin, "render", options.film, *size_and_range, "-o", output, *extra)

    rows = []

    def report(output: str, ours: float, theirs: float | None = None) -> None:
        alone = "" if theirs is None else f"{ours / theirs:.0%} of {theirs:.0f}"
        rows.append({"Output": output, "Frames a second": f"{ours:.0f}", "Against ffmpeg alone": alone})

    report("`-o -` into nothing", render("-"))
    for extension in ("png", "jpg", "exr"):
        report(f"A sequence of .{extension}", render(folder / f"frames/%05d.{extension}"))
        shutil.rmtree(folder / "frames")

    video, planes, copy, other = (folder / name for name in ("video.mp4", "planes.yuv", "copy.glsl", "other.mp4"))
    ours = render(video)
    # A video that has been encoded once is easier to encode, so ffmpeg alone gets the raw rendered frames.
    render(other, "--encoder", "c:v=rawvideo", "--encoder", "f=rawvideo")
    other.rename(planes)
    as_planes = ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-video_size", options.size, "-framerate", str(FPS)]
    report("MP4", ours, measure_fps("ffmpeg", *as_planes, "-i", planes, *X264, other))
    planes.unlink()
    copy.write_text(COPY)
    ours = measure_fps(options.bin, "render", copy, "--input", video, "-o", other)
    report("That MP4 through a filter that copies it", ours, measure_fps("ffmpeg", "-y", "-i", video, *X264, other))
    print(f"{frames} frames of {Path(options.film).stem} at {options.size}, on {os.cpu_count()} cores.\n")
    print_table(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shaders", nargs="*")
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--film", metavar="SHADER", help="also time this shader's exports")
    parser.add_argument("--seconds", type=float, default=20, help="of video; EXR needs 1.3 GB of disk per second")
    options = parser.parse_args()
    if options.shaders:
        time_rendering(options)
    if options.film:
        with tempfile.TemporaryDirectory() as folder:
            time_exports(options, Path(folder))


if __name__ == "__main__":
    main()
