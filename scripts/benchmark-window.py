#!/usr/bin/env python3
"""Measures the window on Linux: reloads, memory, the idle CPU and the studio's cost.

    xvfb-run -a scripts/benchmark-window.py SHADER.glsl [--bin HALFSHADE] [--rounds 1000]

SHADER is a one-file shader, which is copied and then saved again and again. Needs xdotool.
"""

import argparse
import os
import re
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

CHEAP = "void mainImage(out vec4 O, vec2 P) { O = vec4(P / iResolution.xy, fract(iTime), 1); }\n"
STUDIO_SCENE = "".join(f"#define P{n} 0.5 // [0, 1]\n" for n in range(8)) + CHEAP
TIMED_RELOADS = 30
IDLE_SECONDS = 20


class Window:
    def __init__(self, process: "subprocess.Popen[str]", shader: Path) -> None:
        self.process = process
        self.shader = shader
        self.text = shader.read_text()
        self.changes = 0
        self.id = self.xdotool("search", "--sync", "--name", " - halfshade").strip()
        time.sleep(3)

    def xdotool(self, *arguments: str) -> str:
        return subprocess.run(["xdotool", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout

    def read_timing(self, label: str) -> float:
        """Returns the first number in the next line of `--timings` that has this label."""
        for line in self.process.stderr or []:
            if found := re.match(rf"{label}: ([\d.]+)", line):
                return float(found[1])
        raise SystemExit("the window has closed")

    def reload(self) -> float:
        """Saves a new version of the shader, and returns the milliseconds that halfshade reports for the reload."""
        self.changes += 1
        # A new name makes it a change of code. A changed number alone would be shown without a compile.
        self.shader.write_text(f"const float save{self.changes} = 1.;\n{self.text}")
        return self.read_timing("reload")

    def resize(self) -> None:
        """Resizes the window to a size that differs from the previous one."""
        self.changes += 1
        width = 200 + self.changes * 7 % 300
        height = 150 + self.changes * 13 % 200
        self.xdotool("windowsize", "--sync", self.id, str(width), str(height))
        time.sleep(0.03)

    def megabytes(self) -> float:
        """Returns the process's resident memory, after letting it settle."""
        time.sleep(0.5)
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6

    def cpu_seconds(self) -> float:
        """Returns the user and system CPU time that the process has used."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def window(binary: str, text: str, *options: str) -> Iterator[Window]:
    """Opens a halfshade window on a temporary shader with this text, and kills it afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        shader = Path(folder, "shader.glsl")
        shader.write_text(text)
        with subprocess.Popen([binary, shader, "--timings", *options], stderr=subprocess.PIPE, text=True) as process:
            try:
                yield Window(process, shader)
            finally:
                process.kill()


def measure_memory(opened: Window, step: Callable[[Window], object], rounds: int) -> str:
    """Runs `step` `rounds` times, and reports the memory in use after a tenth, half and all of them."""
    readings = []
    for done in range(1, rounds + 1):
        step(opened)
        if done in (rounds // 10, rounds // 2, rounds):
            readings.append(f"{opened.megabytes():.0f} MB after {done}")
    return ", ".join(readings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shader", type=Path)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--rounds", type=int, default=1000)
    arguments = parser.parse_args()

    with window(arguments.bin, arguments.shader.read_text(), "--paused", "--size", "64x36") as opened:
        times = []
        for _ in range(TIMED_RELOADS):
            times.append(opened.reload())
            time.sleep(1)
        print(f"reload, our share: {statistics.median(times):.1f} ms, the median of {TIMED_RELOADS}")
    with window(arguments.bin, CHEAP, "--paused") as opened:
        time.sleep(3)
        before = opened.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        print(f"paused: {(opened.cpu_seconds() - before) / IDLE_SECONDS:.2%} of a core")
        print("resizes:", measure_memory(opened, Window.resize, arguments.rounds))
        print("reloads:", measure_memory(opened, Window.reload, arguments.rounds))
    for label, options in (("hidden", []), ("shown", ["--studio"])):
        with window(arguments.bin, STUDIO_SCENE, "--fps", "20", *options) as opened:
            time.sleep(10)
            opened.process.send_signal(signal.SIGINT)
            print(f"showing a frame with the studio {label}: {opened.read_timing('showing'):.2f} ms")


if __name__ == "__main__":
    main()
