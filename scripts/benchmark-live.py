#!/usr/bin/env python3
"""Measures what a person at the window notices, on Linux: the launch, the frame rate and the delay after a save.

    scripts/benchmark-live.py [--bin HALFSHADE] [--size 1920x1080] [--screen XWD_FILE] [SHADER...]

The scene is the gallery's showcase, and all three are measured by reading the memory of an Xvfb. For each SHADER, the
script then compares the GPU time of the window's frames with `halfshade bench`. It starts its own Xvfb, unless --screen
gives the file in the -fbdir of the Xvfb that DISPLAY names.
"""

import argparse
import ctypes
import json
import random
import re
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from virtual_screen import BLACK, Color, Screen, start_screen

SHOWCASE = Path(__file__).parent.parent / "shaders" / "gallery" / "showcase.glsl"
LAUNCHES = 5
SAVES = 15
RATE_SECONDS = 5
# The window plays from one second before this time to one second after it, and `bench` draws this time.
BENCH_TIME = 3.5
POLL_SECONDS = 0.0005
TIMEOUT_SECONDS = 30

# Each version has another name in it, so that a save is a change of code and not only of a number.
MARKED_SCENE = """#define mainImage sceneImage
{scene}
#undef mainImage
void mainImage(out vec4 color, vec2 pixel) {{
    sceneImage(color, pixel);
    vec4 marker{version} = vec4({version}, 0, 255, 255) / 255.;
    if (distance(pixel, iResolution.xy / vec2(2, 4)) < {radius}) color = marker{version};
}}
"""


