#!/usr/bin/env python3
"""Cross-builds halfshade for Windows, and tests it under Wine: cases, gallery, commands, and the window.

    scripts/windows/test.py [--bin HALFSHADE] [TEST...]

The gallery's images are compared with those of HALFSHADE, a build for Linux. Drawing goes through Vulkan.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import rig

CASE_OPTIONS = "--size 128x72 --fps 2 --time 2.5 --date 2025-06-15T12:30:00"
GALLERY_OPTIONS = "--size 96x54 --fps 2 --time 1.5"
GREEN, BLUE = bytes([0, 255, 0]), bytes([0, 0, 255])
MOVING = "void mainImage(out vec4 O, vec2 P) { O = vec4(fract(iTime / 4.), 1, 0, 1); }"
DEADLINE_SECONDS = 60


def run(arguments: str, status: int = 0) -> subprocess.CompletedProcess[bytes]:
    """Runs halfshade.exe with space-separated arguments, and asserts its exit status."""
    ended = rig.run(rig.command("halfshade", *arguments.split()), 300)
    assert ended.returncode == status, f"{arguments}: {ended.stderr.decode()}"
    return ended


def output_of(command: str) -> bytes:
    return subprocess.run(command.split(), capture_output=True, check=True).stdout


def pixels(file: str) -> bytes:
    """Returns the pixels of an image file as 8-bit RGB."""
    return output_of(f"ffmpeg -i {file} -f rawvideo -pix_fmt rgb24 -")


def streams(video: str) -> list[dict[str, str]]:
    """Returns ffprobe's description of each stream in a video file, with its frames counted."""
    report = json.loads(output_of(f"ffprobe -of json -count_frames -show_streams {video}"))
    found: list[dict[str, str]] = report["streams"]
    return found


def solid_color_shader(color: bytes) -> str:
    return f"void mainImage(out vec4 O, vec2 P) {{ O = vec4({color[0]}, {color[1]}, {color[2]}, 255) / 255.; }}"


def wait(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.1)


def on_screen(x: int, y: int) -> bytes:
    """Returns the RGB colour of one pixel of the X display."""
    return output_of(
        f"ffmpeg -f x11grab -draw_mouse 0 -s 1x1 -i {os.environ['DISPLAY']}+{x},{y} -frames:v 1 "
        "-f rawvideo -pix_fmt rgb24 -"
    )


def differs_from(color: bytes, x: int, y: int) -> bool:
    return on_screen(x, y) != color


