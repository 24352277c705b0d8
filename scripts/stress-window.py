#!/usr/bin/env python3
"""Resizes, saves, takes screenshots and records at random in a real window on Linux, and checks that nothing is lost.

    xvfb-run -a scripts/stress-window.py [--bin HALFSHADE] [--minutes 10] [--seed 1]

It starts a window manager, so give it a display of its own. Needs openbox, xdotool and ffmpeg.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

SHADER = """#define GAIN 0.5 // [0, 1]
vec2 mainSound(float time) {{ return vec2(0.2 * sin({pitch}. * time)); }}
void mainImage(out vec4 O, vec2 P) {{ O = vec4(P / iResolution.xy, fract(iTime + {pitch}. / 7.) * GAIN, 1); }}
"""
TIMEOUT_SECONDS = 60
MIN_RECORDING_SECONDS = 2


def output(*command: str | Path) -> str:
    """Runs a command, and returns its standard output."""
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def wait_until(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            sys.exit(f"timed out waiting for {what}")
        time.sleep(0.05)


class SimulatedUser:
    """Operates the window at random, and counts the actions that it has requested."""

    def __init__(self, shader: Path, rng: random.Random) -> None:
        self.shader = shader
        self.rng = rng
        self.window = output("xdotool", "search", "--sync", "--name", " - halfshade")
        self.counts: Counter[str] = Counter()
        self.recording_since: float | None = None

    def title(self) -> str:
        return output("xdotool", "getwindowname", self.window)

    def is_drawing(self) -> bool:
        """Returns whether the window's title shows a frame rate above zero and no error."""
        return not any(state in self.title() for state in (" 0 fps", "… fps", " - error"))

    def resize(self) -> None:
        for _ in range(self.rng.randint(1, 8)):
            sides = (str(self.rng.randint(120, 480)), str(self.rng.randint(90, 360)))
            output("xdotool", "windowsize", self.window, *sides)
            self.counts["resizes"] += 1

    def save(self) -> None:
        self.shader.write_text(SHADER.format(pitch=self.rng.randint(500, 5000)))
        self.counts["saves"] += 1

    def screenshot(self) -> None:
        output("xdotool", "key", self.rng.choice(["F12", "F12", "ctrl+s", "ctrl+shift+s"]))
        self.counts["screenshots"] += 1

    def toggle_studio(self) -> None:
        output("xdotool", "key", "F2")

    def toggle_recording(self) -> None:
        """Starts a recording, or stops the current one if it is long enough."""
        if self.recording_since is None:
            output("xdotool", "key", "F9")
            self.recording_since = time.monotonic()
            self.counts["recordings"] += 1
        elif time.monotonic() - self.recording_since > MIN_RECORDING_SECONDS:
            output("xdotool", "key", "F9")
            self.recording_since = None

    def act(self) -> None:
        """Performs one random action, most often a resize, and then waits a moment."""
        actions = [self.resize, self.save, self.screenshot, self.toggle_recording, self.toggle_studio]
        self.rng.choices(actions, weights=[10, 3, 3, 1, 0.3])[0]()
        time.sleep(self.rng.uniform(0, 0.15))


def check_capture(capture: Path) -> list[str]:
    """Decodes a whole screenshot or recording, and returns its problems: decoding errors, or an MP4 without audio."""
    decoded = subprocess.run(
        ["ffmpeg", "-v", "error", "-i", capture, "-f", "null", "-"], check=False, capture_output=True, text=True
    )
    if decoded.returncode or decoded.stderr:
        return [f"{capture.name}: {decoded.stderr.strip()}"]
    kinds = output("ffprobe", "-v", "error", "-show_entries", "stream=codec_type", "-of", "csv=p=0", capture)
    return [f"{capture.name} has no audio"] if capture.suffix == ".mp4" and "audio" not in kinds else []


def stress(binary: str, folder: Path, minutes: float, seed: int) -> list[str]:
    """Operates a window at random for `minutes`, quits it, and returns the problems found.

    A problem is an error in the log, a failing exit status, or a screenshot or recording that is missing or damaged.
    """
    shader = folder / "stress.glsl"
    shots = folder / "shots"
    log = folder / "log"
    shader.write_text(SHADER.format(pitch=440))
    with log.open("w") as stderr:
        viewer = subprocess.Popen([binary, shader, "--shots", shots], stdout=subprocess.DEVNULL, stderr=stderr)
    try:
        user = SimulatedUser(shader, random.Random(seed))
        wait_until("the first frames", user.is_drawing)
        end = time.monotonic() + 60 * minutes
        while time.monotonic() < end:
            user.act()
        wait_until("frames after the stress", user.is_drawing)
        output("xdotool", "key", "ctrl+q")
        wait_until("the window to quit", lambda: viewer.poll() is not None)
    finally:
        viewer.kill()

    print(", ".join(f"{count} {what}" for what, count in sorted(user.counts.items())))
    captures = sorted(shots.iterdir())
    found = Counter(capture.suffix for capture in captures)
    wanted = Counter({".png": user.counts["screenshots"], ".mp4": user.counts["recordings"]})
    problems = [line for line in log.read_text().splitlines() if line.startswith("error:")]
    if found != wanted:
        problems.append(f"asked for {dict(wanted)}, and found {dict(found)}")
    if viewer.returncode:
        problems.append(f"the status is {viewer.returncode}")
    return problems + [problem for capture in captures for problem in check_capture(capture)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        ready = Path(folder, "ready")
        manager = subprocess.Popen(["openbox", "--sm-disable", "--startup", f"touch {ready}"])
        try:
            wait_until("the window manager", ready.exists)
            problems = stress(options.bin, Path(folder), options.minutes, options.seed)
        finally:
            manager.terminate()
    if problems:
        sys.exit("\n".join(problems))
    print("nothing was lost")


if __name__ == "__main__":
    main()
