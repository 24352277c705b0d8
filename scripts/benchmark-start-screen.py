#!/usr/bin/env python3
"""Measures the time from Ctrl+O until a folder's cached thumbnails are all loaded and the visible ones are shown.

    scripts/benchmark-start-screen.py [--bin HALFSHADE] [--shaders 200] [--rounds 5] [--size 1280x720]

A first run fills a temporary cache, which takes a few minutes on a software driver. Each round then starts a new
window. The exit status is 1 if the median is over 0.3 s. Needs Linux, Xvfb and xdotool.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from virtual_screen import Screen, start_screen

GOAL_SECONDS = 0.3
TIMEOUT_SECONDS = 30
# The window holds this many thumbnails of a folder in memory, beside those of the gallery and the tutorial.
MAX_SHADERS = 350
ROW_STEP = 16

# The fine grain makes a thumbnail at least as large, and as slow to decode, as that of a detailed scene.
SHADER = """void mainImage(out vec4 color, vec2 pixel) {
    vec2 p = pixel / iResolution.y;
    float grain = fract(sin(dot(pixel, vec2(12.9898, 78.233))) * 43758.5);
    color = vec4(0.4 + 0.4 * cos(NUMBER. + 9. * length(p - 0.7) + vec3(0, 2, 4)) + 0.15 * grain, 1);
}
"""


@dataclass
class Round:
    """The seconds from the key press until each of the two conditions held."""

    loaded: float
    shown: float

    @property
    def total(self) -> float:
        return max(self.loaded, self.shown)


class Window:
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path, screen: Screen) -> None:
        self.process = process
        self.log = log
        self.screen = screen

    def loaded_count(self) -> int:
        """Returns the number of thumbnails once the window has loaded all of them, and 0 until then."""
        if self.process.poll() is not None:
            raise SystemExit(f"the window has closed:\n{self.log.read_text()}")
        found = re.search(r"all (\d+) thumbnails are loaded", self.log.read_text())
        return int(found[1]) if found else 0

    def rows(self) -> list[bytes]:
        """Returns a sample of the screen's rows that crosses every thumbnail."""
        return [self.screen.row(y) for y in range(0, self.screen.height, ROW_STEP)]

    def wait_until_still(self) -> list[bytes]:
        """Waits until the screen has not changed for two seconds, and returns its rows."""
        previous: list[bytes] = []
        while (rows := self.rows()) != previous:
            previous = rows
            time.sleep(2)
        return rows

    def measure(self, expected_rows: list[bytes]) -> Round:
        """Presses Ctrl+O, and waits for all thumbnails and for the finished picture. xdotool's start counts too."""
        loaded = None
        shown = None
        start = time.perf_counter()
        with subprocess.Popen(["xdotool", "key", "--delay", "0", "ctrl+o"]):
            while loaded is None or shown is None:
                time.sleep(0.003)
                if loaded is None and self.loaded_count():
                    loaded = time.perf_counter() - start
                if shown is None and self.rows() == expected_rows:
                    shown = time.perf_counter() - start
                if time.perf_counter() - start > TIMEOUT_SECONDS:
                    raise SystemExit(f"the start screen did not finish: {loaded=}, {shown=}")
        return Round(loaded, shown)


@contextmanager
def open_window(binary: Path, home: Path, screen: Screen) -> Iterator[Window]:
    """Opens a window on the first shader that fills the screen, with its cache and its data in `home`."""
    environment = os.environ | {
        "XDG_CACHE_HOME": str(home / "cache"),
        "XDG_DATA_HOME": str(home / "data"),
        "WINIT_X11_SCALE_FACTOR": "1",
        "RUST_LOG": "halfshade::thumbnails=debug",
    }
    command = [str(binary), str(home / "shaders/000.glsl"), "--size", f"{screen.width}x{screen.height}"]
    log = home / "log"
    with log.open("wb") as stderr, subprocess.Popen(command, env=environment, stderr=stderr) as process:
        try:
            focus = ["xdotool", "search", "--sync", "--name", " - halfshade", "windowfocus", "--sync"]
            fill = ["windowmove", "%1", "0", "0", "windowsize", "%1", str(screen.width), str(screen.height)]
            subprocess.run([*focus, "%1", *fill], check=True, timeout=TIMEOUT_SECONDS)
            window = Window(process, log, screen)
            window.wait_until_still()
            yield window
        finally:
            process.kill()


def fill_cache(window: Window) -> list[bytes]:
    """Has every thumbnail rendered, and returns the rows of the finished start screen."""
    start = time.perf_counter()
    subprocess.run(["xdotool", "key", "ctrl+o"], check=True)
    while not (count := window.loaded_count()):
        time.sleep(0.2)
    print(f"rendering {count} thumbnails, with the gallery and the tutorial: {time.perf_counter() - start:.1f} s")
    return window.wait_until_still()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("target/release/halfshade"))
    parser.add_argument("--shaders", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--size", default="1280x720")
    arguments = parser.parse_args()
    if not 1 <= arguments.shaders <= MAX_SHADERS or arguments.rounds < 1:
        parser.error(f"give 1 to {MAX_SHADERS} shaders, and at least one round")

    rounds = []
    with tempfile.TemporaryDirectory() as folder, start_screen(arguments.size) as screen:
        home = Path(folder)
        (home / "shaders").mkdir()
        for number in range(arguments.shaders):
            (home / f"shaders/{number:03}.glsl").write_text(SHADER.replace("NUMBER", str(number)))
        with open_window(arguments.bin, home, screen) as window:
            expected_rows = fill_cache(window)
        for _ in range(arguments.rounds):
            with open_window(arguments.bin, home, screen) as window:
                measured = window.measure(expected_rows)
            print(f"all loaded after {measured.loaded:.3f} s, visible ones shown after {measured.shown:.3f} s")
            rounds.append(measured)

    median = statistics.median(measured.total for measured in rounds)
    print(f"{arguments.shaders} cached thumbnails: {median:.3f} s, the median of {len(rounds)}")
    if median > GOAL_SECONDS:
        raise SystemExit(f"that is over the goal of {GOAL_SECONDS} s")


if __name__ == "__main__":
    main()
