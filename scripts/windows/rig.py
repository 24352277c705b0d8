"""Runs Windows programs under Wine, in the environment that setup.sh creates."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RIG = ROOT / "target" / "wine"


def windows_path(path: Path) -> str:
    """Returns the path by which a program under Wine reaches a Linux file."""
    return "Z:" + str(path.resolve()).replace("/", "\\")


def gallery() -> list[str]:
    """Returns the name of every gallery scene, in both languages."""
    names = (ROOT / "shaders" / "gallery" / "order.txt").read_text().split()
    return [f"gallery:{name}.{language}" for name in names for language in ("glsl", "wgsl")]


def command(program: str, *arguments: str) -> list[str]:
    """Returns the command line that runs one of the programs that setup.sh has built."""
    return ["wine", str(RIG / "bin" / f"{program}.exe"), *arguments]


def run(program: list[str], seconds: float) -> subprocess.CompletedProcess[bytes]:
    """Runs a command, and tries up to three times if Wine fails to start.

    That failure has exit status 1 and no output, whereas our own programs always print why they fail.
    """
    for _ in range(3):
        ended = subprocess.run(program, capture_output=True, timeout=seconds, check=False)
        if ended.returncode != 1 or ended.stdout or ended.stderr:
            break
    return ended


@contextmanager
def wine(*setup_options: str) -> Iterator[None]:
    """Runs setup.sh, and then keeps one Wine server running on a new Xvfb, since Wine takes seconds to start."""
    subprocess.run([Path(__file__).with_name("setup.sh"), *setup_options], check=True)
    screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24"]
    with subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        os.environ.pop("WAYLAND_DISPLAY", None)
        os.environ.update(
            DISPLAY=f":{server.stdout.readline().strip()}",
            WINEPREFIX=str(RIG / "prefix"),
            WINEPATH=windows_path(RIG / "bin"),
            WINEDEBUG="-all",
            WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=",
            NODEVICE_SELECT="1",
        )
        try:
            (RIG / "prefix").mkdir(exist_ok=True)
            subprocess.run(["wineserver", "--persistent"], check=True)
            subprocess.run(["wine", "wineboot"], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            yield
        finally:
            subprocess.run(["wineserver", "--kill"], check=False)
            server.terminate()