class QueueCreateInfo(ctypes.Structure):
    """VkDeviceQueueCreateInfo"""

    _fields_ = (
        ("type", ctypes.c_int),
        ("next", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("family", ctypes.c_uint32),
        ("count", ctypes.c_uint32),
        ("priorities", ctypes.POINTER(ctypes.c_float)),
    )


class DeviceCreateInfo(ctypes.Structure):
    """VkDeviceCreateInfo, without layers, extensions or features."""

    _fields_ = (
        ("type", ctypes.c_int),
        ("next", ctypes.c_void_p),
        ("flags", ctypes.c_uint32),
        ("queue_count", ctypes.c_uint32),
        ("queues", ctypes.POINTER(QueueCreateInfo)),
        ("unused", ctypes.c_void_p * 5),
    )


def time_driver_start() -> float:
    """Returns the seconds that it takes to load Vulkan and to open its first device. Call it in a new process."""
    start = time.perf_counter()
    vulkan = ctypes.CDLL("libvulkan.so.1")
    # A VkInstanceCreateInfo that has nothing but its structure type.
    instance_info = (ctypes.c_uint64 * 8)(1)
    instance = ctypes.c_void_p()
    if vulkan.vkCreateInstance(instance_info, None, ctypes.byref(instance)) != 0:
        raise SystemExit("Vulkan has no driver")
    adapter = ctypes.c_void_p()
    vulkan.vkEnumeratePhysicalDevices(instance, ctypes.byref(ctypes.c_uint32(1)), ctypes.byref(adapter))
    queue_info = QueueCreateInfo(type=2, count=1, priorities=ctypes.pointer(ctypes.c_float(1)))
    device_info = DeviceCreateInfo(type=3, queue_count=1, queues=ctypes.pointer(queue_info))
    if vulkan.vkCreateDevice(adapter, ctypes.byref(device_info), None, ctypes.byref(ctypes.c_void_p())) != 0:
        raise SystemExit("Vulkan's first device does not open")
    return time.perf_counter() - start


def wait_until(condition: Callable[[], bool], what: str) -> float:
    """Polls `condition`, and returns the time at which it was first true. Exits after a timeout, naming `what`."""
    deadline = time.perf_counter() + TIMEOUT_SECONDS
    while not condition():
        if time.perf_counter() > deadline:
            raise SystemExit(f"timed out waiting for {what}")
        time.sleep(POLL_SECONDS)
    return time.perf_counter()


def read_timing(viewer: subprocess.Popen[str], label: str) -> list[float]:
    """Returns the milliseconds in the next line of `--timings` that has this label."""
    for line in viewer.stderr or []:
        if line.startswith(f"{label}:"):
            return [float(number) for number in re.findall(r"([\d.]+) ms", line)]
    raise SystemExit(f"the window has closed without a line for {label}")


@dataclass
class Benchmark:
    binary: str
    size: str
    screen: Screen

    def sample(self) -> Color:
        """Returns a pixel that neither the overlay nor the pointer covers."""
        return self.screen.pixel(self.screen.width // 2, self.screen.height * 3 // 4)

    @contextmanager
    def window(self, *arguments: str) -> Iterator[subprocess.Popen[str]]:
        """Opens a halfshade window with these arguments. Afterwards, closes it and waits until the screen is black."""
        command = [self.binary, *arguments, "--size", self.size, "--mute"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as viewer:
            try:
                yield viewer
            finally:
                viewer.send_signal(signal.SIGINT)
        wait_until(lambda: self.sample() == BLACK, "the window to close")

    def launch(self) -> None:
        """Prints the time from starting halfshade to its first image, and the time that Vulkan alone takes to start."""
        launches = []
        driver_starts = []
        for _ in range(LAUNCHES):
            with ProcessPoolExecutor(1) as new_process:
                driver_starts.append(new_process.submit(time_driver_start).result())
            start = time.perf_counter()
            with self.window("gallery:showcase"):
                launches.append(wait_until(lambda: self.sample() != BLACK, "the first picture") - start)
                # Gives the window time to find and store the GPU's faster path, as it would in any real use.
                time.sleep(1)
        print(f"driver's own start: {statistics.median(driver_starts):.3f} s, the median of {LAUNCHES}")
        later = statistics.median(launches[1:])
        print(f"launch to picture: {launches[0]:.3f} s at first, and then a median of {later:.3f} s")

    def frame_rate(self) -> None:
        """Prints the showcase's frame rate and longest gap between frames, by watching one row of the screen change."""
        with self.window("gallery:showcase"):
            wait_until(lambda: self.sample() != BLACK, "the first picture")
            time.sleep(2)
            changes = []
            last_row = b""
            end = time.perf_counter() + RATE_SECONDS
            while (now := time.perf_counter()) < end:
                row = self.screen.row(self.screen.height // 2)
                if row != last_row:
                    changes.append(now)
                    # The server may have been writing that row, so it is read again.
                    time.sleep(POLL_SECONDS)
                    last_row = self.screen.row(self.screen.height // 2)
                time.sleep(POLL_SECONDS)
            search = ["xdotool", "search", "--name", " - halfshade", "getwindowname"]
            title = subprocess.run(search, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()
        gaps = [later - earlier for earlier, later in pairwise(changes[1:])]
        rate = 1 / statistics.mean(gaps)
        print(f"frame rate on the screen: {rate:.1f}, with a longest gap of {1000 * max(gaps):.1f} ms")
        print(f"title: {title}")

    def save_to_picture(self) -> None:
        """Prints the latency from saving a shader to seeing it on the screen, and the driver's share of that time.

        Each saved version draws a marker in a new colour, which shows when it has reached the screen.
        """
        scene = SHOWCASE.read_text()
        delays = []
        compiles = []
        with tempfile.TemporaryDirectory() as folder:
            shader = Path(folder, "showcase.glsl")

            def save_and_wait(version: int) -> float:
                # The random radius keeps the driver from finding the shader in its cache.
                text = MARKED_SCENE.format(scene=scene, version=version, radius=random.uniform(20, 30))
                start = time.perf_counter()
                shader.write_text(text)
                return wait_until(lambda: self.sample() == (version, 0, 255), "the saved version") - start

            shader.write_text(scene)
            with self.window(str(shader), "--timings") as viewer:
                wait_until(lambda: self.sample() != BLACK, "the first picture")
                for version in range(1, SAVES + 1):
                    time.sleep(random.uniform(0.4, 0.6))
                    delays.append(1000 * save_and_wait(version))
                    compiles.append(read_timing(viewer, "reload")[1])
        beyond = [delay - compile_time for delay, compile_time in zip(delays, compiles)]
        print(f"save to picture: {statistics.median(delays):.1f} ms, the median of {SAVES}")
        print(f"  in the driver's compile: {statistics.median(compiles):.1f} ms")
        print(f"  beyond it: {statistics.median(beyond):.1f} ms, and at most {max(beyond):.1f}")

    def gpu_time(self, shader: str) -> None:
        """Prints the GPU time of a frame in the window, compared with what `halfshade bench` measures."""
        command = [self.binary, "bench", shader, "--json", "--size", self.size, "--time", str(BENCH_TIME)]
        bench = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, timeout=TIMEOUT_SECONDS).stdout)
        with self.window(shader, "--timings", "--sharp", "--time", str(BENCH_TIME - 1)) as viewer:
            read_timing(viewer, "launch")
            time.sleep(2)
            viewer.send_signal(signal.SIGINT)
            passes, copy = read_timing(viewer, "frame")
        excess = (passes + copy) / bench["frame_ms"] - 1
        window = f"{passes:.3f} ms and {copy:.3f} to copy"
        print(f"{Path(shader).stem}: bench {bench['frame_ms']:.3f} ms; window {window}: {excess:+.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shaders", nargs="*", metavar="SHADER")
    parser.add_argument("--bin", default="target/release/halfshade")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--screen", type=Path, metavar="XWD_FILE")
    options = parser.parse_args()
    with nullcontext(Screen(options.screen)) if options.screen else start_screen(options.size) as screen:
        benchmark = Benchmark(options.bin, options.size, screen)
        benchmark.launch()
        benchmark.frame_rate()
        benchmark.save_to_picture()
        for shader in options.shaders:
            benchmark.gpu_time(shader)


if __name__ == "__main__":
    main()
