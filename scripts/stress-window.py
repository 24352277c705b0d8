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
PATIENCE_SECONDS = 60
SHORTEST_FILM_SECONDS = 2


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def wait_until(what: str, holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            sys.exit(f"waited in vain for {what}")
        time.sleep(0.05)


class Person:
    """Uses the window, and counts what it has asked for."""

    def __init__(self, shader: Path, dice: random.Random) -> None:
        self.shader, self.dice = shader, dice
        self.window = output("xdotool", "search", "--sync", "--name", " - halfshade")
        self.counts: Counter[str] = Counter()
        self.recording_since: float | None = None

    def title(self) -> str:
        return output("xdotool", "getwindowname", self.window)

    def is_drawing(self) -> bool:
        return not any(state in self.title() for state in (" 0 fps", "… fps", " - error"))

    def resize(self) -> None:
        for _ in range(self.dice.randint(1, 8)):
            sides = (str(self.dice.randint(120, 480)), str(self.dice.randint(90, 360)))
            output("xdotool", "windowsize", self.window, *sides)
            self.counts["resizes"] += 1

    def save(self) -> None:
        self.shader.write_text(SHADER.format(pitch=self.dice.randint(500, 5000)))
        self.counts["saves"] += 1

    def screenshot(self) -> None:
        output("xdotool", "key", self.dice.choice(["F12", "F12", "ctrl+s", "ctrl+shift+s"]))
        self.counts["screenshots"] += 1

    def toggle_studio(self) -> None:
        output("xdotool", "key", "F2")

    def toggle_recording(self) -> None:
        if self.recording_since is None:
            output("xdotool", "key", "F9")
            self.recording_since = time.monotonic()
            self.counts["recordings"] += 1
        elif time.monotonic() - self.recording_since > SHORTEST_FILM_SECONDS:
            output("xdotool", "key", "F9")
            self.recording_since = None

    def act(self) -> None:
        actions = [self.resize, self.save, self.screenshot, self.toggle_recording, self.toggle_studio]
        self.dice.choices(actions, weights=[10, 3, 3, 1, 0.3])[0]()
        time.sleep(self.dice.uniform(0, 0.15))


def faults_of(capture: Path) -> list[str]:
    """Decodes all of it."""
    decoded = subprocess.run(
        ["ffmpeg", "-v", "error", "-i", capture, "-f", "null", "-"], check=False, capture_output=True, text=True
    )
    if decoded.returncode or decoded.stderr:
        return [f"{capture.name}: {decoded.stderr.strip()}"]
    kinds = output("ffprobe", "-v", "error", "-show_entries", "stream=codec_type", "-of", "csv=p=0", capture)
    return [f"{capture.name} has no sound"] if capture.suffix == ".mp4" and "audio" not in kinds else []


def stress(binary: str, folder: Path, minutes: float, seed: int) -> list[str]:
    shader, shots, log = folder / "stress.glsl", folder / "shots", folder / "log"
    shader.write_text(SHADER.format(pitch=440))
    with log.open("w") as stderr:
        viewer = subprocess.Popen([binary, shader, "--shots", shots], stdout=subprocess.DEVNULL, stderr=stderr)
    try:
        person = Person(shader, random.Random(seed))
        wait_until("the first frames", person.is_drawing)
        end = time.monotonic() + 60 * minutes
        while time.monotonic() < end:
            person.act()
        wait_until("frames after the stress", person.is_drawing)
        output("xdotool", "key", "ctrl+q")
        wait_until("the window to quit", lambda: viewer.poll() is not None)
    finally:
        viewer.kill()

    print(", ".join(f"{count} {what}" for what, count in sorted(person.counts.items())))
    captures = sorted(shots.iterdir())
    found = Counter(capture.suffix for capture in captures)
    wanted = Counter({".png": person.counts["screenshots"], ".mp4": person.counts["recordings"]})
    faults = [line for line in log.read_text().splitlines() if line.startswith("error:")]
    if found != wanted:
        faults.append(f"asked for {dict(wanted)}, and found {dict(found)}")
    if viewer.returncode:
        faults.append(f"the status is {viewer.returncode}")
    return faults + [fault for capture in captures for fault in faults_of(capture)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        ready = Path(folder, "ready")
        manager = subprocess.Popen(["openbox", "--sm-disable", "--startup", f"touch {ready}"])
        try:
            wait_until("the window manager", ready.exists)
            faults = stress(given.bin, Path(folder), given.minutes, given.seed)
        finally:
            manager.terminate()
    if faults:
        sys.exit("\n".join(faults))
    print("nothing was lost")


if __name__ == "__main__":
    main()
