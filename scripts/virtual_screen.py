"""An X server without a monitor, whose pixels a script reads straight from the server's memory."""

import mmap
import os
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

Color = tuple[int, int, int]
BLACK: Color = (0, 0, 0)

# The byte offsets of the fields in an XWD file's header, and the size of an entry of the colour map that follows it.
HEADER_SIZE, WIDTH, HEIGHT, COLOR_COUNT = 0, 16, 20, 76
COLOR_ENTRY_SIZE = 12


class Screen:
    """The XWD file of an Xvfb with 24-bit colour. Each pixel has four bytes: blue, green, red and an unused one."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self.memory = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        self.width = self.header_field(WIDTH)
        self.height = self.header_field(HEIGHT)
        self.first_pixel = self.header_field(HEADER_SIZE) + COLOR_ENTRY_SIZE * self.header_field(COLOR_COUNT)

    def header_field(self, offset: int) -> int:
        """Returns the big-endian 32-bit number at this byte offset in the XWD header."""
        return int(struct.unpack_from(">I", self.memory, offset)[0])

    def pixel(self, x: int, y: int) -> Color:
        start = self.first_pixel + 4 * (y * self.width + x)
        blue, green, red = self.memory[start : start + 3]
        return red, green, blue

    def row(self, y: int) -> bytes:
        start = self.first_pixel + 4 * y * self.width
        return self.memory[start : start + 4 * self.width]

    def is_black(self) -> bool:
        pixels = self.memory[self.first_pixel :]
        return all(not pixels[channel::4].strip(b"\0") for channel in range(3))


@contextmanager
def start_screen(size: str) -> Iterator[Screen]:
    """Runs an Xvfb of `size`, such as "160x90", and makes it the display of the programs that this process starts."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
        command += ["-fbdir", folder, "-screen", "0", f"{size}x24"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                assert server.stdout
                os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
                os.environ.pop("WAYLAND_DISPLAY", None)
                yield Screen(Path(folder, "Xvfb_screen0"))
            finally:
                server.terminate()
