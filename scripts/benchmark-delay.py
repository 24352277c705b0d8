#!/usr/bin/env python3
"""Measures the window's frame rate, and its latency from an input to the screen, on Linux.

    scripts/benchmark-delay.py [--rounds 300] HALFSHADE...

The input is an OSC message, and the screen is the memory of an Xvfb. A frame takes the software driver a few
milliseconds, and the frame rate is not capped.
"""

import argparse
import random
import signal
import socket
import statistics
import struct
import subprocess
import tempfile
import time
from pathlib import Path

from virtual_screen import Screen, start_screen

SHADER = """
const float LEVEL = 1.; // [0, 255]
void mainImage(out vec4 O, vec2 P) {
    float idle = P.x + iTime;
    for (int i = 0; i < 40; i++) idle = sin(idle) + P.y;
    O = vec4(LEVEL, iFrame & 255, (iFrame >> 8) + int(idle > 1e9), 255) / 255.;
}
"""
SIZE = "160x90"


def read_level_and_frame(screen: Screen) -> tuple[int, int]:
    """Returns the LEVEL parameter and the frame number, which the shader encodes in the colour of every pixel."""
    red, green, blue = screen.pixel(screen.width - 1, screen.height - 1)
    return red, blue << 8 | green


def measure(binary: str, folder: Path, screen: Screen, rounds: int) -> str:
    """Opens a window, sets LEVEL over OSC `rounds` times, and times how long each value takes to reach the screen.

    Returns a line with the frame rate, the median latency and the window's own overlap timing.
    """
    with socket.socket(type=socket.SOCK_DGRAM) as free:
        free.bind(("127.0.0.1", 0))
        address = free.getsockname()
    options = ["--show", "--sharp", "--timings", "--size", SIZE, "--fps", "1000", "--osc", str(address[1])]
    command = [binary, str(folder / "a.glsl"), *options]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as viewer,
        socket.socket(type=socket.SOCK_DGRAM) as sender,
    ):
        time.sleep(4)
        delays = []
        start = time.perf_counter()
        _, first_frame = read_level_and_frame(screen)
        for iteration in range(rounds):
            time.sleep(random.uniform(0.01, 0.03))
            level = 2 + iteration % 200
            sent = time.perf_counter()
            sender.sendto(b"/set/LEVEL\0\0,f\0\0" + struct.pack(">f", level), address)
            while read_level_and_frame(screen)[0] != level and time.perf_counter() < sent + 1:
                time.sleep(0.0002)
            delays.append(1000 * (time.perf_counter() - sent))
        rate = (read_level_and_frame(screen)[1] - first_frame) / (time.perf_counter() - start)
        viewer.send_signal(signal.SIGINT)
        overlap = [line for line in viewer.communicate()[1].splitlines() if line.startswith("overlap")]
    return "; ".join([f"{rate:.0f} frames a second", f"a median delay of {statistics.median(delays):.1f} ms", *overlap])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("binaries", nargs="+", metavar="HALFSHADE")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, start_screen(SIZE) as screen:
        Path(folder, "a.glsl").write_text(SHADER)
        for binary in options.binaries:
            print(f"{binary}: {measure(binary, Path(folder), screen, options.rounds)}", flush=True)


if __name__ == "__main__":
    main()
