#!/usr/bin/env python3
"""The steps of a release that maturin does not do.

scripts/package.py licences           # writes LICENSE-DEPENDENCIES, which the wheel then takes in
maturin build --release --out dist
scripts/package.py archive dist/*.whl # tries the wheel in a new environment, and packs its binary beside it
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import venv
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LICENCE_NAMES = ("LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE", "OFL")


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


def archive(wheel: Path) -> None:
    """Installs a wheel in a new virtual environment and checks that it runs.

    Then packs its binary, with the manual and the licences, into an archive next to the wheel.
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
        if "linux" in platform:
            files += (ROOT / "assets" / "desktop").glob("halfshade.*")
        for file in files:
            shutil.copy2(file, contents)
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