@contextmanager
def running(command: list[str]) -> Iterator[subprocess.Popen[bytes]]:
    """Starts a command, and afterwards kills it and any halfshade.exe in this Wine server."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            subprocess.run(["wine", "taskkill", "/f", "/im", "halfshade.exe"], capture_output=True, check=False)
            process.kill()


def check_each(names: list[str], test: Callable[[str], None]) -> str:
    """Runs `test` on every name, and returns a count such as "9 of 9". Fails at the end if any of them failed."""
    failures = []
    for name in names:
        try:
            test(name)
        except AssertionError as failure:
            failures.append(f"{name}: {failure}")
    figure = f"{len(names) - len(failures)} of {len(names)}"
    assert not failures, "\n".join([figure, *failures])
    return figure


def cases(_: str) -> str:
    """Tests that every shader in tests/cases renders pure green."""
    def is_green(case: str) -> None:
        Path(case).write_bytes((rig.ROOT / "tests" / "cases" / case).read_bytes())
        run(f"render {case} {CASE_OPTIONS} -o case.png")
        assert pixels("case.png") == GREEN * (128 * 72), "it is not green"

    return check_each(sorted(os.listdir(rig.ROOT / "tests" / "cases")), is_green)


def gallery(native: str) -> str:
    """Tests that every gallery scene renders nearly the same image as with `native`, the Linux build."""
    def matches(scene: str) -> None:
        run(f"render {scene} {GALLERY_OPTIONS} -o windows.png")
        output_of(f"{native} render {scene} {GALLERY_OPTIONS} -o linux.png")
        differences = [abs(a - b) for a, b in zip(pixels("windows.png"), pixels("linux.png"), strict=True)]
        share = sum(difference > 8 for difference in differences) / len(differences)
        assert share < 0.02, f"{share:.1%} of its values differ"

    return check_each(rig.gallery(), matches)


def commands(_: str) -> None:
    """Runs each of the main commands once, with a non-ASCII file name, and tests two error messages."""
    assert b"works" in run("doctor").stdout
    run("new säge.glsl")
    run("check säge.glsl --target all")
    run("render säge.glsl --size 32x18 --frames 0..3 -o frames/%02d.jpg")
    assert len(os.listdir("frames")) == 3
    run("render gallery:music --size 32x18 --frames 0..6 -o a.mp4")
    assert [stream["codec_name"] for stream in streams("a.mp4")] == ["h264", "aac"]
    run("render gallery:halftone --input a.mp4 -o b.webm")
    assert streams("b.webm")[0]["nb_read_frames"] == "6"
    run("bundle säge.glsl -o page.html")
    run("bundle säge.glsl -o site.json")
    run("import site.json -o imported")
    run("bench imported/image.glsl --size 32x18")
    run("profile säge.glsl --size 32x18")
    Path("broken.glsl").write_text("void mainImage(out vec4 O, vec2 P) {\r\n  O = nothing;\r\n}\r\n")
    assert b"broken.glsl:2" in run("check broken.glsl", status=1).stderr
    Path("endless.glsl").write_text(
        "void mainImage(out vec4 O, vec2 P) { while (P.x > -1.) P.x = abs(P.x); O = P.xyxy; }"
    )
    assert b"did not end" in run("render endless.glsl --size 8x8 -o a.png", status=1).stderr


def held_file(_: str) -> None:
    """Tests that an output file that another program has open is left alone, and the result gets another name."""
    Path("a.glsl").write_text(solid_color_shader(GREEN))
    Path("a.png").write_text("old")
    with running(rig.command("hold", "a.png")) as player:
        assert player.stdout and player.stdout.readline()
        assert b"another program has it open" in run("render a.glsl --size 4x4 -o a.png", status=1).stderr
    assert Path("a.png").read_text() == "old" and pixels("a-kept.png") == GREEN * 16


def reload(_: str) -> None:
    """Tests that the window shows the new version of a shader after a save."""
    Path("a.glsl").write_text(solid_color_shader(GREEN))
    with running(rig.command("halfshade", "a.glsl", "--size", "320x240")):
        wait("green", lambda: on_screen(160, 140) == GREEN)
        Path("a.glsl").write_text(solid_color_shader(BLUE))
        wait("blue", lambda: on_screen(160, 140) == BLUE)


def drag(_: str) -> None:
    """Tests that the window keeps rendering while it is dragged.

    On a virtual desktop, Wine moves a window in a modal loop that blocks the event loop, as Windows does.
    """
    Path("a.glsl").write_text(MOVING)
    viewer = [rig.windows_path(rig.RIG / "bin" / "halfshade.exe"), "a.glsl", "--size", "320x240", "--fps", "10"]
    with running(["wine", "explorer", "/desktop=drag,800x600", *viewer]):
        wait("the image", lambda: on_screen(160, 140)[1:] == GREEN[1:])
        assert on_screen(160, 300) != on_screen(160, 140)
        output_of("xdotool mousemove 150 12 mousedown 1 sleep 0.3 mousemove 170 60 sleep 0.3 mousemove 170 112")
        try:
            wait("the window to move", lambda: on_screen(160, 300)[1:] == GREEN[1:])
            for _change in range(8):
                wait("the image to go on", partial(differs_from, on_screen(160, 300), 160, 300))
        finally:
            output_of("xdotool mouseup 1")


def interrupted_recording(_: str) -> None:
    """Tests that Ctrl+C in the console finishes a recording properly."""
    Path("a.glsl").write_text(MOVING)
    with running(rig.command("console", "halfshade.exe a.glsl --size 320x240 --fps 10 --shots shots")) as console:
        wait("the image", lambda: on_screen(160, 140)[1:] == GREEN[1:])
        output_of("xdotool mousemove 160 140 click 1 sleep 0.5 key F9")
        wait("part of the recording", lambda: any(video.stat().st_size > 2000 for video in Path().glob("shots/*.mp4")))
        Path("interrupt").touch()
        assert console.wait(DEADLINE_SECONDS) == 0
    [video] = os.listdir("shots")
    [stream] = streams(f"shots/{video}")
    # Only a video that was finished has a count of its frames.
    assert stream["nb_frames"] == stream["nb_read_frames"]


def adapter_gives_way(_: str) -> None:
    """Tests that halfshade falls back to Vulkan when the DirectX 12 adapter, which it tries first, does not work.

    Under Wine, no shader builds with Wine's compiler, and no texture binds with Microsoft's.
    """
    Path("a.glsl").write_text(solid_color_shader(GREEN))
    for compiler in ("b", "n"):
        both = {**os.environ, "WINEDLLOVERRIDES": f"d3dcompiler_47={compiler}", "WGPU_BACKEND": "dx12,vulkan"}
        command = rig.command("halfshade", "render", "a.glsl", "--size", "4x4", "-o", "a.png")
        assert b"cannot draw through Dx12" in subprocess.run(command, env=both, capture_output=True, check=True).stderr
        assert pixels("a.png") == GREEN * 16


def dx12(_: str) -> None:
    """Tests as much of DirectX 12 as Wine can run: a shader without textures or loops compiles and renders."""
    Path("a.glsl").write_text(solid_color_shader(GREEN))
    alone = {**os.environ, "WINEDLLOVERRIDES": "d3dcompiler_47=n", "WGPU_BACKEND": "dx12"}
    command = rig.command("halfshade", "render", "a.glsl", "--size", "128x72", "-o", "a.png")
    subprocess.run(command, env=alone, capture_output=True, check=True)
    assert pixels("a.png") == GREEN * (128 * 72)


TESTS: list[Callable[[str], str | None]] = [
    cases,
    gallery,
    commands,
    held_file,
    reload,
    drag,
    interrupted_recording,
    adapter_gives_way,
    dx12,
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("target/release/halfshade"))
    parser.add_argument("tests", nargs="*", metavar="TEST", help=", ".join(test.__name__ for test in TESTS))
    options = parser.parse_args()
    native = str(options.bin.resolve())
    has_failed = False
    with rig.wine("--build"):
        os.environ["WGPU_BACKEND"] = "vulkan"
        for test in [test for test in TESTS if test.__name__ in options.tests or not options.tests]:
            with tempfile.TemporaryDirectory() as folder:
                os.chdir(folder)
                try:
                    print(f"{test.__name__}: {test(native) or 'ok'}", flush=True)
                except (AssertionError, ValueError, OSError, subprocess.SubprocessError):
                    print(f"{test.__name__}: FAILED\n{traceback.format_exc()}", flush=True)
                    has_failed = True
                os.chdir(rig.ROOT)
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
