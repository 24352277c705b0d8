#!/usr/bin/env python3
"""The steps of a release that maturin does not do.

scripts/package.py licences           # writes LICENSE-DEPENDENCIES, which the wheel then takes in
maturin build --release --out dist
scripts/package.py archive dist/*.whl # tries the wheel in a new environment, and packs its binary and a launcher
"""

import argparse
import json
import os
import plistlib
import shutil
import struct
import subprocess
import tempfile
import venv
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LICENCE_NAMES = ("LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE", "OFL")
PACKAGING = ROOT / "packaging"
# A PNG of 256x256 pixels, which is the largest size that Windows uses.
ICON = ROOT / "assets/desktop/halfshade.png"


def licences() -> None:
    """Writes LICENSE-DEPENDENCIES, with the licences of every crate that any platform's build can use.

    That includes the C and C++ code inside crates. Each text appears once, under the names of the crates that use it.
    """
    command = ["cargo", "metadata", "--locked", "--format-version", "1"]
    packages = json.loads(subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout)["packages"]
    users: defaultdict[str, set[str]] = defaultdict(set)
    for package in (package for package in packages if package["source"]):
        files = Path(package["manifest_path"]).parent.rglob("*")
        found = [file for file in files if file.is_file() and file.name.upper().startswith(LICENCE_NAMES)]
        texts = [file.read_text(encoding="utf-8", errors="replace").strip() for file in found]
        for text in texts or [f"Under the licence {package['license']}."]:
            users[text].add(package["name"])
    parts = sorted(f"==== {', '.join(sorted(names))}\n\n{text}\n" for text, names in users.items())
    (ROOT / "LICENSE-DEPENDENCIES").write_text("\n".join(parts), encoding="utf-8")


def add_linux_launcher(contents: Path) -> None:
    """Adds the desktop entry, its icon and MIME types, and the script that installs them."""
    for file in [ICON, *(PACKAGING / "linux").iterdir()]:
        shutil.copy2(file, contents)


def macos_icon() -> bytes:
    """Returns the icon as an ICNS file. The PNG serves as 256 points, and as 128 points at twice the scale."""
    png = ICON.read_bytes()
    entries = b"".join(kind + struct.pack(">I", 8 + len(png)) + png for kind in (b"ic08", b"ic13"))
    return b"icns" + struct.pack(">I", 8 + len(entries)) + entries


def write_macos_app(app: Path, binary: Path, version: str) -> None:
    """Writes an app bundle around a copy of the binary."""
    (app / "Contents/MacOS").mkdir(parents=True)
    (app / "Contents/Resources").mkdir()
    shutil.copy2(binary, app / "Contents/MacOS/halfshade")
    (app / "Contents/Resources/halfshade.icns").write_bytes(macos_icon())
    properties = plistlib.loads((PACKAGING / "macos/Info.plist").read_bytes())
    properties.update(CFBundleVersion=version, CFBundleShortVersionString=version)
    (app / "Contents/Info.plist").write_bytes(plistlib.dumps(properties))


def add_macos_launcher(contents: Path, version: str) -> None:
    """Adds halfshade.app. It gets an ad hoc signature, without which macOS on Apple silicon calls it damaged."""
    app = contents / "halfshade.app"
    write_macos_app(app, contents / "halfshade", version)
    subprocess.run(["codesign", "--force", "--sign", "-", app], check=True)
    subprocess.run([app / "Contents/MacOS/halfshade", "--version"], check=True)


def windows_resource(kind: int, number: int, data: bytes) -> bytes:
    """Returns one entry of a .res file: a header of 32 bytes with a numeric type and name, and the padded data."""
    header = struct.pack("<II4H16x", len(data), 32, 0xFFFF, kind, 0xFFFF, number)
    return header + data + bytes(-len(data) % 4)


def windows_icon_resources() -> bytes:
    """Returns a .res file with the icon, which the linker takes like an object file."""
    icon_kind, icon_group_kind = 3, 14
    png = ICON.read_bytes()
    # The group lists one image of 32 bits a pixel, which is icon 1. A width and a height of 0 mean 256.
    group = struct.pack("<3H4B2HIH", 0, 1, 1, 0, 0, 0, 0, 1, 32, len(png), 1)
    signature = windows_resource(0, 0, b"")
    return signature + windows_resource(icon_kind, 1, png) + windows_resource(icon_group_kind, 1, group)


def add_windows_launcher(contents: Path) -> None:
    """Compiles and adds halfshade-window.exe. That needs Rust's MSVC toolchain."""
    with tempfile.TemporaryDirectory() as scratch:
        resources = Path(scratch, "icon.res")
        resources.write_bytes(windows_icon_resources())
        launcher = Path(scratch, "halfshade-window.exe")
        options = ["opt-level=s", "panic=abort", "target-feature=+crt-static", f"link-arg={resources}"]
        command = ["rustc", "--edition=2024", "--deny=warnings", *(f"-C{option}" for option in options)]
        subprocess.run([*command, str(PACKAGING / "windows/launcher.rs"), "-o", str(launcher)], check=True)
        shutil.copy2(launcher, contents)


def archive(wheel: Path) -> None:
    """Installs a wheel in a new virtual environment and checks that it runs.

    Then packs its binary, with a desktop launcher, the manual and the licences, into an archive next to the wheel.
    """
    name, version, _, _, platform = wheel.stem.split("-")
    title = f"{name}-{version}-{platform.split('.')[0]}"
    with tempfile.TemporaryDirectory() as scratch:
        environment = Path(scratch, "environment")
        contents = Path(scratch, title)
        venv.create(environment, with_pip=True)
        programs = environment / ("Scripts" if os.name == "nt" else "bin")
        install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-index", str(wheel.resolve())]
        subprocess.run([programs / "python", *install], check=True)
        binary = programs / ("halfshade.exe" if os.name == "nt" else "halfshade")
        subprocess.run([binary, "check", "gallery:showcase", "--target", "all"], cwd=scratch, check=True)

        contents.mkdir()
        files = [
            binary,
            ROOT / "README.md",
            ROOT / "CHANGELOG.md",
            ROOT / "assets/font/OFL.txt",
            *ROOT.glob("LICENSE-*"),
        ]
        for file in files:
            shutil.copy2(file, contents)
        if "linux" in platform:
            add_linux_launcher(contents)
        elif "macosx" in platform:
            add_macos_launcher(contents, version)
        else:
            add_windows_launcher(contents)
        shutil.copytree(ROOT / "docs", contents / "docs")
        archive_format = "zip" if os.name == "nt" else "gztar"
        print(shutil.make_archive(str(wheel.parent.resolve() / title), archive_format, scratch, title))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("licences")
    steps.add_parser("archive").add_argument("wheel", type=Path)
    options = parser.parse_args()
    if options.step == "licences":
        licences()
    else:
        archive(options.wheel)


if __name__ == "__main__":
    main()
