#!/usr/bin/env python3
"""Plays a playlist with fades in a real window on Linux, and reports its memory and every black frame.

    scripts/soak-playlist.py [--bin HALFSHADE] [--minutes 60] [--every 6] SHADER... [-- OPTION...]

It starts an Xvfb of its own, and samples that screen's memory about ten times a frame. Needs xdotool and xprop.
A shader that renders black by design is reported too, so do not include one.
"""

import argparse
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from virtual_screen import Screen, start_screen

SIZE = "160x90"
FPS = 10
SAMPLES_PER_SECOND = 100


class Title:
    """Follows which entry of the playlist the window's title names."""

    def __init__(self, lines: subprocess.Popen[str]) -> None:
        self.name = ""
        self.position = 0
        self.since = time.monotonic()
        threading.Thread(target=self.follow, args=[lines], daemon=True).start()

    def follow(self, lines: subprocess.Popen[str]) -> None:
        """Reads title changes from `xprop -spy`, and records the name, position and start time of each new entry."""
        for line in lines.stdout or []:
            found = re.search(r'"(.*) \((\d+)/\d+\)', line)
            if found and int(found[2]) != self.position:
                self.name = found[1]
                self.position = int(found[2])
                self.since = time.monotonic()


def usage(process: int) -> str:
    """Describes the resident memory, threads and open files of the process with this id."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process}/status").read_text().splitlines())
    files = len(os.listdir(f"/proc/{process}/fd"))
    return f"{int(status['VmRSS'].split()[0]) / 1024:.0f} MiB, {int(status['Threads'])} threads, {files} files"


def watch(viewer: subprocess.Popen[str], screen: Screen, title: Title, minutes: float) -> int:
    """Samples the screen for `minutes` after its first image, and returns how many samples were black.

    Also prints the process's resource usage whenever the playlist moves to another shader.
    """
    while screen.is_black() and viewer.poll() is None:
        time.sleep(0.1)
    start = time.monotonic()
    position = 0
    # The first shader is not a change.
    changes = -1
    samples = 0
    black = 0
    while (now := time.monotonic()) < start + 60 * minutes:
        if viewer.poll() is not None:
            sys.exit(f"halfshade ended with status {viewer.returncode}")
        if title.position != position:
            position = title.position
            changes += 1
            print(f"{(now - start) / 60:5.1f} min, entry {position}: {usage(viewer.pid)}", flush=True)
        samples += 1
        if screen.is_black():
            black += 1
            print(f"black {now - title.since:.2f} s into {title.name}", flush=True)
        time.sleep(1 / SAMPLES_PER_SECOND)
    print(f"{changes} changes of shader in {minutes:g} minutes; {black} of {samples} samples found the screen black")
    return black


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--every", default="6")
    parser.add_argument("arguments", nargs="+", metavar="SHADER")
    options = parser.parse_args()
    with ExitStack() as stack:

        def start(*command: str) -> subprocess.Popen[str]:
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            stack.callback(process.terminate)
            return process

        screen = stack.enter_context(start_screen(SIZE))
        show = ["--show", "--mute", "--size", SIZE, "--fps", str(FPS), "--every", options.every]
        viewer = start(options.bin, *show, *options.arguments)
        search = ["xdotool", "search", "--sync", "--name", " - halfshade"]
        window = subprocess.run(search, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout.strip()
        title = Title(start("xprop", "-spy", "-id", window, "_NET_WM_NAME"))
        black = watch(viewer, screen, title, options.minutes)
    sys.exit(black > 0)


if __name__ == "__main__":
    main()
